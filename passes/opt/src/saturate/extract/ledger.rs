//! Which values are computed, and what a change to that saves. A change can be undone.

use filo_eqsat::Class;
use filo_ir::{Item, List};
use filo_ssa::ssa::Edge;
use filo_ssa::{Binary, BlockIndex, Effect, Op, Ssa};

use super::blocks::Blocks;
use crate::edit::use_counts;
use crate::saturate::Graph;
use crate::saturate::cost::Cost;
use crate::saturate::operator::Operator;
use crate::saturate::values::{Place, Value, ValueId, Values};

/// How many levels of operands a move counts, so that a long chain does not make each move slow.
pub const MAX_DEPTH: u32 = 5;

/// How many of the nearest values in a class are tried for one that is in reach.
const MAX_HOLDERS: usize = 4;

#[derive(Clone, Copy, Default)]
struct Account {
    uses: u32,
    is_live: bool,
    /// It runs whether or not it is used.
    is_fixed: bool,
    /// It is a constant that an edge passes. That takes an instruction on the edge, shared or not,
    /// so it is no use of this one, but this one must still be written.
    is_passed: bool,
    /// What its users now use.
    successor: Option<ValueId>,
}

pub struct Ledger<'a> {
    pub values: Values,
    pub blocks: &'a Blocks,
    graph: &'a Graph,
    cost: &'a Cost,
    /// How many of the values were there to begin with.
    originals: usize,
    accounts: Vec<Account>,
    /// The values in each class, in the [order](Blocks::order) of their places.
    holders: Vec<List<ValueId>>,
    /// Since the last commit: the accounts as they were, the values added, and the cost saved.
    journal: Vec<(ValueId, Account)>,
    added: usize,
    saving: i64,
}

impl<'a> Ledger<'a> {
    pub fn new(
        f: &Item<Ssa>,
        graph: &'a Graph,
        values: Values,
        blocks: &'a Blocks,
        cost: &'a Cost,
    ) -> Self {
        let (originals, uses) = (values.ids().len(), use_counts(f));
        let mut ledger = Self {
            values,
            blocks,
            graph,
            cost,
            originals,
            accounts: Vec::with_capacity(originals),
            holders: vec![List::new(); graph.size()],
            journal: Vec::new(),
            added: 0,
            saving: 0,
        };
        for id in ledger.values.ids() {
            ledger.values[id].class = graph.find(ledger.values[id].class);
            let value = &ledger.values[id];
            let operands: List<_> =
                value.operands.iter().map(|&id| ledger.values[id].class).collect();
            let is_fixed = !ledger.is_pure(value.operator, &operands);
            let uses = value.local.map_or(0, |local| uses[local]);
            ledger.accounts.push(Account { uses, is_live: true, is_fixed, ..Account::default() });
            ledger.file(id);
        }
        for &copy in &ledger.values.copies {
            let source = ledger.values.by_local[copy].expect("a copy has its source's value");
            let account = &mut ledger.accounts[source.index()];
            account.uses = account.uses + uses[copy] - 1;
        }
        let edges = blocks.flow.blocks().flat_map(|block| &blocks.flow.successors[block]);
        for arg in edges.flat_map(|link| f.each(link.edge, Edge::ARGS)) {
            if let Some(id) = ledger.values.by_local[arg].filter(|&id| ledger.is_constant(id)) {
                let account = &mut ledger.accounts[id.index()];
                (account.uses, account.is_passed) = (account.uses - 1, true);
            }
        }
        ledger.bury(ledger.values.ids().collect());
        ledger
    }

    /// Whether it can run anywhere that its operands are ready.
    fn is_pure(&self, operator: Operator, operands: &[Class]) -> bool {
        match operator {
            Operator::Typed { op: Op::Binary(Binary::Div | Binary::Rem), .. } => {
                self.graph.facts(operands[1]).is_nonzero()
            }
            Operator::Typed { op, .. } => op.effect() == Effect::Pure,
            _ => false,
        }
    }

    pub fn may_add(&self, operator: Operator, operands: &[Class]) -> bool {
        let Operator::Typed { op, on, .. } = operator else { return false };
        (self.cost.allows(op, on) || self.values.operations.contains(&(op, on)))
            && self.is_pure(operator, operands)
    }

    pub fn price(&self, operator: Operator, block: BlockIndex) -> i64 {
        let Operator::Typed { op, on, .. } = operator else { return 0 };
        i64::from(self.cost.of(op, on)) * self.blocks.weights[block]
    }

    pub fn price_of(&self, value: ValueId) -> i64 {
        self.price(self.values[value].operator, self.values[value].place.block)
    }

    pub fn saving(&self) -> i64 {
        self.saving
    }

    pub fn is_live(&self, value: ValueId) -> bool {
        self.accounts[value.index()].is_live
    }

    /// Whether it must have an instruction.
    pub fn is_needed(&self, value: ValueId) -> bool {
        self.is_live(value) || self.accounts[value.index()].is_passed
    }

    fn is_constant(&self, value: ValueId) -> bool {
        self.values[value].operator.value().is_some()
    }

    pub fn is_fixed(&self, value: ValueId) -> bool {
        self.accounts[value.index()].is_fixed
    }

    pub fn is_new(&self, value: ValueId) -> bool {
        value.index() >= self.originals
    }

