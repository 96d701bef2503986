//! Running passes that take one node at a time, any number of them in one walk.
//!
//! Such a pass sees a node's own fields, and nothing of its children but their ids. So it cannot
//! tell that later passes have been through those children already, and the result is the same as
//! if each pass had made a walk of its own.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Arc;

use filo_ir::grammar::Tag;
use filo_ir::{AnyContext, AnyItem, Form, FormSet, Id, Ir, Mark, NodeKey, Sort, Stage, Walk};

use super::items::each_item;
use super::{Kind, Settled, Work};
use crate::{Expand, Pass, Report, Site};

/// One node that is to be replaced, and its surroundings.
pub(crate) struct Node<'a, 'sources> {
    pub item: &'a mut AnyItem,
    pub key: NodeKey,
    pub context: &'a AnyContext,
    pub report: &'a mut Report<'sources>,
    /// When the walk began.
    pub start: Mark,
}

/// A pass that takes one node at a time, with its type erased.
pub(crate) trait Expansion: Send + Sync {
    fn forms(&self) -> FormSet;

    /// The node's replacement, which is the node itself if there is no case for it.
    fn expand(&self, tag: Tag, node: Node<'_, '_>) -> NodeKey;
}

/// The [`Expand`] cases of a pass. `#[pass]` implements this.
pub trait Expansions: Pass<From: Stage> {
    /// The forms that it has cases for.
    const FORMS: FormSet;

    /// The case for a form.
    fn case(tag: Tag) -> Option<fn(&Self, &mut Site<'_, Self>) -> NodeKey>;
}

/// The case for the form `F`.
#[inline]
pub fn expansion<P: Expand<F>, F: Form<Sort: Sort<Stage = P::From>>>(
    pass: &P,
    site: &mut Site<'_, P>,
) -> NodeKey {
    pass.expand(Id::from_key(site.key), site.item.view_node::<F>(site.key), site).key()
}

impl<P: Expansions> Expansion for P {
    fn forms(&self) -> FormSet {
        P::FORMS
    }

    fn expand(&self, tag: Tag, node: Node<'_, '_>) -> NodeKey {
        let key = node.key;
        P::case(tag).map_or(key, |case| case(self, &mut Site::new(node)))
    }
}

/// Runs a pass's [`Expansions`].
pub fn expand<P: Expansions>(pass: P) -> Work {
    Work(Kind::Nodes(Arc::new(pass)))
}

/// A panic, with the position in its walk of the pass that panicked.
pub(crate) struct PanicIn(pub usize, pub Box<dyn Any + Send>);

/// Runs `passes` as if one after another, and says whether any item changed.
pub(super) fn fused(
    passes: &[(FormSet, &dyn Expansion)],
    ir: &mut dyn Ir,
    report: &mut Report<'_>,
    settled: Option<&mut Settled>,
) -> bool {
    let wanted = passes.iter().fold(FormSet::NONE, |all, (forms, _)| all.and(*forms));
    let (context, mut items) = ir.parts().expect("only a declared stage has forms");
    each_item(&mut items, report, settled, |item, report| {
        let (start, due) = (item.mark(), Due::default());
        Fused { passes, wanted, item, context, report, start, due }.walk_item();
    })
}

struct Fused<'a, 'sources> {
    passes: &'a [(FormSet, &'a dyn Expansion)],
    wanted: FormSet,
    item: &'a mut AnyItem,
    context: &'a AnyContext,
    report: &'a mut Report<'sources>,
    start: Mark,
    due: Due,
}

/// The nodes that have yet to meet the passes from `first` on. All others have met every pass.
#[derive(Clone, Copy, Default)]
struct Due {
    first: usize,
    added_since: Mark,
    /// The node whose replacement is being walked, which may have wrapped it.
    replaced: NodeKey,
}

impl Walk for Fused<'_, '_> {
    #[inline]
    fn item(&mut self) -> &mut AnyItem {
        self.item
    }

    #[inline]
    fn wanted(&self) -> FormSet {
        self.wanted
    }

    fn node(&mut self, key: NodeKey, tag: Tag) -> NodeKey {
        if !self.due.added_since.precedes(key) && key != self.due.replaced {
            return key;
        }
        self.walk_children(key);
        let form = FormSet::of(&[tag]);
        if self.wanted.meets(form) { self.expand(key, tag) } else { key }
    }
}

impl Fused<'_, '_> {
    fn expand(&mut self, key: NodeKey, tag: Tag) -> NodeKey {
        let (passes, form) =
            (self.passes.iter().enumerate().skip(self.due.first), FormSet::of(&[tag]));
        for (index, (_, pass)) in passes.filter(|(_, (forms, _))| forms.meets(form)) {
            let mark = self.item.mark();
            let new = self.case(key, |Self { item, context, report, start, .. }| {
                let node = Node { item, key, context: *context, report, start: *start };
                catch_unwind(AssertUnwindSafe(|| pass.expand(tag, node)))
                    .unwrap_or_else(|cause| resume_unwind(Box::new(PanicIn(index, cause))))
            });
            if new != key {
                let due = Due { first: index + 1, added_since: mark, replaced: key };
                let outer = std::mem::replace(&mut self.due, due);
                let new = if due.first < self.passes.len() { self.walk(new) } else { new };
                self.due = outer;
                return new;
            }
        }
        key
    }
}
