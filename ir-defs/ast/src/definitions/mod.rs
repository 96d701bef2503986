//! The named types and the constants of a typed program, and the layout of values in memory.

mod text;

use filo_ir::Symbol;
use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use crate::{ArrayType, Constant, DefId, Scalar, Type};

/// The size of the largest value in bytes, and the length of the longest array.
pub const MAX_VALUE_SIZE: u64 = 1 << 30;

/// How deeply types may nest in one another.
pub const MAX_TYPE_DEPTH: u32 = 1000;

/// How many fields a struct may have, counting those of the structs in it.
pub const MAX_TYPE_FIELDS: u32 = 100_000;

/// The context of the typed stages. A definition can only refer to those before it, so every type
/// in it is finite, and within the limits.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Definitions(IndexMap<DefId, Definition, FxBuildHasher>);

#[derive(Clone, Debug, PartialEq)]
enum Definition {
    Struct(Structure),
    /// Holds the representation, which is never itself distinct.
    Distinct(Type),
    Constant(Type, Constant),
}

/// A struct. Its fields are laid out in order, as in C.
#[derive(Clone, Debug, PartialEq)]
pub struct Structure {
    /// Its id.
    pub id: DefId,
    /// Its fields, in order.
    pub fields: IndexMap<Symbol, Member, FxBuildHasher>,
    layout: Layout,
}

/// A field of a [`Structure`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Member {
    /// Its type.
    pub ty: Type,
    /// Where it starts, in bytes.
    pub offset: u64,
}

/// How a type is represented, whether or not it is distinct.
#[derive(Clone, Copy, Debug)]
pub enum Shape<'a> {
    /// `()`
    Unit,
    /// A scalar.
    Scalar(Scalar),
    /// A fixed array.
    Array(ArrayType),
    /// A struct.
    Struct(&'a Structure),
}

/// The room that a value takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Layout {
    /// In bytes, a multiple of the alignment.
    pub size: u64,
    /// In bytes.
    pub align: u64,
    depth: u32,
    fields: u32,
}

/// Why a type has no layout.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum LayoutError {
    /// It names something that is not a type.
    #[error("`{0}` is not a type that is defined before this")]
    Undefined(DefId),
    /// It passes [`MAX_VALUE_SIZE`].
    #[error("a value can have at most {MAX_VALUE_SIZE} bytes (1 GiB), and as many elements")]
    TooLarge,
    /// It passes [`MAX_TYPE_DEPTH`].
    #[error("types can nest at most {MAX_TYPE_DEPTH} levels deep")]
    TooDeep,
    /// It passes [`MAX_TYPE_FIELDS`].
    #[error("a struct can have at most {MAX_TYPE_FIELDS} fields, counting those nested in it")]
    TooManyFields,
}

impl Layout {
    const EMPTY: Layout = Layout { size: 0, align: 1, depth: 0, fields: 0 };

    /// The layout of a type that wraps `self` and has this size.
    fn wrapped(self, size: u64) -> Result<Self, LayoutError> {
        if size > MAX_VALUE_SIZE {
            Err(LayoutError::TooLarge)
        } else if self.depth >= MAX_TYPE_DEPTH {
            Err(LayoutError::TooDeep)
        } else if self.fields > MAX_TYPE_FIELDS {
            Err(LayoutError::TooManyFields)
        } else {
            Ok(Self { size, depth: self.depth + 1, ..self })
        }
    }
}

impl Definitions {
    /// Defines a struct.
    pub fn add_struct(&mut self, id: DefId, fields: &[(Symbol, Type)]) -> Result<(), LayoutError> {
        let (mut members, mut all) = (IndexMap::default(), Layout::EMPTY);
        for &(name, ty) in fields {
            let Layout { size, align, depth, fields } = self.try_layout(ty)?;
            let offset = all.size.next_multiple_of(align);
            members.insert(name, Member { ty, offset });
            all = Layout {
                size: offset + size,
                align: align.max(all.align),
                depth: depth.max(all.depth),
                fields: all.fields.saturating_add(fields + 1),
            };
        }
        let layout = all.wrapped(all.size.next_multiple_of(all.align))?;
        self.0.insert(id, Definition::Struct(Structure { id, fields: members, layout }));
        Ok(())
    }

