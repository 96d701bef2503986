//! What a language tells the e-graph about its operations.

use std::fmt::Debug;
use std::hash::Hash;

use smallvec::SmallVec;

/// A pure operation of some language, a constant, or a value of which nothing is known.
pub trait Operator: Copy + Debug + Ord + Hash + 'static {
    /// The constant that it gives for these constant operands. A constant gives itself for none.
    fn fold(self, operands: &[Self]) -> Option<Self>;

    /// Whether it has two operands whose order does not matter. Rules then match either order,
    /// which is far cheaper than a rule that swaps them.
    fn commutes(self) -> bool {
        false
    }
}

/// What is known of a value wherever it is computed: an e-class analysis.
pub trait Facts<O>: Copy + Debug + PartialEq {
    /// What follows for an operator's result from what is known of its operands.
    fn of(operator: O, operands: &[Self]) -> Self;

    /// What is known of a value of which both are true, or `None` if there can be no such value.
    fn meet(self, other: Self) -> Option<Self>;

    /// The only value that it can be.
    fn constant(&self) -> Option<O>;
}

/// The least [`Facts`]: which constant a value is, if any.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Constant<O>(pub Option<O>);

impl<O: Operator> Facts<O> for Constant<O> {
    fn of(operator: O, operands: &[Self]) -> Self {
        let operands: Option<SmallVec<[O; 3]>> = operands.iter().map(|known| known.0).collect();
        Self(operands.and_then(|operands| operator.fold(&operands)))
    }

    fn meet(self, other: Self) -> Option<Self> {
        match (self.0, other.0) {
            (Some(a), Some(b)) if a != b => None,
            (a, b) => Some(Self(a.or(b))),
        }
    }

    fn constant(&self) -> Option<O> {
        self.0
    }
}
