//! A worklist solver for dataflow problems over any lattice.

use std::collections::BTreeSet;

use filo_ir::{Id, Item};

use crate::ssa::Block;
use crate::{BlockIndex, Flow, Link, PerBlock, Ssa};

/// The way that facts travel.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    /// From the entry, along the edges.
    Forward,
    /// From the blocks that leave the function, against the edges.
    Backward,
}

/// A dataflow problem: a lattice of facts, and what blocks and edges do to them.
///
/// [`solve`](Dataflow::solve) ends if the lattice has no endless ascending chain, and `transfer`
/// and `along` are monotone. To have the result cached, call it from an
/// [`Analysis`](filo_ir::Analysis).
///
/// ```
/// # use filo_ir::{Id, Item, Program, SourceMap};
/// # use filo_ssa::ssa::{Block, Inst};
/// # use filo_ssa::{Dataflow, Direction, Flow, Op, Ssa};
/// /// Whether every path to a point has printed.
/// struct HasPrinted;
///
/// impl Dataflow for HasPrinted {
///     type Fact = bool;
///     const DIRECTION: Direction = Direction::Forward;
///
///     fn bottom(&self) -> bool { true }
///     fn boundary(&self) -> bool { false }
///     fn join(&self, fact: &mut bool, other: &bool) { *fact &= other }
///     fn transfer(&self, f: &Item<Ssa>, block: Id<Block>, fact: &mut bool) {
///         *fact |= f.each(block, Block::INSTS).any(|inst| f.field(inst, Inst::OP) == Op::Print);
///     }
/// }
///
/// let text = "stage Ssa
///     @f(test: bool) {
///     .entry:  branch test, .loud, .done
///     .loud:   print test
///              jump .done
///     .done:   return
///     }";
/// # let sources = SourceMap::default();
/// # let f = &Program::<Ssa>::parse(&sources.add("", text), &sources).unwrap().items[0];
/// let [_, loud, done] = f.analysis::<Flow>().order[..] else { panic!() };
/// let printed = HasPrinted.solve(f);
/// assert!(printed.at_end[loud] && !printed.at_start[done]);
/// ```
pub trait Dataflow {
    /// What is known at one point.
    type Fact: Clone + PartialEq;
    /// The way that facts travel.
    const DIRECTION: Direction;

    /// The fact where no path has arrived yet. Joining it to another changes nothing.
    fn bottom(&self) -> Self::Fact;

    /// The fact where the function starts or, going backward, where it ends.
    fn boundary(&self) -> Self::Fact {
        self.bottom()
    }

    /// Makes `fact` true of the paths that `other` is true of, as well as its own.
    fn join(&self, fact: &mut Self::Fact, other: &Self::Fact);

    /// Carries `fact` through a block, in the problem's direction.
    fn transfer(&self, f: &Item<Ssa>, block: Id<Block>, fact: &mut Self::Fact);

    /// Carries `fact` over an edge, which is where arguments meet parameters and where a branch's
    /// test is known. By default it is unchanged.
    fn along(&self, _f: &Item<Ssa>, _link: Link, _fact: &mut Self::Fact) {}

    /// The least facts that satisfy the problem. Unreachable blocks keep the bottom.
    fn solve(&self, f: &Item<Ssa>) -> Solution<Self::Fact> {
        let flow = f.analysis::<Flow>();
        let is_forward = Self::DIRECTION == Direction::Forward;
        let (mut order, mut upstream, mut downstream) =
            (flow.order.clone(), &flow.predecessors, &flow.successors);
        if !is_forward {
            order.reverse();
            std::mem::swap(&mut upstream, &mut downstream);
        }
        let source = |link: Link| if is_forward { link.from } else { link.to };
        let target = |link: Link| if is_forward { link.to } else { link.from };

        let (mut input, mut output) = (flow.table(self.bottom()), flow.table(self.bottom()));
        let mut worklist = Worklist::of_all(order, &flow);
        while let Some(block) = worklist.take() {
            let is_boundary =
                if is_forward { block == BlockIndex::ENTRY } else { upstream[block].is_empty() };
            let mut fact = if is_boundary { self.boundary() } else { self.bottom() };
            for &link in &upstream[block] {
                let mut arriving = output[source(link)].clone();
                self.along(f, link, &mut arriving);
                self.join(&mut fact, &arriving);
            }
            input[block].clone_from(&fact);
            self.transfer(f, flow.ids[block], &mut fact);
            if fact != output[block] {
                output[block] = fact;
                downstream[block].iter().for_each(|&link| worklist.add(target(link)));
            }
        }
        let (at_start, at_end) = if is_forward { (input, output) } else { (output, input) };
        Solution { at_start, at_end }
    }
}

/// The facts of a solved [`Dataflow`] problem, whichever its direction.
#[derive(Clone, Debug)]
pub struct Solution<Fact> {
    /// Before each block's first instruction.
    pub at_start: PerBlock<Fact>,
    /// After each block's exit.
    pub at_end: PerBlock<Fact>,
}

/// Hands out waiting blocks in sweeps over one order. Always taking the earliest instead would
/// cross the rest of the function again for each loop in a row of them.
struct Worklist {
    order: Vec<BlockIndex>,
    position: PerBlock<usize>,
    waiting: BTreeSet<usize>,
    next: usize,
}

impl Worklist {
    fn of_all(order: Vec<BlockIndex>, flow: &Flow) -> Self {
        let mut position = flow.table(0);
        order.iter().enumerate().for_each(|(index, &block)| position[block] = index);
        Self { waiting: (0..order.len()).collect(), order, position, next: 0 }
    }

    fn add(&mut self, block: BlockIndex) {
        self.waiting.insert(self.position[block]);
    }

    fn take(&mut self) -> Option<BlockIndex> {
        let index = *self.waiting.range(self.next..).next().or(self.waiting.first())?;
        self.waiting.remove(&index);
        self.next = index + 1;
        Some(self.order[index])
    }
}
