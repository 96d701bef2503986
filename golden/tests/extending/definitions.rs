//! Operations and types of every kind.

use filo_ir::Local;
use filo_ssa::cfg::{Return, Trap};
use filo_ssa::{Binary, Builder, Effect, Fault, Op, OpaqueType, Operation, Type};

pub fn register() {
    MONEY.register();
    WALLET.register();
    let sound = [&GCD, &LCM, &HALVE, &EARN, &SUM, &CENTS, &SHOW, &OPEN, &BALANCE, &FAIL];
    sound.into_iter().chain([&ILL_TYPED, &ENDLESS, &RETURNS]).for_each(Operation::register);
}

static MONEY: OpaqueType = OpaqueType { name: "money", lowers_to: || Type::I64 };
const CASH: Type = Type::Opaque(&MONEY);

static WALLET: OpaqueType = OpaqueType { name: "wallet", lowers_to: || CASH.pointer() };
const PURSE: Type = Type::Opaque(&WALLET);

/// Its lowering loops, and assigns its operands.
pub static GCD: Operation = Operation {
    name: "gcd",
    effect: Effect::Pure,
    accepts: |operands, result| operands == [Type::I64; 2] && result == Some(Type::I64),
    evaluate: Some(|operands, _| {
        let (mut x, mut y) = (operands[0].as_i64(), operands[1].as_i64());
        while y != 0 {
            (x, y) = (y, x.wrapping_rem(y));
        }
        Ok(x.into())
    }),
    lower: |b, operands, _| {
        let (x, y, zero) = (operands[0], operands[1], b.constant(0));
        let [test, step, done] = ["test", "step", "done"].map(|name| b.fresh_label(name));
        b.label(test);
        let is_done = b.binary(Binary::Eq, y, zero);
        b.branch(is_done, done, step);
        b.label(step);
        let rest = b.binary(Binary::Rem, x, y);
        b.assign(x, y);
        b.assign(y, rest);
        b.jump(test);
        b.label(done);
        Some(x)
    },
};

/// It has no evaluation, and lowers to another custom operation.
static LCM: Operation = Operation {
    name: "lcm",
    effect: Effect::MayTrap,
    evaluate: None,
    lower: |b, operands, _| {
        let divisor = b.value("divisor", Type::I64, Op::Custom(&GCD), operands);
        let part = b.binary(Binary::Div, operands[0], divisor);
        Some(b.binary(Binary::Mul, part, operands[1]))
    },
    ..GCD
};

const NEGATIVE: &str = "cannot halve a debt";

static HALVE: Operation = Operation {
    name: "halve",
    effect: Effect::MayTrap,
    accepts: |operands, result| operands == [Type::I64] && result == Some(Type::I64),
    evaluate: Some(|operands, _| match operands[0].as_i64() {
        ..0 => Err(Fault::Custom(NEGATIVE)),
        n => Ok((n / 2).into()),
    }),
    lower: |b, operands, _| {
        let (zero, one) = (b.constant(0), b.constant(1));
        let (negative, fine) = (b.fresh_label("negative"), b.fresh_label("fine"));
        let is_negative = b.binary(Binary::Lt, operands[0], zero);
        b.branch(is_negative, negative, fine);
        b.label(negative);
        b.exit(Trap { message: NEGATIVE.to_owned() });
        b.label(fine);
        Some(b.binary(Binary::Shr, operands[0], one))
    },
};

static EARN: Operation = Operation {
    name: "money.earn",
    effect: Effect::Pure,
    accepts: |operands, result| operands == [Type::I64] && result == Some(CASH),
    evaluate: Some(|operands, _| Ok(operands[0])),
    lower: |_, operands, _| Some(operands[0]),
};

static CENTS: Operation = Operation {
    name: "money.cents",
    accepts: |operands, result| operands == [CASH] && result == Some(Type::I64),
    ..EARN
};

static SUM: Operation = Operation {
    name: "money.sum",
    effect: Effect::Pure,
    accepts: |operands, result| operands == [CASH; 2] && result == Some(CASH),
    evaluate: Some(|operands, _| Binary::Add.apply(operands[0], operands[1])),
    lower: |b, operands, _| Some(b.binary(Binary::Add, operands[0], operands[1])),
};

static SHOW: Operation = Operation {
    name: "money.show",
    effect: Effect::Acts,
    accepts: |operands, result| operands == [CASH] && result.is_none(),
    evaluate: None,
    lower: |b, operands, _| {
        b.inst(None, Op::Print, operands);
        None
    },
};

static OPEN: Operation = Operation {
    name: "wallet.open",
    effect: Effect::Acts,
    accepts: |operands, result| operands == [CASH] && result == Some(PURSE),
    evaluate: None,
    lower: |b, operands, _| {
        let wallet = b.value("wallet", PURSE, Op::Slot, &[]);
        b.inst(None, Op::Store, &[wallet, operands[0]]);
        Some(wallet)
    },
};

static BALANCE: Operation = Operation {
    name: "wallet.balance",
    effect: Effect::Observes,
    accepts: |operands, result| operands == [PURSE] && result == Some(CASH),
    evaluate: None,
    lower: |b, operands, _| Some(b.value("balance", CASH, Op::Load, operands)),
};

/// An `i64` from nothing, with this lowering.
const fn nullary(
    name: &'static str,
    lower: fn(&mut Builder, &[Local], Option<Type>) -> Option<Local>,
) -> Operation {
    let accepts = |operands: &[Type], result| operands.is_empty() && result == Some(Type::I64);
    Operation { name, effect: Effect::Acts, accepts, evaluate: None, lower }
}

static FAIL: Operation = nullary("fail", |b, _, _| {
    b.exit(Trap { message: "failed".to_owned() });
    Some(b.constant(0))
});

static ILL_TYPED: Operation = nullary("ill-typed", |b, _, _| Some(b.constant(true)));

static ENDLESS: Operation =
    nullary("endless", |b, _, _| Some(b.value("again", Type::I64, Op::Custom(&ENDLESS), &[])));

static RETURNS: Operation = nullary("returns", |b, _, _| {
    let value = Some(b.constant(0));
    b.exit(Return { value });
    value
});
