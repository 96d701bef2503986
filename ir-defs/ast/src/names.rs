//! Names of definitions, and what the names of a module mean.

use std::fmt;

use filo_ir::{Atom, Parsed, Parser, Printer, Symbol};

use crate::word::words;

/// Identifies a top-level definition, and from `Declared` on is the name of its item.
///
/// It reads as a path, such as `shapes::area`. The root module adds no prefix, and the second
/// definition of a name is `area.1`. It is text, so that dumps and symbols need no table.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct DefId(pub Symbol);

impl DefId {
    /// The id of the definition of `name` in `module` that has `earlier` ones before it.
    pub fn new(module: Symbol, name: Symbol, earlier: usize) -> Self {
        let path = if module.is_empty() { name } else { Symbol::new(&format!("{module}::{name}")) };
        Self(if earlier == 0 { path } else { Symbol::new(&format!("{path}.{earlier}")) })
    }

    /// The path, which overloads share.
    pub fn path(self) -> &'static str {
        let text = self.0.as_str();
        text.split_once('.').map_or(text, |(path, _)| path)
    }

    /// The name as its definition spells it.
    pub fn name(self) -> &'static str {
        self.path().rsplit_once("::").map_or(self.path(), |(_, name)| name)
    }
}

impl fmt::Display for DefId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.path())
    }
}

impl Atom for DefId {
    fn print(&self, out: &mut Printer) {
        out.text("@");
        self.0.print(out);
    }

    fn parse(input: &mut Parser<'_>) -> Parsed<Self> {
        input.expect("@")?;
        Symbol::parse(input).map(Self)
    }
}

words! {
    /// Whether other modules may use an item.
    Access, "`pub` or `private`" { Private = "private", Public = "pub" }
}

words! {
    /// How a variable is bound: to a value that stays, to one that may change, or to a place.
    Mode, "`let`, `var` or `inout`" { Let = "let", Var = "var", Inout = "inout" }
}

words! {
    /// A function that every module sees, beneath any of its own with the same name.
    Builtin, "a built-in function" { Print = "print", Println = "println", Assert = "assert" }
}

/// Every top-level name of every module.
pub type Scopes = Vec<Binding>;

/// One meaning of a name in a module. An overloaded name has several.
#[derive(Atom, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Binding {
    /// The module that sees the name. The root module's name is empty.
    pub module: Symbol,
    /// The name.
    pub name: Symbol,
    /// What it means.
    pub meaning: Meaning,
}

/// What a top-level name stands for.
#[derive(Atom, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Meaning {
    /// A definition, of this module or imported.
    Definition(DefId),
    /// An imported module.
    Module(Symbol),
    /// Something with a mistake that has been reported. No use of it is another.
    Mistake,
}
