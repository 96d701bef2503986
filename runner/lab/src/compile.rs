//! What `run`, `build` and `opt` share: read the input, plan, and execute under the dump flags.

use std::path::PathBuf;
use std::time::Instant;

use filo_ir::{Diagnostic, Ir, StageInfo};
use filo_pass::{Execution, Failure, Pipeline, Plan, Report, Start};

use crate::dumps::{DumpFlags, Dumper};
use crate::input::{Input, Reading};
use crate::selection::Selection;
use crate::session::{Caller, Error, REFUSED, Result, Session};
use crate::timing::Timings;
use crate::watcher::Watcher;
use crate::{Compiler, Lane, fault};

/// Which pipeline to run.
#[derive(clap::Args, Clone, Debug, Default)]
pub(crate) struct PipelineFlags {
    /// A built-in pipeline, or a RON file [default: `debug` for `run`, and otherwise `speed`]
    #[arg(short, long, value_name = "NAME|FILE.ron")]
    pub pipeline: Option<String>,
    /// Run these optional passes in this order instead
    #[arg(long, value_name = "A,B,…")]
    pub passes: Option<String>,
}

impl PipelineFlags {
    /// A compiler that has no pipeline named `default` runs only the required lowerings.
    pub fn load(&self, default: &str, session: &Session<'_>) -> Result<Pipeline> {
        let (registry, sources) = (session.compiler.registry(), session.sources);
        if let Some(passes) = &self.passes {
            let names: Vec<_> =
                passes.split(',').map(str::trim).filter(|name| !name.is_empty()).collect();
            return Ok(Pipeline::sequence(&names, registry, sources)?);
        }
        match self.pipeline.as_deref().or(registry.pipeline_names().find(|name| *name == default)) {
            Some(name) => Ok(Pipeline::load(name, registry, sources)?),
            None => Ok(Pipeline::default()),
        }
    }
}

#[derive(clap::Args, Clone, Debug, Default)]
pub(crate) struct CompileFlags {
    /// A source file or a dump; `-` is standard input
    pub file: PathBuf,
    #[command(flatten)]
    pub reading: Reading,
    #[command(flatten)]
    pub pipeline: PipelineFlags,
    /// Leave out the rest of the pipeline, but for the lowerings that the output needs
    #[arg(long, value_name = "STEP")]
    pub stop_after: Option<String>,
    #[command(flatten)]
    pub dumps: DumpFlags,
    /// Verify the program after every pass
    #[arg(long)]
    pub verify_each: bool,
    /// Report the time that each pass takes
    #[arg(long)]
    pub time_passes: bool,
    /// Report what passes did, and declined to do
    #[arg(long)]
    pub remarks: bool,
}

/// Where a command wants a program to end up.
pub(crate) struct Goal {
    /// The stages at which a whole pipeline may end.
    pub stages: Vec<&'static StageInfo>,
    /// The stages at which a stopped one may end.
    pub if_stopped: Vec<&'static StageInfo>,
}

impl Goal {
    pub fn stage(stage: &'static StageInfo) -> Self {
        Self { stages: vec![stage], if_stopped: vec![stage] }
    }

    /// Any IR will do. A program that is already past the final stages stays where it is.
    pub fn ir(compiler: &dyn Compiler, start: &Start) -> Self {
        let registry = compiler.registry();
        let mut stages = compiler.final_stages();
        if !stages.iter().any(|stage| registry.reaches(start.stage, stage)) {
            stages = vec![start.stage];
        }
        Self { stages, if_stopped: registry.stages().to_vec() }
    }

    pub fn lane(compiler: &dyn Compiler, lane: Lane) -> Result<Self> {
        let if_stopped = compiler.lane(lane);
        let first = if_stopped.first().ok_or_else(|| {
            Diagnostic::error(format!("this compiler has no {lane} lane")).help(match lane {
                Lane::Eval => "a compiler gets one from `Toolchain::evaluator`",
                Lane::Direct => "`filo::backend::add` gives one if `filo` has its feature `llvm`",
            })
        })?;
        Ok(Self { stages: vec![first], if_stopped })
    }
}

/// An input that has been parsed, with the pipeline that is to take it on.
pub(crate) struct Compilation<'a> {
    flags: &'a CompileFlags,
    pub input: Input,
    pub start: Start,
    pipeline: Pipeline,
    ir: Box<dyn Ir>,
    report: Report<'a>,
    timings: Timings,
}

