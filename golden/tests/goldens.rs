//! Every golden test in this folder.

#[test]
fn goldens() {
    filo_lab::golden::assert(&filo_engine::stock(), env!("CARGO_MANIFEST_DIR"));
}
