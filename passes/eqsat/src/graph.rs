//! The e-graph, and saturating it within limits.

use std::fmt::{self, Debug};
use std::hash::Hash;

use egg::{Analysis, DidMerge, EGraph, Id, Language, Searcher, Subst, Var};
use smallvec::SmallVec;

use crate::Rewrite;

/// A pure operation of some language, a constant, or a value of which nothing is known.
pub trait Operator: Copy + Debug + Ord + Hash + 'static {
    /// The constant that it gives for these constant operands. A constant gives itself for none.
    fn fold(self, operands: &[Self]) -> Option<Self>;
}

/// A set of equal values.
pub type Class = Id;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Node<O> {
    pub operator: O,
    pub operands: SmallVec<[Id; 4]>,
}

impl<O: Operator> Language for Node<O> {
    type Discriminant = O;

    fn discriminant(&self) -> O {
        self.operator
    }

    fn matches(&self, other: &Self) -> bool {
        self.operator == other.operator && self.operands.len() == other.operands.len()
    }

    fn children(&self) -> &[Id] {
        &self.operands
    }

    fn children_mut(&mut self) -> &mut [Id] {
        &mut self.operands
    }
}

#[derive(Default)]
struct Constants {
    /// Two different constants have been made equal.
    contradicted: bool,
}

impl<O: Operator> Analysis<Node<O>> for Constants {
    type Data = Option<O>;

    fn make(graph: &mut EGraph<Node<O>, Self>, node: &Node<O>, _: Id) -> Option<O> {
        let operands: Option<SmallVec<[O; 3]>> =
            node.operands.iter().map(|&operand| graph[operand].data).collect();
        node.operator.fold(&operands?)
    }

    fn merge(&mut self, known: &mut Option<O>, new: Option<O>) -> DidMerge {
        egg::merge_option(known, new, |known, new| {
            self.contradicted |= *known != new;
            DidMerge(false, false)
        })
    }

    fn modify(graph: &mut EGraph<Node<O>, Self>, class: Id) {
        if let Some(operator) = graph[class].data {
            let constant = graph.add(Node { operator, operands: SmallVec::new() });
            graph.union(class, constant);
        }
    }

    fn allow_ematching_cycles(&self) -> bool {
        false
    }
}

/// When to stop short of saturation.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// The most rounds of matching every rule.
    pub rounds: u32,
    /// No rule is applied once the graph has this many nodes.
    pub nodes: usize,
}

/// Why saturation stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stop {
    /// No rule has anything to add.
    Saturated,
    /// [`Limits::rounds`].
    Rounds,
    /// [`Limits::nodes`].
    Nodes,
    /// A false rule made two constants equal, so nothing in the graph can be trusted.
    Contradiction,
}

/// What saturation did.
#[derive(Clone, Debug)]
pub struct Summary<'a> {
    /// Why it stopped.
    pub stop: Stop,
    /// The rules that added something, in the order that they first did, and how often.
    pub fired: Vec<(&'a str, usize)>,
}

impl fmt::Display for Summary<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self.stop {
            Stop::Saturated => "saturated",
            Stop::Rounds => "stopped at the limit of rounds",
            Stop::Nodes => "stopped at the limit of nodes",
            Stop::Contradiction => "found a contradiction",
        })?;
        let fired: Vec<_> =
            self.fired.iter().map(|(rule, times)| format!("{rule} ×{times}")).collect();
        if fired.is_empty() { Ok(()) } else { write!(f, " after {}", fired.join(", ")) }
    }
}

/// Values, and what is known to be equal to what.
pub struct Graph<O: Operator>(EGraph<Node<O>, Constants>);

impl<O: Operator> Default for Graph<O> {
    fn default() -> Self {
        Self(EGraph::default())
    }
}

impl<O: Operator> Graph<O> {
    /// The class of an operator applied to these operands.
    pub fn add(&mut self, operator: O, operands: impl IntoIterator<Item = Class>) -> Class {
        self.0.add(Node { operator, operands: operands.into_iter().collect() })
    }

    /// How many nodes have been added.
    pub fn size(&self) -> usize {
        self.0.nodes().len()
    }

    /// The one name that all names of a class share.
    pub fn find(&self, class: Class) -> Class {
        self.0.find(class)
    }

    /// The constant that a class is equal to.
    pub fn constant(&self, class: Class) -> Option<O> {
        self.0[class].data
    }

    /// The ways to compute a class.
    pub fn nodes(&self, class: Class) -> impl Iterator<Item = (O, &[Class])> {
        self.0[class].iter().map(|node| (node.operator, &node.operands[..]))
    }

    /// Applies the rules until nothing changes, or a limit is reached.
    pub fn saturate<'a>(&mut self, rules: &[&'a Rewrite<O>], limits: Limits) -> Summary<'a> {
        let mut fired = Vec::new();
        self.0.rebuild();
        let stop = (0..limits.rounds)
            .find_map(|_| self.round(rules, limits.nodes, &mut fired))
            .unwrap_or(Stop::Rounds);
        Summary {
            stop: if self.0.analysis.contradicted { Stop::Contradiction } else { stop },
            fired,
        }
    }

    /// egg's own runner reads the clock and overshoots its limit of nodes, so this is the loop.
    fn round<'a>(
        &mut self,
        rules: &[&'a Rewrite<O>],
        nodes: usize,
        fired: &mut Vec<(&'a str, usize)>,
    ) -> Option<Stop> {
        let matches: Vec<_> = rules.iter().map(|rule| self.search(rule, nodes)).collect();
        let mut stop = Some(Stop::Saturated);
        let applications = rules
            .iter()
            .zip(matches)
            .flat_map(|(rule, found)| found.into_iter().map(move |found| (*rule, found)));
        for (rule, (class, bindings)) in applications {
            if self.size() >= nodes {
                stop = Some(Stop::Nodes);
                break;
            }
            let equal = self.0.add_instantiation(&rule.to, &bindings);
            if self.0.union(class, equal) {
                stop = None;
                match fired.iter_mut().find(|(name, _)| *name == rule.name) {
                    Some((_, times)) => *times += 1,
                    None => fired.push((&rule.name, 1)),
                }
            }
        }
        self.0.rebuild();
        stop
    }

    fn search(&self, rule: &Rewrite<O>, limit: usize) -> Vec<(Class, Subst)> {
        let is_allowed = |bindings: &Subst| {
            rule.guards.iter().all(|&(variable, test)| {
                self.constant(bindings[Var::from_u32(variable)]).is_some_and(test)
            })
        };
        // A class that is a constant has nothing more to gain.
        let found = rule
            .from
            .search_with_limit(&self.0, limit)
            .into_iter()
            .filter(|found| self.constant(found.eclass).is_none());
        found
            .flat_map(|found| {
                found
                    .substs
                    .into_iter()
                    .filter(is_allowed)
                    .map(move |bindings| (found.eclass, bindings))
            })
            .collect()
    }
}