    /// Defines a distinct type over `base`.
    pub fn add_distinct(&mut self, id: DefId, base: Type) {
        self.0.insert(id, Definition::Distinct(self.representation(base)));
    }

    /// Defines a constant.
    pub fn add_constant(&mut self, id: DefId, ty: Type, value: Constant) {
        self.0.insert(id, Definition::Constant(ty, value));
    }

    /// The type and value of a constant.
    pub fn constant(&self, id: DefId) -> Option<(Type, &Constant)> {
        match self.0.get(&id)? {
            Definition::Constant(ty, value) => Some((*ty, value)),
            _ => None,
        }
    }

    /// The base of a distinct type, and any other type itself.
    #[inline]
    pub fn representation(&self, ty: Type) -> Type {
        match ty {
            Type::Named(id) if let Some(Definition::Distinct(base)) = self.0.get(&id) => *base,
            _ => ty,
        }
    }

    /// How a type is represented. It must have a [layout](Self::try_layout).
    #[inline]
    pub fn shape(&self, ty: Type) -> Shape<'_> {
        match ty {
            Type::Unit => Shape::Unit,
            Type::Scalar(scalar) => Shape::Scalar(scalar),
            Type::Array(array) => Shape::Array(*array),
            Type::Named(id) => match &self.0[&id] {
                Definition::Struct(structure) => Shape::Struct(structure),
                Definition::Distinct(base) | Definition::Constant(base, _) => self.shape(*base),
            },
        }
    }

    /// The scalar that represents a type, if one does.
    #[inline]
    pub fn scalar(&self, ty: Type) -> Option<Scalar> {
        if let Shape::Scalar(scalar) = self.shape(ty) { Some(scalar) } else { None }
    }

    /// The array that represents a type, if one does.
    pub fn array(&self, ty: Type) -> Option<ArrayType> {
        if let Shape::Array(array) = self.shape(ty) { Some(array) } else { None }
    }

    /// The struct that represents a type, if one does.
    pub fn structure(&self, ty: Type) -> Option<&Structure> {
        if let Shape::Struct(structure) = self.shape(ty) { Some(structure) } else { None }
    }

    /// A field of a type, if it has one of this name.
    pub fn member(&self, ty: Type, name: Symbol) -> Option<Member> {
        self.structure(ty)?.fields.get(&name).copied()
    }

    /// The layout of a type of a checked program.
    #[inline]
    pub fn layout(&self, ty: Type) -> Layout {
        self.try_layout(ty).expect("every type of a checked program has a layout")
    }

    /// The layout of any type.
    pub fn try_layout(&self, ty: Type) -> Result<Layout, LayoutError> {
        match ty {
            Type::Unit => Ok(Layout::EMPTY),
            Type::Scalar(scalar) => {
                let filo_ssa::Layout { size, align } = filo_ssa::Type::Scalar(scalar).layout();
                Ok(Layout { size, align, ..Layout::EMPTY })
            }
            Type::Array(array) if array.length > MAX_VALUE_SIZE => Err(LayoutError::TooLarge),
            Type::Array(array) => {
                let element = self.try_layout(array.element)?;
                element.wrapped(element.size * array.length)
            }
            Type::Named(id) => match self.0.get(&id) {
                Some(Definition::Struct(structure)) => Ok(structure.layout),
                Some(Definition::Distinct(base)) => self.try_layout(*base),
                _ => Err(LayoutError::Undefined(id)),
            },
        }
    }

    /// Whether any type is distinct.
    pub fn has_distinct_types(&self) -> bool {
        self.0.values().any(|definition| matches!(definition, Definition::Distinct(_)))
    }

    /// `ty`, with each distinct type in it replaced by its representation.
    pub fn erase(&self, ty: Type) -> Type {
        match self.representation(ty) {
            Type::Array(array) => Type::array(self.erase(array.element), array.length),
            other => other,
        }
    }

    /// The same structs and constants, with every type [erased](Self::erase).
    pub fn erased(&self) -> Self {
        let mut erased = self.clone();
        erased.0.retain(|_, definition| {
            match definition {
                Definition::Struct(structure) => {
                    structure.fields.values_mut().for_each(|field| field.ty = self.erase(field.ty));
                }
                Definition::Constant(ty, _) => *ty = self.erase(*ty),
                Definition::Distinct(_) => return false,
            }
            true
        });
        erased
    }
}
