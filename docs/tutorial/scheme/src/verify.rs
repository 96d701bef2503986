//! What a program must satisfy beyond its grammar, so that a dump which has been edited by hand
//! gets a message, and no later pass a surprise.

use std::collections::HashMap;

use filo::prelude::*;

use crate::stages::any::{Capture, Code, Expr, Procedure};
use crate::stages::{Any, PROGRAM};

/// Every item and every piece of code that has yet to become one, by name.
pub fn procedures(program: &Program<Any>) -> HashMap<Symbol, (&Item<Any>, Procedure)> {
    let mut all = HashMap::new();
    for item in &program.items {
        all.insert(item.name, (item, item.get(item.root())));
        for (_, Code { label, procedure }) in item.find(item.root()) {
            all.insert(label, (item, item.get(procedure)));
        }
    }
    all
}

/// Checks that primitives and known code get as many operands as they take.
pub fn verify(program: &Program<Any>) -> Result<(), Diagnostic> {
    let procedures = procedures(program);
    let takes = |code: Symbol, count: usize, span| match procedures.get(&code) {
        Some((_, procedure)) if procedure.params.len() == count => Ok(()),
        _ => {
            let message = format!("there is no procedure `{code}` with {count} parameters");
            Err(Diagnostic::error(message).at(span, ""))
        }
    };
    takes(PROGRAM.into(), 0, Span::NONE)?;
    for item in &program.items {
        for (id, Capture { code, arity, .. }) in item.find(item.root()) {
            takes(code, arity.saturating_add(1), item.span(id))?;
        }
        for id in item.descendants::<Expr>(item.root()) {
            let span = item.span(id);
            match item.get(id) {
                Expr::Apply { prim, args } | Expr::Test { prim, args } => {
                    prim.check_count(args.len(), span)?;
                }
                Expr::Operate { prim, operands } | Expr::Check { prim, operands } => {
                    prim.check_count(operands.len(), span)?;
                }
                Expr::Allocate { code, arity, .. } => takes(code, arity.saturating_add(1), span)?,
                Expr::CallKnown { code, args } => takes(code, args.len(), span)?,
                Expr::Invoke { code, operands }
                | Expr::InnerCall { code, operands }
                | Expr::TailCall { code, operands } => match code {
                    Some(code) => takes(code, operands.len(), span)?,
                    None if operands.is_empty() => {
                        return Err(Diagnostic::error("a call needs a closure").at(span, ""));
                    }
                    None => {}
                },
                _ => {}
            }
        }
    }
    Ok(())
}
