//! The kernel: it alone decides whether a Filo program is accepted, and what its types are.
//!
//! [`Check`] is the last pass that reports a user's mistake. [`verify`] holds every later form of
//! the program to the same rules, be it a dump or the work of another pass.

#![forbid(unsafe_code)]

mod check;
mod globals;
mod infer;
mod rules;
mod verify;

pub use check::Check;
use filo_ast::{Core, Typed};
pub use verify::verify;

/// Adds the kernel's pass, and its verifier for the typed stages.
pub fn register(registry: &mut filo_pass::Registry) {
    registry.pass::<Check>().invariant::<Typed>(verify);
    registry.invariant::<Core>(|program| verify(&program.clone().recast()));
}
