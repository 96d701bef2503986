//! ```text
//! (letrec ((f (lambda () x)) (x (g))) body)
//!   =>   (let ((x 'void)) (assigned (x) (fix ((f () x)) (begin (set! x (g)) body))))
//! ```
//!
//! A constant that is never set is bound at once, and so needs no box.

use filo::prelude::*;

use super::find_assigned::AssignmentsFound;
use crate::Datum;
use crate::stages::{Core, core::*};

/// Splits a `letrec` into procedures, which stay recursive, and other values, which are set.
#[pass(
    stage = Core, removes(Letrec), builds(Let, Assigned, Fix, Begin, Set, Quote),
    needs(AssignmentsFound), state = LocalMap<bool>,
)]
pub struct PurifyLetrec;

impl Rewrite<Letrec> for PurifyLetrec {
    fn rewrite(&self, _: Id<Expr>, old: Letrec, cx: &mut Cx<Self>) -> Id<Expr> {
        let mut body = old.body;
        if let Some(assigned) = cx.get_as::<Assigned>(body) {
            assigned.names.into_iter().for_each(|name| cx.state[name] = true);
            body = assigned.body;
        }
        let (mut bindings, mut functions) = (List::new(), List::new());
        let (mut names, mut effects) = (List::new(), List::new());
        for binding in old.bindings {
            let Binding { name, value } = cx.get(binding);
            pattern! { cx, match value {
                Lambda { params, body } if !cx.state[name] => {
                    functions.push(cx.add(Function { name, params, body }));
                }
                Quote(_) if !cx.state[name] => bindings.push(binding),
                _ => {
                    bindings.push(build!(cx, Binding { name, value: Quote(Datum::Void) }));
                    names.push(name);
                    effects.push(cx.add(Set { name, value }));
                }
            }}
        }
        let body =
            build!(cx, if effects.is_empty() { body } else { Begin { effects, value: body } });
        let body = build!(cx, if functions.is_empty() { body } else { Fix { functions, body } });
        let body = build!(cx, if names.is_empty() { body } else { Assigned { names, body } });
        build!(cx, if bindings.is_empty() { body } else { Let { bindings, body } })
    }
}
