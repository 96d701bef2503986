//! Running a plan.

use std::ops::ControlFlow;
use std::panic::{AssertUnwindSafe, catch_unwind};

use filo_ir::{Diagnostic, Ir};

use crate::{
    Applied, Body, Instance, Plan, PlannedStep, Registry, Remark, Report, Signature, Start,
};

/// A pass, or a whole group, that is about to run or has just run.
pub struct Event<'a> {
    /// The step's id, or `group/round/pass` for a pass in a group.
    pub id: &'a str,
    /// The pass, or `None` for a whole group.
    pub pass: Option<&'a Signature>,
    /// The program.
    pub ir: &'a dyn Ir,
    /// Where the program stands, for the header of a dump.
    pub state: &'a Start,
}

/// Watches a plan run. Dumps and timing leave the framework this way.
pub trait Observer {
    /// Called before each pass and each group. `Break` ends the run there.
    fn before(&mut self, _event: &Event<'_>) -> ControlFlow<()> {
        ControlFlow::Continue(())
    }

    /// Called the moment that a pass returns, before its result is verified.
    fn returned(&mut self, _remarks: Vec<Remark>) {}

    /// Called after each pass and each group. `Break` ends the run there.
    fn after(&mut self, _event: &Event<'_>, _changed: bool) -> ControlFlow<()> {
        ControlFlow::Continue(())
    }
}

/// Watches nothing.
impl Observer for () {}

/// Why a plan did not run to its end.
#[derive(Debug)]
pub enum Failure {
    /// The input is wrong, and the report says how.
    Refused,
    /// A pass panicked or broke a verifier: the compiler is wrong.
    Fault(Box<Fault>),
}

/// A pass's own mistake.
#[derive(Debug)]
pub struct Fault {
    /// The id of its [`Event`].
    pub step: String,
    /// Its name.
    pub pass: &'static str,
    /// What happened.
    pub cause: Diagnostic,
}

/// The surroundings of one run of a plan.
pub struct Execution<'a, 'sources> {
    /// Where passes put their diagnostics. It may start with the front end's.
    pub report: &'a mut Report<'sources>,
    /// Who watches.
    pub observer: &'a mut dyn Observer,
    /// With this, the program is verified after every pass.
    pub verify_each: Option<&'a Registry>,
}

/// A program and where it stands.
type Current = (Box<dyn Ir>, Start);

enum Stop {
    Asked(Current),
    Failed(Failure),
}

impl Execution<'_, '_> {
    /// Runs `plan` on `ir`, and returns the program and where it then stands.
    pub fn run(&mut self, plan: &Plan, ir: Box<dyn Ir>) -> Result<(Box<dyn Ir>, Start), Failure> {
        let start = Start { pipeline: Some(plan.fingerprint), ..plan.start.clone() };
        let mut interrupted = plan.interrupted;
        let outcome = plan.steps.iter().try_fold((ir, start), |current, step| match &step.body {
            Body::Pass(pass) => Ok(self.pass(pass, &step.id, current)?.0),
            Body::Fixpoint { max, .. } => self.group(step, *max, interrupted.take(), current),
        });
        match outcome {
            Err(Stop::Failed(failure)) => Err(failure),
            _ if self.report.has_errors() => Err(Failure::Refused),
            Ok(current) | Err(Stop::Asked(current)) => Ok(current),
        }
    }

    fn group(
        &mut self,
        step: &PlannedStep,
        max: u32,
        interrupted: Option<(u32, usize)>,
        mut current: Current,
    ) -> Result<Current, Stop> {
        current = self.announce(&step.id, None, current)?;
        let members = step.member_ids();
        let (first_round, mut skip) = interrupted.unwrap_or((1, 0));
        let mut ever_changed = false;
        for round in first_round..=max {
            // What an interrupted round did is not known. If nothing, one more round does nothing too.
            let mut changed = skip > 0;
            for (pass, member) in
                step.body.passes().iter().zip(&members).skip(std::mem::take(&mut skip))
            {
                let (next, pass_changed) =
                    self.pass(pass, &format!("{}/{round}/{member}", step.id), current)?;
                (current, changed) = (next, changed || pass_changed);
            }
            ever_changed |= changed;
            if !changed {
                break;
            }
        }
        self.finish(&step.id, None, ever_changed, current)
    }

    fn pass(
        &mut self,
        pass: &Instance,
        id: &str,
        current: Current,
    ) -> Result<(Current, bool), Stop> {
        let signature = &*pass.signature;
        let fault = |cause| {
            Stop::Failed(Failure::Fault(Box::new(Fault {
                step: id.to_owned(),
                pass: signature.name,
                cause,
            })))
        };
        if !signature.recovers && self.report.has_errors() {
            return Err(Stop::Failed(Failure::Refused));
        }
        let (ir, mut state) = self.announce(id, Some(signature), current)?;
        let applied = guarded(|| Ok((pass.apply)(ir, self.report))).map_err(fault)?;
        self.observer
            .returned(self.report.remarks.as_mut().map(std::mem::take).unwrap_or_default());
        let (mut ir, changed) = match applied {
            Applied::Unchanged(ir) => (ir, false),
            Applied::Changed(ir) => (ir, true),
            Applied::Failed => return Err(Stop::Failed(Failure::Refused)),
        };
        state.advance(signature);
        if let Some(registry) = self.verify_each.filter(|_| !self.report.has_errors()) {
            guarded(|| registry.verify(&*ir, &state.facts)).map_err(fault)?;
        }
        if changed {
            ir.compact();
        }
        Ok((self.finish(id, Some(signature), changed, (ir, state))?, changed))
    }

    fn announce(
        &mut self,
        id: &str,
        pass: Option<&Signature>,
        (ir, state): Current,
    ) -> Result<Current, Stop> {
        let flow = self.observer.before(&Event { id, pass, ir: &*ir, state: &state });
        obey(flow, (ir, state))
    }

    fn finish(
        &mut self,
        id: &str,
        pass: Option<&Signature>,
        changed: bool,
        (ir, mut state): Current,
    ) -> Result<Current, Stop> {
        state.done.pop_if(|last| last.contains('/'));
        state.done.push(id.to_owned());
        let flow = self.observer.after(&Event { id, pass, ir: &*ir, state: &state }, changed);
        obey(flow, (ir, state))
    }
}

fn obey(flow: ControlFlow<()>, current: Current) -> Result<Current, Stop> {
    if flow.is_break() { Err(Stop::Asked(current)) } else { Ok(current) }
}

/// Turns a panic into an error.
fn guarded<T>(work: impl FnOnce() -> Result<T, Diagnostic>) -> Result<T, Diagnostic> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|payload| {
        let message = payload
            .downcast_ref::<String>()
            .map(String::as_str)
            .or(payload.downcast_ref::<&str>().copied());
        Err(Diagnostic::error(format!("it panicked: {}", message.unwrap_or("no message"))))
    })
}
