//! Copying subtrees, within an item or from another, and dropping what is no longer reachable.

use smallvec::SmallVec;

use crate::grammar::{Arity, Grammar, Kind};
use crate::names::Names;
use crate::tree::{NodeKey, Tree};
use crate::{Id, Item, Label, LabelMap, Local, LocalMap, NameId, Sort, Stage, Word, deep};

/// What the locals and labels of one item become in another. Those left out get fresh names as
/// they are met, and are recorded here.
#[derive(Clone, Debug, Default)]
pub struct Renaming {
    /// The locals.
    pub locals: LocalMap<Option<Local>>,
    /// The labels.
    pub labels: LabelMap<Option<Label>>,
}

impl<S: Stage> Item<S> {
    /// Copies a subtree within the item. The copy has the same locals and labels.
    pub fn copy<N: Sort<Stage = S>>(&mut self, id: Id<N>) -> Id<N> {
        Id::from_key(duplicate(self.tree_mut(), S::grammar(), id.key()))
    }

    /// Copies a subtree of another item into this one.
    pub fn import<N: Sort<Stage = S>>(
        &mut self,
        from: &Item<S>,
        id: Id<N>,
        renaming: &mut Renaming,
    ) -> Id<N> {
        let (grammar, to) = (S::grammar(), self.tree_mut());
        Id::from_key(
            Import { grammar, from: &from.tree, to, renaming, keep_names: false }.node(id.key()),
        )
    }

    /// How many nodes it holds, reachable or not: the capacity for a side table.
    pub fn node_count(&self) -> usize {
        self.tree.nodes.len()
    }

    /// Makes room for about this many more nodes, so that adding them wastes no memory.
    pub fn reserve(&mut self, nodes: usize) {
        let tree = self.tree_mut();
        tree.nodes.reserve(nodes);
        tree.store.words.reserve(nodes * 5 / 2);
    }

    /// Frees unreachable nodes once the item has doubled in size, which invalidates every id,
    /// local and label. The executor calls it between passes.
    pub fn compact(&mut self) {
        const SLACK: usize = 4096;
        let from = &*self.tree;
        if from.store.words.len() <= 2 * from.settled_size + SLACK {
            return;
        }
        let mut to = Tree { revision: from.revision, ..Tree::default() };
        to.locals.highest.clone_from(&from.locals.highest);
        to.labels.highest.clone_from(&from.labels.highest);
        let renaming = &mut Renaming::default();
        to.root = Import { grammar: S::grammar(), from, to: &mut to, renaming, keep_names: true }
            .node(from.root);
        to.settled_size = to.store.words.len();
        self.tree = triomphe::Arc::new(to);
    }
}

fn duplicate(tree: &mut Tree, grammar: &Grammar, key: NodeKey) -> NodeKey {
    let node = tree.nodes[key];
    let mut fields = SmallVec::<[Word; 8]>::new();
    for (index, field) in grammar.form(node.tag).fields.iter().enumerate() {
        let mut words =
            SmallVec::<[Word; 8]>::from_slice(&tree.store.words[tree.slots(&node, index, field)]);
        if let Kind::Node(_) = field.kind {
            for word in &mut words {
                *word = deep(|| duplicate(tree, grammar, NodeKey::from_word(*word))).to_word();
            }
        }
        fields.push(if field.arity == Arity::One { words[0] } else { tree.store.list(&words) });
    }
    let copy = tree.insert(grammar, node.tag, &fields, node.span);
    tree.nodes[copy].note = node.note;
    copy
}

struct Import<'a> {
    grammar: &'a Grammar,
    from: &'a Tree,
    to: &'a mut Tree,
    renaming: &'a mut Renaming,
    keep_names: bool,
}

impl Import<'_> {
    fn node(&mut self, key: NodeKey) -> NodeKey {
        let (from, grammar) = (self.from, self.grammar);
        let mut fields = SmallVec::<[Word; 8]>::new();
        for (field, words) in from.fields(grammar, key) {
            let words: SmallVec<[Word; 8]> =
                words.iter().map(|&word| self.element(&field.kind, word)).collect();
            fields.push(if field.arity == Arity::One {
                words[0]
            } else {
                self.to.store.list(&words)
            });
        }
        let node = &from.nodes[key];
        let copy = self.to.insert(grammar, node.tag, &fields, node.span);
        if let (Some(note), Some(atom)) =
            (from.note(key), &grammar.sorts[grammar.form(node.tag).sort].note)
        {
            let note = (atom.copy)(note, &from.store, &mut self.to.store);
            self.to.set_note(copy, note);
        }
        copy
    }

    fn element(&mut self, kind: &Kind, word: Word) -> Word {
        match kind {
            Kind::Node(_) => deep(|| self.node(NodeKey::from_word(word))).to_word(),
            Kind::Atom(atom) => (atom.copy)(word, &self.from.store, &mut self.to.store),
            Kind::Binding | Kind::Use => {
                self.local(Local::from_index(word as usize)).index() as Word
            }
            Kind::Label => {
                let label = Label::from_index(word as usize);
                let new = || rename(label, &self.from.labels, &mut self.to.labels, self.keep_names);
                self.renaming.labels[label].get_or_insert_with(new).index() as Word
            }
        }
    }

    fn local(&mut self, local: Local) -> Local {
        *self.renaming.locals[local].get_or_insert_with(|| {
            let new = rename(local, &self.from.locals, &mut self.to.locals, self.keep_names);
            let note =
                self.from.locals.entries[local.index()].note.zip(self.grammar.local_note.as_ref());
            self.to.locals.entries[new.index()].note =
                note.map(|(note, atom)| (atom.copy)(note, &self.from.store, &mut self.to.store));
            new
        })
    }
}

fn rename<K: NameId>(id: K, from: &Names, to: &mut Names, keep_name: bool) -> K {
    let name = from.entries[id.index()].name;
    K::from_index(if keep_name { to.push(name) } else { to.fresh(name.stem()) })
}
