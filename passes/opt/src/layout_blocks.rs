//! Block layout.
//!
//! ```text
//!   fall                          jump .test
//! .test:                        .body:
//!   branch c, .body, .done  =>    fall
//! .body:                        .test:
//!   jump .test                    branch c, .body, .done
//! ```
//!
//! A branch costs the same wherever its targets are, but a jump to the next block is free. So each
//! block is put after the one that is likely to jump to it most often.

use std::cmp::Reverse;

use filo_ir::{Item, List};
use filo_pass::{Cx, FunctionPass, pass};
use filo_ssa::cfg::{Fall, Jump, Return, Trap};
use filo_ssa::ssa::{Exit, Function};
use filo_ssa::{BlockIndex, Cfg, Flow, Ssa};

use crate::Loops;
use crate::edit::{exit_of, with_explicit_flow, with_fall_through};

/// Orders blocks so that the hottest jumps fall through.
#[pass(stage = Cfg, scope = function, builds(Fall, Jump, Return, Trap))]
pub struct LayoutBlocks;

impl FunctionPass for LayoutBlocks {
    fn run(&self, cx: &mut Cx<Self>) {
        let mut f = with_explicit_flow(Item::clone(cx));
        let flow = f.analysis::<Flow>();
        let blocks = order(&f, &flow).into_iter().map(|block| flow.ids[block]).collect();
        f.set_field(f.root(), Function::BLOCKS, blocks);
        let f = with_fall_through(f);
        if f.content_hash() != cx.content_hash() {
            cx.remark(cx.root(), |_| "its blocks were laid out again".into());
            **cx = f;
        }
    }
}

fn order(f: &Item<Ssa>, flow: &Flow) -> List<BlockIndex> {
    let loops = f.analysis::<Loops>();
    let exits = flow.blocks().map(|block| &flow.successors[block]);
    let mut jumps: Vec<_> = exits.filter(|links| links.len() == 1).flatten().collect();
    // Among equals, a jump that already falls through goes on doing so.
    jumps.sort_by_key(|link| {
        (Reverse(loops.depth[link.from]), link.to.previous() != Some(link.from))
    });

    // Chains of blocks, in which each end knows the other.
    let (mut next, mut is_first, mut other_end) =
        (flow.table(None), flow.table(true), flow.table(BlockIndex::ENTRY));
    flow.blocks().for_each(|block| other_end[block] = block);
    for link in jumps {
        let (first, last) = (other_end[link.from], other_end[link.to]);
        if is_first[link.to] && first != link.to {
            (next[link.from], is_first[link.to]) = (Some(link.to), false);
            (other_end[first], other_end[last]) = (last, first);
        }
    }

    let mut firsts: Vec<_> = flow.blocks().filter(|&block| is_first[block]).collect();
    let returns = |first: &BlockIndex| {
        exit_of(f, flow.ids[other_end[*first]]) == Exit::Return { value: None }
    };
    if let Some(position) = firsts.iter().rposition(returns) {
        firsts[position..].rotate_left(1);
    }
    firsts
        .into_iter()
        .flat_map(|first| std::iter::successors(Some(first), |&block| next[block]))
        .collect()
}
