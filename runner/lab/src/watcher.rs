//! The observer behind the command line: dumps, remarks, timing and `--stop-after`.

use std::ops::ControlFlow;
use std::time::Instant;

use filo_pass::{Event, Observer, Remark, Signature};

use crate::dumps::Dumper;
use crate::selection::Selection;
use crate::session::{Caller, Error, Result, Session};
use crate::timing::Timings;

pub(crate) struct Watcher<'a, 'session> {
    pub session: &'a mut Session<'session>,
    pub dumper: Dumper<'a>,
    pub stop_after: Selection,
    /// Whether timings or remarks are wanted, which are for each pass alone.
    pub watches_all: bool,
    pub timings: Timings,
    /// The pass that is running, with its step and when it began.
    pub running: Option<(&'static str, String, Instant)>,
    /// The first dump that could not be written, which ends the run.
    pub failure: Option<Error>,
}

impl Watcher<'_, '_> {
    fn attempt(&mut self, work: impl FnOnce(&mut Self) -> Result<()>) {
        if self.failure.is_none() {
            self.failure = work(self).err();
        }
    }
}

impl Observer for Watcher<'_, '_> {
    fn watches(&self, id: &str, pass: &Signature) -> bool {
        self.watches_all || self.dumper.watches(id, pass) || self.stop_after.picks(id, Some(pass))
    }

    fn before(&mut self, event: &Event<'_>) -> ControlFlow<()> {
        self.attempt(|this| this.dumper.before(event, this.session));
        self.running = event.pass.map(|pass| (pass.name, event.id.to_owned(), Instant::now()));
        ControlFlow::Continue(())
    }

    fn returned(&mut self, remarks: Vec<Remark>) {
        let Some((pass, step, began)) = self.running.take() else { return };
        self.timings.add(pass, began.elapsed());
        for Remark { item, span, message } in remarks {
            let place = self
                .session
                .sources
                .position(span)
                .map(|position| format!("{position}: "))
                .unwrap_or_default();
            self.attempt(|this| {
                Ok(writeln!(this.session.err, "{place}remark[{step}]: in `@{item}`, {message}")?)
            });
        }
    }

    fn after(&mut self, event: &Event<'_>, changed: bool) -> ControlFlow<()> {
        if let (Caller::Golden { trace: Some(trace) }, Some(_)) =
            (&mut self.session.caller, event.pass)
        {
            trace.record(event.id, event.ir);
        }
        self.attempt(|this| this.dumper.after(event, changed, this.session));
        if self.failure.is_some() || self.stop_after.contains(event) {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    }
}
