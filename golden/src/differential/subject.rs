//! One generated program: what it does, and whether it still does that once it is optimised.

use std::any::Any;
use std::cell::LazyCell;
use std::ops::ControlFlow;
use std::time::Duration;

use filo_eval::Limits;
use filo_ir::{Diagnostic, Ir, Program, SourceMap, Stage, StageInfo};
use filo_lab::{Compiler, Lane, Run};
use filo_pass::{Event, Execution, Failure, Observer, Pipeline, Report, Start};
use filo_ssa::{Cfg, NO_RESULT};

use super::{Fuzzer, Order, Route};
use crate::generate::Generated;

/// Far more instructions than a generated program executes, however badly it is optimised.
const FUEL: u64 = 20_000_000;

/// The traps that a valid program may end in. Any other means that the generator is wrong.
const TRAPS: [&str; 3] = ["division by zero", "not a valid character", NO_RESULT];

/// All that optimisation must keep.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Behaviour {
    /// What the program printed.
    pub output: String,
    /// Its exit status.
    pub status: u8,
    /// Its trap's message, or nothing.
    pub errors: String,
}

impl Behaviour {
    fn without_position(&self) -> Self {
        let errors = self.errors.rsplit_once(" at ").map_or(&*self.errors, |(cause, _)| cause);
        Self { errors: errors.to_owned(), ..self.clone() }
    }

    fn matches(&self, expected: &Self) -> Result<(), String> {
        let mut lines = self.output.lines().zip(expected.output.lines()).zip(1..);
        if let Some(((found, wanted), line)) = lines.find(|((found, wanted), _)| found != wanted) {
            return Err(format!("line {line} of the output is {found:?}, not {wanted:?}"));
        }
        let ending = |Self { output, status, errors }: &Self| {
            format!("{} lines, status {status} and {:?}", output.lines().count(), errors.trim())
        };
        if self == expected {
            Ok(())
        } else {
            Err(format!("it ends with {}, not with {}", ending(self), ending(expected)))
        }
    }
}

pub struct Subject<'a> {
    fuzzer: &'a Fuzzer,
    sources: SourceMap,
    program: Box<dyn Ir>,
    arguments: &'a [String],
    pub expected: Behaviour,
}

impl<'a> Subject<'a> {
    pub fn new(fuzzer: &'a Fuzzer, name: &str, generated: &'a Generated) -> Result<Self, String> {
        let (sources, arguments) = (SourceMap::default(), &generated.arguments);
        let program = read(fuzzer, name, &generated.text, &sources)?;
        let expected = evaluate(&*program, arguments, &sources);
        if expected.status != 0 && !TRAPS.iter().any(|trap| expected.errors.contains(trap)) {
            return Err(expected.errors.trim().to_owned());
        }
        Ok(Self { fuzzer, sources, program, arguments, expected })
    }

    /// Fails with the first route on which the optimised program does something else.
    pub fn holds(&self, order: &Order, routes: &[Route]) -> Result<(), (Route, String)> {
        let compiled = LazyCell::new(|| self.compile(order, Cfg::info(), &mut ()));
        let linear = || compiled.as_deref().map_err(String::clone);
        routes.iter().try_for_each(|&route| {
            let verdict = match route {
                Route::Evaluate => linear().and_then(|ir| {
                    evaluate(ir, self.arguments, &self.sources).matches(&self.expected)
                }),
                Route::Export => linear().and_then(|ir| self.holds_exported(ir)),
                Route::Native => self.holds_natively(order),
            };
            verdict.map_err(|problem| (route, problem))
        })
    }

    fn holds_exported(&self, ir: &dyn Ir) -> Result<(), String> {
        let sources = &self.sources;
        let text = self.fuzzer.compiler.emit("bril", ir, sources).map_err(self.rendering())?;
        let ir = read(self.fuzzer, "exported.bril", &String::from_utf8_lossy(&text), sources)?;
        let found = evaluate(&*ir, self.arguments, sources);
        found.without_position().matches(&self.expected.without_position())
    }

