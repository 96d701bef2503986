//! Tail duplication.
//!
//! ```text
//! .left:                          .left:
//!   jump .join(a)                   jump .join.1(a)
//! .right:                   =>    .join.1(x.1):
//!   jump .join(b)                   return x.1
//! .join(x):                       .right:
//!   return x                        jump .join(b)
//! ```
//!
//! `simplify-cfg` then joins each copy to its block, which saves the jump and lets other passes see
//! what that path knows. Inner loops go first. A loop's header is left for `rotate`.

use std::cmp::Reverse;

use filo_ir::Program;
use filo_pass::{ProgramPass, Report, pass};
use filo_ssa::{Flow, Loops, Ssa};

use crate::blocks::NewBlocks;
use crate::growth::{Growth, block_size};

/// Copies small blocks into those that jump to them.
#[pass(stage = Ssa, scope = program)]
pub struct DuplicateTails {
    /// The largest block to copy, in instructions.
    #[default(6)]
    size: usize,
    /// Whether to copy a loop's latch, which saves jumps but hides the loop's shape from LLVM.
    #[default(true)]
    latches: bool,
    /// How much the program may grow.
    #[default((percent: 5, plus: 15))]
    growth: Growth,
}

impl ProgramPass for DuplicateTails {
    fn run(&self, program: &mut Program<Ssa>, report: &mut Report<'_>) {
        self.growth.share(program, report, |f, budget| {
            let (flow, loops) = (f.analysis::<Flow>(), f.analysis::<Loops>());
            let mut joins: Vec<_> =
                flow.order.iter().copied().filter(|&it| flow.predecessors[it].len() > 1).collect();
            joins.sort_by_key(|&join| Reverse(loops.depth[join]));
            let mut new = NewBlocks::new(&flow);
            for join in joins {
                let (links, size) = (&flow.predecessors[join], block_size(f, flow.ids[join]));
                let leads_on = flow.successors[join].len() == 1;
                let is_latch =
                    flow.successors[join].iter().any(|link| loops.latches[link.to].contains(&join));
                if size > self.size
                    || leads_on
                    || loops.is_header(join)
                    || (is_latch && !self.latches)
                {
                    continue;
                }
                // The last way in keeps the block itself.
                let jumps = links.iter().filter(|link| flow.successors[link.from].len() == 1);
                for &link in jumps.take(links.len() - 1) {
                    if budget.spend(size - 1) {
                        budget.remark(f, link.edge, || {
                            "this jump got its own copy of its target".into()
                        });
                        new.duplicate(f, link);
                    }
                }
            }
            new.insert_and_repair(f);
        });
    }
}
