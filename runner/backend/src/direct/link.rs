//! Links executables with the system's C compiler.

use std::convert::Infallible;
use std::ffi::OsString;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::str::FromStr;
use std::{env, fs, io};

use filo_ir::Diagnostic;
use filo_llvm::Module;

use super::objects::Objects;

/// Drops the parts of the runtime that a program does not call.
const TRIM: &str = if cfg!(target_os = "macos") {
    "-Wl,-dead_strip,-S"
} else {
    "-Wl,--gc-sections,--as-needed,-S"
};

/// Something to link in, for a program's externs.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum LinkInput {
    /// An object, a library, or a C file.
    File(PathBuf),
    /// `-lNAME`: a library that the linker looks for.
    Library(String),
}

impl FromStr for LinkInput {
    type Err = Infallible;

    fn from_str(text: &str) -> Result<Self, Infallible> {
        Ok(text
            .strip_prefix("-l")
            .map_or(Self::File(text.into()), |name| Self::Library(name.into())))
    }
}

impl LinkInput {
    fn argument(&self) -> OsString {
        match self {
            // With a folder in front, no file name can be taken for an option.
            Self::File(path) => Path::new(".").join(path).into(),
            Self::Library(name) => format!("-l{name}").into(),
        }
    }
}

/// Writes `module` as the executable `output`, which is replaced whole or not at all.
pub fn build(module: &Module, inputs: &[LinkInput], output: &Path) -> Result<(), Diagnostic> {
    let cannot_write = |cause: io::Error| {
        Diagnostic::error(format!("cannot write `{}`: {cause}", output.display()))
    };
    module.require_main()?;
    let objects = Objects::of(module)?;

    // A device such as /dev/null must be written to, never replaced.
    let is_special = fs::metadata(output).is_ok_and(|existing| !existing.is_file());
    let folder = match output.parent() {
        Some(beside) if !is_special => Path::new(".").join(beside),
        _ => env::temp_dir(),
    };
    fs::metadata(&folder).map_err(cannot_write)?;
    let scratch = tempfile::TempDir::with_prefix_in(".filo-", folder).map_err(cannot_write)?;
    let linked = scratch.path().join("linked");
    link(&objects.write(scratch.path()).map_err(cannot_write)?, inputs, &linked)?;
    if is_special {
        fs::read(linked).and_then(|bytes| fs::write(output, bytes)).map_err(cannot_write)
    } else {
        fs::rename(linked, output).map_err(cannot_write)
    }
}

fn link(objects: &[PathBuf], inputs: &[LinkInput], output: &Path) -> Result<(), Diagnostic> {
    let linker = env::var_os("FILO_LINKER").unwrap_or_else(|| "cc".into());
    let finished = Command::new(&linker)
        .arg(TRIM)
        .args(objects)
        .args(inputs.iter().map(LinkInput::argument))
        .args(["-pthread", "-lm", "-o"])
        .arg(output)
        .output();
    let linker = linker.display();
    match finished {
        Ok(finished) if finished.status.success() => Ok(()),
        Ok(finished) => Err(Diagnostic::error(format!("linking with `{linker}` failed"))
            .note(String::from_utf8_lossy(&finished.stderr).trim_end())),
        Err(cause) if cause.kind() == ErrorKind::NotFound => Err(Diagnostic::error(format!(
            "cannot find the linker `{linker}`"
        ))
        .help("install a C compiler (on Debian, `build-essential`), or name one in FILO_LINKER")),
        Err(cause) => Err(Diagnostic::error(format!("cannot run the linker `{linker}`: {cause}"))),
    }
}
