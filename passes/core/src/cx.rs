//! What a pass is given while it runs.

use std::ops::{Deref, DerefMut};

use filo_ir::{Build, Diagnostic, Id, Item, NodeKey, Sort, SourceMap, Span, Stage, Symbol};
use rustc_hash::FxHashSet;

use crate::{Builds, ContextOf, Pass};

/// A pass's account of something that it did or declined to do, for `--remarks`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Remark {
    /// The item concerned.
    pub item: Symbol,
    /// The place concerned.
    pub span: Span,
    /// What happened.
    pub message: String,
}

/// Collects what a pass has to say.
pub struct Report<'a> {
    /// The files that spans refer to.
    pub sources: &'a SourceMap,
    /// The errors and warnings so far, those of earlier passes included.
    pub diagnostics: Vec<Diagnostic>,
    /// The remarks so far, if they are wanted.
    pub remarks: Option<Vec<Remark>>,
}

impl<'a> Report<'a> {
    /// An empty report that keeps no remarks.
    pub fn new(sources: &'a SourceMap) -> Self {
        Self { sources, diagnostics: Vec::new(), remarks: None }
    }

    /// Reports an error or warning. After an error, only passes that `recover` still run.
    pub fn diagnose(&mut self, diagnostic: Diagnostic) {
        self.diagnostics.push(diagnostic);
    }

    /// Whether an error has been reported.
    #[inline]
    pub fn has_errors(&self) -> bool {
        self.diagnostics.iter().any(Diagnostic::is_error)
    }

    /// Makes a remark. The message is only formatted if remarks are wanted.
    pub fn remark(&mut self, item: Symbol, span: Span, message: impl FnOnce() -> String) {
        if let Some(remarks) = &mut self.remarks {
            remarks.push(Remark { item, span, message: message() });
        }
    }

    /// An empty report for work on another thread.
    pub(crate) fn fork(&self) -> Self {
        Self { remarks: self.remarks.as_ref().map(|_| Vec::new()), ..Self::new(self.sources) }
    }

    pub(crate) fn join(&mut self, fork: Self) {
        self.diagnostics.extend(fork.diagnostics);
        if let Some((remarks, more)) = self.remarks.as_mut().zip(fork.remarks) {
            remarks.extend(more);
        }
    }
}

/// The item that the pass `P` is editing. It dereferences to the [`Item`], but its own
/// [`add`](Cx::add) and [`set`](Cx::set) take only the forms that `P` declares.
pub struct Cx<'a, P: Pass<From: Stage>> {
    pub(crate) pass: &'a P,
    pub(crate) item: &'a mut Item<P::From>,
    /// What is known about the program as a whole.
    pub context: &'a ContextOf<P>,
    /// The pass's `state`, which starts afresh for each item: an environment, or extra results.
    pub state: P::State,
    /// The context that the pass `inherits` from above this node. A top-down case sets it for the
    /// nodes below.
    pub inherited: P::Inherited,
    /// Whether the walk is inside a form that the pass is `only_within`.
    pub(crate) is_within: bool,
    /// The nodes that a top-down walk has replaced.
    pub(crate) replaced: FxHashSet<NodeKey>,
    pub(crate) diagnostics: &'a mut Vec<Diagnostic>,
    pub(crate) remarks: Option<&'a mut Vec<Remark>>,
}

impl<'a, P: Pass<From: Stage>> Cx<'a, P> {
    #[inline]
    pub(crate) fn new(
        pass: &'a P,
        item: &'a mut Item<P::From>,
        context: &'a ContextOf<P>,
        report: &'a mut Report<'_>,
    ) -> Self {
        Self {
            pass,
            item,
            context,
            state: P::State::default(),
            inherited: P::Inherited::default(),
            is_within: false,
            replaced: FxHashSet::default(),
            diagnostics: &mut report.diagnostics,
            remarks: report.remarks.as_mut(),
        }
    }

    /// Adds a node.
    #[inline]
    pub fn add<B: Build<Sort: Sort<Stage = P::From>>>(&mut self, form: B) -> Id<B::Sort>
    where
        P: Builds<B::Permit>,
    {
        self.item.add(form)
    }

    /// Adds a node with its note.
    pub fn add_noted<B: Build<Sort: Sort<Stage = P::From>>>(
        &mut self,
        form: B,
        note: <B::Sort as Sort>::Note,
    ) -> Id<B::Sort>
    where
        P: Builds<B::Permit>,
    {
        self.item.add_noted(form, note)
    }

    /// Replaces a node in place.
    pub fn set<B: Build<Sort: Sort<Stage = P::From>>>(&mut self, id: Id<B::Sort>, form: B)
    where
        P: Builds<B::Permit>,
    {
        self.item.set(id, form);
    }

    /// Sets the span of the nodes added from now on.
    pub fn at(&mut self, span: Span) -> &mut Self {
        self.item.at(span);
        self
    }

    /// Runs `work` with this as the [`inherited`](Cx::inherited) context.
    #[inline]
    pub fn inheriting<R>(&mut self, context: P::Inherited, work: impl FnOnce(&mut Self) -> R) -> R {
        let outer = std::mem::replace(&mut self.inherited, context);
        let result = work(self);
        self.inherited = outer;
        result
    }

    /// Runs `work` with a fresh [`state`](Cx::state), and returns what it gathered there too.
    #[inline]
    pub fn gathering<R>(&mut self, work: impl FnOnce(&mut Self) -> R) -> (R, P::State) {
        let outer = std::mem::take(&mut self.state);
        let result = work(self);
        (result, std::mem::replace(&mut self.state, outer))
    }

    /// Reports an error or warning.
    pub fn diagnose(&mut self, diagnostic: Diagnostic) {
        self.diagnostics.push(diagnostic);
    }

    /// Makes a remark about a node. The message is only formatted if remarks are wanted.
    pub fn remark(
        &mut self,
        id: Id<impl Sort<Stage = P::From>>,
        message: impl FnOnce(&Item<P::From>) -> String,
    ) {
        if let Some(remarks) = &mut self.remarks {
            remarks.push(Remark {
                item: self.item.name,
                span: self.item.span(id),
                message: message(self.item),
            });
        }
    }
}

impl<P: Pass<From: Stage>> Deref for Cx<'_, P> {
    type Target = Item<P::From>;

    #[inline]
    fn deref(&self) -> &Self::Target {
        self.item
    }
}

impl<P: Pass<From: Stage>> DerefMut for Cx<'_, P> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Self::Target {
        self.item
    }
}
