//! ```text
//! (close ((f program.f y)) body)   =>   (let ((f (allocate program.f 1))) (begin (fill f 0 y) body))
//! (unpack f (y) body)              =>   (let ((y (slot f 0))) body)
//! ```
//!
//! All the closures of a group are allocated before any is filled, so they can hold each other.

use filo::prelude::*;

use crate::stages::{Pure, pure::*};

/// Spells out how closures are allocated, filled and read.
#[pass(
    stage = Pure, removes(Close, Unpack), builds(Let, Begin, Allocate, Fill, Slot),
    gone(Fix, Closures),
)]
pub struct MakeClosuresExplicit;

impl Rewrite<Close> for MakeClosuresExplicit {
    fn rewrite(&self, _: Id<Expr>, Close { captures, body }: Close, cx: &mut Cx<Self>) -> Id<Expr> {
        let (mut bindings, mut effects) = (List::new(), List::new());
        for capture in captures {
            let Capture { name, code, arity, free } = cx.get(capture);
            let size = free.len();
            bindings.push(build!(cx, Binding { name, value: Allocate { code, arity, size } }));
            for (index, value) in free.into_iter().enumerate() {
                effects.push(cx.add(Fill { closure: name, index, value }));
            }
        }
        let body =
            build!(cx, if effects.is_empty() { body } else { Begin { effects, value: body } });
        cx.add(Let { bindings, body })
    }
}

impl Rewrite<Unpack> for MakeClosuresExplicit {
    fn rewrite(&self, _: Id<Expr>, old: Unpack, cx: &mut Cx<Self>) -> Id<Expr> {
        let Unpack { closure, names, body } = old;
        let slots = names.into_iter().enumerate();
        let slots =
            slots.map(|(index, name)| build!(cx, Binding { name, value: Slot { closure, index } }));
        build!(cx, Let { bindings: slots.collect(), body })
    }
}
