//! The passes on loops.

pub mod canonicalise;
pub mod closed_forms;
pub mod delete;
pub mod flatten;
pub mod licm;
pub mod rotate;
pub mod strength_reduce;
pub mod unroll;
pub mod unswitch;

use std::sync::Arc;

use filo_ir::{Item, Local};
use filo_ssa::ssa::{Block, Inst};
use filo_ssa::{BlockIndex, Dominators, Flow, Link, Loops, Ssa};

use crate::analysis::{Counter, Definitions, Shape};

/// The analyses of a function whose loops are canonical.
pub struct Nest {
    pub flow: Arc<Flow>,
    pub dominators: Arc<Dominators>,
    pub loops: Arc<Loops>,
    pub definitions: Arc<Definitions>,
}

impl Nest {
    /// Makes a function's loops canonical, if it has any.
    pub fn of(f: &mut Item<Ssa>) -> Option<Self> {
        if f.analysis::<Loops>().headers.is_empty() {
            return None;
        }
        canonicalise::canonicalise(f);
        Some(Self {
            flow: f.analysis(),
            dominators: f.analysis(),
            loops: f.analysis(),
            definitions: f.analysis(),
        })
    }

    /// The loops, inner ones first.
    pub fn shapes(&self) -> impl Iterator<Item = Shape> {
        self.loops
            .headers
            .iter()
            .rev()
            .filter_map(|&header| Shape::of(&self.flow, &self.loops, header))
    }

    /// The loops with none inside them, the most deeply nested first.
    pub fn innermost(&self) -> Vec<Shape> {
        let mut has_inner = self.flow.table(false);
        self.loops
            .headers
            .iter()
            .filter_map(|&header| self.loops.parent(header))
            .for_each(|outer| has_inner[outer] = true);
        let mut shapes: Vec<_> = self.shapes().filter(|shape| !has_inner[shape.header]).collect();
        shapes
            .sort_by_key(|shape| (std::cmp::Reverse(self.loops.depth[shape.header]), shape.header));
        shapes
    }

    pub fn blocks(&self, shape: Shape) -> &[BlockIndex] {
        self.loops.blocks(shape.header)
    }

    pub fn instructions<'a>(
        &'a self,
        f: &'a Item<Ssa>,
        shape: Shape,
    ) -> impl Iterator<Item = Inst> {
        self.blocks(shape)
            .iter()
            .flat_map(|&block| f.each(self.flow.ids[block], Block::INSTS))
            .map(|inst| f.get(inst))
    }

    pub fn exits(&self, shape: Shape) -> impl Iterator<Item = Link> {
        let links = self.blocks(shape).iter().flat_map(|&block| &self.flow.successors[block]);
        links.copied().filter(move |link| !self.loops.contains(shape.header, link.to))
    }

    pub fn is_invariant(&self, shape: Shape, local: Local) -> bool {
        !self.loops.contains(shape.header, self.definitions.block(local))
    }

    pub fn counter(&self, f: &Item<Ssa>, shape: Shape) -> Option<Counter> {
        Counter::of(f, &self.flow, &self.loops, &self.definitions, shape)
    }

    /// By header, the locals that a loop's own blocks define and that are used beyond it.
    pub fn outputs(&self, f: &Item<Ssa>) -> filo_ssa::PerBlock<filo_ir::List<Local>> {
        let (mut outputs, mut is_listed) =
            (self.flow.table(filo_ir::List::new()), filo_ir::LocalMap::filled(false));
        for block in self.flow.blocks() {
            f.for_each_use(self.flow.ids[block], |local| {
                if let Some(header) = self.loops.innermost(self.definitions.block(local))
                    && !self.loops.contains(header, block)
                    && !std::mem::replace(&mut is_listed[local], true)
                {
                    outputs[header].push(local);
                }
            });
        }
        outputs
    }
}
