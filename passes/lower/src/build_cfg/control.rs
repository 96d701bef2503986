//! Branches, loops and jumps. A block is made only if something leads to it.

use filo_ast::core::Expr;
use filo_ir::{Id, Label};
use filo_ssa::cfg::Return;

use super::{Lowering, Place};

/// Where the jumps out of one loop go.
pub struct LoopTargets {
    head: Label,
    /// Made by the first `break`.
    exit: Option<Label>,
    value: Place,
}

impl Lowering<'_> {
    pub(super) fn branch(
        &mut self,
        condition: Id<Expr>,
        then: Id<Expr>,
        otherwise: Option<Id<Expr>>,
        to: Place,
    ) {
        let test = self.scalar(condition);
        if !self.cfg.is_open() {
            return;
        }
        let yes = self.cfg.fresh_label("then");
        let no = self.cfg.fresh_label(if otherwise.is_some() { "else" } else { "join" });
        self.cfg.branch(test, yes, no);
        self.cfg.label(yes);
        self.lower(then, to);
        let Some(otherwise) = otherwise else { return self.cfg.label(no) };
        let join = self.cfg.is_open().then(|| self.cfg.fresh_label("join"));
        join.into_iter().for_each(|join| self.cfg.jump(join));
        self.cfg.label(no);
        self.lower(otherwise, to);
        join.into_iter().for_each(|join| self.cfg.label(join));
    }

    pub(super) fn endless_loop(&mut self, body: Id<Expr>, to: Place) {
        let head = self.cfg.fresh_label("loop");
        self.cfg.label(head);
        self.loops.push(LoopTargets { head, exit: None, value: to });
        self.lower(body, Place::Nowhere);
        self.repeat_loop();
        if let Some(LoopTargets { exit: Some(exit), .. }) = self.loops.pop() {
            self.cfg.label(exit);
        }
    }

    pub(super) fn repeat_loop(&mut self) {
        if self.cfg.is_open() {
            self.cfg.jump(self.loops[self.loops.len() - 1].head);
        }
    }

    pub(super) fn leave_loop(&mut self, value: Option<Id<Expr>>) {
        let innermost = self.loops.len() - 1;
        value.into_iter().for_each(|value| self.lower(value, self.loops[innermost].value));
        if self.cfg.is_open() {
            let exit =
                *self.loops[innermost].exit.get_or_insert_with(|| self.cfg.fresh_label("done"));
            self.cfg.jump(exit);
        }
    }

    pub(super) fn leave_function(&mut self, value: Option<Id<Expr>>) {
        let value = value.and_then(|value| {
            if self.definitions.scalar(self.item.note(value)).is_some() {
                return Some(self.scalar(value));
            }
            self.lower(value, self.result.map_or(Place::Nowhere, Place::Memory));
            None
        });
        if self.cfg.is_open() {
            self.cfg.exit(Return { value });
        }
    }
}
