//! A pipeline as a library call.

use std::any::Any;
use std::marker::PhantomData;

use filo_ir::{Diagnostic, SourceMap};

use crate::{Failure, Pipeline, Plan, Registry, Report, Representation, Start};

/// A pipeline planned from one stage to another. Prepare it once, and run it on any number of
/// programs, from any thread.
pub struct Prepared<From, To> {
    /// What will run.
    pub plan: Plan,
    stages: PhantomData<fn(From) -> To>,
}

/// A program that has been through a pipeline.
pub struct Compiled<To: Representation> {
    /// The program.
    pub program: To::Program,
    /// What the passes warned of.
    pub warnings: Vec<Diagnostic>,
}

impl Registry {
    /// Plans the built-in pipeline with this name, or else the one in the file at this path.
    pub fn prepare<From: Representation, To: Representation>(
        &self,
        pipeline: &str,
        sources: &SourceMap,
    ) -> Result<Prepared<From, To>, Diagnostic> {
        Pipeline::load(pipeline, self, sources)?.prepare(self, sources)
    }
}

impl Pipeline {
    /// Plans it from one stage to another.
    pub fn prepare<From: Representation, To: Representation>(
        &self,
        registry: &Registry,
        sources: &SourceMap,
    ) -> Result<Prepared<From, To>, Diagnostic> {
        let plan = self.plan(&Start::fresh(From::stage()), &[To::stage()], registry, sources)?;
        Ok(Prepared { plan, stages: PhantomData })
    }
}

impl<From: Representation, To: Representation> Prepared<From, To> {
    /// Runs it. If it fails, every error and warning comes back, a pass's panic among them.
    pub fn run(
        &self,
        program: From::Program,
        sources: &SourceMap,
    ) -> Result<Compiled<To>, Vec<Diagnostic>> {
        let mut report = Report::new(sources);
        match self.plan.run(Box::new(program), &mut report) {
            Ok(ir) => {
                let program = (ir as Box<dyn Any>).downcast().expect("the plan ends at its goal");
                return Ok(Compiled { program: *program, warnings: report.diagnostics });
            }
            Err(Failure::Fault(fault)) => report.diagnose((*fault).into()),
            Err(Failure::Refused) => {}
        }
        Err(report.diagnostics)
    }
}
