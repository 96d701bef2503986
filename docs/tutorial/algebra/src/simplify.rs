use filo::eqsat::{Class, Graph, Limits, Operator, Rules, Vocabulary};
use filo::prelude::*;

use crate::Source;
use crate::source::{Add, Expr, Mul, Number, Var};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Op {
    Number(i64),
    Var(Symbol),
    Add,
    Mul,
}

impl Operator for Op {
    fn fold(self, operands: &[Op]) -> Option<Op> {
        match (self, operands) {
            (Op::Number(_), []) => Some(self),
            (Op::Add, &[Op::Number(a), Op::Number(b)]) => Some(Op::Number(a.wrapping_add(b))),
            (Op::Mul, &[Op::Number(a), Op::Number(b)]) => Some(Op::Number(a.wrapping_mul(b))),
            _ => None,
        }
    }

    fn commutes(self) -> bool {
        matches!(self, Op::Add | Op::Mul)
    }
}

impl Vocabulary for Op {
    const SAMPLES: &[Op] = &[Op::Number(0), Op::Number(1), Op::Number(-3), Op::Number(i64::MAX)];

    fn named(word: &str, operands: usize) -> Option<Op> {
        match (word, operands) {
            ("+", 2) => Some(Op::Add),
            ("*", 2) => Some(Op::Mul),
            (_, 0) => word.parse().ok().map(Op::Number),
            _ => None,
        }
    }
}

/// Computes the expression with the fewest multiplications that the rules allow.
#[pass(stage = Source, scope = function, builds(Number, Var, Add, Mul))]
pub struct Simplify {
    /// Rule files, and `Rules([…])`.
    #[default([])]
    rules: Rules<Op>,
}

impl FunctionPass for Simplify {
    fn run(&self, f: &mut Cx<Self>) {
        let (mut graph, root) = (Graph::default(), f.root());
        let class = add(f, root, &mut graph);
        let summary = graph.saturate(&self.rules, Limits::default());
        f.remark(root, |_| format!("the e-graph {summary}"));

        let cost = |op| if op == Op::Mul { 3 } else { 1 };
        let best = graph.cheapest(class, cost, |op, operands| match op {
            Op::Number(number) => f.add(Number(number)),
            Op::Var(name) => f.add(Var(name)),
            Op::Add => f.add(Add(operands[0], operands[1])),
            Op::Mul => f.add(Mul(operands[0], operands[1])),
        });
        f.set_root(best);
    }
}

fn add(f: &Item<Source>, id: Id<Expr>, graph: &mut Graph<Op>) -> Class {
    let (op, operands): (_, &[_]) = match f.get(id) {
        Expr::Number(number) => (Op::Number(number), &[]),
        Expr::Var(name) => (Op::Var(name), &[]),
        Expr::Add(a, b) => (Op::Add, &[a, b]),
        Expr::Mul(a, b) => (Op::Mul, &[a, b]),
    };
    let operands: Vec<_> = operands.iter().map(|&id| deep(|| add(f, id, graph))).collect();
    graph.add(op, operands)
}
