//! Building an item of one stage from an item of another.

use std::any::Any;
use std::ops::{Deref, DerefMut};

use crate::grammar::Grammar;
use crate::names::{Entry, Names};
use crate::tree::Tree;
use crate::walk::nested;
use crate::{Atom, Id, Item, Sort, Stage};

/// Room for this many more nodes. A small item will grow, and moving it then would cost more.
pub(crate) const HEADROOM: usize = 24;

/// An item being translated. It dereferences to the new item, which starts with the locals and
/// labels of the old one, so those can be used as they are.
///
/// `language!` gives every derived stage a `Transform` trait that drives this, with a default for
/// each form that is unchanged. Between unrelated stages, use it directly.
pub struct Transformer<'a, From, To> {
    /// The item being read.
    pub source: &'a Item<From>,
    target: Item<To>,
}

impl<'a, From: Stage, To: Stage> Transformer<'a, From, To> {
    /// Starts on `source`. Locals keep their notes if both stages have the same type of note.
    pub fn new(source: &'a Item<From>) -> Self {
        let from = &*source.tree;
        let mut tree = Tree { labels: from.labels.clone(), ..Tree::default() };
        tree.nodes.reserve(from.nodes.len() + HEADROOM);
        let has_notes = |grammar: &Grammar| grammar.sorts.iter().any(|sort| sort.note.is_some());
        let gains_notes = has_notes(To::grammar()) && !has_notes(From::grammar());
        let notes = if gains_notes { from.nodes.len() } else { 0 };
        tree.store.words.reserve(from.store.words.len() + notes + 3 * HEADROOM);
        let entries = from.locals.entries.iter().map(|entry| {
            let note =
                entry.note.and_then(|note| same_type(From::LocalNote::load(note, &from.store)));
            Entry {
                name: entry.name,
                note: note.map(|note: To::LocalNote| note.store(&mut tree.store)),
            }
        });
        let entries = entries.collect();
        tree.locals = Names { entries, highest: from.locals.highest.clone() };
        Self { source, target: Item::from_tree(source.name, source.module, tree) }
    }

    /// Translates one node by giving its view to `case`. The nodes that `case` adds get its span,
    /// and the result gets its note if it has none and the type is the same.
    #[inline]
    pub fn node<A: Sort<Stage = From>, B: Sort<Stage = To>>(
        &mut self,
        id: Id<A>,
        case: impl FnOnce(&mut Self, A) -> Id<B>,
    ) -> Id<B> {
        let source = self.source;
        let outer = std::mem::replace(&mut self.target.cursor, source.span(id));
        let new = nested(self, |this| &mut this.target.depth, |this| case(this, source.get(id)));
        self.target.cursor = outer;
        if source.tree.note(id.key()).is_some()
            && self.target.tree.note(new.key()).is_none()
            && let Some(note) = same_type(source.note(id))
        {
            self.target.set_note(new, note);
        }
        new
    }

    /// The span of the node being translated.
    pub fn here(&self) -> crate::Span {
        self.target.cursor
    }

    /// The new item, with this root.
    pub fn finish(mut self, root: Id<To::Root>) -> Item<To> {
        self.target.set_root(root);
        self.target
    }
}

fn same_type<A: Any, B: Any>(value: A) -> Option<B> {
    (&mut Some(value) as &mut dyn Any).downcast_mut::<Option<B>>()?.take()
}

impl<From, To> Deref for Transformer<'_, From, To> {
    type Target = Item<To>;

    fn deref(&self) -> &Item<To> {
        &self.target
    }
}

impl<From, To> DerefMut for Transformer<'_, From, To> {
    fn deref_mut(&mut self) -> &mut Item<To> {
        &mut self.target
    }
}
