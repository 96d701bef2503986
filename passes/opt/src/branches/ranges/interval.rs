//! Arithmetic on ranges of integers.

use filo_ssa::{Binary, Scalar};

/// The integers from `low` to `high`. A `bool` is 0 or 1.
#[derive(Clone, Copy, PartialEq)]
pub struct Interval {
    pub low: i128,
    pub high: i128,
}

/// Which of less, equal and greater one value may be to another.
#[derive(Clone, Copy, PartialEq)]
pub struct Orders(u8);

impl Orders {
    pub const ANY: Self = Self(0b111);
    const LESS: u8 = 0b100;
    const EQUAL: u8 = 0b010;
    const GREATER: u8 = 0b001;

    /// Those for which a comparison of integers holds.
    pub fn of(op: Binary) -> Option<Self> {
        Some(Self(match op {
            Binary::Lt => Self::LESS,
            Binary::Le => Self::LESS | Self::EQUAL,
            Binary::Eq => Self::EQUAL,
            Binary::Ne => Self::LESS | Self::GREATER,
            Binary::Ge => Self::EQUAL | Self::GREATER,
            Binary::Gt => Self::GREATER,
            _ => return None,
        }))
    }

    pub fn and(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }

    pub fn others(self) -> Self {
        Self(Self::ANY.0 & !self.0)
    }

    pub fn reversed(self) -> Self {
        Self(self.0.reverse_bits() >> 5)
    }

    pub fn implies(self, other: Self) -> bool {
        self.and(other) == self
    }

    fn has(self, order: u8) -> bool {
        self.0 & order != 0
    }
}

impl Interval {
    pub fn only(value: i128) -> Self {
        Self { low: value, high: value }
    }

    /// Every value of a type, unless it is a float or a character.
    pub fn of(ty: Scalar) -> Option<Self> {
        let values = 1i128 << ty.bits();
        let low = if ty.is_signed() { -values / 2 } else { 0 };
        (ty.is_integer() || ty == Scalar::Bool).then_some(Self { low, high: low + values - 1 })
    }

    pub fn single(self) -> Option<i128> {
        (self.low == self.high).then_some(self.low)
    }

    pub fn holds(self, other: Self) -> bool {
        self.low <= other.low && other.high <= self.high
    }

    pub fn union(self, other: Self) -> Self {
        Self { low: self.low.min(other.low), high: self.high.max(other.high) }
    }

    pub fn orders(self, other: Self) -> Orders {
        let equal = self.low <= other.high && other.low <= self.high;
        let cases = [
            (self.low < other.high, Orders::LESS),
            (equal, Orders::EQUAL),
            (self.high > other.low, Orders::GREATER),
        ];
        Orders(cases.into_iter().filter(|case| case.0).map(|case| case.1).sum())
    }

    /// Those of its values that can stand in one of `orders` to some value of `other`. If there are
    /// none the code cannot run, and any answer will do.
    pub fn narrowed(self, orders: Orders, other: Self) -> Self {
        let (mut new, gap) = (self, i128::from(!orders.has(Orders::EQUAL)));
        if !orders.has(Orders::GREATER) || (gap == 1 && other.single() == Some(self.high)) {
            new.high = new.high.min(other.high - gap);
        }
        if !orders.has(Orders::LESS) || (gap == 1 && other.single() == Some(self.low)) {
            new.low = new.low.max(other.low + gap);
        }
        if new.low <= new.high { new } else { self }
    }

    /// What an operation gives, before it wraps.
    pub fn apply(self, op: Binary, other: Self) -> Option<Self> {
        let corners = |combine: fn(i128, i128) -> Option<i128>| {
            let all = [
                (self.low, other.low),
                (self.low, other.high),
                (self.high, other.low),
                (self.high, other.high),
            ];
            all.map(|(a, b)| combine(a, b).map(Self::only))
                .into_iter()
                .reduce(|a, b| Some(a?.union(b?)))?
        };
        match op {
            Binary::Add => corners(i128::checked_add),
            Binary::Sub => corners(i128::checked_sub),
            Binary::Mul => corners(i128::checked_mul),
            Binary::Div if other.low > 0 => corners(i128::checked_div),
            Binary::Div if self.low >= 0 && other.low == 0 => Some(Self { low: 0, ..self }),
            Binary::Rem if other.low > 0 => Some(Self {
                low: self.low.clamp(1 - other.high, 0),
                high: self.high.clamp(0, other.high - 1),
            }),
            Binary::And | Binary::Or
                if let (Some(a), Some(b)) = (self.single(), other.single()) =>
            {
                Some(Self::only(if op == Binary::And { a & b } else { a | b }))
            }
            Binary::And if self.low >= 0 || other.low >= 0 => {
                let natural = [self, other].into_iter().filter(|it| it.low >= 0);
                Some(Self { low: 0, high: natural.map(|it| it.high).min()? })
            }
            _ => None,
        }
    }
}
