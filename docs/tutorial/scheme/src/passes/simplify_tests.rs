//! ```text
//! (if '0 a b)         =>   a
//! (if (#not x) a b)   =>   (if x b a)
//! ```

use filo::prelude::*;

use crate::stages::{Core, core::*};
use crate::{Datum, Prim};

/// Decides an `if` whose test is constant, and swaps the arms of one whose test is a `not`.
#[pass(stage = Core, rewrites(If))]
pub struct SimplifyTests;

impl Rewrite<If> for SimplifyTests {
    fn rewrite(&self, id: Id<Expr>, old: If, cx: &mut Cx<Self>) -> Id<Expr> {
        pattern! { cx, match old.test {
            Quote(Datum::FALSE) => old.otherwise,
            Quote(_) => old.then,
            Apply { prim: Prim::Not, args: [test] } => {
                cx.add(If { test, then: old.otherwise, otherwise: old.then })
            }
            _ => id,
        }}
    }
}
