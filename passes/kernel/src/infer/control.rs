//! Blocks, branches, loops and jumps, and whether a function can end without its result.

use filo_ast::resolved::{Expr, Let};
use filo_ast::{Code, Mode};
use filo_ir::{Id, Local, Span};

use super::{Checker, Origin, Term, Unknown, Want};

/// What a `break` or `continue` would leave.
#[derive(Clone, Copy)]
pub enum LoopScope {
    /// The body of a `while` or `for`.
    Finite,
    /// The condition of a `while`.
    Condition,
    /// The body of a `loop`.
    Endless { value: Term, is_left: bool },
}

impl Checker<'_> {
    fn or_anything(&mut self, want: Option<Want>) -> Want {
        want.unwrap_or_else(|| self.terms.fresh(Unknown::Free).into())
    }

    /// Checks code that may not run, and says whether it would diverge.
    pub(super) fn perhaps(&mut self, check: impl FnOnce(&mut Self)) -> bool {
        let before = std::mem::take(&mut self.diverges);
        check(self);
        std::mem::replace(&mut self.diverges, before)
    }

    pub(super) fn block(
        &mut self,
        statements: &[Id<Expr>],
        value: Option<Id<Expr>>,
        span: Span,
        want: Option<Want>,
    ) -> Term {
        let mut want = self.or_anything(want);
        let mut last = Term::UNIT;
        let diverges = self
            .perhaps(|this| statements.iter().for_each(|&statement| last = this.infer(statement)));
        self.diverges |= diverges;
        match value {
            Some(value) => self.check(value, want),
            None if diverges || self.terms.unify(want.term, Term::UNIT) => {}
            None => {
                let end = Span { start: span.end.saturating_sub(1), ..span };
                let mut error = self.lacks_value(want, end, "the block ends here with no value");
                if let Some(&statement) =
                    statements.last().filter(|_| self.terms.unify(last, want.term))
                {
                    error = error.at(self.item.span(statement), "remove the `;` after this");
                }
                want.term = self.fail(error);
            }
        }
        for &statement in statements {
            self.item.get_as(statement).into_iter().for_each(|Let { name, .. }| self.forget(name));
        }
        want.term
    }

    pub(super) fn branch(
        &mut self,
        condition: Id<Expr>,
        then: Id<Expr>,
        otherwise: Option<Id<Expr>>,
        span: Span,
        want: Option<Want>,
    ) -> Term {
        let want = self.or_anything(want);
        self.check(condition, Term::BOOL);
        let Some(otherwise) = otherwise else {
            let term = match self.terms.unify(want.term, Term::UNIT) {
                true => self.terms.resolve(want.term),
                false => self.fail(self.lacks_value(want, span, "this `if` has no `else`")),
            };
            self.perhaps(|this| this.check(then, term));
            return term;
        };
        let arms = [then, otherwise].map(|arm| self.perhaps(|this| this.check(arm, want)));
        self.diverges |= arms == [true, true];
        want.term
    }

    fn within(&mut self, scope: LoopScope, check: impl FnOnce(&mut Self)) -> Option<LoopScope> {
        self.loops.push(scope);
        self.perhaps(check);
        self.loops.pop()
    }

    pub(super) fn while_loop(&mut self, condition: Id<Expr>, body: Id<Expr>) -> Term {
        self.within(LoopScope::Condition, |this| this.check(condition, Term::BOOL));
        self.within(LoopScope::Finite, |this| this.check(body, Term::UNIT));
        Term::UNIT
    }

    pub(super) fn for_loop(&mut self, name: Local, term: Term, body: Id<Expr>) -> Term {
        let ty = self.settle(term);
        self.declare(name, ty, Mode::Let, Origin::Loop, Span::NONE);
        self.within(LoopScope::Finite, |this| this.check(body, Term::UNIT));
        self.forget(name);
        Term::UNIT
    }

    pub(super) fn endless_loop(&mut self, body: Id<Expr>, want: Option<Want>) -> Term {
        let want = self.or_anything(want);
        let scope = LoopScope::Endless { value: want.term, is_left: false };
        let scope = self.within(scope, |this| this.check(body, Term::UNIT));
        self.diverges |= matches!(scope, Some(LoopScope::Endless { is_left: false, .. }));
        want.term
    }

    pub(super) fn leave_loop(&mut self, word: &str, value: Option<Id<Expr>>, span: Span) -> Term {
        let problem = match (self.loops.last_mut(), value) {
            (None, _) => format!("`{word}` is outside any loop"),
            (Some(LoopScope::Condition), _) => {
                format!("`{word}` cannot be in the condition of a `while`")
            }
            (Some(LoopScope::Finite), Some(_)) => "only a `loop` can be left with a value".into(),
            (Some(LoopScope::Endless { value: term, is_left }), _) if word == "break" => {
                *is_left = true;
                let want = Want::from(*term);
                return self.jump(value, want, span);
            }
            _ => return self.jump(None, Term::UNIT.into(), span),
        };
        self.errors.push(Code::MisplacedJump.error(problem).at(span, ""));
        self.jump(value, Term::Mistake.into(), span)
    }

    pub(super) fn leave_function(&mut self, value: Option<Id<Expr>>, span: Span) -> Term {
        self.jump(value, Want { term: self.result.0, is_result: true }, span)
    }

    /// A jump yields no value where it stands, so it suits any type.
    fn jump(&mut self, value: Option<Id<Expr>>, want: Want, span: Span) -> Term {
        match value {
            Some(value) => self.check(value, want),
            None if self.terms.unify(want.term, Term::UNIT) => {}
            None => self.errors.push(self.lacks_value(want, span, "this needs a value")),
        }
        self.diverges = true;
        self.terms.fresh(Unknown::Free)
    }
}
