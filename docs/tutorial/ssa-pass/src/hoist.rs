//! Loop-invariant code motion.
//!
//! ```text
//!   jump .loop(i)               one = const 1
//! .loop(i):               =>    jump .loop(i)
//!   one = const 1             .loop(i):
//!   next = add i, one           next = add i, one
//! ```
//!
//! It leaves alone what may trap or touch memory, and what some round of its loop skips.

use filo::ir::LocalMap;
use filo::prelude::*;
use filo::ssa::ssa::{Block, Inst};
use filo::ssa::{BlockIndex, Dominators, Effect, Flow, Loops, Op, PerBlock, Ssa};

/// Moves pure instructions out of the loops that do not change their operands.
#[pass(stage = Ssa, scope = function)]
pub struct Hoist;

impl FunctionPass for Hoist {
    fn run(&self, f: &mut Cx<Self>) {
        let (flow, dominators) = (f.analysis::<Flow>(), f.analysis::<Dominators>());
        let way_out = ways_out(&flow, &dominators, &f.analysis::<Loops>());
        // It is an error to compute with `undef`, and a loop's own test may be all that prevents it.
        let has_undef = f.descendants::<Inst>(f.root()).any(|inst| f.get(inst).op == Op::Undef);

        let mut home = LocalMap::filled(BlockIndex::ENTRY);
        let mut insts = flow.table(List::new());
        for &block in &flow.order {
            f.each(flow.ids[block], Block::PARAMS).for_each(|param| home[param] = block);
            for inst in f.field(flow.ids[block], Block::INSTS) {
                let Inst { dest, op, args } = f.get(inst);
                let can_move = op.effect() == Effect::Pure && (args.is_empty() || !has_undef);
                let mut place = block;
                while let Some(outside) = way_out[place]
                    && can_move
                    && args.iter().all(|&arg| dominators.dominates(home[arg], outside))
                {
                    place = outside;
                }
                if let Some(dest) = dest {
                    home[dest] = place;
                }
                insts[place].push(inst);
            }
        }
        for block in flow.blocks() {
            f.set_field(flow.ids[block], Block::INSTS, std::mem::take(&mut insts[block]));
        }
    }
}

/// For each block that runs in every round of its loop, the block before that loop.
fn ways_out(flow: &Flow, dominators: &Dominators, loops: &Loops) -> PerBlock<Option<BlockIndex>> {
    let mut way_out = flow.table(None);
    for block in flow.blocks() {
        let Some(header) = loops.innermost(block) else { continue };
        let outside = dominators.parent[header];
        let every_round = loops.latches[header].iter().all(|&end| dominators.dominates(block, end));
        if every_round && loops.depth[outside] < loops.depth[header] {
            way_out[block] = Some(outside);
        }
    }
    way_out
}
