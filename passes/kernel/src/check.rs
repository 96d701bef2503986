//! Checks a whole program: types and constants first, then signatures, then all bodies at once.

use filo_ast::resolved::{Function, Invalid, InvalidType};
use filo_ast::{Resolved, Typed};
use filo_ir::{Diagnostic, Item, Program};
use filo_pass::{Report, Translation, pass};
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use crate::globals::Globals;
use crate::infer::Checker;

/// Decides the type of every expression, or refuses the program.
#[pass(from = Resolved, to = Typed, scope = program, recovers)]
pub struct Check;

impl Translation for Check {
    fn translate(
        &self,
        program: Program<Resolved>,
        report: &mut Report<'_>,
    ) -> Result<Program<Typed>, Vec<Diagnostic>> {
        refuse_repeated_ids(&program)?;
        let (functions, others): (Vec<_>, Vec<_>) =
            program.items.into_iter().partition(|item| item.is::<Function>(item.root()));
        let (mut globals, mut errors) = (Globals::default(), Vec::new());
        globals.define(&others, &mut errors);
        globals.declare(&functions, &mut errors);
        let checked = functions.into_par_iter().map(|item| {
            let mut errors = Vec::new();
            (Checker::new(&item, &globals, &mut errors).function().ok_or(item), errors)
        });
        let (typed, found): (Vec<_>, Vec<_>) = checked.unzip();
        errors.extend(found.into_iter().flatten());
        if !errors.is_empty() || report.has_errors() {
            errors.sort_by_key(Diagnostic::span);
            return Err(errors);
        }
        if let Some(item) = others.iter().find(|item| !globals.is_defined(item)) {
            return Err(unexplained(item).into());
        }
        let items =
            typed.into_iter().collect::<Result<_, _>>().map_err(|item| unexplained(&item))?;
        Ok(Program { context: globals.definitions.into(), items })
    }
}

/// `declare` makes ids unique, so only an edited dump can repeat one.
fn refuse_repeated_ids(program: &Program<Resolved>) -> Result<(), Vec<Diagnostic>> {
    let mut seen = FxHashSet::default();
    let Some(item) = program.items.iter().find(|item| !seen.insert(item.name)) else {
        return Ok(());
    };
    let error = Diagnostic::error(format!("two items are named `@{}`", item.name));
    Err(error.at(item.span(item.root()), "the second").into())
}

/// The error for an item that has no type though no mistake was reported, as in a dump.
fn unexplained(item: &Item<Resolved>) -> Diagnostic {
    let expr = || item.find::<Invalid>(item.root()).map(|(id, _)| item.span(id)).next();
    let ty = || item.find::<InvalidType>(item.root()).map(|(id, _)| item.span(id)).next();
    let title = format!("`@{}` holds a mistake, or uses something that is not defined", item.name);
    Diagnostic::error(title).at(expr().or_else(ty).unwrap_or(item.span(item.root())), "")
}
