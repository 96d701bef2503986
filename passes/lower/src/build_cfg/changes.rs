//! Which variables each expression may change. A value needs a copy only if its variable does.

use std::ops::Range;

use filo_ast::typed::{Expr, Function};
use filo_ast::{Mode, Typed, place_root};
use filo_ir::{Id, Item, Local, LocalMap, NodeKey, NodeMap, deep};

/// Numbers the assignments and borrows in order, so that those in one expression form a range.
#[derive(Default)]
pub struct Changes {
    count: u32,
    by_variable: LocalMap<Vec<u32>>,
    /// Holds only the expressions that change something.
    by_expression: NodeMap<Range<u32>>,
    /// For an `inout` variable, the variable that it is a part of.
    owners: LocalMap<Option<Local>>,
    borrowed: LocalMap<bool>,
}

impl Changes {
    pub fn of(item: &Item<Typed>) -> Self {
        let mut changes = Self::default();
        changes.visit(item, item.field(item.root(), Function::BODY));
        changes
    }

    fn visit(&mut self, item: &Item<Typed>, id: Id<Expr>) {
        let first = self.count;
        for child in item.children::<Expr>(id) {
            deep(|| self.visit(item, child));
        }
        match item.get(id) {
            Expr::Assign { place, .. } => self.record(place_root(item, place)),
            Expr::Borrow(place) if let Some(root) = place_root(item, place) => {
                self.borrowed[root] = true;
                self.record(Some(root));
            }
            Expr::Let { mode: Mode::Inout, name, value }
                if let Expr::Borrow(place) = item.get(value) =>
            {
                self.owners[name] = place_root(item, place).map(|root| self.owner(root));
            }
            _ => {}
        }
        if self.count > first {
            self.by_expression.insert(id.key(), first..self.count);
        }
    }

    fn record(&mut self, variable: Option<Local>) {
        if let Some(owner) = variable.map(|variable| self.owner(variable)) {
            self.by_variable[owner].push(self.count);
            self.count += 1;
        }
    }

    fn owner(&self, variable: Local) -> Local {
        self.owners[variable].unwrap_or(variable)
    }

    /// Whether the address of the variable, or of a part of it, is ever taken.
    pub fn is_borrowed(&self, variable: Local) -> bool {
        self.borrowed[variable]
    }

    /// Whether evaluating `expression` may change the variable.
    pub fn may_change(&self, variable: Local, expression: NodeKey) -> bool {
        self.by_expression.get(expression).is_some_and(|range| {
            let changes = &self.by_variable[self.owner(variable)];
            let next = changes.partition_point(|&change| change < range.start);
            changes.get(next).is_some_and(|change| range.contains(change))
        })
    }
}
