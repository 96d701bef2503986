//! The e-graph.

use egg::EGraph;
use smallvec::SmallVec;

use crate::node::{Knowledge, Node, Operands, unite};
use crate::{Constant, Facts, Operator, Pattern};

/// A set of equal values. Its number is less than the graph's [`size`](Graph::size).
pub type Class = egg::Id;

/// Values, and what is known to be equal to what.
pub struct Graph<O: Operator, F: Facts<O> = Constant<O>>(pub(crate) EGraph<Node<O>, Knowledge<F>>);

impl<O: Operator, F: Facts<O>> Default for Graph<O, F> {
    fn default() -> Self {
        Self(EGraph::default())
    }
}

impl<O: Operator, F: Facts<O>> Graph<O, F> {
    /// The class of an operator applied to these operands.
    pub fn add(&mut self, operator: O, operands: impl IntoIterator<Item = Class>) -> Class {
        let node = self.node(operator, operands.into_iter().collect());
        if !self.0.are_explanations_enabled() {
            return self.0.add(node);
        }
        let swapped = Node { operands: node.operands.iter().rev().copied().collect(), ..node };
        let class = self.0.add_uncanonical(node);
        if operator.commutes() {
            let swapped = self.0.add_uncanonical(swapped);
            unite(&mut self.0, class, swapped, "commuting");
        }
        class
    }

    /// egg explains congruence operand by operand, so there a swap must be a step of its own.
    pub(crate) fn node(&self, operator: O, operands: Operands) -> Node<O> {
        let commutes = operator.commutes() && !self.0.are_explanations_enabled();
        Node { operator, commutes, operands }
    }

    /// The class of a pattern, given one for each variable. Its constant parts are computed.
    pub fn add_pattern(&mut self, pattern: &Pattern<O>, variables: &[Class]) -> Class {
        let (operator, operands) = match pattern {
            Pattern::Variable(number) => return self.plainest(variables[*number as usize]),
            Pattern::Apply(operator, operands) => (*operator, operands),
        };
        let operands: Operands =
            operands.iter().map(|operand| self.add_pattern(operand, variables)).collect();
        let constants: Option<SmallVec<[O; 3]>> =
            operands.iter().map(|&operand| self.constant(operand)).collect();
        match constants.and_then(|constants| operator.fold(&constants)) {
            Some(constant) => self.add(constant, []),
            None => self.add(operator, operands),
        }
    }

    /// Each name of a class stands for one term in an explanation, where a constant reads best.
    fn plainest(&mut self, class: Class) -> Class {
        let constant = self.0.are_explanations_enabled().then(|| self.constant(class)).flatten();
        constant.map_or(class, |constant| self.add(constant, []))
    }

    /// How many nodes have been added.
    pub fn size(&self) -> usize {
        self.0.nodes().len()
    }

    /// The one name that all names of a class share.
    pub fn find(&self, class: Class) -> Class {
        self.0.find(class)
    }

    /// What is known of a class.
    pub fn facts(&self, class: Class) -> &F {
        &self.0[class].data
    }

    /// The constant that a class is equal to.
    pub fn constant(&self, class: Class) -> Option<O> {
        self.facts(class).constant()
    }

    /// The ways to compute a class.
    pub fn nodes(&self, class: Class) -> impl ExactSizeIterator<Item = (O, &[Class])> {
        self.0[class].iter().map(|node| (node.operator, &node.operands[..]))
    }
}
