//! Code sinking.
//!
//! ```text
//!   a = mul x, y                    branch rare, .use, .on
//!   branch rare, .use, .on    =>  .use:
//! .use:                             a = mul x, y
//!   print a                         print a
//! ```
//!
//! A pure instruction moves down to the last block that dominates its uses, but never into a loop.

use filo_ir::{Id, List, Local, LocalMap};
use filo_pass::{Cx, FunctionPass, pass};
use filo_ssa::ssa::{Block, Inst};
use filo_ssa::{BlockIndex, Dominators, Effect, Flow, Loops, Ssa};

use crate::analysis::Definitions;

/// The most steps up the dominator tree in search of a place, after which an instruction stays.
const MAX_CLIMB: usize = 64;

/// Moves instructions down to the paths that need them.
#[pass(stage = Ssa, scope = function)]
pub struct Sink;

impl FunctionPass for Sink {
    fn run(&self, f: &mut Cx<Self>) {
        let (flow, dominators, loops) =
            (f.analysis::<Flow>(), f.analysis::<Dominators>(), f.analysis::<Loops>());
        let definitions = f.analysis::<Definitions>();
        if has_irreducible_cycle(&flow, &dominators) {
            return;
        }
        let up = |block| {
            std::iter::successors(Some(block), |&it| Some(dominators.parent[it])).take(MAX_CLIMB)
        };
        // For each local, a block that dominates all of its uses so far.
        let mut needed = LocalMap::<Option<BlockIndex>>::default();
        let need = |needed: &mut LocalMap<Option<BlockIndex>>, local: Local, here: BlockIndex| {
            let common = needed[local]
                .map_or(Some(here), |other| up(other).find(|&it| dominators.dominates(it, here)));
            needed[local] = common.or(Some(definitions.block(local)));
        };
        // Each block's instructions, last first.
        let mut placed = flow.table(List::<Id<Inst>>::new());
        for &block in flow.order.iter().rev() {
            let Block { insts, exit, .. } = f.get(flow.ids[block]);
            f.for_each_use(exit, |local| need(&mut needed, local, block));
            for &id in insts.iter().rev() {
                let inst = f.get(id);
                let is_pure = definitions.refine(inst.op.effect(), &inst) == Effect::Pure;
                let is_no_deeper = |it: &BlockIndex| {
                    loops.innermost(*it).is_none_or(|header| loops.contains(header, block))
                };
                let latest = inst.dest.and_then(|dest| needed[dest]).filter(|_| is_pure);
                let home = latest.and_then(|latest| up(latest).find(is_no_deeper)).unwrap_or(block);
                inst.args.iter().for_each(|&arg| need(&mut needed, arg, home));
                placed[home].push(id);
                if home != block {
                    let label = f.label_name(f.field(flow.ids[home], Block::LABEL));
                    f.remark(id, |f| format!("`{}` is not needed until `.{label}`", f.show(id)));
                }
            }
        }
        for block in flow.blocks() {
            f.set_field(
                flow.ids[block],
                Block::INSTS,
                placed[block].iter().rev().copied().collect(),
            );
        }
    }
}

/// Such a cycle is no loop, so an instruction could sink into it unawares.
fn has_irreducible_cycle(flow: &Flow, dominators: &Dominators) -> bool {
    let mut links = flow.order.iter().flat_map(|&block| &flow.successors[block]);
    links.any(|link| flow.goes_back(link) && !dominators.dominates(link.to, link.from))
}
