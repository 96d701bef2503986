//! What a pass that fuses is given.

use std::marker::PhantomData;

use filo_ir::{AnyContext, AnyItem, Build, Id, NodeKey, Sort, Stage};

use crate::drive::Node;
use crate::{Builds, ContextOf, Pass};

/// The place of the one node that an [`Expand`](crate::Expand) case replaces. It can add nodes, but
/// not read them, copy them or make names, and that is what lets the pass share a walk with others.
pub struct Site<'a, P> {
    pub(crate) item: &'a mut AnyItem,
    pub(crate) key: NodeKey,
    context: &'a AnyContext,
    pass: PhantomData<P>,
}

impl<'a, P: Pass<From: Stage>> Site<'a, P> {
    #[inline]
    pub(crate) fn new(Node { item, key, context, .. }: Node<'a, '_>) -> Self {
        Self { item, key, context, pass: PhantomData }
    }

    /// Adds a node.
    #[inline]
    pub fn add<B: Build<Sort: Sort<Stage = P::From>>>(&mut self, form: B) -> Id<B::Sort>
    where
        P: Builds<B::Permit>,
    {
        Id::from_key(self.item.add_node(form))
    }

    /// Adds a node with its note.
    pub fn add_noted<B: Build<Sort: Sort<Stage = P::From>>>(
        &mut self,
        form: B,
        note: <B::Sort as Sort>::Note,
    ) -> Id<B::Sort>
    where
        P: Builds<B::Permit>,
    {
        Id::from_key(self.item.add_noted_node(form, note))
    }

    /// The note of the case's own node.
    ///
    /// # Panics
    ///
    /// On any other node, as another pass in the walk may have changed that one's.
    #[track_caller]
    pub fn note<N: Sort<Stage = P::From>>(&self, id: Id<N>) -> N::Note {
        assert!(id.key() == self.key, "a pass that fuses can read only its own node's note");
        self.item.note_of(self.key)
    }

    /// What is known about the program as a whole.
    pub fn context(&self) -> &'a ContextOf<P> {
        self.context.downcast_ref().expect("the planner gives a pass its own stage")
    }
}
