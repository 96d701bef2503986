//! Putting the body of a function in the place of an instruction.
//!
//! The body's first block joins what stands before the instruction, and its last, which returns,
//! joins what stands after. So no edge changes, and a function in SSA form stays so.

use filo_ir::{Diagnostic, Id, Item, Label, List, Local, Renaming, Sort, Span};

use crate::cfg::{Block, Edge, Exit, Function, Inst, Return};
use crate::{Cfg, Op};

/// Replaces each instruction for which `body_of` gives a function.
pub fn expand(
    f: &mut Item<Cfg>,
    mut body_of: impl FnMut(&Item<Cfg>, Id<Inst>) -> Result<Option<Item<Cfg>>, Diagnostic>,
) -> Result<(), Diagnostic> {
    let mut blocks = List::new();
    for block in f.field(f.root(), Function::BLOCKS) {
        let Block { label, params, insts, exit } = f.get(block);
        let span = f.span(block);
        let mut open = OpenBlock { label, params, insts: List::new(), span };
        for inst in insts {
            match body_of(f, inst)? {
                Some(body) => splice(f, inst, &body, &mut open, &mut blocks),
                None => open.insts.push(inst),
            }
        }
        blocks.push(open.close(f, exit));
    }
    f.set_field(f.root(), Function::BLOCKS, blocks);
    Ok(())
}

/// A block that is waiting for its exit.
struct OpenBlock {
    label: Label,
    params: List<Local>,
    insts: List<Id<Inst>>,
    span: Span,
}

impl OpenBlock {
    fn close(&mut self, f: &mut Item<Cfg>, exit: Id<Exit>) -> Id<Block> {
        let (params, insts) = (std::mem::take(&mut self.params), std::mem::take(&mut self.insts));
        f.at(self.span).add(Block { label: self.label, params, insts, exit })
    }
}

fn splice(
    f: &mut Item<Cfg>,
    site: Id<Inst>,
    body: &Item<Cfg>,
    open: &mut OpenBlock,
    closed: &mut List<Id<Block>>,
) {
    let (Inst { dest, args, .. }, span) = (f.get(site), f.span(site));
    let copy = |f: &mut Item<Cfg>, dest, source| {
        f.at(span).add(Inst { dest: Some(dest), op: Op::Copy, args: [source][..].into() })
    };
    let mut renaming = Renaming::default();
    for (param, arg) in body.each(body.root(), Function::PARAMS).zip(args) {
        let mut insts = body.descendants::<Inst>(body.root());
        let is_assigned = insts.any(|inst| body.field(inst, Inst::DEST) == Some(param));
        let local = if is_assigned { f.fresh_local_like(arg) } else { arg };
        open.insts.extend(is_assigned.then(|| copy(f, local, arg)));
        renaming.locals[param] = Some(local);
    }
    for (position, block) in body.each(body.root(), Function::BLOCKS).enumerate() {
        let block = f.import(body, block, &mut renaming);
        place::<Inst>(f, block, span);
        place::<Exit>(f, block, span);
        place::<Edge>(f, block, span);
        let Block { label, params, insts, exit } = f.get(block);
        match position {
            0 => open.insts.extend(insts),
            _ => *open = OpenBlock { label, params, insts, span },
        }
        if let Some(Return { value }) = f.get_as(exit) {
            return open.insts.extend(dest.zip(value).map(|(dest, value)| copy(f, dest, value)));
        }
        closed.push(open.close(f, exit));
    }
    open.label = f.fresh_label("%dead");
}

fn place<N: Sort<Stage = Cfg>>(f: &mut Item<Cfg>, block: Id<Block>, span: Span) {
    let nodes: List<_> = f.descendants::<N>(block).collect();
    nodes.into_iter().for_each(|node| f.set_span(node, span));
}
