//! ```text
//! (closures ((f (free y) (x) code)) body)
//!   =>   (close ((f program.f y)) (labels ((program.f (f x) (unpack f (y) code))) body))
//! ```

use filo::prelude::*;

use crate::stages::{Pure, pure::*};

/// Splits each procedure into code with no free variables, and a closure that holds them.
#[pass(stage = Pure, removes(Closures), builds(Close, Labels, Unpack), gone(Fix))]
pub struct ConvertClosures;

impl Rewrite<Closures> for ConvertClosures {
    fn rewrite(&self, _: Id<Expr>, old: Closures, cx: &mut Cx<Self>) -> Id<Expr> {
        let halves = old.closures.into_iter().map(|closure| {
            let Closure { name, free, params, body } = cx.get(closure);
            let label = Symbol::new(&format!("{}.{}", cx.name, cx.local_name(name)));
            let (arity, names) = (params.len(), free.clone());
            let body = build! { cx,
                if free.is_empty() { body } else { Unpack { closure: name, names, body } }
            };
            let procedure = build!(cx, Procedure { params: [name, ..params], body });
            (cx.add(Capture { name, code: label, arity, free }), cx.add(Code { label, procedure }))
        });
        let (captures, codes) = halves.unzip();
        build!(cx, Close { captures, body: Labels { codes, body: old.body } })
    }
}
