//! Writing and running passes, as a compiler that depends on `filo` alone does.

#![allow(clippy::unwrap_used)]

mod deep_trees;
mod fusion;
mod items;
mod language;
mod library;
mod quoting;
mod rule_files;
mod rule_mistakes;
mod rule_passes;
mod stages;
#[path = "../support/mod.rs"]
mod support;
mod walks;
