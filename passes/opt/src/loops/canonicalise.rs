//! Loop canonicalisation.
//!
//! ```text
//!   branch go, .loop(a), .done          branch go, .before, .done
//! .loop(i):                       =>  .before:
//!   …                                   jump .loop(a)
//! ```
//!
//! Each loop gets a preheader, which is its only way in and leads nowhere else, and a single latch.
//! The other loop passes do this for themselves, and `simplify-cfg` removes what stays empty.

use filo_ir::{Item, List};
use filo_pass::{Cx, FunctionPass, pass};
use filo_ssa::ssa::Jump;
use filo_ssa::{Flow, Link, Loops, Ssa};

use crate::blocks::NewBlocks;

/// Gives each loop one way in and one way round.
#[pass(stage = Ssa, scope = function, builds(Jump))]
pub struct CanonicaliseLoops;

impl FunctionPass for CanonicaliseLoops {
    fn run(&self, f: &mut Cx<Self>) {
        if canonicalise(f) {
            f.remark(f.root(), |_| "its loops gained preheaders or latches".into());
        }
    }
}

/// Says whether that took any new block.
pub fn canonicalise(f: &mut Item<Ssa>) -> bool {
    let (flow, loops) = (f.analysis::<Flow>(), f.analysis::<Loops>());
    let mut new = NewBlocks::new(&flow);
    for &header in &loops.headers {
        let (backs, entries): (List<Link>, List<Link>) = flow.predecessors[header]
            .iter()
            .copied()
            .partition(|link| loops.contains(header, link.from));
        if !matches!(entries[..], [only] if flow.successors[only.from].len() == 1) {
            new.funnel(f, &entries, header.previous().unwrap_or(header), "before");
        }
        if let [_, .., last] = backs[..] {
            new.funnel(f, &backs, last.from, "latch");
        }
    }
    new.insert(f)
}
