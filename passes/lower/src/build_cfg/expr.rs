//! One case for each form, and those for variables and calls.

use filo_ast::core::Expr;
use filo_ast::{DefId, Mode, Scalar};
use filo_ir::{Id, List, Local, Symbol, deep};
use filo_ssa::{Op, cfg};

use super::{Lowering, Place};

impl Lowering<'_> {
    /// Evaluates an expression into `to`. A scalar is written last, so the expression may read
    /// `to`. A struct or an array is written part by part, so there it must not.
    pub(super) fn lower(&mut self, id: Id<Expr>, to: Place) {
        if self.cfg.is_open() {
            deep(|| self.at(id).form(id, to));
        }
    }

    fn form(&mut self, id: Id<Expr>, to: Place) {
        match self.item.get(id) {
            Expr::Unit => {}
            Expr::Literal(value) => self.produce(id, Op::Const(value), &[], to),
            Expr::Var(_) | Expr::Field { .. } | Expr::Element { .. } | Expr::Borrow(_) => {
                let from = self.locate(id);
                self.transfer(from, to);
            }
            Expr::Unary { op, operand } => {
                let (op, operand) = (op.primitive(self.scalar_type(operand)), self.scalar(operand));
                self.produce(id, Op::Unary(op), &[operand], to);
            }
            Expr::Binary { op, left, right } => {
                let operands = [self.operand(left, right), self.scalar(right)];
                self.produce(id, Op::Binary(op.primitive(self.scalar_type(left))), &operands, to);
            }
            Expr::Convert(value) => {
                let value = self.scalar(value);
                self.produce(id, Op::Convert, &[value], to);
            }
            Expr::Call { function, arguments } => self.call(id, function, &arguments, to),

            Expr::Array(elements) => self.array(&elements, to),
            Expr::Repeat(value) => self.repeat(id, value, to),
            Expr::Record(inits) => self.record(id, &inits, to),

            Expr::Block { statements, value } => {
                for statement in statements {
                    match self.item.get(statement) {
                        Expr::Let { mode, name, value } => {
                            self.at(statement).bind(mode, name, value, id)
                        }
                        _ => self.lower(statement, Place::Nowhere),
                    }
                }
                value.into_iter().for_each(|value| self.lower(value, to));
            }
            Expr::Let { .. } => unreachable!("a `Let` is a statement of a block"),
            Expr::Assign { place, value } => self.assign(place, value),

            Expr::If { condition, then, otherwise } => self.branch(condition, then, otherwise, to),
            Expr::Loop(body) => self.endless_loop(body, to),
            Expr::Break(value) => self.leave_loop(value),
            Expr::Continue => self.repeat_loop(),
            Expr::Return(value) => self.leave_function(value),
            Expr::Trap(message) => self.cfg.exit(cfg::Trap { message }),

            Expr::Write(value) => {
                let value = self.scalar(value);
                self.emit(None, Op::Write, &[value]);
            }
            Expr::WriteText(text) => self.emit(None, Op::WriteText(Symbol::new(&text)), &[]),
        }
    }

    fn scalar_type(&self, id: Id<Expr>) -> Scalar {
        self.definitions.scalar(self.item.note(id)).expect("an operand is a scalar")
    }

    /// Gives a variable its place for the rest of `block`.
    fn bind(&mut self, mode: Mode, variable: Local, value: Id<Expr>, block: Id<Expr>) {
        let (name, ty) = (self.item.local_name(variable).base, self.item.local_note(variable));
        let is_place = matches!(
            self.item.get(value),
            Expr::Var(_) | Expr::Field { .. } | Expr::Element { .. }
        );
        self.variables[variable] = match mode {
            Mode::Inout => self.locate(value),
            Mode::Let if is_place && self.is_aggregate(ty) => self.hold(value, block),
            _ => {
                let needs_address = self.changes.is_borrowed(variable) && !self.is_empty(ty);
                let place = if needs_address {
                    self.fresh_slot(&name, ty)
                } else {
                    self.fresh_place(&name, ty)
                };
                self.lower(value, place);
                place
            }
        };
    }

    fn assign(&mut self, place: Id<Expr>, value: Id<Expr>) {
        let to = self.locate(place);
        if self.is_aggregate(self.item.note(value)) {
            // The old value must stay whole until the new one is, as in `p = P { a: p.b, b: p.a }`.
            let from = self.locate(value);
            self.transfer(from, to);
        } else {
            self.lower(value, to);
        }
    }

    fn call(&mut self, id: Id<Expr>, function: DefId, arguments: &[Id<Expr>], to: Place) {
        let ty = self.item.note(id);
        let result = match to {
            _ if !self.is_aggregate(ty) => Place::Nowhere,
            Place::Nowhere => self.fresh_slot("unused", ty),
            _ => to,
        };
        let arguments = arguments.iter().map(|&argument| match self.item.get(argument) {
            Expr::Borrow(place) => self.locate(place),
            _ => self.hold(argument, id),
        });
        let args = std::iter::once(result).chain(arguments).filter_map(|place| match place {
            Place::Local(local) | Place::Memory(local) => Some(local),
            Place::Nowhere => None,
        });
        let args: List<_> = args.collect();
        match self.definitions.scalar(ty) {
            Some(_) => self.produce(id, Op::Call(function.0), &args, to),
            None => self.at(id).emit(None, Op::Call(function.0), &args),
        }
    }
}
