//! The stock compiler, with one more pass.

mod hoist;

fn toolchain() -> filo::lab::Toolchain {
    let mut filo = filo::stock();
    filo.registry.pass::<hoist::Hoist>();
    filo.registry.pipeline("plain", include_str!("../plain.ron"));
    filo.registry.pipeline("hoist", include_str!("../hoist.ron"));
    filo
}

fn main() -> std::process::ExitCode {
    toolchain().main()
}

#[test]
fn goldens() {
    filo::lab::golden::assert(&toolchain(), "golden");
}
