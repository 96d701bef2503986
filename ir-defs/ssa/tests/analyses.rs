//! Holds each analysis to its definition, on random graphs with any shape of cycle.

use std::cell::Cell;
use std::collections::BTreeSet;
use std::sync::Arc;

use fastrand::Rng;
use filo_ir::{Id, Item, List, Local, list};
use filo_ssa::ssa::{Block, Branch, Edge, Function, Inst, Jump, Return};
use filo_ssa::{
    BlockIndex, Dataflow, Direction, Dominators, Flow, Link, Liveness, Loops, Op, Ssa, Type,
};

type Blocks = BTreeSet<BlockIndex>;

/// A function whose blocks have these successors, and a parameter each but for the first.
fn function(successors: &[Vec<usize>]) -> Item<Ssa> {
    let mut f = Item::<Ssa>::new("f");
    let test = f.fresh_local("test", Type::BOOL);
    let labels: Vec<_> = successors.iter().map(|_| f.fresh_label("b")).collect();
    let blocks = successors.iter().zip(&labels).map(|(targets, &label)| {
        let edge = |&to: &usize| f.add(Edge { label: labels[to], args: list![test] });
        let exit = match targets.iter().map(edge).collect::<Vec<_>>()[..] {
            [then, otherwise] => f.add(Branch { test, then, otherwise }),
            [to] => f.add(Jump { to }),
            _ => f.add(Return { value: None }),
        };
        let params = (label != labels[0]).then(|| f.fresh_local("p", Type::BOOL));
        f.add(Block { label, params: params.into_iter().collect(), insts: List::new(), exit })
    });
    let function =
        Function { params: list![test], result: None, export: None, blocks: blocks.collect() };
    let root = f.add(function);
    f.set_root(root);
    f
}

/// Some blocks are unreachable. The rest read values from their dominators.
fn random_function(seed: u64) -> Item<Ssa> {
    let mut random = Rng::with_seed(seed);
    let count = random.usize(2..16);
    let targets = |_| (0..random.usize(..8).min(2)).map(|_| random.usize(1..count)).collect();
    let mut f = function(&(0..count).map(targets).collect::<Vec<_>>());
    let (flow, dominators) = (f.analysis::<Flow>(), f.analysis::<Dominators>());
    let mut known = flow.table(f.field(f.root(), Function::PARAMS));
    for &block in &flow.order {
        let (id, mut values) = (flow.ids[block], known[dominators.parent[block]].clone());
        values.extend(f.each(id, Block::PARAMS));
        let insts = (0..random.usize(..3)).map(|_| {
            let args = list![values[random.usize(..values.len())]];
            let dest = f.fresh_local("v", Type::BOOL);
            values.push(dest);
            f.add(Inst { dest: Some(dest), op: Op::Copy, args })
        });
        let insts = insts.collect();
        f.set_field(id, Block::INSTS, insts);
        for link in &flow.successors[block] {
            f.set_field(link.edge, Edge::ARGS, list![values[random.usize(..values.len())]]);
        }
        known[block] = values;
    }
    f
}

fn random_functions() -> impl Iterator<Item = (u64, Item<Ssa>, Arc<Flow>)> {
    (0..1000).map(|seed| {
        let f = random_function(seed);
        let flow = f.analysis();
        (seed, f, flow)
    })
}

/// The blocks on paths that start at `start`, and do not touch `barred`.
fn reached(flow: &Flow, start: BlockIndex, barred: Option<BlockIndex>) -> Blocks {
    let (mut seen, mut pending) = (Blocks::new(), vec![start]);
    while let Some(block) = pending.pop() {
        if Some(block) != barred && seen.insert(block) {
            pending.extend(flow.successors[block].iter().map(|link| link.to));
        }
    }
    seen
}

fn dominates(flow: &Flow, a: BlockIndex, b: BlockIndex) -> bool {
    flow.is_reachable(b) && !reached(flow, BlockIndex::ENTRY, Some(a)).contains(&b)
}

fn blocks_where(flow: &Flow, holds: impl Fn(BlockIndex) -> bool) -> Blocks {
    flow.order.iter().copied().filter(|&block| holds(block)).collect()
}

#[test]
fn a_dominator_is_on_every_path_from_the_entry() {
    for (seed, f, flow) in random_functions() {
        let dominators = f.analysis::<Dominators>();
        for (a, b) in flow.blocks().flat_map(|a| flow.blocks().map(move |b| (a, b))) {
            assert_eq!(dominators.dominates(a, b), dominates(&flow, a, b), "seed {seed}");
        }
        for &block in &flow.order[1..] {
            let strict = blocks_where(&flow, |a| a != block && dominates(&flow, a, block));
            let parent = dominators.parent[block];
            assert_eq!(strict, blocks_where(&flow, |a| dominates(&flow, a, parent)), "seed {seed}");
        }
    }
}

