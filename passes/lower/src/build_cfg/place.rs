//! Where values are kept, and how they get from one place to another.

use filo_ast::core::{Expr, Var};
use filo_ast::{Shape, Type};
use filo_ir::{Id, Local, deep};
use filo_ssa::Op;

use super::Lowering;

/// Where a value is, or should go.
#[derive(Clone, Copy, PartialEq)]
pub enum Place {
    /// The value has no size, or is not wanted.
    Nowhere,
    /// A scalar in this local.
    Local(Local),
    /// Memory, at the address in this local.
    Memory(Local),
}

impl Lowering<'_> {
    pub(super) fn is_empty(&self, ty: Type) -> bool {
        self.definitions.layout(ty).size == 0
    }

    /// Whether values of the type are always in memory.
    pub(super) fn is_aggregate(&self, ty: Type) -> bool {
        self.definitions.scalar(ty).is_none() && !self.is_empty(ty)
    }

    pub(super) fn lower_type(&mut self, ty: Type) -> filo_ssa::Type {
        match self.definitions.scalar(ty) {
            Some(scalar) => scalar.into(),
            None => self.address_type(ty).pointee().expect("an address is a pointer"),
        }
    }

    pub(super) fn address_type(&mut self, ty: Type) -> filo_ssa::Type {
        if let Some(&known) = self.addresses.get(&ty) {
            return known;
        }
        let pointee = deep(|| match self.definitions.shape(ty) {
            Shape::Scalar(scalar) => scalar.into(),
            Shape::Unit => filo_ssa::Type::structure([]),
            Shape::Array(array) => self.lower_type(array.element).array(array.length as u32),
            Shape::Struct(structure) => filo_ssa::Type::structure(
                structure.fields.values().map(|field| self.lower_type(field.ty)),
            ),
        });
        *self.addresses.entry(ty).or_insert(pointee.pointer())
    }

    /// New room for a value.
    pub(super) fn fresh_place(&mut self, hint: &str, ty: Type) -> Place {
        match self.definitions.scalar(ty) {
            Some(scalar) => Place::Local(self.cfg.fresh_local(hint, scalar.into())),
            None if self.is_empty(ty) => Place::Nowhere,
            None => self.fresh_slot(hint, ty),
        }
    }

    pub(super) fn fresh_slot(&mut self, hint: &str, ty: Type) -> Place {
        let address = self.address_type(ty);
        Place::Memory(self.compute(hint, address, Op::Slot, &[]))
    }

    /// Evaluates an expression, and says where its value is. A variable or a part of one stays
    /// where it is, so it must be read before anything can change it.
    pub(super) fn locate(&mut self, id: Id<Expr>) -> Place {
        let item = self.item;
        match item.get(id) {
            Expr::Var(variable) => self.variables[variable],
            Expr::Borrow(place) => self.locate(place),
            Expr::Field { name, base } => {
                let structure = deep(|| self.locate(base));
                self.at(id).field(structure, item.note(base), name)
            }
            Expr::Element { base, index } => {
                let (array, index) = (deep(|| self.locate(base)), self.scalar(index));
                self.at(id).element(array, index, item.note(id))
            }
            form => {
                let place = self.fresh_place(hint(&form), self.item.note(id));
                self.lower(id, place);
                place
            }
        }
    }

    /// As [`locate`](Self::locate), but the value lasts until all of `scope` has been evaluated.
    pub(super) fn hold(&mut self, id: Id<Expr>, scope: Id<Expr>) -> Place {
        let mut root = id;
        while let Expr::Field { base, .. } | Expr::Element { base, .. } = self.item.get(root) {
            root = base;
        }
        let (place, ty) = (self.locate(id), self.item.note(id));
        let may_change = self
            .item
            .get_as(root)
            .is_some_and(|Var(variable)| self.changes.may_change(variable, scope.key()));
        let needs_load = matches!(place, Place::Memory(_)) && !self.is_aggregate(ty);
        if !may_change && !needs_load {
            return place;
        }
        let copy = self.fresh_place(if needs_load { "load" } else { "copy" }, ty);
        self.transfer(place, copy);
        copy
    }

    /// Evaluates a scalar that is used at once.
    pub(super) fn scalar(&mut self, id: Id<Expr>) -> Local {
        self.operand(id, id)
    }

    /// Evaluates a scalar that is used when the rest of `scope` has been evaluated.
    pub(super) fn operand(&mut self, id: Id<Expr>, scope: Id<Expr>) -> Local {
        match self.hold(id, scope) {
            Place::Local(local) => local,
            Place::Memory(_) | Place::Nowhere => unreachable!("a scalar is held in a local"),
        }
    }

    pub(super) fn transfer(&mut self, from: Place, to: Place) {
        match (from, to) {
            (Place::Nowhere, _) | (_, Place::Nowhere) => {}
            (Place::Local(value), Place::Local(to)) => self.emit(Some(to), Op::Copy, &[value]),
            (Place::Local(value), Place::Memory(to)) => self.emit(None, Op::Store, &[to, value]),
            (Place::Memory(from), Place::Local(to)) => self.emit(Some(to), Op::Load, &[from]),
            (Place::Memory(from), Place::Memory(to)) => self.emit(None, Op::Move, &[to, from]),
        }
    }

    /// Appends the instruction that computes the scalar `id`, and sends its result to `to`.
    pub(super) fn produce(&mut self, id: Id<Expr>, op: Op, args: &[Local], to: Place) {
        self.at(id);
        if let Place::Local(dest) = to {
            return self.emit(Some(dest), op, args);
        }
        let ty = self.lower_type(self.item.note(id));
        let value = self.compute(hint(&self.item.get(id)), ty, op, args);
        self.transfer(Place::Local(value), to);
    }
}

/// A name for the value of an expression.
fn hint(form: &Expr) -> &'static str {
    match form {
        Expr::Literal(_) => "const",
        Expr::Unary { op, .. } => op.primitive(filo_ssa::Scalar::I64).name(),
        Expr::Binary { op, .. } => op.primitive(filo_ssa::Scalar::I64).name(),
        Expr::Call { .. } => "call",
        _ => "value",
    }
}
