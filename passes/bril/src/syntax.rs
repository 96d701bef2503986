//! A Bril program as it is written, well-formed or not.

use std::fmt;

use filo_ir::{Diagnostic, Span, Symbol};

use crate::{Literal, Opcode};

/// One file.
#[derive(Clone, Debug, Default)]
pub struct Program {
    /// What it takes from other files.
    pub imports: Vec<Import>,
    /// What it defines.
    pub functions: Vec<Function>,
}

/// `from "path" import @a, @b as @c;`
#[derive(Clone, Debug)]
pub struct Import {
    /// The other file.
    pub path: Name,
    /// The functions taken from it.
    pub functions: Vec<ImportedFunction>,
}

/// `@b as @c`
#[derive(Clone, Copy, Debug)]
pub struct ImportedFunction {
    /// Its name in the other file.
    pub name: Name,
    /// Its name in this one, if that differs.
    pub alias: Option<Name>,
}

/// `@name(parameters): result { body }`
#[derive(Clone, Debug)]
pub struct Function {
    /// The name, without `@`.
    pub name: Name,
    /// The parameters.
    pub parameters: Vec<Parameter>,
    /// The type that it returns, if any.
    pub result: Option<Type>,
    /// Labels and instructions, in order.
    pub body: Vec<Item>,
}

/// `name: type`
#[derive(Clone, Copy, Debug)]
pub struct Parameter {
    /// The variable.
    pub name: Name,
    /// Its type.
    pub ty: Type,
}

/// One line of a function.
#[derive(Clone, Debug)]
pub enum Item {
    /// `.name:`
    Label(Name),
    /// Anything that is executed.
    Instruction(Instruction),
}

/// `dest: type = op @functions arguments .labels;`
#[derive(Clone, Debug)]
pub struct Instruction {
    /// The operation.
    pub op: Opcode,
    /// The variable that it assigns.
    pub dest: Option<Name>,
    /// The type of that variable.
    pub ty: Option<Type>,
    /// The variables that it reads.
    pub arguments: Vec<Name>,
    /// The functions that it names.
    pub functions: Vec<Name>,
    /// The labels that it names.
    pub labels: Vec<Name>,
    /// The value of a `const`.
    pub value: Option<Literal>,
    /// The whole instruction.
    pub span: Span,
}

/// A variable, label, function or path, where it is written.
#[derive(Clone, Copy, Debug)]
pub struct Name {
    /// The text, without any `@`, `.` or quotes.
    pub text: Symbol,
    /// The place.
    pub span: Span,
}

/// A base type under any number of `ptr<…>`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Type {
    /// The innermost type.
    pub base: Base,
    /// How many pointers lead to it.
    pub pointers: u8,
}

/// A type that is not a pointer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Base {
    /// A 64-bit signed integer.
    Int,
    /// `true` or `false`.
    Bool,
    /// A 64-bit IEEE 754 number.
    Float,
    /// A Unicode scalar value.
    Char,
    /// Any other word, which the checker refuses.
    Unknown(Symbol),
}

impl Function {
    /// The body without its labels.
    pub fn instructions(&self) -> impl Iterator<Item = &Instruction> {
        self.body.iter().filter_map(|item| match item {
            Item::Instruction(instruction) => Some(instruction),
            Item::Label(_) => None,
        })
    }
}

impl Instruction {
    /// An instruction with no operand and no result.
    pub fn new(op: Opcode, span: Span) -> Self {
        Self {
            op,
            dest: None,
            ty: None,
            arguments: Vec::new(),
            functions: Vec::new(),
            labels: Vec::new(),
            value: None,
            span,
        }
    }
}

impl Name {
    /// Interns `text`.
    pub fn new(text: &str, span: Span) -> Self {
        Self { text: Symbol::new(text), span }
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.text.fmt(f)
    }
}

impl Type {
    pub(crate) const INT: Self = Self::plain(Base::Int);
    pub(crate) const BOOL: Self = Self::plain(Base::Bool);
    pub(crate) const FLOAT: Self = Self::plain(Base::Float);
    pub(crate) const CHAR: Self = Self::plain(Base::Char);
    pub(crate) const NAMES: [&str; 4] = ["int", "bool", "float", "char"];

    const fn plain(base: Base) -> Self {
        Self { base, pointers: 0 }
    }

    /// The type `name` under `pointers` levels of `ptr<…>`.
    pub(crate) fn new(name: &str, pointers: usize, span: Span) -> Result<Self, Diagnostic> {
        let base = match name {
            "int" => Base::Int,
            "bool" => Base::Bool,
            "float" => Base::Float,
            "char" => Base::Char,
            other => Base::Unknown(other.into()),
        };
        Ok(Self { base, pointers: pointers.try_into().map_err(|_| Self::too_deep(span))? })
    }

    pub(crate) fn too_deep(span: Span) -> Diagnostic {
        Diagnostic::error(format!("a type may nest at most {} pointers", u8::MAX)).at(span, "")
    }

    /// What it points to, if it is a pointer.
    pub fn pointee(self) -> Option<Self> {
        Some(Self { pointers: self.pointers.checked_sub(1)?, ..self })
    }
}

impl fmt::Display for Base {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Int => "int",
            Self::Bool => "bool",
            Self::Float => "float",
            Self::Char => "char",
            Self::Unknown(name) => name,
        })
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.pointee() {
            Some(pointee) => write!(f, "ptr<{pointee}>"),
            None => self.base.fmt(f),
        }
    }
}
