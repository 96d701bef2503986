//! Sparse conditional constant propagation.
//!
//! ```text
//!   small = lt one, two                 small = const true
//!   branch small, .a(one), .a(n)  =>    x = const 1
//! .a(x):                                jump .a
//!   y = add x, two                    .a:
//!                                       y = const 3
//! ```
//!
//! It assumes that a block is never entered until shown otherwise, and so finds constants that go
//! round loops. An operation that would trap is left to trap, and dead code is left for `dce`.

use filo_ir::{Id, Item, List, Local, LocalMap};
use filo_pass::{Cx, FunctionPass, pass};
use filo_ssa::ssa::{Block, Edge, Exit, Function, Inst, Jump};
use filo_ssa::{BlockIndex, Dominators, Flow, Link, Op, PerBlock, Ssa, Value};

use crate::edit::{append, exit_of, remove_unreachable, retain_parameters};

/// Finds the values that are constant, and the branches that go one way.
#[pass(stage = Ssa, scope = function, builds(Jump))]
pub struct Sccp;

impl FunctionPass for Sccp {
    fn run(&self, f: &mut Cx<Self>) {
        let (flow, dominators) = (f.analysis::<Flow>(), f.analysis::<Dominators>());
        let Solver { values, is_entered, .. } = Solver::solve(f, &flow);
        let constant =
            |local| if let Knowledge::Constant(value) = values[local] { Some(value) } else { None };
        let mut hoisted = flow.table(List::new());
        for block in flow.blocks().filter(|&block| is_entered[block]) {
            let Block { params, insts, exit, .. } = f.get(flow.ids[block]);
            for (param, value) in
                params.into_iter().filter_map(|param| Some((param, constant(param)?)))
            {
                // In the dominator it is computed once, even if this block heads a loop.
                let span = f.span(flow.ids[block]);
                let inst = f.at(span).add(Inst {
                    dest: Some(param),
                    op: Op::Const(value),
                    args: List::new(),
                });
                hoisted[dominators.parent[block]].push(inst);
            }
            for inst in insts {
                let (dest, op) = (f.field(inst, Inst::DEST), f.field(inst, Inst::OP));
                // A copy costs nothing once `gvn` has run, and a constant may.
                if let Some(value) =
                    dest.and_then(constant).filter(|_| !matches!(op, Op::Const(_) | Op::Copy))
                {
                    f.remark(inst, |f| format!("`{}` is always {value}", f.show(inst)));
                    f.set(inst, Inst { dest, op: Op::Const(value), args: List::new() });
                }
            }
            if let Exit::Branch { test, then, otherwise } = f.get(exit)
                && let Some(value) = constant(test)
            {
                f.remark(exit, |f| {
                    format!(
                        "`{}` is always {value}, so this branch goes one way",
                        f.local_name(test)
                    )
                });
                f.set(exit, Jump { to: if value.is_true() { then } else { otherwise } });
            }
        }
        for block in flow.blocks().filter(|&block| !hoisted[block].is_empty()) {
            append(f, flow.ids[block], hoisted[block].iter().copied());
        }
        remove_unreachable(f);
        retain_parameters(f, |param| constant(param).is_none());
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Knowledge {
    NotYetDefined,
    Constant(Value),
    Varies,
}

/// Something to look at again when a local that it reads changes.
#[derive(Clone, Copy)]
enum Reader {
    Inst(Id<Inst>),
    Test(BlockIndex),
    /// An edge passes the local for this parameter.
    Argument(Local),
}

struct Solver<'a> {
    f: &'a Item<Ssa>,
    flow: &'a Flow,
    values: LocalMap<Knowledge>,
    is_entered: PerBlock<bool>,
    is_taken: PerBlock<[bool; 2]>,
    new_blocks: Vec<BlockIndex>,
    changed: Vec<Local>,
    /// Filled in as code is found to run.
    readers: LocalMap<List<Reader>>,
}

impl<'a> Solver<'a> {
    fn solve(f: &'a Item<Ssa>, flow: &'a Flow) -> Self {
        let mut solver = Self {
            f,
            flow,
            values: LocalMap::filled(Knowledge::NotYetDefined),
            is_entered: flow.table(false),
            is_taken: flow.table([false; 2]),
            new_blocks: vec![BlockIndex::ENTRY],
            changed: Vec::new(),
            readers: LocalMap::default(),
        };
        f.each(f.root(), Function::PARAMS).for_each(|param| solver.learn(param, Knowledge::Varies));
        loop {
            if let Some(local) = solver.changed.pop() {
                solver.revisit_readers(local);
            } else if let Some(block) = solver.new_blocks.pop() {
                solver.enter(block);
            } else {
                return solver;
            }
        }
    }

    fn learn(&mut self, local: Local, new: Knowledge) {
        let old = self.values[local];
        if old != new && old != Knowledge::Varies {
            self.values[local] =
                if old == Knowledge::NotYetDefined { new } else { Knowledge::Varies };
            self.changed.extend((!self.readers[local].is_empty()).then_some(local));
        }
    }

    /// Only a constant can still change.
    fn watch(&mut self, local: Local, reader: Reader) {
        if self.values[local] != Knowledge::Varies {
            self.readers[local].push(reader);
        }
    }

    fn revisit_readers(&mut self, local: Local) {
        for reader in std::mem::take(&mut self.readers[local]) {
            match reader {
                Reader::Inst(inst) => self.evaluate(inst),
                Reader::Test(block) => self.leave(block),
                Reader::Argument(param) => self.learn(param, self.values[local]),
            }
        }
    }

    fn enter(&mut self, block: BlockIndex) {
        if std::mem::replace(&mut self.is_entered[block], true) {
            return;
        }
        for inst in self.f.each(self.flow.ids[block], Block::INSTS) {
            self.evaluate(inst);
            self.f.each(inst, Inst::ARGS).for_each(|arg| self.watch(arg, Reader::Inst(inst)));
        }
        self.leave(block);
    }

    fn evaluate(&mut self, inst: Id<Inst>) {
        let Inst { dest: Some(dest), op, args } = self.f.get(inst) else { return };
        let constant = |&arg: &Local| {
            if let Knowledge::Constant(value) = self.values[arg] { Some(value) } else { None }
        };
        let operands: Option<List<_>> = args.iter().map(constant).collect();
        let value = operands
            .and_then(|operands| op.fold(&operands, self.f.local_note(dest).lowered().scalar()?));
        self.learn(dest, value.map_or(Knowledge::Varies, Knowledge::Constant));
    }

    fn leave(&mut self, block: BlockIndex) {
        let mut ruled_out = None;
        if let Exit::Branch { test, .. } = exit_of(self.f, self.flow.ids[block])
            && let Knowledge::Constant(value) = self.values[test]
        {
            ruled_out = Some(usize::from(value.is_true()));
            self.watch(test, Reader::Test(block));
        }
        for (position, &link) in self.flow.successors[block].iter().enumerate() {
            if ruled_out != Some(position)
                && !std::mem::replace(&mut self.is_taken[block][position], true)
            {
                self.take(link);
            }
        }
    }

    fn take(&mut self, link: Link) {
        for (param, arg) in self
            .f
            .each(self.flow.ids[link.to], Block::PARAMS)
            .zip(self.f.each(link.edge, Edge::ARGS))
        {
            self.watch(arg, Reader::Argument(param));
            self.learn(param, self.values[arg]);
        }
        self.new_blocks.push(link.to);
    }
}
