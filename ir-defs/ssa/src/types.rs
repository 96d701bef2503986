//! Types, and how they are laid out in memory.

use std::fmt;

use filo_ir::{Atom, Interned, Parsed, Parser, Printer, deep};

use crate::OpaqueType;
use crate::custom::unknown;

/// A type whose values fit in one register.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[allow(missing_docs)]
pub enum Scalar {
    Bool,
    /// A Unicode scalar value.
    Char,
    I8,
    I16,
    I32,
    I64,
    U8,
    U16,
    U32,
    U64,
    F32,
    F64,
}

impl Scalar {
    /// Every scalar type.
    pub const ALL: [Scalar; 12] = {
        use Scalar::*;
        [Bool, Char, I8, I16, I32, I64, U8, U16, U32, U64, F32, F64]
    };

    /// Its name, such as `i64`.
    pub const fn name(self) -> &'static str {
        ["bool", "char", "i8", "i16", "i32", "i64", "u8", "u16", "u32", "u64", "f32", "f64"]
            [self as usize]
    }

    /// The type with this name.
    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|scalar| scalar.name() == name)
    }

    /// How many bits its values have.
    #[inline]
    pub const fn bits(self) -> u32 {
        match self {
            Self::Bool => 1,
            Self::I8 | Self::U8 => 8,
            Self::I16 | Self::U16 => 16,
            Self::Char | Self::I32 | Self::U32 | Self::F32 => 32,
            Self::I64 | Self::U64 | Self::F64 => 64,
        }
    }

    /// Whether it is one of `i8` to `i64`.
    #[inline]
    pub const fn is_signed(self) -> bool {
        matches!(self, Self::I8 | Self::I16 | Self::I32 | Self::I64)
    }

    /// Whether it is a signed or unsigned integer.
    #[inline]
    pub const fn is_integer(self) -> bool {
        self.is_signed() || matches!(self, Self::U8 | Self::U16 | Self::U32 | Self::U64)
    }

    /// Whether it is `f32` or `f64`.
    #[inline]
    pub const fn is_float(self) -> bool {
        matches!(self, Self::F32 | Self::F64)
    }
}

impl fmt::Display for Scalar {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl Atom for Scalar {
    fn print(&self, out: &mut Printer) {
        out.text(self.name());
    }

    fn parse(input: &mut Parser<'_>) -> Parsed<Self> {
        input.word_as("a type", Self::from_name)
    }
}

/// The type of a local.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    /// `i64`, `bool` and so on.
    Scalar(Scalar),
    /// `*T`
    Pointer(Interned<Type>),
    /// `(A, B)`, laid out as a C struct.
    Struct(Interned<Vec<Type>>),
    /// `[T; N]`
    Array(Interned<Type>, u32),
    /// `fn(A, B) -> R`, the address of a function.
    Function(Interned<Signature>),
    /// A type that another crate defines. It is laid out as what it lowers to.
    Opaque(&'static OpaqueType),
}

/// What a function takes and returns.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Signature {
    /// The types of its parameters.
    pub params: Vec<Type>,
    /// The type of its result, if it has one.
    pub result: Option<Type>,
}

impl Signature {
    /// The same with each type [lowered](Type::lowered).
    pub fn lowered(&self) -> Self {
        self.map(Type::lowered)
    }

    fn map(&self, change: impl Fn(Type) -> Type) -> Self {
        let params = self.params.iter().copied().map(&change).collect();
        Self { params, result: self.result.map(change) }
    }
}

impl fmt::Display for Signature {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "fn({})", list(&self.params))?;
        self.result.map_or(Ok(()), |result| write!(f, " -> {result}"))
    }
}

/// How many opaque types may lie within one another.
const MAX_OPAQUE_DEPTH: u32 = 64;

/// The most bytes that one value of any type may take.
pub const MAX_TYPE_SIZE: u64 = 1 << 31;

/// The size and alignment of a type, in bytes. Addresses have 64 bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Layout {
    /// The distance between neighbours in an array. It saturates.
    pub size: u64,
    /// A power of two.
    pub align: u64,
}

impl Type {
    /// `bool`
    pub const BOOL: Type = Type::Scalar(Scalar::Bool);
    /// `char`
    pub const CHAR: Type = Type::Scalar(Scalar::Char);
    /// `i64`
    pub const I64: Type = Type::Scalar(Scalar::I64);
    /// `f64`
    pub const F64: Type = Type::Scalar(Scalar::F64);

    /// A pointer to this type.
    pub fn pointer(self) -> Type {
        Type::Pointer(Interned::new(self))
    }

    /// An array of this type.
    pub fn array(self, length: u32) -> Type {
        Type::Array(Interned::new(self), length)
    }

    /// A struct with these fields.
    pub fn structure(fields: impl IntoIterator<Item = Type>) -> Type {
        Type::Struct(Interned::new(fields.into_iter().collect()))
    }

    /// The scalar, if it is one.
    #[inline]
    pub fn scalar(self) -> Option<Scalar> {
        if let Type::Scalar(scalar) = self { Some(scalar) } else { None }
    }

    /// What it points to, if it is a pointer.
    #[inline]
    pub fn pointee(self) -> Option<Type> {
        if let Type::Pointer(pointee) = self { Some(*pointee) } else { None }
    }

    /// The type of a struct's field or an array's element.
    pub fn member(self, index: u32) -> Option<Type> {
        match self {
            Type::Struct(fields) => fields.get(index as usize).copied(),
            Type::Array(element, length) => (index < length).then_some(*element),
            _ => None,
        }
    }

