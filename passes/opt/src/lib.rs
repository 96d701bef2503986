//! SSA construction, analyses and optimisations, which serve every front end.
//!
//! Every pass here keeps a program's output, exit status, traps and non-termination, in any order.

mod dce;
mod edit;
mod from_ssa;
mod gvn;
mod layout_blocks;
mod lower_operations;
mod saturate;
mod sccp;
mod simplify_cfg;
mod to_ssa;

use filo_pass::Registry;
use filo_ssa::Loops;
pub use lower_operations::Lowered;
pub use saturate::rules;

/// Adds the Cfg and Ssa stages, with their invariants and passes.
pub fn register(registry: &mut Registry) {
    registry
        .invariant(filo_ssa::verify_cfg)
        .invariant(filo_ssa::verify_ssa)
        .pass::<to_ssa::ToSsa>()
        .pass::<sccp::Sccp>()
        .pass::<gvn::Gvn>()
        .pass::<simplify_cfg::SimplifyCfg>()
        .pass::<dce::Dce>()
        .pass::<saturate::Saturate>()
        .pass::<lower_operations::LowerOperations>()
        .pass::<from_ssa::FromSsa>()
        .pass::<layout_blocks::LayoutBlocks>();
}
