//! Pipelines: steps, and the one order that their constraints and positions give them.
//!
//! A pipeline is checked and ordered once, whatever it will be run on. A [`Plan`](crate::Plan) then
//! fits it to an input and an output.

mod cycle;
mod order;
mod random;
mod read;
mod reason;

use std::hash::{Hash, Hasher};
use std::path::Path;

use filo_ir::{Diagnostic, SourceFile, SourceMap, Span, StageInfo};
pub(crate) use read::read_id;
pub use reason::Reason;
use xxhash_rust::xxh3::Xxh3Default;

use crate::{Instance, Registry, Ron, Signature};

/// The most steps that a pipeline may have.
pub const MAX_STEPS: usize = 5_000;

/// Steps in the order that they run.
#[derive(Clone, Default)]
pub struct Pipeline {
    pub(crate) steps: Vec<Step>,
    pub(crate) fingerprint: u64,
}

#[derive(Clone)]
pub(crate) struct Step {
    pub id: String,
    pub span: Span,
    /// `None` for a kind of step that this build lacks, or one whose passes are left out.
    pub body: Option<Body>,
    pub after: Vec<Mention>,
    pub before: Vec<Mention>,
}

/// A step's id, where another step names it.
#[derive(Clone)]
pub(crate) struct Mention {
    pub id: String,
    pub span: Span,
}

/// What a step runs.
#[derive(Clone)]
pub enum Body {
    /// One pass.
    Pass(Instance),
    /// Passes of one stage, in rounds, until a round changes nothing.
    Fixpoint {
        /// The passes of a round.
        passes: Vec<Instance>,
        /// The most rounds.
        max: u32,
    },
}

impl Body {
    /// Its passes, of which there is at least one.
    pub fn passes(&self) -> &[Instance] {
        match self {
            Body::Pass(pass) => std::slice::from_ref(pass),
            Body::Fixpoint { passes, .. } => passes,
        }
    }

    pub(crate) fn signatures(&self) -> impl Iterator<Item = &Signature> {
        self.passes().iter().map(|pass| &*pass.signature)
    }

    /// The stage that it takes.
    pub fn from(&self) -> &'static StageInfo {
        self.passes()[0].signature.from
    }

    /// The stage that it gives.
    pub fn to(&self) -> &'static StageInfo {
        self.passes()[0].signature.to
    }
}

impl Step {
    fn of_pass(id: String, pass: Instance, span: Span) -> Self {
        Self { id, span, body: Some(Body::Pass(pass)), after: Vec::new(), before: Vec::new() }
    }
}

impl Pipeline {
    /// The built-in pipeline with this name, or else the one in the file at this path.
    pub fn load(name: &str, registry: &Registry, sources: &SourceMap) -> Result<Self, Diagnostic> {
        let file = read::open(name, Path::new(""), Span::NONE, registry, sources)?;
        Self::read(&file, registry, sources)
    }

    /// The pipeline in a RON file.
    pub fn read(
        file: &SourceFile,
        registry: &Registry,
        sources: &SourceMap,
    ) -> Result<Self, Diagnostic> {
        let steps = read::steps(file, registry, sources)?;
        Ok(Self::of(order::sort(steps, registry, sources)?))
    }

    /// These passes in this order, with their default options. A pass may repeat.
    pub fn sequence(
        names: &[impl AsRef<str>],
        registry: &Registry,
        sources: &SourceMap,
    ) -> Result<Self, Diagnostic> {
        let mut steps: Vec<Step> = Vec::new();
        for name in names {
            let pass = registry.instance(name.as_ref(), sources)?;
            let id = unused_id(pass.signature.name, |id| steps.iter().any(|step| step.id == id));
            steps.push(Step::of_pass(id, pass, Span::NONE));
        }
        order::check_sequence(&steps, registry)?;
        Ok(Self::of(steps))
    }

    /// The same order with no run of this pass, in a group or outside one. The planner still fills
    /// the pass in where another needs it.
    pub fn without_pass(&self, name: &str) -> Self {
        let mut steps = self.steps.clone();
        for Step { body, .. } in &mut steps {
            if let Some(Body::Fixpoint { passes, .. }) = body {
                passes.retain(|pass| pass.signature.name != name);
            }
            body.take_if(|body| body.signatures().all(|pass| pass.name == name));
        }
        Self::of(steps)
    }

    /// The same order, with one option of every run of a pass set to a value written in RON.
    pub fn with_option(
        &self,
        name: &str,
        option: &str,
        value: &str,
        registry: &Registry,
        sources: &SourceMap,
    ) -> Result<Self, Diagnostic> {
        let (entry, mut steps) = (registry.find(name, Span::NONE)?, self.steps.clone());
        let known: Vec<_> = entry.signature.options.iter().map(|option| option.name).collect();
        for Step { body, span, .. } in &mut steps {
            let passes = body.iter_mut().flat_map(|body| match body {
                Body::Pass(pass) => std::slice::from_mut(pass),
                Body::Fixpoint { passes, .. } => passes,
            });
            for pass in passes.filter(|pass| pass.signature.name == name) {
                pass.options.retain(|written| !written.starts_with(&format!("{option}:")));
                pass.options.push(format!("{option}: {value}"));
                // The other options may name files by their path from the step's own.
                let path = sources.file(span.file).map(|file| file.path().to_owned());
                let file =
                    sources.add(path.unwrap_or_default(), format!("({})", pass.options.join(", ")));
                let record = Ron::of_file(&file)?.record("option", &known)?;
                let given: Vec<_> = known.iter().map(|name| record.get(name)).collect();
                *pass = entry.instance(&given, sources)?;
            }
        }
        Ok(Self::of(steps))
    }

    fn of(steps: Vec<Step>) -> Self {
        let mut hasher = Xxh3Default::new();
        for Step { id, body, .. } in &steps {
            id.hash(&mut hasher);
            for pass in body.iter().flat_map(Body::passes) {
                (pass.signature.name, &pass.options).hash(&mut hasher);
            }
            if let Some(Body::Fixpoint { max, .. }) = body {
                max.hash(&mut hasher);
            }
        }
        Self { steps, fingerprint: hasher.finish() }
    }

    /// The ids of its steps, in order.
    pub fn ids(&self) -> impl Iterator<Item = &str> {
        self.steps.iter().map(|step| step.id.as_str())
    }
}

/// `name`, or if that is taken the first of `name.2`, `name.3`… that is not.
pub(crate) fn unused_id(name: &str, is_taken: impl Fn(&str) -> bool) -> String {
    let mut id = name.to_owned();
    for repeat in 2.. {
        if !is_taken(&id) {
            break;
        }
        id = format!("{name}.{repeat}");
    }
    id
}
