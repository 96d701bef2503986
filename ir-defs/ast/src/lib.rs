//! What a Filo program is: its lossless [`syntax`] tree, and the stages of its AST.
//!
//! ```text
//! syntax tree → Parsed → Declared → Resolved → Typed → Core
//! ```

mod code;
mod constant;
mod definitions;
mod names;
mod operator;
mod place;
mod stages;
pub mod syntax;
pub mod trap;
mod types;
mod word;

pub use code::{Code, unsupported};
pub use constant::Constant;
pub use definitions::{
    Definitions, Layout, LayoutError, MAX_TYPE_DEPTH, MAX_TYPE_FIELDS, MAX_VALUE_SIZE, Member,
    Shape, Structure,
};
pub use filo_ssa::{Scalar, Value};
pub use names::{Access, Binding, Builtin, DefId, Meaning, Mode, Scopes};
pub use operator::{BinaryOp, UnaryOp};
pub use place::place_root;
pub use stages::{
    Core, Declared, Parsed, Resolved, Typed, core, declared, parsed, resolved, typed,
};
pub use types::{ArrayType, Type};
