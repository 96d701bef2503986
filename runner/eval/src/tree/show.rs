//! Printing and comparing values of any type.

use std::io::Write;

use filo_ast::{BinaryOp, Scalar, Shape, Type, Value};
use filo_ir::deep;

use super::{Address, Flow, Machine};

impl Machine<'_, '_> {
    /// Writes a value as a string shows it.
    pub(super) fn interpolate(&mut self, address: Address, ty: Type) -> Flow<()> {
        match self.definitions.scalar(ty) {
            Some(scalar) => Ok(write_scalar(&mut self.output, self.stack.read(address, scalar))?),
            None => self.show(address, ty),
        }
    }

    /// Writes a value as a larger one shows it, with a `char` in quotes.
    pub(super) fn show(&mut self, address: Address, ty: Type) -> Flow<()> {
        self.step()?;
        match self.definitions.shape(ty) {
            Shape::Unit => write!(self.output, "()")?,
            Shape::Scalar(Scalar::Char) => {
                write!(self.output, "'{}'", self.stack.read(address, Scalar::Char).as_char())?
            }
            Shape::Scalar(_) => self.interpolate(address, ty)?,
            Shape::Array(_) => {
                write!(self.output, "[")?;
                for (index, (offset, ty)) in self.parts(ty).enumerate() {
                    write!(self.output, "{}", if index == 0 { "" } else { ", " })?;
                    deep(|| self.show(address + offset, ty))?;
                }
                write!(self.output, "]")?;
            }
            Shape::Struct(structure) => {
                write!(self.output, "{}", structure.id.name())?;
                for (index, (name, field)) in structure.fields.iter().enumerate() {
                    write!(self.output, "{} {name}: ", if index == 0 { " {" } else { "," })?;
                    deep(|| self.show(address + field.offset as usize, field.ty))?;
                }
                write!(self.output, "{}", if structure.fields.is_empty() { "" } else { " }" })?;
            }
        }
        Ok(())
    }

    pub(super) fn are_equal(&self, left: Address, right: Address, ty: Type) -> bool {
        match self.definitions.scalar(ty) {
            Some(ty) => BinaryOp::Eq
                .apply(self.stack.read(left, ty), self.stack.read(right, ty))
                .is_ok_and(Value::is_true),
            None => {
                self.size(ty) == 0
                    || self.parts(ty).all(|(offset, ty)| {
                        deep(|| self.are_equal(left + offset, right + offset, ty))
                    })
            }
        }
    }
}

fn write_scalar(output: &mut impl Write, value: Value) -> std::io::Result<()> {
    use filo_runtime::format::Shortest;
    match value.ty() {
        Scalar::Bool => write!(output, "{}", value.is_true()),
        Scalar::Char => write!(output, "{}", value.as_char()),
        Scalar::F32 => write!(output, "{}", Shortest(value.as_float() as f32)),
        Scalar::F64 => write!(output, "{}", Shortest(value.as_float())),
        _ => write!(output, "{}", value.as_integer()),
    }
}
