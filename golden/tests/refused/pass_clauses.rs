use filo::prelude::*;

language! {
    stage Source { Expr = Void | Not(Expr); }
    stage Core extends Source { Expr -= Not; }
}
use source::{Expr, Not, Void};

/// A misspelt clause.
#[pass(stage = Source, remove(Not))]
struct Misspelt;

/// A repeated clause.
#[pass(stage = Source, removes(Not), removes(Void))]
struct Twice;

/// A list written as a value.
#[pass(stage = Source, removes = Not)]
struct NoList;

/// A value written as a list.
#[pass(stage(Source), removes(Not))]
struct NoValue;

/// A value on a flag.
#[pass(stage = Source, removes(Not), fuses = true)]
struct Flag;

/// An empty list.
#[pass(stage = Source, removes(Not), only_above())]
struct Empty;

/// A name without quotes.
#[pass(stage = Source, removes(Not), name = not)]
struct Unquoted;

/// A name that no pipeline could use.
#[pass(stage = Source, removes(Not), name = "my pass")]
struct Spaced;

/// No stage.
#[pass(removes(Not))]
struct NoStage;

/// Half of a translation.
#[pass(from = Source, checkpoint)]
struct Half;

/// A stage and a translation.
#[pass(stage = Source, to = Core, scope = function)]
struct Both;

/// Nothing to do.
#[pass(stage = Source)]
struct Idle;

/// An unknown scope.
#[pass(stage = Source, scope = item)]
struct Scope;

/// A translation of no kind.
#[pass(from = Source, to = Core)]
struct Kindless;

/// A checkpoint that stays where it is.
#[pass(stage = Source, checkpoint)]
struct Stays;

/// An unknown order.
#[pass(stage = Source, removes(Not), order = topdown)]
struct Order;

/// A contradiction.
#[pass(stage = Source, removes(Not), builds(Void, Not))]
struct Rebuilds;

/// Two reaches.
#[pass(stage = Source, removes(Not), only_above(Void), only_within(Not))]
struct Reaches;

/// Nothing can be handed down from below.
#[pass(stage = Source, removes(Not), inherits = bool)]
struct Inherits;

/// State in a shared walk.
#[pass(stage = Source, removes(Not), fuses, state = u32)]
struct Stateful;

/// An order with no walk.
#[pass(stage = Source, scope = function, order = top_down)]
struct Walkless;

/// A sort with no walk.
#[pass(from = Source, to = Core, scope = function, strict(Expr))]
struct Strict;

#[pass(stage = Source, removes(Not))]
struct Undocumented;

/// An option with no default.
#[pass(stage = Source, removes(Not))]
struct NoDefault {
    budget: u32,
}

/// An option with no name.
#[pass(stage = Source, removes(Not))]
struct Unnamed(#[default(1)] u32);

/// Not a struct.
#[pass(stage = Source, removes(Not))]
fn function() {}

/// A generic pass.
#[pass(stage = Source, removes(Not))]
struct Generic<const N: usize>;

// A mistake in a declaration brings no errors about the code that uses the pass.
impl Rewrite<Not> for Misspelt {
    fn rewrite(&self, _: Id<Expr>, _: Not, cx: &mut Cx<Self>) -> Id<Expr> {
        cx.add(Void)
    }
}

fn main() {
    Registry::default().pass::<Misspelt>();
}
