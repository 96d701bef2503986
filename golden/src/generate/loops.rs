//! Counted loops, and cycles that are not loops.

use super::values::COMPARISONS;
use super::writer::Type::{Bool, Int};
use super::writer::{Fact, Label, Var, Writer};

/// The least that one trip round a loop is taken to cost.
const TRIP_COST: u64 = 15;

/// How a loop counts.
#[derive(Clone, Copy)]
pub struct Counting {
    step: i64,
    comparison: &'static str,
    /// Whether the loop goes on while the comparison is false.
    is_negated: bool,
    /// Whether the test follows the step, so that there is at least one trip.
    tests_last: bool,
}

impl Counting {
    /// As in `for counter in start..bound`.
    pub const UP: Self = Self { step: 1, comparison: "lt", is_negated: false, tests_last: false };

    /// The number of trips, if it is at most `limit`. The counter may wrap on the way.
    fn trips(self, start: i64, bound: i64, limit: u64) -> Option<u64> {
        (u64::from(self.tests_last)..=limit).find(|&trips| {
            let counter = start.wrapping_add(self.step.wrapping_mul(trips as i64));
            self.is_negated
                == match self.comparison {
                    "eq" => counter == bound,
                    "lt" => counter < bound,
                    "gt" => counter > bound,
                    "le" => counter <= bound,
                    _ => counter >= bound,
                }
        })
    }
}

fn mirrored(comparison: &str) -> &str {
    match comparison {
        "lt" => "gt",
        "gt" => "lt",
        "le" => "ge",
        "ge" => "le",
        symmetric => symmetric,
    }
}

/// A loop's counting, its first value and bound, and the most trips that it makes.
type Range = (Counting, [Var; 2], u64);

impl Writer {
    pub fn counted_loop(&mut self) {
        let limit = self.affordable(TRIP_COST).min(self.pick(&[4, 9, 9, 20, 100]));
        if limit < 2 {
            return self.assignment();
        }
        let (counting, ends, trips) = loop {
            let range = match self.random.u8(..6) {
                0 => self.variable_bound(limit),
                1 => Some(self.variable_start(limit)),
                _ => self.known_ends(limit),
            };
            if let Some(range) = range {
                break range;
            }
        };
        let counter = self.variable(Int);
        self.count(counter, counting, ends, trips, |writer| {
            let (sums, statements) = writer.pick(&[(1, 0), (2, 0), (1, 1), (0, 2), (1, 2), (0, 3)]);
            (0..sums).for_each(|_| writer.induction(counter));
            (0..statements).for_each(|_| writer.statement());
        });
        if self.one_in(2) {
            self.keep(counter);
        }
    }

    fn counting(&mut self) -> Counting {
        let step = match self.random.u8(..8) {
            0..3 => 1,
            3..5 => -1,
            5..7 => self.pick(&[2, -2, 3, -3, 4, 7]),
            _ => self.integer(),
        };
        let comparison = self.pick(&COMPARISONS);
        Counting { step, comparison, is_negated: self.one_in(2), tests_last: self.one_in(3) }
    }

    /// Ends that are constants or arguments. Any counting will do that is seen to stop.
    fn known_ends(&mut self, limit: u64) -> Option<Range> {
        let counting = self.counting();
        let anchor = match self.find(|each| matches!(each.fact, Fact::Equals(_))) {
            Some(Var { fact: Fact::Equals(argument), .. }) if self.one_in(2) => argument,
            _ if self.one_in(3) => self.pick(&[i64::MIN, i64::MAX, i64::MIN + 3, i64::MAX - 3]),
            _ => self.integer(),
        };
        let distance = counting.step.wrapping_mul(self.random.i64(0..limit as i64));
        let distance = distance.wrapping_add(self.pick(&[0, 0, 1, -1]));
        let (start, bound) = match self.random.u8(..5) {
            0 | 1 => (anchor, anchor.wrapping_add(distance)),
            2 | 3 => (anchor.wrapping_sub(distance), anchor),
            _ => (anchor.wrapping_sub(distance), self.integer()),
        };
        let trips = counting.trips(start, bound, limit)?;
        // Half of all countings stop at once, which is too many.
        if trips < 2 && !self.one_in(8) {
            return None;
        }
        let ends = match self.random.u8(..3) {
            0 => [self.int(start), self.int(bound)],
            1 => [self.int(start), self.disguised(bound)],
            _ => [self.disguised(start), self.disguised(bound)],
        };
        Some((counting, ends, trips))
    }

    /// A small bound that differs from run to run, such as an outer loop's counter.
    fn variable_bound(&mut self, limit: u64) -> Option<Range> {
        let (counting, bounds) = (self.counting(), self.random.i64(2..10));
        let start = self.pick(&[0, 1, -1, bounds]);
        let trips = (0..bounds).map(|bound| counting.trips(start, bound, limit));
        let trips =
            trips.collect::<Option<Vec<_>>>()?.into_iter().max().filter(|&most| most > 1)?;
        Some((counting, [self.int(start), self.below(bounds)], trips))
    }

