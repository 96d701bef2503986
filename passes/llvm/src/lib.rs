//! The LLVM stage: emission, LLVM's passes, objects and the JIT.
