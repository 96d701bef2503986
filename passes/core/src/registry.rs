//! The passes, stages and built-in pipelines of one compiler.

use std::sync::Arc;

use filo_ir::{Diagnostic, Ir, Program, Progress, SourceMap, Span, Stage, StageInfo};

use crate::{Applied, Fact, Options, Pass, Report, Ron, Signature};

type Configured = Arc<dyn Fn(Box<dyn Ir>, &mut Report<'_>) -> Applied + Send + Sync>;

type Invariant = Box<dyn Fn(&dyn Ir) -> Result<(), Diagnostic> + Send + Sync>;

pub(crate) struct Entry {
    pub signature: Arc<Signature>,
    configure: fn(&Options<'_>) -> Result<Configured, Diagnostic>,
}

/// A pass with its options read and its type erased.
#[derive(Clone)]
pub struct Instance {
    /// What the pass declares.
    pub signature: Arc<Signature>,
    /// The options that were written, as `name: value`.
    pub options: Vec<String>,
    pub(crate) apply: Configured,
}

impl Entry {
    /// The pass with these values for its options, in the order declared, and defaults for the rest.
    pub fn instance(
        &self,
        given: &[Option<Ron<'_>>],
        sources: &SourceMap,
    ) -> Result<Instance, Diagnostic> {
        let declared = &self.signature.options;
        let apply = (self.configure)(&Options { declared, given, sources })?;
        let written = declared
            .iter()
            .zip(given)
            .filter_map(|(option, value)| Some(format!("{}: {}", option.name, (*value)?.text())));
        Ok(Instance { signature: self.signature.clone(), options: written.collect(), apply })
    }
}

/// A kind of step such as `Llvm(run: …)`, which gives `run` to a pass as its first option.
pub(crate) struct StepKind {
    pub name: &'static str,
    /// `None` in a build that lacks the pass.
    pub pass: Option<&'static str>,
}

/// Everything that a compiler's pipelines can name.
#[derive(Default)]
pub struct Registry {
    pub(crate) entries: Vec<Entry>,
    pub(crate) step_kinds: Vec<StepKind>,
    pub(crate) pipelines: Vec<(&'static str, &'static str)>,
    stages: Vec<&'static StageInfo>,
    invariants: Vec<Invariant>,
}

impl Registry {
    /// Adds a pass. Where several could fill the same gap in a pipeline, the first added does.
    ///
    /// # Panics
    ///
    /// If another pass has its name.
    pub fn pass<P: Pass>(&mut self) -> &mut Self {
        let signature = P::signature();
        assert!(self.entry(signature.name).is_none(), "two passes are named `{}`", signature.name);
        self.stage(signature.from).stage(signature.to);
        let configure = |options: &Options<'_>| {
            let pass = P::configure(options)?;
            Ok(Arc::new(move |ir, report: &mut Report<'_>| pass.apply(ir, report)) as Configured)
        };
        self.entries.push(Entry { signature: Arc::new(signature), configure });
        self
    }

    /// Adds a stage. Those that passes take or give are added with them.
    pub fn stage(&mut self, stage: &'static StageInfo) -> &mut Self {
        if !self.stages.contains(&stage) {
            self.stages.push(stage);
        }
        self
    }

    /// Adds a check that every program of stage `S` must pass, such as its typing rules. It runs
    /// when a dump is loaded, and under `--verify-each`.
    pub fn invariant<S: Stage>(
        &mut self,
        verify: fn(&Program<S>) -> Result<(), Diagnostic>,
    ) -> &mut Self {
        self.invariants.push(Box::new(move |ir| ir.as_stage().map_or(Ok(()), verify)));
        self
    }

    /// Adds a built-in pipeline.
    pub fn pipeline(&mut self, name: &'static str, ron: &'static str) -> &mut Self {
        self.pipelines.push((name, ron));
        self
    }

    /// Lets pipelines write `Kind(run: X)` for `pass` with `X` as its first option. With no pass,
    /// such steps are accepted and passed over, so one pipeline serves every build.
    pub fn step_kind(&mut self, name: &'static str, pass: Option<&'static str>) -> &mut Self {
        self.step_kinds.push(StepKind { name, pass });
        self
    }

    /// The signature of every pass, in the order added.
    pub fn signatures(&self) -> impl Iterator<Item = &Signature> {
        self.entries.iter().map(|entry| &*entry.signature)
    }

    /// Every stage, in the order added.
    pub fn stages(&self) -> &[&'static StageInfo] {
        &self.stages
    }

    /// The names of the built-in pipelines.
    pub fn pipeline_names(&self) -> impl Iterator<Item = &'static str> {
        self.pipelines.iter().map(|(name, _)| *name)
    }

    pub(crate) fn entry(&self, name: &str) -> Option<&Entry> {
        self.entries.iter().find(|entry| entry.signature.name == name)
    }

    /// The pass with this name, or an error at `span` that offers the nearest.
    pub(crate) fn find(&self, name: &str, span: Span) -> Result<&Entry, Diagnostic> {
        self.entry(name).ok_or_else(|| {
            let error = Diagnostic::error(format!("unknown pass `{name}`")).at(span, "");
            error.suggest(name, self.signatures().map(|signature| signature.name))
        })
    }

    /// The facts that a dump of `stage` claims, by their names.
    pub fn facts(&self, stage: &StageInfo, progress: &Progress) -> Result<Vec<Fact>, Diagnostic> {
        let established =
            self.signatures().filter(|pass| pass.to == stage).flat_map(|pass| &pass.establishes);
        let forms = stage.grammar.into_iter().flat_map(|grammar| grammar.all_forms());
        let known: Vec<_> =
            established.copied().chain(forms.map(|form| Fact::Absent(form.name))).collect();
        let facts = progress.properties.iter().map(|name| {
            known.iter().copied().find(|fact| fact.to_string() == *name).ok_or_else(|| {
                let error = Diagnostic::error(format!("{stage} has no property `{name}`"));
                error
                    .at(progress.properties_span, "")
                    .suggest(name, known.iter().map(Fact::to_string))
            })
        });
        facts.collect()
    }

    /// Checks a program's structure, its stage's invariants, and `facts`.
    pub fn verify(&self, ir: &dyn Ir, facts: &[Fact]) -> Result<(), Diagnostic> {
        ir.verify()?;
        self.invariants.iter().try_for_each(|invariant| invariant(ir))?;
        facts.iter().try_for_each(|fact| {
            fact.verify(ir).map_err(|error| error.note(format!("`{fact}` should hold here")))
        })
    }
}
