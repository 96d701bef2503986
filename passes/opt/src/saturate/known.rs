//! What is known of a value wherever it is computed: its range, and which of its bits are fixed.

use std::fmt;

use filo_eqsat::Facts;
use filo_ir::List;
use filo_ssa::{Scalar, Value};

use super::operator::Operator;
use super::transfer::transfer;

/// The range and the bits each hold all that the other implies. Of a float, only its whole value
/// is ever of use.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Known {
    pub ty: Scalar,
    pub low: i128,
    pub high: i128,
    pub zeros: u64,
    pub ones: u64,
    /// How late it can first be computed: 0 for a constant, 1 before any loop, and one more each
    /// time that the way to its operands enters or leaves a loop.
    pub rank: u32,
}

/// Every bit of a type.
pub fn mask(ty: Scalar) -> u64 {
    u64::MAX >> (64 - ty.bits())
}

/// The least and the greatest value of a type.
pub fn bounds(ty: Scalar) -> (i128, i128) {
    let low = if ty.is_signed() { -1 << (ty.bits() - 1) } else { 0 };
    (low, low + i128::from(mask(ty)))
}

impl Known {
    pub fn any(ty: Scalar) -> Self {
        let (low, high) = bounds(ty);
        Self { ty, low, high, zeros: 0, ones: 0, rank: 0 }
    }

    pub fn exactly(value: Value) -> Self {
        let (ty, bits, number) = (value.ty(), value.bits(), value.as_integer());
        let (zeros, ones) = (!bits & mask(ty), bits & mask(ty));
        Self { ty, low: number, high: number, zeros, ones, rank: 0 }
    }

    /// The result of arithmetic that would lie in this range if it did not wrap.
    pub fn within(ty: Scalar, (low, high): (i128, i128)) -> Self {
        let any = Self::any(ty);
        if any.low <= low && high <= any.high { Self { low, high, ..any } } else { any }
    }

    pub fn with_bits(self, zeros: u64, ones: u64) -> Self {
        Self { zeros: zeros & mask(self.ty), ones: ones & mask(self.ty), ..self }
    }

    /// What is true of both values.
    pub fn join(self, other: Self) -> Self {
        Self { low: self.low.min(other.low), high: self.high.max(other.high), ..self }
            .with_bits(self.zeros & other.zeros, self.ones & other.ones)
    }

    pub fn value(&self) -> Option<Value> {
        (self.low == self.high).then(|| Value::new(self.ty, self.ones))
    }

    pub fn is_nonzero(&self) -> bool {
        self.low > 0 || self.high < 0 || self.ones != 0
    }

    /// Lets the range and the bits inform each other. Gives `None` if no value fits them.
    fn tightened(self) -> Option<Self> {
        let Self { ty, mut zeros, mut ones, .. } = self;
        let sign = if ty.is_signed() { 1 << (ty.bits() - 1) } else { 0 };
        let free = !(zeros | ones);
        let low = self.low.max(Value::new(ty, ones | free & sign).as_integer());
        let high = self.high.min(Value::new(ty, ones | free & !sign).as_integer());
        let varying = u64::MAX.unbounded_shr((((low ^ high) as u64) & mask(ty)).leading_zeros());
        zeros |= !(low as u64) & !varying & mask(ty);
        ones |= low as u64 & !varying & mask(ty);
        let rank = if low == high { 0 } else { self.rank };
        (low <= high && zeros & ones == 0).then_some(Self { ty, low, high, zeros, ones, rank })
    }
}

impl Facts<Operator> for Known {
    fn of(operator: Operator, operands: &[Self]) -> Self {
        if let Operator::Unknown { ty, rank, .. } = operator {
            return Self { rank, ..Self::any(ty) };
        }
        let constants: Option<List<_>> = operands.iter().map(Self::value).collect();
        if let Some(value) = constants.and_then(|constants| operator.fold_values(&constants)) {
            return Self::exactly(value);
        }
        let rank = operands.iter().map(|operand| operand.rank).max().unwrap_or(0);
        let known =
            transfer(operator, operands).and_then(|known| Self { rank, ..known }.tightened());
        known.unwrap_or(Self { rank, ..Self::any(operator.gives()) })
    }

    fn meet(self, other: Self) -> Option<Self> {
        if self == other {
            return Some(self);
        }
        let (low, high) = (self.low.max(other.low), self.high.min(other.high));
        Self { low, high, rank: self.rank.min(other.rank), ..self }
            .with_bits(self.zeros | other.zeros, self.ones | other.ones)
            .tightened()
    }

    fn constant(&self) -> Option<Operator> {
        self.value().map(Operator::constant)
    }
}

impl fmt::Display for Known {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.ty.is_float() || self.low == self.high {
            return Ok(());
        }
        let mut parts = Vec::new();
        if (self.low, self.high) != bounds(self.ty) {
            parts.push(format!("{}..={}", self.low, self.high));
        }
        let even = self.zeros.trailing_ones();
        parts.extend((even > 0).then(|| format!("a multiple of {}", 1u128 << even)));
        parts.extend((self.ones & 1 == 1).then(|| "odd".to_owned()));
        f.write_str(&parts.join(", "))
    }
}
