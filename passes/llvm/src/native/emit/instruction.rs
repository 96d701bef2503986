//! Instructions other than arithmetic: aggregates, memory, calls and printing.

use filo_ir::Local;
use filo_ssa::{Op, PRINTED_POINTER, Scalar, Type};
use inkwell::IntPredicate;
use inkwell::types::BasicTypeEnum;
use inkwell::values::{
    AggregateValueEnum, BasicValue, BasicValueEnum, InstructionValue, IntValue, PointerValue,
};

use super::function::FunctionEmitter;
use super::{Built, Emitter};

impl<'ctx> FunctionEmitter<'_, 'ctx> {
    pub(super) fn instruction(
        &self,
        op: Op,
        args: &[Local],
        result: Option<Type>,
    ) -> Built<Option<BasicValueEnum<'ctx>>> {
        match (op, result) {
            (Op::Call(_) | Op::CallIndirect, Some(ty @ (Type::Struct(_) | Type::Array(..)))) => {
                let out = self.slot(ty)?;
                self.call(op, args, Some(out))?;
                self.load(ty, out).map(Some)
            }
            (Op::Call(_) | Op::CallIndirect, _) => {
                Ok(self.call(op, args, None)?.try_as_basic_value().basic())
            }
            (Op::Runtime(function), _) => self.call_runtime_function(function, args),
            (_, Some(ty)) => self.compute(op, args, ty).map(Some),
            (_, None) => self.perform(op, args).map(|()| None),
        }
    }

    fn compute(&self, op: Op, args: &[Local], ty: Type) -> Built<BasicValueEnum<'ctx>> {
        let builder = &self.builder;
        let arg = |index: usize| self.value(args[index]);
        let operand = || self.item.local_note(args[0]);
        Ok(match op {
            Op::Const(value) => self.constant(value)?,
            Op::Undef => undefined(self.ty(ty)),
            Op::Copy | Op::Set | Op::Get => arg(0),
            Op::Unary(op) => self.unary(op, arg(0))?,
            Op::Binary(op) => self.binary(op, scalar(operand()), arg(0), arg(1))?,
            Op::Select => builder.build_select(arg(0).into_int_value(), arg(1), arg(2), "")?,
            Op::Convert => self.convert(arg(0), scalar(operand()), scalar(ty))?,
            Op::Bitcast => self.bitcast(arg(0), self.ty(ty))?,
            Op::ToChar => self.checked_char(arg(0), scalar(operand()))?,
            Op::Pack => (0..).zip(args).try_fold(
                undefined(self.ty(ty)),
                |whole, (index, &member)| -> Built<_> {
                    Ok(builder
                        .build_insert_value(aggregate(whole), self.value(member), index, "")?
                        .as_basic_value_enum())
                },
            )?,
            Op::Extract(index) => builder.build_extract_value(aggregate(arg(0)), index, "")?,
            Op::Slot => self.slot(pointee(ty))?.into(),
            Op::Alloc => self.alloc(arg(0).into_int_value(), pointee(ty).layout().size)?,
            Op::Load => self.load(ty, arg(0).into_pointer_value())?,
            Op::Offset | Op::Element => self
                .offset(self.ty(pointee(ty)), arg(0).into_pointer_value(), arg(1).into_int_value())?
                .into(),
            Op::Field(index) => {
                let bytes =
                    self.word(pointee(operand()).offset_of(index).expect("the field exists"));
                self.offset(self.context.i8_type().into(), arg(0).into_pointer_value(), bytes)?
                    .into()
            }
            Op::Address(name) => self.functions[&name].0.as_global_value().as_basic_value_enum(),
            _ => unreachable!("`{op}` has no result"),
        })
    }

    fn perform(&self, op: Op, args: &[Local]) -> Built {
        let address = |index: usize| self.value(args[index]).into_pointer_value();
        let target = || pointee(self.item.local_note(args[0]));
        match op {
            Op::Nop => Ok(()),
            Op::Free => self.call_runtime("filo_rt_free", &[address(0).into()]).map(drop),
            Op::Store => self.store(target(), address(0), self.value(args[1])),
            Op::Move => {
                let (size, align) =
                    (self.word(target().layout().size), target().layout().align as u32);
                self.builder.build_memmove(address(0), align, address(1), align, size).map(drop)
            }
            Op::Print => {
                for (index, &arg) in args.iter().enumerate() {
                    self.write_text(if index == 0 { "" } else { " " })?;
                    self.write(arg, "filo_rt_print_bril_float")?;
                }
                self.write_text("\n")
            }
            Op::Write => self.write(args[0], "filo_rt_print_f64"),
            Op::WriteText(text) => self.write_text(&text),
            _ => unreachable!("`{op}` has a result"),
        }
    }

    /// A count that is negative, or whose size overflows, asks for more than any heap has.
    fn alloc(&self, count: IntValue<'ctx>, size: u64) -> Built<BasicValueEnum<'ctx>> {
        let most = self.word(i64::MAX as u64 / size.max(1));
        let fits = self.builder.build_int_compare(IntPredicate::ULE, count, most, "")?;
        let count = self.builder.build_select(fits, count, most, "")?.into_int_value();
        let bytes = self.builder.build_int_mul(count, self.word(size), "")?;
        Ok(self.call_runtime("filo_rt_alloc", &[bytes.into()])?.try_as_basic_value().unwrap_basic())
    }

    fn write(&self, local: Local, print_f64: &str) -> Built {
        let Type::Scalar(ty) = self.item.local_note(local) else {
            return self.write_text(PRINTED_POINTER);
        };
        let (function, passed_as) = match ty {
            Scalar::Bool => ("filo_rt_print_bool", Scalar::U64),
            Scalar::Char => ("filo_rt_print_char", Scalar::U64),
            Scalar::F32 if print_f64 == "filo_rt_print_f64" => ("filo_rt_print_f32", Scalar::F32),
            Scalar::F32 | Scalar::F64 => (print_f64, Scalar::F64),
            _ if ty.is_signed() => ("filo_rt_print_signed", Scalar::I64),
            _ => ("filo_rt_print_unsigned", Scalar::U64),
        };
        self.call_runtime(function, &[self.convert(self.value(local), ty, passed_as)?.into()])
            .map(drop)
    }

    fn write_text(&self, text: &str) -> Built {
        if text.is_empty() {
            return Ok(());
        }
        self.call_runtime("filo_rt_print_text", &self.text(text)).map(drop)
    }
}

