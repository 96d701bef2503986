//! Dumps, golden tests and the command line, for any compiler made with Filo.
//!
//! The lab knows no language. It reaches a compiler through the [`Compiler`] trait, which
//! [`Toolchain`] implements, and is where the framework meets files, the clock and the terminal.

mod capture;
mod cli;
mod commands;
mod compile;
mod compiler;
mod diff;
mod dumps;
mod fault;
mod files;
pub mod golden;
mod input;
mod selection;
mod session;
mod timing;
mod toolchain;
mod watcher;

pub use capture::{Transcript, capture};
pub use cli::main;
pub use commands::{AddedCommand, Subcommand};
pub use compiler::{Compiler, Format, FrontEnd, Lane, Outcome, Run};
pub use files::Disk;
pub use toolchain::Toolchain;
