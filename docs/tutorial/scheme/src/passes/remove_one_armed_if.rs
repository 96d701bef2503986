//! ```text
//! (if test then)   =>   (if test then (quote void))
//! ```

use filo::prelude::*;

use crate::Datum;
use crate::stages::{Sugared, sugared::*};

/// Gives a one-armed `if` its second arm.
#[pass(stage = Sugared, removes(When), builds(If, Quote), fuses)]
pub struct RemoveOneArmedIf;

impl Expand<When> for RemoveOneArmedIf {
    fn expand(&self, _: Id<Expr>, When { test, then }: When, cx: &mut Site<Self>) -> Id<Expr> {
        build!(cx, If { test, then, otherwise: Quote(Datum::Void) })
    }
}
