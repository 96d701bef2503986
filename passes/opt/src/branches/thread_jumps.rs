//! Jump threading.
//!
//! ```text
//!   jump .join(true)                jump .join.1(true)
//! .join(found):               =>  .join.1(found.1):
//!   branch found, .yes, .no         jump .yes
//! ```
//!
//! A way into a block gets its own copy of it, if that way decides the block's branch: by the
//! constants that it passes, or by an earlier branch on the same test. A loop's header is not
//! copied, as that would give the loop a second entry.

use filo_ir::{Item, List, Local, Program};
use filo_pass::{ProgramPass, Report, pass};
use filo_ssa::ssa::{Block, Branch, Edge, Jump};
use filo_ssa::{Dominators, Flow, Link, Loops, Ssa, Value};
use rustc_hash::FxHashMap;

use crate::analysis::Definitions;
use crate::blocks::{NewBlocks, decide};
use crate::edit::exit_of;
use crate::growth::{Growth, block_size};

/// How many dominators back to look for an earlier branch.
const MAX_LOOK_BACK: usize = 12;

/// Sends a path straight on where it already knows which way a branch will go.
#[pass(stage = Ssa, scope = program, builds(Jump))]
pub struct ThreadJumps {
    /// The largest block to copy, in instructions.
    #[default(10)]
    size: usize,
    /// How much the program may grow.
    #[default((percent: 3, plus: 10))]
    growth: Growth,
}

impl ProgramPass for ThreadJumps {
    fn run(&self, program: &mut Program<Ssa>, report: &mut Report<'_>) {
        self.growth.share(program, report, |f, budget| {
            let (flow, loops) = (f.analysis::<Flow>(), f.analysis::<Loops>());
            let joins = flow.order.iter().copied().filter(|&block| {
                flow.predecessors[block].len() > 1
                    && flow.successors[block].len() == 2
                    && !loops.is_header(block)
                    && block_size(f, flow.ids[block]) <= self.size
            });
            let links = joins.flat_map(|block| &flow.predecessors[block]);
            let decided: Vec<_> =
                links.filter_map(|&link| Some((link, outcome(f, &flow, link)?))).collect();
            let mut new = NewBlocks::new(&flow);
            for (link, is_true) in decided {
                if budget.spend(block_size(f, flow.ids[link.to]) - 1) {
                    budget.remark(f, link.edge, || {
                        format!("on this path the next test is {is_true}")
                    });
                    let copy = new.duplicate(f, link);
                    decide(f, copy, exit_of(f, copy).edges()[usize::from(!is_true)]);
                }
            }
            new.insert_and_repair(f);
        });
    }
}

/// Which way a block's branch goes when it is entered by this link, if that is known.
fn outcome(f: &Item<Ssa>, flow: &Flow, link: Link) -> Option<bool> {
    let (definitions, dominators) = (f.analysis::<Definitions>(), f.analysis::<Dominators>());
    let above = std::iter::successors(Some(link.from), |&block| Some(dominators.parent[block]));
    let only_ways =
        above.take(MAX_LOOK_BACK).filter_map(|block| match flow.predecessors[block][..] {
            [only] => Some(only),
            _ => None,
        });
    let taken = only_ways.chain([link]).filter_map(|way| {
        let Branch { test, then, .. } = f.get_as(f.field(flow.ids[way.from], Block::EXIT))?;
        Some((test, Value::from(then == way.edge)))
    });
    let before: FxHashMap<_, _> = taken.collect();
    let outside =
        |local: Local| definitions.constant(local).or_else(|| before.get(&local).copied());

    let Block { params, insts, exit, .. } = f.get(flow.ids[link.to]);
    let mut inside: FxHashMap<_, _> =
        params.into_iter().zip(f.each(link.edge, Edge::ARGS).map(outside)).collect();
    let value = |inside: &FxHashMap<_, _>, local| {
        inside.get(&local).copied().unwrap_or_else(|| outside(local))
    };
    for inst in insts.into_iter().map(|inst| f.get(inst)) {
        let Some(dest) = inst.dest else { continue };
        let operands: Option<List<_>> = inst.args.iter().map(|&arg| value(&inside, arg)).collect();
        inside.insert(
            dest,
            operands.and_then(|operands| inst.op.fold(&operands, f.local_note(dest).scalar()?)),
        );
    }
    value(&inside, f.get_as::<Branch>(exit)?.test).map(Value::is_true)
}
