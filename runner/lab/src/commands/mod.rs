//! The commands that every compiler gets, one a file.

mod added;
mod build;
mod check;
mod golden;
mod opt;
mod passes;
mod plan;
mod run;
mod stages;

pub use added::{AddedCommand, Subcommand};
pub(crate) use run::RunCommand;

use crate::session::{Result, Session};

/// How a command that reports lays its report out.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum Layout {
    #[default]
    Text,
    Json,
}

#[derive(clap::Subcommand, Clone, Debug)]
pub(crate) enum Command {
    /// Print every diagnostic of every file
    Check(check::CheckCommand),
    /// Run a program
    Run(run::RunCommand),
    /// Write an executable
    Build(build::BuildCommand),
    /// Run a pipeline and print the result
    Opt(opt::OptCommand),
    /// List the passes, with their signatures and options
    Passes(passes::PassesCommand),
    /// Print each stage's grammar, or its delta
    Stages(stages::StagesCommand),
    /// Print the steps of a pipeline in the order that they run
    Plan(plan::PlanCommand),
    /// Run golden-file tests
    Golden(golden::GoldenCommand),
    #[command(skip)]
    Added(AddedCommand, clap::ArgMatches),
}

impl Command {
    /// Carries it out, and gives the exit status.
    pub fn execute(&self, session: &mut Session<'_>) -> u8 {
        let result: Result<u8> = match self {
            Self::Check(command) => command.execute(session),
            Self::Run(command) => command.execute(session),
            Self::Build(command) => command.execute(session),
            Self::Opt(command) => command.execute(session),
            Self::Passes(command) => command.execute(session),
            Self::Stages(command) => command.execute(session),
            Self::Plan(command) => command.execute(session),
            Self::Golden(command) => command.execute(session),
            Self::Added(command, matches) => command.execute(matches, session),
        };
        session.conclude(result)
    }
}

fn print_json(value: &serde_json::Value, session: &mut Session<'_>) -> Result<()> {
    Ok(writeln!(session.out, "{value:#}")?)
}
