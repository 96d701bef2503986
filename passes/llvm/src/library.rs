//! A module's code in this process.

use crate::native::Code;

/// A module that has been [loaded](crate::Module::load). Its code lasts as long as this does.
pub struct Library {
    pub(crate) code: Code,
    pub(crate) exports: Vec<Export>,
}

/// A function that a module exports.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Export {
    /// The name that it had in Ssa.
    pub name: String,
    /// The signature that it had there, as text.
    pub signature: String,
}

impl Library {
    /// The functions that can be called.
    pub fn exports(&self) -> &[Export] {
        &self.exports
    }

    /// Calls the export at this index, within the runtime's `host::call`. `words` has the bits of
    /// each argument, and at least one word, as the first gets those of the result.
    ///
    /// The program has the rights of native code, so a fault in it is a fault of the process.
    #[inline]
    pub fn call(&self, export: usize, words: &mut [u64]) {
        self.code.call(export, words);
    }
}
