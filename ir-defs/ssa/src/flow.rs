//! The control-flow graph of a function.

use std::ops::{Index, IndexMut};

use filo_ir::{Analysis, Aspects, Form, Id, Item, Label, LabelMap, List, list};

use crate::ssa::{Block, Branch, Edge, Exit, Function, Inst, Return};
use crate::{Ssa, cfg};

/// A block's position in its function. It is valid for as long as the [`Flow`] that gave it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct BlockIndex(u32);

impl BlockIndex {
    /// The block where the function starts.
    pub const ENTRY: BlockIndex = BlockIndex(0);

    /// The position.
    pub fn get(self) -> usize {
        self.0 as usize
    }

    /// The block written just before this one.
    pub fn previous(self) -> Option<BlockIndex> {
        self.0.checked_sub(1).map(BlockIndex)
    }
}

/// A value for every block of a function.
#[derive(Clone, Debug)]
pub struct PerBlock<T>(Vec<T>);

impl<T> Index<BlockIndex> for PerBlock<T> {
    type Output = T;

    #[inline]
    fn index(&self, block: BlockIndex) -> &T {
        &self.0[block.get()]
    }
}

impl<T> IndexMut<BlockIndex> for PerBlock<T> {
    #[inline]
    fn index_mut(&mut self, block: BlockIndex) -> &mut T {
        &mut self.0[block.get()]
    }
}

/// One way from a block to another.
#[derive(Clone, Copy, Debug)]
pub struct Link {
    /// The block that it leaves.
    pub from: BlockIndex,
    /// The block that it enters.
    pub to: BlockIndex,
    /// Its node, which holds the arguments.
    pub edge: Id<Edge>,
}

/// Which blocks lead to which.
#[derive(Debug)]
pub struct Flow {
    /// Each block's node.
    pub ids: PerBlock<Id<Block>>,
    /// The links out of each block, in the order of its exit.
    pub successors: PerBlock<List<Link>>,
    /// The links into each block from reachable ones.
    pub predecessors: PerBlock<List<Link>>,
    /// The reachable blocks in reverse postorder, so that each comes after its dominators.
    pub order: Vec<BlockIndex>,
    reachable: PerBlock<bool>,
    /// Where each reachable block is in `order`.
    rank: PerBlock<u32>,
    by_label: LabelMap<BlockIndex>,
}

/// The fields that say what is computed, and not where control goes.
pub const DATA_FIELDS: Aspects = Inst::ASPECTS
    .and(Block::INSTS.aspect)
    .and(Block::PARAMS.aspect)
    .and(Edge::ARGS.aspect)
    .and(Branch::TEST.aspect)
    .and(Return::VALUE.aspect);

impl Exit {
    /// The edges that it may take.
    pub fn edges(&self) -> List<Id<Edge>> {
        match *self {
            Exit::Jump { to } => list![to],
            Exit::Branch { then, otherwise, .. } => list![then, otherwise],
            Exit::Return { .. } | Exit::TailCall { .. } | Exit::Trap { .. } => List::new(),
        }
    }
}

impl cfg::Exit {
    /// The edges that it may take. [`Fall`](cfg::Fall) has none.
    pub fn edges(&self) -> List<Id<cfg::Edge>> {
        match *self {
            Self::Jump { to } => list![to],
            Self::Branch { then, otherwise, .. } => list![then, otherwise],
            _ => List::new(),
        }
    }
}

impl Flow {
    /// Every block, in the order written.
    pub fn blocks(
        &self,
    ) -> impl DoubleEndedIterator<Item = BlockIndex> + ExactSizeIterator + use<> {
        (0..self.ids.0.len() as u32).map(BlockIndex)
    }

    /// The block with this label.
    pub fn block(&self, label: Label) -> BlockIndex {
        self.by_label[label]
    }

    /// Whether some path leads to the block from the entry.
    pub fn is_reachable(&self, block: BlockIndex) -> bool {
        self.reachable[block]
    }

    /// Whether a link from a reachable block leads no further on in `order`. Every cycle has one.
    pub fn goes_back(&self, link: &Link) -> bool {
        self.rank[link.to] <= self.rank[link.from]
    }

    /// A table with this value for every block.
    pub fn table<T: Clone>(&self, value: T) -> PerBlock<T> {
        PerBlock(vec![value; self.ids.0.len()])
    }

    fn search(&mut self) {
        let mut stack = vec![(BlockIndex::ENTRY, 0)];
        self.reachable[BlockIndex::ENTRY] = true;
        while let Some((block, taken)) = stack.pop() {
            // Taking the last edge first puts a branch's `then` first in the reversed order.
            let Some(link) = self.successors[block].iter().rev().nth(taken) else {
                self.order.push(block);
                continue;
            };
            stack.push((block, taken + 1));
            if !std::mem::replace(&mut self.reachable[link.to], true) {
                stack.push((link.to, 0));
            }
        }
        self.order.reverse();
        (0..).zip(&self.order).for_each(|(rank, &block)| self.rank[block] = rank);
    }
}

impl Analysis for Flow {
    type Stage = Ssa;
    const IGNORES: Aspects = DATA_FIELDS;

    fn compute(function: &Item<Ssa>) -> Self {
        let ids: Vec<_> = function.each(function.root(), Function::BLOCKS).collect();
        let blocks = || (0..).map(BlockIndex).zip(&ids);
        let mut by_label = LabelMap::default();
        blocks().for_each(|(index, &block)| by_label[function.field(block, Block::LABEL)] = index);
        let successors = blocks().map(|(from, &block)| {
            let edges = function.get(function.field(block, Block::EXIT)).edges();
            edges
                .into_iter()
                .map(|edge| Link { from, to: by_label[function.field(edge, Edge::LABEL)], edge })
                .collect()
        });
        let mut flow = Flow {
            successors: PerBlock(successors.collect()),
            predecessors: PerBlock(vec![List::new(); ids.len()]),
            reachable: PerBlock(vec![false; ids.len()]),
            rank: PerBlock(vec![0; ids.len()]),
            order: Vec::with_capacity(ids.len()),
            ids: PerBlock(ids),
            by_label,
        };
        flow.search();
        for block in flow.blocks().filter(|&block| flow.reachable[block]) {
            flow.successors[block].iter().for_each(|link| flow.predecessors[link.to].push(*link));
        }
        flow
    }
}