#[test]
fn a_loop_is_what_reaches_a_latch_without_passing_the_header() {
    let (mut irreducible, mut nested) = (0, 0);
    for (seed, f, flow) in random_functions() {
        let loops = f.analysis::<Loops>();
        let mut bodies = flow.table(Blocks::new());
        for header in flow.blocks() {
            let latches = blocks_where(&flow, |block| {
                flow.successors[block].iter().any(|link| link.to == header)
                    && dominates(&flow, header, block)
            });
            assert!(loops.latches[header].iter().eq(&latches), "seed {seed}");
            assert_eq!(loops.headers.contains(&header), !latches.is_empty(), "seed {seed}");
            bodies[header] = blocks_where(&flow, |block| {
                (block == header && !latches.is_empty())
                    || !reached(&flow, block, Some(header)).is_disjoint(&latches)
            });
            let listed = loops.blocks(header);
            assert_eq!(listed.len(), bodies[header].len(), "seed {seed}");
            assert_eq!(Blocks::from_iter(listed.iter().copied()), bodies[header], "seed {seed}");
            for (index, &block) in listed.iter().enumerate() {
                let is_in_order = listed[..index].iter().all(|&b| !dominates(&flow, block, b));
                assert!(is_in_order, "seed {seed}");
            }
        }
        for block in flow.blocks() {
            let mut around: Vec<_> =
                flow.blocks().filter(|&h| bodies[h].contains(&block)).collect();
            let claimed: Vec<_> = flow.blocks().filter(|&h| loops.contains(h, block)).collect();
            assert_eq!((&claimed, loops.depth[block] as usize), (&around, around.len()));
            around.sort_by_key(|&header| bodies[header].len());
            assert_eq!(loops.innermost(block), around.first().copied(), "seed {seed}");
            assert_eq!(loops.parent(block), around.get(1).copied(), "seed {seed}");
            nested += usize::from(around.len() > 1);
        }
        irreducible += usize::from(flow.order.iter().any(|&block| {
            let returns = |link: &Link| reached(&flow, link.to, None).contains(&block);
            loops.depth[block] == 0 && flow.successors[block].iter().any(returns)
        }));
    }
    assert!(irreducible > 20 && nested > 20, "{irreducible} irreducible, {nested} nested");
}

#[test]
fn a_local_is_live_where_a_path_leads_to_a_read_before_its_definition() {
    for (seed, f, flow) in random_functions() {
        let liveness = f.analysis::<Liveness>();
        let mut locals: Vec<(Local, _)> =
            f.each(f.root(), Function::PARAMS).map(|param| (param, BlockIndex::ENTRY)).collect();
        for block in flow.blocks() {
            let Block { params, insts, .. } = f.get(flow.ids[block]);
            let results = insts.into_iter().filter_map(|inst| f.get(inst).dest);
            locals.extend(params.into_iter().chain(results).map(|local| (local, block)));
        }
        let reads = |block: BlockIndex, local| {
            let mut reads = false;
            f.for_each_use(flow.ids[block], |read| reads |= read == local);
            reads
        };
        for &block in &flow.order {
            let (mut live_in, mut live_out) = (Vec::new(), Vec::new());
            for &(local, home) in &locals {
                let is_live = |at| reached(&flow, at, Some(home)).iter().any(|&b| reads(b, local));
                let is_live_out = flow.successors[block].iter().any(|link| is_live(link.to));
                assert_eq!(liveness.is_live_in(local, block), is_live(block), "seed {seed}");
                assert_eq!(liveness.is_live_out(local, block), is_live_out, "seed {seed}");
                live_in.extend(is_live(block).then_some(local));
                live_out.extend(is_live_out.then_some(local));
            }
            assert_eq!(liveness.live_in[block], live_in, "seed {seed}");
            assert_eq!(liveness.live_out[block], live_out, "seed {seed}");
        }
    }
}

#[test]
fn an_edit_to_instructions_drops_liveness_and_keeps_loops() {
    let mut f = function(&[vec![1], vec![1]]);
    let (flow, loops) = (f.analysis::<Flow>(), f.analysis::<Loops>());
    let (body, link) = (flow.order[1], flow.successors[flow.order[1]][0]);
    assert_eq!(f.analysis::<Liveness>().live_in[body].len(), 1);
    f.set_field(link.edge, Edge::ARGS, f.field(flow.ids[body], Block::PARAMS));
    assert_eq!(f.analysis::<Liveness>().live_in[body], []);
    assert!(Arc::ptr_eq(&loops, &f.analysis()));
}

