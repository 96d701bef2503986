//! An [`Operator`] and its [`Facts`], in egg's terms.

use std::cmp::Ordering;
use std::hash::{Hash, Hasher};
use std::marker::PhantomData;

use egg::{Analysis, DidMerge, EGraph, Id, Language};
use smallvec::SmallVec;

use crate::{Facts, Operator};

pub(crate) type Operands = SmallVec<[Id; 4]>;

/// Nodes that differ only in the order of operands that commute are equal, so egg's congruence
/// closure covers commutativity too.
#[derive(Clone, Debug)]
pub(crate) struct Node<O> {
    pub operator: O,
    pub commutes: bool,
    pub operands: Operands,
}

impl<O: Operator> Node<O> {
    pub fn leaf(operator: O) -> Self {
        Self { operator, commutes: false, operands: Operands::new() }
    }

    #[inline]
    fn key(&self) -> (&O, Option<(Id, Id)>, &[Id]) {
        match self.operands[..] {
            [a, b] if self.commutes => (&self.operator, Some((a.min(b), a.max(b))), &[]),
            [a, b] => (&self.operator, Some((a, b)), &[]),
            ref operands => (&self.operator, None, operands),
        }
    }
}

impl<O: Operator> PartialEq for Node<O> {
    fn eq(&self, other: &Self) -> bool {
        self.key() == other.key()
    }
}

impl<O: Operator> Eq for Node<O> {}

impl<O: Operator> PartialOrd for Node<O> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl<O: Operator> Ord for Node<O> {
    fn cmp(&self, other: &Self) -> Ordering {
        self.key().cmp(&other.key())
    }
}

impl<O: Operator> Hash for Node<O> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.key().hash(state);
    }
}

impl<O: Operator> Language for Node<O> {
    /// egg indexes classes by this on every rebuild, for a search that is not used here.
    type Discriminant = ();

    fn discriminant(&self) {}

    fn matches(&self, other: &Self) -> bool {
        self.operator == other.operator && self.operands.len() == other.operands.len()
    }

    fn children(&self) -> &[Id] {
        &self.operands
    }

    fn children_mut(&mut self) -> &mut [Id] {
        &mut self.operands
    }
}

/// Around a cycle, facts such as ranges can narrow almost without end, so each node pays for only
/// this many narrowings to be passed on.
const NARROWINGS_PER_NODE: usize = 8;

pub(crate) struct Knowledge<F> {
    /// Values that cannot be equal have been made so.
    pub contradicted: bool,
    /// The classes that are new, larger or better known since the last search.
    pub touched: Vec<Id>,
    narrowings_left: usize,
    facts: PhantomData<F>,
}

impl<F> Default for Knowledge<F> {
    fn default() -> Self {
        Self { contradicted: false, touched: Vec::new(), narrowings_left: 0, facts: PhantomData }
    }
}

impl<O: Operator, F: Facts<O>> Analysis<Node<O>> for Knowledge<F> {
    type Data = F;

    fn make(graph: &mut EGraph<Node<O>, Self>, node: &Node<O>, id: Id) -> F {
        graph.analysis.narrowings_left += NARROWINGS_PER_NODE;
        Self::remake(graph, node, id)
    }

    fn remake(graph: &mut EGraph<Node<O>, Self>, node: &Node<O>, _: Id) -> F {
        let operands: SmallVec<[F; 3]> = node.operands.iter().map(|&id| graph[id].data).collect();
        F::of(node.operator, &operands)
    }

    fn merge(&mut self, known: &mut F, new: F) -> DidMerge {
        let Some(both) = known.meet(new) else {
            self.contradicted = true;
            return DidMerge(false, false);
        };
        let narrowed = both != std::mem::replace(known, both);
        let is_passed_on = self.narrowings_left > 0 || both.constant().is_some();
        self.narrowings_left = self.narrowings_left.saturating_sub(narrowed.into());
        DidMerge(narrowed && is_passed_on, both != new && is_passed_on)
    }

    fn modify(graph: &mut EGraph<Node<O>, Self>, class: Id) {
        graph.analysis.touched.push(class);
        let known = &graph[class];
        if let Some(constant) = known.data.constant()
            && known.nodes[0].operator != constant
        {
            let constant = graph.add(Node::leaf(constant));
            if graph.find(constant) != graph.find(class) {
                unite(graph, class, constant, "its known value");
            }
        }
    }
}

/// Makes two classes one, and says whether they were two.
pub(crate) fn unite<O: Operator, F: Facts<O>>(
    graph: &mut EGraph<Node<O>, Knowledge<F>>,
    a: Id,
    b: Id,
    reason: &str,
) -> bool {
    // A reason is interned under a lock, which only an explanation is worth.
    if graph.are_explanations_enabled() {
        graph.union_trusted(a, b, reason)
    } else {
        graph.union(a, b)
    }
}
