use filo::prelude::*;

language! {
    stage Source { Expr = Void | Not(Expr); }
    stage Core extends Source { Expr -= When; }
}

fn main() {}
