//! The command line of any compiler.

use std::io::{BufWriter, IsTerminal};
use std::num::NonZeroUsize;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches};
use filo_ir::{Diagnostic, SourceMap};

use crate::commands::Command;
use crate::session::{Caller, Error, FAULT, Session};
use crate::{AddedCommand, Compiler, Disk};

/// A compiler made of small passes, ordered by data
#[derive(clap::Parser, Debug)]
#[command(version)]
pub(crate) struct Arguments {
    #[command(subcommand)]
    pub command: Command,
    /// The number of threads [default: one for each core]
    #[arg(short = 'j', long, global = true, value_name = "N", help_heading = "Options")]
    jobs: Option<NonZeroUsize>,
}

impl Arguments {
    pub fn read(
        compiler: &dyn Compiler,
        words: impl IntoIterator<Item: Into<std::ffi::OsString> + Clone>,
    ) -> Result<Self, clap::Error> {
        let added = compiler.commands();
        let definition = Self::command().subcommands(added.iter().map(AddedCommand::definition));
        let matches = definition.name(compiler.name()).try_get_matches_from(words)?;
        let own = added.iter().find_map(|own| {
            Some(Command::Added(*own, matches.subcommand_matches(own.name)?.clone()))
        });
        match own {
            Some(command) => Ok(Self { command, jobs: matches.get_one("jobs").copied() }),
            None => Self::from_arg_matches(&matches),
        }
    }
}

/// Runs the command that the process was given. It is all that a compiler's `main` need call.
pub fn main(compiler: &dyn Compiler) -> ExitCode {
    let Arguments { command, jobs } =
        Arguments::read(compiler, std::env::args_os()).unwrap_or_else(|error| error.exit());
    if let Some(jobs) = jobs {
        // If the caller has made a pool already, that one stands.
        _ = rayon::ThreadPoolBuilder::new().num_threads(jobs.get().min(1024)).build_global();
    }
    let (stdout, stderr) = (std::io::stdout(), std::io::stderr());
    let colour = anstream::AutoStream::choice(&stderr) != anstream::ColorChoice::Never;
    let mut session = Session {
        compiler,
        sources: &SourceMap::new(Disk::default()),
        caller: Caller::Process { colour, stdout_is_terminal: stdout.is_terminal() },
        out: &mut BufWriter::new(stdout),
        err: &mut std::io::LineWriter::new(stderr),
    };
    let status =
        catch_unwind(AssertUnwindSafe(|| command.execute(&mut session))).unwrap_or_else(|_| {
            let error = Diagnostic::error(format!("{} panicked outside any pass", compiler.name()));
            session.conclude(Err(Error::Exit(
                FAULT,
                vec![
                    error.note(
                        "this is a fault in the compiler, and the same command reproduces it",
                    ),
                ],
            )))
        });
    ExitCode::from(status)
}
