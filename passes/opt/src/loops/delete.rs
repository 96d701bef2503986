//! Loop deletion.
//!
//! ```text
//!   jump .loop(zero)
//! .loop(i):
//!   next = add i, one                 =>    jump .done
//!   more = lt next, n
//!   branch more, .loop(next), .done
//! ```
//!
//! The loop must be pure, give nothing to the code after it, and be sure to end: its counter may not
//! be able to step over its bound, or wrap before it gets there.

use filo_ir::Item;
use filo_pass::{Cx, FunctionPass, pass};
use filo_ssa::ssa::{Edge, Jump};
use filo_ssa::{Effect, Link, Ssa, Value};

use super::Nest;
use crate::analysis::{Counter, Shape};
use crate::blocks::decide;
use crate::edit::remove_unreachable;

/// Removes the loops that only count.
#[pass(stage = Ssa, scope = function, builds(Jump))]
pub struct DeleteLoops;

impl FunctionPass for DeleteLoops {
    fn run(&self, f: &mut Cx<Self>) {
        let Some(nest) = Nest::of(f) else { return };
        let outputs = nest.outputs(f);
        for shape in nest.innermost().into_iter().filter(|shape| outputs[shape.header].is_empty()) {
            if let Some(counter) = nest.counter(f, shape)
                && f.each(counter.exit.edge, Edge::ARGS).all(|arg| nest.is_invariant(shape, arg))
                && ends(&nest, &counter)
                && is_idle(f, &nest, shape)
            {
                f.remark(nest.flow.ids[shape.header], |_| "this loop does nothing".into());
                let onward = f.copy(counter.exit.edge);
                decide(f, nest.flow.ids[shape.entry.from], onward);
            }
        }
        remove_unreachable(f);
    }
}

fn ends(nest: &Nest, counter: &Counter) -> bool {
    let overshoot = counter.step - if counter.is_inclusive() { 0 } else { counter.step.signum() };
    let fits = |bound| Value::integer(counter.ty, bound + overshoot).is_some();
    overshoot == 0 || nest.definitions.integer(counter.bound).is_some_and(fits)
}

/// Whether it is pure, has one exit, and holds no other cycle.
fn is_idle(f: &Item<Ssa>, nest: &Nest, shape: Shape) -> bool {
    let mut links = nest.blocks(shape).iter().flat_map(|&block| &nest.flow.successors[block]);
    let is_inner =
        |link: &Link| link.to != shape.header && nest.loops.contains(shape.header, link.to);
    !links.any(|link| is_inner(link) && nest.flow.goes_back(link))
        && nest.exits(shape).count() == 1
        && nest
            .instructions(f, shape)
            .all(|inst| nest.definitions.refine(inst.op.effect(), &inst) == Effect::Pure)
}
