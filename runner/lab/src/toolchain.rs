//! A compiler assembled from parts.

use std::any::Any;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;

use filo_ir::{Diagnostic, Ir, SourceFile, SourceMap, StageInfo};
use filo_pass::{Registry, Report, Representation};

use crate::{AddedCommand, Compiler, Format, FrontEnd, Lane, Outcome, Run, Subcommand};

type Parse =
    dyn Fn(&Arc<SourceFile>, &[PathBuf], &mut Report<'_>) -> Option<Box<dyn Ir>> + Send + Sync;
type Emit = dyn Fn(&dyn Ir, &SourceMap) -> Result<Vec<u8>, Diagnostic> + Send + Sync;
type Execute = dyn Fn(&dyn Ir, Run<'_>) -> Result<Outcome, Diagnostic> + Send + Sync;
type Link = dyn Fn(&dyn Ir, &[String], &Path) -> Result<(), Diagnostic> + Send + Sync;

/// A [`Compiler`] made of passes, front ends, output formats and ways to run.
///
/// Parts may be added in any order. A front end, format or runner replaces an earlier one that
/// does the same job. `docs/library.md` is the manual.
pub struct Toolchain {
    /// The name of its command, which also marks the commands in golden tests.
    pub name: &'static str,
    /// Its passes and built-in pipelines.
    pub registry: Registry,
    readers: Vec<Reader>,
    writers: Vec<(Format, Box<Emit>)>,
    runners: Vec<(Lane, &'static StageInfo, Box<Execute>)>,
    linker: Option<Box<Link>>,
    final_stages: Vec<&'static StageInfo>,
    commands: Vec<AddedCommand>,
}

struct Reader {
    front_end: FrontEnd,
    /// If not, `check` goes as far as `opt` does, so that it misses no pass's errors.
    says_where_checked: bool,
    parse: Box<Parse>,
}

impl Toolchain {
    /// A compiler with no parts yet.
    pub fn new(name: &'static str) -> Self {
        Self {
            name,
            registry: Registry::default(),
            readers: Vec::new(),
            writers: Vec::new(),
            runners: Vec::new(),
            linker: None,
            final_stages: Vec::new(),
            commands: Vec::new(),
        }
    }

    /// Reads files with this extension, whose comments run from `comment` to the end of the line.
    /// `parse` may report errors and still give a program, for passes that recover to find more.
    pub fn front_end<S: Representation>(
        &mut self,
        extension: &'static str,
        comment: &'static str,
        parse: impl Fn(&SourceFile, &mut Report<'_>) -> Option<S::Program> + Send + Sync + 'static,
    ) -> &mut Self {
        let front_end = FrontEnd { comment: Some(comment), ..FrontEnd::new::<S>(extension) };
        self.front_end_with(front_end, move |file, _, report| parse(file, report));
        self.last_reader().says_where_checked = false;
        self
    }

    /// Reads the files that `front_end` describes. `parse` also gets the folders given with `-L`.
    pub fn front_end_with<P: Ir>(
        &mut self,
        front_end: FrontEnd,
        parse: impl Fn(&Arc<SourceFile>, &[PathBuf], &mut Report<'_>) -> Option<P>
        + Send
        + Sync
        + 'static,
    ) -> &mut Self {
        self.registry.stage(front_end.stage);
        self.readers.retain(|old| old.front_end.kind != front_end.kind);
        self.readers.push(Reader {
            front_end,
            says_where_checked: true,
            parse: Box::new(move |file, libraries, report| {
                Some(Box::new(parse(file, libraries, report)?))
            }),
        });
        self
    }

    /// Stops `check` at `S` for the front end added last, as no later pass finds a mistake.
    ///
    /// # Panics
    ///
    /// If there is no front end yet.
    #[track_caller]
    pub fn checked_at<S: Representation>(&mut self) -> &mut Self {
        let reader = self.last_reader();
        (reader.front_end.checked, reader.says_where_checked) = (S::stage(), true);
        self
    }

    /// Makes `run` take this lane for the front end added last, in place of the evaluator.
    ///
    /// # Panics
    ///
    /// If there is no front end yet.
    #[track_caller]
    pub fn default_lane(&mut self, lane: Lane) -> &mut Self {
        self.last_reader().front_end.lane = lane;
        self
    }

    /// Evaluates programs of stage `S`. `run` takes a program to the furthest stage that has an
    /// evaluator; the others serve `--stop-after`.
    pub fn evaluator<S: Representation>(
        &mut self,
        evaluate: impl Fn(&S::Program, Run<'_>) -> Result<Outcome, Diagnostic> + Send + Sync + 'static,
    ) -> &mut Self {
        self.runner::<S>(Lane::Eval, evaluate)
    }

    /// Runs programs of stage `S` in a lane, as [`evaluator`](Self::evaluator) does for its own.
    pub fn runner<S: Representation>(
        &mut self,
        lane: Lane,
        run: impl Fn(&S::Program, Run<'_>) -> Result<Outcome, Diagnostic> + Send + Sync + 'static,
    ) -> &mut Self {
        self.registry.stage(S::stage());
        let execute: Box<Execute> = Box::new(move |ir, setting| run(program::<S>(ir), setting));
        match self.runners.iter_mut().find(|old| (old.0, old.1) == (lane, S::stage())) {
            Some(old) => old.2 = execute,
            None => self.runners.push((lane, S::stage(), execute)),
        }
        self
    }

    /// Gives `build`. `link` gets a program of the direct lane's stage `S`, the `--link` arguments
    /// and the path of the executable.
    pub fn linker<S: Representation>(
        &mut self,
        link: impl Fn(&S::Program, &[String], &Path) -> Result<(), Diagnostic> + Send + Sync + 'static,
    ) -> &mut Self {
        self.linker = Some(Box::new(move |ir, links, path| link(program::<S>(ir), links, path)));
        self
    }

    /// Gives the command line one more command.
    pub fn command<C: Subcommand>(&mut self, name: &'static str) -> &mut Self {
        self.commands.retain(|old| old.name != name);
        self.commands.push(AddedCommand::new::<C>(name));
        self
    }

    /// Gives `--emit NAME`, which writes a program of stage `S` as text.
    pub fn format<S: Representation>(
        &mut self,
        name: &'static str,
        write: impl Fn(&S::Program, &SourceMap) -> Result<String, Diagnostic> + Send + Sync + 'static,
    ) -> &mut Self {
        self.writer(
            Format { name, stage: S::stage(), is_binary: false },
            Box::new(move |ir, sources| Ok(write(program::<S>(ir), sources)?.into())),
        )
    }

    /// Gives `--emit NAME` for bytes that are not to reach a terminal.
    pub fn binary_format<S: Representation>(
        &mut self,
        name: &'static str,
        write: impl Fn(&S::Program, &SourceMap) -> Result<Vec<u8>, Diagnostic> + Send + Sync + 'static,
    ) -> &mut Self {
        self.writer(
            Format { name, stage: S::stage(), is_binary: true },
            Box::new(move |ir, sources| write(program::<S>(ir), sources)),
        )
    }

    /// Lets `--emit ir` end at `S`. With no such stage it ends at the furthest of all.
    pub fn final_stage<S: Representation>(&mut self) -> &mut Self {
        self.final_stages.push(S::stage());
        self
    }

    /// Runs the command that the process was given.
    pub fn main(&self) -> ExitCode {
        crate::main(self)
    }

    fn writer(&mut self, format: Format, emit: Box<Emit>) -> &mut Self {
        self.registry.stage(format.stage);
        self.writers.retain(|(old, _)| old.name != format.name);
        self.writers.push((format, emit));
        self
    }

    #[track_caller]
    fn last_reader(&mut self) -> &mut Reader {
        self.readers.last_mut().expect("a front end should be added first")
    }

    /// The stage that the others lead to. Of two that lead to each other, it is the first.
    fn furthest(&self, stages: &[&'static StageInfo]) -> Option<&'static StageInfo> {
        let reaches = |from, to| self.registry.reaches(from, to);
        stages.iter().copied().reduce(|best, next| {
            if reaches(best, next) && !reaches(next, best) { next } else { best }
        })
    }
}

fn program<S: Representation>(ir: &dyn Ir) -> &S::Program {
    (ir as &dyn Any).downcast_ref().unwrap_or_else(|| {
        panic!("a part of the compiler takes {}, but the program is {}", S::stage(), ir.stage())
    })
}

impl Compiler for Toolchain {
    fn name(&self) -> &'static str {
        self.name
    }

    fn commands(&self) -> &[AddedCommand] {
        &self.commands
    }

    fn registry(&self) -> &Registry {
        &self.registry
    }

    fn front_ends(&self) -> Vec<FrontEnd> {
        let describe = |&Reader { mut front_end, says_where_checked, .. }: &Reader| {
            if !says_where_checked {
                let mut ends = self.final_stages().into_iter();
                let end = ends.find(|end| self.registry.reaches(front_end.stage, end));
                front_end.checked = end.unwrap_or(front_end.stage);
            }
            front_end
        };
        self.readers.iter().map(describe).collect()
    }

    fn parse(
        &self,
        kind: &str,
        file: &Arc<SourceFile>,
        libraries: &[PathBuf],
        report: &mut Report<'_>,
    ) -> Option<Box<dyn Ir>> {
        let Some(reader) = self.readers.iter().find(|reader| reader.front_end.kind == kind) else {
            report.diagnose(Diagnostic::error(format!("this compiler cannot read `{kind}`")));
            return None;
        };
        (reader.parse)(file, libraries, report)
    }

    fn final_stages(&self) -> Vec<&'static StageInfo> {
        if self.final_stages.is_empty() {
            self.furthest(self.registry.stages()).into_iter().collect()
        } else {
            self.final_stages.clone()
        }
    }

    fn formats(&self) -> Vec<Format> {
        self.writers.iter().map(|(format, _)| *format).collect()
    }

    fn emit(&self, format: &str, ir: &dyn Ir, sources: &SourceMap) -> Result<Vec<u8>, Diagnostic> {
        match self.writers.iter().find(|(known, _)| known.name == format) {
            Some((_, emit)) => emit(ir, sources),
            None => Err(Diagnostic::error(format!("this compiler cannot write `{format}`"))),
        }
    }

    fn lane(&self, lane: Lane) -> Vec<&'static StageInfo> {
        let runners = self.runners.iter().filter(|runner| runner.0 == lane);
        let mut stages: Vec<_> = runners.map(|runner| runner.1).collect();
        let furthest = self.furthest(&stages);
        stages.sort_by_key(|&stage| Some(stage) != furthest);
        stages
    }

    fn run(&self, lane: Lane, ir: &dyn Ir, run: Run<'_>) -> Result<Outcome, Diagnostic> {
        match self.runners.iter().find(|runner| (runner.0, runner.1) == (lane, ir.stage())) {
            Some((.., execute)) => execute(ir, run),
            None => Err(Diagnostic::error(format!("the {lane} lane cannot run {}", ir.stage()))),
        }
    }

    fn build(
        &self,
        lane: Lane,
        ir: &dyn Ir,
        links: &[String],
        output: &Path,
    ) -> Result<(), Diagnostic> {
        let refusal = || Diagnostic::error(format!("the {lane} lane cannot write an executable"));
        match (&self.linker, lane) {
            (Some(link), Lane::Direct) => link(ir, links, output),
            (Some(_), Lane::Eval) => Err(refusal().help("use `--lane direct`")),
            (None, _) => Err(refusal()),
        }
    }
}
