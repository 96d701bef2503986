//! Running a pipeline on signatures alone, to find what is missing before anything really runs.

use std::collections::HashSet;

use filo_ir::{Diagnostic, SourceMap, Span, StageInfo};

use super::{Plan, PlannedStep, Start};
use crate::pipeline::{Step, unused_id};
use crate::registry::Entry;
use crate::routes::Routes;
use crate::{Body, Fact, Instance, Pipeline, Registry, Signature};

/// Filling one gap may open another. Past this many, the signatures go round in circles.
const MAX_FILLS: usize = 256;

pub(super) fn plan(
    pipeline: &Pipeline,
    start: &Start,
    goals: &[&'static StageInfo],
    registry: &Registry,
    sources: &SourceMap,
) -> Result<Plan, Diagnostic> {
    let mut start = start.clone();
    if start.pipeline.replace(pipeline.fingerprint) != Some(pipeline.fingerprint) {
        start.done.clear();
    }
    let within_group = start.done.pop_if(|id| id.contains('/'));
    let taken: HashSet<_> = start.done.iter().cloned().collect();
    let finished =
        pipeline.steps.iter().rposition(|step| taken.contains(&step.id)).map_or(0, |last| last + 1);

    let routes = Routes::new(registry);
    let mut simulation = Simulation {
        registry,
        sources,
        routes: &routes,
        state: start.clone(),
        steps: Vec::new(),
        taken,
    };
    simulation.taken.extend(pipeline.ids().map(str::to_owned));
    for step in &pipeline.steps[finished..] {
        let Some(body) = &step.body else { continue };
        let here = simulation.state.stage;
        let is_on_the_way = routes.reaches(here, body.from())
            && goals.iter().any(|goal| routes.reaches(body.to(), goal));
        // Where two stages translate both ways, the input may already be in the derived one.
        let enters_here = body.to() == here && here.previous == Some(body.from());
        if is_on_the_way && !(enters_here && simulation.steps.is_empty()) {
            simulation.step(step, body)?;
        }
    }
    simulation.go_to(goals, Span::NONE)?;

    let interrupted = within_group.and_then(|id| simulation.steps.first()?.member(&id));
    Ok(Plan { steps: simulation.steps, start, fingerprint: pipeline.fingerprint, interrupted })
}

struct Simulation<'a> {
    registry: &'a Registry,
    sources: &'a SourceMap,
    routes: &'a Routes<'a>,
    state: Start,
    steps: Vec<PlannedStep>,
    taken: HashSet<String>,
}

impl<'a> Simulation<'a> {
    fn step(&mut self, step: &Step, body: &Body) -> Result<(), Diagnostic> {
        self.go_to(&[body.from()], step.span)?;
        let body = match body {
            Body::Pass(pass) => {
                let fills = self.run(&pass.signature, step.span)?;
                self.fill_in(fills);
                body.clone()
            }
            Body::Fixpoint { passes, max } => {
                Body::Fixpoint { passes: self.round(passes, step.span)?, max: *max }
            }
        };
        let Step { id, after, before, .. } = step.clone();
        self.steps.push(PlannedStep { after, before, ..PlannedStep::new(id, body) });
        Ok(())
    }

    fn go_to(&mut self, goals: &[&'static StageInfo], span: Span) -> Result<(), Diagnostic> {
        let route = self.routes.route(self.state.stage, goals).ok_or_else(|| {
            let goals: Vec<_> = goals.iter().map(|goal| goal.name).collect();
            Diagnostic::error(format!(
                "no pass leads from {} to {}",
                self.state.stage,
                goals.join(" or ")
            ))
            .at(span, "")
        })?;
        for translation in route {
            let mut fills = self.run(&translation.signature, span)?;
            fills.push(translation.instance(&[], self.sources)?);
            self.fill_in(fills);
        }
        Ok(())
    }

    fn fill_in(&mut self, passes: Vec<Instance>) {
        for pass in passes {
            let id = unused_id(pass.signature.name, |id| self.taken.contains(id));
            self.taken.insert(id.clone());
            let step = PlannedStep::new(id, Body::Pass(pass));
            self.steps.push(PlannedStep { is_filled_in: true, ..step });
        }
    }

    /// A group's passes with their gaps filled, assuming only what is true before every round.
    fn round(&mut self, members: &[Instance], span: Span) -> Result<Vec<Instance>, Diagnostic> {
        loop {
            let (mut assumed, mut passes) = (self.state.facts.clone(), Vec::new());
            for member in members {
                passes.extend(self.run(&member.signature, span)?);
                passes.push(member.clone());
            }
            if assumed.iter().all(|fact| self.state.facts.contains(fact)) {
                return Ok(passes);
            }
            assumed.retain(|fact| self.state.facts.contains(fact));
            self.state.facts = assumed;
        }
    }

    /// Advances over `pass`, and returns the passes that must run first to meet its needs.
    fn run(&mut self, pass: &'_ Signature, span: Span) -> Result<Vec<Instance>, Diagnostic> {
        let mut fills = Vec::new();
        let mut waiting: Vec<&Entry> = Vec::new();
        for _ in 0..MAX_FILLS {
            let needy = waiting.last().map_or(pass, |entry| &entry.signature);
            if let Some(provider) = self.next_provider(needy, span)? {
                waiting.push(provider);
                continue;
            }
            self.state.advance(needy);
            let Some(ready) = waiting.pop() else { return Ok(fills) };
            fills.push(ready.instance(&[], self.sources)?);
        }
        let error = Diagnostic::error(format!(
            "no order of passes gives `{}` all that it needs",
            pass.name
        ));
        Err(error
            .at(span, "")
            .note("the passes that meet its needs depend on, or undo, each other"))
    }

    /// A pass that meets one of `pass`'s unmet needs: if possible, one that the others will not undo.
    fn next_provider(&self, pass: &Signature, span: Span) -> Result<Option<&'a Entry>, Diagnostic> {
        let unmet = pass.needs.iter().filter(|need| !self.state.facts.contains(need));
        let providers = unmet
            .map(|&need| Ok((need, self.provider(need, pass, span)?)))
            .collect::<Result<Vec<_>, Diagnostic>>()?;
        let is_undone = |need| providers.iter().any(|(_, other)| other.signature.may_break(need));
        let lasting = providers.iter().find(|(need, _)| !is_undone(need));
        Ok(lasting.or(providers.first()).map(|(_, entry)| *entry))
    }

    fn provider(&self, need: Fact, pass: &Signature, span: Span) -> Result<&'a Entry, Diagnostic> {
        let provides = |other: &Signature| {
            other.from == pass.from && !other.is_translation() && other.establishes.contains(&need)
        };
        self.registry.entries.iter().find(|entry| provides(&entry.signature)).ok_or_else(|| {
            let (name, stage) = (pass.name, pass.from);
            let message = match need {
                Fact::Absent(form) => format!("`{name}` cannot take `{form}`, and no pass on {stage} removes it"),
                property => format!("`{name}` needs `{property}`, which does not hold here, and no pass on {stage} establishes it"),
            };
            Diagnostic::error(message).at(span, "").help(format!("run `{name}` earlier, or register such a pass"))
        })
    }
}
