//! Scalar replacement of aggregates and small allocations.
//!
//! ```text
//! p = alloc two
//! q = offset p, one
//! store q, x            =>    cell = copy x
//! y = load q                  y = copy cell
//! free p
//! ```
//!
//! A slot or allocation whose address does not escape, and which is only used at constant offsets,
//! becomes a variable for each of its parts. A struct or array that is loaded, stored or moved whole
//! is packed from those, or taken apart into them.

use std::collections::BTreeMap;

use filo_ir::{Item, List, Local};
use filo_pass::{Cx, FunctionPass, pass};
use filo_ssa::ssa::{Block, Function, Inst};
use filo_ssa::{Op, Ssa, Type, Value};
use indexmap::IndexMap;

use crate::analysis::Aliases;
use crate::code::Code;
use crate::edit::{copy, instructions};
use crate::to_ssa::repair;

/// Keeps memory that is only used at known places in variables.
#[pass(stage = Ssa, scope = function)]
pub struct SplitMemory {
    /// The most variables that one allocation may become.
    #[default(64)]
    parts: u16,
}

/// An allocation that can be split, so far.
#[derive(Default)]
struct Parts {
    /// By offset in bytes.
    types: BTreeMap<i64, Type>,
    variables: BTreeMap<i64, Local>,
    /// Whether it may be copied whole, which is allowed before all of it has been written.
    is_copied: bool,
}

impl FunctionPass for SplitMemory {
    fn run(&self, f: &mut Cx<Self>) {
        if !instructions(f).any(|inst| matches!(f.field(inst, Inst::OP), Op::Alloc | Op::Slot)) {
            return;
        }
        let aliases = f.analysis::<Aliases>();
        let mut chosen = self.choose(f, &aliases);
        if chosen.is_empty() {
            return;
        }
        let blocks = f.field(f.root(), Function::BLOCKS);
        let mut code = Code::new(f, "part");
        for (&root, parts) in &mut chosen {
            for (&offset, &ty) in &parts.types {
                let variable = code.f.fresh_local(code.f.local_name(root).base, ty);
                parts.variables.insert(offset, variable);
                if let Some(scalar) = ty.scalar().filter(|_| parts.is_copied) {
                    code.push(Inst {
                        dest: Some(variable),
                        op: Op::Const(Value::new(scalar, 0)),
                        args: List::new(),
                    });
                }
            }
        }
        let mut insts = code.finish();
        for block in blocks {
            for id in f.field(block, Block::INSTS) {
                let (inst, span) = (f.get(id), f.span(id));
                if inst.dest.is_some_and(|dest| chosen.contains_key(&dest)) {
                    f.remark(id, |f| format!("`{}` became variables", f.show(id)));
                }
                let mut splitter = Splitter {
                    code: Code::new(f.at(span), "part"),
                    aliases: &aliases,
                    chosen: &chosen,
                };
                match splitter.replace(&inst) {
                    Some(()) => insts.extend(splitter.code.finish()),
                    None => insts.push(id),
                }
            }
            f.set_field(block, Block::INSTS, std::mem::take(&mut insts));
        }
        repair(f);
    }
}

impl SplitMemory {
    fn choose(&self, f: &Item<Ssa>, aliases: &Aliases) -> IndexMap<Local, Parts> {
        let mut all = IndexMap::<Local, Option<Parts>>::new();
        for Inst { dest, op, args } in instructions(f).map(|inst| f.get(inst)) {
            let pointers = match (op, dest) {
                (Op::Alloc | Op::Slot, Some(root)) if aliases.is_private(root) => {
                    all.entry(root).or_insert(Some(Parts::default()));
                    continue;
                }
                (Op::Load | Op::Store, _) => &args[..1],
                (Op::Move, _) => &args[..],
                _ => continue,
            };
            for place in pointers
                .iter()
                .map(|&it| aliases.place(f, it))
                .filter(|it| aliases.is_private(it.root))
            {
                let entry = all.entry(place.root).or_insert(Some(Parts::default()));
                // Loading an unwritten scalar is an error, though moving it is not.
                let suits = op != Op::Move || (is_aggregate(place.ty) && is_all_numbers(place.ty));
                let added = entry.as_mut().zip(place.fixed_offset()).filter(|_| suits);
                if added
                    .and_then(|(parts, offset)| parts.add(offset, place.ty, self.parts.into()))
                    .is_none()
                {
                    *entry = None;
                }
            }
        }
        all.into_iter()
            .filter_map(|(root, parts)| Some((root, parts.filter(Parts::is_sound)?)))
            .collect()
    }
}

