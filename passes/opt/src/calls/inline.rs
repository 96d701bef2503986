//! Inlining.
//!
//! ```text
//!   y = call @double x            jump .double
//!   print y                     .double:
//! @double(n) {            =>      sum = add x, x
//!   sum = add n, n                jump .after(sum)
//!   return sum                  .after(y):
//! }                               print y
//! ```
//!
//! Callees go first, so a function is copied with what was inlined into it. One that is part of a
//! cycle of calls is only inlined into itself. A function goes with its last call.

use filo_ir::{Id, Item, List, Program, Renaming};
use filo_pass::{ProgramPass, Report, pass};
use filo_ssa::ssa::{Block, Exit, Function, Inst, Jump, Return, TailCall, Trap};
use filo_ssa::{Flow, Loops, NO_RESULT, Op, Ssa};

use crate::analysis::{Calls, sites};
use crate::blocks::jump;
use crate::edit::{append, instructions, remove_unreachable};
use crate::growth::{Budget, Growth, size};

/// The largest function that is moved to its only call.
const MAX_MOVED: usize = 600;

/// The most bytes of slots that a call may add to its caller, which a hidden recursion may repeat.
const MAX_SLOTS: u64 = 256;

/// The most levels of calls that go into one function, which keeps a long chain of them linear.
const MAX_LEVELS: u8 = 8;

/// Replaces calls with the bodies of their functions.
#[pass(stage = Ssa, scope = program, builds(Jump, Return, TailCall))]
pub struct Inline {
    /// The largest function to copy, in instructions. A call in a loop may have three times this.
    #[default(30)]
    size: usize,
    /// How many of a function's calls to itself to replace, outermost first.
    #[default(0)]
    recursion: u8,
    /// How much the program may grow.
    #[default((percent: 30, plus: 50))]
    growth: Growth,
}

/// What decides whether a function can be inlined.
#[derive(Clone, Copy, Default)]
struct Summary {
    size: usize,
    /// How many levels of calls have gone into it.
    levels: u8,
    recurs: bool,
    /// The bytes that its slots would add to every frame of its caller.
    slots: u64,
    /// Bril can express that trap only in a function with a result.
    may_lack_result: bool,
}

impl Summary {
    fn of(f: &Item<Ssa>, levels: u8, recurs: bool) -> Self {
        let slots = instructions(f).filter(|&inst| f.field(inst, Inst::OP) == Op::Slot);
        let room = |inst| Some(f.local_note(f.field(inst, Inst::DEST)?).pointee()?.layout().size);
        Self {
            size: size(f),
            levels,
            recurs,
            slots: slots.filter_map(room).fold(0, u64::saturating_add),
            may_lack_result: f.find::<Trap>(f.root()).any(|(_, trap)| trap.message == NO_RESULT),
        }
    }
}

impl ProgramPass for Inline {
    fn run(&self, program: &mut Program<Ssa>, report: &mut Report<'_>) {
        let (calls, mut budget) = (Calls::of(program), self.growth.of(program, report));
        let mut summaries = vec![None::<Summary>; program.items.len()];
        let mut call_counts: Vec<_> = calls.callers.iter().map(Vec::len).collect();
        let mut is_moved = vec![false; program.items.len()];
        for (group, recurs) in calls.bottom_up() {
            let mut levels = 0;
            for &caller in &group {
                let mut f = std::mem::replace(&mut program.items[caller], Item::new(""));
                let has_result = f.field(f.root(), Function::RESULT).is_some();
                replace_calls(&mut f, &mut budget, |name, is_in_loop, budget| {
                    let callee = calls.position(name);
                    let it = summaries[callee].filter(|it| !it.recurs && it.levels < MAX_LEVELS)?;
                    let is_last = call_counts[callee] == 1 && !calls.is_open[callee];
                    let limit = if is_last {
                        MAX_MOVED
                    } else {
                        self.size.saturating_mul(if is_in_loop { 3 } else { 1 })
                    };
                    let suits = it.slots <= if recurs { 0 } else { MAX_SLOTS }
                        && (has_result || !it.may_lack_result);
                    let cost = if is_last { 0 } else { it.size.saturating_sub(2) };
                    (suits && it.size <= limit && budget.spend(cost)).then(|| {
                        let body = &program.items[callee];
                        levels = levels.max(it.levels + 1);
                        call_counts[callee] -= 1;
                        is_moved[callee] = is_last;
                        for (_, op) in sites(body).filter(|_| !is_last) {
                            let Op::Call(inner) = op else { continue };
                            call_counts[calls.position(inner)] += 1;
                        }
                        body
                    })
                });
                if recurs {
                    self.unfold(&mut f, &mut budget);
                }
                program.items[caller] = f;
            }
            for function in group {
                summaries[function] = Some(Summary::of(&program.items[function], levels, recurs));
            }
        }
        let mut is_moved = is_moved.into_iter();
        program.items.retain(|_| is_moved.next() == Some(false));
    }
}

