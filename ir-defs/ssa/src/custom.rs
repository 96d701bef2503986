//! What other crates add to Cfg and Ssa: operations, types and runtime functions.
//!
//! Each is a `static` that an [`Op`](crate::Op) or a [`Type`](crate::Type) points to, so a pass needs
//! no table to learn its meaning. Only text does, to get from a name back to the `static`.

mod opaque;
mod operation;
mod runtime_function;

use std::collections::BTreeMap;
use std::sync::{PoisonError, RwLock};

pub use opaque::OpaqueType;
pub use operation::{Evaluation, Lowering, Operation};
pub use runtime_function::{Implementation, RuntimeFunction};

/// The registered definitions of one kind, in the order of their names.
struct Table<T: 'static>(RwLock<BTreeMap<&'static str, &'static T>>);

impl<T> Table<T> {
    const fn new() -> Self {
        Self(RwLock::new(BTreeMap::new()))
    }

    fn add(&self, name: &'static str, definition: &'static T) {
        let is_word = name.starts_with(|c: char| c.is_ascii_alphabetic())
            && name.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c));
        assert!(is_word, "`{name}` must be an ASCII letter, and then letters, digits and `-_.`");
        let first = *self
            .0
            .write()
            .unwrap_or_else(PoisonError::into_inner)
            .entry(name)
            .or_insert(definition);
        assert!(std::ptr::eq(first, definition), "two definitions are named `{name}`");
    }

    fn get(&self, name: &str) -> Option<&'static T> {
        self.0.read().unwrap_or_else(PoisonError::into_inner).get(name).copied()
    }

    fn names(&self) -> Vec<&'static str> {
        self.0.read().unwrap_or_else(PoisonError::into_inner).keys().copied().collect()
    }
}

/// Makes a definition compare, hash and print as its name, so that no result depends on its address.
macro_rules! known_by_name {
    ($($kind:ident),*) => {$(
        impl PartialEq for $kind {
            fn eq(&self, other: &Self) -> bool {
                self.name == other.name
            }
        }

        impl Eq for $kind {}

        impl Ord for $kind {
            fn cmp(&self, other: &Self) -> std::cmp::Ordering {
                self.name.cmp(other.name)
            }
        }

        impl PartialOrd for $kind {
            fn partial_cmp(&self, other: &Self) -> Option<std::cmp::Ordering> {
                Some(self.cmp(other))
            }
        }

        impl std::hash::Hash for $kind {
            fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
                self.name.hash(state);
            }
        }

        impl std::fmt::Debug for $kind {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.write_str(self.name)
            }
        }
    )*};
}

known_by_name!(Operation, OpaqueType, RuntimeFunction);

/// Says that no `kind` of definition is called `name`, and offers the nearest that is.
pub(crate) fn unknown<'a>(
    kind: &str,
    name: &str,
    known: impl IntoIterator<Item = &'a str>,
) -> String {
    match filo_ir::nearest(name, known) {
        Some(near) => format!("unknown {kind} `{name}`; did you mean `{near}`?"),
        None => format!("unknown {kind} `{name}`, which this compiler has not registered"),
    }
}
