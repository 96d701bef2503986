//! Range analysis.
//!
//! ```text
//!   small = lt i, ten               small = lt i, ten
//!   branch small, .a, .b            branch small, .a, .b
//! .a:                         =>  .a:
//!   fits = lt i, hundred            fits = const true
//! ```
//!
//! It follows the dominator tree, and learns from each branch taken: the bounds of integers, and how
//! two of them are ordered. A loop's counter is bounded by its start and its test.

mod interval;

use filo_ir::{Item, List, Local, LocalMap, NameId, Scope, Scopes};
use filo_pass::{Cx, FunctionPass, pass};
use filo_ssa::ssa::{Block, Branch, Inst, Jump};
use filo_ssa::{Binary, BlockIndex, Dominators, Flow, Loops, Op, Scalar, Ssa, Type, Unary, Value};
use interval::{Interval, Orders};

use crate::analysis::{Counter, Definitions, Shape};
use crate::blocks::decide;
use crate::edit::{incoming, remove_unreachable};

/// How deep to look into a test made of `and`, `or` and `not`.
const MAX_DEPTH: u32 = 4;

/// Decides the comparisons and branches that earlier branches and the ranges of values settle.
#[pass(stage = Ssa, scope = function, builds(Jump))]
pub struct Ranges;

impl FunctionPass for Ranges {
    fn run(&self, f: &mut Cx<Self>) {
        let (flow, dominators, loops) =
            (f.analysis::<Flow>(), f.analysis::<Dominators>(), f.analysis::<Loops>());
        let definitions = f.analysis::<Definitions>();
        let mut facts = Facts {
            f,
            definitions: &definitions,
            defined: LocalMap::default(),
            narrowed: Scopes::default(),
            ordered: Scopes::default(),
        };
        let (mut open, mut settled, mut decided) =
            (Vec::<(BlockIndex, [Scope; 2])>::new(), Vec::new(), Vec::new());
        for &block in &dominators.preorder {
            while let Some((_, [narrowed, ordered])) =
                open.pop_if(|(it, _)| !dominators.dominates(*it, block))
            {
                facts.narrowed.leave(narrowed);
                facts.ordered.leave(ordered);
            }
            open.push((block, [facts.narrowed.enter(), facts.ordered.enter()]));
            facts.enter(&flow, &loops, block);
            let Block { insts, exit, .. } = f.get(flow.ids[block]);
            for id in insts {
                let inst = f.get(id);
                let Some((dest, range)) = inst.dest.zip(facts.result(&inst)) else { continue };
                facts.defined[dest] = Some(range);
                let is_test =
                    f.local_note(dest) == Type::BOOL && !matches!(inst.op, Op::Const(_) | Op::Copy);
                settled
                    .extend(range.single().filter(|_| is_test).map(|truth| (id, dest, truth == 1)));
            }
            if let Some(Branch { test, then, otherwise }) = f.get_as(exit)
                && let Some(truth) = facts.range(test).and_then(Interval::single)
            {
                decided.push((flow.ids[block], if truth == 1 { then } else { otherwise }));
            }
        }
        for (inst, dest, truth) in settled {
            f.remark(inst, |f| format!("`{}` is always {truth} here", f.show(inst)));
            f.set(
                inst,
                Inst { dest: Some(dest), op: Op::Const(Value::from(truth)), args: List::new() },
            );
        }
        for (block, edge) in decided {
            f.remark(edge, |_| "this branch goes one way".into());
            decide(f, block, edge);
        }
        remove_unreachable(f);
    }
}

struct Facts<'a> {
    f: &'a Item<Ssa>,
    definitions: &'a Definitions,
    /// What holds of a local everywhere.
    defined: LocalMap<Option<Interval>>,
    /// What holds in the current block.
    narrowed: Scopes<Local, Interval>,
    ordered: Scopes<(Local, Local), Orders>,
}