    /// The same type with each opaque one in it replaced by what that lowers to.
    ///
    /// # Panics
    ///
    /// If an opaque type lowers to one that mentions it.
    #[inline]
    pub fn lowered(self) -> Type {
        if let Type::Scalar(_) = self { self } else { self.lowered_within(0) }
    }

    fn lowered_within(self, depth: u32) -> Type {
        let lower = |ty: Type| deep(|| ty.lowered_within(depth));
        match self {
            Type::Scalar(_) => self,
            Type::Pointer(pointee) => lower(*pointee).pointer(),
            Type::Struct(fields) => Type::structure(fields.iter().copied().map(lower)),
            Type::Array(element, length) => lower(*element).array(length),
            Type::Function(signature) => Type::Function(Interned::new(signature.map(lower))),
            Type::Opaque(opaque) => {
                assert!(depth < MAX_OPAQUE_DEPTH, "the type `{}` contains itself", opaque.name);
                (opaque.lowers_to)().lowered_within(depth + 1)
            }
        }
    }

    /// Its size and alignment.
    pub fn layout(self) -> Layout {
        match self {
            Type::Scalar(scalar) => {
                let size = u64::from(scalar.bits().div_ceil(8));
                Layout { size, align: size }
            }
            Type::Pointer(_) | Type::Function(_) => Layout { size: 8, align: 8 },
            Type::Opaque(_) => self.lowered().layout(),
            Type::Array(element, length) => {
                let Layout { size, align } = deep(|| element.layout());
                Layout { size: size.saturating_mul(length.into()), align }
            }
            Type::Struct(fields) => {
                let Layout { size, align } = Layout::of_fields(&fields);
                Layout { size: round_up(size, align), align }
            }
        }
    }

    /// How many bytes into a struct or array one of its members starts.
    pub fn offset_of(self, index: u32) -> Option<u64> {
        let member = self.member(index)?.layout();
        Some(match self {
            Type::Struct(fields) => {
                round_up(Layout::of_fields(&fields[..index as usize]).size, member.align)
            }
            _ => member.size.saturating_mul(index.into()),
        })
    }
}

impl Layout {
    /// These fields one after another, with no padding after the last.
    fn of_fields(fields: &[Type]) -> Layout {
        fields.iter().fold(Layout { size: 0, align: 1 }, |so_far, field| {
            let Layout { size, align } = deep(|| field.layout());
            Layout {
                size: round_up(so_far.size, align).saturating_add(size),
                align: so_far.align.max(align),
            }
        })
    }
}

fn round_up(size: u64, align: u64) -> u64 {
    size.checked_next_multiple_of(align).unwrap_or(u64::MAX)
}

impl From<Scalar> for Type {
    fn from(scalar: Scalar) -> Self {
        Type::Scalar(scalar)
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        deep(|| match self {
            Type::Scalar(scalar) => scalar.fmt(f),
            Type::Pointer(pointee) => write!(f, "*{}", **pointee),
            Type::Struct(fields) => write!(f, "({})", list(fields)),
            Type::Array(element, length) => write!(f, "[{}; {length}]", **element),
            Type::Function(signature) => signature.fmt(f),
            Type::Opaque(opaque) => f.write_str(opaque.name),
        })
    }
}

fn list(types: &[Type]) -> String {
    types.iter().map(Type::to_string).collect::<Vec<_>>().join(", ")
}

impl Atom for Type {
    fn print(&self, out: &mut Printer) {
        out.display(self);
    }

    fn parse(input: &mut Parser<'_>) -> Parsed<Self> {
        let start = input.mark();
        let ty = if input.eat("*") {
            return Ok(input.nested(Self::parse)?.pointer());
        } else if input.eat("fn") {
            let params = type_list(input)?;
            let result = input.eat("->").then(|| input.nested(Self::parse)).transpose()?;
            return Ok(Type::Function(Interned::new(Signature { params, result })));
        } else if input.peek("(") {
            Type::structure(type_list(input)?)
        } else if input.eat("[") {
            let element = input.nested(Self::parse)?;
            input.expect(";")?;
            let length = u32::parse(input)?;
            input.expect("]")?;
            element.array(length)
        } else {
            return named_type(input);
        };
        if ty.layout().size > MAX_TYPE_SIZE {
            return Err(
                input.refuse(start, format!("this type takes more than {MAX_TYPE_SIZE} bytes"))
            );
        }
        Ok(ty)
    }
}

fn named_type(input: &mut Parser<'_>) -> Parsed<Type> {
    let start = input.mark();
    let name = input.word_as("a type", |word| Some(word).filter(|word| !word.is_empty()))?;
    let opaque = || OpaqueType::named(name).map(Type::Opaque);
    Scalar::from_name(name).map(Type::Scalar).or_else(opaque).ok_or_else(|| {
        let known = Scalar::ALL.map(Scalar::name).into_iter().chain(OpaqueType::names());
        input.refuse(start, unknown("type", name, known))
    })
}

fn type_list(input: &mut Parser<'_>) -> Parsed<Vec<Type>> {
    input.expect("(")?;
    let mut types = Vec::new();
    while input.expect(")").is_err() {
        if !types.is_empty() {
            input.expect(",")?;
        }
        types.push(input.nested(Type::parse)?);
    }
    Ok(types)
}
