//! A top-level definition: reading and editing its nodes and names.

use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};

use crate::field::{Fields, decode_list};
use crate::tree::{Node, NodeKey, Tree};
use crate::{
    AnyItem, Aspects, Atom, Build, Element, Field, Form, Hint, Id, Label, Local, Many, Name,
    NameId, Recast, Shape, Sort, Span, Stage, Symbol,
};

/// One top-level definition of a program, usually a function. It owns its arenas and is shared
/// copy-on-write, so cloning it costs a reference count.
///
/// Nodes are never freed one by one: a pass just stops pointing at them, and ids stay valid until
/// the pass ends. A node has at most one parent, so use [`copy`](Item::copy) to repeat one.
pub struct Item<S> {
    any: AnyItem,
    stage: PhantomData<fn() -> S>,
}

impl<S> Clone for Item<S> {
    fn clone(&self) -> Self {
        Self { any: self.any.clone(), stage: PhantomData }
    }
}

impl<S> Deref for Item<S> {
    type Target = AnyItem;

    #[inline]
    fn deref(&self) -> &AnyItem {
        &self.any
    }
}

impl<S> DerefMut for Item<S> {
    #[inline]
    fn deref_mut(&mut self) -> &mut AnyItem {
        &mut self.any
    }
}

impl<S: Stage> Item<S> {
    /// An item with no nodes. [`add`](Item::add) them, then [`set_root`](Item::set_root).
    pub fn new(name: impl Into<Symbol>) -> Self {
        Self::from_tree(name.into(), Symbol::default(), Tree::default())
    }

    pub(crate) fn from_tree(name: Symbol, module: Symbol, tree: Tree) -> Self {
        let (tree, grammar) = (triomphe::Arc::new(tree), S::grammar());
        let (cursor, visiting) = (Span::NONE, NodeKey::default());
        let any = AnyItem { name, module, tree, grammar, cursor, visiting, depth: 0 };
        Self { any, stage: PhantomData }
    }

    /// The same item in a stage that differs only in its forms. It must hold none that `T` lacks.
    pub fn recast<T: Stage<Context = S::Context>>(self) -> Item<T>
    where
        S: Recast<T>,
    {
        Item { any: AnyItem { grammar: T::grammar(), ..self.any }, stage: PhantomData }
    }

    /// The top node.
    #[inline]
    pub fn root(&self) -> Id<S::Root> {
        Id::from_key(self.tree.root)
    }

    /// Replaces the top node.
    pub fn set_root(&mut self, root: Id<S::Root>) {
        self.any.replace_root(root.key());
    }

    /// Views a node. Match on the result.
    #[inline]
    pub fn get<N: Sort<Stage = S>>(&self, id: Id<N>) -> N {
        let node = self.tree.arrive(id.key());
        N::view(node.tag, Fields { tree: &self.tree, start: node.fields as usize })
    }

    /// Views a node if it has the form `F`.
    #[inline]
    pub fn get_as<F: Form<Sort: Sort<Stage = S>>>(&self, id: Id<F::Sort>) -> Option<F> {
        self.fields_of::<F>(id).map(F::decode)
    }

    /// Whether a node has the form `F`.
    #[inline]
    pub fn is<F: Form<Sort: Sort<Stage = S>>>(&self, id: Id<F::Sort>) -> bool {
        self.fields_of::<F>(id).is_some()
    }

