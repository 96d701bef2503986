//! Choosing which locals share a variable.

use std::cmp::Reverse;

use filo_ir::{Item, List, Local, LocalMap};
use filo_ssa::ssa::{Block, Inst};
use filo_ssa::{Flow, Op, Ssa};

use super::{Transfer, lives};
use crate::Loops;

/// The variable that each local goes in, which is one of the locals that share it.
#[derive(Default)]
pub struct Variables {
    shared: LocalMap<Option<Local>>,
}

impl Variables {
    pub fn of(&self, local: Local) -> Local {
        self.shared[local].unwrap_or(local)
    }

    /// Merges the two ends of each transfer and `copy` unless their lives overlap, dearest first.
    pub fn coalesce(f: &Item<Ssa>, transfers: &[Transfer]) -> Self {
        let (flow, loops) = (f.analysis::<Flow>(), f.analysis::<Loops>());
        let mut wishes = Vec::new();
        for Transfer { link, param, arg } in transfers {
            let needs_a_jump_too = flow.successors[link.from].len() > 1;
            wishes.push((
                (loops.depth[link.from].min(loops.depth[link.to]), needs_a_jump_too),
                [*param, *arg],
            ));
        }
        for block in flow.blocks() {
            for inst in f
                .each(flow.ids[block], Block::INSTS)
                .filter(|&inst| f.field(inst, Inst::OP) == Op::Copy)
            {
                let ends = f.field(inst, Inst::DEST).zip(f.nth(inst, Inst::ARGS, 0));
                wishes.extend(ends.map(|ends| ((loops.depth[block], false), ends.into())));
            }
        }
        wishes.sort_by_key(|(cost, _)| Reverse(*cost));

        let locals: Vec<_> = wishes.iter().flat_map(|(_, ends)| *ends).collect();
        let mut lives = lives::of(f, &flow, &locals);
        let mut members = LocalMap::<List<Local>>::default();
        let mut variables = Self::default();
        for (_, ends) in wishes {
            let mut ends = ends.map(|local| variables.of(local));
            ends.sort_by_key(|&end| members[end].len());
            let [small, large] = ends;
            if small != large && !lives[small].overlaps(&lives[large]) {
                let (life, mut moved) =
                    (std::mem::take(&mut lives[small]), std::mem::take(&mut members[small]));
                lives[large].join(life);
                moved.push(small);
                moved.iter().for_each(|&member| variables.shared[member] = Some(large));
                members[large].extend(moved);
            }
        }
        // The least-numbered name is the likeliest to be the one in the source.
        for &leader in &locals {
            let group = std::mem::take(&mut members[leader]);
            if let Some(&plainest) = group
                .iter()
                .chain([&leader])
                .min_by_key(|&&local| f.local_name(local).number)
                .filter(|_| !group.is_empty())
            {
                group
                    .into_iter()
                    .chain([leader])
                    .for_each(|member| variables.shared[member] = Some(plainest));
            }
        }
        variables
    }
}
