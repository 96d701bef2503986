//! Reading a tree back out of the e-graph.

use egg::{CostFunction, Extractor};
use filo_ir::deep;

use crate::node::{Knowledge, Node};
use crate::{Class, Facts, Graph, Operator};

struct Sum<C>(C);

impl<O: Operator, C: Fn(O) -> u32> CostFunction<Node<O>> for Sum<C> {
    /// The number of nodes breaks ties, and keeps a cycle of free operators from being chosen.
    type Cost = (u64, u64);

    fn cost<K: FnMut(Class) -> Self::Cost>(&mut self, node: &Node<O>, mut of: K) -> Self::Cost {
        let own = (self.0(node.operator).into(), 1);
        node.operands.iter().map(|&operand| of(operand)).fold(own, |(cost, size), operand| {
            (operand.0.saturating_add(cost), operand.1.saturating_add(size))
        })
    }
}

impl<O: Operator, F: Facts<O>> Graph<O, F> {
    /// Builds the tree in a class whose operators cost least in sum, operands first.
    pub fn cheapest<T>(
        &self,
        class: Class,
        cost: impl Fn(O) -> u32,
        mut build: impl FnMut(O, &[T]) -> T,
    ) -> T {
        assemble(&Extractor::new(&self.0, Sum(cost)), class, &mut build)
    }
}

fn assemble<O: Operator, F: Facts<O>, T>(
    best: &Extractor<'_, impl CostFunction<Node<O>>, Node<O>, Knowledge<F>>,
    class: Class,
    build: &mut impl FnMut(O, &[T]) -> T,
) -> T {
    let node = best.find_best_node(class);
    let operands: Vec<_> =
        node.operands.iter().map(|&operand| deep(|| assemble(best, operand, build))).collect();
    build(node.operator, &operands)
}