    /// What stands for a value now.
    pub fn current(&self, mut value: ValueId) -> ValueId {
        while let Some(successor) = self.accounts[value.index()].successor {
            value = successor;
        }
        value
    }

    pub fn operands(&self, value: ValueId) -> List<ValueId> {
        self.values[value].operands.iter().map(|&operand| self.current(operand)).collect()
    }

    /// The movable values that use each value, once for each use.
    pub fn users(&self) -> Vec<List<ValueId>> {
        let mut users = vec![List::new(); self.accounts.len()];
        for user in self.values.ids().filter(|&user| self.is_live(user) && !self.is_fixed(user)) {
            self.operands(user).iter().for_each(|operand| users[operand.index()].push(user));
        }
        users
    }

    /// Whether something would be saved if these uses were gone.
    pub fn is_only_used_by(&self, value: ValueId, users: &[ValueId]) -> bool {
        let Account { uses, is_live, is_fixed, .. } = self.accounts[value.index()];
        is_live && !is_fixed && uses as usize == users.len() && self.price_of(value) > 0
    }

    /// A value of a class that is in reach at a place, live if possible. A constant is in reach
    /// throughout its block, as it can move up.
    pub fn holder(&self, class: Class, at: Place) -> Option<ValueId> {
        let holders = &self.holders[usize::from(class)];
        let is_in_reach = |&value: &ValueId| match self.values[value].place {
            Place { block, .. } if block != at.block => {
                self.blocks.dominators.dominates(block, at.block)
            }
            Place { position, .. } => position < at.position || self.is_constant(value),
        };
        let next = self.position(holders, at);
        let nearest = holders[..next].iter().rev().take(MAX_HOLDERS).chain(holders.get(next));
        let found = nearest.map(|&holder| self.current(holder)).filter(is_in_reach);
        found.min_by_key(|&holder| !self.is_live(holder))
    }

    fn position(&self, holders: &[ValueId], at: Place) -> usize {
        let at = self.blocks.order(at);
        holders.partition_point(|&holder| self.blocks.order(self.values[holder].place) < at)
    }

    fn file(&mut self, id: ValueId) {
        let Value { class, operator, place, .. } = self.values[id];
        // Since constants move up, nothing else may take over from one.
        if operator.value().is_some() || self.graph.constant(class).is_none() {
            let position = self.position(&self.holders[usize::from(class)], place);
            self.holders[usize::from(class)].insert(position, id);
        }
    }

    /// Adds a value, which costs nothing until it is used.
    pub fn add(&mut self, value: Value) -> ValueId {
        let id = self.values.push(value);
        self.accounts.push(Account::default());
        self.added += 1;
        self.file(id);
        id
    }

    fn edit(&mut self, value: ValueId) -> &mut Account {
        self.journal.push((value, self.accounts[value.index()]));
        &mut self.accounts[value.index()]
    }

    /// Stops computing a value, and whatever only it needed.
    pub fn retire(&mut self, value: ValueId) {
        self.retire_within(value, MAX_DEPTH);
    }

    fn retire_within(&mut self, value: ValueId, depth: u32) {
        self.edit(value).is_live = false;
        self.saving += self.price_of(value);
        for operand in self.operands(value) {
            let account = self.edit(operand);
            account.uses -= 1;
            if account.uses == 0 && !account.is_fixed && depth > 0 {
                self.retire_within(operand, depth - 1);
            }
        }
    }

    /// Gives a value's users another.
    pub fn forward(&mut self, value: ValueId, successor: ValueId) {
        let account = self.edit(value);
        account.successor = Some(successor);
        let (uses, is_passed) = (account.uses, std::mem::take(&mut account.is_passed));
        self.edit(successor).is_passed |= is_passed;
        self.take(successor, uses);
    }

    fn take(&mut self, value: ValueId, uses: u32) {
        let account = self.edit(value);
        account.uses += uses;
        if !std::mem::replace(&mut account.is_live, true) {
            self.saving -= self.price_of(value);
            self.operands(value).into_iter().for_each(|operand| self.take(operand, 1));
        }
    }

    pub fn commit(&mut self) {
        self.bury(self.journal.iter().map(|&(value, _)| value).collect());
    }

    /// Retires those of these values that are unused, and all that only they needed, for good.
    fn bury(&mut self, mut suspects: Vec<ValueId>) {
        while let Some(value) = suspects.pop() {
            let Account { uses, is_live, is_fixed, .. } = self.accounts[value.index()];
            if is_live && uses == 0 && !is_fixed {
                self.retire_within(value, 0);
                suspects.extend(self.operands(value));
            }
        }
        self.journal.clear();
        (self.added, self.saving) = (0, 0);
    }

    pub fn undo(&mut self) {
        while let Some((value, account)) = self.journal.pop() {
            self.accounts[value.index()] = account;
        }
        for id in self.values.ids().rev().take(self.added) {
            let Value { class, place, .. } = self.values[id];
            // It went in ahead of any others at its place, and those added later are gone.
            let position = self.position(&self.holders[usize::from(class)], place);
            self.holders[usize::from(class)].remove(position);
            self.values.pop();
            self.accounts.pop();
        }
        (self.added, self.saving) = (0, 0);
    }
}
