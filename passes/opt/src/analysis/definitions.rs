//! Where each local is defined, and by what.

use filo_ir::{Analysis, Id, Item, List, Local, LocalMap};
use filo_ssa::ssa::{Block, Edge, Inst};
use filo_ssa::{Binary, BlockIndex, Effect, Flow, Op, Ssa, Value};

#[derive(Clone, Copy, Default)]
struct Definition {
    block: BlockIndex,
    inst: Option<Id<Inst>>,
    constant: Option<Value>,
    may_be_undef: bool,
}

pub struct Definitions(LocalMap<Definition>);

impl Definitions {
    pub fn block(&self, local: Local) -> BlockIndex {
        self.0[local].block
    }

    /// Its instruction, unless it is a parameter.
    pub fn inst(&self, f: &Item<Ssa>, local: Local) -> Option<Inst> {
        self.0[local].inst.map(|inst| f.get(inst))
    }

    pub fn constant(&self, local: Local) -> Option<Value> {
        self.0[local].constant
    }

    pub fn integer(&self, local: Local) -> Option<i128> {
        self.constant(local).filter(|value| value.ty().is_integer()).map(Value::as_integer)
    }

    /// It as another local plus a constant, looking through a few additions.
    pub fn displaced(&self, f: &Item<Ssa>, local: Local) -> (Local, i64) {
        let further = |&(local, sum): &(Local, i64)| {
            let Inst { op: Op::Binary(op), args, .. } = self.inst(f, local)? else { return None };
            let (base, more) = match (op, self.integer(args[0]), self.integer(args[1])) {
                (Binary::Add, _, Some(more)) => (args[0], more),
                (Binary::Add, Some(more), _) => (args[1], more),
                (Binary::Sub, _, Some(less)) => (args[0], -less),
                _ => return None,
            };
            Some((base, sum.wrapping_add(more as i64)))
        };
        std::iter::successors(Some((local, 0)), further).take(5).last().unwrap_or((local, 0))
    }

    /// Whether it has a value on every path, so that it can be read where the program would not.
    pub fn is_sure(&self, local: Local) -> bool {
        !self.0[local].may_be_undef
    }

    /// An operation's effect, allowing for a divisor that cannot be zero.
    pub fn refine(&self, effect: Effect, Inst { op, args, .. }: &Inst) -> Effect {
        match op {
            Op::Binary(Binary::Div | Binary::Rem)
                if self.integer(args[1]).is_some_and(|n| n != 0) =>
            {
                Effect::Pure
            }
            _ => effect,
        }
    }

    /// Whether an instruction can run where the program would not have run it.
    pub fn can_speculate(&self, inst: &Inst) -> bool {
        self.refine(inst.op.effect(), inst) == Effect::Pure
            && inst.args.iter().all(|&arg| self.is_sure(arg))
    }
}

impl Analysis for Definitions {
    type Stage = Ssa;

    fn compute(f: &Item<Ssa>) -> Self {
        let (flow, mut table) = (f.analysis::<Flow>(), LocalMap::<Definition>::default());
        let (mut undefs, mut copies) = (Vec::new(), Vec::new());
        for block in flow.blocks() {
            f.each(flow.ids[block], Block::PARAMS).for_each(|param| table[param].block = block);
            for inst in f.each(flow.ids[block], Block::INSTS) {
                let Some(dest) = f.field(inst, Inst::DEST) else { continue };
                table[dest] = Definition { block, inst: Some(inst), ..Definition::default() };
                match f.field(inst, Inst::OP) {
                    Op::Const(value) => table[dest].constant = Some(value),
                    Op::Undef => undefs.push(dest),
                    Op::Copy => copies.extend(f.each(inst, Inst::ARGS).map(|arg| (arg, dest))),
                    _ => {}
                }
            }
        }
        if !undefs.is_empty() {
            let mut onward = LocalMap::<List<Local>>::default();
            for link in flow.blocks().flat_map(|block| &flow.successors[block]) {
                copies.extend(
                    f.each(link.edge, Edge::ARGS).zip(f.each(flow.ids[link.to], Block::PARAMS)),
                );
            }
            copies.into_iter().for_each(|(source, dest)| onward[source].push(dest));
            while let Some(local) = undefs.pop() {
                table[local].may_be_undef = true;
                undefs.extend(std::mem::take(&mut onward[local]));
            }
        }
        Self(table)
    }
}
