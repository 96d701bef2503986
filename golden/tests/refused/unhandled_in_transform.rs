use filo::prelude::*;

language! {
    stage Source { Expr = Void | If { test: Expr, then: Expr, otherwise: Expr } | When { test: Expr, then: Expr }; }
    stage Core extends Source { Expr -= When; }
}

struct ToCore;

impl core::Transform for ToCore {}

fn main() {}
