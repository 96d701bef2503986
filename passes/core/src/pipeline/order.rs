//! Ordering a pipeline's steps: a DAG of written and derived edges, sorted by position.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap};

use filo_ir::{Diagnostic, SourceMap};
use petgraph::algo::has_path_connecting;
use petgraph::graph::{DiGraph, NodeIndex};

use super::{Body, Mention, Reason, Step, cycle};
use crate::routes::Routes;
use crate::{Fact, Registry, Signature};

/// The nodes are in order of position.
pub(super) type Dag = DiGraph<Step, Reason>;

pub(super) fn sort(
    steps: Vec<Step>,
    registry: &Registry,
    sources: &SourceMap,
) -> Result<Vec<Step>, Diagnostic> {
    let mut dag = Dag::new();
    with_mentioned_lowerings(steps, registry, sources)?
        .into_iter()
        .for_each(|step| _ = dag.add_node(step));
    add_written_edges(&mut dag, registry)?;
    add_stage_edges(&mut dag, &Routes::new(registry));
    add_fact_edges(&mut dag, registry);

    let mut waiting: Vec<_> = dag
        .node_indices()
        .map(|node| dag.neighbors_directed(node, petgraph::Incoming).count())
        .collect();
    let mut ready: BinaryHeap<_> =
        dag.node_indices().filter(|node| waiting[node.index()] == 0).map(Reverse).collect();
    let mut order = Vec::new();
    while let Some(Reverse(node)) = ready.pop() {
        order.push(dag[node].clone());
        for next in dag.neighbors(node) {
            waiting[next.index()] -= 1;
            ready.extend((waiting[next.index()] == 0).then_some(Reverse(next)));
        }
    }
    if order.len() == dag.node_count() { Ok(order) } else { Err(cycle::explain(&dag)) }
}

/// Refuses a fixed order of passes that goes back to a stage which is gone.
pub(super) fn check_sequence(steps: &[Step], registry: &Registry) -> Result<(), Diagnostic> {
    let routes = Routes::new(registry);
    for (first, second) in steps.iter().zip(steps.iter().skip(1)) {
        if let Some(reason) = second
            .body
            .as_ref()
            .zip(first.body.as_ref())
            .and_then(|(a, b)| stage_reason(a, b, &routes))
        {
            let error =
                Diagnostic::error(format!("`{}` cannot run before `{}`", first.id, second.id));
            return Err(error.note(reason.explain(&second.id, &first.id)).help("swap them"));
        }
    }
    Ok(())
}

/// Whether the planner would fill this pass in, were it needed.
fn is_lowering(pass: &Signature) -> bool {
    pass.is_translation() || !pass.establishes.is_empty()
}

/// A constraint may name a lowering that the pipeline leaves out, which then becomes a step.
fn with_mentioned_lowerings(
    steps: Vec<Step>,
    registry: &Registry,
    sources: &SourceMap,
) -> Result<Vec<Step>, Diagnostic> {
    let mut ids: std::collections::HashSet<_> = steps.iter().map(|step| step.id.clone()).collect();
    let mut all = Vec::new();
    for step in steps {
        for Mention { id, span } in step.after.iter().chain(&step.before) {
            if let Some(entry) = registry.entry(id).filter(|entry| is_lowering(&entry.signature))
                && ids.insert(id.clone())
            {
                all.push(Step::of_pass(id.clone(), entry.instance(&[], sources)?, *span));
            }
        }
        all.push(step);
    }
    Ok(all)
}

fn add_written_edges(dag: &mut Dag, registry: &Registry) -> Result<(), Diagnostic> {
    let nodes: HashMap<_, _> =
        dag.node_indices().map(|node| (dag[node].id.as_str(), node)).collect();
    let find = |Mention { id, span }: &Mention| {
        nodes.get(id.as_str()).copied().ok_or_else(|| {
            let error = Diagnostic::error(format!("no step has the id `{id}`")).at(*span, "");
            let runs_it = |step: &&Step| {
                step.body.iter().flat_map(Body::signatures).any(|pass| pass.name == id)
            };
            if let Some(step) = dag.node_weights().find(runs_it) {
                return error.help(format!("the step that runs `{id}` has the id `{}`", step.id));
            }
            if registry.entry(id).is_some() {
                return error.help(format!(
                    "add the step `Pass(run: \"{id}\")`, or remove this constraint"
                ));
            }
            let lowerings =
                registry.signatures().filter(|pass| is_lowering(pass)).map(|pass| pass.name);
            error.suggest(
                id,
                dag.node_weights()
                    .map(|step| step.id.as_str())
                    .chain(lowerings.map(|name| -> &str { name })),
            )
        })
    };
    let mut edges = Vec::new();
    for node in dag.node_indices() {
        for mention in &dag[node].after {
            edges.push((find(mention)?, node, Reason::After(mention.span)));
        }
        for mention in &dag[node].before {
            edges.push((node, find(mention)?, Reason::Before(mention.span)));
        }
    }
    edges.into_iter().for_each(|(earlier, later, reason)| _ = dag.add_edge(earlier, later, reason));
    Ok(())
}

