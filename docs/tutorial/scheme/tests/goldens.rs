//! The programs in `golden/`.

#[test]
fn goldens() {
    filo::lab::golden::assert(&filo_scheme::toolchain(), "golden");
}
