//! Dead code elimination.
//!
//! ```text
//! .loop(i, unused):                 .loop(i):
//!   more = add unused, i      =>      print i
//!   print i                           jump .loop(i)
//!   jump .loop(i, more)
//! ```
//!
//! A value is live only if an effect or an exit needs it, so dead cycles go too. Branches stay, as
//! a loop may not end, and so does a division unless its divisor is a constant other than zero.

use filo_ir::{Id, Item, Local, LocalMap};
use filo_pass::{Cx, FunctionPass, pass};
use filo_ssa::ssa::{Block, Exit, Inst};
use filo_ssa::{BlockIndex, Effect, Flow, Op, Ssa, Value};

use crate::edit::{constants, exit_of, incoming, retain_instructions, retain_parameters};

/// Removes instructions and block parameters whose values nothing needs.
#[pass(stage = Ssa, scope = function)]
pub struct Dce;

#[derive(Clone, Copy)]
enum Definition {
    Inst(Id<Inst>),
    Param(BlockIndex, usize),
}

impl FunctionPass for Dce {
    fn run(&self, f: &mut Cx<Self>) {
        let (flow, constants) = (f.analysis::<Flow>(), constants(f));
        let mut definitions = LocalMap::filled(None);
        let mut needed: Vec<Local> = Vec::new();
        for block in flow.blocks() {
            for (position, param) in f.each(flow.ids[block], Block::PARAMS).enumerate() {
                definitions[param] = Some(Definition::Param(block, position));
            }
            for inst in f.each(flow.ids[block], Block::INSTS) {
                if must_run(f, inst, &constants) {
                    needed.extend(f.each(inst, Inst::ARGS));
                } else if let Some(dest) = f.field(inst, Inst::DEST) {
                    definitions[dest] = Some(Definition::Inst(inst));
                }
            }
            match exit_of(f, flow.ids[block]) {
                Exit::Branch { test, .. } => needed.push(test),
                Exit::Return { value } => needed.extend(value),
                Exit::TailCall { args, .. } => needed.extend(args),
                Exit::Jump { .. } | Exit::Trap { .. } => {}
            }
        }
        // Whatever still has a definition after this is dead.
        while let Some(local) = needed.pop() {
            match definitions[local].take() {
                Some(Definition::Inst(inst)) => needed.extend(f.each(inst, Inst::ARGS)),
                Some(Definition::Param(block, position)) => {
                    needed.extend(incoming(f, &flow, block, position))
                }
                None => {}
            }
        }

        let is_live = |local| definitions[local].is_none();
        let mut removed = 0;
        for block in flow.blocks() {
            retain_instructions(f, flow.ids[block], |f, inst| {
                let keep = f
                    .field(inst, Inst::DEST)
                    .map_or_else(|| must_run(f, inst, &constants), is_live);
                removed += usize::from(!keep);
                keep
            });
        }
        retain_parameters(f, is_live);
        if removed > 0 {
            f.remark(f.root(), |_| {
                format!("removed {removed} dead instruction{}", if removed == 1 { "" } else { "s" })
            });
        }
    }
}

fn must_run(f: &Item<Ssa>, inst: Id<Inst>, constants: &LocalMap<Option<Value>>) -> bool {
    let op = f.field(inst, Inst::OP);
    match op.effect() {
        Effect::Pure | Effect::Observes => false,
        Effect::MayTrap => {
            let divisor = f.nth(inst, Inst::ARGS, 1).and_then(|divisor| constants[divisor]);
            !matches!((op, divisor), (Op::Binary(_), Some(divisor)) if divisor.bits() != 0)
        }
        Effect::Acts => true,
    }
}
