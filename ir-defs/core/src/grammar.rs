//! A stage's grammar as data. `language!` writes these tables, and everything generic (traversal,
//! printing, parsing, hashing, verification) reads them, so none of it is generated per stage.

use std::fmt;

use crate::atom::AtomInfo;

/// Numbers a form within its language. A form keeps its tag in every stage that has it.
pub type Tag = u16;

/// A set of forms that may hold more than was put in: tags 64 apart share a bit.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct FormSet(u64);

impl FormSet {
    /// No form.
    pub const NONE: Self = Self(0);

    /// The forms with these tags.
    #[inline]
    pub const fn of(mut tags: &[Tag]) -> Self {
        let mut bits = 0;
        while let [tag, rest @ ..] = tags {
            (bits, tags) = (bits | 1 << (*tag % 64), rest);
        }
        Self(bits)
    }

    /// The union.
    #[inline]
    pub const fn and(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    /// Whether the two may have a form in common.
    #[inline]
    pub const fn meets(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    #[inline]
    pub(crate) fn exceeds(self, other: Self) -> bool {
        self.0 & !other.0 != 0
    }
}

impl std::ops::BitOrAssign for FormSet {
    #[inline]
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}

/// The sorts and forms of one stage.
#[derive(Debug)]
pub struct Grammar {
    /// The nonterminals. The first is the root of every item.
    pub sorts: &'static [SortInfo],
    /// Every form of the language by tag, or `None` where this stage lacks it.
    pub forms: &'static [Option<FormInfo>],
    /// The injected types, each as its name and the Rust type that it stands for here.
    pub types: &'static [(&'static str, &'static str)],
    /// The type of the note that every local carries, if there is one.
    pub local_note: Option<AtomInfo>,
}

/// A nonterminal.
#[derive(Debug)]
pub struct SortInfo {
    /// Its name.
    pub name: &'static str,
    /// Whether it has one form by design, which no pass needs to declare.
    pub is_record: bool,
    /// Its forms, in the order declared.
    pub forms: &'static [Tag],
    /// The type of the note that each of its nodes carries, if there is one.
    pub note: Option<AtomInfo>,
}

/// One production.
#[derive(Debug)]
pub struct FormInfo {
    /// Its name.
    pub name: &'static str,
    /// Its sort, as an index into [`Grammar::sorts`].
    pub sort: usize,
    /// Its declaration, such as `When { test: Expr, then: Expr }`.
    pub declaration: &'static str,
    /// Its fields, in order.
    pub fields: &'static [FieldInfo],
    /// The index and arity of each field that holds children, which is all that a walk reads.
    pub children: &'static [(u16, Arity)],
    /// What a change to one of its nodes invalidates.
    pub aspects: Aspects,
    /// Its own syntax, if it does not print as `(Name fields...)`.
    pub syntax: Option<&'static [Piece]>,
}

/// One field of a form.
#[derive(Debug)]
pub struct FieldInfo {
    /// Its name, or its position if the form's fields have no names.
    pub name: &'static str,
    /// How many elements it holds.
    pub arity: Arity,
    /// What its elements are.
    pub kind: Kind,
    /// What a change to it invalidates.
    pub aspect: Aspects,
}

/// How many elements a field holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arity {
    /// `T`
    One,
    /// `T?`
    Maybe,
    /// `[T]`
    Many,
}

/// What the elements of a field are.
#[derive(Debug)]
pub enum Kind {
    /// Children, of the sort with this index.
    Node(usize),
    /// Locals that the node defines.
    Binding,
    /// Locals that the node mentions.
    Use,
    /// Labels.
    Label,
    /// Values of any other type.
    Atom(AtomInfo),
}

/// A part of a form's own syntax. The printer and the parser follow the same pieces.
#[derive(Debug)]
pub enum Piece {
    /// A keyword or punctuation.
    Token(&'static str),
    /// A space, which may not be a line break.
    Space,
    /// A line break, and this much indentation for the next piece.
    Line(usize),
    /// The field with this index; its elements are separated by the token, if any, and a space.
    Field(usize, &'static str),
    /// The list with this index, each element on a new line with this much indentation.
    Lines(usize, usize),
    /// Pieces that appear only if the field with this index is not empty.
    Group(usize, &'static [Piece]),
}

/// A set of fields, by which a cached [`Analysis`](crate::Analysis) says what does not concern it.
/// A language's first 63 fields have a bit each, and the rest share one that cannot be ignored.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Aspects(u64);

impl Aspects {
    /// No field.
    pub const NONE: Aspects = Aspects(0);
    pub(crate) const ALL: Aspects = Aspects(u64::MAX);
    const SHARED: u64 = 1 << 63;

    /// The `count` fields from the language's field number `first` on.
    pub const fn range(first: usize, count: usize) -> Self {
        let (mut bits, mut index) = (0, first);
        while index < first + count {
            bits |= if index < 63 { 1 << index } else { Self::SHARED };
            index += 1;
        }
        Self(bits)
    }

    /// The union.
    pub const fn and(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub(crate) fn is_within(self, ignored: Self) -> bool {
        self.0 & !(ignored.0 & !Self::SHARED) == 0
    }
}

impl Grammar {
    /// The form with this tag, which must be in the stage.
    #[inline]
    pub fn form(&self, tag: Tag) -> &FormInfo {
        self.forms[tag as usize].as_ref().expect("a node's form is in its stage")
    }

    /// The tag of the form with this name.
    pub fn tag_of(&self, name: &str) -> Option<Tag> {
        let named = |form: &Option<FormInfo>| form.as_ref().is_some_and(|form| form.name == name);
        self.forms.iter().position(named).map(|tag| tag as Tag)
    }

    /// The stage's forms.
    pub fn all_forms(&self) -> impl Iterator<Item = &FormInfo> {
        self.forms.iter().flatten()
    }

    /// The forms of this stage that `other` lacks, or declares differently.
    pub fn forms_not_in<'a>(&'a self, other: &'a Grammar) -> impl Iterator<Item = &'a FormInfo> {
        let pairs = self.forms.iter().zip(other.forms);
        pairs.filter_map(|(ours, theirs)| ours.as_ref().filter(|_| theirs.is_none()))
    }

    /// The declarations that derive this stage from `previous`.
    pub fn delta(&self, previous: &Grammar) -> String {
        let mut lines = Vec::new();
        for (name, rust) in self.types.iter().filter(|ty| !previous.types.contains(ty)) {
            lines.push(format!("type {name} = {rust};\n"));
        }
        let old_notes = previous.notes();
        lines.extend(self.notes().into_iter().filter(|note| !old_notes.contains(note)));
        for form in previous.forms_not_in(self) {
            lines.push(format!("{} -= {};\n", previous.sorts[form.sort].name, form.name));
        }
        for form in self.forms_not_in(previous) {
            lines.push(format!("{} += {};\n", self.sorts[form.sort].name, form.declaration));
        }
        lines.concat()
    }

    fn notes(&self) -> Vec<String> {
        let sorts = self.sorts.iter().map(|sort| (sort.name, &sort.note));
        let owners = [("Local", &self.local_note)].into_iter().chain(sorts);
        owners
            .filter_map(|(owner, note)| Some(format!("note {owner}: {};\n", note.as_ref()?.name)))
            .collect()
    }
}

impl fmt::Display for Grammar {
    /// The whole grammar, as `language!` would take it.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (name, rust) in self.types {
            writeln!(f, "type {name} = {rust};")?;
        }
        f.write_str(&self.notes().concat())?;
        for sort in self.sorts.iter().filter(|sort| !sort.forms.is_empty()) {
            let forms: Vec<_> = sort.forms.iter().map(|&tag| self.form(tag).declaration).collect();
            let bar = format!("\n{:width$} | ", "", width = sort.name.len());
            writeln!(f, "{} = {};", sort.name, forms.join(&bar))?;
        }
        Ok(())
    }
}
