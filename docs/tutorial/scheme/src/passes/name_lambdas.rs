//! ```text
//! (lambda (x) body)   =>   (fix ((lambda.1 (x) body)) lambda.1)
//! ```

use filo::prelude::*;

use crate::stages::{Core, core::*};

/// Gives each anonymous procedure a name.
#[pass(stage = Core, removes(Lambda), builds(Fix, Ref), gone(Letrec))]
pub struct NameLambdas;

impl Rewrite<Lambda> for NameLambdas {
    fn rewrite(&self, _: Id<Expr>, Lambda { params, body }: Lambda, cx: &mut Cx<Self>) -> Id<Expr> {
        let name = cx.fresh_local(symbol!("lambda"), ());
        build!(cx, Fix { functions: [Function { name, params, body }], body: Ref(name) })
    }
}