impl Inline {
    /// Inlines a function into itself.
    fn unfold(&self, f: &mut Item<Ssa>, budget: &mut Budget<'_, '_>) {
        let (original, summary) = (f.clone(), Summary::of(f, 0, true));
        let mut left = self.recursion;
        while left > 0 && summary.size <= self.size && summary.slots == 0 {
            let before = left;
            replace_calls(f, budget, |name, _, budget| {
                (name == original.name && left > 0 && budget.spend(summary.size)).then(|| {
                    left -= 1;
                    &original
                })
            });
            if left == before {
                break;
            }
        }
    }
}

/// Inlines each call for which `choose` gives a function. It is told whether the call is in a loop.
fn replace_calls<'a>(
    f: &mut Item<Ssa>,
    budget: &mut Budget<'_, '_>,
    mut choose: impl FnMut(filo_ir::Symbol, bool, &mut Budget<'_, '_>) -> Option<&'a Item<Ssa>>,
) {
    if sites(f).next().is_none() {
        return;
    }
    let (flow, loops, mut blocks) = (f.analysis::<Flow>(), f.analysis::<Loops>(), List::new());
    for index in flow.blocks() {
        let Block { insts, exit, .. } = f.get(flow.ids[index]);
        let mut choose = |op, budget: &mut Budget<'_, '_>| match op {
            Op::Call(name) => choose(name, loops.depth[index] > 0, budget),
            _ => None,
        };
        let (mut block, mut start) = (flow.ids[index], 0);
        for (position, &inst) in insts.iter().enumerate() {
            let Some(callee) = choose(f.field(inst, Inst::OP), budget) else { continue };
            budget.remark(f, inst, || format!("inlined `@{}`", callee.name));
            let (Inst { dest, args, .. }, span) = (f.get(inst), f.span(inst));
            let label = f.at(span).fresh_label("after");
            let after = f.add(Block {
                label,
                params: dest.into_iter().collect(),
                insts: List::new(),
                exit,
            });
            f.set_field(block, Block::INSTS, insts[start..position].into());
            let body = enter(f, block, callee, &args);
            body.iter().for_each(|&block| return_to(f, block, after));
            blocks.push(std::mem::replace(&mut block, after));
            blocks.extend(body);
            start = position + 1;
        }
        f.set_field(block, Block::INSTS, insts[start..].into());
        blocks.push(block);
        if let Some(TailCall { op, args }) = f.get_as(exit)
            && let Some(callee) = choose(op, budget)
        {
            budget.remark(f, exit, || format!("inlined `@{}`", callee.name));
            blocks.extend(enter(f, block, callee, &args));
        }
    }
    f.set_field(f.root(), Function::BLOCKS, blocks);
    // What follows a call that never returns.
    remove_unreachable(f);
}

/// Copies the blocks of `callee`, and makes `block` end in a jump to the first.
fn enter(
    f: &mut Item<Ssa>,
    block: Id<Block>,
    callee: &Item<Ssa>,
    args: &[filo_ir::Local],
) -> Vec<Id<Block>> {
    let Function { params, blocks, .. } = callee.get(callee.root());
    let (mut renaming, label) = (Renaming::default(), f.fresh_label(callee.name));
    params.into_iter().zip(args).for_each(|(param, &arg)| renaming.locals[param] = Some(arg));
    renaming.labels[callee.field(blocks[0], Block::LABEL)] = Some(label);
    let exit = jump(f, label, List::new());
    f.set_field(block, Block::EXIT, exit);
    blocks.into_iter().map(|block| f.import(callee, block, &mut renaming)).collect()
}

/// Makes a block that would leave its function go to `after` with the result.
fn return_to(f: &mut Item<Ssa>, block: Id<Block>, after: Id<Block>) {
    let old = f.field(block, Block::EXIT);
    let span = f.span(old);
    let result = match f.at(span).get(old) {
        Exit::Return { value } => value,
        Exit::TailCall { op, args } => {
            let dest = f.nth(after, Block::PARAMS, 0).map(|result| f.fresh_local_like(result));
            let call = f.add(Inst { dest, op, args });
            append(f, block, [call]);
            dest
        }
        _ => return,
    };
    let label = f.field(after, Block::LABEL);
    let exit = jump(f, label, result.into_iter().collect());
    f.set_field(block, Block::EXIT, exit);
}
