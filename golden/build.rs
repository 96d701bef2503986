//! Compiles the tests' runtime functions for the linker, as an outside compiler does its own.

fn main() {
    filo_runtime::compile("tests/extending/runtime.rs");
}
