//! Branches, and the ways out of a loop or a function.

use super::values::COMPARISONS;
use super::writer::Type::{Bool, Char, Int};
use super::writer::{Var, Writer};

impl Writer {
    /// A new test, or one that is already known and so may be invariant or decided.
    pub fn condition(&mut self) -> Var {
        let earlier = self.find(|each| each.ty == Bool).filter(|_| self.one_in(3));
        earlier.unwrap_or_else(|| self.expression(Bool))
    }

    pub fn when(&mut self, test: Var, then: impl FnOnce(&mut Self)) {
        let (taken, end) = (self.label(), self.label());
        self.branch(test, taken, end);
        self.place(taken);
        self.scoped(then);
        self.place(end);
    }

    pub fn unless(&mut self, test: Var, otherwise: impl FnOnce(&mut Self)) {
        let (skipped, end) = (self.label(), self.label());
        self.branch(test, end, skipped);
        self.place(skipped);
        self.scoped(otherwise);
        self.place(end);
    }

    /// Writes `arm` twice, as the two sides of a branch.
    pub fn either(&mut self, test: Var, mut arm: impl FnMut(&mut Self)) {
        let (then, otherwise, end) = (self.label(), self.label(), self.label());
        self.branch(test, then, otherwise);
        self.place(then);
        self.scoped(&mut arm);
        self.jump(end);
        self.place(otherwise);
        self.scoped(&mut arm);
        self.place(end);
    }

    fn branch_on(&mut self, test: Var) {
        match self.random.u8(..5) {
            0 => self.when(test, Self::block),
            1 => self.unless(test, Self::block),
            2 => self.either(test, Self::assignment),
            _ => self.either(test, Self::block),
        }
    }

    pub fn conditional(&mut self) {
        let test = self.condition();
        self.branch_on(test);
    }

    pub fn correlated_branches(&mut self) {
        match self.random.u8(..4) {
            0 => self.flag_then_test(),
            1 => self.defined_on_one_path(),
            _ => self.neighbouring_tests(),
        }
    }

    /// One branch sets a flag, on which the next one turns.
    fn flag_then_test(&mut self) {
        let (test, flag) = (self.condition(), self.variable(Bool));
        self.either(test, |writer| {
            writer.statement();
            let value = if writer.one_in(4) { writer.condition() } else { writer.constant(Bool) };
            writer.assign(flag, "id", &[value]);
        });
        self.branch_on(flag);
    }

    /// A variable is assigned under a test, and read later under the same test.
    fn defined_on_one_path(&mut self) {
        let (test, ty) = (self.expression(Bool), self.scalar_type());
        let partial = self.variable(ty);
        self.when(test, |writer| {
            let value = writer.expression(ty);
            writer.assign(partial, "id", &[value]);
        });
        self.statement();
        self.when(test, |writer| writer.keep(partial));
    }

    /// Two tests of one value against nearly the same bound, of which one may imply the other.
    fn neighbouring_tests(&mut self) {
        let (value, bound, other) = (self.operand(Int), self.integer(), self.operand(Int));
        let is_constant = self.random.bool();
        let test = |writer: &mut Self| {
            let (op, nudge) = (writer.pick(&COMPARISONS), writer.random.i64(-1..=1));
            let bound = match (is_constant, nudge) {
                (true, _) => writer.int(bound.wrapping_add(nudge)),
                (false, 0) => other,
                (false, _) => writer.with_constant("add", other, nudge),
            };
            let operands = if writer.one_in(4) { [bound, value] } else { [value, bound] };
            writer.apply(Bool, op, &operands)
        };
        let second = |writer: &mut Self| {
            let test = test(writer);
            writer.either(test, Self::assignment);
        };
        let first = test(self);
        if self.one_in(2) {
            self.either(first, second);
        } else {
            self.either(first, Self::assignment);
            second(self);
        }
    }

    /// An operation that is safe only under its test, and so must stay there.
    pub fn guarded_trap(&mut self) {
        let value = self.operand(Int);
        let keep = |ty, op, operands: &[Var], writer: &mut Self| {
            let result = writer.temporary(ty, op, operands);
            writer.keep(result);
        };
        match self.random.u8(..4) {
            0 => {
                let from = self.with_constant("ge", value, 32);
                let to = self.with_constant("lt", value, 0xD800);
                let is_valid = self.temporary(Bool, "and", &[from, to]);
                self.when(is_valid, |writer| keep(Char, "int2char", &[value], writer));
            }
            _ => {
                let (dividend, is_zero) = (self.operand(Int), self.with_constant("eq", value, 0));
                self.unless(is_zero, |writer| keep(Int, "div", &[dividend, value], writer));
            }
        }
    }

    /// A `break`, `continue` or `ret`, from any depth.
    pub fn early_exit(&mut self) {
        let exit = self.random.choice(&self.exits).copied().filter(|_| !self.one_in(5));
        let mut test = self.condition();
        if exit.is_none() {
            // Most runs should get past it.
            let (any, bound) = (self.operand(Int), self.random.i64(0..8));
            let rare = self.with_constant("eq", any, bound);
            test = self.temporary(Bool, "and", &[test, rare]);
        }
        self.when(test, |writer| {
            if writer.one_in(2) {
                writer.assignment();
            }
            match exit {
                Some(exit) => {
                    writer.free_from(exit.owned);
                    writer.jump(exit.label);
                }
                None => writer.leave(),
            }
            if writer.one_in(8) {
                writer.effect("nop", &[]);
                writer.assignment();
            }
        });
    }
}
