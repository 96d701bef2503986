//! Running a plan.

use std::any::Any;
use std::borrow::Cow;
use std::ops::ControlFlow;
use std::panic::{AssertUnwindSafe, catch_unwind};

use filo_ir::{Diagnostic, Ir};

use crate::drive::{PanicIn, Settled};
use crate::{
    Applied, Body, Event, Instance, Observer, Plan, PlannedStep, Registry, Report, Signature, Start,
};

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

impl From<Fault> for Diagnostic {
    fn from(Fault { step, pass, cause }: Fault) -> Self {
        let within = if step == pass { String::new() } else { format!(" in the step `{step}`") };
        Self { message: format!("the pass `{pass}` failed{within}: {}", cause.message), ..cause }
    }
}

/// The surroundings of one watched run of a plan.
pub struct Execution<'a, 'sources> {
    /// Where passes put their diagnostics. It may start with the front end's.
    pub report: &'a mut Report<'sources>,
    /// Who watches.
    pub observer: &'a mut dyn Observer,
    /// With this, the program is verified after every pass, and so no passes fuse.
    pub verify_each: Option<&'a Registry>,
}

impl Execution<'_, '_> {
    /// Runs `plan` on `ir`, and returns the program and where it then stands.
    pub fn run(&mut self, plan: &Plan, ir: Box<dyn Ir>) -> Result<(Box<dyn Ir>, Start), Failure> {
        let mut state = Start { pipeline: Some(plan.fingerprint), ..plan.start.clone() };
        let watch = Watch { observer: self.observer, verify: self.verify_each, state: &mut state };
        let ir = Runner { report: self.report, watch: Some(watch) }.run(plan, ir)?;
        Ok((ir, state))
    }
}

impl Plan {
    /// Runs it on `ir` with nobody watching, which costs next to nothing a pass.
    pub fn run(&self, ir: Box<dyn Ir>, report: &mut Report<'_>) -> Result<Box<dyn Ir>, Failure> {
        Runner { report, watch: None }.run(self, ir)
    }
}

struct Runner<'a, 'sources> {
    report: &'a mut Report<'sources>,
    watch: Option<Watch<'a>>,
}

struct Watch<'a> {
    observer: &'a mut dyn Observer,
    verify: Option<&'a Registry>,
    state: &'a mut Start,
}

/// One run of one pass.
#[derive(Clone, Copy)]
struct Turn<'a> {
    step: &'a PlannedStep,
    /// The round, in a group.
    round: Option<u32>,
    member: usize,
}

impl<'a> Turn<'a> {
    fn pass(self) -> &'a Instance {
        &self.step.body.passes()[self.member]
    }

    fn id(self) -> Cow<'a, str> {
        let (id, members) = (&self.step.id, &self.step.member_ids);
        self.round
            .map_or(id.into(), |round| format!("{id}/{round}/{}", members[self.member]).into())
    }

    fn fault(self, cause: Diagnostic) -> Stop {
        let (step, pass) = (self.id().into_owned(), self.pass().signature.name);
        Stop::Failed(Failure::Fault(Box::new(Fault { step, pass, cause })))
    }
}

enum Stop {
    Asked(Box<dyn Ir>),
    Failed(Failure),
}

/// The program, and whether it changed.
type Progress = Result<(Box<dyn Ir>, bool), Stop>;

impl Runner<'_, '_> {
    fn run(&mut self, plan: &Plan, ir: Box<dyn Ir>) -> Result<Box<dyn Ir>, Failure> {
        let mut interrupted = plan.interrupted;
        let is_pass = |step: &PlannedStep| matches!(step.body, Body::Pass(_));
        let mut stretches = plan.steps.chunk_by(|a, b| is_pass(a) && is_pass(b));
        let outcome = stretches.try_fold(ir, |ir, steps| {
            let progress = match steps[0].body {
                Body::Fixpoint { max, .. } => self.group(&steps[0], max, interrupted.take(), ir),
                Body::Pass(_) => {
                    let turn = |at| Turn { step: &steps[at], round: None, member: 0 };
                    self.sequence(0..steps.len(), turn, &mut [], ir)
                }
            };
            Ok(progress?.0)
        });
        match outcome {
            Err(Stop::Failed(failure)) => Err(failure),
            _ if self.report.has_errors() => Err(Failure::Refused),
            Ok(ir) | Err(Stop::Asked(ir)) => Ok(ir),
        }
    }

    fn group(
        &mut self,
        step: &PlannedStep,
        max: u32,
        interrupted: Option<(u32, usize)>,
        mut ir: Box<dyn Ir>,
    ) -> Progress {
        ir = self.announce(&step.id, None, ir)?;
        let members = step.body.passes().len();
        let mut settled: Vec<_> = (0..members).map(|_| Settled::default()).collect();
        let (first_round, mut skip) = interrupted.unwrap_or((1, 0));
        let mut ever_changed = false;
        for round in first_round..=max {
            let turn = |member| Turn { step, round: Some(round), member };
            let changed;
            (ir, changed) = self.sequence(skip..members, turn, &mut settled, ir)?;
            // What an interrupted round did is not known. If nothing, one more round does nothing too.
            if !changed && skip == 0 {
                break;
            }
            (ever_changed, skip) = (true, 0);
        }
        self.finish(&step.id, None, ever_changed, ir)
    }

