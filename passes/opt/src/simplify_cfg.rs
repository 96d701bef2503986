//! Control-flow simplification.
//!
//! ```text
//!   no = not yes
//!   branch no, .empty, .a           no = not yes
//! .empty:                           branch yes, .a, .c(x)
//!   jump .c(x)                =>  .a:
//! .a:                               print x
//!   jump .b                         return
//! .b:
//!   print x
//!   return
//! ```
//!
//! No instruction is copied or moved across a branch, and a loop of empty blocks stays a loop.

use filo_ir::{Id, Item, List, Local, LocalMap};
use filo_pass::{Cx, FunctionPass, pass};
use filo_ssa::ssa::{Block, Branch, Edge, Exit, Inst, Jump, Return};
use filo_ssa::{Flow, Op, Ssa, Unary};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::edit::{constants, exit_of, instructions, remove_unreachable, use_counts};

/// Bypasses empty blocks, folds trivial branches, and joins blocks that always run together.
#[pass(stage = Ssa, scope = function, builds(Jump, Branch, Return))]
pub struct SimplifyCfg;

impl FunctionPass for SimplifyCfg {
    fn run(&self, f: &mut Cx<Self>) {
        let before = f.analysis::<Flow>().order.len();
        bypass_empty_blocks(f);
        fold_branches(f);
        join_blocks(f);
        remove_unreachable(f);
        let after = f.analysis::<Flow>().order.len();
        if after < before {
            f.remark(f.root(), |_| format!("{before} blocks became {after}"));
        }
    }
}

fn bypass_empty_blocks(f: &mut Cx<SimplifyCfg>) {
    let (flow, uses) = (f.analysis::<Flow>(), use_counts(f));
    let mut is_empty = flow.table(false);
    for block in flow.blocks().filter(|&block| f.each(flow.ids[block], Block::INSTS).len() == 0) {
        // A parameter that a later block reads must still be given its value.
        let Block { params, exit, .. } = f.get(flow.ids[block]);
        let (own, mut used_here) = (params.iter().collect::<FxHashSet<_>>(), 0);
        f.for_each_use(exit, |local| used_here += u32::from(own.contains(&local)));
        is_empty[block] = used_here == params.iter().map(|&param| uses[param]).sum();
    }
    // Successors go first, so one step takes an edge to the end of a chain.
    for link in flow
        .order
        .iter()
        .rev()
        .flat_map(|&block| &flow.successors[block])
        .filter(|link| is_empty[link.to])
    {
        let target = flow.ids[link.to];
        let passed: FxHashMap<_, _> =
            f.each(target, Block::PARAMS).zip(f.each(link.edge, Edge::ARGS)).collect();
        let value_of = |local: Local| passed.get(&local).copied().unwrap_or(local);
        match exit_of(f, target) {
            Exit::Jump { to } if f.field(to, Edge::LABEL) != f.field(target, Block::LABEL) => {
                let Edge { label, args } = f.get(to);
                f.set(link.edge, Edge { label, args: args.into_iter().map(value_of).collect() });
            }
            Exit::Return { value } if flow.successors[link.from].len() == 1 => {
                f.set(
                    f.field(flow.ids[link.from], Block::EXIT),
                    Return { value: value.map(value_of) },
                );
            }
            _ => {}
        }
    }
}

fn fold_branches(f: &mut Cx<SimplifyCfg>) {
    let (constants, negated) = (constants(f), negations(f));
    let branches: Vec<_> = f.find::<Branch>(f.root()).collect();
    for (exit, Branch { test, then, otherwise }) in branches {
        if let Some(value) = constants[test] {
            f.set(exit, Jump { to: if value.is_true() { then } else { otherwise } });
        } else if f.get(then) == f.get(otherwise) {
            f.set(exit, Jump { to: then });
        } else if let Some(test) = negated[test] {
            f.set(exit, Branch { test, then: otherwise, otherwise: then });
        }
    }
}

/// What each result of `not` is the opposite of.
fn negations(f: &Item<Ssa>) -> LocalMap<Option<Local>> {
    let mut negated = LocalMap::default();
    for inst in instructions(f).filter(|&inst| f.field(inst, Inst::OP) == Op::Unary(Unary::Not)) {
        f.field(inst, Inst::DEST)
            .into_iter()
            .for_each(|dest| negated[dest] = f.nth(inst, Inst::ARGS, 0));
    }
    negated
}

/// Appends a block to the only one that leads to it, if that leads nowhere else.
fn join_blocks(f: &mut Item<Ssa>) {
    let flow = f.analysis::<Flow>();
    let mut is_joined = flow.table(false);
    let mut arguments = LocalMap::<Option<Local>>::default();
    let mut any_parameter = false;
    for &first in &flow.order {
        let (mut last, mut appended) = (first, List::<Id<Inst>>::new());
        while let [link] = flow.successors[last][..]
            && flow.predecessors[link.to].len() == 1
            && !std::mem::replace(&mut is_joined[link.to], true)
        {
            for (param, arg) in
                f.each(flow.ids[link.to], Block::PARAMS).zip(f.each(link.edge, Edge::ARGS))
            {
                (arguments[param], any_parameter) = (arguments[arg].or(Some(arg)), true);
            }
            appended.extend(f.each(flow.ids[link.to], Block::INSTS));
            last = link.to;
        }
        if last != first {
            let Block { label, params, mut insts, .. } = f.get(flow.ids[first]);
            insts.extend(appended);
            f.set(
                flow.ids[first],
                Block { label, params, insts, exit: f.field(flow.ids[last], Block::EXIT) },
            );
        }
    }
    if any_parameter {
        f.replace_uses(f.root(), |local| arguments[local].unwrap_or(local));
    }
}
