//! Ssa back to Cfg.
//!
//! ```text
//!   x = const 0                 x = const 0
//!   jump .loop(x)               fall
//! .loop(x.1):             =>  .loop:
//!   x.2 = add x.1, one          x = add x, one
//!   jump .loop(x.2)             jump .loop
//! ```
//!
//! A parameter and its arguments share one variable wherever their lives do not overlap. The rest
//! are copied on their edges.

mod coalesce;
mod lives;
mod moves;
mod undefined;

use filo_ir::{Id, Item, List, Local, LocalMap};
use filo_pass::{FunctionTranslation, Report, pass};
use filo_ssa::ssa::{Block, Edge, Function, Inst, Jump};
use filo_ssa::{Cfg, Flow, Link, Op, Ssa, Value};

use crate::edit::{append, constants, retain_instructions, use_counts, with_fall_through};
use coalesce::Variables;
use undefined::Undefined;

/// Turns block parameters into mutable locals, with as few copies as it can.
#[pass(from = Ssa, to = Cfg, scope = function)]
pub struct FromSsa;

/// A value that an edge passes for a parameter.
#[derive(Clone, Copy)]
struct Transfer {
    link: Link,
    param: Local,
    arg: Local,
}

impl FunctionTranslation for FromSsa {
    fn translate(&self, mut f: Item<Ssa>, (): &(), _: &mut Report<'_>) -> Option<Item<Cfg>> {
        let flow = f.analysis::<Flow>();
        let links = flow.blocks().flat_map(|block| &flow.successors[block]);
        let transfers = links.flat_map(|&link| {
            let pairs = f.each(flow.ids[link.to], Block::PARAMS).zip(f.each(link.edge, Edge::ARGS));
            pairs.map(move |(param, arg)| Transfer { link, param, arg })
        });
        let all: Vec<_> = transfers.collect();

        let undefined = Undefined::find(&f, &all);
        let mut transfers: Vec<_> =
            all.iter().copied().filter(|transfer| !undefined.is_undef(transfer.arg)).collect();
        let mut variables = Variables::coalesce(&f, &transfers);
        if !undefined.may_stay_unset(&transfers, &variables) {
            undefined.give_values(&mut f);
            (variables, transfers) = (Variables::coalesce(&f, &all), all);
        }

        let constants = constants(&f);
        rename(&mut f, &flow, &variables);
        copy_on_edges(&mut f, &flow, &transfers, &variables, &constants);
        if transfers.iter().any(|transfer| constants[transfer.arg].is_some()) {
            remove_unread_constants(&mut f);
        }
        undefined.remove_unused(&mut f);
        Some(with_fall_through(f))
    }
}

fn rename(f: &mut Item<Ssa>, flow: &Flow, variables: &Variables) {
    let params = f.each(f.root(), Function::PARAMS).map(|param| variables.of(param)).collect();
    f.set_field(f.root(), Function::PARAMS, params);
    for block in flow.blocks() {
        f.set_field(flow.ids[block], Block::PARAMS, List::new());
        flow.successors[block]
            .iter()
            .for_each(|link| f.set_field(link.edge, Edge::ARGS, List::new()));
        for inst in f.field(flow.ids[block], Block::INSTS) {
            f.set_field(inst, Inst::DEST, f.field(inst, Inst::DEST).map(|dest| variables.of(dest)));
        }
    }
    f.replace_uses(f.root(), |local| variables.of(local));
    for block in flow.blocks() {
        retain_instructions(f, flow.ids[block], |f, inst| {
            f.field(inst, Inst::OP) != Op::Copy
                || f.field(inst, Inst::DEST) != f.nth(inst, Inst::ARGS, 0)
        });
    }
}

fn copy_on_edges(
    f: &mut Item<Ssa>,
    flow: &Flow,
    transfers: &[Transfer],
    variables: &Variables,
    constants: &LocalMap<Option<Value>>,
) {
    let mut bridges = flow.table(List::<Id<Block>>::new());
    for on_edge in transfers.chunk_by(|a, b| a.link.edge == b.link.edge) {
        let Link { from, to, edge } = on_edge[0].link;
        let ends = |transfer: &Transfer| (variables.of(transfer.param), variables.of(transfer.arg));
        let varying = on_edge.iter().filter(|transfer| constants[transfer.arg].is_none());
        let span = f.span(edge);
        let mut copies = moves::in_sequence(f.at(span), varying.map(ends));
        // Making a constant again costs what copying it does, and may leave the first unread.
        for transfer in on_edge {
            if let (Some(value), (dest, source)) = (constants[transfer.arg], ends(transfer))
                && dest != source
            {
                copies.push(f.add(Inst {
                    dest: Some(dest),
                    op: Op::Const(value),
                    args: List::new(),
                }));
            }
        }
        if copies.is_empty() {
            continue;
        }
        if flow.successors[from].len() == 1 {
            append(f, flow.ids[from], copies);
        } else {
            let (label, onward) = (f.fresh_label("edge"), f.copy(edge));
            let exit = f.add(Jump { to: onward });
            f.set_field(edge, Edge::LABEL, label);
            // Just before its target, a bridge falls into it, unless another block already does.
            let previous =
                flow.predecessors[to].iter().find(|link| Some(link.from) == to.previous());
            let is_taken = previous.is_some_and(|link| flow.successors[link.from].len() == 1);
            let after = if is_taken { from } else { to.previous().unwrap_or(from) };
            bridges[after].push(f.add(Block { label, params: List::new(), insts: copies, exit }));
        }
    }
    let blocks = flow
        .blocks()
        .flat_map(|block| std::iter::once(flow.ids[block]).chain(bridges[block].iter().copied()));
    f.set_field(f.root(), Function::BLOCKS, blocks.collect());
}

fn remove_unread_constants(f: &mut Item<Ssa>) {
    let uses = use_counts(f);
    for block in f.field(f.root(), Function::BLOCKS) {
        retain_instructions(f, block, |f, inst| match f.get(inst) {
            Inst { dest: Some(dest), op: Op::Const(_), .. } => uses[dest] > 0,
            _ => true,
        });
    }
}
