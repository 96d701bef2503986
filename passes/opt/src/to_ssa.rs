//! Cfg to pruned SSA.
//!
//! ```text
//!   x = const 0                 x = const 0
//!   fall                        jump .loop(x)
//! .loop:                  =>  .loop(x.1):
//!   x = add x, one              x.2 = add x.1, one
//!   jump .loop                  jump .loop(x.2)
//! ```
//!
//! A block gets a parameter for a variable only where definitions of it meet and it is live. Copies
//! are left for `gvn`. A variable that some path leaves unset starts as `undef`.

use std::collections::BinaryHeap;

use filo_ir::{Item, List, Local, LocalMap};
use filo_pass::{FunctionTranslation, Report, pass};
use filo_ssa::ssa::{Block, Edge, Function, Inst};
use filo_ssa::{BlockIndex, Cfg, Dominators, Flow, LiveSearch, Op, PerBlock, Ssa};

use crate::edit::{remove_unreachable, with_explicit_flow};

/// Gives every local one definition, with block parameters where values meet.
#[pass(from = Cfg, to = Ssa, scope = function)]
pub struct ToSsa;

impl FunctionTranslation for ToSsa {
    fn translate(&self, function: Item<Cfg>, (): &(), _: &mut Report<'_>) -> Option<Item<Ssa>> {
        Some(to_ssa(function))
    }
}

pub(crate) fn to_ssa(function: Item<Cfg>) -> Item<Ssa> {
    let mut f = with_explicit_flow(function);
    repair(&mut f);
    f
}

/// Restores SSA form. So a pass may copy blocks as they are, redirect edges and assign a local
/// twice, and call this when it has finished.
pub(crate) fn repair(f: &mut Item<Ssa>) {
    remove_unreachable(f);
    let (flow, dominators) = (f.analysis::<Flow>(), f.analysis::<Dominators>());
    let merged = merged_variables(f, &flow, &dominators);
    Renamer::default().rename(f, &flow, &dominators, &merged);
}

#[derive(Clone, Default)]
struct Variable {
    assigned_in: List<BlockIndex>,
    /// The blocks that read it before they assign it.
    read_in: List<BlockIndex>,
}

/// The variables that some block reads on entry, in the order first read so.
fn variables(f: &Item<Ssa>, flow: &Flow) -> Vec<(Local, Variable)> {
    let (mut table, mut order) = (LocalMap::<Variable>::default(), Vec::new());
    f.each(f.root(), Function::PARAMS)
        .for_each(|param| table[param].assigned_in.push(BlockIndex::ENTRY));
    for block in flow.blocks() {
        let mut read = |table: &mut LocalMap<Variable>, local| {
            let Variable { assigned_in, read_in } = &mut table[local];
            if assigned_in.last() != Some(&block) && read_in.last() != Some(&block) {
                order.extend(read_in.is_empty().then_some(local));
                read_in.push(block);
            }
        };
        f.each(flow.ids[block], Block::PARAMS)
            .for_each(|param| table[param].assigned_in.push(block));
        for inst in f.each(flow.ids[block], Block::INSTS) {
            f.each(inst, Inst::ARGS).for_each(|arg| read(&mut table, arg));
            if let Some(dest) = f
                .field(inst, Inst::DEST)
                .filter(|&dest| table[dest].assigned_in.last() != Some(&block))
            {
                table[dest].assigned_in.push(block);
            }
        }
        f.for_each_use(f.field(flow.ids[block], Block::EXIT), |local| read(&mut table, local));
    }
    order.into_iter().map(|local| (local, std::mem::take(&mut table[local]))).collect()
}

