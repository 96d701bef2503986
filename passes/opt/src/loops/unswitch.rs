//! Loop unswitching.
//!
//! ```text
//!   jump .loop                      branch fast, .loop, .loop.1
//! .loop:                          .loop:
//!   branch fast, .a, .b       =>    jump .a
//!                                 .loop.1:
//!                                   jump .b.1
//! ```
//!
//! Each run takes one test out of each innermost loop.

use filo_ir::Program;
use filo_pass::{ProgramPass, Report, pass};
use filo_ssa::Ssa;
use filo_ssa::ssa::{Block, Branch, Jump};

use super::Nest;
use crate::blocks::{NewBlocks, decide, redirect};
use crate::growth::{Growth, region_size};

/// Copies a loop for each outcome of a test that is the same in every round.
#[pass(stage = Ssa, scope = program, builds(Jump, Branch))]
pub struct Unswitch {
    /// The largest loop to copy, in instructions.
    #[default(40)]
    size: usize,
    /// How much the program may grow.
    #[default((percent: 5, plus: 20))]
    growth: Growth,
}

impl ProgramPass for Unswitch {
    fn run(&self, program: &mut Program<Ssa>, report: &mut Report<'_>) {
        self.growth.share(program, report, |f, budget| {
            let Some(nest) = Nest::of(f) else { return };
            let (flow, mut new) = (&*nest.flow, NewBlocks::new(&nest.flow));
            for shape in nest.innermost() {
                let blocks = nest.blocks(shape);
                let fixed = blocks.iter().find_map(|&block| {
                    let Branch { test, .. } = f.get_as(f.field(flow.ids[block], Block::EXIT))?;
                    let is_open =
                        nest.definitions.is_sure(test) && nest.definitions.constant(test).is_none();
                    (is_open && nest.is_invariant(shape, test)).then_some((block, test))
                });
                let size = region_size(f, flow, blocks);
                let Some((block, test)) = fixed.filter(|_| size <= self.size && budget.spend(size))
                else {
                    continue;
                };
                budget.remark(f, flow.ids[shape.header], || {
                    format!("`{}` is now tested before this loop", f.local_name(test))
                });
                let copies = new.copy(f, blocks, shape.back.from);
                let otherwise = copies.edge(f, flow, flow.successors[block][1]);
                decide(f, copies.of(block), otherwise);
                decide(f, flow.ids[block], flow.successors[block][0].edge);
                let otherwise = f.copy(shape.entry.edge);
                redirect(f, otherwise, copies.of(shape.header));
                f.set(
                    f.field(flow.ids[shape.entry.from], Block::EXIT),
                    Branch { test, then: shape.entry.edge, otherwise },
                );
            }
            new.insert_and_repair(f);
        });
    }
}
