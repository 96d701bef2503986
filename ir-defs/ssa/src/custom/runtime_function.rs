//! Rust functions that programs call.

use super::Table;
use crate::{Effect, Scalar, Value};

static REGISTERED: Table<RuntimeFunction> = Table::new();

/// What an [`Op::Runtime`](crate::Op::Runtime) calls. The macro `filo::runtime::functions!` writes
/// one from an ordinary function.
pub struct RuntimeFunction {
    /// How dumps spell it, after `call-runtime @`.
    pub name: &'static str,
    /// What an optimiser may do with a call.
    pub effect: Effect,
    /// The types of its parameters.
    pub params: &'static [Scalar],
    /// The type of its result, if it has one.
    pub result: Option<Scalar>,
    /// The function, for the evaluator and for folding.
    pub call: Implementation,
    /// The address of its [`symbol`](Self::symbol) in this process, for the JIT.
    pub address: fn() -> usize,
    /// An object file that defines its symbol, for the linker, if one was built.
    pub object: Option<&'static [u8]>,
    /// The source file that declares it.
    pub file: &'static str,
}

/// From a call's arguments, the bits of its result or the message of its trap. What it prints is
/// appended to the string.
pub type Implementation = fn(&[Value], &mut String) -> Result<u64, String>;

impl RuntimeFunction {
    /// Starts the symbol of every runtime function, so that none can clash with the C library.
    pub const PREFIX: &str = "filo_runtime_";

    /// Lets dumps name it and native code link to it, throughout this process. To do so again
    /// changes nothing.
    ///
    /// # Panics
    ///
    /// If its name is that of another runtime function.
    pub fn register(&'static self) {
        REGISTERED.add(self.name, self);
    }

    /// The registered function with this name, or a message that offers the nearest.
    pub fn named(name: &str) -> Result<&'static Self, String> {
        REGISTERED
            .get(name)
            .ok_or_else(|| super::unknown("runtime function", name, REGISTERED.names()))
    }

    /// Its name in native code.
    pub fn symbol(&self) -> String {
        format!("{}{}", Self::PREFIX, self.name)
    }

    /// Its result, if a call with these arguments does nothing but give one.
    pub(crate) fn fold(&self, arguments: &[Value]) -> Option<Value> {
        let (result, mut printed) = (self.result?, String::new());
        let bits = (self.call)(arguments, &mut printed).ok()?;
        printed.is_empty().then(|| Value::new(result, bits))
    }
}
