//! Evaluates constants and the lengths of arrays, with the operations that run at run time.

use std::sync::Arc;

use filo_ast::resolved::{Expr, Var};
use filo_ast::{BinaryOp, Code, Constant, Shape, Type, Value};
use filo_ir::{Id, deep};

use super::{Checker, Term};

impl Checker<'_> {
    /// The value of a constant expression of type `ty`.
    pub fn constant(&mut self, id: Id<Expr>, ty: Option<Type>) -> Option<Constant> {
        self.checked_then_evaluated(id, |this| this.check(id, Term::from(ty)))
    }

    pub(super) fn length(&mut self, id: Id<Expr>) -> Option<u64> {
        let Constant::Scalar(length) =
            self.checked_then_evaluated(id, |this| this.plain_integer(id))?
        else {
            return None;
        };
        let length = length.as_integer();
        let error = || Code::OutOfRange.error("the length of an array cannot be negative");
        length
            .try_into()
            .map_err(|_| {
                self.errors.push(error().at(self.item.span(id), format!("this is {length}")))
            })
            .ok()
    }

    fn checked_then_evaluated(
        &mut self,
        id: Id<Expr>,
        check: impl FnOnce(&mut Self),
    ) -> Option<Constant> {
        let (pending, errors) = (self.pending.len(), self.errors.len());
        let outer = std::mem::replace(&mut self.in_constant, true);
        check(self);
        self.in_constant = outer;
        self.judge_pending(pending);
        if self.errors.len() == errors { self.evaluate(id) } else { None }
    }

    fn evaluate(&mut self, id: Id<Expr>) -> Option<Constant> {
        let ty = self.type_of(id)?;
        match self.literal_value(id, ty) {
            Some(literal) => Some(Constant::Scalar(literal)),
            None => deep(|| self.compute(id, ty)),
        }
    }

    fn compute(&mut self, id: Id<Expr>, ty: Type) -> Option<Constant> {
        let definitions = &self.globals.definitions;
        let boolean = |value: bool| Constant::Scalar(value.into());
        let scalar = |value| Some(Constant::Scalar(value));
        match self.item.get(id) {
            Expr::Unit => Some(Constant::Parts(Arc::default())),
            Expr::Global(name) => Some(definitions.constant(name)?.1.clone()),
            Expr::Unary { op, operand } => scalar(op.apply(self.scalar(operand)?)),
            Expr::Binary { op, left, right } => {
                let operand = self.type_of(left)?;
                if definitions.scalar(operand).is_none() {
                    let (left, right) = (self.evaluate(left)?, self.evaluate(right)?);
                    return Some(boolean(
                        self.are_equal(&left, &right, operand) == (op == BinaryOp::Eq),
                    ));
                }
                let result = op.apply(self.scalar(left)?, self.scalar(right)?);
                result.map_or_else(|fault| self.trap(id, fault.message()), scalar)
            }
            Expr::And { left, right } => {
                if self.scalar(left)?.is_true() {
                    self.evaluate(right)
                } else {
                    Some(boolean(false))
                }
            }
            Expr::Or { left, right } => {
                if self.scalar(left)?.is_true() {
                    Some(boolean(true))
                } else {
                    self.evaluate(right)
                }
            }
            Expr::As { value, .. } => match (self.evaluate(value)?, definitions.scalar(ty)) {
                (Constant::Scalar(value), Some(to)) => scalar(filo_ssa::convert(value, to)),
                (same, _) => Some(same),
            },
            Expr::If { condition, then, otherwise: Some(otherwise) } => {
                let arm = if self.scalar(condition)?.is_true() { then } else { otherwise };
                self.evaluate(arm)
            }
            Expr::Block { statements, value: Some(value) } if statements.is_empty() => {
                self.evaluate(value)
            }
            Expr::Array(elements) => elements
                .iter()
                .map(|&element| self.evaluate(element))
                .collect::<Option<_>>()
                .map(Constant::Parts),
            Expr::Repeat { value, .. } => Some(Constant::Repeat(self.evaluate(value)?.into())),
            Expr::Record { fields, .. } => {
                let declared = &definitions.structure(ty)?.fields;
                let mut fields: Vec<_> = fields.iter().map(|&init| self.item.get(init)).collect();
                fields.sort_by_key(|init| declared.get_index_of(&init.name));
                fields
                    .iter()
                    .map(|init| self.evaluate(init.value))
                    .collect::<Option<_>>()
                    .map(Constant::Parts)
            }
            Expr::Field { name, base } => {
                let index =
                    definitions.structure(self.type_of(base)?)?.fields.get_index_of(&name)?;
                Some(self.evaluate(base)?.part(index).clone())
            }
            Expr::Index { base, index } => {
                let length = definitions.array(self.type_of(base)?)?.length;
                match (self.evaluate(base)?, self.scalar(index)?.as_integer()) {
                    (array, index) if (0..length.into()).contains(&index) => {
                        Some(array.part(index as usize).clone())
                    }
                    _ => self.trap(id, filo_ast::trap::INDEX_OUT_OF_RANGE),
                }
            }
            Expr::Method { receiver, .. } => {
                // The length of a variable is part of its type.
                if !self.item.is::<Var>(receiver) {
                    self.evaluate(receiver)?;
                }
                scalar(Value::from(definitions.array(self.type_of(receiver)?)?.length as i64))
            }
            other => {
                let is_variable = matches!(other, Expr::Var(_));
                let what = if is_variable { "a variable is known" } else { "this runs" };
                self.not_constant(id, what);
                None
            }
        }
    }

    pub(super) fn not_constant(&mut self, id: Id<Expr>, what: &str) {
        let error = Code::NotConstant.error("expected a constant");
        self.errors.push(error.at(self.item.span(id), format!("{what} only at run time")));
    }

    fn scalar(&mut self, id: Id<Expr>) -> Option<Value> {
        if let Constant::Scalar(value) = self.evaluate(id)? { Some(value) } else { None }
    }

    fn are_equal(&self, left: &Constant, right: &Constant, ty: Type) -> bool {
        let parts = |index, ty| deep(|| self.are_equal(left.part(index), right.part(index), ty));
        match (self.globals.definitions.shape(ty), left, right) {
            (_, Constant::Scalar(a), Constant::Scalar(b)) => {
                BinaryOp::Eq.apply(*a, *b).is_ok_and(Value::is_true)
            }
            (Shape::Array(array), Constant::Repeat(_), Constant::Repeat(_)) => {
                array.length == 0 || parts(0, array.element)
            }
            (Shape::Array(array), ..) => {
                (0..array.length as usize).all(|index| parts(index, array.element))
            }
            (Shape::Struct(structure), ..) => {
                structure.fields.values().enumerate().all(|(index, field)| parts(index, field.ty))
            }
            (Shape::Unit | Shape::Scalar(_), ..) => true,
        }
    }

    fn trap(&mut self, id: Id<Expr>, message: &str) -> Option<Constant> {
        let error = Code::ConstantTraps.error("this constant cannot be evaluated");
        self.errors.push(error.at(self.item.span(id), message));
        None
    }
}
