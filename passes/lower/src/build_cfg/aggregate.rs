//! The parts of structs and arrays, and building them in place.

use filo_ast::Type;
use filo_ast::core::{Expr, Init};
use filo_ir::{Id, Local, Symbol};
use filo_ssa::{Binary, Op, Value};

use super::{Lowering, Place};

impl Lowering<'_> {
    /// A field of the struct of type `ty` that is at `place`.
    pub(super) fn field(&mut self, place: Place, ty: Type, name: Symbol) -> Place {
        let fields = &self.definitions.structure(ty).expect("only a struct has fields").fields;
        let (index, _, field) = fields.get_full(&name).expect("the kernel has found the field");
        self.part(place, &name, field.ty, Op::Field(index as u32), None)
    }

    /// An element, of type `ty`, of the array that is at `place`.
    pub(super) fn element(&mut self, place: Place, index: Local, ty: Type) -> Place {
        if place == Place::Nowhere && !self.is_empty(ty) {
            // The array has no elements, so the check of the index has trapped.
            return self.fresh_slot("element", ty);
        }
        self.part(place, "element", ty, Op::Element, Some(index))
    }

    fn part(&mut self, whole: Place, hint: &str, ty: Type, op: Op, index: Option<Local>) -> Place {
        match whole {
            Place::Memory(address) if !self.is_empty(ty) => {
                let args: filo_ir::List<_> = std::iter::once(address).chain(index).collect();
                let pointer = self.address_type(ty);
                Place::Memory(self.compute(hint, pointer, op, &args))
            }
            _ => Place::Nowhere,
        }
    }

    fn number(&mut self, hint: &str, number: u64) -> Local {
        self.compute(hint, filo_ssa::Type::I64, Op::Const(Value::from(number as i64)), &[])
    }

    pub(super) fn record(&mut self, id: Id<Expr>, inits: &[Id<Init>], to: Place) {
        for Init { name, value } in inits.iter().map(|&init| self.item.get(init)) {
            let field = self.field(to, self.item.note(id), name);
            self.lower(value, field);
        }
    }

    pub(super) fn array(&mut self, elements: &[Id<Expr>], to: Place) {
        for (index, &value) in (0..).zip(elements) {
            let index = self.number("index", index);
            let element = self.part(to, "element", self.item.note(value), Op::Element, Some(index));
            self.lower(value, element);
        }
    }

    /// Fills an array by a loop, so that the code does not grow with its length.
    pub(super) fn repeat(&mut self, id: Id<Expr>, value: Id<Expr>, to: Place) {
        let array = self.definitions.array(self.item.note(id)).expect("`Repeat` makes an array");
        let value = self.hold(value, value);
        if to == Place::Nowhere || !self.cfg.is_open() {
            return;
        }
        let (index, one, length) = (
            self.at(id).number("index", 0),
            self.number("const", 1),
            self.number("length", array.length),
        );
        let (fill, filled) = (self.cfg.fresh_label("fill"), self.cfg.fresh_label("filled"));
        self.cfg.label(fill);
        let element = self.element(to, index, array.element);
        self.transfer(value, element);
        self.emit(Some(index), Op::Binary(Binary::Add), &[index, one]);
        let more =
            self.compute("more", filo_ssa::Type::BOOL, Op::Binary(Binary::Lt), &[index, length]);
        self.cfg.branch(more, fill, filled);
        self.cfg.label(filled);
    }
}
