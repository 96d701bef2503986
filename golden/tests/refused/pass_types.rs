use filo::prelude::*;

language! {
    stage Source { type Var = Symbol; Expr = Ref(Var) | Not(Expr); }
    stage Resolved extends Source { type Var = Local; }
}
use source::{Expr, Not};

/// A sort for a stage.
#[pass(stage = Expr, scope = program)]
struct NoStage;

/// A sort for a form.
#[pass(stage = Source, scope = function, gone(Expr))]
struct NoForm;

/// A form of another stage.
#[pass(stage = Source, scope = function, builds(resolved::Not))]
struct OtherStage;

/// A form for a property.
#[pass(stage = Source, scope = function, needs(Not))]
struct NoProperty;

/// Its trait is missing.
#[pass(stage = Source, scope = module)]
struct NoBody;

/// A checkpoint between stages that differ in a type.
#[pass(from = Source, to = Resolved, checkpoint)]
struct NoCheckpoint;

/// A state that cannot start.
#[pass(stage = Source, scope = function, state = Id<Expr>)]
struct NoState;

macro_rules! idle {
    ($($pass:ident)*) => { $(impl FunctionPass for $pass { fn run(&self, _: &mut Cx<Self>) {} })* };
}
idle!(NoForm OtherStage NoProperty NoState);

fn main() {}
