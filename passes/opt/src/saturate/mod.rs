//! Equality saturation.
//!
//! ```text
//! a = add x, y                a = add x, y
//! b = sub a, x          =>    c = eq y, z
//! d = sub b, z                print a, c
//! c = eq d, zero
//! print a, c
//! ```
//!
//! A function's arithmetic, on scalars and addresses, goes in one e-graph across blocks. Everything
//! else stays where it is, in order, and so does a division that may trap.

mod cost;
mod extract;
mod known;
mod operator;
pub mod rules;
mod transfer;
mod values;

use cost::Cost;
use filo_eqsat::{Limits, Stop};
use filo_ir::Diagnostic;
use filo_pass::{Cx, FunctionPass, pass};
use filo_ssa::Ssa;
use rules::Rules;
use values::Values;

use crate::Lowered;

type Graph = filo_eqsat::Graph<operator::Operator, known::Known>;

/// Room for even the smallest function's graph to grow.
const SPARE_NODES: usize = 256;

/// How often greedy rewriting may go over a function.
const GREEDY_SWEEPS: usize = 32;

/// Finds what each value is equal to under rewrite rules, and computes it the cheapest way.
#[pass(stage = Ssa, scope = function, breaks(Lowered))]
pub struct Saturate {
    /// The rules: built-in sets by name, files by their path from the pipeline, and `Rules([…])`.
    #[default(["all"])]
    rules: Rules,
    /// What to minimise: `Portable`, `Instructions`, `Native`, or `Table({"mul": 3, …})`.
    #[default(Portable)]
    cost: Cost,
    /// The most rounds of matching every rule.
    #[default(4)]
    rounds: u8,
    /// How many times its first size the e-graph may grow to.
    #[default(6)]
    growth: u8,
    /// Whether to keep only the rewrites that pay at once, as a peephole optimiser does.
    #[default(false)]
    greedy: bool,
    /// Whether to give each function's e-graph as a remark, in Graphviz's language.
    #[default(false)]
    draw: bool,
}

impl FunctionPass for Saturate {
    fn run(&self, f: &mut Cx<Self>) {
        // After one round no rule has seen another's result, and what does not pay is forgotten.
        let (sweeps, rounds) = if self.greedy { (GREEDY_SWEEPS, 1) } else { (1, self.rounds) };
        _ = (0..sweeps).all(|_| self.sweep(f, rounds));
    }
}

impl Saturate {
    /// Says whether anything changed.
    fn sweep(&self, f: &mut Cx<Self>, rounds: u8) -> bool {
        let (mut graph, values) = Values::of(f);
        let rules = self.rules.at(values.types());
        let nodes = graph.size() * usize::from(self.growth) + SPARE_NODES;
        let summary = graph.saturate(&rules, Limits { rounds: rounds.into(), nodes });
        if summary.stop == Stop::Contradiction {
            let message = format!("a false rule made different values equal in `@{}`", f.name);
            let error = Diagnostic::error(message).at(f.span(f.root()), "");
            f.diagnose(error.note(format!("the e-graph {summary}")));
            return false;
        }
        if !summary.fired.is_empty() {
            f.remark(f.root(), |_| format!("the e-graph {summary}"));
        }
        if self.draw {
            f.remark(f.root(), |f| {
                let name = |operator| values.name(f, operator);
                format!("the e-graph is\n{}", graph.to_dot(name, ToString::to_string).trim_end())
            });
        }
        extract::improve(f, &graph, values, &self.cost)
    }
}
