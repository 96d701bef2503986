//! Dead code elimination.
//!
//! ```text
//! .loop(i, unused):                 .loop(i):
//!   more = add unused, i      =>      print i
//!   print i                           jump .loop(i)
//!   jump .loop(i, more)
//! ```
//!
//! A value is live only if an effect or an exit needs it, so dead cycles go too. With `branches`, a
//! branch is live only if it decides what live code runs next. Cycles stay, as they may not end, and
//! so does a division unless its divisor is a constant other than zero.

use filo_ir::{Id, Item, Local, LocalMap};
use filo_pass::{Cx, FunctionPass, pass};
use filo_ssa::ssa::{Block, Exit, Inst, Jump};
use filo_ssa::{BlockIndex, Effect, Flow, PerBlock, Ssa};

use crate::analysis::Definitions;
use crate::blocks::decide;
use crate::edit::{incoming, remove_unreachable, retain_instructions, retain_parameters};

/// Live branches are found in rounds. After this many, all are taken to be live.
const MAX_ROUNDS: usize = 8;

/// Removes instructions, block parameters and branches that nothing needs.
#[pass(stage = Ssa, scope = function, builds(Jump))]
pub struct Dce {
    /// Whether to be aggressive, and take a branch to be dead until it is shown to matter.
    #[default(false)]
    branches: bool,
}

#[derive(Clone, Copy)]
enum Definition {
    Inst(BlockIndex, Id<Inst>),
    Param(BlockIndex, usize),
}

struct Marks<'a> {
    f: &'a Item<Ssa>,
    flow: &'a Flow,
    /// Whatever still has a definition here is dead so far.
    definitions: LocalMap<Option<Definition>>,
    /// The test of each branch that is dead so far.
    tests: PerBlock<Option<Local>>,
    /// Whether it matters that a block runs.
    matters: PerBlock<bool>,
    needed: Vec<Local>,
}

impl FunctionPass for Dce {
    fn run(&self, f: &mut Cx<Self>) {
        let (flow, known) = (f.analysis::<Flow>(), f.analysis::<Definitions>());
        let mut marks = Marks::new(f, &flow, &known);
        if !(self.branches && (0..MAX_ROUNDS).any(|_| marks.settle_branches())) {
            flow.blocks().for_each(|block| marks.keep_branch(block));
            marks.follow_values();
        }
        let Marks { definitions, tests, .. } = marks;

        let is_live = |local| definitions[local].is_none();
        let mut removed = 0;
        for block in flow.blocks() {
            retain_instructions(f, flow.ids[block], |f, inst| {
                let keep =
                    f.field(inst, Inst::DEST).map_or_else(|| must_run(f, inst, &known), is_live);
                removed += usize::from(!keep);
                keep
            });
        }
        retain_parameters(f, is_live);
        for block in flow.blocks().filter(|&block| tests[block].is_some()) {
            f.remark(f.field(flow.ids[block], Block::EXIT), |_| {
                "this branch decides nothing".into()
            });
            decide(f, flow.ids[block], flow.successors[block][0].edge);
        }
        if self.branches {
            remove_unreachable(f);
        }
        if removed > 0 {
            f.remark(f.root(), |_| {
                format!("removed {removed} dead instruction{}", if removed == 1 { "" } else { "s" })
            });
        }
    }
}

impl<'a> Marks<'a> {
    fn new(f: &'a Item<Ssa>, flow: &'a Flow, known: &Definitions) -> Self {
        let (tests, matters) = (flow.table(None), flow.table(false));
        let mut marks =
            Self { f, flow, definitions: LocalMap::default(), tests, matters, needed: Vec::new() };
        for block in flow.blocks() {
            for (position, param) in f.each(flow.ids[block], Block::PARAMS).enumerate() {
                marks.definitions[param] = Some(Definition::Param(block, position));
            }
            for inst in f.each(flow.ids[block], Block::INSTS) {
                if must_run(f, inst, known) {
                    marks.needed.extend(f.each(inst, Inst::ARGS));
                    marks.matters[block] = true;
                } else if let Some(dest) = f.field(inst, Inst::DEST) {
                    marks.definitions[dest] = Some(Definition::Inst(block, inst));
                }
            }
            let exit = f.field(flow.ids[block], Block::EXIT);
            match f.get(exit) {
                Exit::Branch { test, .. } => marks.tests[block] = Some(test),
                Exit::Jump { .. } => {}
                _ => f.for_each_use(exit, |local| marks.needed.push(local)),
            }
        }
        marks
    }

    fn keep_branch(&mut self, block: BlockIndex) {
        self.matters[block] = true;
        self.needed.extend(self.tests[block].take());
    }

    fn follow_values(&mut self) {
        let (f, flow) = (self.f, self.flow);
        while let Some(local) = self.needed.pop() {
            match self.definitions[local].take() {
                Some(Definition::Inst(block, inst)) => {
                    self.matters[block] = true;
                    self.needed.extend(f.each(inst, Inst::ARGS));
                }
                Some(Definition::Param(block, position)) => {
                    flow.predecessors[block].iter().for_each(|link| self.keep_branch(link.from));
                    self.needed.extend(incoming(f, flow, block, position));
                }
                None => {}
            }
        }
    }

    /// Keeps each branch whose ways lead first to different blocks that matter, or backwards. Says
    /// whether that needed no new test.
    fn settle_branches(&mut self) -> bool {
        self.follow_values();
        let (flow, mut next) = (self.flow, self.flow.table(None));
        for &block in flow.order.iter().rev() {
            let mut ways = flow.successors[block].iter().map(|link| next[link.to]);
            let only =
                ways.next().flatten().filter(|&first| ways.all(|other| other == Some(first)));
            if only.is_none() {
                self.keep_branch(block);
            }
            next[block] = only.filter(|_| !self.matters[block]).or(Some(block));
        }
        self.needed.is_empty()
    }
}

fn must_run(f: &Item<Ssa>, inst: Id<Inst>, known: &Definitions) -> bool {
    match f.field(inst, Inst::OP).effect() {
        Effect::Pure | Effect::Observes => false,
        Effect::MayTrap => known.refine(Effect::MayTrap, &f.get(inst)) == Effect::MayTrap,
        Effect::Acts => true,
    }
}
