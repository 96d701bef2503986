//! Flat storage for the fields of nodes.

use std::any::{Any, TypeId};
use std::ops::Range;

use crate::{Atom, Symbol};

/// One element of a field: a child, a name, a small value, or the index of a larger one.
pub type Word = u64;

/// Holds the fields of one item's nodes, and one table for each type of value too big for a word.
#[derive(Default)]
pub struct Store {
    pub(crate) words: Vec<Word>,
    /// Names are common enough to be spared the search for a table.
    pub(crate) symbols: Vec<Symbol>,
    tables: Vec<(TypeId, Box<dyn Table>)>,
}

trait Table: Any + Send + Sync {
    fn duplicate(&self) -> Box<dyn Table>;
}

impl<T: Atom> Table for Vec<T> {
    fn duplicate(&self) -> Box<dyn Table> {
        Box::new(self.clone())
    }
}

impl Clone for Store {
    fn clone(&self) -> Self {
        let tables = self.tables.iter().map(|(id, table)| (*id, table.duplicate())).collect();
        Self { words: self.words.clone(), symbols: self.symbols.clone(), tables }
    }
}

impl Store {
    #[inline]
    fn table_of<T: Atom>(&self) -> Option<usize> {
        self.tables.iter().position(|(id, _)| *id == TypeId::of::<T>())
    }

    #[inline]
    pub(crate) fn insert<T: Atom>(&mut self, value: T) -> Word {
        let index = self.table_of::<T>().unwrap_or_else(|| {
            self.tables.push((TypeId::of::<T>(), Box::new(Vec::<T>::new())));
            self.tables.len() - 1
        });
        let table: &mut dyn Any = &mut *self.tables[index].1;
        let values: &mut Vec<T> = table.downcast_mut().expect("a table is filed under its type");
        values.push(value);
        values.len() as Word - 1
    }

    #[inline]
    pub(crate) fn get<T: Atom>(&self, word: Word) -> &T {
        let table: &dyn Any = &*self.tables[self.table_of::<T>().expect("the value was stored")].1;
        &table.downcast_ref::<Vec<T>>().expect("a table is filed under its type")[word as usize]
    }

    /// Appends `words`, and returns the index of the first.
    #[inline]
    pub(crate) fn append(&mut self, words: &[Word]) -> u32 {
        let start = self.words.len();
        // There are seldom enough to be worth a call of `memcpy`.
        words.iter().for_each(|&word| self.words.push(word));
        u32::try_from(start).expect("an item has under four billion fields")
    }

    /// Makes a list of the words appended since there were `start`.
    #[inline]
    pub(crate) fn list_since(&self, start: usize) -> Word {
        Self::list_at(start..self.words.len())
    }

    /// The list whose elements are here.
    #[inline]
    pub(crate) fn list_at(range: Range<usize>) -> Word {
        (range.start as Word) << 32 | range.len() as Word
    }

    /// Appends a list.
    pub(crate) fn list(&mut self, words: &[Word]) -> Word {
        let start = self.append(words);
        self.list_since(start as usize)
    }

    /// Where the elements of a list are.
    #[inline]
    pub(crate) fn range(list: Word) -> Range<usize> {
        let start = (list >> 32) as usize;
        start..start + (list as u32) as usize
    }
}
