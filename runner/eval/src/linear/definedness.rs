//! Finds the locals that may be read when they have no value. Only those are checked at run time.

use std::cell::OnceCell;

use filo_ir::{Item, LabelMap, List, Local, LocalMap, NameId};
use filo_ssa::{BlockIndex, Cfg, Dominators, Flow, Op, Ssa, Type, cfg, ssa};

/// The locals that may be unassigned where they are read, or may hold an `undef`.
pub fn doubtful(f: &Item<Cfg>) -> LocalMap<bool> {
    let facts = Facts::of(f);
    let mut doubtful = LocalMap::filled(false);
    let mut pending = facts.undefs.clone();
    while let Some(local) = pending.pop() {
        if !std::mem::replace(&mut doubtful[local], true) {
            pending.extend(&facts.copies[local]);
        }
    }
    // A block is marked with the local whose search has passed it, or may not pass it.
    let mut marks = vec![None; facts.predecessors.len()];
    for local in (0..f.local_count()).map(Local::from_index) {
        doubtful[local] = doubtful[local] || facts.may_be_unassigned(local, &mut marks);
    }
    doubtful
}

#[derive(Default)]
struct Facts {
    predecessors: Vec<List<usize>>,
    /// The graph as a function with no instructions, for its dominators.
    skeleton: OnceCell<(Item<Ssa>, Vec<BlockIndex>)>,
    /// The blocks that assign each local, in order.
    writers: LocalMap<List<usize>>,
    /// The blocks that read each local before they assign it.
    readers: LocalMap<List<usize>>,
    /// Where each local is copied to.
    copies: LocalMap<List<Local>>,
    undefs: Vec<Local>,
}

impl Facts {
    fn of(f: &Item<Cfg>) -> Self {
        let blocks = f.each(f.root(), cfg::Function::BLOCKS).enumerate();
        let mut by_label = LabelMap::filled(None);
        blocks
            .clone()
            .for_each(|(index, id)| by_label[f.field(id, cfg::Block::LABEL)] = Some((index, id)));
        // One more, for the last block to fall into.
        let mut facts =
            Self { predecessors: vec![List::new(); blocks.len() + 1], ..Self::default() };
        f.each(f.root(), cfg::Function::PARAMS).for_each(|param| facts.write(param, 0));
        for (index, block) in blocks {
            let cfg::Block { params, insts, exit, .. } = f.get(block);
            params.into_iter().for_each(|param| facts.write(param, index));
            for cfg::Inst { dest, op, args } in insts.into_iter().map(|inst| f.get(inst)) {
                args.iter().for_each(|&arg| facts.read(arg, index));
                dest.into_iter().for_each(|dest| facts.write(dest, index));
                match op {
                    Op::Undef => facts.undefs.extend(dest),
                    _ if op.is_copy() => facts.copies[args[0]].extend(dest),
                    _ => {}
                }
            }
            f.for_each_use(exit, |local| facts.read(local, index));
            if f.is::<cfg::Fall>(exit) {
                facts.predecessors[index + 1].push(index);
            }
            for cfg::Edge { label, args } in f.get(exit).edges().into_iter().map(|edge| f.get(edge))
            {
                let (target, id) = by_label[label].expect("an edge leads to a block");
                facts.predecessors[target].push(index);
                args.into_iter()
                    .zip(f.each(id, cfg::Block::PARAMS))
                    .for_each(|(arg, param)| facts.copies[arg].push(param));
            }
        }
        facts
    }

    fn write(&mut self, local: Local, block: usize) {
        if self.writers[local].last() != Some(&block) {
            self.writers[local].push(block);
        }
    }

    fn read(&mut self, local: Local, block: usize) {
        if self.writers[local].last() != Some(&block) && self.readers[local].last() != Some(&block)
        {
            self.readers[local].push(block);
        }
    }

    /// Searches back from its reads for a way to the entry that passes no assignment.
    fn may_be_unassigned(&self, local: Local, marks: &mut [Option<Local>]) -> bool {
        let mut pending = self.readers[local].clone();
        if self.writers[local].first() == Some(&0) {
            return pending.first() == Some(&0);
        }
        // Without this, many long-lived locals would make the searches quadratic.
        if let Some(&first) = self.writers[local].first() {
            pending.retain(|&mut reader| reader == first || !self.dominates(first, reader));
        }
        self.writers[local].iter().for_each(|&block| marks[block] = Some(local));
        while let Some(block) = pending.pop() {
            if block == 0 {
                return true;
            }
            let unmarked = |&from: &usize| marks[from].replace(local) != Some(local);
            pending.extend(self.predecessors[block].iter().copied().filter(unmarked));
        }
        false
    }

    fn dominates(&self, a: usize, b: usize) -> bool {
        let (skeleton, blocks) = self.skeleton.get_or_init(|| {
            let skeleton = skeleton(&self.predecessors);
            let blocks = skeleton.analysis::<Flow>().blocks().collect();
            (skeleton, blocks)
        });
        skeleton.analysis::<Dominators>().dominates(blocks[a], blocks[b])
    }
}

fn skeleton(predecessors: &[List<usize>]) -> Item<Ssa> {
    let mut f = Item::<Ssa>::new("");
    let test = f.fresh_local("", Type::BOOL);
    let labels: Vec<_> = predecessors.iter().map(|_| f.fresh_label("")).collect();
    let mut edges = vec![List::new(); labels.len()];
    for (&label, sources) in labels.iter().zip(predecessors) {
        for &source in sources {
            edges[source].push(f.add(ssa::Edge { label, args: List::new() }));
        }
    }
    let blocks = labels.into_iter().zip(edges).map(|(label, edges)| {
        let exit = match edges[..] {
            [then, otherwise] => f.add(ssa::Branch { test, then, otherwise }),
            [to] => f.add(ssa::Jump { to }),
            _ => f.add(ssa::Return { value: None }),
        };
        f.add(ssa::Block { label, params: List::new(), insts: List::new(), exit })
    });
    let blocks = blocks.collect();
    let root = f.add(ssa::Function { params: List::new(), result: None, export: None, blocks });
    f.set_root(root);
    f
}
