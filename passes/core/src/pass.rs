//! The traits that passes implement.

use filo_ir::{Build, Diagnostic, Form, Id, Ir, Item, Stage};

use crate::{Cx, Options, Report, Representation, Signature, Site, Work};

/// A declared pass. `#[pass]` implements this, in terms of one of the traits below.
pub trait Pass: Sized + Send + Sync + 'static {
    /// The stage that it takes.
    type From: Representation;
    /// The stage that it gives.
    type To: Representation;
    /// What it keeps while it is on one item: its `state`, or `()`.
    type State: Default;
    /// What its cases hand down: what it `inherits`, or `()`.
    type Inherited: Copy + Default;

    /// What it declares.
    fn signature() -> Signature;

    /// Makes the pass from a step's options.
    fn configure(options: &Options<'_>) -> Result<Self, Diagnostic>;

    /// How to run it.
    fn work(self) -> Work;
}

/// What came of running a pass.
pub enum Applied {
    /// It left the program as it was.
    Unchanged(Box<dyn Ir>),
    /// It edited or translated the program.
    Changed(Box<dyn Ir>),
    /// It could not go on, and has reported why.
    Failed,
}

/// The context of the stage that the pass `P` takes.
pub type ContextOf<P> = <<P as Pass>::From as Stage>::Context;

/// A pass's case for the form `F`, which it `removes` or `rewrites`, or for a whole sort on which it
/// is `strict`.
#[diagnostic::on_unimplemented(
    message = "the pass `{Self}` has no case for `{F}`",
    label = "declared here, but not handled",
    note = "write `impl Rewrite<{F}> for {Self}`, or give the pass a `scope`"
)]
pub trait Rewrite<F: Build>: Pass<From: Stage> {
    /// Returns the node that replaces `id`, which may be `id` itself. Unless the pass declares
    /// another [`order`](crate::drive::Order), its children have already been rewritten. New nodes
    /// get its span, and the replacement gets its note.
    fn rewrite(&self, id: Id<F::Sort>, form: F, cx: &mut Cx<'_, Self>) -> Id<F::Sort>;
}

/// The case for the form `F` of a pass that `fuses`.
#[diagnostic::on_unimplemented(
    message = "the pass `{Self}` has no case for `{F}`",
    label = "declared here, but not handled",
    note = "it `fuses`, so write `impl Expand<{F}> for {Self}`"
)]
pub trait Expand<F: Form>: Pass<From: Stage> {
    /// As [`Rewrite::rewrite`], but it knows the node's children only by their ids.
    fn expand(&self, id: Id<F::Sort>, form: F, cx: &mut Site<'_, Self>) -> Id<F::Sort>;
}

/// Says that a pass declares `builds(F)`.
#[diagnostic::on_unimplemented(
    message = "the pass `{Self}` does not declare that it builds `{F}`",
    label = "this form is not declared",
    note = "add it to `builds(…)` in the pass's `#[pass(…)]`"
)]
pub trait Builds<F> {}

#[diagnostic::do_not_recommend]
impl<P> Builds<filo_ir::AnyPass> for P {}

/// A pass that edits one item at a time.
#[diagnostic::on_unimplemented(
    message = "the pass `{Self}` has no body",
    label = "for its `scope`, write `impl FunctionPass for {Self}`"
)]
pub trait FunctionPass: Pass<From: Stage> {
    /// Edits the item that `cx` dereferences to.
    fn run(&self, cx: &mut Cx<'_, Self>);
}

/// A pass that edits one module at a time.
#[diagnostic::on_unimplemented(
    message = "the pass `{Self}` has no body",
    label = "for its `scope`, write `impl ModulePass for {Self}`"
)]
pub trait ModulePass: Pass<From: Stage> {
    /// Edits, adds or removes the items of one module.
    fn run(
        &self,
        items: &mut Vec<Item<Self::From>>,
        context: &ContextOf<Self>,
        report: &mut Report<'_>,
    );
}

/// A pass that edits a whole program.
#[diagnostic::on_unimplemented(
    message = "the pass `{Self}` has no body",
    label = "for its `scope`, write `impl ProgramPass for {Self}`"
)]
pub trait ProgramPass: Pass {
    /// Edits the program.
    fn run(&self, program: &mut <Self::From as Representation>::Program, report: &mut Report<'_>);
}

/// A translation of one item at a time. The new program keeps the context if its type is the same,
/// and otherwise has the default one.
#[diagnostic::on_unimplemented(
    message = "the pass `{Self}` has no body",
    label = "for its `scope`, write `impl FunctionTranslation for {Self}`"
)]
pub trait FunctionTranslation: Pass<From: Stage, To: Stage> {
    /// Translates an item, or drops it.
    fn translate(
        &self,
        item: Item<Self::From>,
        context: &ContextOf<Self>,
        report: &mut Report<'_>,
    ) -> Option<Item<Self::To>>;
}

/// A translation of a whole program.
#[diagnostic::on_unimplemented(
    message = "the pass `{Self}` has no body",
    label = "for its `scope`, write `impl Translation for {Self}`"
)]
pub trait Translation: Pass {
    /// Translates the program. To go on after an error, [`report`](Report::diagnose) it instead.
    fn translate(
        &self,
        program: <Self::From as Representation>::Program,
        report: &mut Report<'_>,
    ) -> Result<<Self::To as Representation>::Program, Vec<Diagnostic>>;
}
