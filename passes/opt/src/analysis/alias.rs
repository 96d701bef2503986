//! Which addresses may be the same.
//!
//! An address is taken apart into a base, at most one variable index, and a constant number of
//! bytes. It also has a root, the pointer that it was first derived from. As in Bril, a program may
//! not reach one allocation from another's address.

use filo_ir::{Analysis, Item, Local, LocalMap};
use filo_ssa::ssa::{Block, Function, Inst};
use filo_ssa::{Effect, Flow, Op, Ssa, Type};

use super::Definitions;

/// A value of some type in memory. Equal places are the same memory.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Place {
    pub root: Local,
    base: Local,
    /// A local, and the bytes that each of its units stands for.
    index: Option<(Local, i64)>,
    offset: i64,
    pub ty: Type,
}

impl Place {
    /// How many bytes it is from its root, if that is constant.
    pub fn fixed_offset(&self) -> Option<i64> {
        (self.base == self.root && self.index.is_none()).then_some(self.offset)
    }
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Origin {
    #[default]
    Unknown,
    /// It was there before the function was called.
    Argument,
    /// The function allocated it, and something else may hold its address.
    Escaped,
    /// The function allocated it, and only uses it directly.
    Private,
}

pub struct Aliases {
    derived: LocalMap<Option<Place>>,
    origins: LocalMap<Origin>,
}

impl Aliases {
    /// What a pointer points at.
    pub fn place(&self, f: &Item<Ssa>, pointer: Local) -> Place {
        self.derived[pointer].unwrap_or_else(|| {
            let ty = f.local_note(pointer).pointee().unwrap_or(Type::I64);
            Place { root: pointer, base: pointer, index: None, offset: 0, ty }
        })
    }

    pub fn is_private(&self, root: Local) -> bool {
        self.origins[root] == Origin::Private
    }

    fn may_share_root(&self, a: Local, b: Local) -> bool {
        use Origin::*;
        let origins = (self.origins[a], self.origins[b]);
        a == b
            || matches!(
                origins,
                (Unknown, Unknown | Argument | Escaped)
                    | (Argument | Escaped, Unknown)
                    | (Argument, Argument)
            )
    }

    pub fn may_overlap(&self, a: &Place, b: &Place) -> bool {
        if (a.base, a.index) == (b.base, b.index) {
            let gap = b.offset.wrapping_sub(a.offset);
            return gap.unsigned_abs() < if gap < 0 { b.ty } else { a.ty }.layout().size;
        }
        self.may_share_root(a.root, b.root)
    }

    /// Whether an instruction may change or free a place.
    pub fn may_write(&self, f: &Item<Ssa>, Inst { op, args, .. }: &Inst, place: &Place) -> bool {
        match op {
            Op::Store | Op::Move => self.may_overlap(&self.place(f, args[0]), place),
            Op::Free => self.may_share_root(self.place(f, args[0]).root, place.root),
            _ => is_opaque(*op) && !self.is_private(place.root),
        }
    }

    /// Whether an instruction may read a place.
    pub fn may_read(&self, f: &Item<Ssa>, Inst { op, args, .. }: &Inst, place: &Place) -> bool {
        match op {
            Op::Load => self.may_overlap(&self.place(f, args[0]), place),
            Op::Move => self.may_overlap(&self.place(f, args[1]), place),
            _ => is_opaque(*op) && !self.is_private(place.root),
        }
    }

    /// Whether an instruction may read any of the allocation that a root points into.
    pub fn may_read_within(
        &self,
        f: &Item<Ssa>,
        Inst { op, args, .. }: &Inst,
        root: Local,
    ) -> bool {
        match (op, &args[..]) {
            (Op::Load, &[from]) | (Op::Move, &[_, from]) => {
                self.may_share_root(self.place(f, from).root, root)
            }
            _ => is_opaque(*op) && !self.is_private(root),
        }
    }

    /// Whether an operation can change memory at all.
    pub fn writes(op: Op) -> bool {
        matches!(op, Op::Store | Op::Move | Op::Free) || is_opaque(op)
    }

    fn derive(&self, f: &Item<Ssa>, definitions: &Definitions, inst: &Inst) -> Option<Place> {
        let (&pointer, ty) = (inst.args.first()?, f.local_note(inst.dest?).pointee()?);
        let from = Place { ty, ..self.place(f, pointer) };
        let (index, units) = match inst.op {
            Op::Copy => return Some(from),
            Op::Field(member) => {
                let bytes = f.local_note(pointer).pointee()?.offset_of(member)? as i64;
                return Some(Place { offset: from.offset.wrapping_add(bytes), ..from });
            }
            Op::Offset | Op::Element => definitions.displaced(f, inst.args[1]),
            _ => return None,
        };
        let (index, units) = match definitions.integer(index) {
            Some(constant) => (None, units.wrapping_add(constant as i64)),
            None => (Some(index), units),
        };
        let size = ty.layout().size as i64;
        let from = match index {
            Some(_) if from.index.is_some() => Place { base: pointer, offset: 0, ..from },
            _ => from,
        };
        let offset = from.offset.wrapping_add(units.wrapping_mul(size));
        Some(Place { index: index.map(|local| (local, size)).or(from.index), offset, ..from })
    }
}

/// Whether an operation may use any memory whose address has escaped.
fn is_opaque(op: Op) -> bool {
    matches!(op, Op::Call(_) | Op::CallIndirect | Op::Runtime(_) | Op::Custom(_))
        && matches!(op.effect(), Effect::Observes | Effect::Acts)
}

impl Analysis for Aliases {
    type Stage = Ssa;

    fn compute(f: &Item<Ssa>) -> Self {
        let (flow, definitions) = (f.analysis::<Flow>(), f.analysis::<Definitions>());
        let mut this = Self { derived: LocalMap::default(), origins: LocalMap::default() };
        f.each(f.root(), Function::PARAMS).for_each(|param| this.origins[param] = Origin::Argument);
        let escape = |this: &mut Self, local: Local| {
            let root = this.derived[local].map_or(local, |place| place.root);
            if this.is_private(root) {
                this.origins[root] = Origin::Escaped;
            }
        };
        for &block in &flow.order {
            for inst in f.each(flow.ids[block], Block::INSTS).map(|inst| f.get(inst)) {
                match (inst.op, inst.dest) {
                    (Op::Alloc | Op::Slot, Some(dest)) => this.origins[dest] = Origin::Private,
                    (Op::Load | Op::Move | Op::Free, _) => {}
                    (Op::Store, _) => escape(&mut this, inst.args[1]),
                    (Op::Copy | Op::Offset | Op::Field(_) | Op::Element, Some(dest))
                        if let Some(place) = this.derive(f, &definitions, &inst) =>
                    {
                        this.derived[dest] = Some(place);
                    }
                    _ => inst.args.iter().for_each(|&arg| escape(&mut this, arg)),
                }
            }
            f.for_each_use(f.field(flow.ids[block], Block::EXIT), |local| escape(&mut this, local));
        }
        this
    }
}
