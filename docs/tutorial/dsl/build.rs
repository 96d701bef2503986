//! Compiles the runtime functions for the linker.

fn main() {
    filo::runtime::compile("src/runtime.rs");
}
