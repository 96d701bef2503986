//! Complete unrolling.
//!
//! ```text
//!   jump .loop(zero)                print zero
//! .loop(i):                         i.1 = add zero, one
//!   print i                   =>    print i.1
//!   next = add i, one               jump .done
//!   more = lt next, two
//!   branch more, .loop(next), .done
//! ```
//!
//! The number of rounds is found by folding constants through them, so the variable need not count.
//! A copy is charged only for the instructions that will not fold, so run `sccp` and `dce` next.

use filo_ir::{Item, List, Local, Program};
use filo_pass::{ProgramPass, Report, pass};
use filo_ssa::ssa::{Block, Branch, Edge, Jump};
use filo_ssa::{BlockIndex, Link, Ssa, Value};
use rustc_hash::FxHashMap;

use super::Nest;
use crate::analysis::Shape;
use crate::blocks::{NewBlocks, decide, redirect};
use crate::growth::{Growth, region_size};
use crate::to_ssa::repair;

/// No loop is copied to more than this many times `size`, however much of that would fold.
const MAX_FOLDING: usize = 4;

/// Replaces a loop of a few known rounds with a copy of each.
#[pass(stage = Ssa, scope = program, builds(Jump))]
pub struct FlattenLoops {
    /// The most rounds.
    #[default(32)]
    rounds: u8,
    /// The most instructions that a loop may become.
    #[default(120)]
    size: usize,
    /// How much the program may grow.
    #[default((percent: 25, plus: 60))]
    growth: Growth,
}

/// How a loop goes.
struct Trial {
    rounds: usize,
    /// How it ends, if it has not left some other way.
    exit: Link,
    /// The instructions of all the rounds that do not fold.
    size: usize,
}

impl ProgramPass for FlattenLoops {
    fn run(&self, program: &mut Program<Ssa>, report: &mut Report<'_>) {
        self.growth.share(program, report, |f, budget| {
            let Some(nest) = Nest::of(f) else { return };
            let (flow, mut new) = (&*nest.flow, NewBlocks::new(&nest.flow));
            let mut is_changed = false;
            for shape in nest.innermost() {
                let (blocks, before) =
                    (nest.blocks(shape), region_size(f, flow, nest.blocks(shape)));
                let most = usize::from(self.rounds).min(MAX_FOLDING * self.size / before);
                let Some(Trial { rounds, exit, size }) = try_out(f, &nest, shape, most) else {
                    continue;
                };
                if size > self.size || !budget.spend(size.saturating_sub(before)) {
                    continue;
                }
                budget.remark(f, flow.ids[shape.header], || {
                    format!("this loop's {rounds} rounds became straight code")
                });
                let mut way_in = shape.entry.edge;
                for _ in 1..rounds {
                    let copies = new.copy(f, blocks, shape.entry.from);
                    redirect(f, way_in, copies.of(shape.header));
                    way_in = copies.edge(f, flow, shape.back);
                }
                redirect(f, way_in, flow.ids[shape.header]);
                decide(f, flow.ids[exit.from], exit.edge);
                is_changed = true;
            }
            if new.insert(f) || is_changed {
                repair(f);
            }
        });
    }
}

/// Follows an innermost loop for at most `most` rounds, with just the values that are constant.
fn try_out(f: &Item<Ssa>, nest: &Nest, shape: Shape, most: usize) -> Option<Trial> {
    let (flow, mut size, mut links) =
        (&nest.flow, 0, FxHashMap::<BlockIndex, List<Link>>::default());
    let mut known = FxHashMap::<Local, Option<Value>>::default();
    let value = |known: &FxHashMap<_, _>, local| {
        known.get(&local).copied().unwrap_or(nest.definitions.constant(local))
    };
    links.entry(shape.header).or_default().push(shape.entry);
    for rounds in 1..=most {
        let mut is_tested = false;
        for &block in nest.blocks(shape) {
            let Some(ways) = links.remove(&block) else { continue };
            let Block { params, insts, exit, .. } = f.get(flow.ids[block]);
            let given = (0..params.len()).map(|position| {
                let mut values =
                    ways.iter().map(|way| value(&known, f.nth(way.edge, Edge::ARGS, position)?));
                values.next().flatten().filter(|first| values.all(|other| other == Some(*first)))
            });
            let given: List<_> = given.collect();
            known.extend(params.into_iter().zip(given));
            for inst in insts.into_iter().map(|inst| f.get(inst)) {
                let operands: List<_> =
                    inst.args.iter().filter_map(|&arg| value(&known, arg)).collect();
                let ty = inst
                    .dest
                    .and_then(|dest| f.local_note(dest).scalar())
                    .filter(|_| operands.len() == inst.args.len());
                let result = ty.and_then(|ty| inst.op.fold(&operands, ty));
                // What stays may need a new constant too.
                size += if result.is_some() {
                    0
                } else {
                    1 + usize::from(
                        inst.args.iter().any(|arg| matches!(known.get(arg), Some(Some(_)))),
                    )
                };
                known.extend(inst.dest.map(|dest| (dest, result)));
            }
            let truth = f
                .get_as(exit)
                .and_then(|Branch { test, .. }| value(&known, test))
                .map(Value::is_true);
            let taken = match truth {
                Some(truth) => &flow.successors[block][usize::from(!truth)..][..1],
                None => &flow.successors[block][..],
            };
            size += taken.len().saturating_sub(1);
            let is_inside = |link: &Link| nest.loops.contains(shape.header, link.to);
            if truth.is_some() && nest.dominators.dominates(block, shape.back.from) {
                if !is_inside(&taken[0]) {
                    return links.is_empty().then_some(Trial { rounds, exit: taken[0], size });
                }
                is_tested = true;
            }
            taken
                .iter()
                .filter(|link| is_inside(link))
                .for_each(|link| links.entry(link.to).or_default().push(*link));
        }
        // Any other link that is left has gone backwards, round a cycle that is no loop.
        if !is_tested || links.keys().any(|&block| block != shape.header) {
            return None;
        }
    }
    None
}