impl Facts<'_> {
    fn everything(&self, local: Local) -> Option<Interval> {
        Interval::of(self.f.local_note(local).scalar()?)
    }

    fn range(&self, local: Local) -> Option<Interval> {
        self.narrowed
            .get(&local)
            .copied()
            .or(self.defined[local])
            .or_else(|| self.everything(local))
    }

    fn orders(&self, a: Local, b: Local) -> Option<Orders> {
        if a.index() > b.index() {
            return self.orders(b, a).map(Orders::reversed);
        }
        let known =
            if a == b { Orders::of(Binary::Eq) } else { self.ordered.get(&(a, b)).copied() };
        Some(self.range(a)?.orders(self.range(b)?).and(known.unwrap_or(Orders::ANY)))
    }

    fn result(&self, Inst { dest, op, args }: &Inst) -> Option<Interval> {
        let all = self.everything((*dest)?)?;
        let exact = match (*op, &args[..]) {
            (Op::Const(value), _) if value.ty() == Scalar::Bool => {
                Interval::only(value.is_true().into())
            }
            (Op::Const(value), _) => Interval::only(value.as_integer()),
            (Op::Copy | Op::Convert, &[a]) => self.range(a)?,
            (Op::Select, &[_, a, b]) => self.range(a)?.union(self.range(b)?),
            (Op::Unary(Unary::Not), &[a]) => {
                Interval::only(all.low + all.high).apply(Binary::Sub, self.range(a)?)?
            }
            (Op::Binary(op), &[a, b]) if let Some(wanted) = Orders::of(op) => {
                let possible = self.orders(a, b)?;
                let truth = possible.implies(wanted);
                (truth || possible.implies(wanted.others()))
                    .then_some(Interval::only(truth.into()))?
            }
            (Op::Binary(op), &[a, b]) => self.range(a)?.apply(op, self.range(b)?)?,
            _ => return None,
        };
        all.holds(exact).then_some(exact)
    }

    /// Learns what holds on entering a block.
    fn enter(&mut self, flow: &Flow, loops: &Loops, block: BlockIndex) {
        let f = self.f;
        if let [link] = flow.predecessors[block][..]
            && let Some(Branch { test, then, .. }) =
                f.get_as(f.field(flow.ids[link.from], Block::EXIT))
        {
            self.assume(test, then == link.edge, MAX_DEPTH);
        }
        if !loops.is_header(block) {
            for (position, param) in f.each(flow.ids[block], Block::PARAMS).enumerate() {
                let ranges = incoming(f, flow, block, position).map(|arg| self.defined[arg]);
                self.defined[param] = ranges.reduce(|a, b| Some(a?.union(b?))).flatten();
            }
        } else if let Some(shape) = Shape::of(flow, loops, block)
            && let Some(counter) = Counter::of(f, flow, loops, self.definitions, shape)
        {
            // The branch into the loop says how its first value stands.
            let scopes = (self.narrowed.enter(), self.ordered.enter());
            if let Some(Branch { test, then, .. }) =
                f.get_as(f.field(flow.ids[shape.entry.from], Block::EXIT))
            {
                self.assume(test, then == shape.entry.edge, MAX_DEPTH);
            }
            let (range, first) =
                (self.counted(&counter), self.orders(counter.variable.first, counter.bound));
            self.narrowed.leave(scopes.0);
            self.ordered.leave(scopes.1);
            self.defined[counter.variable.param] = range;
            if let Some((test, first)) = Orders::of(counter.test).zip(first)
                && counter.tests_next
                && first.implies(test)
            {
                self.order(counter.variable.param, counter.bound, test);
            }
        }
    }

    /// The values of a counter, if it cannot wrap.
    fn counted(&self, counter: &Counter) -> Option<Interval> {
        let (first, all) = (self.range(counter.variable.first)?, Interval::of(counter.ty)?);
        let passing = all.narrowed(Orders::of(counter.test)?, self.range(counter.bound)?);
        let (step, last) = (
            Interval::only(counter.step),
            Interval::only(if counter.step > 0 { passing.high } else { passing.low }),
        );
        let stepped = first.union(last).apply(Binary::Add, step)?;
        let end = if counter.tests_next { last } else { last.apply(Binary::Add, step)? };
        let range = match counter.step > 0 {
            true => Interval { high: first.high.max(end.high), ..first },
            false => Interval { low: first.low.min(end.low), ..first },
        };
        (counter.test != Binary::Ne && all.holds(stepped)).then_some(range)
    }

    fn assume(&mut self, test: Local, truth: bool, depth: u32) {
        self.narrowed.bind(test, Interval::only(truth.into()));
        let Some((Inst { op, args, .. }, depth)) =
            self.definitions.inst(self.f, test).zip(depth.checked_sub(1))
        else {
            return;
        };
        match (op, truth) {
            (Op::Unary(Unary::Not), _) => self.assume(args[0], !truth, depth),
            (Op::Copy, _) | (Op::Binary(Binary::And), true) | (Op::Binary(Binary::Or), false) => {
                args.into_iter().for_each(|arg| self.assume(arg, truth, depth));
            }
            (Op::Binary(op), _) if let Some(orders) = Orders::of(op) => {
                self.order(args[0], args[1], if truth { orders } else { orders.others() });
            }
            _ => {}
        }
    }

    fn order(&mut self, a: Local, b: Local, orders: Orders) {
        if a.index() > b.index() {
            return self.order(b, a, orders.reversed());
        }
        let (Some(known), Some(first), Some(second)) =
            (self.orders(a, b), self.range(a), self.range(b))
        else {
            return;
        };
        let orders = orders.and(known);
        self.ordered.bind((a, b), orders);
        self.narrowed.bind(a, first.narrowed(orders, second));
        self.narrowed.bind(b, second.narrowed(orders.reversed(), first));
    }
}
