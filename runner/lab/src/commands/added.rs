//! Commands that only some compilers have.

use std::io::{self, Write};

use clap::ArgMatches;
use filo_ir::{Diagnostic, SourceMap};

use crate::session::{Error, REFUSED, Result, Session};

/// A command of one compiler's own, whose arguments clap reads.
pub trait Subcommand: clap::Args {
    /// Carries it out. It has failed if it gives any errors, which are then shown.
    fn execute(self, sources: &SourceMap, out: &mut dyn Write) -> io::Result<Vec<Diagnostic>>;
}

/// A [`Subcommand`] with its name.
#[derive(Clone, Copy, Debug)]
pub struct AddedCommand {
    pub(crate) name: &'static str,
    describe: fn(clap::Command) -> clap::Command,
    run: fn(&ArgMatches, &SourceMap, &mut dyn Write) -> io::Result<Vec<Diagnostic>>,
}

impl AddedCommand {
    /// The command `C`, by this name.
    pub fn new<C: Subcommand>(name: &'static str) -> Self {
        let run = |matches: &_, sources: &_, out: &mut dyn Write| {
            C::from_arg_matches(matches).map_err(io::Error::other)?.execute(sources, out)
        };
        Self { name, describe: C::augment_args, run }
    }

    pub(crate) fn definition(&self) -> clap::Command {
        (self.describe)(clap::Command::new(self.name))
    }

    pub(crate) fn execute(&self, matches: &ArgMatches, session: &mut Session<'_>) -> Result<u8> {
        let errors = (self.run)(matches, session.sources, session.out)?;
        session.out.flush()?;
        if errors.is_empty() { Ok(0) } else { Err(Error::Exit(REFUSED, errors)) }
    }
}
