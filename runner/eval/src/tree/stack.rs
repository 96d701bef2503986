//! The evaluator's memory: one stack of bytes, in which values lie as they do in native code.

use filo_ast::{Constant, Scalar, Shape, Type, Value};
use filo_ir::{Span, deep};

use super::{Exit, Flow, Machine};
use crate::Stop;

/// The size at which the stack overflows, in bytes.
pub const MAX_SIZE: usize = 1 << 30;

/// An offset into the stack.
pub type Address = usize;

#[derive(Default)]
pub struct Stack(Vec<u8>);

pub fn overflow() -> Exit {
    Stop::trap(filo_runtime::STACK_OVERFLOW, Span::NONE).into()
}

fn width(ty: Scalar) -> usize {
    ty.bits().div_ceil(8) as usize
}

impl Stack {
    pub fn top(&self) -> Address {
        self.0.len()
    }

    pub fn pop_to(&mut self, top: Address) {
        self.0.truncate(top);
    }

    pub fn reserve(&mut self, size: usize) -> Flow {
        let address = self.top();
        if address + size > MAX_SIZE {
            return Err(overflow());
        }
        self.0.resize(address + size, 0);
        Ok(address)
    }

    pub fn copy(&mut self, from: Address, to: Address, size: usize) {
        self.0.copy_within(from..from + size, to);
    }

    /// Replaces everything from `top` up by a copy of one value.
    pub fn keep_only(&mut self, top: Address, value: Address, size: usize) -> Flow {
        self.reserve((top + size).saturating_sub(self.top()))?;
        self.copy(value, top, size);
        self.pop_to(top + size);
        Ok(top)
    }

    pub fn read(&self, address: Address, ty: Scalar) -> Value {
        let mut bytes = [0; 8];
        bytes[..width(ty)].copy_from_slice(&self.0[address..][..width(ty)]);
        Value::new(ty, u64::from_le_bytes(bytes))
    }

    pub fn write(&mut self, address: Address, value: Value) {
        let width = width(value.ty());
        self.0[address..][..width].copy_from_slice(&value.bits().to_le_bytes()[..width]);
    }

    pub fn push(&mut self, value: impl Into<Value>) -> Flow {
        let value = value.into();
        let address = self.reserve(width(value.ty()))?;
        self.write(address, value);
        Ok(address)
    }
}

impl<'p> Machine<'p, '_> {
    pub(super) fn size(&self, ty: Type) -> usize {
        self.definitions.layout(ty).size as usize
    }

    /// The offset and type of each field or element of a type, in order.
    pub(super) fn parts(&self, ty: Type) -> Box<dyn Iterator<Item = (usize, Type)> + 'p> {
        match self.definitions.shape(ty) {
            Shape::Struct(structure) => {
                Box::new(structure.fields.values().map(|field| (field.offset as usize, field.ty)))
            }
            Shape::Array(array) => {
                let size = self.size(array.element);
                Box::new((0..array.length as usize).map(move |index| (index * size, array.element)))
            }
            Shape::Unit | Shape::Scalar(_) => Box::new(std::iter::empty()),
        }
    }

    pub(super) fn write_constant(&mut self, address: Address, constant: &Constant, ty: Type) {
        match constant {
            Constant::Scalar(value) => self.stack.write(address, *value),
            _ if self.size(ty) == 0 => {}
            _ => {
                for (index, (offset, ty)) in self.parts(ty).enumerate() {
                    deep(|| self.write_constant(address + offset, constant.part(index), ty));
                }
            }
        }
    }
}
