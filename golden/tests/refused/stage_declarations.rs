use filo::language;

language! { stage A { Expr = Void; } stage A { Expr = Void; } }
language! { stage Source { Expr = Void; } stage Core extends Sorce {} }
language! { stage A {} }
language! { struct A { Expr = Void; } }
language! { stage A { Expr: Void; } }
language! { stage A { Expr = Void Not(Expr); } }
language! { stage A { Expr = Void | Not(Expr) } }
language! { stage A { Expr = Void | Void; } }
language! { stage A { Expr = Void; Expr = Nil; } }
language! { stage A { Expr = Pair { first: Expr, first: Expr }; } }
language! { stage A { Expr = Not(bind Expr); } }
language! { stage A { Expr = Seq([Expr?]); } }
language! { stage A { Expr = Seq([Expr]?); } }
language! { stage A { Expr = Seq([[Expr]]); } }
language! { stage A { Expr = Seq(Vec<Expr>); } }
language! { stage A { Expr = Void; note Exp: u8; } }
language! { stage A { Expr = Void; } stage B extends A { Exp += Nil; } }
language! { stage A { Expr = Void | When; } stage B extends A { Expr -= Wehn; } }
language! { stage A { Pair = { first: u8 }; } stage B extends A { Pair += Nil; } }
language! { stage A { Expr = Do(Stmt); Stmt = Skip; } stage B extends A { Stmt -= Skip; } }
language! { stage A { Expr = Void; } stage B { Expr = Void; } stage Any joins A, B; }
language! { stage A { Expr = #[syntax("not {inner}")] Not { operand: Expr }; } }
language! { stage A { Expr = #[syntax("not")] Not { operand: Expr }; } }
language! { stage A { Expr = #[syntax("return {0}")] Return(Expr?); } }

fn main() {}
