//! [Bril](https://capra.cs.cornell.edu/bril/) import and export.
//!
//! ```text
//! text ⇄ ┐            link, check           import
//!        ├ Program ───────────────→ Checked ───────→ Cfg
//! JSON ⇄ ┘    ↑                                       │
//!             └─────────────── export ────────────────┘
//! ```
//!
//! The readers and writers know syntax only, so they convert ill-typed programs too.

mod check;
mod export;
mod import;
mod json;
mod link;
mod literal;
mod names;
mod opcode;
mod operations;
mod syntax;
mod text;

use std::path::Path;

use filo_ir::{Diagnostic, SourceFile};

pub use export::export;
pub use import::import;
pub use link::{Checked, link};
pub use literal::Literal;
pub use opcode::Opcode;
pub use syntax::{
    Base, Function, Import, ImportedFunction, Instruction, Item, Name, Parameter, Program, Type,
};

/// The two ways to write a Bril program down.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// `x: int = add a b;`
    Text,
    /// `{"op": "add", "dest": "x", "type": "int", "args": ["a", "b"]}`
    Json,
}

impl Format {
    /// JSON for a `.json` file, and text for any other.
    pub fn of(path: &Path) -> Self {
        if path.extension().is_some_and(|end| end == "json") { Self::Json } else { Self::Text }
    }

    /// Parses one file. It follows no import and checks no type.
    pub fn read(self, file: &SourceFile) -> Result<Program, Vec<Diagnostic>> {
        match self {
            Self::Text => text::read(file),
            Self::Json => Ok(json::read(file)?),
        }
    }

    /// Prints a program as Bril's own `bril2txt` and `bril2json` do.
    pub fn write(self, program: &Program) -> String {
        match self {
            Self::Text => program.to_string(),
            Self::Json => json::write(program, None),
        }
    }
}

/// Prints JSON with the `pos` of each function, label and instruction, as `bril2json -p` does.
pub fn write_json_with_positions(program: &Program, sources: &filo_ir::SourceMap) -> String {
    json::write(program, Some(sources))
}