impl CompileFlags {
    pub fn begin<'a, 'session: 'a>(
        &'a self,
        default_pipeline: &str,
        session: &mut Session<'session>,
    ) -> Result<Compilation<'a>> {
        let pipeline = self.pipeline.load(default_pipeline, session)?;
        let input = self.reading.open(&self.file, session)?;
        let mut report =
            Report { remarks: self.remarks.then(Vec::new), ..Report::new(session.sources) };
        let (began, mut timings) = (Instant::now(), Timings::default());
        let (ir, start) = input.parse(session.compiler, &mut report)?;
        timings.add("(parse)", began.elapsed());
        if let Caller::Golden { trace: Some(trace) } = &mut session.caller {
            trace.record_input(&*ir);
        }
        Ok(Compilation { flags: self, input, start, pipeline, ir, report, timings })
    }
}

impl Compilation<'_> {
    /// Runs the pipeline, and returns the program and where it stands.
    pub fn finish(
        mut self,
        goal: &Goal,
        session: &mut Session<'_>,
    ) -> Result<(Box<dyn Ir>, Start)> {
        let (flags, compiler, sources) = (self.flags, session.compiler, session.sources);
        let registry = compiler.registry();
        let (plan, stop_after) = self.plan(goal, session)?;
        let dumper = Dumper::new(&flags.dumps, &plan)?;
        let mut watcher = Watcher {
            session,
            dumper,
            stop_after,
            watches_all: flags.time_passes || flags.remarks,
            timings: self.timings,
            running: None,
            failure: None,
        };
        let verify_each = (flags.verify_each || watcher.session.is_golden()).then_some(registry);

        let mut result =
            Execution { report: &mut self.report, observer: &mut watcher, verify_each }
                .run(&plan, self.ir);
        let mut plans = vec![plan];
        if let Ok((ir, state)) = result {
            result = if goal.if_stopped.contains(&state.stage) || watcher.failure.is_some() {
                Ok((ir, state))
            } else {
                let rest = plans.push_mut(Pipeline::default().plan(
                    &state,
                    &goal.stages,
                    registry,
                    sources,
                )?);
                watcher.stop_after = Selection::default();
                Execution { report: &mut self.report, observer: &mut watcher, verify_each }
                    .run(rest, ir)
            };
        }

        let Watcher { session, dumper, timings, failure, .. } = watcher;
        failure.map_or(Ok(()), Err)?;
        if flags.time_passes {
            write!(session.err, "{timings}")?;
        }
        let mut diagnostics = self.report.diagnostics;
        diagnostics.extend(dumper.finish());
        match result {
            Ok(done) => Ok(session.show(&in_source_order(diagnostics)).map(|()| done)?),
            Err(Failure::Refused) => Err(Error::Exit(REFUSED, in_source_order(diagnostics))),
            Err(Failure::Fault(fault)) => {
                Err(fault::report(*fault, &self.input, &plans[0], &flags.pipeline, session))
            }
        }
    }

    /// `--stop-after` may name a step beyond the goal, if the output can be written from there.
    fn plan(&self, goal: &Goal, session: &Session<'_>) -> Result<(Plan, Selection)> {
        let registry = session.compiler.registry();
        let attempt = |stages: &[&'static StageInfo]| {
            let plan = self.pipeline.plan(&self.start, stages, registry, session.sources)?;
            Selection::new(self.flags.stop_after.as_slice(), &plan)
                .map(|stop_after| (plan, stop_after))
        };
        let further = goal.if_stopped.iter().rev().filter(|_| self.flags.stop_after.is_some());
        Ok(attempt(&goal.stages).or_else(|error| {
            further.into_iter().find_map(|&stage| attempt(&[stage]).ok()).ok_or(error)
        })?)
    }
}

/// Passes find mistakes kind by kind, but people fix them file by file.
pub(crate) fn in_source_order(mut diagnostics: Vec<Diagnostic>) -> Vec<Diagnostic> {
    diagnostics.sort_by_key(|diagnostic| {
        (diagnostic.span().is_none(), diagnostic.span().file, diagnostic.span().start)
    });
    diagnostics
}
