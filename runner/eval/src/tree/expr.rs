//! What each form does.

use std::io::Write;
use std::ops::ControlFlow;

use filo_ast::typed::{Expr, Hole, Init, Let, Part};
use filo_ast::{ArrayType, BinaryOp, Scalar, Type, Value, trap};
use filo_ir::{Id, List, Local, Symbol};

use super::{Address, Exit, Flow, Machine};
use crate::Stop;

/// Where `()` is. It has no bytes, so any address will do.
const UNIT: Address = 0;

impl Machine<'_, '_> {
    pub(super) fn form(&mut self, id: Id<Expr>) -> Flow {
        let item = self.frame.function;
        match item.get(id) {
            Expr::Unit => Ok(UNIT),
            Expr::Literal(value) => self.stack.push(value),
            Expr::Var(local) => Ok(*self.variable(local)),
            Expr::Global(name) => {
                let (ty, constant) =
                    self.definitions.constant(name).expect("the constant is defined");
                let address = self.stack.reserve(self.size(ty))?;
                self.write_constant(address, constant, ty);
                Ok(address)
            }

            Expr::Unary { op, operand } => {
                self.scalar(operand).and_then(|value| self.stack.push(op.apply(value)))
            }
            Expr::Binary { op, left, right } => {
                let left = self.scalar(left)?;
                self.operate(id, left, op, right).and_then(|result| self.stack.push(result))
            }
            Expr::And { left, right } => {
                if self.is_true(left)? {
                    self.push(right)
                } else {
                    self.stack.push(false)
                }
            }
            Expr::Or { left, right } => {
                if self.is_true(left)? {
                    self.stack.push(true)
                } else {
                    self.push(right)
                }
            }
            Expr::Equal { left, right } => {
                let (a, b) = (self.push(left)?, self.push(right)?);
                self.stack.push(self.are_equal(a, b, item.note(left)))
            }
            Expr::Convert(value) => {
                let value = filo_ssa::convert(self.scalar(value)?, self.scalar_type(id));
                self.stack.push(value)
            }
            Expr::Retype(value) => self.push(value),
            Expr::Call { function, arguments } => self.call(function, &arguments),

            Expr::Borrow(place) => self.locate(place),
            Expr::Field { name, base } => {
                Ok(self.locate(base)? + self.offset(item.note(base), name))
            }
            Expr::Index { base, index } | Expr::Element { base, index } => {
                let (array, index) = (self.locate(base)?, self.scalar(index)?.as_integer());
                let ArrayType { element, length } = self.array_type(base);
                if !(0..length.into()).contains(&index) {
                    return Err(self.trap(id, trap::INDEX_OUT_OF_RANGE));
                }
                Ok(array + index as usize * self.size(element))
            }
            Expr::Length(array) => {
                self.run(array).and_then(|_| self.stack.push(self.array_type(array).length as i64))
            }
            Expr::Array(elements) => {
                let array = self.stack.top();
                elements
                    .into_iter()
                    .try_for_each(|element| self.push(element).map(drop))
                    .and(Ok(array))
            }
            Expr::Repeat(value) => self.repeat(value, item.note(id)),
            Expr::Record(inits) => self.record(&inits, item.note(id)),

            Expr::Block { statements, value } => self.block(&statements, value),
            Expr::Let { name, value, .. } => {
                *self.variable(name) = self.bound_value(value)?;
                Ok(UNIT)
            }
            Expr::Assign { place, value } => {
                let (to, from) = (self.locate(place)?, self.locate(value)?);
                self.stack.copy(from, to, self.size(item.note(place)));
                Ok(UNIT)
            }
            Expr::Update { op, place, value } => {
                let address = self.locate(place)?;
                let result =
                    self.operate(id, self.stack.read(address, self.scalar_type(place)), op, value)?;
                self.stack.write(address, result);
                Ok(UNIT)
            }

            Expr::If { condition, then, otherwise } => {
                let arm = if self.is_true(condition)? { Some(then) } else { otherwise };
                self.push_any(arm)
            }
            Expr::Loop(body) => self.while_loop(None, body),
            Expr::While { condition, body } => self.while_loop(Some(condition), body),
            Expr::ForRange { name, inclusive, start, end, body } => {
                self.for_range(name, [start, end], inclusive, body)
            }
            Expr::ForEach { name, array, body } => self.for_each(name, array, body),
            Expr::Break(value) => Err(Exit::Break(self.push_any(value)?)),
            Expr::Continue => Err(Exit::Continue),
            Expr::Return(value) => Err(Exit::Return(self.push_any(value)?)),
            Expr::Assert(condition) => {
                if self.is_true(condition)? {
                    Ok(UNIT)
                } else {
                    Err(self.trap(id, trap::ASSERTION_FAILED))
                }
            }
            Expr::Trap(message) => Err(self.trap(id, &message)),

            Expr::Print(parts) => self.print(&parts).and(Ok(UNIT)),
            Expr::Show(value) => {
                self.locate(value).and_then(|at| self.show(at, item.note(value))).and(Ok(UNIT))
            }
            Expr::Write(value) => self
                .locate(value)
                .and_then(|at| self.interpolate(at, item.note(value)))
                .and(Ok(UNIT)),
            Expr::WriteText(text) => Ok(self.output.write_all(text.as_bytes()).and(Ok(UNIT))?),
        }
    }

