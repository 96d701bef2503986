//! Runs a compiled program in a process of its own.

use std::io::{self, ErrorKind, Read, Seek, Write};
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use filo_ir::Diagnostic;
use filo_llvm::Module;
use filo_runtime::{TIME_LIMIT, TRAP_STATUS};

use super::{LinkInput, build};

/// How an executable ended.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Exit {
    /// Its exit status. One that was killed counts as having trapped.
    pub status: u8,
    /// What it printed on standard error, and then why it was killed, if it was.
    pub errors: String,
    /// Whether it was killed for running too long.
    pub timed_out: bool,
}

/// Links `module` in a temporary folder, and runs it as [`run_executable`] does.
pub fn run(
    module: &Module,
    inputs: &[LinkInput],
    arguments: &[String],
    output: &mut dyn Write,
    timeout: Option<Duration>,
) -> Result<Exit, Diagnostic> {
    let cannot_run = |cause| Diagnostic::error(format!("cannot run the program: {cause}"));
    let scratch = tempfile::tempdir().map_err(cannot_run)?;
    let executable = scratch.path().join("program");
    build(module, inputs, &executable)?;
    run_executable(&executable, arguments, output, timeout).map_err(cannot_run)
}

/// Runs an executable, copies what it prints to `output`, and kills it after `timeout`.
pub fn run_executable(
    executable: &Path,
    arguments: &[String],
    output: &mut dyn Write,
    timeout: Option<Duration>,
) -> io::Result<Exit> {
    // A file cannot fill up and block the program, as a second pipe could.
    let mut error_file = tempfile::tempfile()?;
    let mut child = Command::new(Path::new(".").join(executable))
        .args(arguments)
        .stdout(Stdio::piped())
        .stderr(error_file.try_clone()?)
        .spawn()?;
    let mut printed = child.stdout.take().expect("it was piped");

    let (finished, until_finished) = mpsc::channel::<()>();
    let watchdog = thread::spawn(move || {
        let waited = until_finished.recv_timeout(timeout.unwrap_or(Duration::MAX));
        let timed_out = waited == Err(RecvTimeoutError::Timeout);
        if timed_out {
            child.kill()?;
        }
        child.wait().map(|status| (status, timed_out))
    });
    let copied = io::copy(&mut printed, output).and_then(|_| output.flush());
    // With its pipe closed, a program that is still running ends at its next write.
    drop((printed, finished));
    let (status, timed_out) = watchdog.join().expect("the watchdog does not panic")?;
    copied
        .or_else(|cause| if cause.kind() == ErrorKind::BrokenPipe { Ok(()) } else { Err(cause) })?;

    let mut errors = Vec::new();
    error_file.rewind()?;
    error_file.read_to_end(&mut errors)?;
    let mut errors = String::from_utf8_lossy(&errors).into_owned();
    match status.code() {
        Some(_) => {}
        None if timed_out => errors += &format!("error: {TIME_LIMIT}\n"),
        None => errors += &format!("error: the program was killed ({status})\n"),
    }
    Ok(Exit { status: status.code().map_or(TRAP_STATUS, |code| code as u8), errors, timed_out })
}
