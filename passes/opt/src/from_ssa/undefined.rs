//! What becomes of `undef`. Passing it for a parameter is best done by leaving the variable unset,
//! but in Cfg, as in Bril, it is an error to copy a variable that is unset.

use filo_ir::{Id, Item, List, Local, LocalMap};
use filo_ssa::ssa::{Function, Inst};
use filo_ssa::{Op, Ssa, Value};

use super::{Transfer, Variables};
use crate::edit::{instructions, retain_instructions, use_counts};

#[derive(Default)]
pub struct Undefined {
    insts: Vec<Id<Inst>>,
    is_undef: LocalMap<bool>,
    /// The parameters that `undef` may reach.
    reached: Vec<Local>,
    is_reached: LocalMap<bool>,
    /// The source and destination of each `copy`.
    copies: Vec<(Local, Local)>,
    /// The results of instructions, and the function's parameters.
    assigned: Vec<Local>,
}

impl Undefined {
    pub fn find(f: &Item<Ssa>, transfers: &[Transfer]) -> Self {
        let insts: Vec<_> =
            instructions(f).filter(|&inst| f.field(inst, Inst::OP) == Op::Undef).collect();
        let mut found = Self { insts, ..Self::default() };
        if found.insts.is_empty() {
            return found;
        }
        found.assigned.extend(f.each(f.root(), Function::PARAMS));
        let mut pending = Vec::new();
        for inst in instructions(f) {
            let Inst { dest: Some(dest), op, args } = f.get(inst) else { continue };
            found.is_undef[dest] = op == Op::Undef;
            if op == Op::Undef { &mut pending } else { &mut found.assigned }.push(dest);
            found.copies.extend((op == Op::Copy).then(|| (args[0], dest)));
        }
        let mut onward = LocalMap::<List<Local>>::default();
        transfers.iter().for_each(|transfer| onward[transfer.arg].push(transfer.param));
        while let Some(local) = pending.pop() {
            for &param in onward[local]
                .iter()
                .filter(|&&param| !std::mem::replace(&mut found.is_reached[param], true))
            {
                found.reached.push(param);
                pending.push(param);
            }
        }
        found
    }

    pub fn is_undef(&self, local: Local) -> bool {
        self.is_undef[local]
    }

    /// Whether no variable that may be unset is copied, and each is set somewhere.
    pub fn may_stay_unset(&self, transfers: &[Transfer], variables: &Variables) -> bool {
        let mut is_set = LocalMap::filled(false);
        self.assigned.iter().for_each(|&local| is_set[variables.of(local)] = true);
        for (source, dest) in transfers
            .iter()
            .map(|transfer| (transfer.arg, transfer.param))
            .chain(self.copies.iter().copied())
        {
            if variables.of(source) != variables.of(dest) {
                if self.is_reached[source] {
                    return false;
                }
                is_set[variables.of(dest)] = true;
            }
        }
        let is_passed_on = |(source, _): &(Local, Local)| self.is_reached[*source];
        !self.copies.iter().any(is_passed_on)
            && self.reached.iter().all(|&param| is_set[variables.of(param)])
    }

    /// Makes each `undef` a zero where its type has one, which keeps exported Bril in the core language.
    pub fn give_values(&self, f: &mut Item<Ssa>) {
        for &inst in &self.insts {
            if let Some(scalar) =
                f.field(inst, Inst::DEST).and_then(|dest| f.local_note(dest).scalar())
            {
                f.set_field(inst, Inst::OP, Op::Const(Value::new(scalar, 0)));
            }
        }
    }

    pub fn remove_unused(&self, f: &mut Item<Ssa>) {
        if self.insts.is_empty() {
            return;
        }
        let uses = use_counts(f);
        for block in f.field(f.root(), Function::BLOCKS) {
            retain_instructions(f, block, |f, inst| {
                f.field(inst, Inst::OP) != Op::Undef
                    || f.field(inst, Inst::DEST).is_some_and(|dest| uses[dest] > 0)
            });
        }
    }
}
