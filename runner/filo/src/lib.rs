//! A data-driven nanopass compiler framework.
