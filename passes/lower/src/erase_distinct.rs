//! ```text
//! let height: Meters = x as Meters;   =>   let height: f64 = { x };
//! ```
//!
//! The braces keep a value from turning into a place, which would be read later than it was.

use filo_ast::typed::{Block, Expr, Function, Retype};
use filo_ast::{Definitions, Typed};
use filo_ir::{Item, List, Local, NameId, Program};
use filo_pass::{ProgramPass, Report, pass};
use rayon::prelude::*;

/// Replaces each distinct type by its representation.
#[pass(stage = Typed, scope = program, removes(Retype), builds(Block))]
pub struct EraseDistinct;

impl ProgramPass for EraseDistinct {
    fn run(&self, program: &mut Program<Typed>, _: &mut Report<'_>) {
        let Program { context, items } = program;
        items.par_iter_mut().for_each(|item| {
            item.rewrite(|_, Retype(value), item| {
                item.add(Block { statements: List::new(), value: Some(value) })
            });
        });
        if context.has_distinct_types() {
            items.par_iter_mut().for_each(|item| erase_notes(item, context));
            *context = context.erased().into();
        }
    }
}

/// Writes only the notes that change, so that an item with none stays shared.
fn erase_notes(item: &mut Item<Typed>, definitions: &Definitions) {
    let changed = |ty| Some(definitions.erase(ty)).filter(|&erased| erased != ty);
    let root = item.root();
    let notes = item.descendants::<Expr>(root).filter_map(|id| Some((id, changed(item.note(id))?)));
    for (id, ty) in notes.collect::<Vec<_>>() {
        item.set_note(id, ty);
    }
    for local in (0..item.local_count()).map(Local::from_index) {
        if let Some(ty) = changed(item.local_note(local)) {
            item.set_local_note(local, ty);
        }
    }
    let result = definitions.erase(item.field(root, Function::RESULT));
    item.set_field(root, Function::RESULT, result);
}
