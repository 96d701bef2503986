//! Writing the chosen values back as instructions.

use filo_ir::{Id, List, Local, deep};
use filo_pass::Cx;
use filo_ssa::BlockIndex;
use filo_ssa::ssa::{Block, Inst};

use super::ledger::Ledger;
use crate::saturate::Saturate;
use crate::saturate::operator::Operator;
use crate::saturate::values::{Value, ValueId};

/// Says whether anything changed.
pub fn write(f: &mut Cx<Saturate>, ledger: Ledger<'_>) -> bool {
    let is_kept = |value| ledger.is_needed(value) && ledger.current(value) == value;
    if ledger.values.copies.is_empty() && ledger.values.ids().all(is_kept) {
        return false;
    }
    let (blocks, written) = (ledger.blocks, vec![None; ledger.values.ids().len()]);
    let mut new = blocks.flow.table(List::new());
    for value in ledger.values.ids().filter(|&value| ledger.is_new(value)) {
        new[ledger.values[value].place.block].push(value);
    }
    let mut writer = Writer { ledger, written, block: BlockIndex::ENTRY, insts: List::new() };
    for &block in &blocks.dominators.preorder {
        writer.block = block;
        let id = blocks.flow.ids[block];
        f.field(id, Block::INSTS).into_iter().for_each(|inst| writer.instruction(f, inst));
        new[block].iter().for_each(|&value| writer.value(f, value));
        f.set_field(id, Block::INSTS, std::mem::take(&mut writer.insts));
    }
    let root = f.root();
    f.replace_uses(root, |local| {
        writer.ledger.values.by_local[local].and_then(|value| writer.local(value)).unwrap_or(local)
    });
    true
}

struct Writer<'a> {
    ledger: Ledger<'a>,
    /// The instruction of each value that has been written.
    written: Vec<Option<Id<Inst>>>,
    /// The block being rebuilt, and its instructions so far.
    block: BlockIndex,
    insts: List<Id<Inst>>,
}

impl Writer<'_> {
    fn local(&self, value: ValueId) -> Option<Local> {
        self.ledger.values[self.ledger.current(value)].local
    }

    fn instruction(&mut self, f: &mut Cx<Saturate>, inst: Id<Inst>) {
        let dest = f.field(inst, Inst::DEST);
        let Some(value) = dest.and_then(|dest| self.ledger.values.by_local[dest]) else {
            return self.insts.push(inst);
        };
        let Value { local, operator, .. } = self.ledger.values[value];
        if local != dest {
            // It is a copy, whose users get the source.
            return;
        }
        let current = self.ledger.current(value);
        self.value(f, current);
        if self.ledger.is_fixed(value) {
            self.insts.push(inst);
        }
        if current != value && self.ledger.is_needed(current) && operator.value().is_none() {
            f.remark(inst, |f| match (self.written[current.index()], self.local(current)) {
                (_, Some(same)) if Some(same) != dest => {
                    format!("`{}` is the same as `{}`", f.show(inst), f.local_name(same))
                }
                (better, _) => {
                    format!("`{}` becomes `{}`", f.show(inst), f.show(better.unwrap_or(inst)))
                }
            });
        }
    }

    /// Writes a value after its operands, if it is wanted in this block and is not there yet.
    fn value(&mut self, f: &mut Cx<Saturate>, value: ValueId) {
        let (ledger, Value { operator, place, origin, .. }) =
            (&self.ledger, &self.ledger.values[value]);
        let (&Operator::Typed { op, gives, .. }, &Some(mut inst)) = (operator, origin) else {
            return;
        };
        if !ledger.is_needed(value)
            || ledger.is_fixed(value)
            || place.block != self.block
            || self.written[value.index()].is_some()
        {
            return;
        }
        let (operands, is_offset) = (ledger.operands(value), *operator == Operator::OFFSET);
        operands.iter().for_each(|&operand| deep(|| self.value(f, operand)));
        if self.ledger.is_new(value) {
            let args: List<_> =
                operands.iter().filter_map(|&operand| self.local(operand)).collect();
            let ty = if is_offset { f.local_note(args[0]) } else { gives.into() };
            let dest = *self.ledger.values[value].local.get_or_insert_with(|| {
                let served = f.field(inst, Inst::DEST).expect("a value has a destination");
                let hint = f.local_name(served).base;
                f.fresh_local(hint, ty)
            });
            let span = f.span(inst);
            inst = f.at(span).add(Inst { dest: Some(dest), op, args });
        }
        self.written[value.index()] = Some(inst);
        self.insts.push(inst);
    }
}
