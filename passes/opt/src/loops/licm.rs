//! Loop-invariant code motion.
//!
//! ```text
//!   jump .loop(zero)                area = mul w, h
//! .loop(i):                   =>    jump .loop(zero)
//!   area = mul w, h               .loop(i):
//! ```
//!
//! An instruction that may trap moves only if it would have run first, and a load only if it would
//! have run and nothing in the loop may write its place.

use filo_ir::{Id, Item, List, LocalMap};
use filo_pass::{Cx, FunctionPass, pass};
use filo_ssa::ssa::{Block, Inst, Jump};
use filo_ssa::{BlockIndex, Effect, Op, Ssa};

use super::Nest;
use crate::analysis::{Aliases, Effects, Shape};
use crate::edit::append;

/// No load leaves a loop that writes in more places than this.
const MAX_WRITES: usize = 64;

/// Moves what is the same in every round out of its loop.
#[pass(stage = Ssa, scope = function, builds(Jump))]
pub struct Licm {
    /// Whether to hoist pure instructions that only some rounds run.
    #[default(true)]
    speculate: bool,
}

impl FunctionPass for Licm {
    fn run(&self, f: &mut Cx<Self>) {
        for inst in hoist(f, &Effects::default(), self.speculate) {
            f.remark(inst, |f| format!("`{}` left its loop", f.show(inst)));
        }
    }
}

/// Returns the instructions that moved, once for each loop that they left.
pub fn hoist(f: &mut Item<Ssa>, effects: &Effects, speculate: bool) -> Vec<Id<Inst>> {
    let Some(nest) = Nest::of(f) else { return Vec::new() };
    let (aliases, mut all) = (f.analysis::<Aliases>(), Vec::new());
    let mut new_homes = LocalMap::<Option<BlockIndex>>::default();
    // What each loop writes, those inside it included, and its own blocks.
    let (mut writes, mut own) = (nest.flow.table(Vec::new()), nest.flow.table(List::new()));
    for &block in &nest.flow.order {
        let Some(header) = nest.loops.innermost(block) else { continue };
        own[header].push(block);
        let insts = f.each(nest.flow.ids[block], Block::INSTS).map(|inst| f.get(inst));
        writes[header].extend(
            insts.filter(|inst| Aliases::writes(inst.op) && effects.of(inst.op) == Effect::Acts),
        );
    }
    for shape in nest.shapes() {
        let mut writes_here = std::mem::take(&mut writes[shape.header]);
        writes_here.truncate(MAX_WRITES + 1);
        let certain = first_blocks(&nest, shape);
        let (mut hoisted, mut may_have_stopped, mut has_acted) = (Vec::new(), false, false);
        for &block in &own[shape.header] {
            let is_every_round = nest.dominators.dominates(block, shape.back.from);
            let mut insts = f.field(nest.flow.ids[block], Block::INSTS);
            insts.retain(|&mut id| {
                let inst = f.get(id);
                let effect = nest.definitions.refine(effects.of(inst.op), &inst);
                let home = |local| new_homes[local].unwrap_or(nest.definitions.block(local));
                let will_run = !may_have_stopped && certain.contains(&block);
                let is_unwritten = || {
                    let place = aliases.place(f, inst.args[0]);
                    writes_here.len() <= MAX_WRITES
                        && !writes_here.iter().any(|it| aliases.may_write(f, it, &place))
                };
                let moves =
                    inst.args.iter().all(|&arg| !nest.loops.contains(shape.header, home(arg)))
                        && match effect {
                            Effect::Pure if will_run => true,
                            Effect::Pure => {
                                (speculate || is_every_round)
                                    && inst.args.iter().all(|&arg| nest.definitions.is_sure(arg))
                            }
                            Effect::MayTrap => will_run && !has_acted,
                            _ => inst.op == Op::Load && will_run && is_unwritten(),
                        };
                if moves {
                    inst.dest.into_iter().for_each(|dest| new_homes[dest] = Some(shape.entry.from));
                    hoisted.push(id);
                } else {
                    let is_plain = matches!(
                        inst.op,
                        Op::Store
                            | Op::Move
                            | Op::Free
                            | Op::Print
                            | Op::Write
                            | Op::WriteText(_)
                            | Op::Load
                    );
                    may_have_stopped |= effect != Effect::Pure && !is_plain;
                    has_acted |= effect == Effect::Acts;
                }
                !moves
            });
            f.set_field(nest.flow.ids[block], Block::INSTS, insts);
        }
        append(f, nest.flow.ids[shape.entry.from], hoisted.iter().copied());
        all.append(&mut hoisted);
        if let Some(outer) = nest.loops.parent(shape.header) {
            writes[outer].append(&mut writes_here);
        }
    }
    all
}

/// The blocks that a loop is sure to run as it starts: its header, and those that follow unbranched.
fn first_blocks(nest: &Nest, shape: Shape) -> Vec<BlockIndex> {
    let next = |&block: &BlockIndex| match nest.flow.successors[block][..] {
        [only] if nest.flow.predecessors[only.to].len() == 1 => Some(only.to),
        _ => None,
    };
    std::iter::successors(Some(shape.header), next).take(8).collect()
}
