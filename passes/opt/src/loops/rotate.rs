//! Loop rotation.
//!
//! ```text
//!   jump .test(zero)                more.1 = lt zero, n
//! .test(i):                         branch more.1, .body(zero), .done
//!   more = lt i, n            =>  .body(i.1):
//!   branch more, .body, .done       jump .test(next)
//! .body:                          .test(i):
//!   jump .test(next)                more = lt i, n
//!                                   branch more, .body(i), .done
//! ```
//!
//! The test moves to the bottom, and a copy of it guards the way in. The body then runs at least
//! once, which `licm` needs to hoist loads and divisions, and the passes on counted loops expect.

use filo_ir::Program;
use filo_pass::{ProgramPass, Report, pass};
use filo_ssa::Ssa;
use filo_ssa::ssa::Jump;

use super::Nest;
use crate::blocks::NewBlocks;
use crate::growth::{Growth, block_size};

/// Turns loops that test first into loops that test last.
#[pass(stage = Ssa, scope = program, builds(Jump))]
pub struct Rotate {
    /// The largest header to copy, in instructions.
    #[default(12)]
    size: usize,
    /// How much the program may grow.
    #[default((percent: 15, plus: 10))]
    growth: Growth,
}

impl ProgramPass for Rotate {
    fn run(&self, program: &mut Program<Ssa>, report: &mut Report<'_>) {
        self.growth.share(program, report, |f, budget| {
            let Some(nest) = Nest::of(f) else { return };
            let mut new = NewBlocks::new(&nest.flow);
            for shape in nest.shapes() {
                let leaves = |block| {
                    nest.flow.successors[block]
                        .iter()
                        .any(|link| !nest.loops.contains(shape.header, link.to))
                };
                let (header, size) =
                    (nest.flow.ids[shape.header], block_size(f, nest.flow.ids[shape.header]));
                if leaves(shape.header)
                    && !leaves(shape.back.from)
                    && size <= self.size
                    && budget.spend(size - 1)
                {
                    budget.remark(f, header, || "this loop now tests last".into());
                    new.duplicate(f, shape.entry);
                }
            }
            new.insert_and_repair(f);
        });
    }
}
