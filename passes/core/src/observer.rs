//! Watching a plan run. Dumps and timing leave the framework this way.

use std::ops::ControlFlow;

use filo_ir::Ir;

use crate::{Remark, Signature, Start};

/// A pass, or a whole group, that is about to run or has just run.
pub struct Event<'a> {
    /// The step's id, or `group/round/pass` for a pass in a group.
    pub id: &'a str,
    /// The pass, or `None` for a whole group.
    pub pass: Option<&'a Signature>,
    /// The program.
    pub ir: &'a dyn Ir,
    /// Where the program stands, for the header of a dump.
    pub state: &'a Start,
}

/// Watches a plan run.
pub trait Observer {
    /// Whether to be told of this pass. One that is watched runs alone; the others may fuse.
    fn watches(&self, _id: &str, _pass: &Signature) -> bool {
        true
    }

    /// Called before each group and each watched pass. `Break` ends the run there.
    fn before(&mut self, _event: &Event<'_>) -> ControlFlow<()> {
        ControlFlow::Continue(())
    }

    /// Called the moment that a watched pass returns, before its result is verified.
    fn returned(&mut self, _remarks: Vec<Remark>) {}

    /// Called after each group and each watched pass. `Break` ends the run there.
    fn after(&mut self, _event: &Event<'_>, _changed: bool) -> ControlFlow<()> {
        ControlFlow::Continue(())
    }
}

/// Watches nothing.
impl Observer for () {
    fn watches(&self, _: &str, _: &Signature) -> bool {
        false
    }
}
