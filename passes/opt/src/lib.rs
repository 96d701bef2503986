//! SSA construction, analyses and optimisations, which serve every front end.
//!
//! Every pass here keeps a program's output, exit status, traps and non-termination, in any order.

mod analysis;
mod blocks;
mod branches;
mod calls;
mod code;
mod dce;
mod edit;
mod from_ssa;
mod growth;
mod gvn;
mod layout_blocks;
mod loops;
mod lower_operations;
mod memory;
mod motion;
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
        .pass::<calls::inline::Inline>()
        .pass::<calls::specialise::Specialise>()
        .pass::<calls::dead_arguments::DeadArguments>()
        .pass::<calls::dead_functions::DeadFunctions>()
        .pass::<calls::tail_recursion::TailRecursion>()
        .pass::<calls::pure_calls::PureCalls>()
        .pass::<branches::ranges::Ranges>()
        .pass::<branches::thread_jumps::ThreadJumps>()
        .pass::<branches::duplicate_tails::DuplicateTails>()
        .pass::<branches::if_convert::IfConvert>()
        .pass::<motion::pre::Pre>()
        .pass::<motion::sink::Sink>()
        .pass::<loops::canonicalise::CanonicaliseLoops>()
        .pass::<loops::rotate::Rotate>()
        .pass::<loops::licm::Licm>()
        .pass::<loops::unswitch::Unswitch>()
        .pass::<loops::flatten::FlattenLoops>()
        .pass::<loops::unroll::Unroll>()
        .pass::<loops::strength_reduce::StrengthReduce>()
        .pass::<loops::closed_forms::ClosedForms>()
        .pass::<loops::delete::DeleteLoops>()
        .pass::<memory::split_memory::SplitMemory>()
        .pass::<memory::forward_loads::ForwardLoads>()
        .pass::<memory::dead_stores::DeadStores>()
        .pass::<lower_operations::LowerOperations>()
        .pass::<from_ssa::FromSsa>()
        .pass::<layout_blocks::LayoutBlocks>();
}
