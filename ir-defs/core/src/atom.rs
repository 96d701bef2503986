//! The values that nodes hold besides children and names.

use std::any::TypeId;
use std::fmt::{self, Debug};
use std::hash::{Hash, Hasher};

use crate::{Interned, Parsed, Parser, Printer, Store, Symbol, Word};

/// A Rust type that can be a field of a form, a note or a stage's context. All that it needs is a
/// text form that reads back, which `#[derive(Atom)]` writes for structs and enums.
///
/// ```
/// use filo_ir::Atom;
///
/// #[derive(Atom, Clone, Debug, PartialEq, Hash)]
/// enum Datum { Nil, Int(i64), Pair(Box<Datum>, Box<Datum>) }
///
/// let pair = Datum::Pair(Box::new(Datum::Int(1)), Box::new(Datum::Nil));
/// assert_eq!(pair.to_text(), "(Pair (Int 1) Nil)");
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` has no text form, so a program cannot hold it",
    label = "not a sort, and not an `Atom`",
    note = "add `#[derive(Atom)]` to it"
)]
pub trait Atom: Clone + Debug + PartialEq + Hash + Send + Sync + 'static {
    /// Writes the value.
    fn print(&self, out: &mut Printer);

    /// Reads what [`print`](Atom::print) wrote.
    fn parse(input: &mut Parser<'_>) -> Parsed<Self>;

    /// Turns the value into a word. A type that fits in one may override this and
    /// [`load`](Atom::load), which is a little faster.
    #[inline]
    fn store(self, store: &mut Store) -> Word {
        store.insert(self)
    }

    /// Undoes [`store`](Atom::store).
    #[inline]
    fn load(word: Word, store: &Store) -> Self {
        store.get::<Self>(word).clone()
    }

    /// The text form.
    fn to_text(&self) -> String {
        let mut out = Printer::default();
        self.print(&mut out);
        out.finish()
    }
}

/// An [`Atom`] type with the type erased, for code that works from a grammar.
pub struct AtomInfo {
    /// The type's name, as declared.
    pub name: &'static str,
    pub(crate) print: fn(Word, &Store, &mut Printer),
    pub(crate) parse: fn(&mut Parser<'_>, &mut Store) -> Parsed<Word>,
    pub(crate) copy: fn(Word, &Store, &mut Store) -> Word,
    pub(crate) equal: fn(Stored<'_>, Stored<'_>) -> bool,
    pub(crate) type_id: fn() -> TypeId,
    pub(crate) hash: fn(Word, &Store, &mut dyn Hasher),
}

type Stored<'a> = (Word, &'a Store);

impl AtomInfo {
    /// Describes `T`.
    pub const fn of<T: Atom>(name: &'static str) -> Self {
        Self {
            name,
            print: |word, store, out| T::load(word, store).print(out),
            parse: |input, store| Ok(T::parse(input)?.store(store)),
            copy: |word, from, to| T::load(word, from).store(to),
            equal: |a, b| T::load(a.0, a.1) == T::load(b.0, b.1),
            type_id: TypeId::of::<T>,
            hash: |word, store, mut hasher| T::load(word, store).hash(&mut hasher),
        }
    }
}

impl Debug for AtomInfo {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name)
    }
}

macro_rules! word_sized {
    ($($ty:ty: $what:literal, $load:expr;)*) => {$(
        impl Atom for $ty {
            fn print(&self, out: &mut Printer) {
                out.display(self);
            }

            fn parse(input: &mut Parser<'_>) -> Parsed<Self> {
                input.word_as($what, |word| word.parse().ok())
            }

            #[inline]
            fn store(self, _: &mut Store) -> Word {
                self as Word
            }

            #[inline]
            fn load(word: Word, _: &Store) -> Self {
                $load(word)
            }
        }
    )*};
}

word_sized! {
    bool: "`true` or `false`", |word| word != 0;
    u8: "a number from 0 to 255", |word| word as u8;
    u16: "a number from 0 to 65535", |word| word as u16;
    u32: "a 32-bit whole number", |word| word as u32;
    u64: "a 64-bit whole number", |word| word;
    usize: "a whole number", |word| word as usize;
    i32: "a 32-bit integer", |word| word as i32;
    i64: "a 64-bit integer", |word| word as i64;
}

impl Atom for char {
    fn print(&self, out: &mut Printer) {
        out.quoted(self.encode_utf8(&mut [0; 4]), '\'');
    }

    fn parse(input: &mut Parser<'_>) -> Parsed<Self> {
        let start = input.mark();
        input
            .quoted('\'')?
            .parse()
            .map_err(|_| input.refuse(start, "expected exactly one character"))
    }
}

impl Atom for Symbol {
    fn print(&self, out: &mut Printer) {
        out.name(self);
    }

    fn parse(input: &mut Parser<'_>) -> Parsed<Self> {
        Ok(Symbol::new(&input.name()?))
    }

    #[inline]
    fn store(self, store: &mut Store) -> Word {
        store.symbols.push(self);
        store.symbols.len() as Word - 1
    }

    #[inline]
    fn load(word: Word, store: &Store) -> Self {
        store.symbols[word as usize]
    }
}

impl Atom for String {
    fn print(&self, out: &mut Printer) {
        out.quoted(self, '"');
    }

    fn parse(input: &mut Parser<'_>) -> Parsed<Self> {
        input.quoted('"')
    }
}

impl Atom for () {
    fn print(&self, out: &mut Printer) {
        out.text("()");
    }

    fn parse(input: &mut Parser<'_>) -> Parsed<Self> {
        input.expect("(")?;
        input.expect(")")
    }
}

impl<T: Atom> Atom for Option<T> {
    fn print(&self, out: &mut Printer) {
        match self {
            Some(value) => value.print(out),
            None => out.text("_"),
        }
    }

    fn parse(input: &mut Parser<'_>) -> Parsed<Self> {
        if input.eat("_") { Ok(None) } else { T::parse(input).map(Some) }
    }
}

impl<T: Atom> Atom for Vec<T> {
    fn print(&self, out: &mut Printer) {
        out.group(["[", "]"], 0, self.len(), |out, index| self[index].print(out));
    }

    fn parse(input: &mut Parser<'_>) -> Parsed<Self> {
        input.list(T::parse)
    }
}

impl<A: Atom, B: Atom> Atom for (A, B) {
    fn print(&self, out: &mut Printer) {
        out.group(
            ["(", ")"],
            1,
            2,
            |out, index| if index == 0 { self.0.print(out) } else { self.1.print(out) },
        );
    }

    fn parse(input: &mut Parser<'_>) -> Parsed<Self> {
        input.expect("(")?;
        let pair = (A::parse(input)?, B::parse(input)?);
        input.expect(")").map(|()| pair)
    }
}

impl<T: Atom> Atom for Box<T> {
    fn print(&self, out: &mut Printer) {
        T::print(self, out);
    }

    fn parse(input: &mut Parser<'_>) -> Parsed<Self> {
        input.nested(T::parse).map(Box::new)
    }
}

impl<T: Atom + Eq> Atom for Interned<T> {
    fn print(&self, out: &mut Printer) {
        T::print(self, out);
    }

    fn parse(input: &mut Parser<'_>) -> Parsed<Self> {
        input.nested(T::parse).map(Interned::new)
    }
}
