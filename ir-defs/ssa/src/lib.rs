//! The Cfg and Ssa stages, and what each primitive operation means.
//!
//! This is where every front end meets the optimiser and the back ends, so it knows none of them.
//! An Ssa program is a Cfg program with more rules, and [`recast`](filo_ir::Program::recast) views
//! it as one for free: code that only reads, such as an evaluator, is written once, for Cfg.
//!
//! Both stages are open: another crate adds an [`Operation`], an [`OpaqueType`] or a
//! [`RuntimeFunction`].

mod arithmetic;
mod builder;
mod custom;
mod dataflow;
mod dominators;
mod export;
mod flow;
mod liveness;
mod loops;
mod lower;
mod op;
mod stages;
mod types;
mod typing;
mod value;
mod verify;

pub use arithmetic::{Binary, Fault, Unary, bitcast, convert, converts, to_char};
pub use builder::{Builder, UNNAMED};
pub use custom::{Evaluation, Implementation, Lowering, OpaqueType, Operation, RuntimeFunction};
pub use dataflow::{Dataflow, Direction, Solution};
pub use dominators::Dominators;
pub use export::verify_exports;
use filo_ir::Item;
pub use flow::{BlockIndex, DATA_FIELDS, Flow, Link, PerBlock};
pub use liveness::{LiveSearch, Liveness};
pub use loops::Loops;
pub use lower::{lower, lower_for_evaluation, lower_ssa, verify_lowered};
pub use op::{Effect, Op};
pub use stages::{Cfg, Ssa, cfg, ssa};
pub use types::{Layout, MAX_TYPE_SIZE, Scalar, Signature, Type};
pub use value::Value;
pub use verify::{verify_cfg, verify_ssa};

/// The function where a program starts. Its parameters are read from the command line.
pub const MAIN: &str = "main";

/// The trap of a function that should have a result, and falls off its end.
pub const NO_RESULT: &str = "the function ended without returning a value";

/// What `print` shows for any pointer, so that output never depends on an address.
pub const PRINTED_POINTER: &str = "<pointer>";

/// The types of the command-line arguments of a [`MAIN`] with this signature, or why it has none.
pub fn main_parameters(signature: &Signature) -> Result<Vec<Scalar>, String> {
    let refuse = |ty| format!("`main` cannot take a `{ty}` from the command line");
    signature.params.iter().map(|ty| ty.scalar().ok_or_else(|| refuse(ty))).collect()
}

/// What a function takes and returns.
pub fn signature_of(function: &Item<Cfg>) -> Signature {
    let params = function
        .each(function.root(), cfg::Function::PARAMS)
        .map(|param| function.local_note(param));
    Signature {
        params: params.collect(),
        result: function.field(function.root(), cfg::Function::RESULT),
    }
}
