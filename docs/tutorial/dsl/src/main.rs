//! The `calc` command.

fn main() -> std::process::ExitCode {
    calc::toolchain().main()
}
