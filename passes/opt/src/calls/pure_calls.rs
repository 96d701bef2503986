//! Effect inference, and what it allows.
//!
//! ```text
//! a = call @square x            a = call @square x
//! b = call @square x      =>    print a, a
//! print a, b
//! ```
//!
//! A call of a function that touches no memory and prints nothing is treated as arithmetic is. It is
//! shared, as by `gvn` and `pre`, and hoisted, as by `licm`. If its function is also sure to return,
//! it is dropped when its result is unused.

use filo_ir::{Id, Program};
use filo_pass::{ProgramPass, Report, pass};
use filo_ssa::ssa::{Function, Inst, Jump};
use filo_ssa::{Effect, Op, Ssa};

use crate::analysis::{Effects, sites};
use crate::edit::{retain_instructions, use_counts};
use crate::gvn::share;
use crate::loops::licm::hoist;
use crate::motion::pre::complete;

/// Finds the functions that are pure, and shares, hoists and drops calls of them.
#[pass(stage = Ssa, scope = program, builds(Jump))]
pub struct PureCalls;

impl ProgramPass for PureCalls {
    fn run(&self, program: &mut Program<Ssa>, report: &mut Report<'_>) {
        let effects = Effects::infer(program);
        let is_pure = |op| matches!(op, Op::Call(_)) && effects.of(op) != Effect::Acts;
        for f in program.items.iter_mut().filter(|f| sites(f).any(|(_, op)| is_pure(op))) {
            let mut done: Vec<(Id<Inst>, _)> = Vec::new();
            done.extend(share(f, &effects).into_iter().map(|(inst, ..)| (inst, "was made before")));
            done.extend(
                complete(f, &effects)
                    .into_iter()
                    .map(|inst| (inst, "was made before on some paths")),
            );
            done.extend(hoist(f, &effects, false).into_iter().map(|inst| (inst, "left its loop")));
            let uses = use_counts(f);
            for block in f.field(f.root(), Function::BLOCKS) {
                retain_instructions(f, block, |f, inst| {
                    let Inst { dest, op, .. } = f.get(inst);
                    let is_idle = is_pure(op)
                        && effects.of(op) == Effect::Pure
                        && dest.is_none_or(|dest| uses[dest] == 0);
                    done.extend(is_idle.then_some((inst, "does nothing")));
                    !is_idle
                });
            }
            for (inst, what) in
                done.into_iter().filter(|(inst, _)| is_pure(f.field(*inst, Inst::OP)))
            {
                report.remark(f.name, f.span(inst), || format!("`{}` {what}", f.show(inst)));
            }
        }
    }
}
