//! ```text
//! 7   =>   (quote 7)
//! ```

use filo::prelude::*;

use crate::stages::{Sugared, sugared::*};

/// Quotes the constants that stand for themselves.
#[pass(stage = Sugared, removes(Literal), builds(Quote), fuses)]
pub struct QuoteConstants;

impl Expand<Literal> for QuoteConstants {
    fn expand(&self, _: Id<Expr>, Literal(datum): Literal, cx: &mut Site<Self>) -> Id<Expr> {
        cx.add(Quote(datum))
    }
}
