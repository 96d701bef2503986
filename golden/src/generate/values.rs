//! Constants, arithmetic, assignments and printing.

use super::calls::Effects;
use super::writer::Type::{Bool, Char, Float, Int};
use super::writer::{Computation, Fact, Type, Var, Writer};

pub const COMPARISONS: [&str; 5] = ["eq", "lt", "gt", "le", "ge"];

const EDGES: [i64; 10] =
    [i64::MIN, i64::MAX, i64::MIN / 2, 1 << 62, 1 << 53, 1 << 32, 1 << 31, -(1 << 31), 256, 0xD800];

const FLOATS: [&str; 12] =
    ["0.0", "-0.0", "1.0", "-1.0", "2.0", "0.5", "0.1", "3.0", "-7.25", "1e16", "1e308", "5e-324"];

impl Writer {
    pub fn scalar_type(&mut self) -> Type {
        self.pick(&[Int, Int, Int, Int, Int, Int, Int, Bool, Bool, Float, Float, Char])
    }

    pub fn integer(&mut self) -> i64 {
        match self.random.u8(..12) {
            0..4 => self.random.i64(-1..=2),
            4..9 => self.random.i64(-4..=17),
            9..11 => self.pick(&EDGES).wrapping_add(self.random.i64(-2..=2) / 2),
            _ => self.random.i64(..) >> self.random.u8(..50),
        }
    }

    /// A value, spelt as on a command line.
    pub fn literal(&mut self, ty: Type) -> String {
        match ty {
            Bool => self.random.bool().to_string(),
            Float => self.pick(&FLOATS).to_owned(),
            Char => self.pick(&['a', 'b', 'Z', '0', '~', 'é', '中', '🦀']).to_string(),
            _ => self.integer().to_string(),
        }
    }

    pub fn int(&mut self, value: i64) -> Var {
        self.temporary(Int, format_args!("const {value}"), &[])
    }

    /// This value, as a constant or by way of an argument.
    pub fn disguised(&mut self, value: i64) -> Var {
        let argument = self.find(|each| matches!(each.fact, Fact::Equals(_)));
        match argument.filter(|_| !self.one_in(3)) {
            Some(argument) if argument.fact == Fact::Equals(value) => argument,
            Some(argument @ Var { fact: Fact::Equals(known), .. }) => {
                self.with_constant("add", argument, value.wrapping_sub(known))
            }
            _ => self.int(value),
        }
    }

    pub fn with_constant(&mut self, op: &str, left: Var, right: i64) -> Var {
        let right = self.int(right);
        self.temporary(if COMPARISONS.contains(&op) { Bool } else { Int }, op, &[left, right])
    }

    /// What is left after division, with the sign of the dividend.
    pub fn remainder(&mut self, dividend: Var, divisor: i64) -> Var {
        let quotient = self.with_constant("div", dividend, divisor);
        let multiple = self.with_constant("mul", quotient, divisor);
        self.temporary(Int, "sub", &[dividend, multiple])
    }

    /// Some value in `0..limit`.
    pub fn below(&mut self, limit: i64) -> Var {
        let index = self.find(|each| matches!(each.fact, Fact::Below(bound) if bound <= limit));
        let value = self.random.i64(0..limit);
        match (self.random.u8(..8), index) {
            (0..6, Some(index)) => index,
            (0 | 6, _) => self.disguised(value),
            (1, _) => {
                let any = self.operand(Int);
                let signed = self.remainder(any, limit);
                let positive = self.with_constant("add", signed, limit);
                self.remainder(positive, limit)
            }
            _ => self.int(value),
        }
    }

    pub fn constant(&mut self, ty: Type) -> Var {
        let (literal, quote) = (self.literal(ty), if ty == Char { "'" } else { "" });
        let constant = self.temporary(ty, format_args!("const {quote}{literal}{quote}"), &[]);
        self.share(constant)
    }

    /// A variable, or now and then a constant.
    pub fn operand(&mut self, ty: Type) -> Var {
        let found = self.find(|each| each.ty == ty).filter(|_| !self.one_in(6));
        found.unwrap_or_else(|| self.constant(ty))
    }

    /// An instruction that later statements may use or repeat.
    pub fn compute(&mut self, computation: Computation) -> Var {
        self.cost += self.repeats * computation.cost;
        let result = self.temporary(computation.ty, &computation.op, &computation.operands);
        self.history.push(computation);
        self.share(result)
    }

    pub fn apply(&mut self, ty: Type, op: &str, operands: &[Var]) -> Var {
        self.compute(Computation { ty, op: op.to_owned(), operands: operands.to_vec(), cost: 0 })
    }

    fn subexpression(&mut self, ty: Type) -> Var {
        if self.one_in(5) { self.expression(ty) } else { self.operand(ty) }
    }

    fn binary(&mut self, result: Type, op: &str, operands: Type) -> Var {
        let left = self.subexpression(operands);
        let right =
            if self.one_in(4) { self.constant(operands) } else { self.subexpression(operands) };
        self.apply(result, op, &[left, right])
    }