fn bodies(dag: &Dag) -> impl DoubleEndedIterator<Item = (NodeIndex, &Body)> + Clone {
    dag.node_indices().filter_map(|node| Some((node, dag[node].body.as_ref()?)))
}

/// Why `earlier` must precede `later`, if there is no way back to its stage.
fn stage_reason(earlier: &Body, later: &Body, routes: &Routes<'_>) -> Option<Reason> {
    let one_way =
        routes.reaches(earlier.to(), later.from()) && !routes.reaches(later.to(), earlier.from());
    let hands_over = earlier.to() == later.from() && earlier.from() != earlier.to();
    one_way.then(|| {
        if hands_over {
            Reason::Gives(earlier.to())
        } else {
            Reason::Leaves(earlier.from(), later.to())
        }
    })
}

fn add_stage_edges(dag: &mut Dag, routes: &Routes<'_>) {
    let (mut edges, mut entered) = (Vec::new(), Vec::new());
    for (earlier, first) in bodies(dag) {
        // Where two stages translate both ways, the derived one is still entered before it is used.
        let enters = first.to().previous == Some(first.from()) && !entered.contains(&first.to());
        entered.extend(enters.then_some(first.to()));
        for (later, second) in bodies(dag).filter(|(later, _)| *later != earlier) {
            let gives =
                (enters && second.from() == first.to()).then_some(Reason::Gives(first.to()));
            edges.extend(
                stage_reason(first, second, routes)
                    .or(gives)
                    .map(|reason| (earlier, later, reason)),
            );
        }
    }
    edges.into_iter().for_each(|(earlier, later, reason)| _ = dag.add_edge(earlier, later, reason));
}

/// Puts a step that establishes a fact before each that needs it, and a step that removes a form
/// after each that builds it. With no such step there is no edge, and the plan fills one in.
fn add_fact_edges(dag: &mut Dag, registry: &Registry) {
    let steps: Vec<_> = bodies(dag).map(|(node, body)| (node, body.clone())).collect();
    for (node, body) in &steps {
        // Those in the preferred direction come first, each side nearest first.
        let establishers = |fact: Fact, stage, prefer_later: bool| {
            let establishes = |other: &Body| {
                other.to() == stage
                    && other.signatures().any(|pass| pass.establishes.contains(&fact))
            };
            let mut found: Vec<_> = steps
                .iter()
                .filter(|(_, other)| establishes(other))
                .map(|(other, _)| *other)
                .collect();
            found.sort_by_key(|other| {
                ((other > node) != prefer_later, other.index().abs_diff(node.index()))
            });
            if found.contains(node) { Vec::new() } else { found }
        };
        for &fact in body.signatures().flat_map(|pass| &pass.needs) {
            let arrives = |pass: &Signature| {
                pass.is_translation() && pass.to == body.from() && pass.establishes.contains(&fact)
            };
            if !registry.signatures().any(arrives) {
                let edges =
                    establishers(fact, body.from(), false).into_iter().map(|other| (other, *node));
                add_first_possible(dag, edges.collect(), Reason::Provides(fact));
            }
        }
        for &fact in body.signatures().flat_map(|pass| &pass.breaks) {
            let must_go = registry
                .signatures()
                .any(|pass| pass.from == body.to() && pass.needs.contains(&fact));
            if let (Fact::Absent(form), true) = (fact, must_go) {
                let edges =
                    establishers(fact, body.to(), true).into_iter().map(|other| (*node, other));
                add_first_possible(dag, edges.collect(), Reason::Builds(form));
            }
        }
    }
}

/// Adds the first edge that closes no cycle, or failing that the first, for the cycle to be reported.
fn add_first_possible(dag: &mut Dag, edges: Vec<(NodeIndex, NodeIndex)>, reason: Reason) {
    let possible =
        edges.iter().find(|(earlier, later)| !has_path_connecting(&*dag, *later, *earlier, None));
    if let Some(&(earlier, later)) = possible.or(edges.first()) {
        dag.add_edge(earlier, later, reason);
    }
}
