//! The traits that `language!` implements, and typed ids.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::marker::PhantomData;

use crate::field::Fields;
use crate::grammar::{Aspects, FormSet, Grammar, Tag};
use crate::tree::{NodeKey, Tree};
use crate::{Atom, StageInfo};

/// One language in a compiler's chain. It is the type parameter of [`Program`](crate::Program).
pub trait Stage: Sized + Send + Sync + 'static {
    /// The stage whose grammar this one is a delta over. A first stage names itself.
    type Previous: Stage;
    /// What is known about the program as a whole.
    type Context: Atom + Default;
    /// The sort at the top of every item.
    type Root: Sort<Stage = Self>;
    /// The note that every local carries, or `()`.
    type LocalNote: Atom;

    /// The stage's sorts and forms.
    fn grammar() -> &'static Grammar;

    /// The stage as a value.
    fn info() -> &'static StageInfo;
}

/// Says that a program of `Self` is one of `Other` as it stands, provided that it holds no form
/// that `Other` lacks. `language!` implements it between stages that differ only in their forms.
#[diagnostic::on_unimplemented(
    message = "a `{Self}` program cannot be viewed as `{Other}`",
    note = "the two stages differ in a type, a note or their context, so write a translation"
)]
pub trait Recast<Other: Stage<Context = Self::Context>>: Stage {}

impl<S: Stage> Recast<S> for S {}

/// A nonterminal of one stage. The implementing type is also its *view*: an enum of the stage's
/// forms, or a struct if there can be only one, handed out by value.
pub trait Sort: Sized + 'static {
    /// The stage.
    type Stage: Stage;
    /// The note that each node carries, or `()`.
    type Note: Atom;
    /// Its index in [`Grammar::sorts`].
    const INDEX: usize;
    /// Its forms.
    const FORMS: FormSet;

    /// Whether a form is one of its own.
    fn has(tag: Tag) -> bool;

    /// Views a node.
    fn view(tag: Tag, fields: Fields<'_>) -> Self;
}

/// Something that can be added to an item as a node: a form, or a view.
pub trait Build: Sized {
    /// The sort of the node.
    type Sort: Sort;
    /// What a pass must declare in order to build it: the form itself, or [`AnyPass`].
    type Permit;

    /// Stores the fields, and returns the form's tag and where they start.
    fn encode(self, tree: &mut Tree) -> (Tag, u32);
}

/// The [`Build::Permit`] of a sort's only form, which no pass needs to declare.
pub enum AnyPass {}

/// One form of one stage, as a struct of its fields.
pub trait Form: Build + 'static {
    /// Its name.
    const NAME: &'static str;
    /// Its number.
    const TAG: Tag;
    /// All of its fields.
    const ASPECTS: Aspects;

    /// Reads a node of this form.
    fn decode(fields: Fields<'_>) -> Self;
}

/// A node of sort `N` in some item.
pub struct Id<N> {
    index: u32,
    sort: PhantomData<fn() -> N>,
}

impl<N> Id<N> {
    /// Asserts that `key` is a node of sort `N`. The verifier finds a wrong claim.
    #[inline]
    pub fn from_key(key: NodeKey) -> Self {
        Self { index: key.to_word() as u32, sort: PhantomData }
    }

    /// The slotmap key, for a side table such as a [`NodeMap`](crate::NodeMap).
    #[inline]
    pub fn key(self) -> NodeKey {
        NodeKey::from_word(self.index.into())
    }
}

impl<N> Clone for Id<N> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<N> Copy for Id<N> {}

impl<N> PartialEq for Id<N> {
    fn eq(&self, other: &Self) -> bool {
        self.index == other.index
    }
}

impl<N> Eq for Id<N> {}

impl<N> Hash for Id<N> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.index.hash(state);
    }
}

impl<N> fmt::Debug for Id<N> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.key().fmt(f)
    }
}