    fn unary(&mut self, result: Type, op: &str, operand: Type) -> Var {
        let operand = self.subexpression(operand);
        self.apply(result, op, &[operand])
    }

    /// A new value of a scalar type.
    pub fn expression(&mut self, ty: Type) -> Var {
        let comparison = self.pick(&COMPARISONS);
        match (ty, self.random.u8(..16)) {
            (Int, 0..6) => self.binary(Int, "add", Int),
            (Int, 6..9) => self.binary(Int, "sub", Int),
            (Int, 9..12) => self.binary(Int, "mul", Int),
            (Int, 12..15) => self.division(),
            (Int, _) if self.one_in(2) => self.unary(Int, "char2int", Char),
            (Int, _) => self.unary(Int, "float2bits", Float),
            (Bool, 0..10) => self.binary(Bool, comparison, Int),
            (Bool, 10 | 11) => self.binary(Bool, &format!("f{comparison}"), Float),
            (Bool, 12) => self.binary(Bool, &format!("c{comparison}"), Char),
            (Bool, 13) => self.binary(Bool, "and", Bool),
            (Bool, 14) => self.binary(Bool, "or", Bool),
            (Bool, _) => self.unary(Bool, "not", Bool),
            (Float, 0) => self.unary(Float, "bits2float", Int),
            (Float, _) => {
                let op = self.pick(&["fadd", "fsub", "fmul", "fdiv"]);
                self.binary(Float, op, Float)
            }
            _ => self.character(),
        }
    }

    fn division(&mut self) -> Var {
        if self.takes_a_risk() {
            return self.binary(Int, "div", Int);
        }
        let dividend = self.subexpression(Int);
        let divisor = Some(self.integer()).filter(|&divisor| divisor != 0).unwrap_or(-1);
        if self.one_in(3) {
            return self.remainder(dividend, divisor);
        }
        let divisor = self.disguised(divisor);
        self.apply(Int, "div", &[dividend, divisor])
    }

    fn character(&mut self) -> Var {
        if self.takes_a_risk() {
            return self.unary(Char, "int2char", Int);
        }
        let letter = self.below(26);
        let code = self.with_constant("add", letter, 97);
        self.apply(Char, "int2char", &[code])
    }

    /// Puts a value in a variable that outlives this statement, if there is one of its type.
    pub fn keep(&mut self, value: Var) {
        let Some(target) = self.find(|each| each.is_mutable && each.ty == value.ty) else {
            return self.print(&[value]);
        };
        match value.ty {
            Int if !self.one_in(3) => self.assign(target, "add", &[target, value]),
            _ => self.assign(target, "id", &[value]),
        }
    }

    pub fn assignment(&mut self) {
        let ty = self.scalar_type();
        let value = if self.one_in(4) { self.operand(ty) } else { self.expression(ty) };
        self.keep(value);
    }

    /// A copy that any statement may assign to.
    pub fn mutable_copy(&mut self, value: Var) -> Var {
        let copy = self.temporary(value.ty, "id", &[value]);
        self.share(Var { is_mutable: true, ..copy })
    }

    pub fn definition(&mut self) {
        let ty = self.scalar_type();
        let value = if self.one_in(2) { self.constant(ty) } else { self.expression(ty) };
        self.mutable_copy(value);
    }

    /// An earlier operation, load or call again, which may or may not give the same value.
    pub fn repetition(&mut self) {
        let is_possible = |earlier: &&Computation| {
            self.affordable(earlier.cost) > 0
                && earlier.operands.iter().all(|operand| self.scope.contains(operand))
        };
        let recent: Vec<_> = self.history.iter().rev().take(12).filter(is_possible).collect();
        if let Some(earlier) = self.random.choice(recent).cloned() {
            let value = self.compute(earlier);
            self.keep(value);
        }
    }

    /// Swaps two variables or rotates more, which becomes a cycle of moves on leaving SSA.
    pub fn rotation(&mut self) {
        let Some(first) = self.find(|each| each.is_mutable && each.ty.is_scalar()) else { return };
        let saved = self.temporary(first.ty, "id", &[first]);
        let mut target = first;
        for _ in 0..self.random.u8(1..4) {
            let next = self.find(|each| each.is_mutable && each.ty == first.ty && *each != target);
            let Some(next) = next else { break };
            self.assign(target, "id", &[next]);
            target = next;
        }
        self.assign(target, "id", &[saved]);
    }

    pub fn print(&mut self, values: &[Var]) {
        if self.effects == Effects::Prints {
            self.effect("print", values);
        }
    }

    pub fn print_some(&mut self) {
        let values: Vec<_> =
            (0..self.random.u8(1..4)).flat_map(|_| self.find(|each| each.ty.is_scalar())).collect();
        self.print(&values);
    }

    /// Prints most variables. The rest may be dead, which is worth testing too.
    pub fn print_state(&mut self) {
        let mut state = self.scope.clone();
        state.retain(|each| each.is_mutable && each.ty.is_scalar() && !self.one_in(8));
        self.print(&state);
    }
}
