//! Interned names and values.

use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::ops::Deref;

/// An interned string. It is compared by address, but ordered and hashed by its text, so that no
/// result depends on the order in which names were first seen.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Symbol(ustr::Ustr);

impl Symbol {
    /// Interns `text`.
    pub fn new(text: &str) -> Self {
        Self(ustr::ustr(text))
    }

    /// The interned text.
    #[inline]
    pub fn as_str(self) -> &'static str {
        self.0.as_str()
    }
}

/// The [`Symbol`] for a string literal, interned once however often this runs.
#[macro_export]
macro_rules! symbol {
    ($text:literal) => {{
        static SYMBOL: ::std::sync::LazyLock<$crate::Symbol> =
            ::std::sync::LazyLock::new(|| $crate::Symbol::new($text));
        *SYMBOL
    }};
}

impl AsRef<str> for Symbol {
    fn as_ref(&self) -> &str {
        self.as_str()
    }
}

impl From<&str> for Symbol {
    fn from(text: &str) -> Self {
        Self::new(text)
    }
}

impl Deref for Symbol {
    type Target = str;

    #[inline]
    fn deref(&self) -> &str {
        self.as_str()
    }
}

impl PartialEq<&str> for Symbol {
    fn eq(&self, text: &&str) -> bool {
        self.as_str() == *text
    }
}

impl Hash for Symbol {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.as_str().hash(state);
    }
}

impl Ord for Symbol {
    fn cmp(&self, other: &Self) -> Ordering {
        self.as_str().cmp(other.as_str())
    }
}

impl PartialOrd for Symbol {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl fmt::Display for Symbol {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}

impl fmt::Debug for Symbol {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self.as_str(), f)
    }
}

/// An interned value, such as a type: `Copy`, and compared by address.
pub struct Interned<T: 'static>(internment::Intern<Hashed<T>>);

/// Keeps the hash, so that hashing a nested type does not walk it.
#[derive(PartialEq, Eq, Hash)]
struct Hashed<T> {
    hash: u64,
    value: T,
}

impl<T: Eq + Hash + Send + Sync> Interned<T> {
    /// Interns `value`.
    pub fn new(value: T) -> Self {
        let mut hasher = rustc_hash::FxHasher::default();
        value.hash(&mut hasher);
        Self(internment::Intern::new(Hashed { hash: hasher.finish(), value }))
    }
}

impl<T> Clone for Interned<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Interned<T> {}

impl<T: Eq + Hash + Send + Sync> Deref for Interned<T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        &self.0.as_ref().value
    }
}

impl<T: Eq + Hash + Send + Sync> PartialEq for Interned<T> {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

impl<T: Eq + Hash + Send + Sync> Eq for Interned<T> {}

impl<T: Eq + Hash + Send + Sync> Hash for Interned<T> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.0.hash);
    }
}

impl<T: fmt::Debug + Eq + Hash + Send + Sync> fmt::Debug for Interned<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (**self).fmt(f)
    }
}
