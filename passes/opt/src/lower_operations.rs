//! Custom operations and opaque types to built-in ones.
//!
//! ```text
//! @f(a: money) {              @f(a: i64) {
//!   b: money = double a   =>    add: i64 = add a, a
//!                               b: i64 = copy add
//! ```
//!
//! Calls to runtime functions stay. The copies are left for `gvn`.

use filo_ir::{Diagnostic, Program};
use filo_pass::{ProgramPass, Property, Report, pass};
use filo_ssa::{Ssa, lower_ssa, verify_lowered};

use crate::edit::remove_unreachable;
use crate::to_ssa::to_ssa;

/// The program has no custom operation and no opaque type. A pass that may add one `breaks` this.
pub struct Lowered;

impl Property for Lowered {
    type Stage = Ssa;
    const NAME: &'static str = "lowered";

    fn verify(program: &Program<Ssa>) -> Result<(), Diagnostic> {
        verify_lowered(&program.clone().recast())
    }
}

/// Replaces custom operations and opaque types by what they lower to.
#[pass(stage = Ssa, scope = program, establishes(Lowered))]
pub struct LowerOperations;

impl ProgramPass for LowerOperations {
    fn run(&self, program: &mut Program<Ssa>, report: &mut Report<'_>) {
        let lowered = match lower_ssa(program, to_ssa) {
            Ok(lowered) => lowered,
            Err(error) => return report.diagnose(error),
        };
        for (f, lowered) in program.items.iter_mut().zip(lowered.items) {
            if lowered.revision() != f.revision() {
                *f = lowered;
                remove_unreachable(f);
            }
        }
    }
}
