//! Strength reduction of induction variables.
//!
//! ```text
//! .loop(i):                         .loop(i, cell):
//!   row = mul i, width                value = load cell
//!   index = add row, column     =>    …
//!   cell = offset grid, index         below = offset cell, width
//!   value = load cell                 jump .loop(next, below)
//! ```
//!
//! A value that is linear in the loop's induction variables becomes one itself, if its one step then
//! stands in for enough instructions.

use filo_ir::{Id, Item, List, Local, LocalMap};
use filo_pass::{Cx, FunctionPass, pass};
use filo_ssa::ssa::{Block, Inst, Jump};
use filo_ssa::{Binary, Op, Ssa};
use rustc_hash::FxHashMap;

use super::Nest;
use crate::analysis::Shape;
use crate::code::Code;
use crate::edit::{add_parameter, copy, use_counts};

/// The deepest expression to take apart.
const MAX_DEPTH: u32 = 6;

/// The most variables that one loop gains, as each wants a register.
const MAX_VARIABLES: usize = 16;

/// Computes multiples of a loop's counter, and addresses, by adding to their last values.
#[pass(stage = Ssa, scope = function, builds(Jump))]
pub struct StrengthReduce {
    /// The fewest instructions that a new variable must replace.
    #[default(2)]
    least: u32,
}

/// A value that changes by the same amount in each round.
#[derive(Clone)]
struct Linear {
    source: Source,
    depth: u32,
    /// The instructions that run only for its sake.
    cost: u32,
}

#[derive(Clone)]
enum Source {
    Variable { first: Local, op: Binary, step: Local },
    Inst(Op, List<Local>),
}

struct Reduction(FxHashMap<Local, Linear>);

impl FunctionPass for StrengthReduce {
    fn run(&self, f: &mut Cx<Self>) {
        let Some(nest) = Nest::of(f) else { return };
        let (uses, outputs) = (use_counts(f), nest.outputs(f));
        for shape in nest.innermost() {
            let (reduction, chosen) = self.choose(f, &nest, shape, &uses);
            for (inst, dest) in
                chosen.into_iter().filter(|(_, dest)| !outputs[shape.header].contains(dest))
            {
                f.remark(inst, |f| format!("`{}` became an induction variable", f.show(inst)));
                let (hint, ty, span) = (f.local_name(dest).base, f.local_note(dest), f.span(inst));
                let mut code = Code::new(f.at(span), &hint);
                let (first, Some(step)) =
                    (reduction.first(&mut code, dest), reduction.step(&mut code, dest))
                else {
                    continue;
                };
                code.append_to(nest.flow.ids[shape.entry.from]);
                let (param, mut code) = (f.fresh_local_like(dest), Code::new(f, &hint));
                let next = code.value(
                    ty,
                    if ty.pointee().is_some() { Op::Offset } else { Op::Binary(Binary::Add) },
                    &[param, step],
                );
                code.append_to(nest.flow.ids[shape.back.from]);
                add_parameter(
                    f,
                    nest.flow.ids[shape.header],
                    param,
                    [(shape.entry, first), (shape.back, next)],
                );
                f.set(inst, copy(dest, param));
            }
        }
    }
}

impl StrengthReduce {
    fn choose(
        &self,
        f: &Item<Ssa>,
        nest: &Nest,
        shape: Shape,
        uses: &LocalMap<u32>,
    ) -> (Reduction, Vec<(Id<Inst>, Local)>) {
        let is_fixed = |local| nest.is_invariant(shape, local) && nest.definitions.is_sure(local);
        let (mut linear, carried) = (FxHashMap::default(), shape.carried(f, &nest.flow));
        for variable in carried.iter().filter(|it| is_fixed(it.first)) {
            if let Some((op, step)) =
                variable.step(f, &nest.definitions).filter(|(_, step)| is_fixed(*step))
            {
                let source = Source::Variable { first: variable.first, op, step };
                linear.insert(variable.param, Linear { source, depth: 0, cost: 0 });
            }
        }
        let (mut found, mut inner_uses) = (Vec::new(), FxHashMap::<Local, u32>::default());
        let blocks = nest
            .blocks(shape)
            .iter()
            .filter(|&&block| nest.dominators.dominates(block, shape.back.from));
        for id in blocks.flat_map(|&block| f.each(nest.flow.ids[block], Block::INSTS)) {
            let Inst { dest: Some(dest), op, args } = f.get(id) else { continue };
            let parts: List<_> =
                args.iter().filter_map(|arg| Some((*arg, linear.get(arg)?))).collect();
            let suits = match op {
                Op::Binary(Binary::Add | Binary::Sub) | Op::Offset => !parts.is_empty(),
                Op::Binary(Binary::Mul) => parts.len() == 1,
                _ => false,
            };
            let depth = 1 + parts.iter().map(|(_, part)| part.depth).max().unwrap_or(0);
            if suits
                && depth <= MAX_DEPTH
                && args.iter().all(|&arg| is_fixed(arg) || linear.contains_key(&arg))
            {
                let cost = 1 + parts
                    .iter()
                    .filter(|(arg, _)| uses[*arg] == 1)
                    .map(|(_, part)| part.cost)
                    .sum::<u32>();
                drop(parts);
                args.iter().for_each(|&arg| *inner_uses.entry(arg).or_default() += 1);
                linear.insert(dest, Linear { source: Source::Inst(op, args), depth, cost });
                found.push((id, dest));
            }
        }
        found.retain(|(_, dest)| {
            let is_part = uses[*dest] == 1 && inner_uses.contains_key(dest);
            let is_step = carried.iter().any(|variable| variable.next == *dest);
            !is_part && !is_step && linear[dest].cost >= self.least
        });
        found.truncate(MAX_VARIABLES);
        (Reduction(linear), found)
    }
}

impl Reduction {
    /// Its value in the first round.
    fn first(&self, code: &mut Code<'_>, local: Local) -> Local {
        match self.0.get(&local).map(|linear| &linear.source) {
            None => local,
            Some(Source::Variable { first, .. }) => *first,
            Some(Source::Inst(op, args)) => {
                let args: List<_> = args.iter().map(|&arg| self.first(code, arg)).collect();
                code.value(code.f.local_note(local), *op, &args)
            }
        }
    }

    /// What it gains in each round, unless it is invariant.
    fn step(&self, code: &mut Code<'_>, local: Local) -> Option<Local> {
        let (op, steps) = match &self.0.get(&local)?.source {
            Source::Variable { op, step, .. } => (Op::Binary(*op), [None, Some(*step)]),
            Source::Inst(op @ Op::Binary(Binary::Mul), args) => {
                (*op, [0, 1].map(|at| self.step(code, args[at]).or(Some(args[at]))))
            }
            Source::Inst(op, args) => (*op, [0, 1].map(|at| self.step(code, args[at]))),
        };
        match (op, steps) {
            (Op::Binary(op), [Some(a), Some(b)]) => Some(code.binary(op, a, b)),
            (_, [Some(a), Some(b)]) => Some(code.binary(Binary::Add, a, b)),
            (Op::Binary(Binary::Sub), [None, Some(b)]) => {
                let zero = code.integer(code.f.local_note(b).scalar()?, 0);
                Some(code.binary(Binary::Sub, zero, b))
            }
            (_, [a, b]) => a.or(b),
        }
    }
}
