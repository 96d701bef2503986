//! The syntax tree and AST stages of the Filo language.
