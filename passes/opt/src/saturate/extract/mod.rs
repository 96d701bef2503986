//! Choosing how to compute each value.
//!
//! The function as written is the first answer, and a local search improves on it. A move replaces
//! one value, or every user of a shared one, and stands only if the whole function is then cheaper:
//! each instruction counts once however many use it, times how often its block is expected to run.

mod blocks;
mod ledger;
mod ways;
mod write;

use blocks::Blocks;
use filo_ir::List;
use filo_pass::Cx;
use ledger::Ledger;
use ways::Ways;

use super::cost::Cost;
use super::values::{ValueId, Values};
use super::{Graph, Saturate};

/// The most users that are all replaced in one move.
const MAX_USERS: usize = 8;

/// Says whether anything changed.
pub fn improve(f: &mut Cx<Saturate>, graph: &Graph, values: Values, cost: &Cost) -> bool {
    let blocks = Blocks::of(f);
    let mut search = Search {
        graph,
        ledger: Ledger::new(f, graph, values, &blocks, cost),
        ways: Ways::default(),
    };
    search.ledger.values.ids().for_each(|value| search.improve_one(value));
    for (shared, users) in search.ledger.values.ids().zip(search.ledger.users()) {
        search.do_without(shared, &users);
    }
    write::write(f, search.ledger)
}

struct Search<'a> {
    graph: &'a Graph,
    ledger: Ledger<'a>,
    ways: Ways<'a>,
}

impl Search<'_> {
    fn improve_one(&mut self, value: ValueId) {
        let ledger = &mut self.ledger;
        if !ledger.is_live(value) {
            return;
        }
        let (class, place) = (ledger.values[value].class, ledger.values[value].place);
        let earlier = ledger.holder(class, place).filter(|&holder| holder != value);
        if ledger.is_fixed(value) {
            // A division stays for its trap, but what uses it need not wait for it.
            if let Some(earlier) = earlier.filter(|&earlier| ledger.is_live(earlier)) {
                ledger.forward(value, earlier);
                ledger.commit();
            }
        } else if earlier.is_some() || self.has_choice(value) {
            // Other passes can do more with a constant, so it need only be no dearer.
            let folds = self.graph.constant(class).is_some()
                && (earlier.is_some() || self.ledger.values[value].operator.value().is_none());
            let least = i64::from(!folds);
            let is_replaced = self.replace(value, None, Some(least));
            self.conclude(is_replaced, least);
        }
    }

    /// A shared value is free to each of its users alone, so it takes all of them to be rid of it.
    fn do_without(&mut self, shared: ValueId, users: &[ValueId]) {
        let ledger = &self.ledger;
        if !(2..=MAX_USERS).contains(&users.len())
            || !ledger.is_only_used_by(shared, users)
            || !users.iter().all(|&user| self.has_choice(user))
        {
            return;
        }
        let (mut users, banned) = (List::from(users), ledger.values[shared].class);
        users.dedup();
        let are_replaced = users
            .iter()
            .all(|&user| !self.ledger.is_live(user) || self.replace(user, Some(banned), None));
        self.conclude(are_replaced, 1);
    }

    fn has_choice(&self, value: ValueId) -> bool {
        let value = &self.ledger.values[value];
        value.operator.value().is_none() && self.graph.nodes(value.class).len() > 1
    }

    /// Computes a value the cheapest other way, unless there is none that could save `least`.
    fn replace(
        &mut self,
        value: ValueId,
        banned: Option<filo_eqsat::Class>,
        least: Option<i64>,
    ) -> bool {
        self.ledger.retire(value);
        let cost = self.ways.find(self.graph, &self.ledger, value, banned);
        let pays = |cost| least.is_none_or(|least| self.ledger.saving() - cost >= least);
        let is_replaced = cost.is_some_and(pays);
        if is_replaced {
            let better = self.ways.build(&mut self.ledger, value);
            self.ledger.forward(value, better);
        }
        is_replaced
    }

    fn conclude(&mut self, is_complete: bool, least: i64) {
        if is_complete && self.ledger.saving() >= least {
            self.ledger.commit();
        } else {
            self.ledger.undo();
        }
    }
}
