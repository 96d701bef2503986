//! Holds the optimiser to the unoptimised evaluator, on [generated](crate::generate) programs.

mod subject;
mod trial;

use std::collections::BTreeSet;
use std::fmt::{self, Display};

use filo_ir::{SourceMap, Stage};
use filo_lab::{Compiler, Toolchain};
use filo_pass::Pipeline;
use filo_ssa::{Cfg, Ssa};
pub use subject::Behaviour;
use subject::Subject;
pub use trial::{Order, Route, Trial};

use crate::generate::{self, Generated};

/// A compiler under test, with its built-in pipelines read once.
pub struct Fuzzer {
    compiler: Toolchain,
    pipelines: Vec<(&'static str, Pipeline)>,
    /// Those whose steps before LLVM's are another's too, and so need only native runs.
    repeats: Vec<&'static str>,
    /// One program in this many runs in the native lane too, which takes far longer.
    native_interval: u64,
}

/// A program that did not do the same when it was optimised.
pub struct Difference {
    /// What the program and its order were made from.
    pub seed: u64,
    /// The program.
    pub program: Generated,
    /// What shows it, with no pass that it could do without.
    pub trial: Trial,
    /// What went wrong.
    pub problem: String,
}

impl Fuzzer {
    /// Tests a compiler that reads Bril.
    pub fn new(compiler: Toolchain, native_interval: u64) -> Self {
        let (registry, sources) = (compiler.registry(), SourceMap::default());
        let load = |name| Pipeline::load(name, registry, &sources).expect("it is built in");
        let pipelines = Vec::from(["count", "speed", "size"].map(|name| (name, load(name))));
        let (mut seen, mut repeats) = (BTreeSet::new(), Vec::new());
        for (name, pipeline) in &pipelines {
            let plan =
                pipeline.prepare::<Cfg, Cfg>(registry, &sources).expect("it takes Bril").plan;
            let passes = plan.steps.iter().flat_map(|step| step.body.passes());
            let passes: Vec<_> =
                passes.map(|pass| (pass.signature.name, pass.options.clone())).collect();
            if !seen.insert(passes) {
                repeats.push(*name);
            }
        }
        Self { compiler, pipelines, repeats, native_interval }
    }

    /// Tries one program every way, and gives what it does.
    pub fn check(&self, seed: u64) -> Result<Behaviour, Box<Difference>> {
        let program = generate::program(seed);
        let difference = |trial, problem| {
            Box::new(Difference { seed, program: program.clone(), trial, problem })
        };
        let subject = Subject::new(self, &file_name(seed), &program).map_err(|problem| {
            let trial = Trial { order: Order::Pipeline("debug"), route: Route::Evaluate };
            difference(trial, format!("before optimisation, {problem}"))
        })?;
        let pipelines = self.pipelines.iter().map(|&(name, _)| Order::Pipeline(name));
        for order in [self.random_order(seed)].into_iter().chain(pipelines) {
            let mut routes = match order {
                Order::Passes(_) | Order::Pipeline("count") => vec![Route::Evaluate, Route::Export],
                Order::Pipeline(name) if self.repeats.contains(&name) => Vec::new(),
                Order::Pipeline(_) => vec![Route::Evaluate],
            };
            if seed.is_multiple_of(self.native_interval) {
                routes.push(Route::Native);
            }
            if let Err((route, problem)) = subject.holds(&order, &routes) {
                let (trial, problem) = shorten(&subject, Trial { order, route }, problem);
                return Err(difference(trial, problem));
            }
        }
        Ok(subject.expected)
    }

    /// Only the passes on Cfg and Ssa meet Bril.
    fn random_order(&self, seed: u64) -> Order {
        let registry = self.compiler.registry();
        let mut order = registry.random_order(seed, 8 + seed as usize % 40);
        order.retain(|&name| {
            let is_linear = |stage| stage == Cfg::info() || stage == Ssa::info();
            registry.signatures().any(|pass| pass.name == name && is_linear(pass.from))
        });
        Order::Passes(order)
    }
}

/// Drops passes for as long as the trial still fails.
fn shorten(subject: &Subject<'_>, trial: Trial, problem: String) -> (Trial, String) {
    let route = trial.route;
    let failure = |passes: &[_]| subject.holds(&Order::Passes(passes.to_vec()), &[route]).err();
    let mut passes = subject.passes_run(&trial.order);
    // A pipeline's fault may need its options, or its LLVM steps.
    let Some((_, mut problem)) = failure(&passes) else { return (trial, problem) };
    while let Some((shorter, (_, found))) = (0..passes.len()).rev().find_map(|dropped| {
        let shorter = [&passes[..dropped], &passes[dropped + 1..]].concat();
        failure(&shorter).map(|found| (shorter, found))
    }) {
        (passes, problem) = (shorter, found);
    }
    (Trial { order: Order::Passes(passes), route }, problem)
}

/// What a seed's program is called when it is saved.
pub fn file_name(seed: u64) -> String {
    format!("seed-{seed}.bril")
}

impl Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "seed {}, {}: {}", self.seed, self.trial, self.problem)
    }
}
