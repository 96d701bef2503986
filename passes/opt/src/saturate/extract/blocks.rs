//! Where it is cheapest to compute something.

use std::sync::Arc;

use filo_ir::Item;
use filo_ssa::{BlockIndex, Dominators, Flow, Link, Loops, PerBlock, Ssa};

use crate::saturate::values::Place;

/// The weight of a block that runs once a call.
const ONCE: i64 = 1 << 16;

/// How often a loop is taken to go round.
const TRIPS: i64 = 8;

/// How many loops around a block are told apart.
const MAX_DEPTH: u32 = 6;

pub struct Blocks {
    pub flow: Arc<Flow>,
    pub dominators: Arc<Dominators>,
    loops: Arc<Loops>,
    /// Each block's position in the dominators' preorder.
    numbers: PerBlock<u32>,
    /// How often each is expected to run.
    pub weights: PerBlock<i64>,
}

impl Blocks {
    pub fn of(f: &Item<Ssa>) -> Self {
        let (flow, dominators, loops) =
            (f.analysis::<Flow>(), f.analysis::<Dominators>(), f.analysis::<Loops>());
        let mut numbers = flow.table(0);
        dominators.preorder.iter().zip(0..).for_each(|(&block, number)| numbers[block] = number);
        Self { weights: weights(&flow, &loops), flow, dominators, loops, numbers }
    }

    /// An order in which each place comes after those that dominate it.
    pub fn order(&self, place: Place) -> (u32, u32) {
        (self.numbers[place.block], place.position)
    }

    /// The later of two blocks of which one dominates the other.
    pub fn later(&self, a: BlockIndex, b: BlockIndex) -> BlockIndex {
        if self.numbers[a] > self.numbers[b] { a } else { b }
    }

    /// Where to compute what is wanted in `block`, if its operands are ready in `ready`: there, or
    /// before some of the loops around it.
    pub fn best_between(&self, ready: BlockIndex, block: BlockIndex) -> BlockIndex {
        let before_loop = |&block: &BlockIndex| {
            let header = self.loops.innermost(block)?;
            (!self.loops.contains(header, ready)).then(|| self.dominators.parent[header])
        };
        let outwards = std::iter::successors(Some(block), before_loop).take(MAX_DEPTH as usize + 1);
        outwards.min_by_key(|&block| self.weights[block]).unwrap_or(block)
    }
}

/// A branch goes either way as often, unless just one way leaves a loop.
fn weights(flow: &Flow, loops: &Loops) -> PerBlock<i64> {
    let leaves =
        |link: &Link| loops.innermost(link.from).is_some_and(|at| !loops.contains(at, link.to));
    let mut weights = flow.table(0);
    weights[BlockIndex::ENTRY] = ONCE;
    for &block in &flow.order[1..] {
        // A latch has no weight yet, so it adds nothing.
        let share = |link: &Link| match &flow.successors[link.from][..] {
            [a, b] if leaves(a) == leaves(b) => weights[link.from] / 2,
            [_, _] if leaves(link) => weights[link.from] / TRIPS,
            [_, _] => weights[link.from] - weights[link.from] / TRIPS,
            _ => weights[link.from],
        };
        let entries = flow.predecessors[block].iter().map(share).sum::<i64>().max(1);
        let most = ONCE * TRIPS.pow(loops.depth[block].min(MAX_DEPTH));
        weights[block] = most.min(if loops.is_header(block) { entries * TRIPS } else { entries });
    }
    weights
}
