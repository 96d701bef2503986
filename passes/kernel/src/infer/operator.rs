//! Number literals, operators and `as`.

use filo_ast::resolved::{Expr, Int, Ty};
use filo_ast::{BinaryOp, Code, Scalar, Type, UnaryOp, Value};
use filo_ir::{Id, Span};

use super::{Checker, Term, Unknown};
use crate::rules;

impl Checker<'_> {
    pub(super) fn literal(&mut self, id: Id<Expr>, unknown: Unknown) -> Term {
        self.pending.push(id);
        self.terms.fresh(unknown)
    }

    /// The value of an integer literal. A `-` is part of it, or `-128` would not be an `i8`.
    fn integer(&self, id: Id<Expr>) -> Option<i128> {
        match self.item.get(id) {
            Expr::Int(value) => Some(value.into()),
            Expr::Unary { op: UnaryOp::Neg, operand } => {
                self.item.get_as(operand).map(|Int(value)| -i128::from(value))
            }
            _ => None,
        }
    }

    /// The value of an expression of type `ty`, if it is a literal that the type can hold.
    pub(super) fn literal_value(&self, id: Id<Expr>, ty: Type) -> Option<Value> {
        let scalar = || self.globals.definitions.scalar(ty);
        match self.item.get(id) {
            Expr::Bool(value) => Some(value.into()),
            Expr::Char(value) => Some(value.into()),
            Expr::Float(digits) => {
                let value = match scalar()? {
                    Scalar::F32 => Value::from(digits.parse::<f32>().ok()?),
                    _ => Value::from(digits.parse::<f64>().ok()?),
                };
                value.as_float().is_finite().then_some(value)
            }
            Expr::Int(_) | Expr::Unary { .. } => Value::integer(scalar()?, self.integer(id)?),
            _ => None,
        }
    }

    /// Settles and judges the expressions that have been put off, from the one at `first` on.
    pub(super) fn judge_pending(&mut self, first: usize) {
        for id in self.pending.split_off(first) {
            let Some(ty) = self.type_of(id) else { continue };
            let Some(scalar) = self.globals.definitions.scalar(ty) else { continue };
            let span = self.item.span(id);
            let too_large = || {
                Code::OutOfRange.error(format!("this number does not fit in `{ty}`")).at(span, "")
            };
            let error = if self.literal_value(id, ty).is_some() {
                continue;
            } else if scalar.is_float() {
                too_large()
            } else if self.integer(id).is_some() {
                let count = 1i128 << scalar.bits();
                let least = if scalar.is_signed() { -count / 2 } else { 0 };
                too_large().note(format!("`{ty}` runs from {least} to {}", least + count - 1))
            } else if rules::has_unary(UnaryOp::Neg, Some(scalar)) {
                continue;
            } else {
                Code::BadOperand
                    .error(format!("`-` does not apply to `{ty}`"))
                    .at(span, "the type is unsigned")
            };
            self.errors.push(error);
        }
    }

    pub(super) fn unary(&mut self, id: Id<Expr>, op: UnaryOp, operand: Id<Expr>) -> Term {
        if self.integer(id).is_some() {
            return self.literal(id, Unknown::Integer);
        }
        let term = self.infer(operand);
        let scalar = self.terms.scalar(term);
        if op == UnaryOp::Neg && scalar.is_some_and(Scalar::is_integer) {
            self.pending.push(id);
        } else if !rules::has_unary(op, scalar) {
            return self.bad_operand(op.as_str(), term, self.item.span(id));
        }
        term
    }

    pub(super) fn binary(&mut self, op: BinaryOp, left: Id<Expr>, right: Id<Expr>) -> Term {
        let term = self.infer(left);
        let operand = self.operation(op, (left, term), right);
        if op.is_comparison() && operand != Term::Mistake { Term::BOOL } else { operand }
    }

    /// Checks the right operand against the left, and gives the type that `op` works on.
    pub(super) fn operation(
        &mut self,
        op: BinaryOp,
        (left, term): (Id<Expr>, Term),
        right: Id<Expr>,
    ) -> Term {
        let other = self.infer(right);
        let is_count = op.is_shift() && self.is_plain_integer(other);
        if !is_count && !self.same_type(op.as_str(), (left, term), (right, other)) {
            return Term::Mistake;
        }
        if rules::has_binary(op, self.terms.scalar(term)) {
            return self.terms.resolve(term);
        }
        self.bad_operand(op.as_str(), term, self.item.span(left).to(self.item.span(right)))
    }

    /// Whether a term is an integer that is not of a distinct type.
    pub(super) fn is_plain_integer(&self, term: Term) -> bool {
        let is_distinct = matches!(self.terms.resolve(term), Term::Known(Type::Named(_)));
        !is_distinct && self.terms.scalar(term).is_some_and(Scalar::is_integer)
    }

    /// The type of the counter of `start..end`.
    pub(super) fn range(&mut self, start: Id<Expr>, end: Id<Expr>) -> Term {
        let (first, last) = (self.infer(start), self.infer(end));
        if !self.same_type("..", (start, first), (end, last)) {
            return Term::Mistake;
        }
        if self.terms.scalar(first).is_some_and(Scalar::is_integer) {
            return first;
        }
        self.bad_operand("..", first, self.item.span(start).to(self.item.span(end)))
    }

    /// Unifies the two sides of an operator. It is false if they differ or have a mistake.
    fn same_type(
        &mut self,
        op: &str,
        (left, a): (Id<Expr>, Term),
        (right, b): (Id<Expr>, Term),
    ) -> bool {
        if self.terms.unify(a, b) {
            return a != Term::Mistake && b != Term::Mistake;
        }
        let error = Code::Mismatch
            .error(format!("the two sides of `{op}` have different types"))
            .at(self.item.span(right), format!("this is {}", self.terms.describe(b)))
            .at(self.item.span(left), format!("this is {}", self.terms.describe(a)));
        self.errors.push(match self.item.is::<Int>(left) {
            true => self.offer_conversion(error, left, a, b),
            false => self.offer_conversion(error, right, b, a),
        });
        self.terms.unify(a, Term::Mistake);
        self.terms.unify(b, Term::Mistake);
        false
    }

    fn bad_operand(&mut self, op: &str, term: Term, span: Span) -> Term {
        if self.terms.has_mistake(term) {
            return Term::Mistake;
        }
        let title = format!("`{op}` does not apply to {}", self.terms.describe(term));
        self.fail(Code::BadOperand.error(title).at(span, ""))
    }

    pub(super) fn cast(&mut self, value: Id<Expr>, ty: Id<Ty>, span: Span) -> Term {
        let term = self.infer(value);
        let Some(to) = self.written_type(ty) else { return Term::Mistake };
        let definitions = &self.globals.definitions;
        let target = definitions.scalar(to);
        // A literal takes the target type if it can, so that `0.1 as f32` is rounded only once.
        // Otherwise it keeps its default type, so that `300 as u8` truncates.
        let adopted = match (self.terms.unknown(term), self.integer(value)) {
            (Some(Unknown::Integer), _) if target == Some(Scalar::Char) => {
                Some(Type::Scalar(Scalar::U8))
            }
            (Some(Unknown::Integer), literal) => {
                literal.zip(target).and_then(|(value, ty)| Value::integer(ty, value)).and(Some(to))
            }
            _ => Some(to),
        };
        if let Some(ty) = adopted {
            self.terms.unify(term, Term::Known(ty));
        }
        let Some(from) = self.settle(term) else { return Term::Known(to) };
        let converts = definitions
            .scalar(from)
            .zip(target)
            .is_some_and(|(from, to)| filo_ssa::converts(from, to));
        if !converts && definitions.representation(from) != definitions.representation(to) {
            let error =
                Code::BadCast.error(format!("`{from}` cannot be converted to `{to}`")).at(span, "");
            self.errors.push(match target.filter(|_| definitions.scalar(from).is_some()) {
                Some(Scalar::Bool) => error.help("compare it instead, as in `n != 0`"),
                Some(Scalar::Char) => error.help("only `u8` converts to `char`"),
                Some(_) => error.help("convert it to an integer first"),
                None => error,
            });
        }
        Term::Known(to)
    }
}
