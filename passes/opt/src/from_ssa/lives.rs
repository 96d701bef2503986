//! Where each local holds a value that is still needed.

use std::collections::BTreeMap;

use filo_ir::{Item, List, Local, LocalMap};
use filo_ssa::ssa::{Block, Function, Inst};
use filo_ssa::{BlockIndex, Flow, LiveSearch, Ssa};

/// Points of the function, numbered in the order written, as disjoint ranges from start to end.
#[derive(Clone, Default)]
pub struct Life(BTreeMap<u32, u32>);

impl Life {
    /// Whether some point is in both. It takes time in proportion to the shorter.
    pub fn overlaps(&self, other: &Life) -> bool {
        let (short, long) =
            if self.0.len() < other.0.len() { (self, other) } else { (other, self) };
        short.0.iter().any(|(&start, &end)| {
            long.0.range(..end).next_back().is_some_and(|(_, &other_end)| other_end > start)
        })
    }

    /// Adds a life that does not overlap this one.
    pub fn join(&mut self, mut other: Life) {
        if self.0.len() < other.0.len() {
            std::mem::swap(self, &mut other);
        }
        self.0.extend(other.0);
    }
}

/// A block and a point in it.
type Place = (BlockIndex, u32);

#[derive(Clone, Default)]
struct Mentions {
    definition: Place,
    uses: List<Place>,
}

/// The life of each of `locals`. It ends at the instruction that last reads it, so that one's
/// result can take its place.
pub fn of(f: &Item<Ssa>, flow: &Flow, locals: &[Local]) -> LocalMap<Life> {
    let mut mentions = LocalMap::<Option<Mentions>>::default();
    locals.iter().for_each(|&local| mentions[local] = Some(Mentions::default()));
    let mut note = |local, place, is_definition| match &mut mentions[local] {
        Some(mentions) if is_definition => mentions.definition = place,
        Some(mentions) => mentions.uses.push(place),
        None => {}
    };
    f.each(f.root(), Function::PARAMS).for_each(|param| note(param, (BlockIndex::ENTRY, 0), true));
    let (mut extent, mut point) = (flow.table(0..0), 0);
    for block in flow.blocks() {
        let start = point;
        f.each(flow.ids[block], Block::PARAMS).for_each(|param| note(param, (block, start), true));
        for inst in f.each(flow.ids[block], Block::INSTS) {
            point += 1;
            f.each(inst, Inst::ARGS).for_each(|arg| note(arg, (block, point), false));
            f.field(inst, Inst::DEST).into_iter().for_each(|dest| note(dest, (block, point), true));
        }
        point += 1;
        f.for_each_use(f.field(flow.ids[block], Block::EXIT), |local| {
            note(local, (block, point), false)
        });
        extent[block] = start..point;
    }

    let mut lives = LocalMap::<Life>::default();
    let mut search = LiveSearch::new(flow);
    for &local in locals {
        let Some(Mentions { definition: (home, born), mut uses }) = mentions[local].take() else {
            continue;
        };
        // Even a value that is never read overwrites its variable.
        uses.push((home, born + 1));
        let readers = uses.iter().map(|&(block, _)| block).filter(|&block| block != home);
        let entered = search.run(readers, |block| block == home);
        let left = entered.iter().flat_map(|&block| &flow.predecessors[block]);
        for (block, end) in left.map(|link| (link.from, extent[link.from].end)).chain(uses) {
            let start = if block == home { born } else { extent[block].start };
            let known = lives[local].0.entry(start).or_default();
            *known = end.max(*known);
        }
    }
    lives
}
