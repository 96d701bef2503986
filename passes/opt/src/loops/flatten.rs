//! Complete unrolling.
//!
//! ```text
//!   jump .loop(zero)                print zero
//! .loop(i):                         i.1 = add zero, one
//!   print i                   =>    print i.1
//!   next = add i, one               jump .done
//!   more = lt next, two
//!   branch more, .loop(next), .done
//! ```
//!
//! Only a counter with constant ends says how many rounds there are: a loop is never run to find
//! out. A copy is not charged for what will fold, so run `sccp` and `dce` next.

use filo_ir::{Item, Program};
use filo_pass::{ProgramPass, Report, pass};
use filo_ssa::ssa::Jump;
use filo_ssa::{Effect, Ssa, Value};
use rustc_hash::FxHashSet;

use super::Nest;
use crate::analysis::{Counter, Shape};
use crate::blocks::{NewBlocks, decide, redirect};
use crate::growth::{Growth, region_size};
use crate::to_ssa::repair;

/// However much of a round will fold, it is charged at least its size over this.
const MAX_DISCOUNT: usize = 3;

/// Replaces a counted loop of a few rounds with a copy of each.
#[pass(stage = Ssa, scope = program, builds(Jump))]
pub struct FlattenLoops {
    /// The most rounds.
    #[default(16)]
    rounds: u8,
    /// The most instructions that a loop may become.
    #[default(120)]
    size: usize,
    /// How much the program may grow.
    #[default((percent: 15, plus: 50))]
    growth: Growth,
}

impl ProgramPass for FlattenLoops {
    fn run(&self, program: &mut Program<Ssa>, report: &mut Report<'_>) {
        self.growth.share(program, report, |f, budget| {
            let Some(nest) = Nest::of(f) else { return };
            let (flow, mut new, mut is_changed) = (&*nest.flow, NewBlocks::new(&nest.flow), false);
            for shape in nest.innermost() {
                let Some(counter) = nest.counter(f, shape) else { continue };
                let Some(rounds) = rounds(&nest, &counter, self.rounds.into()) else { continue };
                let (blocks, size) = (
                    nest.blocks(shape),
                    rounds
                        * unfolded(f, &nest, shape, &counter)
                            .max(region_size(f, flow, nest.blocks(shape)) / MAX_DISCOUNT),
                );
                if size > self.size
                    || !budget.spend(size.saturating_sub(region_size(f, flow, blocks)))
                {
                    continue;
                }
                budget.remark(f, flow.ids[shape.header], || {
                    format!("this loop's {rounds} rounds became straight code")
                });
                let mut way_in = shape.entry.edge;
                for _ in 1..rounds {
                    let copies = new.copy(f, blocks, shape.entry.from);
                    redirect(f, way_in, copies.of(shape.header));
                    way_in = copies.edge(f, flow, shape.back);
                    decide(f, copies.of(shape.back.from), way_in);
                }
                redirect(f, way_in, flow.ids[shape.header]);
                decide(f, flow.ids[shape.back.from], counter.exit.edge);
                is_changed = true;
            }
            if new.insert(f) || is_changed {
                repair(f);
            }
        });
    }
}

/// How many rounds a counter allows, if that is known and at most `most`.
fn rounds(nest: &Nest, counter: &Counter, most: usize) -> Option<usize> {
    let (first, bound) = (
        nest.definitions.integer(counter.variable.first)?,
        nest.definitions.constant(counter.bound)?,
    );
    (1..=most).find(|&round| {
        let steps = round - usize::from(!counter.tests_next);
        let tested = Value::new(counter.ty, (first + steps as i128 * counter.step) as u64);
        counter.test.apply(tested, bound).is_ok_and(|goes_on| !goes_on.is_true())
    })
}

/// The size of a round once the counter is a constant, and all that depends on it alone.
fn unfolded(f: &Item<Ssa>, nest: &Nest, shape: Shape, counter: &Counter) -> usize {
    let mut folded = FxHashSet::from_iter([counter.variable.param]);
    let staying = nest.instructions(f, shape).filter(|inst| {
        let is_known = |&arg| folded.contains(&arg) || nest.definitions.constant(arg).is_some();
        let folds = matches!(inst.op.effect(), Effect::Pure | Effect::MayTrap)
            && inst.args.iter().all(is_known);
        folded.extend(inst.dest.filter(|_| folds));
        !folds
    });
    // One more for each exit, and the latch's stands for the counter's new constant.
    staying.count() + nest.blocks(shape).len()
}
