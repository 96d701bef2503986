//! Applying rules within limits.

use std::fmt;

use crate::node::unite;
use crate::search::{Index, Matches, search};
use crate::{Facts, Graph, Operator, RuleSet};

/// A round takes at most this many matches for each node that the graph may hold.
const MATCHES_PER_NODE: usize = 4;

/// When to stop short of saturation.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// The most rounds of matching every rule.
    pub rounds: u32,
    /// No rule is applied once the graph has this many nodes.
    pub nodes: usize,
}

impl Default for Limits {
    fn default() -> Self {
        Self { rounds: 8, nodes: 10_000 }
    }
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
    /// The matches found added nothing, but there were too many to find them all.
    Matches,
    /// A false rule made different values equal, so nothing in the graph can be trusted.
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

impl fmt::Display for Stop {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Saturated => "saturated",
            Self::Rounds => "stopped at the limit of rounds",
            Self::Nodes => "stopped at the limit of nodes",
            Self::Matches => "stopped at the limit of matches",
            Self::Contradiction => "found a contradiction",
        })
    }
}

impl fmt::Display for Summary<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.stop.fmt(f)?;
        let fired: Vec<_> =
            self.fired.iter().map(|(rule, times)| format!("{rule} ×{times}")).collect();
        if fired.is_empty() { Ok(()) } else { write!(f, " after {}", fired.join(", ")) }
    }
}

impl<O: Operator, F: Facts<O>> Graph<O, F> {
    /// Applies the rules until nothing changes, or a limit is reached.
    pub fn saturate<'r>(&mut self, rules: &'r impl RuleSet<O, F>, limits: Limits) -> Summary<'r>
    where
        F: 'r,
    {
        self.saturate_until(rules, limits, |_| false)
    }

    /// egg's own runner reads the clock and overshoots its limit of nodes, so this is the loop.
    pub(crate) fn saturate_until<'r>(
        &mut self,
        rules: &'r impl RuleSet<O, F>,
        limits: Limits,
        is_done: impl Fn(&Self) -> bool,
    ) -> Summary<'r>
    where
        F: 'r,
    {
        let (mut fired, mut index) = (Vec::new(), Index::default());
        self.rebuild();
        // These may not be the rules of an earlier call.
        self.0.analysis.touched = self.0.classes().map(|class| class.id).collect();
        let mut was_partial = false;
        let stop = (0..limits.rounds).find_map(|_| {
            if is_done(self) {
                return Some(Stop::Rounds);
            }
            let limit = limits.nodes.saturating_mul(MATCHES_PER_NODE);
            let matches = search(self, rules, &mut index, limit);
            was_partial |= matches.is_partial;
            self.apply(matches, limits.nodes, &mut fired)
        });
        let stop = match stop {
            _ if self.0.analysis.contradicted => Stop::Contradiction,
            Some(Stop::Saturated) if was_partial => Stop::Matches,
            stop => stop.unwrap_or(Stop::Rounds),
        };
        Summary { stop, fired }
    }

    /// egg times this for its log, and its clock takes a millisecond to calibrate, so it gets one
    /// that stands still.
    fn rebuild(&mut self) {
        quanta::with_clock(&quanta::Clock::mock().0, || self.0.rebuild());
    }

    fn apply<'r>(
        &mut self,
        Matches { found, bindings, .. }: Matches<'r, O, F>,
        nodes: usize,
        fired: &mut Vec<(&'r str, usize)>,
    ) -> Option<Stop> {
        self.0.analysis.touched.clear();
        let mut stop = Some(Stop::Saturated);
        for (rule, mut class, variables) in found {
            if self.size() >= nodes {
                stop = Some(Stop::Nodes);
                break;
            }
            let variables = &bindings[variables];
            if self.0.are_explanations_enabled() {
                // The step must start from the very term that matched.
                class = self.add_pattern(&rule.from, variables);
            }
            let equal = self.add_pattern(&rule.to, variables);
            if unite(&mut self.0, class, equal, &rule.name) {
                stop = None;
                match fired.iter_mut().find(|(name, _)| *name == rule.name) {
                    Some((_, times)) => *times += 1,
                    None => fired.push((&rule.name, 1)),
                }
            }
        }
        if !self.0.analysis.touched.is_empty() {
            self.rebuild();
        }
        stop
    }
}
