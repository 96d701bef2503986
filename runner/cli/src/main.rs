//! The `filo` command.

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    filo_lab::main(&filo_engine::Filo::default())
}
