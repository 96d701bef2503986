//! The cheapest way to compute a class at one place, given what is computed anyway.

use filo_eqsat::Class;
use filo_ir::List;
use filo_ssa::BlockIndex;
use rustc_hash::FxHashMap;

use super::ledger::{Ledger, MAX_DEPTH};
use crate::saturate::Graph;
use crate::saturate::operator::Operator;
use crate::saturate::values::{Place, Value, ValueId};

/// How many nodes are looked at for one value.
const MAX_NODES: u32 = 256;

#[derive(Clone, Copy)]
enum Source<'a> {
    Held(ValueId),
    New(Operator, &'a [Class]),
}

#[derive(Clone, Copy)]
struct Way<'a> {
    source: Source<'a>,
    /// Where the result is.
    block: BlockIndex,
    /// An estimate, which counts twice anything new that two operands share.
    cost: i64,
}

/// The best way found for each class. One still being searched has none, so no way is a cycle.
#[derive(Default)]
pub struct Ways<'a>(FxHashMap<Class, Option<Way<'a>>>);

struct Query<'a, 'q> {
    graph: &'a Graph,
    ledger: &'q Ledger<'a>,
    ways: &'q mut Ways<'a>,
    replaced: ValueId,
    at: Place,
    banned: Option<Class>,
    nodes_left: u32,
}

impl<'a> Ways<'a> {
    /// The cost of the best way to compute a retired value that does not use the banned class.
    pub fn find(
        &mut self,
        graph: &'a Graph,
        ledger: &Ledger<'a>,
        replaced: ValueId,
        banned: Option<Class>,
    ) -> Option<i64> {
        self.0.clear();
        self.0.extend(banned.map(|class| (class, None)));
        let Value { class, place: at, .. } = ledger.values[replaced];
        let mut query =
            Query { graph, ledger, ways: self, replaced, at, banned, nodes_left: MAX_NODES };
        query.best(class, MAX_DEPTH).map(|way| way.cost)
    }

    /// Adds the values of the way just found, and gives the last.
    pub fn build(&mut self, ledger: &mut Ledger<'_>, replaced: ValueId) -> ValueId {
        self.build_class(ledger, ledger.values[replaced].class, replaced)
    }

    fn build_class(&mut self, ledger: &mut Ledger<'_>, class: Class, replaced: ValueId) -> ValueId {
        let way = self.0[&class].expect("a way's operands have ways");
        let (operator, operands) = match way.source {
            Source::Held(value) => return value,
            Source::New(operator, operands) => (operator, operands),
        };
        let operands =
            operands.iter().map(|&operand| self.build_class(ledger, operand, replaced)).collect();
        let old = &ledger.values[replaced];
        let last = Place { block: way.block, position: u32::MAX };
        let place = if way.block == old.place.block { old.place } else { last };
        let (local, origin) = (old.local.filter(|_| class == old.class), old.origin);
        let value = ledger.add(Value { class, operator, operands, place, local, origin });
        self.0.insert(class, Some(Way { source: Source::Held(value), ..way }));
        value
    }
}

impl<'a> Query<'a, '_> {
    fn best(&mut self, class: Class, depth: u32) -> Option<Way<'a>> {
        if let Some(&known) = self.ways.0.get(&class) {
            return known;
        }
        // A value that is there already has had its own turn at being improved.
        let mut best = self.held(class);
        if best.is_none() {
            let below = depth.checked_sub(1)?;
            self.ways.0.insert(class, None);
            best = match self.graph.constant(class) {
                Some(constant) => self.anew(constant, &[], below),
                None => (self.graph.nodes(class).take(self.nodes_left as usize))
                    .filter_map(|(operator, operands)| self.anew(operator, operands, below))
                    .min_by_key(|way| way.cost),
            };
        }
        self.ways.0.insert(class, best);
        best
    }

    fn held(&self, class: Class) -> Option<Way<'a>> {
        let value = self.ledger.holder(class, self.at).filter(|&value| value != self.replaced)?;
        let (block, cost) =
            (self.ledger.values[value].place.block, self.revival(value, MAX_DEPTH)?);
        Some(Way { source: Source::Held(value), block, cost })
    }

    /// What it would cost to have a value that may have fallen out of use.
    fn revival(&self, value: ValueId, depth: u32) -> Option<i64> {
        if Some(self.ledger.values[value].class) == self.banned {
            return None;
        }
        if self.ledger.is_live(value) {
            return Some(0);
        }
        let (below, mut operands) = (depth.checked_sub(1)?, self.ledger.operands(value));
        operands.dedup();
        let operands = operands.into_iter().map(|operand| self.revival(operand, below));
        Some(self.ledger.price_of(value) + operands.sum::<Option<i64>>()?)
    }

    fn anew(&mut self, operator: Operator, operands: &'a [Class], depth: u32) -> Option<Way<'a>> {
        self.nodes_left = self.nodes_left.checked_sub(1)?;
        if !self.ledger.may_add(operator, operands) {
            return None;
        }
        let (blocks, mut distinct) = (self.ledger.blocks, List::from(operands));
        distinct.dedup();
        let (mut cost, mut ready) = (0, BlockIndex::ENTRY);
        for operand in distinct {
            let way = self.best(operand, depth)?;
            (cost, ready) = (way.cost.saturating_add(cost), blocks.later(ready, way.block));
        }
        let block = blocks.best_between(ready, self.at.block);
        let cost = cost.saturating_add(self.ledger.price(operator, block));
        Some(Way { source: Source::New(operator, operands), block, cost })
    }
}
