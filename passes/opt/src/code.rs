//! Writing a run of new instructions.

use filo_ir::{Id, Item, List, Local, Symbol};
use filo_ssa::ssa::{Block, Inst};
use filo_ssa::{Binary, Op, Scalar, Ssa, Type, Value};

use crate::edit::append;

pub struct Code<'a> {
    pub f: &'a mut Item<Ssa>,
    /// What its results are named after.
    hint: Symbol,
    insts: Vec<Id<Inst>>,
}

impl<'a> Code<'a> {
    pub fn new(f: &'a mut Item<Ssa>, hint: &str) -> Self {
        Self { f, hint: hint.into(), insts: Vec::new() }
    }

    pub fn push(&mut self, inst: Inst) {
        self.insts.push(self.f.add(inst));
    }

    pub fn value(&mut self, ty: Type, op: Op, args: &[Local]) -> Local {
        let dest = self.f.fresh_local(self.hint, ty);
        self.push(Inst { dest: Some(dest), op, args: args.into() });
        dest
    }

    /// A constant, wrapped to its type.
    pub fn integer(&mut self, ty: Scalar, number: i128) -> Local {
        self.value(ty.into(), Op::Const(Value::new(ty, number as u64)), &[])
    }

    pub fn binary(&mut self, op: Binary, a: Local, b: Local) -> Local {
        let ty = if op.is_comparison() { Type::BOOL } else { self.f.local_note(a) };
        self.value(ty, Op::Binary(op), &[a, b])
    }

    pub fn finish(self) -> List<Id<Inst>> {
        self.insts.into()
    }

    pub fn append_to(self, block: Id<Block>) {
        append(self.f, block, self.insts);
    }
}
