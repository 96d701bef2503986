//! A compiler for a subset of Scheme, in small passes that end at Cfg. It is the subject of a
//! chapter of the tutorial, and uses only what the `filo` crate offers to anyone.

mod datum;
mod evaluate;
mod parse;
mod passes;
mod prim;
mod read;
pub mod stages;
mod verify;

pub use datum::Datum;
use filo::ir::Recast;
use filo::prelude::*;
pub use parse::parse;
pub use prim::Prim;
use stages::{Any, Core, Flat, Lifted, Normal, Pure, Source, Sugared};

/// The whole compiler.
pub fn toolchain() -> Toolchain {
    let mut scheme = Toolchain::new("scheme");
    scheme.front_end::<Source>("scm", ";", parse).checked_at::<Sugared>();
    passes::register(&mut scheme.registry);
    scheme.registry.pipeline("debug", include_str!("../pipelines/debug.ron"));
    scheme.registry.pipeline("speed", include_str!("../pipelines/speed.ron"));
    give_meaning::<Sugared>(&mut scheme);
    give_meaning::<Core>(&mut scheme);
    give_meaning::<Pure>(&mut scheme);
    give_meaning::<Lifted>(&mut scheme);
    give_meaning::<Normal>(&mut scheme);
    give_meaning::<Flat>(&mut scheme);
    filo::backend::add(&mut scheme);
    scheme
}

/// One verifier and one evaluator serve every stage that `Any` joins.
fn give_meaning<S: Stage<Context = ()> + Recast<Any>>(scheme: &mut Toolchain) {
    scheme.registry.invariant::<S>(|program| verify::verify(&program.clone().recast()));
    scheme.evaluator::<S>(|program, run| evaluate::evaluate(&program.clone().recast(), run));
}
