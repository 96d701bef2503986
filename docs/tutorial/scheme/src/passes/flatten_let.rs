//! ```text
//! (let ((x (let ((y a)) (begin b y)))) c)   =>   (block (y a) b (x y) c)
//! ```

use filo::prelude::*;

use crate::stages::{Normal, normal::*};

/// Turns nests of `let` and `begin` into one sequence of statements.
#[pass(
    stage = Normal, removes(Let, Begin), builds(Block), gone(Apply, Test, Call, CallKnown),
    order = manual, state = List<Id<Statement>>,
)]
pub struct FlattenLet;

impl Rewrite<Let> for FlattenLet {
    fn rewrite(&self, id: Id<Expr>, _: Let, cx: &mut Cx<Self>) -> Id<Expr> {
        block(id, cx)
    }
}

impl Rewrite<Begin> for FlattenLet {
    fn rewrite(&self, id: Id<Expr>, _: Begin, cx: &mut Cx<Self>) -> Id<Expr> {
        block(id, cx)
    }
}

fn block(id: Id<Expr>, cx: &mut Cx<FlattenLet>) -> Id<Expr> {
    let (value, statements) = cx.gathering(|cx| flatten(id, cx));
    build!(cx, if statements.is_empty() { value } else { Block { statements, value } })
}

/// Adds an expression's statements to those being gathered, and returns what is left of it.
fn flatten(mut id: Id<Expr>, cx: &mut Cx<FlattenLet>) -> Id<Expr> {
    loop {
        id = pattern! { cx, match id {
            Let { bindings, body } => {
                for &binding in &bindings {
                    let Binding { name, value } = cx.get(binding);
                    add_statement(Some(name), value, cx);
                }
                body
            }
            Begin { effects, value } => {
                effects.iter().for_each(|&effect| add_statement(None, effect, cx));
                value
            }
            _ => return cx.visit(id),
        }};
    }
}

fn add_statement(name: Option<Local>, value: Id<Expr>, cx: &mut Cx<FlattenLet>) {
    let statement = build!(cx, Statement { name, value: deep(|| flatten(value, cx)) });
    cx.state.push(statement);
}
