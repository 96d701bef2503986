//! Whole functions: plain, recursive and `@main`.

use super::Generated;
use super::calls::{Callee, Effects, Returns};
use super::writer::Type::{Bool, Float, Int, Pointer};
use super::writer::{Fact, Type, Var, Writer};

/// The scope of parameters. A table is given scope 0, so that no pointer lasts long enough to be
/// stored in it.
const PARAMS: u32 = 1;

/// A recursive function's first parameter is less than this, and falls with each call.
const LEVELS: i64 = 6;

impl Writer {
    /// One function, or two that call each other.
    pub fn functions(&mut self) {
        let effects = self.pick(&[Effects::Reads, Effects::Writes, Effects::Prints]);
        if self.one_in(3) {
            return self.recursive_functions(effects);
        }
        let params = self.params();
        let borrowed = params.iter().find(|each| each.cells() > 0 && !each.is_table());
        let returns = match (self.random.u8(..8), borrowed) {
            (0, _) => Returns::Allocation(Pointer(&Int), self.random.i64(1..6)),
            (1..4, Some(param)) => Returns::Part(param.ty),
            _ => self.scalar_or_nothing(effects),
        };
        let name = format!("f{}", self.callees.len());
        let callee = Callee { name, params, returns, effects, cost: 0 };
        let cost = self.function(&callee, |writer| {
            (0..writer.random.u8(..4)).for_each(|_| writer.statement());
            if writer.takes_a_risk() {
                let test = writer.condition();
                writer.when(test, Self::leave);
                writer.free_from(0);
            } else {
                writer.leave();
            }
        });
        self.callees.push(Callee { cost, ..callee });
    }

    fn scalar_or_nothing(&mut self, effects: Effects) -> Returns {
        match effects != Effects::Reads && self.one_in(3) {
            true => Returns::Nothing,
            false => Returns::Scalar(self.scalar_type()),
        }
    }

    fn param(&mut self, ty: Type, fact: Fact) -> Var {
        let param = Var { fact, is_mutable: fact == Fact::Nothing, ..self.variable(ty) };
        Var { depth: if param.is_table() { 0 } else { PARAMS }, ..param }
    }

    fn params(&mut self) -> Vec<Var> {
        let param = |writer: &mut Self| {
            let (ty, fact) = match writer.random.u8(..8) {
                0 | 1 => (writer.pointer_type(), Fact::Cells(writer.random.i64(1..5))),
                2 => (Int, Fact::Equals(writer.integer())),
                _ => (writer.scalar_type(), Fact::Nothing),
            };
            writer.param(ty, fact)
        };
        (0..self.pick(&[0, 1, 1, 2, 2, 3, 3, 4, 8])).map(|_| param(self)).collect()
    }

    /// Writes a function around `body`, and gives the cost of one call.
    fn function(&mut self, callee: &Callee, body: impl FnOnce(&mut Self)) -> u64 {
        self.line(format_args!("{callee} {{"));
        (self.effects, self.returns, self.cost) = (callee.effects, callee.returns, 0);
        (self.scope, self.depth) = (callee.params.clone(), PARAMS + 1);
        self.history.clear();
        let sum = self.operand(Int);
        self.mutable_copy(sum);
        body(self);
        self.owned.clear();
        self.line("}");
        self.cost
    }

    /// Returns from any depth.
    pub fn leave(&mut self) {
        if self.one_in(2) {
            self.print_state();
        }
        let result = match self.returns {
            Returns::Nothing => None,
            Returns::Scalar(ty) => Some(self.summary(ty)),
            Returns::Allocation(ty, cells) => Some(self.allocate(ty, cells)),
            Returns::Part(ty) => self.lasting_pointer(ty, 1, PARAMS),
        };
        self.free_from(0);
        self.effect("ret", result.as_slice());
    }

    /// A value that is likely to show what the function has done.
    fn summary(&mut self, ty: Type) -> Var {
        let mut assigned = || self.find(|each| each.is_mutable && each.ty == ty);
        match (assigned(), assigned()) {
            _ if self.one_in(8) => self.constant(ty),
            (Some(left), Some(right)) if ty == Int && left != right => {
                self.temporary(Int, "add", &[left, right])
            }
            (Some(variable), _) => variable,
            (None, _) => self.expression(ty),
        }
    }

