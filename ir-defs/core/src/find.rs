//! Finding nodes and locals, in any grammar.

use crate::grammar::{FormSet, Kind, Tag};
use crate::tree::NodeKey;
use crate::{Form, Id, Item, Local, NameId, Sort, Stage, Word, deep};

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
        if !self.may_hold(self.tree.root, FormSet::of(&[tag])) {
            return None;
        }
        let mut nodes =
            self.tree.preorder(S::grammar(), self.tree.root).map(|key| &self.tree.nodes[key]);
        nodes.find(|node| node.tag == tag).map(|node| node.span)
    }
}
