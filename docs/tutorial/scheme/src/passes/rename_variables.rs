//! ```text
//! (let ((x 1)) (let ((x x)) (car x)))   =>   (let ((x 1)) (let ((x.1 x)) (#car x.1)))
//! ```
//!
//! From here on no pass need think about scope, as moving a variable can never capture it.

use filo::prelude::*;

use crate::prim::{Operands, Prim};
use crate::stages::sugared::*;
use crate::stages::{Source, Sugared, source};

/// Gives each variable a name of its own, and finds the primitives.
#[pass(from = Source, to = Sugared, scope = function)]
pub struct RenameVariables;

impl FunctionTranslation for RenameVariables {
    fn translate(&self, item: Item<Source>, _: &(), report: &mut Report) -> Option<Item<Sugared>> {
        Some(Renamer { scopes: Scopes::default(), report }.transform(&item))
    }
}

struct Renamer<'a, 'sources> {
    scopes: Scopes<Symbol, Local>,
    report: &'a mut Report<'sources>,
}

impl Renamer<'_, '_> {
    /// Translates what is in the scope of `names`.
    fn binding<T>(
        &mut self,
        names: impl IntoIterator<Item = Symbol>,
        cx: &mut Target,
        inside: impl FnOnce(&mut Self, &mut Target) -> T,
    ) -> T {
        let scope = self.scopes.enter();
        names.into_iter().for_each(|name| self.scopes.bind(name, cx.fresh_local(name, ())));
        let result = inside(self, cx);
        self.scopes.leave(scope);
        result
    }

    /// A `let`'s values are outside the scope of its names, and its body is inside.
    fn bindings_and_body(
        &mut self,
        bindings: &[Id<source::Binding>],
        around: Option<(Symbol, Local)>,
        body: Id<source::Expr>,
        cx: &mut Target,
    ) -> (List<Id<Binding>>, Id<Expr>) {
        let old = |binding: &Id<_>| cx.source.get::<source::Binding>(*binding);
        let pairs: List<_> = bindings.iter().map(old).collect();
        let values: List<_> = pairs.iter().map(|pair| self.expr(pair.value, cx)).collect();
        let scope = self.scopes.enter();
        around.into_iter().for_each(|(name, local)| self.scopes.bind(name, local));
        let bindings = pairs.iter().zip(values).map(|(pair, value)| {
            let name = cx.fresh_local(pair.name, ());
            self.scopes.bind(pair.name, name);
            cx.add(Binding { name, value })
        });
        let translated = (bindings.collect(), self.expr(body, cx));
        self.scopes.leave(scope);
        translated
    }

    fn primitive(&self, name: Symbol) -> Option<Prim> {
        self.scopes.get(&name).is_none().then(|| Prim::named(&name))?
    }
}

impl Transform for Renamer<'_, '_> {
    fn var(&mut self, name: Symbol, cx: &mut Target) -> Local {
        self.scopes.get(&name).copied().unwrap_or_else(|| {
            let known = self.scopes.names().map(|name| name.as_str());
            let known = known.chain(Prim::NAMES.iter().copied().filter(|n| !n.starts_with('#')));
            let error = match Prim::named(&name) {
                Some(_) => Diagnostic::error(format!("the primitive `{name}` cannot be set")),
                None => Diagnostic::error(format!("`{name}` is not bound")).suggest(&name, known),
            };
            self.report.diagnose(error.at(cx.here(), ""));
            cx.fresh_local(name, ())
        })
    }

    fn on_ref(&mut self, source::Ref(name): source::Ref, cx: &mut Target) -> Id<Expr> {
        if let Some(&local) = self.scopes.get(&name) {
            return cx.add(Ref(local));
        }
        let Some(prim) = Prim::named(&name) else { return self.carry_ref(source::Ref(name), cx) };
        if let Operands::AtLeast(_, None) = prim.operands() {
            let error = Diagnostic::error(format!("`{name}` can only be called")).at(cx.here(), "");
            self.report.diagnose(error.note("a procedure takes a fixed number of arguments"));
        }
        cx.add(Primitive(prim))
    }

    fn on_call(&mut self, call: source::Call, cx: &mut Target) -> Id<Expr> {
        let callee = cx.source.get_as(call.callee);
        let Some(prim) = callee.and_then(|source::Ref(name)| self.primitive(name)) else {
            return self.carry_call(call, cx);
        };
        if let Err(error) = prim.check_count(call.args.len(), cx.here()) {
            self.report.diagnose(error);
        }
        build! { cx, Apply { prim, args: [for &arg in &call.args { self.expr(arg, cx) }] } }
    }

    fn on_procedure(&mut self, form: source::Procedure, cx: &mut Target) -> Id<Procedure> {
        self.binding(form.params.clone(), cx, |this, cx| this.carry_procedure(form, cx))
    }

    fn on_lambda(&mut self, form: source::Lambda, cx: &mut Target) -> Id<Expr> {
        self.binding(form.params.clone(), cx, |this, cx| this.carry_lambda(form, cx))
    }

    fn on_letrec(&mut self, form: source::Letrec, cx: &mut Target) -> Id<Expr> {
        let names: List<_> = form.bindings.iter().map(|&id| cx.source.get(id).name).collect();
        self.binding(names, cx, |this, cx| this.carry_letrec(form, cx))
    }

    fn on_let(&mut self, form: source::Let, cx: &mut Target) -> Id<Expr> {
        let (bindings, body) = self.bindings_and_body(&form.bindings, None, form.body, cx);
        cx.add(Let { bindings, body })
    }

    fn on_named_let(&mut self, form: source::NamedLet, cx: &mut Target) -> Id<Expr> {
        let name = cx.fresh_local(form.name, ());
        let around = Some((form.name, name));
        let (bindings, body) = self.bindings_and_body(&form.bindings, around, form.body, cx);
        cx.add(NamedLet { name, bindings, body })
    }
}
