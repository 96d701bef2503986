//! Lexing, parsing and name resolution for the Filo language.
