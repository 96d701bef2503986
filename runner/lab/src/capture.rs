//! Running a command in this process, and keeping what it writes.

use std::io::{self, Write};
use std::path::Path;

use filo_ir::SourceMap;

use crate::cli::Arguments;
use crate::commands::Command;
use crate::session::{Caller, Session, USAGE};
use crate::{Compiler, Disk};

/// What a command wrote, and how it ended.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Transcript {
    /// Its standard output.
    pub out: String,
    /// Its standard error.
    pub err: String,
    /// Its exit status.
    pub status: u8,
}

/// Runs a command line, such as `["run", "a.bril"]`, as the compiler's `main` would, with inputs
/// read from `folder`. A program that it runs can neither end this process nor write to its streams.
pub fn capture(
    compiler: &dyn Compiler,
    folder: impl AsRef<Path>,
    words: &[impl AsRef<str>],
) -> Transcript {
    match Arguments::read(
        compiler,
        [compiler.name()].into_iter().chain(words.iter().map(|word| -> &str { word.as_ref() })),
    ) {
        Ok(arguments) => command(&arguments.command, compiler, folder.as_ref(), Caller::Library),
        Err(error) if error.use_stderr() => {
            Transcript { out: String::new(), err: error.to_string(), status: USAGE }
        }
        Err(help) => Transcript { out: help.to_string(), err: String::new(), status: 0 },
    }
}

pub(crate) fn command(
    command: &Command,
    compiler: &dyn Compiler,
    folder: &Path,
    caller: Caller<'_>,
) -> Transcript {
    let (mut out, mut err) = (Capped::default(), Capped::default());
    let sources = &SourceMap::new(Disk { folder: folder.to_owned() });
    let status =
        command.execute(&mut Session { compiler, sources, out: &mut out, err: &mut err, caller });
    let [out, err] = [out, err].map(|stream| String::from_utf8_lossy(&stream.0).into_owned());
    Transcript { out, err, status }
}

/// A stream in memory, which a program that prints for ever cannot fill the machine with.
#[derive(Default)]
struct Capped(Vec<u8>);

impl Write for Capped {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        const LIMIT: usize = 64 << 20;
        if self.0.len() > LIMIT {
            return Err(io::Error::other("at most 64 MiB of output is kept"));
        }
        self.0.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
