//! Names that are local to one item: variables and labels.
//!
//! A name is a base and a number, as in `sum.2`. It is chosen once, when the name is made, and
//! never changes. Each base counts on its own, so a small edit renames little.

use std::collections::hash_map;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::marker::PhantomData;
use std::ops::{Index, IndexMut};

use rustc_hash::FxHashMap;

use crate::{Symbol, Word};

/// A variable of one item. It has no order, so that no pass can depend on its number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Local(u32);

/// A label of one item.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Label(u32);

/// [`Local`] or [`Label`]: a dense number, and so a key of a [`NameMap`].
pub trait NameId: Copy + Eq {
    /// The number, for indexing only. It differs between a program and its reloaded dump.
    fn index(self) -> usize;

    /// The inverse of [`index`](NameId::index).
    fn from_index(index: usize) -> Self;
}

macro_rules! name_ids {
    ($($id:ident),*) => {$(
        impl NameId for $id {
            #[inline]
            fn index(self) -> usize {
                self.0 as usize
            }

            #[inline]
            fn from_index(index: usize) -> Self {
                Self(index as u32)
            }
        }
    )*};
}

name_ids!(Local, Label);

/// How a local or label is spelt.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Name {
    /// The part before the number.
    pub base: Symbol,
    /// The number, which is not printed when it is 0.
    pub number: u32,
}

impl Name {
    /// Reads a spelling. Any text is the spelling of exactly one name.
    pub fn parse(text: &str) -> Self {
        let (base, number) = split(text).unwrap_or((text, 0));
        Self { base: Symbol::new(base), number }
    }
}

/// What a fresh name is based on: any text, or a [`Symbol`], which saves interning it again.
pub trait Hint {
    /// The base of the name, which must not itself look numbered.
    fn stem(self) -> Symbol;
}

impl<T: AsRef<str> + ?Sized> Hint for &T {
    fn stem(self) -> Symbol {
        Symbol::new(unnumbered(self.as_ref()))
    }
}

impl Hint for Symbol {
    #[inline]
    fn stem(self) -> Symbol {
        if self.as_bytes().last().is_some_and(u8::is_ascii_digit) {
            let stem = unnumbered(&self);
            if stem.len() < self.len() {
                return Symbol::new(stem);
            }
        }
        self
    }
}

fn unnumbered(mut text: &str) -> &str {
    while let Some((shorter, _)) = split(text) {
        text = shorter;
    }
    text
}

fn split(text: &str) -> Option<(&str, u32)> {
    let base = text.trim_end_matches(|c: char| c.is_ascii_digit());
    let digits = &text[base.len()..];
    let number = digits.parse().ok().filter(|_| digits.len() < 10 && !digits.starts_with('0'))?;
    Some((base.strip_suffix('.')?, number))
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.number {
            0 => f.write_str(&self.base),
            number => write!(f, "{}.{number}", self.base),
        }
    }
}

/// Room is made for this many bases at first, which most items never outgrow.
const FEW: usize = 14;

/// The locals, or the labels, of one item.
#[derive(Clone, Default)]
pub(crate) struct Names {
    pub entries: Vec<Entry>,
    /// The highest number that each base has been given.
    pub highest: FxHashMap<Stem, u32>,
}

/// A base as a key. It is hashed by address, so a map of these has no order to rely on.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Stem(pub Symbol);

impl Hash for Stem {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.as_ptr().hash(state);
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Entry {
    pub name: Name,
    pub note: Option<Word>,
}

impl Names {
    /// Adds a new name based on `stem`.
    pub fn fresh(&mut self, stem: Symbol) -> usize {
        let number = *self.highest(stem).and_modify(|number| *number += 1).or_insert(0);
        self.push(Name { base: stem, number })
    }

    #[inline]
    fn highest(&mut self, stem: Symbol) -> hash_map::Entry<'_, Stem, u32> {
        self.highest.reserve(if self.highest.is_empty() { FEW } else { 0 });
        self.highest.entry(Stem(stem))
    }

    /// Keeps fresh names from ever colliding with `name`.
    pub fn reserve(&mut self, name: Name) {
        let highest = self.highest(name.base).or_insert(0);
        *highest = name.number.max(*highest);
    }

    pub fn reserve_all(&mut self) {
        (0..self.entries.len()).for_each(|index| self.reserve(self.entries[index].name));
    }

    pub fn push(&mut self, name: Name) -> usize {
        self.entries.reserve(if self.entries.is_empty() { 2 * FEW } else { 0 });
        self.entries.push(Entry { name, note: None });
        self.entries.len() - 1
    }
}

/// A table with a value for every local, or every label, of an item, made now or later.
#[derive(Clone, Debug)]
pub struct NameMap<K, V> {
    values: Vec<V>,
    default: V,
    key: PhantomData<K>,
}

/// A table keyed by [`Local`].
pub type LocalMap<V> = NameMap<Local, V>;

/// A table keyed by [`Label`].
pub type LabelMap<V> = NameMap<Label, V>;

impl<K, V: Default> Default for NameMap<K, V> {
    fn default() -> Self {
        Self::filled(V::default())
    }
}

impl<K, V> NameMap<K, V> {
    /// A table in which every key has this value.
    pub fn filled(default: V) -> Self {
        Self { values: Vec::new(), default, key: PhantomData }
    }
}

impl<K: NameId, V> Index<K> for NameMap<K, V> {
    type Output = V;

    #[inline]
    fn index(&self, key: K) -> &V {
        self.values.get(key.index()).unwrap_or(&self.default)
    }
}

impl<K: NameId, V: Clone> IndexMut<K> for NameMap<K, V> {
    #[inline]
    fn index_mut(&mut self, key: K) -> &mut V {
        if key.index() >= self.values.len() {
            self.values.resize((key.index() + 1).next_power_of_two().max(32), self.default.clone());
        }
        &mut self.values[key.index()]
    }
}
