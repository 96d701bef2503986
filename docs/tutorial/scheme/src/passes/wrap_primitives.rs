//! ```text
//! (f #car #car)   =>   (let ((car (lambda (x) (#car x)))) (f car car))
//! ```
//!
//! Each is wrapped once, at the top, so that it is `eq?` to itself.

use filo::prelude::*;

use crate::Prim;
use crate::stages::{Sugared, sugared::*};

/// Makes a procedure of each primitive that is used as a value.
#[pass(
    stage = Sugared, removes(Primitive), rewrites(Procedure), builds(Let, Lambda, Apply, Ref),
    only_above(Primitive), state = Vec<(Prim, Local)>,
)]
pub struct WrapPrimitives;

impl Rewrite<Primitive> for WrapPrimitives {
    fn rewrite(&self, _: Id<Expr>, Primitive(prim): Primitive, cx: &mut Cx<Self>) -> Id<Expr> {
        let known = cx.state.iter().find(|(known, _)| *known == prim).map(|&(_, name)| name);
        let name = known.unwrap_or_else(|| cx.fresh_local(prim.name(), ()));
        cx.state.extend(known.is_none().then_some((prim, name)));
        cx.add(Ref(name))
    }
}

impl Rewrite<Procedure> for WrapPrimitives {
    fn rewrite(&self, id: Id<Procedure>, old: Procedure, cx: &mut Cx<Self>) -> Id<Procedure> {
        if cx.state.is_empty() {
            return id;
        }
        let wrappers = std::mem::take(&mut cx.state).into_iter().map(|(prim, name)| {
            let params: List<_> = (0..prim.arity()).map(|_| cx.fresh_local("x", ())).collect();
            let body = build! { cx, Apply { prim, args: [for &param in &params { Ref(param) }] } };
            build!(cx, Binding { name, value: Lambda { params, body } })
        });
        let bindings = wrappers.collect();
        build!(cx, Procedure { params: old.params, body: Let { bindings, body: old.body } })
    }
}
