//! The passes, stages and built-in pipelines of one compiler.

use std::sync::Arc;

use filo_ir::{Diagnostic, Ir, Program, Progress, SourceMap, Span, Stage, StageInfo};

use crate::{Fact, Options, Pass, Ron, Signature, Work, rule_pass};

/// Whether a name that is given for a pass is the file of a rule pass.
pub(crate) fn is_rule_file(name: &str) -> bool {
    name.rsplit_once('.').is_some_and(|(_, extension)| extension.eq_ignore_ascii_case("ron"))
}

type Configure = Box<dyn Fn(&Options<'_>) -> Result<Work, Diagnostic> + Send + Sync>;

type Invariant = Box<dyn Fn(&dyn Ir) -> Result<(), Diagnostic> + Send + Sync>;

pub(crate) struct Entry {
    pub signature: Arc<Signature>,
    configure: Configure,
}

/// A pass with its options read and its type erased.
#[derive(Clone)]
pub struct Instance {
    /// What the pass declares.
    pub signature: Arc<Signature>,
    /// The options that were written, as `name: value`.
    pub options: Vec<String>,
    /// How to run it.
    pub work: Work,
}

impl Entry {
    /// The pass with these values for its options, in the order declared, and defaults for the rest.
    pub fn instance(
        &self,
        given: &[Option<Ron<'_>>],
        sources: &SourceMap,
    ) -> Result<Instance, Diagnostic> {
        let declared = &self.signature.options;
        let work = (self.configure)(&Options { declared, given, sources })?;
        let written = declared
            .iter()
            .zip(given)
            .filter_map(|(option, value)| Some(format!("{}: {}", option.name, (*value)?.text())));
        Ok(Instance { signature: self.signature.clone(), options: written.collect(), work })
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
        self.add(Arc::new(P::signature()), Box::new(|options| Ok(P::configure(options)?.work())))
    }

    /// Adds a pass that is written in RON. Its stage, and any property that it names, must have
    /// been added already.
    ///
    /// # Panics
    ///
    /// If the text has a mistake, or another pass has its name.
    #[track_caller]
    pub fn rule_pass(&mut self, ron: &str) -> &mut Self {
        let sources = SourceMap::default();
        match rule_pass::read(&sources.add("<rule pass>", ron), self, &sources) {
            Ok(pass) => self.add(pass.signature, Box::new(move |_| Ok(pass.work.clone()))),
            Err(error) => panic!("{}", error.render(&sources)),
        }
    }

    fn add(&mut self, signature: Arc<Signature>, configure: Configure) -> &mut Self {
        assert!(self.entry(signature.name).is_none(), "two passes are named `{}`", signature.name);
        self.stage(signature.from).stage(signature.to);
        self.entries.push(Entry { signature, configure });
        self
    }

    /// The pass with this name and its default options, or the rule pass in this `.ron` file.
    pub fn instance(&self, name: &str, sources: &SourceMap) -> Result<Instance, Diagnostic> {
        if !is_rule_file(name) {
            return self.find(name, Span::NONE)?.instance(&[], sources);
        }
        let unreadable = |cause| Diagnostic::error(format!("cannot read `{name}`: {cause}"));
        rule_pass::read(&*sources.load(name.as_ref()).map_err(unreadable)?, self, sources)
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

    /// Adds a built-in pipeline, in place of any that has its name.
    pub fn pipeline(&mut self, name: &'static str, ron: &'static str) -> &mut Self {
        match self.pipelines.iter_mut().find(|(known, _)| *known == name) {
            Some(old) => old.1 = ron,
            None => self.pipelines.push((name, ron)),
        }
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
