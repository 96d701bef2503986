//! One command's view of the world: its compiler, its files and its two streams.

use std::io::{self, Write};
use std::time::Duration;

use filo_ir::{Diagnostic, SourceMap};

use crate::Compiler;

/// The input was refused, or a check failed.
pub(crate) const REFUSED: u8 = 1;
/// The command line was wrong.
pub(crate) const USAGE: u8 = 2;
/// The compiler itself is at fault.
pub(crate) const FAULT: u8 = 70;

/// Why a command ended early.
pub(crate) enum Error {
    /// It exits with this status after these messages.
    Exit(u8, Vec<Diagnostic>),
    /// One of its streams failed.
    Stream(io::Error),
}

pub(crate) type Result<T> = std::result::Result<T, Error>;

impl Error {
    pub fn usage(error: Diagnostic) -> Self {
        Self::Exit(USAGE, vec![error])
    }
}

impl From<Diagnostic> for Error {
    fn from(error: Diagnostic) -> Self {
        Self::Exit(REFUSED, vec![error])
    }
}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        Self::Stream(error)
    }
}

/// Who gave the command.
pub(crate) enum Caller<'a> {
    /// A person or a script. The streams are the process's own.
    Process { colour: bool, stdout_is_terminal: bool },
    /// Rust code, which keeps what is written.
    Library,
    /// The golden harness, which keeps what is written, and may want each step's digest.
    Golden { trace: Option<&'a mut crate::golden::Trace> },
}

pub(crate) struct Session<'a> {
    pub compiler: &'a dyn Compiler,
    pub sources: &'a SourceMap,
    pub out: &'a mut dyn Write,
    pub err: &'a mut dyn Write,
    pub caller: Caller<'a>,
}

impl Session<'_> {
    pub fn is_golden(&self) -> bool {
        matches!(self.caller, Caller::Golden { .. })
    }

    pub fn has_colour(&self) -> bool {
        matches!(self.caller, Caller::Process { colour: true, .. })
    }

    /// A test that never ends must still fail.
    pub fn default_timeout(&self) -> Option<Duration> {
        self.is_golden().then_some(Duration::from_secs(10))
    }

    pub fn show(&mut self, diagnostics: &[Diagnostic]) -> io::Result<()> {
        for diagnostic in diagnostics {
            let render =
                if self.has_colour() { Diagnostic::render_in_colour } else { Diagnostic::render };
            let spacing = if diagnostics.len() > 1 { "\n" } else { "" };
            writeln!(self.err, "{}{spacing}", render(diagnostic, self.sources))?;
        }
        Ok(())
    }

    /// Reports how a command ended, and gives its exit status.
    pub fn conclude(&mut self, result: Result<u8>) -> u8 {
        // A command that has failed already has said why, and that may be this very stream.
        let flushed = |status| {
            Ok(self
                .out
                .flush()
                .map(|()| status)
                .or_else(|cause| if status == 0 { Err(cause) } else { Ok(status) })?)
        };
        let (status, errors) = match result.and_then(flushed) {
            Ok(status) => (status, Vec::new()),
            Err(Error::Exit(status, errors)) => (status, errors),
            Err(Error::Stream(cause)) if cause.kind() == io::ErrorKind::BrokenPipe => {
                (0, Vec::new())
            }
            Err(Error::Stream(cause)) => {
                (REFUSED, vec![Diagnostic::error(format!("cannot write the output: {cause}"))])
            }
        };
        // With standard error gone too, the status is all that is left to say.
        _ = self.show(&errors).and_then(|()| self.err.flush());
        status
    }
}
