//! The filo command.
