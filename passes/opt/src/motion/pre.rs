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
use filo_ssa::{Binary, BlockIndex, Dominators, Effect, Flow, Link, Op, Ssa, Type};
use rustc_hash::FxHashMap;

use crate::analysis::{Definitions, Effects};
use crate::blocks::NewBlocks;
use crate::code::Code;
use crate::edit::{add_parameter, instructions};
use crate::gvn::canonical;

/// Joins of more ways than this, and more equal instructions than this, are not looked through.
const WIDTH: usize = 8;

/// A join gets no more parameters than this.
const MAX_PARAMETERS: usize = 64;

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

/// An operand as a local plus a constant. Only a call's operands are taken apart so.
type Term = (Local, i64);

/// The results of each computation so far, with their blocks.
type Computed = FxHashMap<(Op, Type, List<Term>), List<(Local, BlockIndex)>>;

/// One way into a join: the operands as it knows them, and the result if it has that.
type Way = (Link, List<Term>, Option<Local>);

struct Search<'a> {
    flow: &'a Flow,
    dominators: &'a Dominators,
    definitions: &'a Definitions,
    computed: Computed,
}

/// Returns the instructions that have become parameters.
pub fn complete(f: &mut Item<Ssa>, effects: &Effects) -> Vec<Id<Inst>> {
    split_edges_for_calls(f, effects);
    let (flow, dominators) = (f.analysis::<Flow>(), f.analysis::<Dominators>());
    let definitions = f.analysis::<Definitions>();
    let mut search = Search {
        flow: &flow,
        dominators: &dominators,
        definitions: &definitions,
        computed: Computed::default(),
    };
    let mut moved = Vec::new();
    for &block in &flow.order {
        let (id, links) = (flow.ids[block], &flow.predecessors[block]);
        let is_join =
            (2..=WIDTH).contains(&links.len()) && !links.iter().any(|link| flow.goes_back(link));
        // Whether nothing so far in the block can be seen to happen.
        let mut is_quiet = true;
        let mut insts = f.field(id, Block::INSTS);
        insts.retain(|&mut old| {
            let inst = f.get(old);
            let effect = definitions.refine(effects.of(inst.op), &inst);
            let is_value = matches!(effect, Effect::Pure | Effect::MayTrap) && inst.op != Op::Copy;
            if let Some(dest) = inst.dest.filter(|_| is_value && !inst.args.is_empty()) {
                let (ty, terms) = (f.local_note(dest), search.terms(f, &inst));
                let may_move = is_join
                    && (is_quiet || effect == Effect::Pure)
                    && f.each(id, Block::PARAMS).len() < MAX_PARAMETERS;
                let ways = links
                    .iter()
                    .filter(|_| may_move)
                    .map(|&link| search.way(f, link, inst.op, ty, &terms));
                let ways: List<_> = ways.collect::<Option<_>>().unwrap_or_default();
                search.computed.entry(key(inst.op, ty, terms)).or_default().push((dest, block));
                if ways.iter().any(|(.., found)| found.is_some()) {
                    let span = f.span(old);
                    let values: List<_> = ways
                        .into_iter()
                        .map(|way| provide(f.at(span), &flow, way, inst.op, dest))
                        .collect();
                    add_parameter(f, id, dest, values);
                    moved.push(old);
                    return false;
                }
            }
            is_quiet &= matches!(effect, Effect::Pure | Effect::Observes);
            true
        });
        f.set_field(id, Block::INSTS, insts);
    }
    moved
}

fn key(op: Op, ty: Type, terms: List<Term>) -> (Op, Type, List<Term>) {
    let (mut args, offsets): (List<_>, List<_>) = terms.into_iter().unzip();
    (canonical(op, &mut args), ty, args.into_iter().zip(offsets).collect())
}

impl Search<'_> {
    fn term(&self, f: &Item<Ssa>, op: Op, local: Local) -> Term {
        if let Op::Call(_) = op { self.definitions.displaced(f, local) } else { (local, 0) }
    }

    fn terms(&self, f: &Item<Ssa>, inst: &Inst) -> List<Term> {
        inst.args.iter().map(|&arg| self.term(f, inst.op, arg)).collect()
    }

    /// How a computation stands on one way in, unless it neither is nor can be made there.
    fn way(&self, f: &Item<Ssa>, link: Link, op: Op, ty: Type, terms: &[Term]) -> Option<Way> {
        let before = terms.iter().map(|&(local, offset)| {
            let Some(position) =
                f.each(self.flow.ids[link.to], Block::PARAMS).position(|it| it == local)
            else {
                return (self.definitions.block(local) != link.to).then_some((local, offset));
            };
            let (base, more) = self.term(f, op, f.nth(link.edge, Edge::ARGS, position)?);
            Some((base, offset.wrapping_add(more)))
        });
        let terms: List<_> = before.collect::<Option<_>>()?;
        let earlier = self.computed.get(&key(op, ty, terms.clone())).into_iter().flatten();
        let found =
            earlier.rev().take(WIDTH).find(|(_, home)| self.dominators.dominates(*home, link.from));
        let has_room = self.flow.successors[link.from].len() == 1;
        (found.is_some() || has_room).then(|| (link, terms, found.map(|(local, _)| *local)))
    }
}

/// The result on one way in, which is computed there if it has not been.
fn provide(
    f: &mut Item<Ssa>,
    flow: &Flow,
    (link, terms, found): Way,
    op: Op,
    model: Local,
) -> (Link, Local) {
    let value = found.unwrap_or_else(|| {
        let (dest, mut code) = (f.fresh_local_like(model), Code::new(f, "operand"));
        let args = terms.into_iter().map(|(base, offset)| match code.f.local_note(base).scalar() {
            Some(ty) if offset != 0 => {
                let offset = code.integer(ty, offset.into());
                code.binary(Binary::Add, base, offset)
            }
            _ => base,
        });
        let args = args.collect();
        code.push(Inst { dest: Some(dest), op, args });
        code.append_to(flow.ids[link.from]);
        dest
    });
    (link, value)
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
