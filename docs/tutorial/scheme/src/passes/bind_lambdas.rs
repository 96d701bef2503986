//! ```text
//! (let ((f (lambda (x) x)) (y 1)) body)   =>   (let ((y 1)) (fix ((f (x) x)) body))
//! ```

use filo::prelude::*;

use crate::stages::{Core, core::*};

/// Moves the procedures of a `let` to a `fix`, where `call-known` can see them.
#[pass(stage = Core, rewrites(Let), builds(Fix), gone(Letrec, Set, Assigned), only_above(Lambda))]
pub struct BindLambdas;

impl Rewrite<Let> for BindLambdas {
    fn rewrite(&self, id: Id<Expr>, old: Let, cx: &mut Cx<Self>) -> Id<Expr> {
        let (mut bindings, mut functions) = (List::new(), List::new());
        for binding in old.bindings {
            pattern! { cx, match binding {
                Binding { name, value: Lambda { params, body } } => {
                    functions.push(cx.add(Function { name, params, body }));
                }
                _ => bindings.push(binding),
            }}
        }
        if functions.is_empty() {
            return id;
        }
        let body = cx.add(Fix { functions, body: old.body });
        build!(cx, if bindings.is_empty() { body } else { Let { bindings, body } })
    }
}
