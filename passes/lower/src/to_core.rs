//! The checkpoint after desugaring. It copies nothing; its signature calls in the other passes.

use filo_ast::{Core, Typed};
use filo_pass::pass;

/// Marks a program as free of sugar.
#[pass(from = Typed, to = Core, checkpoint)]
pub struct ToCore;
