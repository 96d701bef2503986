//! The one trait through which the lab reaches a compiler.

use std::fmt::Display;
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use filo_ir::{Diagnostic, Ir, SourceFile, SourceMap, StageInfo};
use filo_pass::{Registry, Report, Representation};

use crate::AddedCommand;

/// A compiler made with Filo, as the commands see it. [`Toolchain`](crate::Toolchain) implements
/// it from parts.
pub trait Compiler: Sync {
    /// The name of its command, which also marks the commands in golden tests.
    fn name(&self) -> &'static str;

    /// Its passes and built-in pipelines.
    fn registry(&self) -> &Registry;

    /// Its commands, beyond those that every compiler gets.
    fn commands(&self) -> &[AddedCommand] {
        &[]
    }

    /// The kinds of file that it reads, besides dumps. `plan` assumes the first.
    fn front_ends(&self) -> Vec<FrontEnd>;

    /// Reads a file of the given [`kind`](FrontEnd::kind). It may report errors and still give a
    /// program, for the passes that recover to find more.
    fn parse(
        &self,
        kind: &str,
        file: &Arc<SourceFile>,
        libraries: &[PathBuf],
        report: &mut Report<'_>,
    ) -> Option<Box<dyn Ir>>;

    /// The stages at which `--emit ir` may end.
    fn final_stages(&self) -> Vec<&'static StageInfo>;

    /// What `--emit` takes besides `ir`.
    fn formats(&self) -> Vec<Format>;

    /// Writes a program, which is in the format's stage, in one of the [`formats`](Compiler::formats).
    fn emit(&self, format: &str, ir: &dyn Ir, sources: &SourceMap) -> Result<Vec<u8>, Diagnostic>;

    /// The stages that a lane can run, if the compiler has the lane. A whole pipeline ends at the
    /// first; the others serve `--stop-after`.
    fn lane(&self, lane: Lane) -> Vec<&'static StageInfo>;

    /// Runs a program that is in one of the lane's stages.
    fn run(&self, lane: Lane, ir: &dyn Ir, run: Run<'_>) -> Result<Outcome, Diagnostic>;

    /// Writes a program that is in the lane's first stage as an executable.
    fn build(
        &self,
        lane: Lane,
        ir: &dyn Ir,
        links: &[String],
        output: &Path,
    ) -> Result<(), Diagnostic>;
}

/// One kind of input.
#[derive(Clone, Copy, Debug)]
pub struct FrontEnd {
    /// Its name for `--from`.
    pub kind: &'static str,
    /// The extension of its files, without the dot.
    pub extension: &'static str,
    /// What starts a comment that runs to the end of the line, if it has those.
    pub comment: Option<&'static str>,
    /// The stage that it gives.
    pub stage: &'static StageInfo,
    /// The stage by which every mistake in a program has been found, where `check` stops.
    pub checked: &'static StageInfo,
    /// The lane that `run` takes unless told.
    pub lane: Lane,
}

impl FrontEnd {
    /// Files with this extension and no comments, which are checked once they are read as stage
    /// `S`, and which run in the evaluator.
    pub fn new<S: Representation>(extension: &'static str) -> Self {
        let stage = S::stage();
        Self { kind: extension, extension, comment: None, stage, checked: stage, lane: Lane::Eval }
    }
}

/// One kind of output.
#[derive(Clone, Copy, Debug)]
pub struct Format {
    /// Its name for `--emit`.
    pub name: &'static str,
    /// The stage that it is written from.
    pub stage: &'static StageInfo,
    /// Whether it would garble a terminal.
    pub is_binary: bool,
}

/// A way to run a program.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Lane {
    /// Interpret it, with every check on
    Eval,
    /// Compile it to machine code
    Direct,
}

impl Display for Lane {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(if *self == Lane::Eval { "eval" } else { "direct" })
    }
}

/// The surroundings of one run of a program.
pub struct Run<'a> {
    /// Its command line.
    pub arguments: &'a [String],
    /// Files and `-lNAME` libraries for its externs.
    pub links: &'a [String],
    /// When to give up.
    pub timeout: Option<Duration>,
    /// Where it prints.
    pub output: &'a mut dyn Write,
    /// Whether `output` is this process's, and nothing is left to do afterwards. If so, the program
    /// may write there itself and end the process.
    pub owns_process: bool,
    /// The files that its positions refer to.
    pub sources: &'a SourceMap,
}

impl Run<'_> {
    /// Ends the run well, by printing the program's value on a line.
    pub fn answer(self, value: impl Display) -> Result<Outcome, Diagnostic> {
        match writeln!(self.output, "{value}") {
            Err(cause) if cause.kind() != ErrorKind::BrokenPipe => {
                Err(Diagnostic::error(format!("cannot write the output: {cause}")))
            }
            _ => Ok(Outcome::success()),
        }
    }
}

/// How a run ended.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Outcome {
    /// The exit status.
    pub status: u8,
    /// What it wrote to standard error.
    pub errors: String,
    /// The instructions that it executed, if they were counted.
    pub steps: Option<u64>,
}

impl Outcome {
    /// The program ran to its end.
    pub fn success() -> Self {
        Self { status: 0, errors: String::new(), steps: None }
    }

    /// The program could not go on, which is one line on standard error and the status 2.
    pub fn trap(message: impl Display) -> Self {
        Self { status: 2, errors: format!("error: {message}\n"), steps: None }
    }
}
