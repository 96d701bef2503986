//! The `scheme` command.

#[global_allocator]
static ALLOCATOR: filo::Allocator = filo::Allocator;

fn main() -> std::process::ExitCode {
    filo_scheme::toolchain().main()
}
