//! Copying subtrees, within an item or from another, and dropping what is no longer reachable.

use smallvec::SmallVec;

use crate::grammar::{Arity, FormSet, Grammar, Kind};
use crate::names::Names;
use crate::transform::HEADROOM;
use crate::tree::{Node, NodeKey, Tree};
use crate::walk::nested;
use crate::{
    AnyItem, Hint, Id, Item, Label, LabelMap, Local, LocalMap, NameId, Sort, Stage, Store, Symbol,
    Word, deep,
};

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
            Import { grammar, from: &from.tree, to, renaming, keep_names: None, depth: 0 }
                .node(id.key()),
        )
    }

    /// Copies each subtree into a new item with the given name, as lifting a function does. Locals
    /// and labels keep their spelling.
    pub fn extract(
        &self,
        roots: impl IntoIterator<Item = (Symbol, Id<S::Root>)>,
    ) -> impl Iterator<Item = Self> {
        let mut renaming = Renaming::default();
        roots.into_iter().map(move |(name, root)| {
            let mut tree = self.copy_out(root.key(), &mut renaming);
            tree.locals.reserve_all();
            tree.labels.reserve_all();
            Self::from_tree(name, self.module, tree)
        })
    }
}

impl AnyItem {
    /// A tree of just this subtree. `renaming` is scratch space, which is left empty.
    fn copy_out(&self, root: NodeKey, renaming: &mut Renaming) -> Tree {
        let (mut to, mut met) = (Tree::default(), Met::default());
        to.reserve(HEADROOM);
        let (grammar, from, keep_names) = (self.grammar, &*self.tree, Some(&mut met));
        to.root = Import { grammar, from, to: &mut to, renaming, keep_names, depth: 0 }.node(root);
        to.settled_size = to.store.words.len();
        met.locals.into_iter().for_each(|local| renaming.locals[local] = None);
        met.labels.into_iter().for_each(|label| renaming.labels[label] = None);
        to
    }

    /// Frees unreachable nodes once the item has grown fourfold, which invalidates every id, local
    /// and label. The executor calls it between passes.
    #[inline]
    pub fn compact(&mut self) {
        const SLACK: usize = 4096;
        if self.tree.store.words.len() > 4 * self.tree.settled_size + SLACK {
            let mut to = self.copy_out(self.tree.root, &mut Renaming::default());
            to.revision = self.tree.revision;
            to.locals.highest.clone_from(&self.tree.locals.highest);
            to.labels.highest.clone_from(&self.tree.labels.highest);
            self.tree = triomphe::Arc::new(to);
        }
    }
}

pub(crate) fn duplicate(tree: &mut Tree, grammar: &Grammar, key: NodeKey) -> NodeKey {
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
    /// With this, names keep their spelling, and are listed here as they are met.
    keep_names: Option<&'a mut Met>,
    depth: u32,
}

#[derive(Default)]
struct Met {
    locals: SmallVec<[Local; 16]>,
    labels: SmallVec<[Label; 4]>,
}

impl Import<'_> {
    /// The node's words are copied as they are, and then translated where they lie.
    fn node(&mut self, key: NodeKey) -> NodeKey {
        let (from, node) = (self.from, self.from.arrive(key));
        let (form, mut mask) = (self.grammar.form(node.tag), FormSet::of(&[node.tag]));
        let old = &from.store.words[node.fields as usize..][..form.fields.len()];
        let fields = self.to.store.append(old);
        for ((field, &word), slot) in form.fields.iter().zip(old).zip(fields as usize..) {
            let mut slots = slot..slot + 1;
            if field.arity != Arity::One {
                let list = self.to.store.list(&from.store.words[Store::range(word)]);
                (self.to.store.words[slot], slots) = (list, Store::range(list));
            }
            for slot in slots {
                self.to.store.words[slot] =
                    self.element(&field.kind, self.to.store.words[slot], &mut mask);
            }
        }
        let copy = self.to.nodes.insert(Node { fields, mask, note: None, ..*node });
        if let Some(note) = from.note(key)
            && let Some(atom) = &self.grammar.sorts[form.sort].note
        {
            let note = (atom.copy)(note, &from.store, &mut self.to.store);
            self.to.set_note(copy, note);
        }
        copy
    }

    #[inline]
    fn element(&mut self, kind: &Kind, word: Word, mask: &mut FormSet) -> Word {
        match kind {
            Kind::Node(_) => {
                let key = NodeKey::from_word(word);
                let copy = nested(self, |this| &mut this.depth, move |this| this.node(key));
                *mask |= self.to.nodes[copy].mask;
                copy.to_word()
            }
            Kind::Atom(atom) => (atom.copy)(word, &self.from.store, &mut self.to.store),
            Kind::Binding | Kind::Use => {
                self.local(Local::from_index(word as usize)).index() as Word
            }
            Kind::Label => {
                let label = Label::from_index(word as usize);
                let new = || {
                    let kept = self.keep_names.as_mut().map(|met| met.labels.push(label));
                    rename(label, &self.from.labels, &mut self.to.labels, kept.is_some())
                };
                self.renaming.labels[label].get_or_insert_with(new).index() as Word
            }
        }
    }

    fn local(&mut self, local: Local) -> Local {
        *self.renaming.locals[local].get_or_insert_with(|| {
            let kept = self.keep_names.as_mut().map(|met| met.locals.push(local));
            let new = rename(local, &self.from.locals, &mut self.to.locals, kept.is_some());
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
    K::from_index(if keep_name { to.push(name) } else { to.fresh(name.base.stem()) })
}
