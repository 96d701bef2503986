//! Arithmetic and conversions. Where LLVM leaves a case undefined, the code here defines it as
//! `filo-ssa` does.

use filo_ssa::{Binary, Fault, Scalar, Unary, bitcast};
use inkwell::intrinsics::Intrinsic;
use inkwell::types::BasicTypeEnum;
use inkwell::values::{BasicValueEnum, FloatValue, IntValue};
use inkwell::{FloatPredicate, IntPredicate};

use super::Built;
use super::function::FunctionEmitter;

impl<'ctx> FunctionEmitter<'_, 'ctx> {
    pub(super) fn unary(&self, op: Unary, a: BasicValueEnum<'ctx>) -> Built<BasicValueEnum<'ctx>> {
        Ok(match op {
            Unary::Neg => self.builder.build_int_neg(a.into_int_value(), "")?.into(),
            Unary::Not => self.builder.build_not(a.into_int_value(), "")?.into(),
            Unary::FNeg => self.builder.build_float_neg(a.into_float_value(), "")?.into(),
        })
    }

    pub(super) fn binary(
        &self,
        op: Binary,
        ty: Scalar,
        a: BasicValueEnum<'ctx>,
        b: BasicValueEnum<'ctx>,
    ) -> Built<BasicValueEnum<'ctx>> {
        match ty.is_float() {
            true => self.float(op, a.into_float_value(), b.into_float_value()),
            false => self.integer(op, ty, a.into_int_value(), b.into_int_value()).map(Into::into),
        }
    }

    fn integer(
        &self,
        op: Binary,
        ty: Scalar,
        a: IntValue<'ctx>,
        b: IntValue<'ctx>,
    ) -> Built<IntValue<'ctx>> {
        use IntPredicate::*;
        let builder = &self.builder;
        let count =
            || builder.build_and(b, b.get_type().const_int((ty.bits() - 1).into(), false), "");
        let compare = |signed, unsigned| {
            builder.build_int_compare(if ty.is_signed() { signed } else { unsigned }, a, b, "")
        };
        match op {
            Binary::Add => builder.build_int_add(a, b, ""),
            Binary::Sub => builder.build_int_sub(a, b, ""),
            Binary::Mul => builder.build_int_mul(a, b, ""),
            Binary::Div | Binary::Rem => self.divide(op, ty, a, b),
            Binary::And => builder.build_and(a, b, ""),
            Binary::Or => builder.build_or(a, b, ""),
            Binary::Xor => builder.build_xor(a, b, ""),
            Binary::Shl => builder.build_left_shift(a, count()?, ""),
            Binary::Shr => builder.build_right_shift(a, count()?, ty.is_signed(), ""),
            Binary::Eq => compare(EQ, EQ),
            Binary::Ne => compare(NE, NE),
            Binary::Lt => compare(SLT, ULT),
            Binary::Le => compare(SLE, ULE),
            Binary::Gt => compare(SGT, UGT),
            Binary::Ge => compare(SGE, UGE),
            _ => unreachable!("`{op}` is for floats"),
        }
    }

    fn divide(
        &self,
        op: Binary,
        ty: Scalar,
        a: IntValue<'ctx>,
        b: IntValue<'ctx>,
    ) -> Built<IntValue<'ctx>> {
        let (builder, int) = (&self.builder, b.get_type());
        let is = |value| builder.build_int_compare(IntPredicate::EQ, b, value, "");
        self.trap_if(is(int.const_zero())?, Fault::DivisionByZero.message())?;
        let plainly = || match (op, ty.is_signed()) {
            (Binary::Div, true) => builder.build_int_signed_div(a, b, ""),
            (Binary::Div, false) => builder.build_int_unsigned_div(a, b, ""),
            (_, true) => builder.build_int_signed_rem(a, b, ""),
            (_, false) => builder.build_int_unsigned_rem(a, b, ""),
        };
        if !ty.is_signed() || b.get_sign_extended_constant().is_some_and(|divisor| divisor != -1) {
            return plainly();
        }
        // `MIN / -1` overflows. A branch around it, unlike a select, stays off the critical path.
        let by_minus_one =
            if op == Binary::Div { builder.build_int_neg(a, "")? } else { int.const_zero() };
        let (before, done, divide) =
            (self.current_block(), self.next_block("divided"), self.next_block("divide"));
        builder.build_conditional_branch(is(int.const_all_ones())?, done, divide)?;
        builder.position_at_end(divide);
        let by_other = plainly()?;
        builder.build_unconditional_branch(done)?;
        builder.position_at_end(done);
        let result = builder.build_phi(int, "")?;
        result.add_incoming(&[(&by_minus_one, before), (&by_other, divide)]);
        Ok(result.as_basic_value().into_int_value())
    }

    fn float(
        &self,
        op: Binary,
        a: FloatValue<'ctx>,
        b: FloatValue<'ctx>,
    ) -> Built<BasicValueEnum<'ctx>> {
        let builder = &self.builder;
        let compare = |predicate| builder.build_float_compare(predicate, a, b, "").map(Into::into);
        match op {
            Binary::FAdd => builder.build_float_add(a, b, "").map(Into::into),
            Binary::FSub => builder.build_float_sub(a, b, "").map(Into::into),
            Binary::FMul => builder.build_float_mul(a, b, "").map(Into::into),
            Binary::FDiv => builder.build_float_div(a, b, "").map(Into::into),
            Binary::FRem => builder.build_float_rem(a, b, "").map(Into::into),
            Binary::FEq => compare(FloatPredicate::OEQ),
            Binary::FNe => compare(FloatPredicate::UNE),
            Binary::FLt => compare(FloatPredicate::OLT),
            Binary::FLe => compare(FloatPredicate::OLE),
            Binary::FGt => compare(FloatPredicate::OGT),
            Binary::FGe => compare(FloatPredicate::OGE),
            _ => unreachable!("`{op}` is not for floats"),
        }
    }

    pub(super) fn convert(
        &self,
        a: BasicValueEnum<'ctx>,
        from: Scalar,
        to: Scalar,
    ) -> Built<BasicValueEnum<'ctx>> {
        use BasicTypeEnum::{FloatType, IntType};
        use BasicValueEnum::{FloatValue, IntValue};
        let builder = &self.builder;
        Ok(match (a, self.ty(to.into())) {
            (IntValue(a), IntType(ty)) => {
                builder.build_int_cast_sign_flag(a, ty, from.is_signed(), "")?.into()
            }
            (IntValue(a), FloatType(ty)) if from.is_signed() => {
                builder.build_signed_int_to_float(a, ty, "")?.into()
            }
            (IntValue(a), FloatType(ty)) => builder.build_unsigned_int_to_float(a, ty, "")?.into(),
            (FloatValue(a), FloatType(ty)) => builder.build_float_cast(a, ty, "")?.into(),
            (_, ty) => {
                let name = if to.is_signed() { "llvm.fptosi.sat" } else { "llvm.fptoui.sat" };
                let saturate = Intrinsic::find(name)
                    .and_then(|each| each.get_declaration(self.module, &[ty, a.get_type()]));
                let call = builder.build_call(
                    saturate.expect("LLVM has this intrinsic"),
                    &[a.into()],
                    "",
                )?;
                call.try_as_basic_value().unwrap_basic()
            }
        })
    }

    pub(super) fn bitcast(
        &self,
        a: BasicValueEnum<'ctx>,
        to: BasicTypeEnum<'ctx>,
    ) -> Built<BasicValueEnum<'ctx>> {
        let (builder, word) = (&self.builder, self.context.i64_type());
        match (a, to) {
            (BasicValueEnum::FloatValue(a), _) => {
                let (nan, int) = if a.get_type() == self.context.f32_type() {
                    (bitcast(f32::NAN.into(), Scalar::U32), self.context.i32_type())
                } else {
                    (bitcast(f64::NAN.into(), Scalar::U64), word)
                };
                let is_nan = builder.build_float_compare(FloatPredicate::UNO, a, a, "")?;
                let bits = builder.build_bit_cast(a, int, "")?.into_int_value();
                self.bitcast(
                    builder.build_select(is_nan, int.const_int(nan.bits(), false), bits, "")?,
                    to,
                )
            }
            (BasicValueEnum::PointerValue(_), BasicTypeEnum::PointerType(_)) => Ok(a),
            (BasicValueEnum::PointerValue(a), _) => {
                builder.build_bit_cast(builder.build_ptr_to_int(a, word, "")?, to, "")
            }
            (_, BasicTypeEnum::PointerType(to)) => {
                let bits = builder.build_bit_cast(a, word, "")?.into_int_value();
                builder.build_int_to_ptr(bits, to, "").map(Into::into)
            }
            _ => builder.build_bit_cast(a, to, ""),
        }
    }

    pub(super) fn checked_char(
        &self,
        a: BasicValueEnum<'ctx>,
        ty: Scalar,
    ) -> Built<BasicValueEnum<'ctx>> {
        const SURROGATES: std::ops::Range<u64> = 0xd800..0xe000;
        let builder = &self.builder;
        let code = self.convert(a, ty, Scalar::I64)?.into_int_value();
        let too_large =
            builder.build_int_compare(IntPredicate::UGT, code, self.word(char::MAX.into()), "")?;
        let above = builder.build_int_sub(code, self.word(SURROGATES.start), "")?;
        let width = self.word(SURROGATES.end - SURROGATES.start);
        let surrogate = builder.build_int_compare(IntPredicate::ULT, above, width, "")?;
        self.trap_if(builder.build_or(too_large, surrogate, "")?, Fault::NotACharacter.message())?;
        self.scalar_of_bits(code, Scalar::Char)
    }
}