/// The blocks that every path from the boundary passes, or `None` if there is no path.
struct Unavoidable<'a, const FORWARD: bool>(&'a Flow);

impl<const FORWARD: bool> Dataflow for Unavoidable<'_, FORWARD> {
    type Fact = Option<Blocks>;
    const DIRECTION: Direction = if FORWARD { Direction::Forward } else { Direction::Backward };

    fn bottom(&self) -> Self::Fact {
        None
    }

    fn boundary(&self) -> Self::Fact {
        Some(Blocks::new())
    }

    fn join(&self, fact: &mut Self::Fact, other: &Self::Fact) {
        if let Some(other) = other {
            *fact = Some(fact.as_ref().unwrap_or(other) & other);
        }
    }

    fn transfer(&self, f: &Item<Ssa>, block: Id<Block>, fact: &mut Self::Fact) {
        fact.iter_mut().for_each(|set| _ = set.insert(self.0.block(f.field(block, Block::LABEL))));
    }
}

#[test]
fn the_solver_finds_dominators_and_postdominators() {
    for (seed, f, flow) in random_functions() {
        let forward = Unavoidable::<true>(&flow).solve(&f);
        let backward = Unavoidable::<false>(&flow).solve(&f);
        for &block in &flow.order {
            let mut above = blocks_where(&flow, |a| dominates(&flow, a, block));
            assert_eq!(forward.at_end[block].as_ref(), Some(&above), "seed {seed}");
            above.remove(&block);
            assert_eq!(forward.at_start[block], Some(above), "seed {seed}");

            let can_leave = |barred| {
                reached(&flow, block, barred).iter().any(|&b| flow.successors[b].is_empty())
            };
            let below = can_leave(None).then(|| blocks_where(&flow, |b| !can_leave(Some(b))));
            assert_eq!(backward.at_start[block], below, "seed {seed}");
        }
    }
}

/// The edges that some path has taken. It counts the blocks that it is carried through.
#[derive(Default)]
struct Taken<const FORWARD: bool>(Cell<usize>);

impl<const FORWARD: bool> Dataflow for Taken<FORWARD> {
    type Fact = BTreeSet<(BlockIndex, BlockIndex)>;
    const DIRECTION: Direction = if FORWARD { Direction::Forward } else { Direction::Backward };

    fn bottom(&self) -> Self::Fact {
        BTreeSet::new()
    }

    fn join(&self, fact: &mut Self::Fact, other: &Self::Fact) {
        fact.extend(other);
    }

    fn transfer(&self, _: &Item<Ssa>, _: Id<Block>, _: &mut Self::Fact) {
        self.0.update(|visits| visits + 1);
    }

    fn along(&self, _: &Item<Ssa>, link: Link, fact: &mut Self::Fact) {
        fact.insert((link.from, link.to));
    }
}

#[test]
fn the_solver_carries_facts_over_edges() {
    for (seed, f, flow) in random_functions() {
        let (behind, ahead) = (Taken::<true>::default(), Taken::<false>::default());
        let (behind, ahead) = (behind.solve(&f), ahead.solve(&f));
        let links = flow.order.iter().flat_map(|&block| &flow.successors[block]);
        let edges = links.map(|link| (link.from, link.to));
        let leads = |from, to| reached(&flow, from, None).contains(&to);
        for &block in &flow.order {
            let before = edges.clone().filter(|&(_, to)| leads(to, block)).collect();
            let after = edges.clone().filter(|&(from, _)| leads(block, from)).collect();
            assert_eq!(behind.at_start[block], before, "seed {seed}");
            assert_eq!(ahead.at_end[block], after, "seed {seed}");
        }
    }
}

#[test]
fn a_row_of_loops_takes_a_few_sweeps_whichever_way_its_branches_face() {
    for exit_first in [false, true] {
        let mut successors = vec![vec![1]];
        for header in (1..200).step_by(2) {
            let (body, exit) = (header + 1, header + 2);
            successors.push(if exit_first { vec![exit, body] } else { vec![body, exit] });
            successors.push(vec![header]);
        }
        successors.push(Vec::new());
        let f = function(&successors);
        let (forward, backward) = (Taken::<true>::default(), Taken::<false>::default());
        forward.solve(&f);
        backward.solve(&f);
        assert!(forward.0.get().max(backward.0.get()) <= 3 * successors.len());
    }
}