    #[inline]
    fn fields_of<F: Form>(&self, id: Id<F::Sort>) -> Option<Fields<'_>> {
        let node = self.tree.arrive(id.key());
        (node.tag == F::TAG).then_some(Fields { tree: &self.tree, start: node.fields as usize })
    }

    #[inline]
    #[track_caller]
    fn expect_fields<F: Form>(&self, id: Id<F::Sort>) -> Fields<'_> {
        self.fields_of::<F>(id).expect("a field is read from a node of its own form")
    }

    /// Reads one field of a node, which must have the field's form.
    #[inline]
    #[track_caller]
    pub fn field<F: Form<Sort: Sort<Stage = S>>, V: Shape>(
        &self,
        id: Id<F::Sort>,
        field: Field<F, V>,
    ) -> V::Value {
        self.expect_fields::<F>(id).get::<V>(field.index)
    }

    /// Iterates over a list field without copying it.
    #[inline]
    #[track_caller]
    pub fn each<F: Form<Sort: Sort<Stage = S>>, T: Element>(
        &self,
        id: Id<F::Sort>,
        field: Field<F, Many<T>>,
    ) -> impl DoubleEndedIterator<Item = T> + ExactSizeIterator + Clone {
        decode_list(self.expect_fields::<F>(id).word(field.index), &self.tree)
    }

    /// One element of a list field, in constant time.
    #[inline]
    #[track_caller]
    pub fn nth<F: Form<Sort: Sort<Stage = S>>, T: Element>(
        &self,
        id: Id<F::Sort>,
        field: Field<F, Many<T>>,
        position: usize,
    ) -> Option<T> {
        let slot =
            crate::Store::range(self.expect_fields::<F>(id).word(field.index)).nth(position)?;
        Some(T::decode(self.tree.store.words[slot], &self.tree))
    }

    /// Adds a node, at the span last given to [`at`](Item::at).
    #[inline]
    pub fn add<B: Build<Sort: Sort<Stage = S>>>(&mut self, form: B) -> Id<B::Sort> {
        Id::from_key(self.any.add_node(form))
    }

    /// Adds a node with its note.
    pub fn add_noted<N: Sort<Stage = S>>(
        &mut self,
        form: impl Build<Sort = N>,
        note: N::Note,
    ) -> Id<N> {
        let id = self.add(form);
        self.set_note(id, note);
        id
    }

    /// Sets the span of the nodes added from now on. Rewrites and translations do this themselves.
    #[inline]
    pub fn at(&mut self, span: Span) -> &mut Self {
        self.cursor = span;
        self
    }

    /// Replaces a node in place. It keeps its id, span and note.
    pub fn set<B: Build<Sort: Sort<Stage = S>>>(&mut self, id: Id<B::Sort>, form: B) {
        let tree = self.tree_mut();
        let old = tree.nodes[id.key()];
        let (tag, fields) = form.encode(tree);
        let new = tree.node(tag, fields, old.span);
        tree.changed(S::grammar().form(old.tag).aspects);
        self.widen(id.key(), new.mask);
        self.tree_mut().nodes[id.key()] = Node { note: old.note, ..new };
    }

    /// Writes one field of a node. Writing the value that it has is not an edit.
    #[track_caller]
    pub fn set_field<F: Form<Sort: Sort<Stage = S>>, V: Shape>(
        &mut self,
        id: Id<F::Sort>,
        field: Field<F, V>,
        value: V::Value,
    ) {
        let fields = self.expect_fields::<F>(id);
        if fields.get::<V>(field.index) == value {
            return;
        }
        let slot = fields.start + field.index;
        let tree = self.tree_mut();
        tree.store.words[slot] = V::encode(value, tree);
        tree.changed(field.aspect);
        let forms = std::mem::take(&mut tree.pending_mask);
        self.widen(id.key(), forms);
    }

    /// Where a node came from.
    #[inline]
    pub fn span<N: Sort<Stage = S>>(&self, id: Id<N>) -> Span {
        self.tree.nodes[id.key()].span
    }

    /// Changes where a node is said to come from.
    pub fn set_span<N: Sort<Stage = S>>(&mut self, id: Id<N>, span: Span) {
        self.tree_mut().nodes[id.key()].span = span;
    }

    /// A node's note, such as its type, which it must have been given.
    #[inline]
    #[track_caller]
    pub fn note<N: Sort<Stage = S>>(&self, id: Id<N>) -> N::Note {
        self.any.note_of(id.key())
    }

    /// Sets a node's note.
    pub fn set_note<N: Sort<Stage = S>>(&mut self, id: Id<N>, note: N::Note) {
        let tree = self.tree_mut();
        let word = note.store(&mut tree.store);
        if tree.nodes[id.key()].note.is_some() {
            tree.changed(Aspects::ALL);
        }
        tree.set_note(id.key(), word);
    }

    /// A new local, named `hint` or, if that is taken, `hint.N`.
    pub fn fresh_local(&mut self, hint: impl Hint, note: S::LocalNote) -> Local {
        let local = self.tree_mut().locals.fresh(hint.stem());
        self.give_note(local, note)
    }

    /// A new local with the base name and the note of `model`.
    pub fn fresh_local_like(&mut self, model: Local) -> Local {
        let locals = &mut self.tree_mut().locals;
        let model = locals.entries[model.index()];
        let local = locals.fresh(model.name.base.stem());
        locals.entries[local].note = model.note;
        Local::from_index(local)
    }

    /// A new local spelt exactly `name`, for a front end that has already made its names unique.
    /// Make all of these before any fresh one.
    pub fn exact_local(&mut self, name: &str, note: S::LocalNote) -> Local {
        let (locals, name) = (&mut self.tree_mut().locals, Name::parse(name));
        locals.reserve(name);
        let local = locals.push(name);
        self.give_note(local, note)
    }

    fn give_note(&mut self, local: usize, note: S::LocalNote) -> Local {
        if S::grammar().local_note.is_some() {
            let tree = self.tree_mut();
            tree.locals.entries[local].note = Some(note.store(&mut tree.store));
        }
        Local::from_index(local)
    }

    /// A local's note, such as its type, which it must have been given.
    #[inline]
    #[track_caller]
    pub fn local_note(&self, local: Local) -> S::LocalNote {
        let note = self.tree.locals.entries[local.index()].note;
        S::LocalNote::load(note.expect("the local has been given its note"), &self.tree.store)
    }

    /// Sets a local's note.
    pub fn set_local_note(&mut self, local: Local, note: S::LocalNote) {
        self.give_note(local.index(), note);
        self.tree_mut().changed(Aspects::ALL);
    }

    /// How a local is spelt.
    #[inline]
    pub fn local_name(&self, local: Local) -> Name {
        self.tree.locals.entries[local.index()].name
    }

    /// One more than the highest [index](NameId::index) of a local.
    pub fn local_count(&self) -> usize {
        self.tree.locals.entries.len()
    }

    /// A new label, named `hint` or, if that is taken, `hint.N`.
    pub fn fresh_label(&mut self, hint: impl Hint) -> Label {
        Label::from_index(self.tree_mut().labels.fresh(hint.stem()))
    }

    /// A new label spelt exactly `name`, as with [`exact_local`](Item::exact_local).
    pub fn exact_label(&mut self, name: &str) -> Label {
        let (labels, name) = (&mut self.tree_mut().labels, Name::parse(name));
        labels.reserve(name);
        Label::from_index(labels.push(name))
    }

    /// How a label is spelt, without its dot.
    pub fn label_name(&self, label: Label) -> Name {
        self.tree.labels.entries[label.index()].name
    }
}
