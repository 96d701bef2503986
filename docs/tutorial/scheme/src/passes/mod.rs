//! The passes, one to a file. `pipelines/debug.ron` is their table of contents.

mod bind_lambdas;
mod box_assigned;
mod build_cfg;
mod call_known;
mod convert_closures;
mod find_assigned;
mod find_free;
mod flatten_let;
mod hoist_constants;
mod inline_direct_calls;
mod lift_code;
mod make_closures_explicit;
mod mark_tail_calls;
mod name_lambdas;
mod normalise_contexts;
mod purify_letrec;
mod quote_constants;
mod remove_complex_operands;
mod remove_one_armed_if;
mod rename_variables;
mod simplify_tests;
mod wrap_primitives;

use filo::prelude::*;

use crate::stages::{Core, Flat, Lifted, Normal, Pure, Sugared};

/// Marks the end of the sugar.
#[pass(from = Sugared, to = Core, checkpoint)]
struct ToCore;

/// Marks the end of assignment and of anonymous procedures.
#[pass(from = Core, to = Pure, checkpoint)]
struct ToPure;

/// Marks the end of nested procedures.
#[pass(from = Pure, to = Lifted, checkpoint)]
struct ToLifted;

/// Marks that tests and values have been told apart.
#[pass(from = Lifted, to = Normal, checkpoint)]
struct ToNormal;

/// Marks the end of nested expressions.
#[pass(from = Normal, to = Flat, checkpoint)]
struct ToFlat;

pub fn register(registry: &mut Registry) {
    registry
        .pass::<rename_variables::RenameVariables>()
        .rule_pass(include_str!("make_begin_explicit.ron"))
        .pass::<quote_constants::QuoteConstants>()
        .pass::<remove_one_armed_if::RemoveOneArmedIf>()
        .rule_pass(include_str!("remove_and_or.ron"))
        .rule_pass(include_str!("remove_named_let.ron"))
        .pass::<wrap_primitives::WrapPrimitives>()
        .pass::<hoist_constants::HoistConstants>()
        .pass::<ToCore>()
        .pass::<inline_direct_calls::InlineDirectCalls>()
        .pass::<simplify_tests::SimplifyTests>()
        .pass::<find_assigned::FindAssigned>()
        .pass::<purify_letrec::PurifyLetrec>()
        .pass::<box_assigned::BoxAssigned>()
        .pass::<bind_lambdas::BindLambdas>()
        .pass::<name_lambdas::NameLambdas>()
        .pass::<ToPure>()
        .pass::<find_free::FindFree>()
        .pass::<convert_closures::ConvertClosures>()
        .pass::<call_known::CallKnownCode>()
        .pass::<lift_code::LiftCode>()
        .pass::<make_closures_explicit::MakeClosuresExplicit>()
        .pass::<ToLifted>()
        .pass::<normalise_contexts::NormaliseContexts>()
        .pass::<ToNormal>()
        .pass::<remove_complex_operands::RemoveComplexOperands>()
        .pass::<flatten_let::FlattenLet>()
        .pass::<mark_tail_calls::MarkTailCalls>()
        .pass::<ToFlat>()
        .pass::<build_cfg::BuildCfg>();
}
