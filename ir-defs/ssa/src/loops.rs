//! The nest of natural loops.

use std::ops::Range;

use filo_ir::{Analysis, Aspects, Item, List};

use crate::{BlockIndex, DATA_FIELDS, Dominators, Flow, PerBlock, Ssa};

/// The natural loops of a function, each known by its header.
///
/// A *latch* is a block with an edge to one of its dominators, which makes that a *header*. A loop
/// is a header and all that reach one of its latches without passing it. A cycle with two entries
/// has no header, and does not count.
///
/// ```
/// # use filo_ir::{Program, SourceMap};
/// # use filo_ssa::{Flow, Loops, Ssa};
/// let text = "stage Ssa
///     @f(again: bool) {
///     .entry:  jump .outer
///     .outer:  jump .inner
///     .inner:  branch again, .inner, .latch
///     .latch:  branch again, .outer, .done
///     .done:   return
///     }";
/// # let sources = SourceMap::default();
/// # let f = &Program::<Ssa>::parse(&sources.add("", text), &sources).unwrap().items[0];
/// let [_, outer, inner, latch, done] = f.analysis::<Flow>().order[..] else { panic!() };
/// let loops = f.analysis::<Loops>();
/// assert_eq!(loops.blocks(outer), [outer, inner, latch]);
/// assert_eq!((loops.depth[inner], loops.parent(inner)), (2, Some(outer)));
/// assert_eq!((loops.innermost(latch), loops.innermost(done)), (Some(outer), None));
/// ```
#[derive(Debug)]
pub struct Loops {
    /// How many loops each block is in.
    pub depth: PerBlock<u32>,
    /// The headers in reverse postorder, so that a loop comes before those inside it.
    pub headers: Vec<BlockIndex>,
    /// The latches of each header. Other blocks have none.
    pub latches: PerBlock<List<BlockIndex>>,
    /// The header of the nearest loop around each block, not counting a header's own loop.
    enclosing: PerBlock<Option<BlockIndex>>,
    /// The reachable blocks, with those of each loop together.
    nested: Vec<BlockIndex>,
    /// Where each block is in `nested`, and for a header its whole loop.
    extent: PerBlock<Range<u32>>,
}

impl Loops {
    /// Whether a loop starts at this block.
    pub fn is_header(&self, block: BlockIndex) -> bool {
        !self.latches[block].is_empty()
    }

    /// The header of the smallest loop that holds this block.
    pub fn innermost(&self, block: BlockIndex) -> Option<BlockIndex> {
        if self.is_header(block) { Some(block) } else { self.enclosing[block] }
    }

    /// The header of the next loop out from the smallest that holds this block.
    pub fn parent(&self, block: BlockIndex) -> Option<BlockIndex> {
        self.enclosing[self.innermost(block)?]
    }

    /// Whether `header` has a loop, and `block` is in it at any depth.
    pub fn contains(&self, header: BlockIndex, block: BlockIndex) -> bool {
        self.is_header(header) && self.extent[header].contains(&self.extent[block].start)
    }

    /// The blocks of the loop at `header`, if there is one. Each comes after its dominators.
    pub fn blocks(&self, header: BlockIndex) -> &[BlockIndex] {
        let Range { start, end } = self.extent[header];
        if self.is_header(header) { &self.nested[start as usize..end as usize] } else { &[] }
    }
}

impl Analysis for Loops {
    type Stage = Ssa;
    const IGNORES: Aspects = DATA_FIELDS;

    fn compute(f: &Item<Ssa>) -> Self {
        let (flow, dominators) = (f.analysis::<Flow>(), f.analysis::<Dominators>());
        let sources = |block| flow.predecessors[block].iter().map(|link| link.from);
        let (mut latches, mut size) = (flow.table(List::new()), flow.table(1));
        let mut enclosing = flow.table(None);
        let mut shortcut = enclosing.clone();
        // Inner loops come first, and each is then passed over as if it were one block.
        for &header in flow.order.iter().rev() {
            latches[header].extend(sources(header).filter(|&at| dominators.dominates(header, at)));
            latches[header].dedup();
            let mut pending = latches[header].clone();
            while let Some(block) = pending.pop() {
                let block = outermost(block, &mut shortcut);
                if block != header {
                    (enclosing[block], shortcut[block]) = (Some(header), Some(header));
                    size[header] += size[block];
                    pending.extend(sources(block));
                }
            }
        }

        let (mut depth, mut headers) = (flow.table(0), Vec::new());
        let (mut nested, mut extent) = (flow.order.clone(), flow.table(u32::MAX..u32::MAX));
        let mut outside_end = 0;
        for &block in &flow.order {
            let is_header = !latches[block].is_empty();
            headers.extend(is_header.then_some(block));
            depth[block] = enclosing[block].map_or(0, |outer| depth[outer]) + u32::from(is_header);
            // A header's extent grows as the blocks and loops directly inside it take their room.
            let end = enclosing[block].map_or(&mut outside_end, |outer| &mut extent[outer].end);
            let start = std::mem::replace(end, *end + size[block]);
            (nested[start as usize], extent[block]) = (block, start..start + 1);
        }
        Self { depth, headers, latches, enclosing, nested, extent }
    }
}

/// The header of the largest loop found so far around `block`, or the block itself.
fn outermost(mut block: BlockIndex, shortcut: &mut PerBlock<Option<BlockIndex>>) -> BlockIndex {
    while let Some(header) = shortcut[block] {
        shortcut[block] = shortcut[header].or(Some(header));
        block = header;
    }
    block
}
