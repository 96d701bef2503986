//! What calling each function can do.

use filo_ir::{Item, Program, Symbol};
use filo_ssa::ssa::Exit;
use filo_ssa::{Effect, Flow, Op, Ssa};
use rustc_hash::FxHashMap;

use super::{Calls, Definitions};
use crate::edit::{exit_of, instructions};

/// The functions whose result depends on their arguments alone. One that may never end counts as
/// one that may trap, as the same moves are safe. By default nothing is known of any.
#[derive(Default)]
pub struct Effects(FxHashMap<Symbol, Effect>);

impl Effects {
    pub fn infer(program: &Program<Ssa>) -> Self {
        let mut effects = Self::default();
        for (group, recurs) in Calls::of(program).bottom_up() {
            let functions = || group.iter().map(|&position| &program.items[position]);
            let least = if recurs { Effect::MayTrap } else { Effect::Pure };
            effects.0.extend(functions().map(|f| (f.name, least)));
            let effect = functions().map(|f| effects.of_body(f)).fold(least, worse);
            effects.0.extend(functions().map(|f| (f.name, effect)));
        }
        effects
    }

    pub fn of(&self, op: Op) -> Effect {
        match op {
            Op::Call(name) => self.0.get(&name).copied().unwrap_or(Effect::Acts),
            _ => op.effect(),
        }
    }

    fn of_body(&self, f: &Item<Ssa>) -> Effect {
        let (flow, definitions) = (f.analysis::<Flow>(), f.analysis::<Definitions>());
        let insts = instructions(f).map(|inst| f.get(inst));
        let exits = flow.order.iter().map(|&block| match exit_of(f, flow.ids[block]) {
            Exit::TailCall { op, .. } => self.of(op),
            Exit::Trap { .. } => Effect::MayTrap,
            _ if flow.successors[block].iter().any(|link| flow.goes_back(link)) => Effect::MayTrap,
            _ => Effect::Pure,
        });
        insts
            .map(|inst| match inst.op {
                // Arguments that the program never passes might lead to a use of it.
                Op::Undef => Effect::MayTrap,
                op => definitions.refine(self.of(op), &inst),
            })
            .chain(exits)
            .fold(Effect::Pure, worse)
    }
}

fn worse(a: Effect, b: Effect) -> Effect {
    match (a, b) {
        (Effect::Pure, Effect::Pure) => Effect::Pure,
        (Effect::Pure | Effect::MayTrap, Effect::Pure | Effect::MayTrap) => Effect::MayTrap,
        _ => Effect::Acts,
    }
}
