//! Places: the expressions that name a variable or a part of one.

use filo_ir::{Id, Item, Local};

use crate::Typed;
use crate::typed::Expr;

/// The variable that `place` is, or is a part of. Any other expression has none.
pub fn place_root(item: &Item<Typed>, mut place: Id<Expr>) -> Option<Local> {
    loop {
        match item.get(place) {
            Expr::Var(local) => return Some(local),
            Expr::Field { base, .. } | Expr::Index { base, .. } | Expr::Element { base, .. } => {
                place = base;
            }
            _ => return None,
        }
    }
}
