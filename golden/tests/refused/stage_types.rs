use filo::language;

#[derive(Clone, Debug, PartialEq, Hash)]
pub struct Datum;

language! { stage Misspelt { Expr = Not(Exp); } }
language! { stage NoAtom { Expr = Const(Datum); } }

fn main() {}
