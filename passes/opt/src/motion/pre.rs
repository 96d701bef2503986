//! Partial redundancy elimination.
//!
//! ```text
//! .left:                          .left:
//!   a = mul x, y                    a = mul x, y
//!   jump .join                      jump .join(a)
//! .right:                   =>    .right:
//!   jump .join                      b.1 = mul x, y
//! .join:                            jump .join(b.1)
//!   b = mul x, y                  .join(b):
//! ```
//!
//! An instruction at a join moves up into the ways in that lack it, if another has it. No path gets
//! longer. Only a call is worth a new block on an edge.

use filo_ir::{Id, Item, List, Local};
use filo_pass::{Cx, FunctionPass, pass};
use filo_ssa::ssa::{Block, Edge, Inst, Jump};
use filo_ssa::{BlockIndex, Dominators, Effect, Flow, Link, Op, Ssa, Type};
use rustc_hash::FxHashMap;

use crate::analysis::{Definitions, Effects};
use crate::blocks::NewBlocks;
use crate::edit::{add_parameter, append, instructions};
use crate::gvn::canonical;

/// Joins of more ways than this, and more equal instructions than this, are not looked through.
const WIDTH: usize = 8;

/// Removes computations that some of the paths to them have already made.
#[pass(stage = Ssa, scope = function, builds(Jump))]
pub struct Pre;

impl FunctionPass for Pre {
    fn run(&self, f: &mut Cx<Self>) {
        for inst in complete(f, &Effects::default()) {
            f.remark(inst, |f| format!("`{}` was already known on some paths", f.show(inst)));
        }
    }
}

type Key = (Op, Type, List<Local>);

fn key(op: Op, ty: Type, mut args: List<Local>) -> Key {
    (canonical(op, &mut args), ty, args)
}

/// Returns the instructions that have become parameters.
pub fn complete(f: &mut Item<Ssa>, effects: &Effects) -> Vec<Id<Inst>> {
    split_edges_for_calls(f, effects);
    let (flow, dominators) = (f.analysis::<Flow>(), f.analysis::<Dominators>());
    let definitions = f.analysis::<Definitions>();
    let is_join = |block: BlockIndex| (2..=WIDTH).contains(&flow.predecessors[block].len());
    let is_candidate = |inst: &Inst| {
        inst.op != Op::Copy
            && !inst.args.is_empty()
            && matches!(effects.of(inst.op), Effect::Pure | Effect::MayTrap)
    };
    let (mut computed, mut moved) =
        (FxHashMap::<Key, List<(Local, BlockIndex)>>::default(), Vec::new());
    let mut is_passed = flow.table(false);
    for &block in &flow.order {
        let (id, links) = (flow.ids[block], &flow.predecessors[block]);
        let can_gain = is_join(block) && links.iter().all(|link| is_passed[link.from]);
        let mut is_quiet = true;
        let mut insts = f.field(id, Block::INSTS);
        insts.retain(|&mut id_of_inst| {
            let inst = f.get(id_of_inst);
            let effect = definitions.refine(effects.of(inst.op), &inst);
            let may_move = can_gain && (is_quiet || effect == Effect::Pure);
            let Some(dest) = inst.dest.filter(|_| is_candidate(&inst)) else {
                is_quiet &= matches!(effect, Effect::Pure | Effect::Observes);
                return true;
            };
            let ty = f.local_note(dest);
            // Each operand as a way in knows it.
            let translate = |link: &Link| -> Option<List<Local>> {
                let each = inst.args.iter().map(|&arg| {
                    match f.each(id, Block::PARAMS).position(|it| it == arg) {
                        Some(position) => f.nth(link.edge, Edge::ARGS, position),
                        None => (definitions.block(arg) != block).then_some(arg),
                    }
                });
                each.collect()
            };
            let ways = links.iter().filter(|_| may_move).map(|link| {
                let args = translate(link)?;
                let earlier = computed.get(&key(inst.op, ty, args.clone())).into_iter().flatten();
                let found = earlier
                    .rev()
                    .take(WIDTH)
                    .find(|(_, home)| dominators.dominates(*home, link.from));
                (found.is_some() || flow.successors[link.from].len() == 1)
                    .then(|| (*link, args, found.map(|it| it.0)))
            });
            let ways: List<_> = ways.collect::<Option<_>>().unwrap_or_default();
            computed.entry(key(inst.op, ty, inst.args.clone())).or_default().push((dest, block));
            if ways.iter().all(|(.., found)| found.is_none()) {
                is_quiet &= effect == Effect::Pure;
                return true;
            }
            let span = f.span(id_of_inst);
            let values = ways.into_iter().map(|(link, args, found)| {
                let value = found.unwrap_or_else(|| {
                    let value = f.fresh_local_like(dest);
                    let copy = f.at(span).add(Inst { dest: Some(value), op: inst.op, args });
                    append(f, flow.ids[link.from], [copy]);
                    value
                });
                (link, value)
            });
            let values: List<_> = values.collect();
            add_parameter(f, id, dest, values);
            moved.push(id_of_inst);
            false
        });
        f.set_field(id, Block::INSTS, insts);
        is_passed[block] = true;
    }
    moved
}

/// Gives each branch into a join a block of its own, if the join makes a pure call that is also made
/// elsewhere.
fn split_edges_for_calls(f: &mut Item<Ssa>, effects: &Effects) {
    let mut counts = FxHashMap::<_, usize>::default();
    let ops = instructions(f).map(|inst| f.field(inst, Inst::OP));
    for op in ops.filter(|&op| matches!(op, Op::Call(_)) && effects.of(op) != Effect::Acts) {
        *counts.entry(op).or_default() += 1;
    }
    counts.retain(|_, count| *count > 1);
    let flow = f.analysis::<Flow>();
    let mut new = NewBlocks::new(&flow);
    for join in
        flow.blocks().filter(|&block| !counts.is_empty() && flow.predecessors[block].len() > 1)
    {
        if f.each(flow.ids[join], Block::INSTS)
            .any(|inst| counts.contains_key(&f.field(inst, Inst::OP)))
        {
            for link in
                flow.predecessors[join].iter().filter(|link| flow.successors[link.from].len() > 1)
            {
                new.funnel(f, &[*link], link.from, "edge");
            }
        }
    }
    new.insert(f);
}
