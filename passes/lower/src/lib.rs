//! Takes a checked Filo program down to the Cfg stage.
//!
//! Each construct leaves through a small pass of its own, in any order that their signatures allow.
//! What remains is `Core`, from which `build-cfg` makes a graph. No pass here reports a user's
//! mistake: the kernel has accepted the program.

mod array_length;
mod assertions;
mod bounds_checks;
mod build_cfg;
mod compound_assignment;
mod derive;
mod derive_equal;
mod derive_show;
mod erase_distinct;
mod for_each;
mod for_range;
mod inline_constants;
mod interpolation;
mod syntax;
mod to_core;
mod while_loops;

pub use array_length::ArrayLength;
pub use assertions::Assertions;
pub use bounds_checks::BoundsChecks;
pub use build_cfg::BuildCfg;
pub use compound_assignment::CompoundAssignment;
pub use derive_equal::DeriveEqual;
pub use derive_show::DeriveShow;
pub use erase_distinct::EraseDistinct;
pub use for_each::ForEachLoops;
pub use for_range::ForRangeLoops;
pub use inline_constants::InlineConstants;
pub use interpolation::Interpolation;
pub use to_core::ToCore;
pub use while_loops::WhileLoops;

/// Adds this crate's passes.
pub fn register(registry: &mut filo_pass::Registry) {
    registry
        .pass::<ArrayLength>()
        .pass::<InlineConstants>()
        .pass::<Interpolation>()
        .pass::<EraseDistinct>()
        .pass::<DeriveShow>()
        .pass::<DeriveEqual>()
        .pass::<CompoundAssignment>()
        .pass::<BoundsChecks>()
        .pass::<ForEachLoops>()
        .pass::<ForRangeLoops>()
        .pass::<WhileLoops>()
        .pass::<Assertions>()
        .rule_pass(include_str!("short_circuit.ron"))
        .pass::<ToCore>()
        .pass::<BuildCfg>();
}
