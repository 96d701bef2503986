//! `plan`.

use std::path::{Path, PathBuf};

use filo_ir::SourceMap;
use filo_pass::{Body, Plan, PlannedStep, Reason, Report, Start};
use petgraph::graph::DiGraph;
use petgraph::visit::EdgeRef;
use serde_json::json;

use super::{opt, print_json, stages};
use crate::Lane;
use crate::compile::{Goal, PipelineFlags};
use crate::input::Reading;
use crate::session::{Result, Session};

#[derive(clap::Args, Clone, Debug)]
pub(crate) struct PlanCommand {
    /// Plan for this input [default: a file of the first front end]
    file: Option<PathBuf>,
    #[command(flatten)]
    reading: Reading,
    /// Plan for a program in this stage
    #[arg(long, value_name = "STAGE", conflicts_with_all = ["file", "from"])]
    stage: Option<String>,
    /// Plan as far as this form needs [default: as far as `build` does]
    #[arg(long, value_name = "FORM")]
    emit: Option<String>,
    #[command(flatten)]
    pipeline: PipelineFlags,
    /// How to print the plan
    #[arg(long, value_enum, default_value_t)]
    format: PlanLayout,
    /// Explain the order of two steps
    #[arg(long, num_args = 2, value_names = ["A", "B"], action = clap::ArgAction::Set)]
    why: Vec<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, clap::ValueEnum)]
enum PlanLayout {
    #[default]
    Text,
    Dot,
    Json,
}

impl PlanCommand {
    pub fn execute(&self, session: &mut Session<'_>) -> Result<u8> {
        let (compiler, sources) = (session.compiler, session.sources);
        let pipeline = self.pipeline.load("speed", session)?;
        let start = self.start(session)?;
        let furthest = match &self.emit {
            Some(name) => opt::format(name, compiler)?.map(|format| format.stage),
            None => compiler.lane(Lane::Direct).first().copied(),
        };
        let goal = furthest.map_or_else(|| Goal::ir(compiler, &start), Goal::stage);
        let plan = pipeline.plan(&start, &goal.stages, compiler.registry(), sources)?;
        match (&self.why[..], self.format) {
            ([a, b], layout) => {
                let (a, b) = (plan.position(a)?, plan.position(b)?);
                if layout == PlanLayout::Json {
                    print_json(
                        &plan
                            .why(a, b)
                            .into_iter()
                            .map(|edge| edge_json(&plan, edge, sources))
                            .collect(),
                        session,
                    )?;
                } else {
                    write!(session.out, "{}", why(&plan, a, b, sources))?;
                }
            }
            (_, PlanLayout::Text) => {
                plan.steps.iter().try_for_each(|step| writeln!(session.out, "{}", step.id))?;
                // Standard output is just the ids, for scripts.
                session.out.flush()?;
                for walk in plan.fused() {
                    writeln!(session.err, "fused into one walk: {}", walk.join(", "))?;
                }
            }
            (_, PlanLayout::Dot) => write!(session.out, "{}", dot(&plan))?,
            (_, PlanLayout::Json) => print_json(&to_json(&plan, sources), session)?,
        }
        Ok(0)
    }

    fn start(&self, session: &Session<'_>) -> Result<Start> {
        let compiler = session.compiler;
        let front_end = match (&self.stage, &self.file, &self.reading.from) {
            (Some(stage), ..) => return Ok(Start::fresh(stages::find(stage, compiler)?)),
            (None, None, None) => compiler.front_ends().first().copied(),
            (None, file, _) => {
                self.reading.front_end(compiler, file.as_deref().unwrap_or(Path::new("-")))?
            }
        };
        match front_end {
            Some(front_end) => {
                self.file.as_ref().map(|file| self.reading.open(file, session)).transpose()?;
                Ok(Start::fresh(front_end.stage))
            }
            None => {
                let dump =
                    self.reading.open(self.file.as_deref().unwrap_or(Path::new("-")), session)?;
                Ok(dump.parse(compiler, &mut Report::new(session.sources))?.1)
            }
        }
    }
}

type Edge = (usize, usize, Reason);

fn edges(dag: &DiGraph<&str, Reason>) -> impl Iterator<Item = Edge> {
    dag.edge_references().map(|edge| (edge.source().index(), edge.target().index(), *edge.weight()))
}

