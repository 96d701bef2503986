//! The `scheme` command.

fn main() -> std::process::ExitCode {
    filo_scheme::toolchain().main()
}
