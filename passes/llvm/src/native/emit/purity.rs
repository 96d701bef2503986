//! The functions that write none of the program's memory, so that LLVM may keep values in registers
//! across calls to them, and share or drop such calls.

use filo_ir::{Item, Program, Symbol};
use filo_ssa::{Effect, Flow, Op, Ssa, Type, ssa};
use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};
use rustc_hash::FxHashMap;

/// All that a function may do, with what it calls.
#[derive(Clone, Copy, Default)]
pub(super) struct Purity {
    reads: bool,
    writes: bool,
    /// Whether it may print, trap or never end.
    is_noticed: bool,
}

impl Purity {
    const READS: Self = Self { reads: true, writes: false, is_noticed: false };
    const WRITES: Self = Self { reads: true, writes: true, is_noticed: true };
    const NOTICED: Self = Self { reads: false, writes: false, is_noticed: true };

    /// The declaration in `runtime.ll` whose attributes say so. `memory` has no constructor in
    /// LLVM's C interface, and its encoding differs between versions.
    pub fn model(self) -> Option<&'static str> {
        (!self.writes).then_some(match (self.reads, self.is_noticed) {
            (false, false) => "model.pure",
            (true, false) => "model.reads",
            (false, true) => "model.noticed",
            (true, true) => "model.reads.noticed",
        })
    }

    fn or(self, other: Self) -> Self {
        Self {
            reads: self.reads || other.reads,
            writes: self.writes || other.writes,
            is_noticed: self.is_noticed || other.is_noticed,
        }
    }
}

/// That of each item, in order.
pub(super) fn infer(program: &Program<Ssa>) -> Vec<Purity> {
    let mut calls = DiGraph::<Purity, ()>::new();
    let nodes: FxHashMap<Symbol, NodeIndex> =
        program.items.iter().map(|f| (f.name, calls.add_node(Purity::default()))).collect();
    for f in &program.items {
        let caller = nodes[&f.name];
        calls[caller] = of_body(f, |callee| _ = calls.add_edge(caller, nodes[&callee], ()));
    }
    // Callees come first.
    for group in kosaraju_scc(&calls) {
        let recurs = group.len() > 1 || calls.contains_edge(group[0], group[0]);
        let own = if recurs { Purity::NOTICED } else { Purity::default() };
        let reached = group.iter().flat_map(|&member| calls.neighbors(member).chain([member]));
        let all = reached.map(|each| calls[each]).fold(own, Purity::or);
        group.into_iter().for_each(|member| calls[member] = all);
    }
    calls.node_weights().copied().collect()
}

/// What a function does by itself. It reports each direct call to `calls`.
fn of_body(f: &Item<Ssa>, mut calls: impl FnMut(Symbol)) -> Purity {
    let mut of_op = |op| match op {
        Op::Call(callee) => {
            calls(callee);
            Purity::default()
        }
        Op::Load => Purity::READS,
        Op::Print | Op::Write | Op::WriteText(_) => Purity::NOTICED,
        _ => match op.effect() {
            // A panic in a pure runtime function is a trap.
            Effect::Pure if !matches!(op, Op::Runtime(_)) => Purity::default(),
            Effect::Pure | Effect::MayTrap => Purity::NOTICED,
            Effect::Observes | Effect::Acts => Purity::WRITES,
        },
    };
    // A struct or array is returned by a store.
    let mut purity = match f.field(f.root(), ssa::Function::RESULT) {
        Some(Type::Struct(_) | Type::Array(..)) => Purity::WRITES,
        _ => Purity::default(),
    };
    let flow = f.analysis::<Flow>();
    for &block in &flow.order {
        let ssa::Block { insts, exit, .. } = f.get(flow.ids[block]);
        let ops = insts.into_iter().map(|inst| f.field(inst, ssa::Inst::OP));
        purity = ops.map(&mut of_op).fold(purity, Purity::or);
        purity = purity.or(match f.get(exit) {
            ssa::Exit::TailCall { op, .. } => of_op(op),
            ssa::Exit::Trap { .. } => Purity::NOTICED,
            _ if flow.successors[block].iter().any(|link| flow.goes_back(link)) => Purity::NOTICED,
            _ => Purity::default(),
        });
    }
    purity
}