    /// From any value to a little beyond it, which may be a bound that has wrapped.
    fn variable_start(&mut self, limit: u64) -> Range {
        let (start, trips) = (self.operand(Int), self.random.u64(1..=limit));
        let (step, comparison, is_negated) = self.pick(&[
            (1, "lt", false),
            (1, "ge", true),
            (-1, "gt", false),
            (1, "eq", true),
            (-3, "eq", true),
        ]);
        let bound = self.with_constant("add", start, step * trips as i64);
        (Counting { step, comparison, is_negated, tests_last: false }, [start, bound], trips)
    }

    /// A loop that runs `body` at most `trips` times.
    pub fn count(
        &mut self,
        counter: Var,
        counting: Counting,
        [start, bound]: [Var; 2],
        trips: u64,
        body: impl FnOnce(&mut Self),
    ) {
        let [head, top, latch, end] = [(); 4].map(|()| self.label());
        let test = |writer: &mut Self| {
            let test = match writer.one_in(4) {
                true => writer.temporary(Bool, mirrored(counting.comparison), &[bound, counter]),
                false => writer.temporary(Bool, counting.comparison, &[counter, bound]),
            };
            match (counting.is_negated, writer.one_in(3)) {
                (false, _) => writer.branch(test, top, end),
                (true, false) => writer.branch(test, end, top),
                (true, true) => {
                    let negation = writer.temporary(Bool, "not", &[test]);
                    writer.branch(negation, top, end);
                }
            }
        };
        self.assign(counter, "id", &[start]);
        let (op, step) =
            self.pick(&[("add", counting.step), ("sub", counting.step.wrapping_neg())]);
        let step = if self.one_in(6) { self.disguised(step) } else { self.int(step) };
        if !counting.tests_last {
            self.place(head);
            test(self);
        }
        self.place(top);
        self.repeated(trips, &[latch, end], |writer| {
            writer.share(counter);
            body(writer);
        });
        self.place(latch);
        self.repeated(trips, &[], |writer| {
            writer.assign(counter, op, &[counter, step]);
            if counting.tests_last { test(writer) } else { writer.jump(head) }
        });
        self.place(end);
    }

    /// Adds to a variable a constant, the counter, a multiple or power of it, or another sum.
    fn induction(&mut self, counter: Var) {
        let Some(sum) = self.find(|each| each.is_mutable && each.ty == Int) else { return };
        let other = self.operand(Int);
        let term = match self.random.u8(..6) {
            0 => self.constant(Int),
            1 => other,
            2 => self.apply(Int, "mul", &[counter, other]),
            3 => self.apply(Int, "mul", &[counter, counter]),
            _ => counter,
        };
        let op = self.pick(&["add", "add", "add", "add", "sub", "mul"]);
        self.assign(sum, op, &[sum, term]);
    }

    /// Spends a unit of fuel, and goes to `end` if there was none.
    fn burn(&mut self, fuel: Var, end: Label) {
        let (one, onward) = (self.int(1), self.label());
        self.assign(fuel, "sub", &[fuel, one]);
        let is_spent = self.with_constant("lt", fuel, 0);
        self.branch(is_spent, end, onward);
        self.place(onward);
    }

    /// Blocks that branch to each other at random and are entered at two: irreducible flow.
    pub fn tangle(&mut self) {
        let trips = self.affordable(TRIP_COST).min(self.random.u64(3..12));
        let blocks: Vec<_> = (0..self.random.u8(2..5)).map(|_| self.label()).collect();
        let (end, fuel, test) = (self.label(), self.disguised(trips as i64), self.condition());
        let fuel = self.temporary(Int, "id", &[fuel]);
        self.branch(test, blocks[0], blocks[1]);
        for (index, &block) in blocks.iter().enumerate() {
            self.place(block);
            self.burn(fuel, end);
            let targets = [blocks[(index + 1) % blocks.len()], self.pick(&blocks)];
            self.repeated(trips, &[targets[1], end], Self::statement);
            self.scoped(|writer| {
                let test = writer.condition();
                writer.branch(test, targets[0], targets[1]);
            });
        }
        self.place(end);
    }

    /// A loop that switches on a state, which each case sets to a constant.
    pub fn state_machine(&mut self) {
        let trips = self.affordable(TRIP_COST).min(self.random.u64(3..12));
        let (states, head, end) = (self.random.i64(2..4), self.label(), self.label());
        let (fuel, first) = (self.disguised(trips as i64), self.below(states));
        let [fuel, state] = [fuel, first].map(|value| self.temporary(Int, "id", &[value]));
        self.place(head);
        self.burn(fuel, end);
        for case in 0..states {
            let is_current = self.with_constant("eq", state, case);
            self.when(is_current, |writer| {
                writer.repeated(trips, &[head, end], Self::statement);
                let next = writer.random.i64(0..=states);
                writer.assign(state, format_args!("const {next}"), &[]);
                writer.jump(head);
            });
        }
        self.place(end);
    }
}
