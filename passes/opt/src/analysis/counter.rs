//! The shape of a loop, and the induction variable that ends it.

use filo_ir::{Item, Local};
use filo_ssa::ssa::{Block, Branch, Edge, Inst};
use filo_ssa::{Binary, BlockIndex, Flow, Link, Loops, Op, Scalar, Ssa};

use super::Definitions;

/// A loop with one way in and one way round.
#[derive(Clone, Copy)]
pub struct Shape {
    pub header: BlockIndex,
    pub entry: Link,
    pub back: Link,
}

/// A parameter of a header, with its first value and its value in the next round.
#[derive(Clone, Copy)]
pub struct Carried {
    pub param: Local,
    pub first: Local,
    pub next: Local,
}

impl Shape {
    pub fn of(flow: &Flow, loops: &Loops, header: BlockIndex) -> Option<Self> {
        let [a, b] = flow.predecessors[header][..] else { return None };
        let [entry, back] = if loops.contains(header, a.from) { [b, a] } else { [a, b] };
        loops.is_header(header).then_some(Self { header, entry, back })
    }

    pub fn carried(&self, f: &Item<Ssa>, flow: &Flow) -> Vec<Carried> {
        let values = f.each(self.entry.edge, Edge::ARGS).zip(f.each(self.back.edge, Edge::ARGS));
        let all = f.each(flow.ids[self.header], Block::PARAMS).zip(values);
        all.map(|(param, (first, next))| Carried { param, first, next }).collect()
    }
}

impl Carried {
    /// What is added or subtracted in each round, if that is all that happens to it.
    pub fn step(&self, f: &Item<Ssa>, definitions: &Definitions) -> Option<(Binary, Local)> {
        let Inst { op: Op::Binary(op), args, .. } = definitions.inst(f, self.next)? else {
            return None;
        };
        match (op, args[0], args[1]) {
            (Binary::Add | Binary::Sub, own, step) | (Binary::Add, step, own)
                if own == self.param =>
            {
                Some((op, step))
            }
            _ => None,
        }
    }
}

/// A signed variable with a constant step, which a loop's latch compares with a fixed bound.
pub struct Counter {
    pub variable: Carried,
    pub ty: Scalar,
    pub step: i128,
    /// Whether the test is of its next value, and not its present one.
    pub tests_next: bool,
    /// The loop goes round while this holds of the variable and the bound. It is `ne` with a step
    /// of one either way, or else an order that the step works against.
    pub test: Binary,
    pub bound: Local,
    pub exit: Link,
}

impl Counter {
    pub fn of(
        f: &Item<Ssa>,
        flow: &Flow,
        loops: &Loops,
        definitions: &Definitions,
        shape: Shape,
    ) -> Option<Self> {
        let Shape { header, back, .. } = shape;
        let Branch { test, then, .. } = f.get_as(f.field(flow.ids[back.from], Block::EXIT))?;
        let exit =
            *flow.successors[back.from].iter().find(|link| !loops.contains(header, link.to))?;
        let Inst { op: Op::Binary(compare), args, .. } = definitions.inst(f, test)? else {
            return None;
        };
        let compare = if then == back.edge { compare } else { compare.negated()? };
        let ty = f.local_note(args[0]).scalar().filter(|ty| ty.is_signed())?;
        let readings = [(compare, args[0], args[1]), (compare.swapped()?, args[1], args[0])];
        let variables = shape.carried(f, flow);
        readings.into_iter().find_map(|(test, tested, bound)| {
            let variable = *variables.iter().find(|it| tested == it.param || tested == it.next)?;
            let (op, step) = variable.step(f, definitions)?;
            let step = definitions.integer(step)? * if op == Binary::Sub { -1 } else { 1 };
            let approaches = match test {
                Binary::Lt | Binary::Le => step > 0,
                Binary::Gt | Binary::Ge => step < 0,
                Binary::Ne => step.abs() == 1,
                _ => false,
            };
            let is_fixed = !loops.contains(header, definitions.block(bound));
            let is_sure = definitions.is_sure(bound) && definitions.is_sure(variable.first);
            let tests_next = tested == variable.next;
            (approaches && is_fixed && is_sure).then_some(Self {
                variable,
                ty,
                step,
                tests_next,
                test,
                bound,
                exit,
            })
        })
    }

    /// The strict order in the direction that it counts.
    pub fn strict(&self) -> Binary {
        if self.step > 0 { Binary::Lt } else { Binary::Gt }
    }

    /// Whether the bound itself passes the test.
    pub fn is_inclusive(&self) -> bool {
        matches!(self.test, Binary::Le | Binary::Ge)
    }
}
