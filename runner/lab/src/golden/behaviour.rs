//! Whether a test's pipeline has changed what its program does.

use super::Trace;
use super::case::Case;
use crate::commands::{Command, RunCommand};
use crate::compile::{CompileFlags, PipelineFlags};
use crate::session::{FAULT, REFUSED};
use crate::{Compiler, Lane, Transcript, diff};

pub(super) enum Behaviour {
    /// The program does what it should, which is described.
    Same(String),
    /// It does not, and this is how.
    Changed(String),
    /// It cannot be run, and this is why.
    Unknown(String),
}

/// Runs the program as `command` compiles it, beside its `.out` file if there is one and otherwise
/// beside the program unoptimised.
pub(super) fn compare(
    case: &Case,
    command: &Command,
    expected: Option<&str>,
    compiler: &dyn Compiler,
) -> Behaviour {
    let Some(optimised) = as_run(case, command, compiler) else {
        return Behaviour::Unknown("the command runs no pipeline".to_owned());
    };
    let mut plain = optimised.clone();
    (plain.compile.pipeline.passes, plain.compile.stop_after) = (Some(String::new()), None);
    let [ours, reference] =
        [optimised, plain].map(|run| case.run(&Command::Run(run), compiler, None));
    let first_line =
        |transcript: &Transcript| transcript.err.lines().next().unwrap_or_default().to_owned();
    if let Some(refused) =
        [&reference, &ours].into_iter().find(|run| matches!(run.status, REFUSED | FAULT))
    {
        return Behaviour::Unknown(format!("it does not run ({})", first_line(refused)));
    }
    let (wanted, source) = expected
        .map_or((&*reference.out, "the unoptimised program's"), |out| (out, "its `.out` file"));
    if !same_output(wanted, &ours.out) {
        return Behaviour::Changed(format!(
            "the output differs from {source}\n{}",
            diff::unified(wanted, &ours.out, false)
        ));
    }
    match (reference.status, ours.status) {
        (0, 0) => Behaviour::Same(format!("the output matches {source}")),
        (old, new) if old == new && ours.out.is_empty() => Behaviour::Unknown(format!(
            "it stops before it prints anything ({})",
            first_line(&ours)
        )),
        (old, new) if old == new => {
            Behaviour::Same(format!("it stops as it does unoptimised ({})", first_line(&ours)))
        }
        (old, new) => Behaviour::Changed(format!(
            "the exit status is {new}, but {old} unoptimised\n{}",
            ours.err
        )),
    }
}

/// A checkout may have turned an expected file's line ends into CRLF.
pub(super) fn same_output(expected: &str, actual: &str) -> bool {
    expected == actual || expected.replace("\r\n", "\n") == actual
}

fn as_run(case: &Case, command: &Command, compiler: &dyn Compiler) -> Option<RunCommand> {
    let quiet = |flags: &CompileFlags, pipeline| CompileFlags {
        file: flags.file.clone(),
        reading: flags.reading.clone(),
        stop_after: flags.stop_after.clone(),
        pipeline,
        ..CompileFlags::default()
    };
    match command {
        Command::Run(run) => Some(RunCommand {
            compile: quiet(&run.compile, run.compile.pipeline.clone()),
            count: false,
            ..run.clone()
        }),
        Command::Opt(opt) => {
            let speed = compiler
                .registry()
                .pipeline_names()
                .find(|name| *name == "speed")
                .map(str::to_owned);
            let chosen = &opt.compile.pipeline;
            let pipeline =
                PipelineFlags { pipeline: chosen.pipeline.clone().or(speed), ..chosen.clone() };
            let stage = compiler
                .formats()
                .into_iter()
                .find(|format| format.name == opt.emit)
                .map(|format| format.stage);
            let is_native = stage.is_some_and(|stage| compiler.lane(Lane::Direct).contains(&stage));
            let lane = Some(if is_native { Lane::Direct } else { Lane::Eval });
            Some(RunCommand {
                lane,
                compile: quiet(&opt.compile, pipeline),
                arguments: case.arguments.clone(),
                ..RunCommand::default()
            })
        }
        _ => None,
    }
}

/// Words that name the first pass after which a `run` command's program prints the wrong thing.
pub(super) fn culprit(
    case: &Case,
    command: &Command,
    expected: &str,
    compiler: &dyn Compiler,
) -> String {
    let Some(run) = as_run(case, command, compiler) else { return String::new() };
    let mut trace = Trace::default();
    case.run(&Command::Run(run.clone()), compiler, Some(&mut trace));
    let is_right_after = |step: &&str| {
        let mut stopped = run.clone();
        stopped.compile.stop_after = Some((*step).to_owned());
        same_output(expected, &case.run(&Command::Run(stopped), compiler, None).out)
    };
    let steps: Vec<_> = trace.changes().skip(1).collect();
    match steps.partition_point(is_right_after) {
        0 if !matches!(compare(case, command, None, compiler), Behaviour::Changed(_)) => {
            ", and does so unoptimised too".to_owned()
        }
        first_wrong => {
            steps.get(first_wrong).map(|step| format!(", first after `{step}`")).unwrap_or_default()
        }
    }
}
