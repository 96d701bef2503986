//! Which functions call which.

use filo_ir::{Id, Item, List, Local, Program, Symbol};
use filo_ssa::ssa::{Block, Exit, Function, Inst, TailCall};
use filo_ssa::{MAIN, Op, Ssa};
use petgraph::graph::DiGraph;
use rustc_hash::FxHashMap;

/// A place that names a function: a call, a tail call, or an `address`.
#[derive(Clone, Copy)]
pub enum Site {
    Inst(Id<Inst>),
    Tail(Id<Exit>),
}

impl Site {
    /// The site as an instruction.
    pub fn get(self, f: &Item<Ssa>) -> Inst {
        match self {
            Self::Inst(inst) => f.get(inst),
            Self::Tail(exit) => match f.get(exit) {
                Exit::TailCall { op, args } => Inst { dest: None, op, args },
                _ => unreachable!("a site stays a call"),
            },
        }
    }

    pub fn set(self, f: &mut Item<Ssa>, dest: Option<Local>, callee: Symbol, args: List<Local>) {
        match self {
            Self::Inst(inst) => f.set(inst, Inst { dest, op: Op::Call(callee), args }),
            Self::Tail(exit) => f.set(exit, TailCall { op: Op::Call(callee), args }),
        }
    }
}

/// The sites of a function, each with its operation.
pub fn sites(f: &Item<Ssa>) -> impl Iterator<Item = (Site, Op)> {
    let all = f.each(f.root(), Function::BLOCKS).flat_map(|block| {
        let exit = f.field(block, Block::EXIT);
        let tail = f.get_as(exit).map(|TailCall { op, .. }| (Site::Tail(exit), op));
        f.each(block, Block::INSTS)
            .map(|inst| (Site::Inst(inst), f.field(inst, Inst::OP)))
            .chain(tail)
    });
    all.filter(|(_, op)| matches!(op, Op::Call(_) | Op::Address(_)))
}

/// The call graph. A function goes by its position in the program.
pub struct Calls {
    positions: FxHashMap<Symbol, usize>,
    /// The calls of each function: the caller, and the place.
    pub callers: Vec<Vec<(usize, Site)>>,
    /// The functions that each calls or takes the address of.
    pub mentions: Vec<Vec<usize>>,
    /// Whether each can be called from outside the program.
    pub is_root: Vec<bool>,
    /// Whether each can be called in ways that `callers` does not list.
    pub is_open: Vec<bool>,
}

impl Calls {
    pub fn of(program: &Program<Ssa>) -> Self {
        let functions = || program.items.iter();
        let positions: FxHashMap<_, _> = functions().map(|f| f.name).zip(0..).collect();
        let is_root =
            |f: &Item<Ssa>| f.name == MAIN || f.field(f.root(), Function::EXPORT).is_some();
        // With neither, it is a library. A custom operation's lowering may call anything.
        let is_custom = |f: &Item<Ssa>| {
            crate::edit::instructions(f)
                .any(|inst| matches!(f.field(inst, Inst::OP), Op::Custom(_)))
        };
        let keeps_all = !functions().any(is_root) || functions().any(is_custom);
        let is_root: Vec<_> = functions().map(|f| keeps_all || is_root(f)).collect();
        let (mut callers, mut mentions) = (vec![Vec::new(); is_root.len()], Vec::new());
        let mut is_open = is_root.clone();
        for (caller, f) in functions().enumerate() {
            let named = sites(f).map(|(site, op)| match op {
                Op::Call(name) => {
                    callers[positions[&name]].push((caller, site));
                    positions[&name]
                }
                Op::Address(name) => {
                    is_open[positions[&name]] = true;
                    positions[&name]
                }
                _ => unreachable!("a site names a function"),
            });
            mentions.push(named.collect());
        }
        Self { positions, callers, mentions, is_root, is_open }
    }

    pub fn position(&self, name: Symbol) -> usize {
        self.positions[&name]
    }

    pub fn has(&self, name: Symbol) -> bool {
        self.positions.contains_key(&name)
    }

    /// The functions in groups that call each other, callees first, each with whether it recurs.
    pub fn bottom_up(&self) -> Vec<(Vec<usize>, bool)> {
        let mut graph = DiGraph::<(), (), usize>::default();
        self.callers.iter().for_each(|_| _ = graph.add_node(()));
        for (callee, callers) in self.callers.iter().enumerate() {
            graph.extend_with_edges(callers.iter().map(|&(caller, _)| (caller, callee)));
        }
        let groups = petgraph::algo::kosaraju_scc(&graph).into_iter().map(|group| {
            let recurs = group.len() > 1 || graph.contains_edge(group[0], group[0]);
            (group.into_iter().map(|node| node.index()).collect(), recurs)
        });
        groups.collect()
    }
}