/// The variables that each block needs a parameter for.
///
/// This is Sreedhar and Gao's search of the dominator tree, kept to where the variable is live. It
/// builds no dominance frontiers, which are quadratic in the depth of a nest of loops.
fn merged_variables(f: &Item<Ssa>, flow: &Flow, dominators: &Dominators) -> PerBlock<List<Local>> {
    let mut depth = flow.table(0u32);
    flow.order[1..].iter().for_each(|&block| depth[block] = depth[dominators.parent[block]] + 1);
    let mut merged = flow.table(List::new());
    // Each holds the last variable for which it was true, so that none is ever cleared.
    let [mut assigns, mut is_searched] = [(); 2].map(|()| flow.table(None));
    let (mut live, mut pending) = (LiveSearch::new(flow), Vec::new());
    for (local, Variable { assigned_in, read_in }) in variables(f, flow) {
        let reaches_all =
            |home| read_in.iter().all(|&read| read != home && dominators.dominates(home, read));
        if matches!(assigned_in[..], [home] if reaches_all(home)) {
            continue;
        }
        assigned_in.iter().for_each(|&block| assigns[block] = Some(local));
        live.run(read_in, |block| assigns[block] == Some(local));
        let mut definitions: BinaryHeap<_> =
            assigned_in.into_iter().map(|block| (depth[block], block)).collect();
        while let Some((home_depth, home)) = definitions.pop() {
            pending.push(home);
            while let Some(block) = pending.pop() {
                if is_searched[block].replace(local) == Some(local) {
                    continue;
                }
                for join in flow.successors[block].iter().map(|link| link.to) {
                    let leaves_home = depth[join] <= home_depth;
                    if leaves_home && live.is_live_in(join) && merged[join].last() != Some(&local) {
                        merged[join].push(local);
                        definitions.push((depth[join], join));
                    }
                }
                pending.extend(
                    dominators.children[block]
                        .iter()
                        .copied()
                        .filter(|&child| live.is_live_in(child)),
                );
            }
        }
    }
    merged
}

#[derive(Default)]
struct Renamer {
    /// What each variable is called at this point of the walk.
    current: LocalMap<Option<Local>>,
    /// How to undo each definition, with the block that made it.
    shadowed: Vec<(BlockIndex, Local, Option<Local>)>,
    is_named: LocalMap<bool>,
    undefined: LocalMap<Option<Local>>,
    undefs: Vec<Local>,
}

impl Renamer {
    fn rename(
        mut self,
        f: &mut Item<Ssa>,
        flow: &Flow,
        dominators: &Dominators,
        merged: &PerBlock<List<Local>>,
    ) {
        for param in f.field(f.root(), Function::PARAMS) {
            self.define(f, param, BlockIndex::ENTRY);
        }
        for &block in &dominators.preorder {
            while let Some((_, variable, older)) =
                self.shadowed.pop_if(|(home, ..)| !dominators.dominates(*home, block))
            {
                self.current[variable] = older;
            }
            let Block { params, insts, exit, .. } = f.get(flow.ids[block]);
            let params = params
                .iter()
                .chain(&merged[block])
                .map(|&variable| self.define(f, variable, block))
                .collect();
            f.set_field(flow.ids[block], Block::PARAMS, params);
            for inst in insts {
                let Inst { dest, op, args } = f.get(inst);
                let new_args: List<_> = args.iter().map(|&arg| self.read(f, arg)).collect();
                let new_dest = dest.map(|dest| self.define(f, dest, block));
                let new_op = if op.is_copy() { Op::Copy } else { op };
                if (new_dest, new_op, &new_args) != (dest, op, &args) {
                    f.set(inst, Inst { dest: new_dest, op: new_op, args: new_args });
                }
            }
            for link in flow.successors[block].iter().filter(|link| !merged[link.to].is_empty()) {
                let args = f.each(link.edge, Edge::ARGS).chain(merged[link.to].iter().copied());
                f.set_field(link.edge, Edge::ARGS, args.collect());
            }
            let mut uses = List::new();
            f.for_each_use(exit, |variable| uses.push(variable));
            uses.into_iter().for_each(|variable| _ = self.read(f, variable));
            f.replace_uses(exit, |variable| {
                self.current[variable].or(self.undefined[variable]).unwrap_or(variable)
            });
        }
        let entry = flow.ids[BlockIndex::ENTRY];
        let span = f.span(entry);
        f.at(span);
        let undef = |dest| f.add(Inst { dest: Some(dest), op: Op::Undef, args: List::new() });
        let mut insts: List<_> = self.undefs.into_iter().map(undef).collect();
        insts.extend(f.each(entry, Block::INSTS));
        f.set_field(entry, Block::INSTS, insts);
    }

    /// The first definition of a variable keeps its name.
    fn define(&mut self, f: &mut Item<Ssa>, variable: Local, block: BlockIndex) -> Local {
        let local = if std::mem::replace(&mut self.is_named[variable], true) {
            f.fresh_local_like(variable)
        } else {
            variable
        };
        self.shadowed.push((block, variable, self.current[variable].replace(local)));
        local
    }

    fn read(&mut self, f: &mut Item<Ssa>, variable: Local) -> Local {
        self.current[variable].unwrap_or_else(|| {
            *self.undefined[variable]
                .get_or_insert_with(|| *self.undefs.push_mut(f.fresh_local_like(variable)))
        })
    }
}
