//! ```text
//! let height: Meters = x as Meters;   =>   let height: f64 = { x };
//! ```
//!
//! The braces keep a value from turning into a place, which would be read later than it was.

use filo_ast::typed::{Block, Expr, Function, Retype};
use filo_ast::{Definitions, Typed};
use filo_ir::{Id, Item, Local, NameId, Program};
use filo_pass::{ProgramPass, Report, pass};

/// Replaces each distinct type by its representation.
#[pass(stage = Typed, scope = program, removes(Retype), builds(Block))]
pub struct EraseDistinct;

impl ProgramPass for EraseDistinct {
    fn run(&self, program: &mut Program<Typed>, _: &mut Report<'_>) {
        program.items.iter_mut().for_each(|item| erase(item, &program.context));
        if program.context.has_distinct_types() {
            program.context = program.context.erased().into();
        }
    }
}

fn erase(item: &mut Item<Typed>, definitions: &Definitions) {
    let root = item.root();
    for id in item.descendants::<Expr>(root).collect::<Vec<Id<Expr>>>() {
        if let Some(Retype(value)) = item.get_as(id) {
            item.set(id, Block { statements: Default::default(), value: Some(value) });
        }
        let ty = definitions.erase(item.note(id));
        if ty != item.note(id) {
            item.set_note(id, ty);
        }
    }
    for local in (0..item.local_count()).map(Local::from_index) {
        let ty = definitions.erase(item.local_note(local));
        if ty != item.local_note(local) {
            item.set_local_note(local, ty);
        }
    }
    let result = definitions.erase(item.field(root, Function::RESULT));
    item.set_field(root, Function::RESULT, result);
}
