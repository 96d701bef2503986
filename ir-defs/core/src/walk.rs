//! Traversals that work for every grammar.

use crate::grammar::{Kind, Tag};
use crate::tree::{Mask, NodeKey, mask_of};
use crate::{Form, Id, Item, Local, NameId, Sort, Stage, Word, deep};

/// What [`Item::rewrite`] calls on a node: given its form and key, it returns the replacement.
pub type Visit<'a, S> = dyn FnMut(&mut Item<S>, Tag, NodeKey) -> NodeKey + 'a;

impl<S: Stage> Item<S> {
    /// The nodes of sort `N` at or below `top`, parents first, left to right.
    pub fn descendants<N: Sort<Stage = S>>(
        &self,
        top: Id<impl Sort<Stage = S>>,
    ) -> impl Iterator<Item = Id<N>> {
        let in_sort = |key: &NodeKey| S::grammar().form(self.tree.nodes[*key].tag).sort == N::INDEX;
        self.tree.preorder(S::grammar(), top.key()).filter(in_sort).map(Id::from_key)
    }

    /// The nodes of form `F` at or below `top`, in the same order, each with its view.
    pub fn find<F: Form<Sort: Sort<Stage = S>>>(
        &self,
        top: Id<impl Sort<Stage = S>>,
    ) -> impl Iterator<Item = (Id<F::Sort>, F)> {
        let nodes = self.tree.preorder(S::grammar(), top.key()).map(Id::from_key);
        nodes.filter_map(|id| Some((id, self.get_as::<F>(id)?)))
    }

    /// The nearest nodes of sort `N` below `parent`, looking through nodes of other sorts.
    pub fn children<N: Sort<Stage = S>>(
        &self,
        parent: Id<impl Sort<Stage = S>>,
    ) -> crate::List<Id<N>> {
        let mut found = crate::List::new();
        self.collect_children(parent.key(), &mut found);
        found
    }

    fn collect_children<N: Sort<Stage = S>>(
        &self,
        parent: NodeKey,
        found: &mut crate::List<Id<N>>,
    ) {
        for (field, words) in self.tree.fields(S::grammar(), parent) {
            let keys = words.iter().map(|&word| NodeKey::from_word(word));
            match field.kind {
                Kind::Node(sort) if sort == N::INDEX => found.extend(keys.map(Id::from_key)),
                Kind::Node(_) => keys.for_each(|key| deep(|| self.collect_children(key, found))),
                _ => {}
            }
        }
    }

    /// Calls `visit` on every mention of a local at or below `top`, other than its bindings.
    pub fn for_each_use(&self, top: Id<impl Sort<Stage = S>>, mut visit: impl FnMut(Local)) {
        for key in self.tree.preorder(S::grammar(), top.key()) {
            for (field, words) in self.tree.fields(S::grammar(), key) {
                if let Kind::Use = field.kind {
                    words.iter().for_each(|&word| visit(Local::from_index(word as usize)));
                }
            }
        }
    }

    /// Replaces every mention of a local at or below `top`, other than its bindings.
    pub fn replace_uses(
        &mut self,
        top: Id<impl Sort<Stage = S>>,
        mut replacement: impl FnMut(Local) -> Local,
    ) {
        let mut stack = smallvec::SmallVec::<[NodeKey; 32]>::from_elem(top.key(), 1);
        while let Some(key) = stack.pop() {
            let node = self.tree.nodes[key];
            for (index, field) in S::grammar().form(node.tag).fields.iter().enumerate().rev() {
                match field.kind {
                    Kind::Node(_) => {
                        let slots = self.tree.slots(&node, index, field);
                        stack.extend(slots.rev().map(|slot| self.tree.child(slot)));
                    }
                    Kind::Use => {
                        for slot in self.tree.slots(&node, index, field) {
                            let old = Local::from_index(self.tree.store.words[slot] as usize);
                            let new = replacement(old);
                            if new != old {
                                let tree = self.tree_mut();
                                tree.store.words[slot] = new.index() as Word;
                                tree.changed(field.aspect);
                            }
                        }
                    }
                    _ => {}
                }
            }
        }
    }

    /// Where the first node with this form is, if there is one.
    pub(crate) fn first_with_tag(&self, tag: Tag) -> Option<crate::Span> {
        if self.tree.mask & mask_of(tag) == 0 {
            return None;
        }
        let mut nodes =
            self.tree.preorder(S::grammar(), self.tree.root).map(|key| &self.tree.nodes[key]);
        nodes.find(|node| node.tag == tag).map(|node| node.span)
    }

    /// Rewrites the nodes with these forms in place, children first, and skips every subtree that
    /// holds none. New nodes get the span of the node being visited, and a replacement without a
    /// note gets its note. A replacement is not itself visited.
    pub fn rewrite(&mut self, forms: &[Tag], visit: &mut Visit<'_, S>) {
        let mask = forms.iter().fold(0, |mask, &tag| mask | mask_of(tag));
        if self.tree.mask & mask == 0 {
            return;
        }
        if self.tree.stale_masks {
            self.refresh_masks();
        }
        let root = self.rewrite_below(self.tree.root, forms, mask, visit);
        if root != self.tree.root {
            self.set_root(Id::from_key(root));
        }
    }

    fn rewrite_below(
        &mut self,
        key: NodeKey,
        forms: &[Tag],
        wanted: Mask,
        visit: &mut Visit<'_, S>,
    ) -> NodeKey {
        let node = self.tree.nodes[key];
        let mut mask = mask_of(node.tag);
        for slot in self.tree.child_slots(S::grammar(), &node).into_iter().flatten() {
            let mut child = self.tree.child(slot);
            if self.tree.nodes[child].mask & wanted != 0 {
                let new = deep(|| self.rewrite_below(child, forms, wanted, visit));
                if new != child {
                    let tree = self.tree_mut();
                    tree.store.words[slot] = new.to_word();
                    tree.changed(S::grammar().form(node.tag).aspects);
                    child = new;
                }
            }
            mask |= self.tree.nodes[child].mask;
        }
        if mask != node.mask {
            self.tree_mut().nodes[key].mask = mask;
        }
        if !forms.contains(&node.tag) {
            return key;
        }
        let new = visit(self.at(node.span), node.tag, key);
        if node.note.is_some() && self.tree.nodes[new].note.is_none() {
            self.tree_mut().nodes[new].note = node.note;
        }
        new
    }

    fn refresh_masks(&mut self) {
        let tree = self.tree_mut();
        let order: Vec<_> = tree.preorder(S::grammar(), tree.root).collect();
        for &key in order.iter().rev() {
            let node = tree.nodes[key];
            let children = tree.child_slots(S::grammar(), &node).into_iter().flatten();
            tree.nodes[key].mask = children
                .fold(mask_of(node.tag), |mask, slot| mask | tree.nodes[tree.child(slot)].mask);
        }
        tree.stale_masks = false;
    }
}
