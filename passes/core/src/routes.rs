//! The graph of stages, whose edges are the translations.

use filo_ir::StageInfo;
use petgraph::algo::astar;
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::{Dfs, Walker};

use crate::Registry;
use crate::registry::Entry;

pub(crate) struct Routes<'a> {
    graph: DiGraph<&'static StageInfo, &'a Entry>,
    reachable: Vec<Vec<&'static StageInfo>>,
}

impl<'a> Routes<'a> {
    pub fn new(registry: &'a Registry) -> Self {
        let mut routes = Self { graph: DiGraph::new(), reachable: Vec::new() };
        registry.stages().iter().for_each(|&stage| _ = routes.graph.add_node(stage));
        for entry in registry.entries.iter().filter(|entry| entry.signature.is_translation()) {
            if let (Some(from), Some(to)) =
                (routes.node(entry.signature.from), routes.node(entry.signature.to))
                && !routes.graph.contains_edge(from, to)
            {
                routes.graph.add_edge(from, to, entry);
            }
        }
        let graph = &routes.graph;
        let from = |start| Dfs::new(graph, start).iter(graph).map(|node| graph[node]).collect();
        routes.reachable = graph.node_indices().map(from).collect();
        routes
    }

    fn node(&self, stage: &StageInfo) -> Option<NodeIndex> {
        self.graph.node_indices().find(|&node| self.graph[node] == stage)
    }

    /// Whether translations, or none, lead from one stage to the other.
    pub fn reaches(&self, from: &StageInfo, to: &StageInfo) -> bool {
        from == to || self.node(from).is_some_and(|node| self.reachable[node.index()].contains(&to))
    }

    /// The fewest translations that lead to one of `goals`.
    pub fn route(&self, from: &StageInfo, goals: &[&StageInfo]) -> Option<Vec<&'a Entry>> {
        if goals.contains(&from) {
            return Some(Vec::new());
        }
        let is_goal = |node| goals.contains(&self.graph[node]);
        let (_, path) = astar(&self.graph, self.node(from)?, is_goal, |_| 1, |_| 0)?;
        path.windows(2).map(|hop| Some(self.graph[self.graph.find_edge(hop[0], hop[1])?])).collect()
    }
}

impl Registry {
    /// Whether translations, or none, lead from one stage to the other.
    pub fn reaches(&self, from: &StageInfo, to: &StageInfo) -> bool {
        Routes::new(self).reaches(from, to)
    }
}
