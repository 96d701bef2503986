//! Rewriting in place. Each node knows which forms are below it, so a walk skips every subtree that
//! holds none of its own, and keeps that knowledge true as it goes.

use crate::grammar::{FormInfo, FormSet, Tag};
use crate::tree::{Node, NodeKey, Tree};
use crate::{AnyItem, Form, Id, Item, Sort, Stage, deep};

/// A walk over one item. Say what it looks for and what it does there, and the rest is provided.
/// Every order of rewrite, fused passes and rule passes are written on this.
pub trait Walk: Sized {
    /// The item.
    fn item(&mut self) -> &mut AnyItem;

    /// The forms that it looks for.
    fn wanted(&self) -> FormSet;

    /// Returns the replacement for a node that may have a wanted form at or below it.
    fn node(&mut self, key: NodeKey, tag: Tag) -> NodeKey;

    /// Walks the whole item.
    #[inline]
    fn walk_item(&mut self) {
        let item = self.item();
        if item.tree.stale_masks {
            let (grammar, root) = (item.grammar, item.tree.root);
            let tree = item.tree_mut();
            refresh_masks(tree, grammar, root);
            tree.stale_masks = false;
        }
        let root = item.tree.root;
        let new = self.walk(root);
        if new != root {
            self.item().replace_root(new);
        }
    }

    /// Walks a subtree, and returns its replacement.
    #[inline]
    fn walk(&mut self, key: NodeKey) -> NodeKey {
        let wanted = self.wanted();
        let node = &self.item().tree.nodes[key];
        let tag = node.tag;
        if !node.mask.meets(wanted) {
            return key;
        }
        nested(self, |this| &mut this.item().depth, move |this| this.node(key, tag))
    }

    /// Walks a subtree that a case has picked out. Only the case knows its parent, so a subtree
    /// that gains a form comes back as a new node, and the parent learns of it on being given that.
    #[inline]
    fn walk_detached(&mut self, key: NodeKey) -> NodeKey {
        let before = self.item().tree.nodes[key].mask;
        let new = self.walk(key);
        let item = self.item();
        if new == key && item.tree.nodes[key].mask.exceeds(before) {
            item.reissue(key)
        } else {
            new
        }
    }

    /// Walks each child of a node from left to right, and puts its replacement in its place.
    #[inline]
    fn walk_children(&mut self, key: NodeKey) {
        let item = self.item();
        let node = &item.tree.nodes[key];
        let (form, fields, before) = (item.grammar.form(node.tag), node.fields, node.mask);
        if !form.children.is_empty() {
            let own = FormSet::of(&[node.tag]);
            let below = move |this: &mut Self| each_child(this, form, fields);
            let mask = nested(self, |this| &mut this.item().depth, below).and(own);
            if mask != before {
                self.item().tree_mut().nodes[key].mask = mask;
            }
        }
    }

    /// Runs a pass's case for a node. What it adds gets the node's span, and its result gets the
    /// node's note if it has none.
    #[inline]
    fn case(&mut self, key: NodeKey, case: impl FnOnce(&mut Self) -> NodeKey) -> NodeKey {
        let item = self.item();
        let node = &item.tree.nodes[key];
        let (span, note) = (node.span, node.note);
        let outer = (item.cursor, item.visiting);
        (item.cursor, item.visiting) = (span, key);
        let new = case(self);
        let item = self.item();
        (item.cursor, item.visiting) = outer;
        if note.is_some() && item.tree.nodes[new].note.is_none() {
            item.tree_mut().nodes[new].note = note;
        }
        new
    }
}

/// Walks the children in a node's fields, and gives the forms that are then at or below them.
#[inline(never)]
fn each_child(walk: &mut impl Walk, form: &FormInfo, fields: u32) -> FormSet {
    let (wanted, mut mask) = (walk.wanted(), FormSet::NONE);
    for &(index, arity) in form.children {
        for slot in walk.item().tree.range(fields, index, arity) {
            let tree = &*walk.item().tree;
            let child = tree.child(slot);
            let &Node { tag, mask: below, .. } = tree.arrive(child);
            if !below.meets(wanted) {
                mask |= below;
                continue;
            }
            let new = walk.node(child, tag);
            if new != child {
                let tree = walk.item().tree_mut();
                tree.store.words[slot] = new.to_word();
                tree.changed(form.aspects);
            }
            mask |= walk.item().tree.nodes[new].mask;
        }
    }
    mask
}

/// One level of a recursion that counts its depth, and so need not ask about the stack each time.
#[inline]
pub(crate) fn nested<T, R>(
    owner: &mut T,
    depth: impl Fn(&mut T) -> &mut u32,
    level: impl FnOnce(&mut T) -> R,
) -> R {
    #[cold]
    #[inline(never)]
    fn checked<T, R>(owner: &mut T, level: impl FnOnce(&mut T) -> R) -> R {
        deep(|| level(owner))
    }

    *depth(owner) += 1;
    let result = if depth(owner).is_multiple_of(16) { checked(owner, level) } else { level(owner) };
    *depth(owner) -= 1;
    result
}

fn refresh_masks(tree: &mut Tree, grammar: &crate::grammar::Grammar, top: NodeKey) {
    let order: Vec<_> = tree.preorder(grammar, top).collect();
    for &key in order.iter().rev() {
        tree.nodes[key].mask = tree.mask_from_children(grammar, &tree.nodes[key]);
    }
}

impl<S: Stage> Item<S> {
    /// Whether a node of the form `F` may be at or below `top`. It takes constant time, and can be
    /// wrong only in saying yes.
    #[inline]
    pub fn may_contain<F: Form<Sort: Sort<Stage = S>>>(
        &self,
        top: Id<impl Sort<Stage = S>>,
    ) -> bool {
        self.may_hold(top.key(), FormSet::of(&[F::TAG]))
    }

    /// Replaces each node of the form `F`, children first, for a pass that is given whole items.
    /// New nodes get the span of the old, and a replacement is not itself visited.
    pub fn rewrite<F: Form<Sort: Sort<Stage = S>>>(
        &mut self,
        mut case: impl FnMut(Id<F::Sort>, F, &mut Self) -> Id<F::Sort>,
    ) {
        let case = |key, item: &mut Self| case(Id::from_key(key), item.view_node(key), item).key();
        OneForm { item: self, tag: F::TAG, case }.walk_item();
    }
}

struct OneForm<'a, S, C> {
    item: &'a mut Item<S>,
    tag: Tag,
    case: C,
}

impl<S, C: FnMut(NodeKey, &mut Item<S>) -> NodeKey> Walk for OneForm<'_, S, C> {
    fn item(&mut self) -> &mut AnyItem {
        self.item
    }

    fn wanted(&self) -> FormSet {
        FormSet::of(&[self.tag])
    }

    fn node(&mut self, key: NodeKey, tag: Tag) -> NodeKey {
        self.walk_children(key);
        if tag == self.tag { self.case(key, |this| (this.case)(key, this.item)) } else { key }
    }
}