fn is_aggregate(ty: Type) -> bool {
    matches!(ty, Type::Struct(_) | Type::Array(..))
}

/// Whether every byte is part of a number, so that moving the members moves all the bits.
fn is_all_numbers(ty: Type) -> bool {
    match ty {
        Type::Array(element, _) => filo_ir::deep(|| is_all_numbers(*element)),
        Type::Struct(fields) => {
            fields.iter().all(|&field| filo_ir::deep(|| is_all_numbers(field)))
                && fields.iter().map(|field| field.layout().size).sum::<u64>() == ty.layout().size
        }
        _ => ty.scalar().is_some_and(|scalar| scalar.is_integer() || scalar.is_float()),
    }
}

/// The offset and type of each member of an aggregate.
fn members(ty: Type) -> impl Iterator<Item = (i64, Type)> {
    (0..).map_while(move |index| Some((ty.offset_of(index)? as i64, ty.member(index)?)))
}

impl Parts {
    fn add(&mut self, offset: i64, ty: Type, most: usize) -> Option<()> {
        if is_aggregate(ty) {
            self.is_copied = true;
            let fits = members(ty).nth(most).is_none() && ty.layout().size > 0;
            return fits.then(|| {
                members(ty).try_for_each(|(at, member)| {
                    filo_ir::deep(|| self.add(offset.checked_add(at)?, member, most))
                })
            })?;
        }
        (*self.types.entry(offset).or_insert(ty) == ty && self.types.len() <= most).then_some(())
    }

    fn is_sound(&self) -> bool {
        let ends =
            self.types.iter().map(|(&offset, ty)| offset.saturating_add(ty.layout().size as i64));
        ends.zip(self.types.keys().skip(1)).all(|(end, &next)| end <= next)
            && !(self.is_copied && self.types.values().any(|ty| ty.scalar().is_none()))
    }
}

struct Splitter<'a> {
    code: Code<'a>,
    aliases: &'a Aliases,
    chosen: &'a IndexMap<Local, Parts>,
}

/// Part of an allocation that is being split.
#[derive(Clone, Copy)]
struct Within<'a>(&'a Parts, i64, Type);

impl<'a> Splitter<'a> {
    fn within(&self, pointer: Local) -> Option<Within<'a>> {
        let place = self.aliases.place(self.code.f, pointer);
        Some(Within(self.chosen.get(&place.root)?, place.fixed_offset().unwrap_or(0), place.ty))
    }

    /// Writes what stands for an instruction, unless it stays.
    fn replace(&mut self, Inst { dest, op, args }: &Inst) -> Option<()> {
        match (*op, *dest, &args[..]) {
            (Op::Load, Some(dest), &[from]) => {
                let value = self.read(self.within(from)?);
                self.code.push(copy(dest, value));
            }
            (Op::Store, _, &[to, value]) => self.write(self.within(to)?, value),
            (Op::Move, _, &[to, from]) => {
                let value = match (self.within(from), self.within(to)) {
                    (Some(from), _) => self.read(from),
                    (None, Some(Within(.., ty))) => self.code.value(ty, Op::Load, &[from]),
                    (None, None) => return None,
                };
                match self.within(to) {
                    Some(to) => self.write(to, value),
                    None => self.code.push(Inst {
                        dest: None,
                        op: Op::Store,
                        args: [to, value][..].into(),
                    }),
                }
            }
            (Op::Free, _, &[pointer]) | (_, Some(pointer), _) => _ = self.within(pointer)?,
            _ => return None,
        }
        Some(())
    }

    fn read(&mut self, Within(parts, offset, ty): Within<'_>) -> Local {
        if !is_aggregate(ty) {
            return parts.variables[&offset];
        }
        let each = members(ty)
            .map(|(at, member)| filo_ir::deep(|| self.read(Within(parts, offset + at, member))));
        let values: Vec<_> = each.collect();
        self.code.value(ty, Op::Pack, &values)
    }

    fn write(&mut self, Within(parts, offset, ty): Within<'_>, value: Local) {
        if !is_aggregate(ty) {
            return self.code.push(copy(parts.variables[&offset], value));
        }
        for (index, (at, member)) in (0..).zip(members(ty)) {
            let part = self.code.value(member, Op::Extract(index), &[value]);
            filo_ir::deep(|| self.write(Within(parts, offset + at, member), part));
        }
    }
}
