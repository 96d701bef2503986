//! The dominator tree, by the Semi-NCA algorithm, which stays near linear on any graph.

use filo_ir::{Analysis, Aspects, Item, List};

use crate::{BlockIndex, DATA_FIELDS, Flow, PerBlock, Ssa};

/// Which reachable blocks lie on every path from the entry to another.
///
/// ```
/// # use filo_ir::{Program, SourceMap};
/// # use filo_ssa::{Dominators, Flow, Ssa};
/// let text = "stage Ssa
///     @f(test: bool) {
///     .entry:  branch test, .side, .join
///     .side:   jump .join
///     .join:   return
///     }";
/// # let sources = SourceMap::default();
/// # let f = &Program::<Ssa>::parse(&sources.add("", text), &sources).unwrap().items[0];
/// let [entry, side, join] = f.analysis::<Flow>().order[..] else { panic!() };
/// let dominators = f.analysis::<Dominators>();
/// assert!(dominators.dominates(entry, join) && !dominators.dominates(side, join));
/// assert_eq!(dominators.parent[join], entry);
/// ```
#[derive(Debug)]
pub struct Dominators {
    /// Each block's nearest strict dominator. The entry is its own.
    pub parent: PerBlock<BlockIndex>,
    /// The blocks that each is the parent of, in reverse postorder.
    pub children: PerBlock<List<BlockIndex>>,
    /// The reachable blocks in a preorder of the tree that is also a reverse postorder's refinement:
    /// a block follows its dominators, and its subtree follows it at once.
    pub preorder: Vec<BlockIndex>,
    /// Where each block's subtree is in `preorder`.
    extent: PerBlock<std::ops::Range<u32>>,
}

impl Dominators {
    /// Whether `a` dominates `b`. Every reachable block dominates itself.
    #[inline]
    pub fn dominates(&self, a: BlockIndex, b: BlockIndex) -> bool {
        self.extent[a].contains(&self.extent[b].start)
    }
}

impl Analysis for Dominators {
    type Stage = Ssa;
    const IGNORES: Aspects = DATA_FIELDS;

    fn compute(function: &Item<Ssa>) -> Self {
        let flow = function.analysis::<Flow>();
        let parent = immediate_dominators(&flow);
        let mut children = flow.table(List::new());
        flow.order[1..].iter().for_each(|&block| children[parent[block]].push(block));

        let mut preorder = Vec::with_capacity(flow.order.len());
        let mut extent = flow.table(u32::MAX..u32::MAX);
        let mut stack = vec![BlockIndex::ENTRY];
        while let Some(block) = stack.pop() {
            extent[block] = preorder.len() as u32..preorder.len() as u32 + 1;
            preorder.push(block);
            stack.extend(children[block].iter().rev());
        }
        for &block in preorder.iter().rev() {
            extent[parent[block]].end = extent[parent[block]].end.max(extent[block].end);
        }
        Self { parent, children, preorder, extent }
    }
}

fn immediate_dominators(flow: &Flow) -> PerBlock<BlockIndex> {
    // Below, a block goes by its number in a depth-first search.
    let mut number = flow.table(usize::MAX);
    let (mut blocks, mut dominator) = (Vec::new(), Vec::new());
    let mut stack = vec![(BlockIndex::ENTRY, 0)];
    while let Some((block, from)) = stack.pop() {
        if number[block] == usize::MAX {
            number[block] = blocks.len();
            stack.extend(flow.successors[block].iter().map(|link| (link.to, blocks.len())));
            blocks.push(block);
            dominator.push(from);
        }
    }

    // `least[v]` is the least semidominator on the path from `v` up to `ancestor[v]`.
    let mut semi: Vec<_> = (0..blocks.len()).collect();
    let (mut ancestor, mut least, mut path) = (dominator.clone(), semi.clone(), Vec::new());
    for w in (1..blocks.len()).rev() {
        for link in &flow.predecessors[blocks[w]] {
            let mut v = number[link.from];
            while v > w && ancestor[v] > w {
                path.push(v);
                v = ancestor[v];
            }
            while let Some(below) = path.pop() {
                (least[below], ancestor[below]) = (least[below].min(least[v]), ancestor[v]);
                v = below;
            }
            semi[w] = semi[w].min(least[v]);
        }
        least[w] = semi[w];
    }

    let mut parent = flow.table(BlockIndex::ENTRY);
    for w in 1..blocks.len() {
        while dominator[w] > semi[w] {
            dominator[w] = dominator[dominator[w]];
        }
        parent[blocks[w]] = blocks[dominator[w]];
    }
    parent
}