    fn trap(&self, id: Id<Expr>, message: &str) -> Exit {
        Stop::trap(message, self.frame.function.span(id)).into()
    }

    fn scalar_type(&self, id: Id<Expr>) -> Scalar {
        self.definitions.scalar(self.frame.function.note(id)).expect("the operand is a scalar")
    }

    fn array_type(&self, id: Id<Expr>) -> ArrayType {
        self.definitions.array(self.frame.function.note(id)).expect("the operand is an array")
    }

    fn offset(&self, ty: Type, field: Symbol) -> usize {
        self.definitions.member(ty, field).expect("the struct has the field").offset as usize
    }

    fn scalar(&mut self, id: Id<Expr>) -> Flow<Value> {
        let (top, address) = (self.stack.top(), self.locate(id)?);
        let value = self.stack.read(address, self.scalar_type(id));
        self.stack.pop_to(top);
        Ok(value)
    }

    fn is_true(&mut self, id: Id<Expr>) -> Flow<bool> {
        self.scalar(id).map(Value::is_true)
    }

    fn push_any(&mut self, value: Option<Id<Expr>>) -> Flow {
        value.map_or(Ok(UNIT), |value| self.push(value))
    }

    /// Evaluates an expression for its effects.
    fn run(&mut self, id: Id<Expr>) -> Flow<()> {
        let top = self.stack.top();
        self.locate(id).map(|_| self.stack.pop_to(top))
    }

    fn operate(&mut self, id: Id<Expr>, left: Value, op: BinaryOp, right: Id<Expr>) -> Flow<Value> {
        op.apply(left, self.scalar(right)?).map_err(|fault| self.trap(id, fault.message()))
    }

    fn repeat(&mut self, value: Id<Expr>, ty: Type) -> Flow {
        let (value, array) = (self.push(value)?, self.stack.reserve(self.size(ty))?);
        let size = array - value;
        for offset in (0..self.size(ty)).step_by(size.max(1)) {
            self.stack.copy(value, array + offset, size);
        }
        Ok(array)
    }

    fn record(&mut self, inits: &[Id<Init>], ty: Type) -> Flow {
        let (item, record) = (self.frame.function, self.stack.reserve(self.size(ty))?);
        for Init { name, value } in inits.iter().map(|&init| item.get(init)) {
            let from = self.push(value)?;
            self.stack.copy(from, record + self.offset(ty, name), self.size(item.note(value)));
            self.stack.pop_to(from);
        }
        Ok(record)
    }

    fn block(&mut self, statements: &[Id<Expr>], value: Option<Id<Expr>>) -> Flow {
        for &statement in statements {
            match self.frame.function.is::<Let>(statement) {
                true => _ = self.locate(statement)?,
                false => self.run(statement)?,
            }
        }
        self.push_any(value)
    }

    /// Runs the body of a loop once. It gives the loop's value if that is the end.
    fn iterate(&mut self, body: Id<Expr>) -> Flow<ControlFlow<Address>> {
        let top = self.stack.top();
        match self.locate(body) {
            Ok(_) | Err(Exit::Continue) => self.stack.pop_to(top),
            Err(Exit::Break(value)) => return Ok(ControlFlow::Break(value)),
            Err(exit) => return Err(exit),
        }
        Ok(ControlFlow::Continue(()))
    }

    fn while_loop(&mut self, condition: Option<Id<Expr>>, body: Id<Expr>) -> Flow {
        while condition.map_or(Ok(true), |condition| self.is_true(condition))? {
            if let ControlFlow::Break(value) = self.iterate(body)? {
                return Ok(value);
            }
        }
        Ok(UNIT)
    }

    fn for_range(
        &mut self,
        name: Local,
        [start, end]: [Id<Expr>; 2],
        inclusive: bool,
        body: Id<Expr>,
    ) -> Flow {
        let (start, end) = (self.scalar(start)?, self.scalar(end)?);
        let counter = self.stack.push(start)?;
        *self.variable(name) = counter;
        for number in start.as_integer()..end.as_integer() + i128::from(inclusive) {
            self.stack.write(counter, Value::new(start.ty(), number as u64));
            if self.iterate(body)?.is_break() {
                break;
            }
        }
        Ok(UNIT)
    }

    fn for_each(&mut self, name: Local, array: Id<Expr>, body: Id<Expr>) -> Flow {
        let copy = self.push(array)?;
        for (offset, _) in self.parts(self.frame.function.note(array)) {
            *self.variable(name) = copy + offset;
            if self.iterate(body)?.is_break() {
                break;
            }
        }
        Ok(UNIT)
    }

    fn print(&mut self, parts: &[Id<Part>]) -> Flow<()> {
        let item = self.frame.function;
        let holes = parts.iter().filter_map(|&part| item.get_as(part));
        let mut values =
            holes.map(|Hole(value)| self.push(value)).collect::<Flow<List<_>>>()?.into_iter();
        parts.iter().try_for_each(|&part| match item.get(part) {
            Part::Verbatim(text) => Ok(self.output.write_all(text.as_bytes())?),
            Part::Hole(value) => self.interpolate(values.next().unwrap_or(UNIT), item.note(value)),
        })
    }
}
