//! Equality saturation.
//!
//! ```text
//! a = add x, y                a = add x, y
//! b = sub a, x          =>    c = eq y, z
//! d = sub b, z                print c
//! c = eq d, zero
//! print c
//! ```
//!
//! A function's scalar arithmetic goes in one e-graph, across blocks. Everything else stays where it
//! is, in order, and so does a division, for its trap. What falls out of use is left for `dce`.

mod extract;
mod instance;
mod operator;
mod rules;
mod trial;

use filo_eqsat::{Class, Graph, Limits, Stop};
use filo_ir::{Diagnostic, Item, List, Local, LocalMap};
use filo_pass::{Cx, FunctionPass, pass};
use filo_ssa::ssa::{Block, Inst};
use filo_ssa::{Flow, Op, Scalar, Ssa, Type};
use operator::{Operator, suits_rules};
use rules::Rules;

use crate::Lowered;

/// Room for even the smallest function's graph to grow.
const SPARE_NODES: usize = 256;

/// Finds what each value is equal to under rewrite rules, and computes it the cheapest way.
#[pass(stage = Ssa, scope = function, breaks(Lowered))]
pub struct Saturate {
    /// The rules: built-in sets by name, files by their path from the pipeline, and `Rules([…])`.
    #[default(["arith", "logic", "compare", "float"])]
    rules: Rules,
    /// The most rounds of matching every rule.
    #[default(4)]
    rounds: u8,
    /// How many times its first size the e-graph may grow to.
    #[default(6)]
    growth: u8,
}

impl FunctionPass for Saturate {
    fn run(&self, f: &mut Cx<Self>) {
        let Values { mut graph, classes, types } = Values::of(f);
        let rules: Vec<_> = types.into_iter().flat_map(|ty| self.rules.at(ty)).collect();
        let limits = Limits {
            rounds: self.rounds.into(),
            nodes: graph.size() * usize::from(self.growth) + SPARE_NODES,
        };
        let summary = graph.saturate(&rules, limits);
        if summary.stop == Stop::Contradiction {
            let error = Diagnostic::error(format!(
                "a false rule made two constants equal in `@{}`",
                f.name
            ));
            return f
                .diagnose(error.at(f.span(f.root()), "").note(format!("the e-graph {summary}")));
        }
        if !summary.fired.is_empty() {
            f.remark(f.root(), |_| format!("the e-graph {summary}"));
        }
        extract::improve(f, &graph, &classes);
    }
}

/// A function's values as an e-graph.
#[derive(Default)]
struct Values {
    graph: Graph<Operator>,
    classes: LocalMap<Option<Class>>,
    /// The types that are operated on, in the order met.
    types: List<Scalar>,
}

impl Values {
    fn of(f: &Item<Ssa>) -> Self {
        let (flow, mut values) = (f.analysis::<Flow>(), Self::default());
        for inst in flow.order.iter().flat_map(|&block| f.each(flow.ids[block], Block::INSTS)) {
            let Inst { dest: Some(dest), op, args } = f.get(inst) else { continue };
            let Some(gives) = f.local_note(dest).scalar() else { continue };
            let Some(on) = args.last().map_or(Some(gives), |&last| f.local_note(last).scalar())
            else {
                continue;
            };
            let is_arithmetic = match op {
                Op::Const(_) | Op::Unary(_) | Op::Binary(_) => true,
                Op::Select | Op::Convert | Op::Bitcast => true,
                Op::Custom(operation) => {
                    suits_rules(operation)
                        && args.iter().all(|&arg| f.local_note(arg) == Type::Scalar(on))
                }
                _ => false,
            };
            if let Op::Copy = op {
                values.classes[dest] = Some(values.class(args[0]));
            } else if is_arithmetic {
                let operands: List<_> = args.iter().map(|&arg| values.class(arg)).collect();
                values.classes[dest] =
                    Some(values.graph.add(Operator::Typed { op, on, gives }, operands));
                if !args.is_empty() && !values.types.contains(&on) {
                    values.types.push(on);
                }
            }
        }
        values
    }

    fn class(&mut self, local: Local) -> Class {
        *self.classes[local]
            .get_or_insert_with(|| self.graph.add(Operator::Unknown(self.graph.size() as u32), []))
    }
}
