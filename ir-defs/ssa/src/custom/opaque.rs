//! Types whose representation is hidden until they are lowered.

use super::Table;
use crate::{Scalar, Type};

static REGISTERED: Table<OpaqueType> = Table::new();

/// What a [`Type::Opaque`] is.
///
/// Its values can be copied, selected, passed, stored and packed, and written as a `const` if it
/// lowers to a scalar. Only a custom [`Operation`](crate::Operation) can look inside one.
///
/// ```
/// # use filo_ssa::{OpaqueType, Type};
/// static MONEY: OpaqueType = OpaqueType { name: "money", lowers_to: || Type::I64 };
///
/// assert_eq!(Type::Opaque(&MONEY).pointer().lowered(), Type::I64.pointer());
/// ```
pub struct OpaqueType {
    /// How dumps spell it.
    pub name: &'static str,
    /// Its representation. That may mention other opaque types, but never leads back to this one.
    pub lowers_to: fn() -> Type,
}

impl OpaqueType {
    /// Lets dumps name it, throughout this process. To do so again changes nothing.
    ///
    /// # Panics
    ///
    /// If its name is not one word, or is that of another type.
    pub fn register(&'static self) {
        let is_reserved = self.name == "fn" || Scalar::from_name(self.name).is_some();
        assert!(!is_reserved, "`{}` is a built-in type", self.name);
        REGISTERED.add(self.name, self);
    }

    pub(crate) fn named(name: &str) -> Option<&'static Self> {
        REGISTERED.get(name)
    }

    pub(crate) fn names() -> Vec<&'static str> {
        REGISTERED.names()
    }
}
