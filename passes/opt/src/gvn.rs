//! Global value numbering, over the dominator tree.
//!
//! ```text
//! a = add x, y                a = add x, y
//! b = copy y            =>    print a
//! c = add b, x
//! print c
//! ```
//!
//! Copies go too, as do an `extract` from a `pack`, and a parameter that is given one value only,
//! or the same values as another. Memory is left alone, and no instruction moves.

use filo_ir::{Id, Item, List, Local, LocalMap, NameId};
use filo_pass::{Cx, FunctionPass, pass};
use filo_ssa::ssa::{Block, Inst};
use filo_ssa::{BlockIndex, Dominators, Effect, Flow, Op, Ssa, Type};
use rustc_hash::FxHashMap;

use crate::analysis::Effects;
use crate::edit::{incoming, retain_parameters};

/// Replaces each value with an equal one that was computed earlier on every path.
#[pass(stage = Ssa, scope = function)]
pub struct Gvn;

/// The earlier local that stands for each redundant one.
#[derive(Default)]
struct Leaders(LocalMap<Option<Local>>);

impl Leaders {
    fn of(&self, local: Local) -> Local {
        self.0[local].unwrap_or(local)
    }
}

impl FunctionPass for Gvn {
    fn run(&self, f: &mut Cx<Self>) {
        for (inst, dest, earlier) in share(f, &Effects::default()) {
            f.remark(inst, |f| {
                format!("`{}` is the same as `{}`", f.local_name(dest), f.local_name(earlier))
            });
        }
    }
}

/// Returns each instruction that has gone, with its result and the local that stands for that.
pub fn share(f: &mut Item<Ssa>, effects: &Effects) -> Vec<(Id<Inst>, Local, Local)> {
    let (mut shared, mut packs) = (Vec::new(), FxHashMap::<Local, List<Local>>::default());
    let (flow, dominators) = (f.analysis::<Flow>(), f.analysis::<Dominators>());
    let mut leaders = Leaders::default();
    let mut computed = FxHashMap::<(Op, Type, List<Local>), (Local, BlockIndex)>::default();
    for &block in &dominators.preorder {
        number_parameters(f, &flow, block, &mut leaders);
        let mut insts = f.field(flow.ids[block], Block::INSTS);
        insts.retain(|&mut inst| {
            let Inst { dest: Some(dest), op, mut args } = f.get(inst) else { return true };
            args.iter_mut().for_each(|arg| *arg = leaders.of(*arg));
            if op == Op::Copy {
                leaders.0[dest] = Some(args[0]);
            } else if let Op::Extract(index) = op
                && let Some(members) = packs.get(&args[0])
            {
                leaders.0[dest] = Some(members[index as usize]);
            } else if let Effect::Pure | Effect::MayTrap = effects.of(op) {
                packs.extend((op == Op::Pack).then(|| (dest, args.clone())));
                let key = (canonical(op, &mut args), f.local_note(dest), args);
                let (earlier, home) = computed.entry(key).or_insert((dest, block));
                // In this order, a block that does not dominate the current one never will again.
                if !dominators.dominates(*home, block) {
                    (*earlier, *home) = (dest, block);
                } else if *earlier != dest {
                    leaders.0[dest] = Some(*earlier);
                    shared.push((inst, dest, *earlier));
                }
            }
            leaders.0[dest].is_none()
        });
        f.set_field(flow.ids[block], Block::INSTS, insts);
    }
    retain_parameters(f, |param| leaders.0[param].is_none());
    let root = f.root();
    f.replace_uses(root, |local| leaders.of(local));
    shared
}

fn number_parameters(f: &Item<Ssa>, flow: &Flow, block: BlockIndex, leaders: &mut Leaders) {
    let mut by_arguments = FxHashMap::default();
    for (position, param) in f.each(flow.ids[block], Block::PARAMS).enumerate() {
        let args: List<_> = incoming(f, flow, block, position).map(|arg| leaders.of(arg)).collect();
        let mut others = args.iter().copied().filter(|&arg| arg != param);
        let only = others.next().filter(|&first| others.all(|arg| arg == first));
        leaders.0[param] = only.or_else(|| {
            Some(*by_arguments.entry(args).or_insert(param)).filter(|&twin| twin != param)
        });
    }
}

/// Orders the operands where they can be swapped. Only the key is changed, so any order will do.
pub fn canonical(op: Op, args: &mut [Local]) -> Op {
    match (op, args) {
        (Op::Binary(binary), [a, b]) if a.index() > b.index() => {
            binary.swapped().map_or(op, |swapped| {
                std::mem::swap(a, b);
                Op::Binary(swapped)
            })
        }
        _ => op,
    }
}
