//! Dead store elimination.
//!
//! ```text
//! store p, x
//! store p, y          =>    store p, y
//! ```
//!
//! A store is dead if its block goes on to overwrite or free its place before anything may read it.
//! Memory that the function keeps to itself and never reads goes altogether.

use filo_ir::{Local, LocalMap};
use filo_pass::{Cx, FunctionPass, pass};
use filo_ssa::ssa::{Block, Function, Inst};
use filo_ssa::{Op, Ssa};

use crate::analysis::{Aliases, Place};
use crate::edit::instructions;

/// How many overwritten or freed places are remembered.
const MAX_PLACES: usize = 32;

/// Removes the stores whose values are never loaded.
#[pass(stage = Ssa, scope = function)]
pub struct DeadStores;

impl FunctionPass for DeadStores {
    fn run(&self, f: &mut Cx<Self>) {
        if !instructions(f).any(|inst| matches!(f.field(inst, Inst::OP), Op::Store | Op::Free)) {
            return;
        }
        let (aliases, mut is_read) = (f.analysis::<Aliases>(), LocalMap::filled(false));
        for Inst { op, args, .. } in instructions(f).map(|inst| f.get(inst)) {
            if let (Op::Load, &[from]) | (Op::Move, &[_, from]) = (op, &args[..]) {
                is_read[aliases.place(f, from).root] = true;
            }
        }
        let is_unread = |root| aliases.is_private(root) && !is_read[root];
        for block in f.field(f.root(), Function::BLOCKS) {
            let (mut overwritten, mut freed) = (Vec::<Place>::new(), Vec::<Local>::new());
            let mut insts = f.field(block, Block::INSTS);
            insts.reverse();
            insts.retain(|&mut id| {
                let inst = f.get(id);
                overwritten.retain(|place| !aliases.may_read(f, &inst, place));
                freed.retain(|&root| !aliases.may_read_within(f, &inst, root));
                let (Op::Store | Op::Move | Op::Free) = inst.op else {
                    return inst.dest.is_none_or(|dest| !is_unread(aliases.place(f, dest).root));
                };
                let place = aliases.place(f, inst.args[0]);
                let is_dead = is_unread(place.root)
                    || (inst.op != Op::Free
                        && (overwritten.contains(&place) || freed.contains(&place.root)));
                match inst.op {
                    _ if is_dead => f.remark(id, |f| format!("nothing can see `{}`", f.show(id))),
                    Op::Store if overwritten.len() < MAX_PLACES => overwritten.push(place),
                    Op::Free if freed.len() < MAX_PLACES => freed.push(place.root),
                    _ => {}
                }
                !is_dead
            });
            insts.reverse();
            f.set_field(block, Block::INSTS, insts);
        }
    }
}
