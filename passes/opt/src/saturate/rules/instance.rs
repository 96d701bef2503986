//! A rule at one type. A rule is written once, and holds for every scalar type that it fits.

use filo_eqsat::{Operator as _, Rule, Term};
use filo_ir::List;
use filo_ssa::{Op, Scalar, Type};

use super::Rewrite;
use super::condition::Condition;
use super::words::{TRAILING_ZEROS, literal};
use crate::saturate::operator::{ADDRESS, Operator, facing_left};

pub type Pattern = filo_eqsat::Pattern<Operator>;

/// What a term stands for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Sort {
    Scalar(Scalar),
    Address,
}

impl Sort {
    pub fn scalar(self) -> Scalar {
        if let Self::Scalar(ty) = self { ty } else { ADDRESS }
    }
}

pub struct Instance<'a> {
    pub from: Pattern,
    pub to: Pattern,
    pub conditions: Vec<Condition>,
    /// The name and sort of each variable, by number.
    pub variables: Vec<(&'a str, Sort)>,
}

impl<'a> Instance<'a> {
    /// The rule with `ty` for every type that it leaves open, if it fits.
    pub fn of(rule: &'a Rule, ty: Scalar) -> Option<Self> {
        Typing::new(ty).sorts().into_iter().find_map(|sort| {
            let mut typing = Typing::new(ty);
            let (from, to) = (typing.term(&rule.from, sort)?, typing.term(&rule.to, sort)?);
            let conditions = rule.when.iter().map(|when| Condition::of(when, &mut typing));
            let conditions = conditions.collect::<Option<_>>()?;
            (typing.uses_ty || sort == Sort::Scalar(ty)).then_some(Self {
                from,
                to,
                conditions,
                variables: typing.variables,
            })
        })
    }

    pub fn compile(self, rule: &Rule) -> Rewrite {
        let guards = self.conditions.into_iter().filter_map(Condition::guard).collect();
        Rewrite::new(&rule.name, self.from, self.to, guards)
    }
}

pub struct Typing<'a> {
    ty: Scalar,
    pub variables: Vec<(&'a str, Sort)>,
    /// If not, this is only the instance for another type again.
    uses_ty: bool,
}

impl<'a> Typing<'a> {
    pub fn new(ty: Scalar) -> Self {
        Self { ty, variables: Vec::new(), uses_ty: false }
    }

    /// The sorts that a term may have.
    pub fn sorts(&self) -> [Sort; 3] {
        [Sort::Scalar(self.ty), Sort::Scalar(Scalar::Bool), Sort::Address]
    }

    /// A term whose variables have their sorts already, and its own.
    pub fn infer(&mut self, term: &'a Term) -> Option<(Pattern, Scalar)> {
        self.sorts().into_iter().find_map(|sort| Some((self.term(term, sort)?, sort.scalar())))
    }

    pub fn term(&mut self, term: &'a Term, sort: Sort) -> Option<Pattern> {
        let Term { head, operands, .. } = term;
        if term.is_variable() {
            let known = self.variables.iter().position(|(name, _)| name == head);
            let number = known.unwrap_or(self.variables.len());
            self.variables.extend(known.is_none().then_some((head.as_str(), sort)));
            return (self.variables[number].1 == sort).then_some(Pattern::Variable(number as u32));
        }
        let (mut operator, first, rest) = self.operator(term, sort)?;
        let sorts = std::iter::once(first).chain(std::iter::repeat(Sort::Scalar(rest)));
        let operands = operands.iter().zip(sorts).map(|(operand, sort)| self.term(operand, sort));
        let mut operands: Vec<_> = operands.collect::<Option<_>>()?;
        if let Operator::Typed { op, .. } = &mut operator {
            *op = facing_left(*op, &mut operands);
        }
        self.uses_ty |= rest == self.ty;
        Some(applied(operator, operands))
    }

    /// A term's operator, the sort of its first operand, and the type of the rest.
    fn operator(&self, term: &Term, sort: Sort) -> Option<(Operator, Sort, Scalar)> {
        let op = Op::from_name(&term.head);
        let Sort::Scalar(gives) = sort else {
            return (op == Some(Op::Offset)).then_some((Operator::OFFSET, sort, Scalar::I64));
        };
        if term.operands.is_empty() {
            return Some((Operator::constant(literal(&term.head, gives)?), sort, gives));
        }
        let Some(op) = op else {
            let fits = term.head == TRAILING_ZEROS && gives.is_integer();
            return fits.then_some((Operator::TrailingZeros(gives), sort, gives));
        };
        let first = |on| if op == Op::Select { Scalar::Bool } else { on };
        let takes = |&on: &Scalar| {
            let types = std::iter::once(first(on)).chain(std::iter::repeat(on));
            let types: List<_> = types.take(term.operands.len()).map(Type::Scalar).collect();
            op.accepts(&types, Some(gives.into()), |_| None)
        };
        let is_comparison = matches!(op, Op::Binary(op) if op.is_comparison());
        let on = [if is_comparison { self.ty } else { gives }, self.ty].into_iter().find(takes)?;
        Some((Operator::Typed { op, on, gives }, Sort::Scalar(first(on)), on))
    }
}

/// An operation on constants is a constant, so `(not 0)` matches all ones of any type.
fn applied(operator: Operator, operands: Vec<Pattern>) -> Pattern {
    let constants = operands.iter().map(|operand| match operand {
        Pattern::Apply(operator, _) => Some(*operator),
        Pattern::Variable(_) => None,
    });
    match constants.collect::<Option<List<_>>>().and_then(|constants| operator.fold(&constants)) {
        Some(constant) => Pattern::Apply(constant, Vec::new()),
        None => Pattern::Apply(operator, operands),
    }
}
