//! Scalars and addresses as 64-bit words, which is how they pass to and from Rust.

use inkwell::builder::{Builder, BuilderError};
use inkwell::context::Context;
use inkwell::types::{BasicTypeEnum, FloatType, IntType};
use inkwell::values::{BasicValueEnum, IntValue};

/// The word whose low bits are those of `value`, and whose others are zero.
pub(super) fn to_bits<'ctx>(
    builder: &Builder<'ctx>,
    context: &'ctx Context,
    value: BasicValueEnum<'ctx>,
) -> Result<IntValue<'ctx>, BuilderError> {
    let bits = match value {
        BasicValueEnum::PointerValue(address) => {
            builder.build_ptr_to_int(address, context.i64_type(), "")?
        }
        BasicValueEnum::FloatValue(float) => {
            builder.build_bit_cast(float, as_wide(context, float.get_type()), "")?.into_int_value()
        }
        integer => integer.into_int_value(),
    };
    builder.build_int_z_extend_or_bit_cast(bits, context.i64_type(), "")
}

/// The value whose bits are the low ones of `word`.
pub(super) fn from_bits<'ctx>(
    builder: &Builder<'ctx>,
    context: &'ctx Context,
    word: IntValue<'ctx>,
    ty: BasicTypeEnum<'ctx>,
) -> Result<BasicValueEnum<'ctx>, BuilderError> {
    let integer = match ty {
        BasicTypeEnum::PointerType(ty) => {
            return Ok(builder.build_int_to_ptr(word, ty, "")?.into());
        }
        BasicTypeEnum::FloatType(ty) => as_wide(context, ty),
        integer => integer.into_int_type(),
    };
    builder.build_bit_cast(builder.build_int_truncate_or_bit_cast(word, integer, "")?, ty, "")
}

fn as_wide<'ctx>(context: &'ctx Context, float: FloatType<'ctx>) -> IntType<'ctx> {
    if float == context.f32_type() { context.i32_type() } else { context.i64_type() }
}
