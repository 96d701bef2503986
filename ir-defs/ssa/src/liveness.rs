//! Where each local holds a value that may yet be read.
//!
//! This searches back from the reads of one local at a time, and so visits only the blocks where it
//! is live. As a [`Dataflow`](crate::Dataflow) problem it would copy and join whole sets, once
//! more for each level of loop nesting, and could not be asked about a few locals alone.

use filo_ir::{Analysis, Item, List, Local, LocalMap};

use crate::ssa::{Block, Function, Inst};
use crate::{BlockIndex, Flow, PerBlock, Ssa};

/// The locals that are live where each reachable block starts and ends.
///
/// A block's parameters are defined inside it, as the function's are inside the entry, and an
/// edge's arguments are read by the block that it leaves. It takes time and room in proportion to
/// the total size of these sets.
///
/// ```
/// # use filo_ir::{Program, SourceMap};
/// # use filo_ssa::{Flow, Liveness, Ssa};
/// let text = "stage Ssa
///     @f(test: bool, x: i64) {
///     .entry:  branch test, .used, .unused
///     .used:   print x
///              return
///     .unused: return
///     }";
/// # let sources = SourceMap::default();
/// # let f = &Program::<Ssa>::parse(&sources.add("", text), &sources).unwrap().items[0];
/// let [entry, used, unused] = f.analysis::<Flow>().order[..] else { panic!() };
/// let liveness = f.analysis::<Liveness>();
/// let [x] = liveness.live_out[entry][..] else { panic!() };
/// assert_eq!(f.local_name(x).to_string(), "x");
/// assert!(liveness.is_live_in(x, used) && !liveness.is_live_in(x, unused));
/// ```
#[derive(Debug)]
pub struct Liveness {
    /// The locals that are live on entry to each block, in the order of their definitions.
    pub live_in: PerBlock<Vec<Local>>,
    /// Those that are live on entry to some successor of each block, in the same order.
    pub live_out: PerBlock<Vec<Local>>,
    /// Each local's place in that order, from 1.
    rank: LocalMap<u32>,
}

impl Liveness {
    /// Whether the value that `local` has on entry to `block` may be read.
    pub fn is_live_in(&self, local: Local, block: BlockIndex) -> bool {
        self.holds(&self.live_in[block], local)
    }

    /// Whether the value that `local` has on leaving `block` may be read.
    pub fn is_live_out(&self, local: Local, block: BlockIndex) -> bool {
        self.holds(&self.live_out[block], local)
    }

    fn holds(&self, set: &[Local], local: Local) -> bool {
        set.binary_search_by_key(&self.rank[local], |&member| self.rank[member]).is_ok()
    }
}

impl Analysis for Liveness {
    type Stage = Ssa;

    fn compute(f: &Item<Ssa>) -> Self {
        let flow = f.analysis::<Flow>();
        let params = f.each(f.root(), Function::PARAMS);
        let mut definitions: Vec<_> = params.map(|param| (param, BlockIndex::ENTRY)).collect();
        let mut read_in = LocalMap::<List<BlockIndex>>::default();
        for block in flow.blocks().filter(|&block| flow.is_reachable(block)) {
            let id = flow.ids[block];
            let results = f.each(id, Block::INSTS).filter_map(|inst| f.field(inst, Inst::DEST));
            definitions.extend(f.each(id, Block::PARAMS).chain(results).map(|new| (new, block)));
            f.for_each_use(id, |local| read_in[local].push(block));
        }

        let (mut live_in, mut live_out) = (flow.table(Vec::new()), flow.table(Vec::new()));
        let (mut rank, mut search) = (LocalMap::default(), LiveSearch::new(&flow));
        for (place, (local, home)) in (1..).zip(definitions) {
            rank[local] = place;
            let readers = read_in[local].iter().copied().filter(|&block| block != home);
            for &block in search.run(readers, |block| block == home) {
                live_in[block].push(local);
                for link in &flow.predecessors[block] {
                    if live_out[link.from].last() != Some(&local) {
                        live_out[link.from].push(local);
                    }
                }
            }
        }
        Self { live_in, live_out, rank }
    }
}

/// The search behind [`Liveness`], for a pass that asks about a few variables only, or about ones
/// that are assigned more than once.
#[derive(Debug)]
pub struct LiveSearch<'a> {
    flow: &'a Flow,
    is_live: PerBlock<bool>,
    live: Vec<BlockIndex>,
}

impl<'a> LiveSearch<'a> {
    /// Room for any number of searches of one function.
    pub fn new(flow: &'a Flow) -> Self {
        Self { flow, is_live: flow.table(false), live: Vec::new() }
    }

    /// The blocks on entry to which a variable is live. `readers` read it before they assign it.
    pub fn run(
        &mut self,
        readers: impl IntoIterator<Item = BlockIndex>,
        assigns: impl Fn(BlockIndex) -> bool,
    ) -> &[BlockIndex] {
        self.live.drain(..).for_each(|block| self.is_live[block] = false);
        readers.into_iter().for_each(|block| self.mark(block));
        let mut searched = 0;
        while let Some(&block) = self.live.get(searched) {
            searched += 1;
            let sources = self.flow.predecessors[block].iter().map(|link| link.from);
            sources.filter(|&from| !assigns(from)).for_each(|from| self.mark(from));
        }
        &self.live
    }

    /// Whether the last search found this block.
    pub fn is_live_in(&self, block: BlockIndex) -> bool {
        self.is_live[block]
    }

    fn mark(&mut self, block: BlockIndex) {
        if !std::mem::replace(&mut self.is_live[block], true) {
            self.live.push(block);
        }
    }
}
