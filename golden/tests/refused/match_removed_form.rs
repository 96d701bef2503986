use filo::prelude::*;

language! {
    stage Source { Expr = Void | If { test: Expr, then: Expr, otherwise: Expr } | When { test: Expr, then: Expr }; }
    stage Core extends Source { Expr -= When; }
}

fn is_conditional(item: &Item<Core>) -> bool {
    matches!(item.get(item.root()), core::Expr::If { .. } | core::Expr::When { .. })
}

fn main() {}
