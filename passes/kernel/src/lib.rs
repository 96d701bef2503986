//! The one type checker of the Filo language.
