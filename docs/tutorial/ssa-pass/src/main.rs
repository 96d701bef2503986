//! The stock compiler, with one more pass.

mod hoist;

fn toolchain() -> filo::lab::Toolchain {
    let mut filo = filo::stock();
    filo.registry.pass::<hoist::Hoist>().pipeline("hoist", include_str!("../hoist.ron"));
    filo
}

fn main() -> std::process::ExitCode {
    toolchain().main()
}

#[test]
fn goldens() {
    filo::lab::golden::assert(&toolchain(), "golden");
}
