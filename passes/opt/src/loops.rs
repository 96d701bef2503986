//! How deeply each block is nested in loops.

use filo_ir::{Analysis, Aspects, Item};
use filo_ssa::{BlockIndex, DATA_FIELDS, Dominators, Flow, PerBlock, Ssa};

/// The natural loops of a function. A cycle with two entries has no header, and does not count.
#[derive(Debug)]
pub struct Loops {
    /// How many loops each block is in.
    pub depth: PerBlock<u32>,
}

impl Analysis for Loops {
    type Stage = Ssa;
    const IGNORES: Aspects = DATA_FIELDS;

    fn compute(f: &Item<Ssa>) -> Self {
        let (flow, dominators) = (f.analysis::<Flow>(), f.analysis::<Dominators>());
        // The header of the nearest loop around each block, not counting a header's own loop.
        let mut enclosing: PerBlock<Option<BlockIndex>> = flow.table(None);
        let mut shortcut = enclosing.clone();
        let mut is_header = flow.table(false);
        for &header in flow.order.iter().rev() {
            let sources = flow.predecessors[header].iter().map(|link| link.from);
            let mut pending: Vec<_> =
                sources.filter(|&from| dominators.dominates(header, from)).collect();
            is_header[header] = !pending.is_empty();
            while let Some(block) = pending.pop() {
                let block = outermost(block, &mut shortcut);
                if block != header {
                    (enclosing[block], shortcut[block]) = (Some(header), Some(header));
                    pending.extend(flow.predecessors[block].iter().map(|link| link.from));
                }
            }
        }
        let mut depth = flow.table(0);
        for &block in &flow.order {
            depth[block] =
                enclosing[block].map_or(0, |header| depth[header]) + u32::from(is_header[block]);
        }
        Self { depth }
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
