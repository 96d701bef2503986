//! Running a pass's [`Rewrite`] cases in the order that it declares.

use filo_ir::grammar::Tag;
use filo_ir::{AnyItem, Build, Form, FormSet, Id, Item, NodeKey, Sort, Stage, Walk};

use super::Work;
use crate::{Cx, Pass, Rewrite};

/// When a node's case runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    /// After its children have been rewritten.
    BottomUp,
    /// Before the children of its replacement are.
    TopDown,
    /// In their stead: the case [visits](Cx::visit) those that it wants, when it wants.
    Manual,
}

/// Where a pass says that its cases have anything to do. The rest of an item is skipped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reach {
    /// Wherever their forms are.
    Everywhere,
    /// At or above a node of one of these forms.
    Above(FormSet),
    /// At or below a node of one of these forms.
    Within(FormSet),
}

/// A pass's [`Rewrite`] for one form or sort, with its type erased.
pub type Case<P> = fn(NodeKey, &mut Cx<'_, P>) -> NodeKey;

/// The cases of a rewrite. `#[pass]` implements this.
pub trait Cases: Pass<From: Stage> {
    /// The forms that it has cases for.
    const FORMS: FormSet;
    /// Where they have anything to do.
    const REACH: Reach;
    /// When they run.
    const ORDER: Order;

    /// The case for a form.
    fn case(tag: Tag) -> Option<Case<Self>>;
}

/// Says that a pass declares `order = manual`.
#[diagnostic::on_unimplemented(
    message = "the pass `{Self}` does not direct its own walk",
    label = "its children are visited for it",
    note = "add `order = manual` to its `#[pass(…)]`"
)]
pub trait Directs: Cases {}

/// The [`Case`] for the form `F`.
#[inline]
pub fn form_case<P: Rewrite<F>, F: Form<Sort: Sort<Stage = P::From>>>(
    key: NodeKey,
    cx: &mut Cx<'_, P>,
) -> NodeKey {
    cx.pass.rewrite(Id::from_key(key), cx.view_node::<F>(key), cx).key()
}

/// The [`Case`] for every form of the sort `N`.
#[inline]
pub fn sort_case<P: Rewrite<N>, N: Sort<Stage = P::From> + Build<Sort = N>>(
    key: NodeKey,
    cx: &mut Cx<'_, P>,
) -> NodeKey {
    let id = Id::from_key(key);
    cx.pass.rewrite(id, cx.get(id), cx).key()
}

/// Runs a pass's [`Cases`].
pub fn rewrite<P: Cases>(pass: P) -> Work {
    Work::on_items(move |item: &mut Item<P::From>, context, report| {
        if item.may_hold(item.root_key(), sought::<P>(false)) {
            Cx::new(&pass, item, context, report).walk_item();
        }
    })
}

/// The forms without which a subtree has nothing for the pass to do.
#[inline]
fn sought<P: Cases>(is_within: bool) -> FormSet {
    match P::REACH {
        Reach::Above(forms) => forms,
        Reach::Within(forms) if !is_within => forms,
        _ => P::FORMS,
    }
}

impl<P: Cases> Walk for Cx<'_, P> {
    #[inline]
    fn item(&mut self) -> &mut AnyItem {
        self.item
    }

    #[inline]
    fn wanted(&self) -> FormSet {
        sought::<P>(self.is_within)
    }

    #[inline]
    fn node(&mut self, key: NodeKey, tag: Tag) -> NodeKey {
        match P::REACH {
            Reach::Within(forms) if !self.is_within => {
                self.is_within = forms.meets(FormSet::of(&[tag]));
                let new = self.dispatch(key, P::case(tag).filter(|_| self.is_within));
                self.is_within = false;
                new
            }
            _ => self.dispatch(key, P::case(tag)),
        }
    }
}

impl<P: Cases> Cx<'_, P> {
    #[inline(always)]
    fn dispatch(&mut self, key: NodeKey, case: Option<Case<P>>) -> NodeKey {
        if case.is_none() || P::ORDER == Order::BottomUp {
            self.walk_children(key);
        }
        match case {
            None => key,
            Some(case) if P::ORDER == Order::TopDown => self.top_down(key, case),
            Some(case) => self.run(key, case),
        }
    }

    #[inline(never)]
    fn run(&mut self, key: NodeKey, case: Case<P>) -> NodeKey {
        self.case(key, |cx| case(key, cx))
    }

    fn top_down(&mut self, key: NodeKey, case: Case<P>) -> NodeKey {
        let (outer, mark) = (self.inherited, self.mark());
        // A node that its case wrapped in another comes round again, and must not be wrapped twice.
        let is_done = self.replaced.contains(&key);
        let mut new = if is_done { key } else { self.run(key, case) };
        if new == key || mark.precedes(new) {
            self.replaced.extend((new != key).then_some(key));
            self.walk_children(new);
        } else {
            new = self.walk(new);
        }
        self.inherited = outer;
        new
    }
}

impl<P: Pass<From: Stage>> Cx<'_, P> {
    /// Rewrites a subtree, and returns its replacement.
    #[inline]
    #[must_use = "put the replacement in the subtree's place"]
    pub fn visit<N: Sort<Stage = P::From>>(&mut self, id: Id<N>) -> Id<N>
    where
        P: Directs,
    {
        Id::from_key(self.walk_detached(id.key()))
    }

    /// As [`visit`](Cx::visit), with this as the subtree's [`inherited`](Cx::inherited) context.
    #[inline]
    #[must_use = "put the replacement in the subtree's place"]
    pub fn visit_in<N: Sort<Stage = P::From>>(&mut self, context: P::Inherited, id: Id<N>) -> Id<N>
    where
        P: Directs,
    {
        self.inheriting(context, |cx| cx.visit(id))
    }

    /// Rewrites the children of the case's own node in place, and returns the node.
    #[inline]
    pub fn visit_children<N: Sort<Stage = P::From>>(&mut self, id: Id<N>) -> Id<N>
    where
        P: Directs,
    {
        self.walk_children(id.key());
        id
    }
}
