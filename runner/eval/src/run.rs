//! What every evaluator is given, and what it gives back.

use std::io::{self, Write};
use std::time::{Duration, Instant};

use filo_ir::{SourceMap, Span};
use filo_runtime::arguments::{self, Scalar};

/// The surroundings of one run of a program.
pub struct Run<'a> {
    /// The words for the parameters of `main`.
    pub arguments: &'a [String],
    /// Where the program prints. The evaluator does the buffering, and flushes before it returns.
    pub output: &'a mut dyn Write,
    /// When to give up.
    pub limits: Limits,
}

/// Bounds on a run. By default there are none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Limits {
    /// The most steps. An evaluator may finish the basic block that passes it.
    pub fuel: Option<u64>,
    /// The most wall time.
    pub time: Option<Duration>,
}

/// How a run went.
#[derive(Debug)]
pub struct Outcome {
    /// `Ok` if `main` returned.
    pub result: Result<(), Stop>,
    /// The steps taken. For Cfg and Ssa, the instructions executed as Bril counts them.
    pub steps: u64,
}

/// Why a run ended early.
#[derive(Debug)]
pub enum Stop {
    /// The program failed, or its arguments did not suit it.
    Trap(Trap),
    /// It reached [`Limits::fuel`].
    OutOfFuel,
    /// It reached [`Limits::time`].
    OutOfTime,
    /// Its output could not be written.
    Output(io::Error),
}

/// A failure of the program itself.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Trap {
    /// What went wrong, such as `division by zero`.
    pub message: String,
    /// Where, or [`Span::NONE`].
    pub span: Span,
}

impl Run<'_> {
    /// The bits of each argument, for a `main` with these parameters.
    pub fn parse_arguments(&self, parameters: &[Scalar]) -> Result<Vec<u64>, Stop> {
        let mut values = vec![0; parameters.len()];
        let words = self.arguments.iter().map(String::as_str);
        match arguments::parse(parameters.iter().copied(), words, &mut values) {
            Ok(()) => Ok(values),
            Err(error) => Err(Stop::trap(error.to_string(), Span::NONE)),
        }
    }
}

impl Outcome {
    /// The exit status that an executable would have had.
    pub fn status(&self) -> u8 {
        if self.failure().is_some() { filo_runtime::TRAP_STATUS } else { 0 }
    }

    /// What an executable would have printed on standard error: nothing, or one line.
    pub fn errors(&self, sources: &SourceMap) -> String {
        let message = match self.failure() {
            None => return String::new(),
            Some(Stop::Trap(Trap { message, span })) => match sources.position(*span) {
                Some(position) => &format!("{message} at {position}"),
                None => message,
            },
            Some(Stop::OutOfFuel) => "the program ran past its limit of steps",
            Some(Stop::OutOfTime) => filo_runtime::TIME_LIMIT,
            Some(Stop::Output(cause)) => &format!("cannot write the output: {cause}"),
        };
        format!("error: {message}\n")
    }

    /// A reader that closes the pipe has seen enough, so that is no failure.
    fn failure(&self) -> Option<&Stop> {
        match &self.result {
            Err(Stop::Output(cause)) if cause.kind() == io::ErrorKind::BrokenPipe => None,
            result => result.as_ref().err(),
        }
    }
}

impl Stop {
    /// A trap.
    pub fn trap(message: impl Into<String>, span: Span) -> Self {
        Self::Trap(Trap { message: message.into(), span })
    }
}

impl From<io::Error> for Stop {
    fn from(cause: io::Error) -> Self {
        Self::Output(cause)
    }
}

/// Holds a run to its [`Limits`], without reading the clock at every step.
#[derive(Clone, Copy, Debug)]
pub struct Meter {
    fuel: u64,
    deadline: Option<Instant>,
}

impl Meter {
    /// Steps between two readings of the clock.
    const INTERVAL: u64 = 1 << 16;

    /// Starts the clock.
    pub fn start(limits: Limits) -> Self {
        let deadline = limits.time.and_then(|time| Instant::now().checked_add(time));
        Self { fuel: limits.fuel.unwrap_or(u64::MAX), deadline }
    }

    /// Stops a run that has taken `steps`, or says how many more it may take before asking again.
    pub fn allowance(&self, steps: u64) -> Result<u64, Stop> {
        let left = self.fuel.checked_sub(steps).ok_or(Stop::OutOfFuel)?;
        match self.deadline {
            Some(deadline) if Instant::now() >= deadline => Err(Stop::OutOfTime),
            _ => Ok(left.min(Self::INTERVAL)),
        }
    }
}
