//! Tail-recursion elimination.
//!
//! ```text
//! @factorial(n) {                 @factorial(n.1) {
//!   …                               jump .again(n.1, one)
//!   return one                    .again(n, total):
//!   …                       =>      …
//!   r = call @factorial m           return (mul total, one)
//!   p = mul n, r                    …
//!   return p                        jump .again(m, mul total, n)
//! ```
//!
//! One operation that is associative and commutative may stand between the call and the return, and
//! so may any pure instruction that does not read the result. A function with a `slot` is left
//! alone, as each of its calls has its own.

use filo_ir::{Id, Item, List, Local};
use filo_pass::{Cx, FunctionPass, pass};
use filo_ssa::ssa::{Block, Exit, Function, Inst, Jump, Return, TailCall};
use filo_ssa::{Binary, Effect, Op, Ssa};

use crate::blocks::jump;
use crate::code::Code;
use crate::edit::{exit_of, instructions};

/// Turns a function's last call of itself into a loop.
#[pass(stage = Ssa, scope = function, builds(Jump, Return))]
pub struct TailRecursion {
    /// Whether to gather a sum, a product or the like on the way down.
    #[default(true)]
    accumulate: bool,
}

/// A block that ends in a call of its own function.
struct Recursion {
    block: Id<Block>,
    /// Its other instructions.
    insts: List<Id<Inst>>,
    args: List<Local>,
    /// What is done to the result.
    combined: Option<(Binary, Local)>,
}

impl FunctionPass for TailRecursion {
    fn run(&self, f: &mut Cx<Self>) {
        let Function { params, result, blocks, .. } = f.get(f.root());
        let mut found: Vec<_> = blocks.iter().filter_map(|&block| recursion(f, block)).collect();
        // Another tail call could not pass through the accumulator.
        let calls_on = |(_, call): (_, TailCall)| call.op != Op::Call(f.name);
        let may_accumulate =
            self.accumulate && !found.is_empty() && !f.find(f.root()).any(calls_on);
        let op =
            found.iter().find_map(|it| it.combined).map(|(op, _)| op).filter(|_| may_accumulate);
        found.retain(|it| it.combined.is_none_or(|(other, _)| Some(other) == op));
        if found.is_empty() || instructions(f).any(|inst| f.field(inst, Inst::OP) == Op::Slot) {
            return;
        }

        let (root, again) = (f.root(), f.fresh_label("again"));
        let (entry, outer) = (
            f.field(blocks[0], Block::LABEL),
            params.iter().map(|&it| f.fresh_local_like(it)).collect::<List<_>>(),
        );
        let total = op.zip(result).map(|(op, ty)| (op, f.fresh_local("total", ty)));
        f.set_field(blocks[0], Block::LABEL, again);
        f.set_field(
            blocks[0],
            Block::PARAMS,
            params.into_iter().chain(total.map(|it| it.1)).collect(),
        );
        for Recursion { block, insts, mut args, combined } in found {
            f.remark(f.field(block, Block::EXIT), |_| "this recursion became a loop".into());
            f.set_field(block, Block::INSTS, insts);
            let mut code = Code::new(f, "total");
            args.extend(
                total.map(|(op, total)| combined.map_or(total, |(_, x)| code.binary(op, total, x))),
            );
            code.append_to(block);
            let exit = jump(f, again, args);
            f.set_field(block, Block::EXIT, exit);
        }
        for &block in &blocks {
            if let (Some((op, total)), Exit::Return { value: Some(value) }) =
                (total, exit_of(f, block))
            {
                let (exit, mut code) = (f.field(block, Block::EXIT), Code::new(f, "total"));
                let value = Some(code.binary(op, total, value));
                code.append_to(block);
                f.set(exit, Return { value });
            }
        }

        let mut code = Code::new(f, "total");
        let start = op
            .zip(result.and_then(|ty| ty.scalar()))
            .map(|(op, ty)| code.integer(ty, identity(op).unwrap_or(0)));
        let insts = code.finish();
        let exit = jump(f, again, outer.iter().copied().chain(start).collect());
        let first = f.add(Block { label: entry, params: List::new(), insts, exit });
        f.set_field(root, Function::PARAMS, outer);
        f.set_field(root, Function::BLOCKS, std::iter::once(first).chain(blocks).collect());
    }
}

/// The operand that changes nothing, for the operations that can be done in any order.
fn identity(op: Binary) -> Option<i128> {
    match op {
        Binary::Add | Binary::Or | Binary::Xor => Some(0),
        Binary::Mul => Some(1),
        Binary::And => Some(-1),
        _ => None,
    }
}

fn recursion(f: &Item<Ssa>, block: Id<Block>) -> Option<Recursion> {
    let (mut insts, own) = (f.field(block, Block::INSTS), Op::Call(f.name));
    let returned = match exit_of(f, block) {
        Exit::TailCall { op, args } if op == own => {
            return Some(Recursion { block, insts, args, combined: None });
        }
        Exit::Return { value } => value,
        _ => return None,
    };
    let last = insts.iter().rposition(|&inst| f.field(inst, Inst::OP).effect() != Effect::Pure)?;
    let Inst { dest: result, args, .. } =
        Some(f.get(insts.remove(last))).filter(|call| call.op == own)?;
    let reads = |inst: &Id<Inst>| f.each(*inst, Inst::ARGS).any(|arg| Some(arg) == result);
    let mut combined = None;
    if let Some(position) = insts.iter().position(reads) {
        let Inst { dest, op: Op::Binary(op), args } = f.get(insts.remove(position)) else {
            return None;
        };
        let other = args.into_iter().find(|&arg| Some(arg) != result)?;
        let is_read = |inst: &Id<Inst>| f.each(*inst, Inst::ARGS).any(|arg| Some(arg) == dest);
        if dest != returned
            || identity(op).is_none()
            || insts.iter().any(|inst| reads(inst) || is_read(inst))
        {
            return None;
        }
        combined = Some((op, other));
    }
    (combined.is_some() || result == returned).then_some(Recursion { block, insts, args, combined })
}
