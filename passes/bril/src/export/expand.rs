//! Operations that take several Bril instructions.

use filo_ssa::{Binary, Fault, Op, Unary, Value};

use super::{Exporter, Variable};
use crate::operations::opcode_of;
use crate::{Opcode, Type};

impl Exporter<'_> {
    /// Writes `dest` last, as it may be one of `args`. Gives `None` if Bril has no way to do `op`.
    pub(super) fn expand(&mut self, dest: Variable, op: Op, args: &[Variable]) -> Option<()> {
        let (opcode, operands) = match (op, args.first()?.ty, args) {
            (Op::Select, _, &[test, then, otherwise]) => {
                return self.select(dest, test, [then, otherwise]);
            }
            (Op::Convert, Type::BOOL, &[test]) => {
                let values = [self.literal(1), self.literal(0)];
                return self.select(dest, test, values);
            }
            (Op::Convert | Op::Bitcast, ty, &[a]) if ty == dest.ty => (Opcode::Id, vec![a]),
            (Op::Unary(Unary::Neg), _, &[a]) => (Opcode::Sub, vec![self.literal(0), a]),
            (Op::Unary(Unary::Not), _, &[a]) => (Opcode::Sub, vec![self.literal(-1), a]),
            (Op::Unary(Unary::FNeg), _, &[a]) => {
                // Adding the top bit flips it.
                let operands =
                    [self.value(Opcode::FloatToBits, Type::INT, &[a]), self.literal(i64::MIN)];
                (Opcode::BitsToFloat, vec![self.value(Opcode::Add, Type::INT, &operands)])
            }
            (Op::Binary(Binary::Rem), _, &[a, b]) => {
                let quotient = self.value(Opcode::Div, Type::INT, args);
                (Opcode::Sub, vec![a, self.value(Opcode::Mul, Type::INT, &[quotient, b])])
            }
            (Op::Binary(Binary::Ne | Binary::Xor), Type::BOOL, _) => {
                (Opcode::And, self.differ(args))
            }
            (Op::Binary(Binary::Eq), Type::BOOL, _) => {
                let halves = self.differ(args);
                (Opcode::Not, vec![self.value(Opcode::And, Type::BOOL, &halves)])
            }
            (Op::Binary(unequal @ (Binary::Ne | Binary::FNe)), ty, _) => {
                let equal = if unequal == Binary::Ne { Binary::Eq } else { Binary::FEq };
                let equal = opcode_of(Op::Binary(equal), Some(ty), Some(Type::BOOL))?;
                (Opcode::Not, vec![self.value(equal, Type::BOOL, args)])
            }
            _ => return None,
        };
        self.push(opcode, Some(dest), &operands);
        Some(())
    }

    /// Two values that are both true when two `bool`s differ.
    fn differ(&mut self, args: &[Variable]) -> Vec<Variable> {
        let both = self.value(Opcode::And, Type::BOOL, args);
        vec![self.value(Opcode::Or, Type::BOOL, args), self.value(Opcode::Not, Type::BOOL, &[both])]
    }

    fn select(&mut self, dest: Variable, test: Variable, values: [Variable; 2]) -> Option<()> {
        let [then, otherwise, done] =
            ["then", "else", "done"].map(|name| self.naming.label_names.fresh(name.into()));
        self.jump(Opcode::Br, &[test], &[then, otherwise]);
        self.label(then);
        self.push(Opcode::Id, Some(dest), &values[..1]);
        self.jump(Opcode::Jmp, &[], &[done]);
        self.label(otherwise);
        self.push(Opcode::Id, Some(dest), &values[1..]);
        self.label(done);
        Some(())
    }

    /// An instruction that is sure to fail with `message`, if there is one.
    pub(super) fn fault(&mut self, message: &str) -> Option<()> {
        let label = self.naming.label_names.fresh("trap".into());
        self.label(label);
        if message == Fault::DivisionByZero.message() {
            let zero = self.literal(0);
            self.value(Opcode::Div, Type::INT, &[zero, zero]);
        } else if message == Fault::NotACharacter.message() {
            let negative = self.literal(-1);
            self.value(Opcode::IntToChar, Type::CHAR, &[negative]);
        } else {
            return None;
        }
        // Other tools do not know that control stops here.
        self.jump(Opcode::Jmp, &[], &[label]);
        Some(())
    }

    pub(super) fn temporary(&mut self, ty: Type) -> Variable {
        Variable { name: self.naming.variable_names.fresh("tmp".into()), ty }
    }

    pub(super) fn value(&mut self, op: Opcode, ty: Type, args: &[Variable]) -> Variable {
        let dest = self.temporary(ty);
        self.push(op, Some(dest), args);
        dest
    }

    pub(super) fn literal(&mut self, value: i64) -> Variable {
        let dest = self.temporary(Type::INT);
        self.constant(dest, Value::from(value));
        dest
    }
}
