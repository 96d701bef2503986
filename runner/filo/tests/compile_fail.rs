//! Mistakes that rustc must refuse, in words that name them.

#[test]
fn mistakes_in_passes_and_stages_are_readable() {
    trybuild::TestCases::new().compile_fail("tests/refused/*.rs");
}
