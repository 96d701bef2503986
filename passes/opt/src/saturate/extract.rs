//! Choosing how to compute each value, where its instruction stands.
//!
//! A way's cost is the instructions that must run only for its sake. An operand that is needed
//! anyway, or that is computed outside the current loop, is free. An instruction is replaced only by
//! something strictly cheaper, and never by something that could trap.

use filo_eqsat::{Class, Graph};
use filo_ir::{Id, List, Local, LocalMap};
use filo_pass::Cx;
use filo_ssa::ssa::{Block, Function, Inst};
use filo_ssa::{BlockIndex, Dominators, Effect, Flow, Op, Scalar};
use rustc_hash::FxHashMap;

use super::Saturate;
use super::operator::Operator;
use crate::Loops;
use crate::edit::use_counts;

/// How many levels of new instructions may stand in for one.
const MAX_DEPTH: u32 = 3;

/// How many of a class's nodes are considered.
const MAX_CHOICES: usize = 16;

pub fn improve(f: &mut Cx<Saturate>, graph: &Graph<Operator>, classes: &LocalMap<Option<Class>>) {
    let (flow, dominators, loops) =
        (f.analysis::<Flow>(), f.analysis::<Dominators>(), f.analysis::<Loops>());
    let mut extraction = Extraction {
        graph,
        classes,
        dominators: &dominators,
        loops: &loops,
        block: BlockIndex::ENTRY,
        insts: List::new(),
        holders: FxHashMap::default(),
        uses: use_counts(f),
        costs: LocalMap::default(),
        replacements: LocalMap::default(),
    };
    f.each(f.root(), Function::PARAMS)
        .for_each(|param| extraction.define(param, classes[param], 0));
    for &block in &dominators.preorder {
        extraction.block = block;
        f.each(flow.ids[block], Block::PARAMS)
            .for_each(|param| extraction.define(param, classes[param], 0));
        f.field(flow.ids[block], Block::INSTS)
            .into_iter()
            .for_each(|inst| extraction.instruction(f, inst));
        f.set_field(flow.ids[block], Block::INSTS, std::mem::take(&mut extraction.insts));
    }
    let root = f.root();
    f.replace_uses(root, |local| extraction.replacements[local].unwrap_or(local));
}

struct Extraction<'a> {
    graph: &'a Graph<Operator>,
    classes: &'a LocalMap<Option<Class>>,
    dominators: &'a Dominators,
    loops: &'a Loops,
    /// The block being rebuilt, and its instructions so far.
    block: BlockIndex,
    insts: List<Id<Inst>>,
    /// The latest local to hold each class, and its block.
    holders: FxHashMap<Class, (Local, BlockIndex)>,
    uses: LocalMap<u32>,
    /// What would be saved if a local were never computed, and the loop depth at which it is.
    costs: LocalMap<(u32, u32)>,
    replacements: LocalMap<Option<Local>>,
}

/// One way to compute a class.
struct Way<'a> {
    cost: u32,
    op: Op,
    gives: Scalar,
    operands: &'a [Class],
}

impl<'a> Extraction<'a> {
    fn instruction(&mut self, f: &mut Cx<Saturate>, inst: Id<Inst>) {
        let Inst { dest, op, args } = f.get(inst);
        let Some((dest, class)) = dest.and_then(|dest| Some((dest, self.classes[dest]?))) else {
            return self.insts.push(inst);
        };
        // Anything else stays even if its value is not used.
        let is_pure = op.effect() == Effect::Pure;
        if let Some(holder) = self.holder(class) {
            (self.replacements[dest], self.uses[holder]) =
                (Some(holder), self.uses[holder] + self.uses[dest]);
            if !matches!(op, Op::Const(_) | Op::Copy) {
                f.remark(inst, |f| {
                    format!("`{}` is the same as `{}`", f.show(inst), f.local_name(holder))
                });
            }
            return self.insts.extend((!is_pure).then_some(inst));
        }
        let operands = args.iter().map(|&arg| self.cost_of(self.replacements[arg].unwrap_or(arg)));
        let mut cost = if is_pure { operands.fold(1, u32::saturating_add) } else { 0 };
        if let Some(way) = self.cheapest(class, MAX_DEPTH).filter(|way| way.cost < cost) {
            let span = f.span(inst);
            let args = self.operands(f.at(span), &way, MAX_DEPTH, dest);
            let better = f.add(Inst { dest: Some(dest), op: way.op, args });
            f.remark(inst, |f| format!("`{}` becomes `{}`", f.show(inst), f.show(better)));
            self.insts.push(better);
            cost = way.cost;
        } else {
            self.insts.push(inst);
        }
        self.define(dest, Some(class), cost);
    }

    fn define(&mut self, local: Local, class: Option<Class>, cost: u32) {
        self.costs[local] = (cost, self.loops.depth[self.block]);
        if let Some(class) = class.filter(|&class| self.holder(class).is_none()) {
            self.holders.insert(self.graph.find(class), (local, self.block));
        }
    }

    /// A local that holds the class here.
    fn holder(&self, class: Class) -> Option<Local> {
        let &(local, home) = self.holders.get(&self.graph.find(class))?;
        self.dominators.dominates(home, self.block).then_some(local)
    }

    fn cost_of(&self, local: Local) -> u32 {
        let (cost, depth) = self.costs[local];
        if self.uses[local] > 1 || depth < self.loops.depth[self.block] { 0 } else { cost }
    }

    fn cheapest(&self, class: Class, depth: u32) -> Option<Way<'a>> {
        let below = depth.checked_sub(1)?;
        let way = |(operator, operands): (Operator, &'a [Class])| {
            let Operator::Typed { op, gives, .. } = operator else { return None };
            let price = |operand| {
                self.holder(operand)
                    .map(|local| self.cost_of(local))
                    .or_else(|| Some(self.cheapest(operand, below)?.cost))
            };
            let cost = (op.effect() == Effect::Pure).then_some(1u32)?;
            let cost = operands
                .iter()
                .try_fold(cost, |cost, &operand| Some(cost.saturating_add(price(operand)?)))?;
            Some(Way { cost, op, gives, operands })
        };
        match self.graph.constant(class) {
            Some(constant) => way((constant, &[])),
            None => {
                self.graph.nodes(class).take(MAX_CHOICES).filter_map(way).min_by_key(|way| way.cost)
            }
        }
    }

    /// Locals for a way's operands, adding the instructions that they need, named after `result`.
    fn operands(
        &mut self,
        f: &mut Cx<Saturate>,
        way: &Way<'_>,
        depth: u32,
        result: Local,
    ) -> List<Local> {
        let operands = way.operands.iter().map(|&class| {
            let local = self.holder(class).unwrap_or_else(|| {
                let way = self
                    .cheapest(class, depth - 1)
                    .expect("the way's cost included this operand's");
                let args = self.operands(f, &way, depth - 1, result);
                let hint = f.local_name(result).base;
                let dest = f.fresh_local(hint, way.gives.into());
                self.insts.push(f.add(Inst { dest: Some(dest), op: way.op, args }));
                self.define(dest, Some(class), way.cost);
                dest
            });
            self.uses[local] += 1;
            local
        });
        operands.collect()
    }
}
