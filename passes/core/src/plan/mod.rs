//! Plans: a pipeline fitted to an input and an output, with every gap filled.

mod dag;
mod simulate;

use filo_ir::{Diagnostic, Progress, SourceMap, StageInfo};

use crate::pipeline::{Mention, unused_id};
use crate::{Body, Fact, Pipeline, Registry, Signature};

/// Exactly what will run, in order.
#[derive(Clone)]
pub struct Plan {
    /// The steps.
    pub steps: Vec<PlannedStep>,
    pub(crate) start: Start,
    pub(crate) fingerprint: u64,
    /// If the first step is a group that a dump interrupted: the round, and how many of its passes ran.
    pub(crate) interrupted: Option<(u32, usize)>,
}

/// One step of a [`Plan`].
#[derive(Clone)]
pub struct PlannedStep {
    /// Its id, which is unique in the plan.
    pub id: String,
    /// What it runs.
    pub body: Body,
    /// Whether the planner added it.
    pub is_filled_in: bool,
    /// In a group, the name of each pass, with a number on one that repeats.
    pub(crate) member_ids: Vec<String>,
    pub(crate) after: Vec<Mention>,
    pub(crate) before: Vec<Mention>,
}

/// Where a program stands: all that planning needs to know of it.
#[derive(Clone, Debug)]
pub struct Start {
    /// Its stage.
    pub stage: &'static StageInfo,
    /// What is known to be true of it.
    pub facts: Vec<Fact>,
    /// The fingerprint of the pipeline that it is part-way through.
    pub pipeline: Option<u64>,
    /// The steps of that pipeline that have run. Within a group the last is `group/round/pass`.
    pub done: Vec<String>,
}

impl Start {
    /// A program that has just entered `stage`.
    pub fn fresh(stage: &'static StageInfo) -> Self {
        Self { stage, facts: Vec::new(), pipeline: None, done: Vec::new() }
    }

    /// What a dump's header says.
    pub fn resume(
        stage: &'static StageInfo,
        progress: Progress,
        registry: &Registry,
    ) -> Result<Self, Diagnostic> {
        Ok(Self {
            stage,
            facts: registry.facts(stage, &progress)?,
            pipeline: progress.pipeline,
            done: progress.done,
        })
    }

    /// The header for a dump.
    pub fn progress(&self) -> Progress {
        let properties = self.facts.iter().map(Fact::to_string).collect();
        Progress {
            pipeline: self.pipeline,
            done: self.done.clone(),
            properties,
            ..Progress::default()
        }
    }

    /// Notes that the step or member with this id has run.
    pub(crate) fn record(&mut self, id: &str) {
        self.done.pop_if(|last| last.contains('/'));
        self.done.push(id.to_owned());
    }

    /// Applies a pass's signature.
    pub(crate) fn advance(&mut self, pass: &Signature) {
        self.stage = pass.to;
        self.facts.retain(|fact| {
            !pass.is_translation() && !pass.may_break(fact) && !pass.establishes.contains(fact)
        });
        self.facts.extend(&pass.establishes);
    }
}

impl Pipeline {
    /// Plans the way from `start` to any of the stages `goals`. Steps that are behind the input, or
    /// beyond the goals, are passed over, and the lowerings that are missing are filled in.
    pub fn plan(
        &self,
        start: &Start,
        goals: &[&'static StageInfo],
        registry: &Registry,
        sources: &SourceMap,
    ) -> Result<Plan, Diagnostic> {
        simulate::plan(self, start, goals, registry, sources)
    }
}

impl Plan {
    /// The ids of the passes that share each fused walk, when nothing watches them. A pass in a
    /// group is `group/pass`.
    pub fn fused(&self) -> Vec<Vec<String>> {
        let mut passes = Vec::new();
        for step in &self.steps {
            let group = matches!(step.body, Body::Fixpoint { .. }).then_some(&step.id);
            for (pass, member) in step.body.signatures().zip(&step.member_ids) {
                let id = group.map_or(step.id.clone(), |group| format!("{group}/{member}"));
                passes.push((pass.fuses, group, id));
            }
        }
        let walks = passes.chunk_by(|a, b| a.0 && b.0 && a.1 == b.1).filter(|walk| walk.len() > 1);
        walks.map(|walk| walk.iter().map(|(.., id)| id.clone()).collect()).collect()
    }

    /// The step with this id, or an error that offers the nearest.
    pub fn position(&self, id: &str) -> Result<usize, Diagnostic> {
        self.steps.iter().position(|step| step.id == id).ok_or_else(|| {
            let ids: Vec<_> = self.steps.iter().map(|step| step.id.as_str()).collect();
            let error = Diagnostic::error(format!("no step `{id}` runs here"))
                .note(crate::ron::choices(&ids));
            error.suggest(id, ids)
        })
    }
}

impl PlannedStep {
    fn new(id: String, body: Body) -> Self {
        let mut member_ids: Vec<String> = Vec::new();
        for pass in body.signatures() {
            member_ids.push(unused_id(pass.name, |id| member_ids.iter().any(|taken| taken == id)));
        }
        Self { id, body, is_filled_in: false, member_ids, after: Vec::new(), before: Vec::new() }
    }

    /// If `id` is `group/round/pass` in this group: the round, and how many of its passes that ends.
    pub fn member(&self, id: &str) -> Option<(u32, usize)> {
        let Body::Fixpoint { max, .. } = self.body else { return None };
        let (round, pass) = id.strip_prefix(&self.id)?.strip_prefix('/')?.split_once('/')?;
        let round = round.parse().ok().filter(|round| (1..=max).contains(round))?;
        Some((round, self.member_ids.iter().position(|member| member == pass)? + 1))
    }
}