    fn recursive_functions(&mut self, effects: Effects) {
        let returns =
            if self.one_in(2) { Returns::Scalar(Int) } else { self.scalar_or_nothing(effects) };
        let declare = |writer: &mut Self, index: usize| {
            let params = [vec![writer.param(Int, Fact::Below(LEVELS))], writer.params()].concat();
            let name = format!("f{}", writer.callees.len() + index);
            Callee { name, params, returns, effects, cost: 0 }
        };
        let group: Vec<_> = (0..self.pick(&[1, 1, 2])).map(|index| declare(self, index)).collect();
        let branches = self.pick(&[1, 1, 2]);
        let calls = (0..LEVELS as u32).map(|level| u64::pow(branches, level)).sum();
        let mut cost = 0;
        self.repeats = calls;
        for (index, callee) in group.iter().enumerate() {
            let (level, next) = (callee.params[0], &group[(index + 1) % group.len()]);
            cost = cost.max(self.function(callee, |writer| {
                let (op, bound) = writer.pick(&[("le", 0), ("eq", 0), ("lt", 1), ("lt", 2)]);
                let is_last = writer.with_constant(op, level, bound);
                writer.when(is_last, Self::leave);
                if writer.one_in(3) {
                    let test = writer.condition();
                    writer.when(test, |writer| writer.recurse(callee, level, branches));
                }
                writer.recurse(next, level, branches);
            }));
        }
        self.repeats = 1;
        self.callees.extend(group.into_iter().map(|callee| Callee { cost, ..callee }));
    }

    /// Returns by way of one recursive call or two, with perhaps an operation around them.
    fn recurse(&mut self, callee: &Callee, level: Var, branches: u64) {
        if !self.one_in(3) {
            self.block();
        }
        let call = |writer: &mut Self| {
            let mut operands = vec![writer.with_constant("sub", level, 1)];
            for &param in &callee.params[1..] {
                let is_passed_on = writer.scope.contains(&param) && writer.one_in(2);
                operands.push(if is_passed_on { param } else { writer.argument(param) });
            }
            let result = callee.returns.ty().map(|ty| writer.temporary(ty, callee.op(), &operands));
            if result.is_none() {
                writer.effect(callee.op(), &operands);
            }
            result
        };
        let mut other = match callee.returns {
            _ if branches > 1 => call(self),
            Returns::Scalar(ty) if !self.one_in(3) => Some(self.operand(ty)),
            _ => None,
        };
        let mut result = call(self);
        if self.one_in(6) {
            self.statement();
        }
        while let (Some(inner), Some(outer)) = (result, other) {
            let op = match inner.ty {
                Int => self.pick(&["add", "add", "mul", "mul", "sub"]),
                Float => self.pick(&["fadd", "fmul"]),
                Bool => self.pick(&["and", "or"]),
                _ => break,
            };
            let operands = self.pick(&[[inner, outer], [outer, inner]]);
            result = Some(self.temporary(inner.ty, op, &operands));
            other = self.one_in(4).then(|| self.operand(inner.ty));
        }
        self.free_from(0);
        self.effect("ret", result.as_slice());
    }

    /// Ends the program with a `@main` that runs `body` and prints its state.
    pub fn main(mut self, body: impl FnOnce(&mut Self)) -> Generated {
        let (mut params, mut arguments) = (Vec::new(), Vec::new());
        for _ in 0..2 {
            let (known, ty) = (self.integer(), self.scalar_type());
            params.extend([self.param(Int, Fact::Equals(known)), self.param(ty, Fact::Nothing)]);
            arguments.extend([known.to_string(), self.literal(ty)]);
        }
        let (returns, effects) = (Returns::Nothing, Effects::Prints);
        self.function(
            &Callee { name: "main".into(), params, returns, effects, cost: 0 },
            |writer| {
                (0..2).for_each(|_| writer.definition());
                body(writer);
                writer.print_state();
                writer.print_memory();
                writer.free_from(0);
            },
        );
        Generated { text: format!("# ARGS: {}\n{}", arguments.join(" "), self.text), arguments }
    }
}
