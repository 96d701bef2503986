//! ```text
//! (lambda () '(1 . 2))   =>   (let ((constant (#cons '1 '2))) (lambda () constant))
//! ```

use filo::prelude::*;

use crate::Prim;
use crate::stages::{Sugared, sugared::*};

/// Builds each quoted pair or vector once, as the program starts.
#[pass(
    stage = Sugared, removes(Structure), rewrites(Procedure), builds(Let, Apply, Quote, Ref),
    only_above(Structure), state = List<Id<Binding>>,
)]
pub struct HoistConstants;

impl Rewrite<Structure> for HoistConstants {
    fn rewrite(&self, _: Id<Expr>, Structure(data): Structure, cx: &mut Cx<Self>) -> Id<Expr> {
        let name = cx.fresh_local(symbol!("constant"), ());
        let binding = build!(cx, Binding { name, value: construct(data, cx) });
        cx.state.push(binding);
        cx.add(Ref(name))
    }
}

impl Rewrite<Procedure> for HoistConstants {
    fn rewrite(&self, id: Id<Procedure>, old: Procedure, cx: &mut Cx<Self>) -> Id<Procedure> {
        let bindings = std::mem::take(&mut cx.state);
        if bindings.is_empty() {
            return id;
        }
        build!(cx, Procedure { params: old.params, body: Let { bindings, body: old.body } })
    }
}

fn construct(data: Id<Data>, cx: &mut Cx<HoistConstants>) -> Id<Expr> {
    let (prim, parts) = match cx.get(data) {
        Data::Leaf(datum) => return cx.add(Quote(datum)),
        Data::Pair(car, cdr) => (Prim::Cons, list![car, cdr]),
        Data::Vector(elements) => (Prim::Vector, elements),
    };
    build! { cx, Apply { prim, args: [for part in parts { deep(|| construct(part, cx)) }] } }
}
