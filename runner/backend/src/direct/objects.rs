//! The object files that make up a native program.

use std::path::{Path, PathBuf};
use std::{fs, io};

use filo_ir::Diagnostic;
use filo_llvm::Module;
use filo_ssa::RuntimeFunction;

/// A module's code, Filo's runtime, and the runtime functions that the module calls.
pub(super) struct Objects {
    program: Vec<u8>,
    functions: Vec<&'static [u8]>,
}

impl Objects {
    pub fn of(module: &Module) -> Result<Self, Diagnostic> {
        let mut functions = Vec::new();
        for function in module.runtime_functions()? {
            let object = object_of(function)?;
            if !functions.contains(&object) {
                functions.push(object);
            }
        }
        Ok(Self { program: module.object()?, functions })
    }

    /// Writes each to a file in `folder`.
    pub fn write(&self, folder: &Path) -> io::Result<Vec<PathBuf>> {
        let stock = [("program.o", &*self.program), ("runtime.o", filo_runtime::OBJECT)];
        let stock = stock.map(|(name, bytes)| (name.to_owned(), bytes));
        let names = (1..).map(|number| format!("functions{number}.o"));
        let all = stock.into_iter().chain(names.zip(self.functions.iter().copied()));
        all.map(|(name, bytes)| {
            let path = folder.join(name);
            fs::write(&path, bytes).map(|()| path)
        })
        .collect()
    }
}

fn object_of(function: &RuntimeFunction) -> Result<&'static [u8], Diagnostic> {
    let RuntimeFunction { name, file, .. } = function;
    let error = |cause: &str| {
        Diagnostic::error(format!("there is nothing to link for the runtime function `{name}`"))
            .note(format!("it is declared in `{file}`, {cause}"))
    };
    let object = function.object.ok_or_else(|| {
        error("whose crate does not compile it for the linker")
            .help(format!(
                "give that crate this `build.rs`: fn main() {{ filo::runtime::compile({file:?}) }}"
            ))
            .help("list `filo` under `[build-dependencies]` too, with the feature `runtime`")
    })?;
    // An object's table of strings ends each symbol with a zero.
    let symbol = format!("{}\0", function.symbol());
    if object.windows(symbol.len()).any(|bytes| bytes == symbol.as_bytes()) {
        return Ok(object);
    }
    Err(error("but its crate's `build.rs` compiles another file").help("move it to that file"))
}
