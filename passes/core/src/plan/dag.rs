//! A plan as a DAG, filled-in steps included, in which every edge can explain itself.

use std::collections::HashMap;

use petgraph::algo::astar;
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::EdgeRef;

use super::Plan;
use crate::{Fact, Reason};

impl Plan {
    /// The constraints between the steps. A node's index is its step's position.
    pub fn dag(&self) -> DiGraph<&str, Reason> {
        let mut dag = DiGraph::new();
        let nodes: HashMap<_, _> = self
            .steps
            .iter()
            .map(|step| (&step.id, dag.add_node(step.id.as_str()).index()))
            .collect();
        let mut edge = |from: usize, to: usize, reason| {
            _ = dag.add_edge(NodeIndex::new(from), NodeIndex::new(to), reason)
        };
        let translates = |at: &usize| self.steps[*at].body.from() != self.steps[*at].body.to();
        let establishes = |at: &usize, fact| {
            self.steps[*at].body.signatures().any(|pass| pass.establishes.contains(fact))
        };
        for (at, step) in self.steps.iter().enumerate() {
            let entered = (0..at).rfind(translates);
            let left = (at + 1..self.steps.len()).find(translates);
            if let Some(entered) = entered {
                edge(entered, at, Reason::Gives(step.body.from()));
            }
            if let Some(left) = left.filter(|_| !translates(&at)) {
                edge(at, left, Reason::Leaves(step.body.from(), self.steps[left].body.to()));
            }
            for need in step.body.signatures().flat_map(|pass| &pass.needs) {
                if let Some(provider) =
                    (entered.unwrap_or(0)..at).rfind(|other| establishes(other, need))
                {
                    edge(provider, at, Reason::Provides(*need));
                }
            }
            for fact in step.body.signatures().flat_map(|pass| &pass.breaks) {
                let remover = (at + 1..left.unwrap_or(self.steps.len()))
                    .find(|other| establishes(other, fact));
                if let (Fact::Absent(form), Some(remover)) = (fact, remover) {
                    edge(at, remover, Reason::Builds(form));
                }
            }
            for (&other, span) in step
                .after
                .iter()
                .filter_map(|mention| Some((nodes.get(&mention.id)?, mention.span)))
            {
                edge(other, at, Reason::After(span));
            }
            for (&other, span) in step
                .before
                .iter()
                .filter_map(|mention| Some((nodes.get(&mention.id)?, mention.span)))
            {
                edge(at, other, Reason::Before(span));
            }
        }
        dag
    }

    /// The edges, as positions and a reason, on a shortest path from the earlier of two steps to
    /// the later. There are none if only their positions in the file order them.
    pub fn why(&self, a: usize, b: usize) -> Vec<(usize, usize, Reason)> {
        let (dag, goal) = (self.dag(), NodeIndex::new(a.max(b)));
        let (_, path) = astar(&dag, NodeIndex::new(a.min(b)), |node| node == goal, |_| 1, |_| 0)
            .unwrap_or_default();
        let edges = path.windows(2).flat_map(|hop| dag.edges_connecting(hop[0], hop[1]));
        edges.map(|edge| (edge.source().index(), edge.target().index(), *edge.weight())).collect()
    }
}
