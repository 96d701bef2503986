//! `run`.

use std::time::Duration;

use filo_ir::Diagnostic;

use crate::compile::{CompileFlags, Goal};
use crate::session::{Caller, Error, Result, Session};
use crate::{Lane, Run};

#[derive(clap::Args, Clone, Debug, Default)]
pub(crate) struct RunCommand {
    /// How to run it [default: by the kind of input]
    #[arg(long, value_enum)]
    pub lane: Option<Lane>,
    /// Evaluate it, and report `total_dyn_inst: N` on standard error
    #[arg(long)]
    pub count: bool,
    /// Stop the program after this long, such as `10s`, `500ms` or `2m`
    #[arg(long, value_name = "TIME", value_parser = duration)]
    pub timeout: Option<Duration>,
    /// Link this in, for the program's externs
    #[arg(long, value_name = "FILE|-lNAME", allow_hyphen_values = true)]
    pub link: Vec<String>,
    #[command(flatten)]
    pub compile: CompileFlags,
    /// The program's arguments
    #[arg(last = true, value_name = "ARGS", help_heading = "Arguments")]
    pub arguments: Vec<String>,
}

/// A bare number is seconds.
fn duration(text: &str) -> std::result::Result<Duration, humantime::DurationError> {
    let seconds = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    seconds.map_or_else(|| humantime::parse_duration(text), Ok)
}

impl RunCommand {
    pub fn execute(&self, session: &mut Session<'_>) -> Result<u8> {
        if self.count && self.lane == Some(Lane::Direct) {
            return Err(Error::usage(Diagnostic::error("`--count` needs the eval lane")));
        }
        let compiler = session.compiler;
        let compilation = self.compile.begin("debug", session)?;
        let lane = self
            .lane
            .or(self.count.then_some(Lane::Eval))
            .or(compilation.input.front_end.map(|front_end| front_end.lane));
        let can_evaluate = || {
            compiler
                .lane(Lane::Eval)
                .iter()
                .any(|stage| compiler.registry().reaches(compilation.start.stage, stage))
        };
        let lane = lane.unwrap_or_else(|| if can_evaluate() { Lane::Eval } else { Lane::Direct });
        let mut goal = Goal::lane(compiler, lane)?;
        if self.count {
            goal.if_stopped.truncate(1);
        }
        let (ir, _) = compilation.finish(&goal, session)?;

        session.err.flush()?;
        let outcome = compiler.run(
            lane,
            &*ir,
            Run {
                arguments: &self.arguments,
                links: &self.link,
                timeout: self.timeout.or(session.default_timeout()),
                owns_process: matches!(session.caller, Caller::Process { .. }),
                output: session.out,
                sources: session.sources,
            },
        )?;
        write!(session.err, "{}", outcome.errors)?;
        if let (true, 0, Some(steps)) = (self.count, outcome.status, outcome.steps) {
            writeln!(session.err, "total_dyn_inst: {steps}")?;
        }
        Ok(outcome.status)
    }
}
