//! An operation that the optimiser knows by name, and that only later becomes bits.

use filo::ssa::{Binary, Effect, Op, Operation, Type};

pub static ABS: Operation = Operation {
    name: "abs",
    effect: Effect::Pure,
    accepts: |operands, result| operands == [Type::F64] && result == Some(Type::F64),
    evaluate: Some(|operands, _| Ok(operands[0].as_float().abs().into())),
    lower: |b, operands, _| {
        let bits = b.value("bits", Type::I64, Op::Bitcast, operands);
        let all_but_sign = b.constant(i64::MAX);
        let unsigned = b.binary(Binary::And, bits, all_but_sign);
        Some(b.value("abs", Type::F64, Op::Bitcast, &[unsigned]))
    },
};