    /// Runs these turns in order, those that can in one walk. In a group, `settled` holds what the
    /// walk that starts at each has settled.
    fn sequence<'p>(
        &mut self,
        mut turns: std::ops::Range<usize>,
        turn: impl Fn(usize) -> Turn<'p>,
        settled: &mut [Settled],
        mut ir: Box<dyn Ir>,
    ) -> Progress {
        let mut ever_changed = false;
        while let Some(first) = turns.next() {
            let is_fused = |at| self.fuses(turn(at));
            let more = if is_fused(first) {
                turns.clone().take_while(|&at| is_fused(at)).count()
            } else {
                0
            };
            turns.start += more;
            let settled = settled.get_mut(first).map(|it| it.under(ir.shared_context(), more + 1));
            let changed;
            (ir, changed) =
                self.walk(turn(first), (first + 1..turns.start).map(&turn), settled, ir)?;
            ever_changed |= changed;
        }
        Ok((ir, ever_changed))
    }

    #[inline]
    fn is_watched(&self, turn: Turn<'_>) -> bool {
        self.watch.as_ref().is_some_and(|watch| {
            watch.verify.is_some() || watch.observer.watches(&turn.id(), &turn.pass().signature)
        })
    }

    fn fuses(&self, turn: Turn<'_>) -> bool {
        turn.pass().signature.fuses && !self.is_watched(turn)
    }

    /// Runs a turn, and those that are `fused` after it.
    #[inline]
    fn walk<'p>(
        &mut self,
        turn: Turn<'p>,
        fused: impl Iterator<Item = Turn<'p>> + Clone,
        settled: Option<&mut Settled>,
        mut ir: Box<dyn Ir>,
    ) -> Progress {
        let (turns, is_watched) =
            (std::iter::once(turn).chain(fused.clone()), self.is_watched(turn));
        let signature = &*turn.pass().signature;
        if !signature.recovers && self.report.has_errors() {
            return Err(Stop::Failed(Failure::Refused));
        }
        if is_watched {
            ir = self.announce(&turn.id(), Some(signature), ir)?;
        }
        let (first, rest) = (&turn.pass().work, fused.map(|turn| &turn.pass().work));
        let applied =
            catch_unwind(AssertUnwindSafe(|| first.apply_with(rest, settled, ir, self.report)));
        let applied = applied.map_err(|cause| match cause.downcast::<PanicIn>() {
            Ok(within) => turns.clone().nth(within.0).unwrap_or(turn).fault(panicked(&*within.1)),
            Err(cause) => turn.fault(panicked(&*cause)),
        })?;
        if let Some(watch) = self.watch.as_mut().filter(|_| is_watched) {
            let remarks = self.report.remarks.as_mut().map(std::mem::take);
            watch.observer.returned(remarks.unwrap_or_default());
        }
        let (mut ir, changed) = match applied {
            Applied::Unchanged(ir) => (ir, false),
            Applied::Changed(ir) => (ir, true),
            Applied::Failed => return Err(Stop::Failed(Failure::Refused)),
        };
        if let Some(Watch { verify, state, .. }) = &mut self.watch {
            turns.clone().for_each(|turn| state.advance(&turn.pass().signature));
            if let Some(registry) = verify.filter(|_| !self.report.has_errors()) {
                let verdict =
                    catch_unwind(AssertUnwindSafe(|| registry.verify(&*ir, &state.facts)));
                verdict
                    .unwrap_or_else(|cause| Err(panicked(&*cause)))
                    .map_err(|e| turn.fault(e))?;
            }
            turns.filter(|_| !is_watched).for_each(|turn| state.record(&turn.id()));
        }
        if changed {
            ir.compact();
        }
        if is_watched {
            self.finish(&turn.id(), Some(signature), changed, ir)
        } else {
            Ok((ir, changed))
        }
    }

    fn announce(
        &mut self,
        id: &str,
        pass: Option<&Signature>,
        ir: Box<dyn Ir>,
    ) -> Result<Box<dyn Ir>, Stop> {
        let Some(Watch { observer, state, .. }) = &mut self.watch else { return Ok(ir) };
        let flow = observer.before(&Event { id, pass, ir: &*ir, state });
        obey(flow, ir)
    }

    fn finish(
        &mut self,
        id: &str,
        pass: Option<&Signature>,
        changed: bool,
        ir: Box<dyn Ir>,
    ) -> Progress {
        let Some(Watch { observer, state, .. }) = &mut self.watch else { return Ok((ir, changed)) };
        state.record(id);
        let flow = observer.after(&Event { id, pass, ir: &*ir, state }, changed);
        Ok((obey(flow, ir)?, changed))
    }
}

fn obey(flow: ControlFlow<()>, ir: Box<dyn Ir>) -> Result<Box<dyn Ir>, Stop> {
    if flow.is_break() { Err(Stop::Asked(ir)) } else { Ok(ir) }
}

fn panicked(payload: &(dyn Any + Send)) -> Diagnostic {
    let message = payload.downcast_ref::<String>().map(String::as_str);
    let message = message.or(payload.downcast_ref::<&str>().copied());
    Diagnostic::error(format!("it panicked: {}", message.unwrap_or("no message")))
}
