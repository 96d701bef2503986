//! Rules in the form that an e-graph can apply.

use egg::{ENodeOrVar, PatternAst, Var};

use crate::Operator;
use crate::graph::Node;

/// One side of a rule, over a language's own operators.
#[derive(Clone, Debug)]
pub enum Pattern<O> {
    /// The variable with this number.
    Variable(u32),
    /// An operator and its operands.
    Apply(O, Vec<Pattern<O>>),
}

/// A condition on the variable with this number: it must be a constant that passes the test.
pub type Guard<O> = (u32, fn(O) -> bool);

/// An equality, to be used from left to right.
pub struct Rewrite<O: Operator> {
    /// The name of its rule.
    pub name: String,
    pub(crate) from: egg::Pattern<Node<O>>,
    pub(crate) to: PatternAst<Node<O>>,
    pub(crate) guards: Vec<Guard<O>>,
}

impl<O: Operator> Rewrite<O> {
    /// `from` must bind every variable of `to` and `guards`.
    pub fn new(name: &str, from: &Pattern<O>, to: &Pattern<O>, guards: Vec<Guard<O>>) -> Self {
        let [from, to] = [from, to].map(|pattern| {
            let mut ast = PatternAst::default();
            pattern.append_to(&mut ast);
            ast
        });
        Self { name: name.to_owned(), from: egg::Pattern::new(from), to, guards }
    }
}

impl<O: Operator> Pattern<O> {
    fn append_to(&self, ast: &mut PatternAst<Node<O>>) -> egg::Id {
        let node = match self {
            Self::Variable(number) => ENodeOrVar::Var(Var::from_u32(*number)),
            Self::Apply(operator, operands) => ENodeOrVar::ENode(Node {
                operator: *operator,
                operands: operands.iter().map(|operand| operand.append_to(ast)).collect(),
            }),
        };
        ast.add(node)
    }

    /// The constant that it comes to, given one for each variable.
    pub fn evaluate(&self, variables: &[O], apply: &impl Fn(O, &[O]) -> Option<O>) -> Option<O> {
        match self {
            Self::Variable(number) => Some(variables[*number as usize]),
            Self::Apply(operator, operands) => {
                let operands: Option<smallvec::SmallVec<[O; 3]>> =
                    operands.iter().map(|operand| operand.evaluate(variables, apply)).collect();
                apply(*operator, &operands?)
            }
        }
    }
}