impl<'ctx> Emitter<'_, 'ctx> {
    pub(super) fn load(
        &self,
        ty: Type,
        address: PointerValue<'ctx>,
    ) -> Built<BasicValueEnum<'ctx>> {
        let value = self.builder.build_load(self.ty(ty), address, "")?;
        align(value.as_instruction_value(), ty);
        self.tag(value.as_instruction_value(), ty);
        Ok(value)
    }

    pub(super) fn store(
        &self,
        ty: Type,
        address: PointerValue<'ctx>,
        value: BasicValueEnum<'ctx>,
    ) -> Built {
        let store = Some(self.builder.build_store(address, value)?);
        align(store, ty);
        self.tag(store, ty);
        Ok(())
    }

    /// The address `count` elements on. It is not `inbounds`, as a program may leave a block and
    /// come back.
    pub(super) fn offset(
        &self,
        element: BasicTypeEnum<'ctx>,
        address: PointerValue<'ctx>,
        count: IntValue<'ctx>,
    ) -> Built<PointerValue<'ctx>> {
        // SAFETY: a single index is valid for any element type.
        unsafe { self.builder.build_gep(element, address, &[count], "") }
    }
}

/// Without a target, LLVM would guess too small an alignment.
pub(super) fn align(access: Option<InstructionValue>, ty: Type) {
    let aligned = access.map(|access| access.set_alignment(ty.layout().align as u32));
    assert!(matches!(aligned, Some(Ok(()))), "an access to memory has an alignment");
}

fn scalar(ty: Type) -> Scalar {
    ty.scalar().expect("arithmetic is on scalars")
}

fn pointee(ty: Type) -> Type {
    ty.pointee().expect("memory is reached through a pointer")
}

fn aggregate(value: BasicValueEnum) -> AggregateValueEnum {
    match value {
        BasicValueEnum::ArrayValue(array) => array.into(),
        other => other.into_struct_value().into(),
    }
}

fn undefined(ty: BasicTypeEnum) -> BasicValueEnum {
    match ty {
        BasicTypeEnum::IntType(ty) => ty.get_undef().into(),
        BasicTypeEnum::FloatType(ty) => ty.get_undef().into(),
        BasicTypeEnum::ArrayType(ty) => ty.get_undef().into(),
        BasicTypeEnum::StructType(ty) => ty.get_undef().into(),
        other => other.into_pointer_type().get_undef().into(),
    }
}
