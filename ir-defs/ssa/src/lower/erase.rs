//! Giving every local the type that its own lowers to.

use filo_ir::{Item, Local};
use rustc_hash::FxHashMap;

use crate::{Cfg, Type, cfg};

/// Remembers what each type lowers to, as most are met many times.
#[derive(Default)]
pub struct Eraser(FxHashMap<Type, Type>);

impl Eraser {
    /// A type in `f` that is, or mentions, an opaque one.
    pub fn first_opaque(&mut self, f: &Item<Cfg>) -> Option<Type> {
        let result = f.field(f.root(), cfg::Function::RESULT);
        let mut types = bindings(f).map(|local| f.local_note(local)).chain(result);
        types.find(|&ty| ty.scalar().is_none() && self.lowered(ty) != ty)
    }

    pub fn erase(&mut self, f: &mut Item<Cfg>) {
        let mut locals: Vec<_> = bindings(f).collect();
        // In Cfg, a local may be read and never assigned.
        f.for_each_use(f.root(), |local| locals.push(local));
        for local in locals {
            let ty = f.local_note(local);
            if ty.scalar().is_none() && self.lowered(ty) != ty {
                f.set_local_note(local, self.lowered(ty));
            }
        }
        let result = f.field(f.root(), cfg::Function::RESULT).map(|ty| self.lowered(ty));
        f.set_field(f.root(), cfg::Function::RESULT, result);
    }

    fn lowered(&mut self, ty: Type) -> Type {
        *self.0.entry(ty).or_insert_with(|| ty.lowered())
    }
}

fn bindings(f: &Item<Cfg>) -> impl Iterator<Item = Local> {
    let in_blocks = f.each(f.root(), cfg::Function::BLOCKS).flat_map(|block| {
        let insts = f.each(block, cfg::Block::INSTS);
        let dests = insts.filter_map(|inst| f.field(inst, cfg::Inst::DEST));
        f.each(block, cfg::Block::PARAMS).chain(dests)
    });
    f.each(f.root(), cfg::Function::PARAMS).chain(in_blocks)
}
