//! Reporting a pass that panicked or broke a verifier.

use std::io::Write;
use std::ops::ControlFlow;
use std::path::PathBuf;

use filo_ir::{Diagnostic, PrintOptions, SourceMap, write_dump};
use filo_pass::{Event, Execution, Failure, Fault, Observer, Plan, Report};

use crate::compile::PipelineFlags;
use crate::input::Input;
use crate::session::{Error, FAULT, Session};

/// Names the pass, and leaves the program that it was given in a file.
pub(crate) fn report(
    fault: Fault,
    input: &Input,
    plan: &Plan,
    pipeline: &PipelineFlags,
    session: &Session<'_>,
) -> Error {
    let (fault, dump) = match replay(&fault.step, input, plan, session) {
        Ok(dump) => (fault, dump),
        // A pass that chokes on a broken program is not the one to blame.
        Err(earlier) => {
            let dump = replay(&earlier.step, input, plan, session).ok().flatten();
            (*earlier, dump)
        }
    };
    let (pass, compiler) = (fault.pass, session.compiler.name());
    let mut error =
        Diagnostic::from(fault).note(format!("this is a fault in {compiler}, not in the program"));
    if !session.is_golden()
        && let Some(path) = dump.and_then(|dump| keep(&dump, compiler))
    {
        let path = path.to_string_lossy();
        // The same pipeline resumes at the step, with its options.
        let chosen = match (&pipeline.passes, &pipeline.pipeline) {
            (Some(passes), _) => ["--passes", passes],
            (None, Some(name)) => ["-p", name],
            (None, None) => ["--passes", pass],
        };
        let words =
            [compiler, "opt", &path, chosen[0], chosen[1], "--stop-after", pass, "--verify-each"];
        error =
            error.help(format!("to reproduce it: {}", shlex::try_join(words).unwrap_or_default()));
    }
    Error::Exit(FAULT, vec![error])
}

/// Compiles again up to the step, verifying each pass, and gives the dump there or an earlier
/// fault. Keeping each pass's input, just in case, would cost every run a copy.
fn replay(
    step: &str,
    input: &Input,
    plan: &Plan,
    session: &Session<'_>,
) -> Result<Option<String>, Box<Fault>> {
    struct Capture<'a>(&'a str, &'a SourceMap, Option<String>);

    impl Observer for Capture<'_> {
        fn before(&mut self, event: &Event<'_>) -> ControlFlow<()> {
            if event.id != self.0 {
                return ControlFlow::Continue(());
            }
            let options = PrintOptions { sources: Some(self.1), only: None };
            self.2 = Some(write_dump(event.ir, Some(&event.state.progress()), &options));
            ControlFlow::Break(())
        }
    }

    let (mut report, mut capture) =
        (Report::new(session.sources), Capture(step, session.sources, None));
    let Ok((ir, _)) = input.parse(session.compiler, &mut report) else { return Ok(None) };
    let verify_each = Some(session.compiler.registry());
    match (Execution { report: &mut report, observer: &mut capture, verify_each }).run(plan, ir) {
        Err(Failure::Fault(earlier)) => Err(earlier),
        _ => Ok(capture.2),
    }
}

fn keep(dump: &str, compiler: &str) -> Option<PathBuf> {
    let mut file = tempfile::Builder::new()
        .prefix(&format!("{compiler}-fault-"))
        .suffix(".ir")
        .tempfile()
        .ok()?;
    file.write_all(dump.as_bytes()).ok()?;
    Some(file.keep().ok()?.1)
}
