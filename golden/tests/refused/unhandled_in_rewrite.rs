use filo::prelude::*;

language! {
    stage Source { Expr = Void | If { test: Expr, then: Expr, otherwise: Expr } | When { test: Expr, then: Expr }; }
    stage Core extends Source { Expr -= When; }
}

use source::When;

/// Has no case for `When`.
#[pass(stage = Source, removes(When))]
struct RemoveWhen;

fn main() {}
