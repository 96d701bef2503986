//! Names and types. After a mistake it guesses, and goes on to find more.

use filo::prelude::*;
use filo::ssa::Type;

use crate::stages::typed::{Call, Expr, If, Infix, Number, Param, Ref, Target, Transform};
use crate::stages::{Parsed, Typed, parsed};

/// Resolves names and gives every expression its type.
#[pass(from = Parsed, to = Typed, scope = function)]
pub struct Check;

impl FunctionTranslation for Check {
    fn translate(&self, item: Item<Parsed>, _: &(), report: &mut Report) -> Option<Item<Typed>> {
        Some(Checker { params: Scopes::default(), report }.transform(&item))
    }
}

struct Checker<'a, 'sources> {
    params: Scopes<Symbol, Local>,
    report: &'a mut Report<'sources>,
}

impl Checker<'_, '_> {
    fn expect(&mut self, wanted: Type, id: Id<parsed::Expr>, cx: &mut Target) -> Id<Expr> {
        let id = self.expr(id, cx);
        if cx.note(id) != wanted {
            let error = Diagnostic::error(format!("expected `{wanted}`, found `{}`", cx.note(id)));
            self.report.diagnose(error.at(cx.span(id), ""));
        }
        id
    }
}

impl Transform for Checker<'_, '_> {
    fn var(&mut self, name: Symbol, cx: &mut Target) -> Local {
        self.params.get(&name).copied().unwrap_or_else(|| {
            let error = Diagnostic::error(format!("unknown name `{name}`")).at(cx.here(), "");
            self.report.diagnose(error.suggest(&name, self.params.names()));
            cx.fresh_local(name, Type::F64)
        })
    }

    fn on_param(
        &mut self,
        parsed::Param { name, ty }: parsed::Param,
        cx: &mut Target,
    ) -> Id<Param> {
        if self.params.get(&name).is_some() {
            let error = Diagnostic::error(format!("two parameters are named `{name}`"));
            self.report.diagnose(error.at(cx.here(), ""));
        }
        let local = cx.fresh_local(name, ty);
        self.params.bind(name, local);
        cx.add(Param { name: local, ty })
    }

    fn on_number(&mut self, form: parsed::Number, cx: &mut Target) -> Id<Expr> {
        cx.add_noted(Number(form.0), Type::F64)
    }

    fn on_ref(&mut self, form: parsed::Ref, cx: &mut Target) -> Id<Expr> {
        let local = self.var(form.0, cx);
        build!(cx, Ref(local).noted(cx.local_note(local)))
    }

    fn on_infix(&mut self, parsed::Infix(op, a, b): parsed::Infix, cx: &mut Target) -> Id<Expr> {
        let [a, b] = [a, b].map(|operand| self.expect(Type::F64, operand, cx));
        cx.add_noted(Infix(op, a, b), if op.is_comparison() { Type::BOOL } else { Type::F64 })
    }

    fn on_call(&mut self, parsed::Call(op, argument): parsed::Call, cx: &mut Target) -> Id<Expr> {
        build!(cx, Call(op, self.expect(Type::F64, argument, cx)).noted(Type::F64))
    }

    fn on_if(&mut self, form: parsed::If, cx: &mut Target) -> Id<Expr> {
        let (test, then) = (self.expect(Type::BOOL, form.test, cx), self.expr(form.then, cx));
        let ty = cx.note(then);
        build!(cx, If { test, then, otherwise: self.expect(ty, form.otherwise, cx) }.noted(ty))
    }
}
