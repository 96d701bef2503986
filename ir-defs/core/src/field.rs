//! Typed access to the fields of a node.

use std::marker::PhantomData;
use std::mem::needs_drop;

use smallvec::SmallVec;

use crate::grammar::Aspects;
use crate::tree::{NodeKey, Tree};
use crate::{Atom, Id, Label, Local, NameId, Store, Word};

/// The value of a `[T]` field. Build one with [`list!`](crate::list), `collect` or `into`.
pub type List<T> = SmallVec<[T; 4]>;

/// What a field can hold: a child, a local, a label or an [`Atom`].
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be a field of a form",
    note = "a field holds a sort, `Local`, `Label`, or a type that implements `Atom`"
)]
pub trait Element: Clone + PartialEq + 'static {
    /// Turns it into a word.
    fn encode(self, tree: &mut Tree) -> Word;

    /// Undoes [`encode`](Element::encode).
    fn decode(word: Word, tree: &Tree) -> Self;
}

impl<N: 'static> Element for Id<N> {
    #[inline]
    fn encode(self, tree: &mut Tree) -> Word {
        tree.pending_mask |= tree.nodes[self.key()].mask;
        self.key().to_word()
    }

    #[inline]
    fn decode(word: Word, _: &Tree) -> Self {
        Id::from_key(NodeKey::from_word(word))
    }
}

macro_rules! name_elements {
    ($($id:ident),*) => {$(
        impl Element for $id {
            #[inline]
            fn encode(self, _: &mut Tree) -> Word {
                self.index() as Word
            }

            #[inline]
            fn decode(word: Word, _: &Tree) -> Self {
                Self::from_index(word as usize)
            }
        }
    )*};
}

name_elements!(Local, Label);

#[diagnostic::do_not_recommend]
impl<T: Atom> Element for T {
    #[inline]
    fn encode(self, tree: &mut Tree) -> Word {
        self.store(&mut tree.store)
    }

    #[inline]
    fn decode(word: Word, tree: &Tree) -> Self {
        T::load(word, &tree.store)
    }
}

/// A field's arity and element, as a type: [`One`], [`Maybe`] or [`Many`].
pub trait Shape {
    /// The element.
    type Element: Element;
    /// The whole field's value.
    type Value: PartialEq;

    /// Stores a value, and returns the field's word.
    fn encode(value: Self::Value, tree: &mut Tree) -> Word;

    /// Undoes [`encode`](Shape::encode).
    fn decode(word: Word, tree: &Tree) -> Self::Value;
}

/// The shape of a `T` field.
pub struct One<T>(PhantomData<T>);

/// The shape of a `T?` field.
pub struct Maybe<T>(PhantomData<T>);

/// The shape of a `[T]` field.
pub struct Many<T>(PhantomData<T>);

impl<T: Element> Shape for One<T> {
    type Element = T;
    type Value = T;

    #[inline]
    fn encode(value: T, tree: &mut Tree) -> Word {
        value.encode(tree)
    }

    #[inline]
    fn decode(word: Word, tree: &Tree) -> T {
        T::decode(word, tree)
    }
}

impl<T: Element> Shape for Maybe<T> {
    type Element = T;
    type Value = Option<T>;

    #[inline]
    fn encode(value: Option<T>, tree: &mut Tree) -> Word {
        encode_list(value, tree)
    }

    #[inline]
    fn decode(word: Word, tree: &Tree) -> Option<T> {
        decode_list(word, tree).next()
    }
}

impl<T: Element> Shape for Many<T> {
    type Element = T;
    type Value = List<T>;

    #[inline]
    fn encode(value: List<T>, tree: &mut Tree) -> Word {
        // Moving a list into its iterator costs more than copying its elements does.
        if needs_drop::<T>() {
            encode_list(value, tree)
        } else {
            encode_list(value.iter().cloned(), tree)
        }
    }

    #[inline]
    fn decode(word: Word, tree: &Tree) -> List<T> {
        match &tree.store.words[Store::range(word)] {
            // Filling every place of a short list, some with repeats, takes no loop.
            short @ [first, ..]
                if short.len() <= List::<T>::new().inline_size() && !needs_drop::<T>() =>
            {
                let element = |at| T::decode(*short.get(at).unwrap_or(first), tree);
                List::from_buf_and_len(std::array::from_fn(element), short.len())
            }
            [] => List::new(),
            _ => decode_long_list(word, tree),
        }
    }
}

#[inline(never)]
fn decode_long_list<T: Element>(list: Word, tree: &Tree) -> List<T> {
    decode_list(list, tree).collect()
}

#[inline]
fn encode_list<T: Element>(elements: impl IntoIterator<Item = T>, tree: &mut Tree) -> Word {
    let start = tree.store.words.len();
    for element in elements {
        let word = element.encode(tree);
        tree.store.words.push(word);
    }
    tree.store.list_since(start)
}

#[inline]
pub(crate) fn decode_list<T: Element>(
    list: Word,
    tree: &Tree,
) -> impl DoubleEndedIterator<Item = T> + ExactSizeIterator + Clone {
    tree.store.words[Store::range(list)].iter().map(|&word| T::decode(word, tree))
}

impl Tree {
    /// Stores the encoded fields of one node, and returns where they start.
    #[inline]
    pub fn record<const N: usize>(&mut self, fields: &[Word; N]) -> u32 {
        let start = self.store.append(&[]);
        self.store.words.extend_from_slice(fields);
        start
    }
}

/// The fields of one node, for [`Form::decode`](crate::Form::decode) to read.
#[derive(Clone, Copy)]
pub struct Fields<'a> {
    pub(crate) tree: &'a Tree,
    pub(crate) start: usize,
}

impl Fields<'_> {
    /// The field at `index`.
    #[inline]
    pub fn get<V: Shape>(self, index: usize) -> V::Value {
        V::decode(self.word(index), self.tree)
    }

    #[inline]
    pub(crate) fn word(self, index: usize) -> Word {
        self.tree.store.words[self.start + index]
    }
}

/// One field of the form `F`, such as `If::TEST`, for reading or writing it alone.
pub struct Field<F, V> {
    pub(crate) index: usize,
    /// The field, as something that an analysis can ignore.
    pub aspect: Aspects,
    types: PhantomData<fn() -> (F, V)>,
}

impl<F, V> Field<F, V> {
    /// The field at `index`.
    pub const fn new(index: usize, aspect: Aspects) -> Self {
        Self { index, aspect, types: PhantomData }
    }
}
