//! Hands out names that do not clash.

use filo_ir::Symbol;
use rustc_hash::FxHashMap;

/// One name space: the functions of a program, or the variables or labels of a function.
#[derive(Default)]
pub(crate) struct Names {
    /// Each name in use, with the last suffix that was tried on it.
    taken: FxHashMap<Symbol, u32>,
}

impl Names {
    /// Takes `wanted` if it is free, and otherwise the first free of `wanted.1`, `wanted.2`, ….
    pub fn fresh(&mut self, wanted: Symbol) -> Symbol {
        let mut name = wanted;
        while self.taken.contains_key(&name) {
            let suffix = self.taken.entry(wanted).or_default();
            *suffix += 1;
            name = Symbol::new(&format!("{wanted}.{suffix}"));
        }
        self.taken.insert(name, 0);
        name
    }
}
