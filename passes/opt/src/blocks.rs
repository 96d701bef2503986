//! Adding and copying blocks. A copy defines the same locals again, until [`repair`] renames them.

use filo_ir::{Id, Item, Label, List, Local};
use filo_ssa::ssa::{Block, Edge, Exit, Function, Jump};
use filo_ssa::{BlockIndex, Flow, Link, Ssa};
use rustc_hash::FxHashMap;

use crate::edit::exit_of;
use crate::to_ssa::repair;

/// Blocks that are waiting to be put in a function, whose [`Flow`] serves until they are.
pub struct NewBlocks<'a> {
    flow: &'a Flow,
    /// Each goes after a block that is there already.
    waiting: Vec<(BlockIndex, Id<Block>)>,
}

/// Copies of some blocks. An edge from one to another leads to its copy.
pub struct Copies(FxHashMap<BlockIndex, Id<Block>>);

impl Copies {
    pub fn of(&self, block: BlockIndex) -> Id<Block> {
        self.0[&block]
    }

    /// The copy of the edge of a link.
    pub fn edge(&self, f: &Item<Ssa>, flow: &Flow, link: Link) -> Id<Edge> {
        let is_second = flow.successors[link.from][0].edge != link.edge;
        exit_of(f, self.of(link.from)).edges()[usize::from(is_second)]
    }
}

impl<'a> NewBlocks<'a> {
    pub fn new(flow: &'a Flow) -> Self {
        Self { flow, waiting: Vec::new() }
    }

    /// Adds a block with no instructions.
    pub fn add(
        &mut self,
        f: &mut Item<Ssa>,
        after: BlockIndex,
        hint: &str,
        params: List<Local>,
        exit: Id<Exit>,
    ) -> Id<Block> {
        let label = f.fresh_label(hint);
        let block = f.add(Block { label, params, insts: List::new(), exit });
        self.waiting.push((after, block));
        block
    }

    /// Sends links to one block through a new block, which passes their arguments on.
    pub fn funnel(
        &mut self,
        f: &mut Item<Ssa>,
        links: &[Link],
        after: BlockIndex,
        hint: &str,
    ) -> Id<Block> {
        let Edge { label, mut args } = f.get(links[0].edge);
        let span = f.span(links[0].edge);
        let mut params = List::new();
        if let [only] = links {
            f.set_field(only.edge, Edge::ARGS, List::new());
        } else {
            args.iter_mut().for_each(|arg| *arg = f.fresh_local_like(*arg));
            params = args.clone();
        }
        let exit = jump(f.at(span), label, args);
        let block = self.add(f, after, hint, params, exit);
        links.iter().for_each(|link| redirect(f, link.edge, block));
        block
    }

    pub fn copy(&mut self, f: &mut Item<Ssa>, blocks: &[BlockIndex], after: BlockIndex) -> Copies {
        let mut labels = FxHashMap::default();
        let copies = blocks.iter().map(|&block| {
            let copy = f.copy(self.flow.ids[block]);
            let old = f.field(copy, Block::LABEL);
            let base = f.label_name(old).base;
            let new = f.fresh_label(base);
            f.set_field(copy, Block::LABEL, new);
            labels.insert(old, new);
            self.waiting.push((after, copy));
            (block, copy)
        });
        let copies = Copies(copies.collect());
        for edge in blocks
            .iter()
            .flat_map(|&block| exit_of(f, copies.of(block)).edges())
            .collect::<List<_>>()
        {
            if let Some(&label) = labels.get(&f.field(edge, Edge::LABEL)) {
                f.set_field(edge, Edge::LABEL, label);
            }
        }
        copies
    }

    /// Gives a link its own copy of the block that it enters, which must not lead to itself.
    pub fn duplicate(&mut self, f: &mut Item<Ssa>, link: Link) -> Id<Block> {
        let copy = self.copy(f, &[link.to], link.from).of(link.to);
        redirect(f, link.edge, copy);
        copy
    }

    /// Puts the blocks in, and says whether there were any.
    pub fn insert(mut self, f: &mut Item<Ssa>) -> bool {
        if self.waiting.is_empty() {
            return false;
        }
        let mut all: Vec<_> =
            self.flow.blocks().map(|block| (block, self.flow.ids[block])).collect();
        all.append(&mut self.waiting);
        all.sort_by_key(|(place, _)| *place);
        f.set_field(f.root(), Function::BLOCKS, all.into_iter().map(|(_, block)| block).collect());
        true
    }

    /// Puts the blocks in, and restores SSA form if there were any.
    pub fn insert_and_repair(self, f: &mut Item<Ssa>) {
        if self.insert(f) {
            repair(f);
        }
    }
}

pub fn redirect(f: &mut Item<Ssa>, edge: Id<Edge>, to: Id<Block>) {
    f.set_field(edge, Edge::LABEL, f.field(to, Block::LABEL));
}

pub fn jump(f: &mut Item<Ssa>, label: Label, args: List<Local>) -> Id<Exit> {
    let to = f.add(Edge { label, args });
    f.add(Jump { to })
}

/// Makes a block leave by just one of its edges.
pub fn decide(f: &mut Item<Ssa>, block: Id<Block>, to: Id<Edge>) {
    f.set(f.field(block, Block::EXIT), Jump { to });
}
