//! Rules in the form that an e-graph can apply.

use smallvec::SmallVec;

use crate::search::Matcher;
use crate::{Constant, Operator};

/// A term with variables, over a language's own operators.
#[derive(Clone, Debug)]
pub enum Pattern<O> {
    /// The variable with this number. Variables are numbered from zero, with no gaps.
    Variable(u32),
    /// An operator and its operands.
    Apply(O, Vec<Pattern<O>>),
}

impl<O: Operator> Pattern<O> {
    /// What it comes to, given a value for each variable and a meaning for each operator.
    pub fn evaluate<T>(
        &self,
        variable: &impl Fn(usize) -> T,
        apply: &impl Fn(O, &[T]) -> Option<T>,
    ) -> Option<T> {
        let (operator, operands) = match self {
            Self::Variable(number) => return Some(variable(*number as usize)),
            Self::Apply(operator, operands) => (operator, operands),
        };
        let value = |operand: &Self| operand.evaluate(variable, apply);
        match &operands[..] {
            [] => apply(*operator, &[]),
            [a, b] => apply(*operator, &[value(a)?, value(b)?]),
            _ => {
                apply(*operator, &operands.iter().map(value).collect::<Option<SmallVec<[T; 3]>>>()?)
            }
        }
    }
}

/// What must be true of a match for its rule to be applied.
#[derive(Clone, Debug)]
pub enum Guard<O, F> {
    /// The facts of these terms pass the test.
    Known(fn(&[F]) -> bool, Vec<Pattern<O>>),
    /// The graph holds this term already.
    Computed(Pattern<O>),
}

/// An equality, to be used from left to right.
pub struct Rewrite<O, F = Constant<O>> {
    /// The name of its rule.
    pub name: String,
    pub(crate) from: Pattern<O>,
    pub(crate) matcher: Matcher<O>,
    pub(crate) to: Pattern<O>,
    pub(crate) guards: Vec<Guard<O, F>>,
}

impl<O: Operator, F> Rewrite<O, F> {
    /// `from` must be an operation, and bind every variable of `to` and `guards`.
    pub fn new(name: &str, from: Pattern<O>, to: Pattern<O>, guards: Vec<Guard<O, F>>) -> Self {
        Self { name: name.to_owned(), matcher: Matcher::of(&from), from, to, guards }
    }

    /// Whether this is the outermost operator of what it matches.
    pub fn starts_with(&self, operator: O) -> bool {
        matches!(self.from, Pattern::Apply(first, _) if first == operator)
    }
}

/// Rewrites, found by operator, so that those which cannot match need not even exist.
pub trait RuleSet<O, F> {
    /// Those that [start with](Rewrite::starts_with) this operator.
    fn starting_with(&self, operator: O) -> Vec<&Rewrite<O, F>>;
}

impl<O: Operator, F> RuleSet<O, F> for Vec<Rewrite<O, F>> {
    fn starting_with(&self, operator: O) -> Vec<&Rewrite<O, F>> {
        self.iter().filter(|rewrite| rewrite.starts_with(operator)).collect()
    }
}
