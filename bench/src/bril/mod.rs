//! The optimiser, measured on the benchmarks of a Bril checkout.

pub mod compile;
mod corpus;
pub mod count;
pub mod race;
pub mod saturation;
mod to_c;
pub mod worth;

use anyhow::Result;
use filo::bril::Format;
use filo::lab::{Disk, Toolchain};
use filo::passes::{Pipeline, Prepared, Representation};
use filo::prelude::*;
use filo::ssa::Cfg;

use crate::refusal;

/// The stock compiler, as a library.
pub struct Optimiser {
    toolchain: Toolchain,
    sources: SourceMap,
}

impl Optimiser {
    pub fn new() -> Self {
        Self { toolchain: filo::stock(), sources: SourceMap::new(Disk::default()) }
    }

    /// A built-in pipeline, or the one in a file.
    fn pipeline(&self, name: &str) -> Result<Pipeline> {
        let pipeline = Pipeline::load(name, &self.toolchain.registry, &self.sources);
        pipeline.map_err(|error| refusal(&[error], &self.sources))
    }

    fn prepare<From: Representation, To: Representation>(
        &self,
        pipeline: &Pipeline,
    ) -> Result<Prepared<From, To>> {
        let prepared = pipeline.prepare(&self.toolchain.registry, &self.sources);
        prepared.map_err(|error| refusal(&[error], &self.sources))
    }

    fn run<From: Representation, To: Representation>(
        &self,
        passes: &Prepared<From, To>,
        program: From::Program,
    ) -> Result<To::Program> {
        let compiled = passes.run(program, &self.sources);
        Ok(compiled.map_err(|errors| refusal(&errors, &self.sources))?.program)
    }

    fn import(&self, name: &str, text: &str) -> Result<Program<Cfg>> {
        let file = self.sources.add(name, text);
        let checked = filo::bril::link(&file, Format::Text, &[], &self.sources);
        Ok(filo::bril::import(&checked.map_err(|errors| refusal(&errors, &self.sources))?))
    }

    fn export(&self, program: &Program<Cfg>) -> Result<filo::bril::Program> {
        filo::bril::export(program).map_err(|error| refusal(&[error], &self.sources))
    }
}

/// How many instructions a program is written with.
fn size(program: &filo::bril::Program) -> usize {
    program.functions.iter().map(|function| function.instructions().count()).sum()
}