    fn holds_natively(&self, order: &Order) -> Result<(), String> {
        let compiler = &self.fuzzer.compiler;
        let ir = self.compile(order, compiler.lane(Lane::Direct)[0], &mut ())?;
        let mut output = Vec::new();
        let run = Run {
            arguments: self.arguments,
            links: &[],
            timeout: Some(Duration::from_secs(10)),
            output: &mut output,
            owns_process: false,
            sources: &self.sources,
        };
        let outcome = compiler.run(Lane::Direct, &*ir, run).map_err(self.rendering())?;
        let output = String::from_utf8_lossy(&output).into_owned();
        Behaviour { output, status: outcome.status, errors: outcome.errors }.matches(&self.expected)
    }

    /// Each pass that an order runs on this program, with its groups unrolled.
    pub fn passes_run(&self, order: &Order) -> Vec<&'static str> {
        struct Log(Vec<&'static str>);

        impl Observer for Log {
            fn before(&mut self, event: &Event<'_>) -> ControlFlow<()> {
                self.0.extend(event.pass.map(|pass| pass.name));
                ControlFlow::Continue(())
            }
        }

        if let Order::Passes(passes) = order {
            return passes.clone();
        }
        let mut log = Log(Vec::new());
        // If a pass fails, those up to it are what is wanted.
        _ = self.compile(order, Cfg::info(), &mut log);
        log.0
    }

    fn compile(
        &self,
        order: &Order,
        goal: &'static StageInfo,
        observer: &mut dyn Observer,
    ) -> Result<Box<dyn Ir>, String> {
        let (registry, sources) = (self.fuzzer.compiler.registry(), &self.sources);
        let (pipeline, verify_each) = match order {
            Order::Passes(passes) => (
                &Pipeline::sequence(passes, registry, sources).map_err(self.rendering())?,
                Some(registry),
            ),
            Order::Pipeline(name) => {
                let found = self.fuzzer.pipelines.iter().find(|(each, _)| each == name);
                (&found.expect("it is one of the fuzzer's").1, None)
            }
        };
        let start = Start::fresh(Cfg::info());
        let plan = pipeline.plan(&start, &[goal], registry, sources).map_err(self.rendering())?;
        let report = &mut Report::new(sources);
        match (Execution { report, observer, verify_each }).run(&plan, self.program.duplicate()) {
            Ok((ir, _)) => Ok(ir),
            Err(Failure::Fault(fault)) => Err(self.rendering()((*fault).into())),
            Err(Failure::Refused) => Err(refusal(report)),
        }
    }

    fn rendering(&self) -> impl Fn(Diagnostic) -> String {
        |error| error.render(&self.sources)
    }
}

fn refusal(report: &Report<'_>) -> String {
    report.diagnostics.iter().map(|error| error.render(report.sources)).collect()
}

fn read(
    fuzzer: &Fuzzer,
    name: &str,
    text: &str,
    sources: &SourceMap,
) -> Result<Box<dyn Ir>, String> {
    let report = &mut Report::new(sources);
    let ir = fuzzer.compiler.parse("bril", &sources.add(name, text), &[], report);
    ir.ok_or_else(|| refusal(report))
}

fn evaluate(ir: &dyn Ir, arguments: &[String], sources: &SourceMap) -> Behaviour {
    let program: &Program<Cfg> = (ir as &dyn Any).downcast_ref().expect("it is in Cfg");
    let (mut output, limits) = (Vec::new(), Limits { fuel: Some(FUEL), time: None });
    let outcome =
        filo_eval::evaluate(program, filo_eval::Run { arguments, output: &mut output, limits });
    let output = String::from_utf8_lossy(&output).into_owned();
    Behaviour { output, status: outcome.status(), errors: outcome.errors(sources) }
}
