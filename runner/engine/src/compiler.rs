//! The reference compiler as the lab sees it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use filo_ir::{Diagnostic, Ir, SourceFile, SourceMap, Stage, StageInfo};
use filo_lab::{Compiler, Format, FrontEnd, Lane, Outcome, Run};
use filo_pass::{Registry, Report};
use filo_ssa::{Cfg, Ssa};

use crate::{formats, front_ends, lanes};

/// The Filo language and Bril in, and native code out.
pub struct Filo {
    /// Its passes. Add your own before handing it to [`filo_lab::main`].
    pub registry: Registry,
}

impl Default for Filo {
    fn default() -> Self {
        Self { registry: filo_pipelines::registry() }
    }
}

impl Compiler for Filo {
    fn name(&self) -> &'static str {
        "filo"
    }

    fn registry(&self) -> &Registry {
        &self.registry
    }

    fn front_ends(&self) -> Vec<FrontEnd> {
        front_ends::all()
    }

    fn parse(
        &self,
        kind: &str,
        file: &Arc<SourceFile>,
        libraries: &[PathBuf],
        report: &mut Report<'_>,
    ) -> Option<Box<dyn Ir>> {
        front_ends::parse(kind, file, libraries, report)
    }

    fn final_stages(&self) -> Vec<&'static StageInfo> {
        vec![Cfg::info(), Ssa::info()]
    }

    fn formats(&self) -> Vec<Format> {
        formats::all()
    }

    fn emit(&self, format: &str, ir: &dyn Ir, _: &SourceMap) -> Result<Vec<u8>, Diagnostic> {
        formats::emit(format, ir)
    }

    fn lane(&self, lane: Lane) -> Vec<&'static StageInfo> {
        lanes::stages(lane)
    }

    fn run(&self, lane: Lane, ir: &dyn Ir, run: Run<'_>) -> Result<Outcome, Diagnostic> {
        match lane {
            Lane::Eval => lanes::evaluate(ir, run),
            Lane::Direct => lanes::run_natively(ir, run),
        }
    }

    fn build(
        &self,
        lane: Lane,
        ir: &dyn Ir,
        links: &[String],
        output: &Path,
    ) -> Result<(), Diagnostic> {
        match lane {
            Lane::Eval => Err(Diagnostic::error("the eval lane cannot write an executable")
                .help("use `--lane direct`")),
            Lane::Direct => lanes::build_natively(ir, links, output),
        }
    }
}
