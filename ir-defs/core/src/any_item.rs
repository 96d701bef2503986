//! An item with its stage erased, for the code that serves every stage.

use crate::grammar::{FormSet, Grammar, Tag};
use crate::tree::{NodeKey, Tree};
use crate::{Aspects, Atom, Build, Fields, Form, Span, Symbol};

/// What an [`Item`](crate::Item) of any stage dereferences to. Its methods that take a [`NodeKey`]
/// are for writing a new kind of pass; an ordinary pass has typed ones.
#[derive(Clone)]
pub struct AnyItem {
    /// Its name, which need not be unique.
    pub name: Symbol,
    /// The module that it belongs to; empty in a language without modules.
    pub module: Symbol,
    pub(crate) tree: triomphe::Arc<Tree>,
    pub(crate) grammar: &'static Grammar,
    /// The span that new nodes get.
    pub(crate) cursor: Span,
    /// The node that a case is at. Its walk updates the masks above this one on the way back.
    pub(crate) visiting: NodeKey,
    /// How deep the walk that is editing it has gone.
    pub(crate) depth: u32,
}

/// A moment in the life of an item, which tells the nodes added since from the rest.
#[derive(Clone, Copy, Debug, Default)]
pub struct Mark(pub(crate) usize);

impl Mark {
    /// Whether a node was added after this moment.
    #[inline]
    pub fn precedes(self, key: NodeKey) -> bool {
        // No slot is ever freed, so they are handed out in order, from 1.
        key.to_word() as usize > self.0
    }
}

impl AnyItem {
    #[inline]
    pub(crate) fn tree_mut(&mut self) -> &mut Tree {
        #[cold]
        #[inline(never)]
        fn unshare(tree: &mut triomphe::Arc<Tree>) -> &mut Tree {
            triomphe::Arc::make_mut(tree)
        }

        // `make_mut` alone is too large to be inlined, and every edit comes through here.
        if self.tree.is_unique() {
            triomphe::Arc::get_mut(&mut self.tree).expect("nothing else can clone it")
        } else {
            unshare(&mut self.tree)
        }
    }

    /// A number that changes whenever the item is edited.
    #[inline]
    pub fn revision(&self) -> u64 {
        self.tree.revision
    }

    /// How many nodes it holds, reachable or not: the capacity for a side table.
    #[inline]
    pub fn node_count(&self) -> usize {
        self.tree.nodes.len()
    }

    /// Makes room for about this many more nodes, so that adding them wastes no memory.
    pub fn reserve(&mut self, nodes: usize) {
        self.tree_mut().reserve(nodes);
    }

    /// This moment.
    #[inline]
    pub fn mark(&self) -> Mark {
        Mark(self.node_count())
    }

    /// The top node.
    #[inline]
    pub fn root_key(&self) -> NodeKey {
        self.tree.root
    }

    pub(crate) fn replace_root(&mut self, root: NodeKey) {
        let tree = self.tree_mut();
        if tree.settled_size == 0 {
            tree.settled_size = tree.store.words.len();
        }
        tree.root = root;
        tree.changed(Aspects::ALL);
    }

    /// Notes that an edit in place has put `forms` at or below a node.
    #[inline]
    pub(crate) fn widen(&mut self, key: NodeKey, forms: FormSet) {
        let is_visited = key == self.visiting;
        let tree = self.tree_mut();
        let mask = &mut tree.nodes[key].mask;
        tree.stale_masks |= forms.exceeds(*mask) && !is_visited;
        *mask |= forms;
    }

    /// A node's form.
    #[inline]
    pub fn tag(&self, key: NodeKey) -> Tag {
        self.tree.nodes[key].tag
    }

    /// The name of a node's form.
    pub fn form_name(&self, key: NodeKey) -> &'static str {
        self.grammar.form(self.tag(key)).name
    }

    /// Where a node came from.
    #[inline]
    pub fn span_of(&self, key: NodeKey) -> Span {
        self.tree.nodes[key].span
    }

    /// Whether one of `forms` may be at or below a node. It takes constant time, and can be wrong
    /// only in saying yes.
    #[inline]
    pub fn may_hold(&self, key: NodeKey, forms: FormSet) -> bool {
        self.tree.stale_masks || self.tree.nodes[key].mask.meets(forms)
    }

    /// Views a node, which must have the form `F`.
    #[inline]
    pub fn view_node<F: Form>(&self, key: NodeKey) -> F {
        F::decode(Fields { tree: &self.tree, start: self.tree.nodes[key].fields as usize })
    }

    /// Adds a node, which must be of the item's stage.
    #[inline]
    pub fn add_node(&mut self, form: impl Build) -> NodeKey {
        let span = self.cursor;
        let tree = self.tree_mut();
        let (tag, fields) = form.encode(tree);
        let node = tree.node(tag, fields, span);
        tree.nodes.insert(node)
    }

    /// Adds a node with its note, which must be of its sort's type.
    pub fn add_noted_node(&mut self, form: impl Build, note: impl Atom) -> NodeKey {
        let key = self.add_node(form);
        let tree = self.tree_mut();
        let word = note.store(&mut tree.store);
        tree.set_note(key, word);
        key
    }

    /// A new node to stand in for an old one, whose children it takes over.
    #[inline]
    pub fn reissue(&mut self, key: NodeKey) -> NodeKey {
        let nodes = &mut self.tree_mut().nodes;
        nodes.insert(nodes[key])
    }

    /// A node's note, which must be a `T`.
    #[inline]
    #[track_caller]
    pub fn note_of<T: Atom>(&self, key: NodeKey) -> T {
        T::load(self.tree.note(key).expect("the node has been given its note"), &self.tree.store)
    }
}
