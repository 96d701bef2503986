//! Dead function elimination.
//!
//! A function stays if `main` or an export can reach it, by calls or by its address. A program with
//! neither is a library, and keeps them all.

use filo_ir::Program;
use filo_pass::{ProgramPass, Report, pass};
use filo_ssa::Ssa;

use crate::analysis::Calls;

/// Removes the functions that nothing can call.
#[pass(stage = Ssa, scope = program)]
pub struct DeadFunctions;

impl ProgramPass for DeadFunctions {
    fn run(&self, program: &mut Program<Ssa>, report: &mut Report<'_>) {
        let Calls { mentions, is_root: mut is_live, .. } = Calls::of(program);
        let mut pending: Vec<_> = (0..is_live.len()).filter(|&root| is_live[root]).collect();
        while let Some(caller) = pending.pop() {
            let callees = mentions[caller].iter().copied();
            pending
                .extend(callees.filter(|&callee| !std::mem::replace(&mut is_live[callee], true)));
        }
        let mut is_live = is_live.into_iter();
        program.items.retain(|f| {
            let stays = is_live.next() == Some(true);
            if !stays {
                report.remark(f.name, f.span(f.root()), || "nothing calls this function".into());
            }
            stays
        });
    }
}
