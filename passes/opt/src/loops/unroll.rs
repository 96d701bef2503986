//! Partial unrolling of counted loops.
//!
//! ```text
//! .loop(i):                         limit = sub n, one
//!   print i                       .loop.1(i):
//!   next = add i, one       =>      print i
//!   more = lt next, n               print (add i, one)
//!   branch more, .loop(next)        next = add i, two
//!                                   branch (lt next, limit), .loop.1(next), .rest
//! ```
//!
//! The copies run while a whole pass through them is sure to be needed, with one test. The loop
//! itself runs the rounds that are left, and all of them if the limit would wrap.

use filo_ir::{Item, List, Program, list};
use filo_pass::{ProgramPass, Report, pass};
use filo_ssa::ssa::{Block, Branch, Edge, Inst, Jump};
use filo_ssa::{Binary, Op, Ssa};

use super::Nest;
use crate::analysis::{Counter, Shape};
use crate::blocks::{NewBlocks, decide, redirect};
use crate::code::Code;
use crate::edit::copy;
use crate::growth::{Growth, region_size};

/// What guarding the copies takes.
const SETUP: usize = 10;

/// Longer steps than this are left alone, so that several of them cannot wrap.
const MAX_STEP: i128 = 1 << 4;

/// Copies the body of a counted loop, so that it tests its counter less often.
#[pass(stage = Ssa, scope = program, builds(Jump, Branch))]
pub struct Unroll {
    /// The most copies, up to 8.
    #[default(4)]
    times: u8,
    /// The most instructions that the copies of one loop may have.
    #[default(64)]
    size: usize,
    /// Whether to unroll where the number of rounds is unknown, which costs a short loop a few tests.
    #[default(true)]
    speculate: bool,
    /// How much the program may grow.
    #[default((percent: 15, plus: 40))]
    growth: Growth,
}

impl ProgramPass for Unroll {
    fn run(&self, program: &mut Program<Ssa>, report: &mut Report<'_>) {
        self.growth.share(program, report, |f, budget| {
            let Some(nest) = Nest::of(f) else { return };
            let mut new = NewBlocks::new(&nest.flow);
            for shape in nest.innermost() {
                let size = region_size(f, &nest.flow, nest.blocks(shape));
                let times = usize::from(self.times.min(8)).min(self.size / size);
                let Some(counter) = nest.counter(f, shape).filter(|it| it.step.abs() < MAX_STEP)
                else {
                    continue;
                };
                let ends = nest
                    .definitions
                    .integer(counter.variable.first)
                    .zip(nest.definitions.integer(counter.bound));
                let is_short = ends.map_or(!self.speculate, |(first, bound)| {
                    (bound - first) / counter.step < 2 * times as i128
                });
                if times > 1 && !is_short && budget.spend(times * size.saturating_sub(2) + SETUP) {
                    budget.remark(f, nest.flow.ids[shape.header], || {
                        format!("this loop now runs {times} rounds to a test")
                    });
                    unroll(f, &nest, &mut new, shape, &counter, times);
                }
            }
            new.insert_and_repair(f);
        });
    }
}

fn unroll(
    f: &mut Item<Ssa>,
    nest: &Nest,
    new: &mut NewBlocks<'_>,
    shape: Shape,
    counter: &Counter,
    times: usize,
) {
    let (flow, preheader, variable) =
        (&*nest.flow, nest.flow.ids[shape.entry.from], counter.variable);
    let test = if counter.is_inclusive() { counter.test } else { counter.strict() };
    let copies: Vec<_> =
        (0..times).map(|_| new.copy(f, nest.blocks(shape), shape.entry.from)).collect();
    let (first, last, span) =
        (copies[0].of(shape.header), &copies[times - 1], f.span(shape.back.edge));
    for pair in copies.windows(2) {
        let back = pair[0].edge(f, flow, shape.back);
        redirect(f, back, pair[1].of(shape.header));
        decide(f, pair[0].of(shape.back.from), back);
    }

    let mut code = Code::new(f.at(span), "limit");
    let [ahead, stride] =
        [times - 1, times].map(|rounds| code.integer(counter.ty, rounds as i128 * counter.step));
    let limit = code.binary(Binary::Sub, counter.bound, ahead);
    let (is_sound, has_room) = (
        code.binary(counter.strict(), limit, counter.bound),
        code.binary(test, variable.first, limit),
    );
    let enters = code.binary(Binary::And, is_sound, has_room);
    code.append_to(preheader);
    let then = f.copy(shape.entry.edge);
    redirect(f, then, first);
    f.set(
        f.field(preheader, Block::EXIT),
        Branch { test: enters, then, otherwise: shape.entry.edge },
    );

    // The last step is taken from the first copy's value, so that those between may fall out of use.
    let start = f.fresh_local_like(variable.param);
    let insts = std::iter::once(f.add(copy(start, variable.param)))
        .chain(f.field(first, Block::INSTS))
        .collect();
    f.set_field(first, Block::INSTS, insts);
    let steps = f.each(last.of(nest.definitions.block(variable.next)), Block::INSTS);
    for inst in
        steps.filter(|&inst| f.field(inst, Inst::DEST) == Some(variable.next)).collect::<List<_>>()
    {
        f.set(
            inst,
            Inst {
                dest: Some(variable.next),
                op: Op::Binary(Binary::Add),
                args: list![start, stride],
            },
        );
    }

    let (latch, back) = (last.of(shape.back.from), last.edge(f, flow, shape.back));
    let then = f.copy(back);
    redirect(f, then, first);
    redirect(f, back, flow.ids[shape.header]);
    let rest = new.add(f, shape.entry.from, "rest", List::new(), f.field(latch, Block::EXIT));
    let mut code = Code::new(f, "more");
    let more = code.binary(test, variable.next, limit);
    code.append_to(latch);
    let otherwise = f.add(Edge { label: f.field(rest, Block::LABEL), args: List::new() });
    let exit = f.add(Branch { test: more, then, otherwise });
    f.set_field(latch, Block::EXIT, exit);
}