fn why(plan: &Plan, a: usize, b: usize, sources: &SourceMap) -> String {
    let id = |step: usize| &plan.steps[step].id;
    if a == b {
        return format!("`{}` is one step\n", id(a));
    }
    let reasons = plan.why(a, b).into_iter().map(|(from, to, reason)| {
        let place = reason.written_at().and_then(|span| sources.position(span));
        format!(
            "  {} ({})\n",
            reason.explain(id(from), id(to)),
            place.map_or("from their signatures".to_owned(), |place| place.to_string())
        )
    });
    let (reasons, earlier, later): (String, _, _) = (reasons.collect(), id(a.min(b)), id(a.max(b)));
    if reasons.is_empty() {
        return format!(
            "`{earlier}` runs before `{later}` by position alone: nothing constrains the two\n"
        );
    }
    format!("`{earlier}` runs before `{later}` because\n{reasons}")
}

/// Written edges are solid, and derived ones and filled-in steps dashed.
fn dot(plan: &Plan) -> String {
    let quoted = |text: &str| {
        format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n"))
    };
    let id = |step: usize| quoted(&plan.steps[step].id);
    let mut text = "digraph plan {\n  node [shape=box];\n".to_owned();
    for (position, step) in plan.steps.iter().enumerate() {
        let (from, to) = (step.body.from(), step.body.to());
        let stages = if from == to { from.to_string() } else { format!("{from} → {to}") };
        let label = quoted(&format!("{}. {}\n{stages}", position + 1, step.id));
        text += &format!(
            "  {} [label={label}{}];\n",
            id(position),
            if step.is_filled_in { ", style=dashed" } else { "" }
        );
    }
    for (number, walk) in plan.fused().iter().enumerate() {
        let steps =
            walk.iter().filter_map(|pass| plan.position(pass).ok()).map(|step| id(step) + ";");
        let steps = steps.collect::<Vec<_>>().join(" ");
        if !steps.is_empty() {
            text += &format!("  subgraph cluster_{number} {{ label=\"one walk\"; {steps} }}\n");
        }
    }
    // An edge about stages is left out where the others imply it.
    let all: Vec<_> = edges(&plan.dag()).collect();
    let is_about_stages = |reason| matches!(reason, Reason::Gives(_) | Reason::Leaves(..));
    let (mut has_earlier, mut has_later) =
        (vec![0; plan.steps.len()], vec![usize::MAX; plan.steps.len()]);
    for &(from, to, _) in &all {
        (has_earlier[to], has_later[from]) = (has_earlier[to].max(from), has_later[from].min(to));
    }
    for (from, to, reason) in all {
        let is_implied = if let Reason::Gives(_) = reason {
            has_earlier[to] > from
        } else {
            has_later[from] < to
        };
        if !(is_about_stages(reason) && is_implied) {
            let tooltip = quoted(&reason.explain(&plan.steps[from].id, &plan.steps[to].id));
            let style = if reason.written_at().is_some() { "solid" } else { "dashed" };
            text += &format!("  {} -> {} [style={style}, tooltip={tooltip}];\n", id(from), id(to));
        }
    }
    text + "}\n"
}

fn edge_json(plan: &Plan, (from, to, reason): Edge, sources: &SourceMap) -> serde_json::Value {
    let (from, to) = (&plan.steps[from].id, &plan.steps[to].id);
    let place =
        reason.written_at().and_then(|span| sources.position(span)).map(|place| place.to_string());
    json!({ "from": from, "to": to, "reason": reason.explain(from, to), "written_at": place })
}

fn to_json(plan: &Plan, sources: &SourceMap) -> serde_json::Value {
    let steps = plan.steps.iter().map(|PlannedStep { id, body, is_filled_in, .. }| {
        let passes = body
            .passes()
            .iter()
            .map(|pass| json!({ "name": pass.signature.name, "options": pass.options }));
        json!({
            "id": id,
            "from": body.from().name,
            "to": body.to().name,
            "passes": passes.collect::<Vec<_>>(),
            "max_rounds": if let Body::Fixpoint { max, .. } = body { Some(max) } else { None },
            "filled_in": is_filled_in,
        })
    });
    let edges: Vec<_> = edges(&plan.dag()).map(|edge| edge_json(plan, edge, sources)).collect();
    json!({ "steps": steps.collect::<Vec<_>>(), "edges": edges, "fused": plan.fused() })
}
