//! Pass signatures, RON pipelines, the planner and execution.
//!
//! A pass is a struct with a [`#[pass]`](pass) declaration and one small trait implementation. This
//! crate knows no particular language, and touches no file, clock or process.
//!
//! ```
//! use filo_ir::{Id, build, language};
//! use filo_pass::{Cx, Rewrite, pass};
//!
//! language! {
//!     stage Source {
//!         Expr = Void | If { test: Expr, then: Expr, otherwise: Expr } | When { test: Expr, then: Expr };
//!     }
//! }
//! use source::{Expr, If, Void, When};
//!
//! /// Gives a one-armed `if` its second arm.
//! #[pass(stage = Source, removes(When), builds(If, Void))]
//! struct RemoveWhen;
//!
//! impl Rewrite<When> for RemoveWhen {
//!     fn rewrite(&self, _: Id<Expr>, When { test, then }: When, cx: &mut Cx<Self>) -> Id<Expr> {
//!         build!(cx, If { test, then, otherwise: Void })
//!     }
//! }
//! # fn main() {}
//! ```

mod cx;
pub mod drive;
mod execute;
mod observer;
mod options;
mod pass;
mod pipeline;
mod plan;
mod prepared;
mod registry;
mod ron;
mod routes;
mod rule_pass;
mod signature;
mod site;

pub use cx::{Cx, Remark, Report};
pub use drive::Work;
pub use execute::{Execution, Failure, Fault};
pub use filo_ir as ir;
pub use filo_macros::pass;
pub use observer::{Event, Observer};
pub use options::{OptionInfo, OptionValue, Options};
pub use pass::{
    Applied, Builds, ContextOf, Expand, FunctionPass, FunctionTranslation, ModulePass, Pass,
    ProgramPass, Rewrite, Translation,
};
pub use pipeline::{Body, MAX_STEPS, Pipeline, Reason};
pub use plan::{Plan, PlannedStep, Start};
pub use prepared::{Compiled, Prepared};
pub use registry::{Instance, Registry};
pub use signature::{
    Fact, FormOf, Property, PropertyOf, Representation, Scope, Signature, unchanged_by,
};
pub use site::Site;

pub use crate::ron::{Record, Ron};
