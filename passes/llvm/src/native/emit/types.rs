//! LLVM's types and constants for Ssa's.

use filo_ir::deep;
use filo_ssa::{Scalar, Signature, Type, Value};
use inkwell::AddressSpace;
use inkwell::types::{BasicType, BasicTypeEnum, FunctionType, PointerType};
use inkwell::values::{BasicValue, BasicValueEnum, FunctionValue, IntValue};

use super::{Built, Emitter};
use crate::native::bits::from_bits;

impl<'ctx> Emitter<'_, 'ctx> {
    pub(super) fn ty(&self, ty: Type) -> BasicTypeEnum<'ctx> {
        match ty {
            Type::Scalar(Scalar::Bool) => self.context.bool_type().into(),
            Type::Scalar(Scalar::I8 | Scalar::U8) => self.context.i8_type().into(),
            Type::Scalar(Scalar::I16 | Scalar::U16) => self.context.i16_type().into(),
            Type::Scalar(Scalar::I32 | Scalar::U32 | Scalar::Char) => {
                self.context.i32_type().into()
            }
            Type::Scalar(Scalar::I64 | Scalar::U64) => self.context.i64_type().into(),
            Type::Scalar(Scalar::F32) => self.context.f32_type().into(),
            Type::Scalar(Scalar::F64) => self.context.f64_type().into(),
            Type::Pointer(_) | Type::Function(_) => self.pointer_type().into(),
            Type::Opaque(_) => self.ty(ty.lowered()),
            Type::Array(element, length) => deep(|| self.ty(*element)).array_type(length).into(),
            Type::Struct(fields) => {
                let fields: Vec<_> = fields.iter().map(|&field| deep(|| self.ty(field))).collect();
                self.context.struct_type(&fields, false).into()
            }
        }
    }

    pub(super) fn pointer_type(&self) -> PointerType<'ctx> {
        self.context.ptr_type(AddressSpace::default())
    }

    pub(super) fn function_type(&self, signature: &Signature) -> FunctionType<'ctx> {
        let out = result_in_memory(signature).map(|_| self.pointer_type().into());
        let params: Vec<_> =
            signature.params.iter().map(|&ty| self.ty(ty).into()).chain(out).collect();
        match signature.result {
            Some(result) if out.is_none() => self.ty(result).fn_type(&params, false),
            _ => self.context.void_type().fn_type(&params, false),
        }
    }

    pub(super) fn word(&self, value: u64) -> IntValue<'ctx> {
        self.context.i64_type().const_int(value, false)
    }

    pub(super) fn constant(&self, value: Value) -> Built<BasicValueEnum<'ctx>> {
        self.scalar_of_bits(self.word(value.bits()), value.ty())
    }

    /// The value whose bits are the low ones of `word`.
    pub(super) fn scalar_of_bits(
        &self,
        word: IntValue<'ctx>,
        ty: Scalar,
    ) -> Built<BasicValueEnum<'ctx>> {
        from_bits(&self.builder, self.context, word, self.ty(ty.into()))
    }
}

/// A struct or array is returned through a last, extra parameter. LLVM would otherwise do that
/// itself for large ones, and then could not keep its promise of a tail call.
pub(super) fn result_in_memory(signature: &Signature) -> Option<Type> {
    signature.result.filter(|ty| matches!(ty, Type::Struct(_) | Type::Array(..)))
}

pub(super) fn is_unused(function: FunctionValue) -> bool {
    function.as_global_value().get_first_use().is_none()
}
