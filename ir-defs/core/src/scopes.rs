//! Scoped environments.

use std::hash::Hash;

use rustc_hash::FxHashMap;

/// The first few bindings are found sooner by searching than by hashing.
const SEARCHED: usize = 12;

/// What names mean at one point of a walk. An inner binding hides an outer one until its scope is
/// left, and every operation takes constant time at any depth.
///
/// ```
/// let mut names = filo_ir::Scopes::default();
/// names.bind("x", 1);
/// let inner = names.enter();
/// names.bind("x", 2);
/// assert_eq!(names.get(&"x"), Some(&2));
/// names.leave(inner);
/// assert_eq!(names.get(&"x"), Some(&1));
/// ```
#[derive(Clone, Debug)]
pub struct Scopes<K, V> {
    /// Where each name's innermost binding is, unless that is among the [`SEARCHED`].
    visible: FxHashMap<K, usize>,
    /// Each binding, with the one that it hides.
    bindings: Vec<(K, V, Option<usize>)>,
}

/// A scope that has been entered.
#[derive(Clone, Copy, Debug)]
#[must_use = "give it to `Scopes::leave`"]
pub struct Scope(usize);

impl<K, V> Default for Scopes<K, V> {
    fn default() -> Self {
        Self { visible: FxHashMap::default(), bindings: Vec::with_capacity(SEARCHED) }
    }
}

impl<K: Clone + Eq + Hash, V> Scopes<K, V> {
    /// Starts a scope.
    pub fn enter(&self) -> Scope {
        Scope(self.bindings.len())
    }

    /// Forgets what has been bound since `scope` was entered.
    pub fn leave(&mut self, scope: Scope) {
        while self.bindings.len() > scope.0.max(SEARCHED) {
            match self.bindings.pop() {
                Some((name, _, Some(hidden))) => self.visible.insert(name, hidden),
                unhiding => unhiding.and_then(|(name, ..)| self.visible.remove(&name)),
            };
        }
        self.bindings.truncate(scope.0);
    }

    /// Binds a name in the current scope.
    pub fn bind(&mut self, name: K, value: V) {
        let index = self.bindings.len();
        let hidden = if index < SEARCHED { None } else { self.visible.insert(name.clone(), index) };
        self.bindings.push((name, value, hidden));
    }

    /// What a name means here.
    pub fn get(&self, name: &K) -> Option<&V> {
        self.find(name).map(|index| &self.bindings[index].1)
    }

    /// What a name has been bound to since `scope` was entered, for refusing a second binding.
    pub fn get_since(&self, scope: Scope, name: &K) -> Option<&V> {
        let index = self.find(name).filter(|&index| index >= scope.0)?;
        Some(&self.bindings[index].1)
    }

    #[inline]
    fn find(&self, name: &K) -> Option<usize> {
        let first = &self.bindings[..self.bindings.len().min(SEARCHED)];
        let searched = || first.iter().rposition(|(bound, ..)| bound == name);
        self.visible.get(name).copied().or_else(searched)
    }

    /// Every name that is bound, outermost first, for suggesting the nearest.
    pub fn names(&self) -> impl Iterator<Item = &K> {
        self.bindings.iter().map(|(name, ..)| name)
    }
}
