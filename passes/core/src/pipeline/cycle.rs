//! Explaining why steps have no order.

use filo_ir::Diagnostic;
use petgraph::algo::{astar, kosaraju_scc};
use petgraph::graph::{EdgeReference, NodeIndex};
use petgraph::visit::EdgeRef;

use super::Reason;
use super::order::Dag;

type Edge<'a> = EdgeReference<'a, Reason>;

/// The error for a graph that has a cycle.
pub(super) fn explain(dag: &Dag) -> Diagnostic {
    let cycle = find(dag);
    let id = |node: NodeIndex| dag[node].id.as_str();
    let sentence = |edge: &Edge<'_>| edge.weight().explain(id(edge.source()), id(edge.target()));
    let (written, derived): (Vec<&Edge<'_>>, Vec<_>) =
        cycle.iter().partition(|edge| edge.weight().written_at().is_some());
    let whole: Vec<_> = cycle.iter().chain(cycle.first()).map(|edge| id(edge.source())).collect();
    let whole = whole.join(" -> ");

    let mut error = Diagnostic::error(match (written.first(), derived.first()) {
        (Some(_), Some(edge)) => {
            format!("`{}` cannot run before `{}`", id(edge.target()), id(edge.source()))
        }
        _ => format!("these steps form a cycle: {whole}"),
    });
    for edge in &written {
        error = error.at(edge.weight().written_at().unwrap_or_default(), sentence(edge));
    }
    for edge in &derived {
        error = if written.is_empty() {
            error.at(dag[edge.source()].span, sentence(edge))
        } else {
            error.note(sentence(edge))
        };
    }
    if !derived.is_empty() && !written.is_empty() && cycle.len() > 2 {
        error = error.note(format!("the whole cycle is {whole}"));
    }
    error = match written[..] {
        [edge] => {
            let (field, owner, named) = match edge.weight() {
                Reason::After(_) => ("after", edge.target(), edge.source()),
                _ => ("before", edge.source(), edge.target()),
            };
            error.help(format!("remove \"{}\" from the `{field}` of `{}`", id(named), id(owner)))
        }
        [] => error,
        _ => error.help("remove one of these constraints"),
    };
    derived.iter().filter_map(|edge| repeat(dag, edge)).fold(error, Diagnostic::help)
}

/// A shortest cycle through the last written edge that is on one, which is the likeliest mistake.
fn find(dag: &Dag) -> Vec<Edge<'_>> {
    let mut component = vec![0; dag.node_count()];
    for (index, nodes) in kosaraju_scc(dag).iter().enumerate() {
        nodes.iter().for_each(|node| component[node.index()] = index);
    }
    let cyclic = dag
        .edge_references()
        .filter(|edge| component[edge.source().index()] == component[edge.target().index()]);
    let closing =
        cyclic.max_by_key(|edge| edge.weight().written_at()).expect("the graph has a cycle");
    let (_, path) = astar(dag, closing.target(), |node| node == closing.source(), |_| 1, |_| 0)
        .expect("the edge is on a cycle");
    // Of two edges between the same steps, the derived one is the one that cannot be removed.
    let hop = |hop: &[NodeIndex]| {
        dag.edges_connecting(hop[0], hop[1]).min_by_key(|edge| edge.weight().written_at())
    };
    path.windows(2).filter_map(hop).chain([closing]).collect()
}

/// The repair of running a pass a second time, where that would do.
fn repeat(dag: &Dag, edge: &Edge<'_>) -> Option<String> {
    let (again, field, other) = match edge.weight() {
        Reason::Builds(_) => (edge.target(), "after", edge.source()),
        Reason::Provides(_) => (edge.source(), "before", edge.target()),
        _ => return None,
    };
    let (pass, other) = (dag[again].body.as_ref()?.passes()[0].signature.name, &dag[other].id);
    Some(format!(
        "or run it once more: `Pass(id: \"{pass}-again\", run: \"{pass}\", {field}: [\"{other}\"])`"
    ))
}
