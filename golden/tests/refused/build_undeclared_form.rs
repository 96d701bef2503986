use filo::prelude::*;

language! {
    stage Source { Expr = Void | If { test: Expr, then: Expr, otherwise: Expr } | When { test: Expr, then: Expr }; }
    stage Core extends Source { Expr -= When; }
}

use source::{Expr, If, Void, When};

/// Forgets to declare `Void`.
#[pass(stage = Source, removes(When), builds(If))]
struct RemoveWhen;

impl Rewrite<When> for RemoveWhen {
    fn rewrite(&self, _: Id<Expr>, When { test, then }: When, cx: &mut Cx<Self>) -> Id<Expr> {
        let otherwise = cx.add(Void);
        cx.add(If { test, then, otherwise })
    }
}

fn main() {}
