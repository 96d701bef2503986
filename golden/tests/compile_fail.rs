//! Mistakes that rustc must refuse, in words that name them.
//!
//! rustc's hints depend on the features of `filo`. In that crate's own tests those would vary with
//! what else is being built, and here they are always none.

#[test]
fn mistakes_in_passes_and_stages_are_readable() {
    trybuild::TestCases::new().compile_fail("tests/refused/*.rs");
}
