//! The limit on passes that copy code.

use filo_ir::{Id, Item, Program, Sort};
use filo_pass::Report;
use filo_ssa::ssa::{Block, Function, Inst};
use filo_ssa::{BlockIndex, Flow, Op, Ssa};

use crate::edit::{append, retain_instructions};

/// How much one run of a pass may add to a program: a share of its size, plus a few instructions.
#[derive(Clone, Copy, serde::Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Growth {
    percent: u16,
    plus: u16,
}

/// What is left of a [`Growth`], and where to say how it was spent.
pub struct Budget<'a, 'sources> {
    left: usize,
    report: &'a mut Report<'sources>,
}

impl Growth {
    pub fn of<'a, 's>(self, program: &Program<Ssa>, report: &'a mut Report<'s>) -> Budget<'a, 's> {
        let size: usize = program.items.iter().map(size).sum();
        Budget { left: size * usize::from(self.percent) / 100 + usize::from(self.plus), report }
    }

    /// Runs `work` on each function, out of one budget.
    pub fn share(
        self,
        program: &mut Program<Ssa>,
        report: &mut Report<'_>,
        mut work: impl FnMut(&mut Item<Ssa>, &mut Budget<'_, '_>),
    ) {
        let mut budget = self.of(program, report);
        for f in &mut program.items {
            gather_slots(f);
            work(f, &mut budget);
        }
    }
}

impl Budget<'_, '_> {
    /// Takes room for this many instructions, if there is that much.
    pub fn spend(&mut self, size: usize) -> bool {
        self.left.checked_sub(size).map(|left| self.left = left).is_some()
    }

    pub fn remark(
        &mut self,
        f: &Item<Ssa>,
        node: Id<impl Sort<Stage = Ssa>>,
        message: impl FnOnce() -> String,
    ) {
        self.report.remark(f.name, f.span(node), message);
    }
}

/// Moves every `slot` to the first block, which is never copied, as a copy would be another room.
fn gather_slots(f: &mut Item<Ssa>) {
    let is_slot = |f: &Item<Ssa>, inst| f.field(inst, Inst::OP) == Op::Slot;
    let (blocks, mut slots) = (f.field(f.root(), Function::BLOCKS), Vec::new());
    for &block in &blocks[1..] {
        let before = slots.len();
        slots.extend(f.each(block, Block::INSTS).filter(|&inst| is_slot(f, inst)));
        if slots.len() > before {
            retain_instructions(f, block, |f, inst| !is_slot(f, inst));
        }
    }
    append(f, blocks[0], slots);
}

/// The instructions of a block, counting its exit.
pub fn block_size(f: &Item<Ssa>, block: Id<Block>) -> usize {
    f.each(block, Block::INSTS).len() + 1
}

pub fn region_size(f: &Item<Ssa>, flow: &Flow, blocks: &[BlockIndex]) -> usize {
    blocks.iter().map(|&block| block_size(f, flow.ids[block])).sum()
}

pub fn size(f: &Item<Ssa>) -> usize {
    f.each(f.root(), Function::BLOCKS).map(|block| block_size(f, block)).sum()
}
