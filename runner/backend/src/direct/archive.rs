//! Static libraries, for programs in other languages to link.

use std::process::Command;
use std::{fs, io};

use filo_ir::Diagnostic;
use filo_llvm::Module;

use super::objects::Objects;

/// A `.a` file of the module with all the runtime that it needs.
pub fn static_library(module: &Module) -> Result<Vec<u8>, Diagnostic> {
    archive(&Objects::of(module)?)
        .map_err(|cause| Diagnostic::error(format!("cannot make a library with `ar`: {cause}")))
}

fn archive(objects: &Objects) -> io::Result<Vec<u8>> {
    let scratch = tempfile::tempdir()?;
    let (members, library) = (objects.write(scratch.path())?, scratch.path().join("library.a"));
    // `D` leaves out times and owners, so that the same module gives the same bytes.
    let finished = Command::new("ar").arg("rcsD").arg(&library).args(members).output()?;
    if !finished.status.success() {
        return Err(io::Error::other(String::from_utf8_lossy(&finished.stderr).trim_end()));
    }
    fs::read(library)
}
