//! `golden`.

use std::path::PathBuf;

use serde_json::json;

use super::{Layout, print_json};
use crate::golden::{self, Mode};
use crate::session::{REFUSED, Result, Session};

#[derive(clap::Args, Clone, Debug)]
pub(crate) struct GoldenCommand {
    /// Folders of tests, or single tests
    #[arg(required = true, value_name = "DIR")]
    paths: Vec<PathBuf>,
    /// Accept the IR and diagnostics as they now are. An existing `.out` file is never rewritten
    #[arg(long)]
    bless: bool,
    /// How to print the results
    #[arg(long, value_enum, default_value_t)]
    format: Layout,
}

impl GoldenCommand {
    pub fn execute(&self, session: &mut Session<'_>) -> Result<u8> {
        let mode = if self.bless { Mode::Bless } else { Mode::Compare };
        let results = golden::run(session.compiler, &self.paths, mode)?;
        match self.format {
            Layout::Text => write!(session.out, "{results}")?,
            Layout::Json => {
                let verdicts = results.verdicts.iter().map(|verdict| {
                    json!({ "path": verdict.path.to_string_lossy(), "passed": verdict.failures.is_empty(), "failures": verdict.failures, "updates": verdict.updates })
                });
                print_json(&verdicts.collect(), session)?;
            }
        }
        Ok(if results.passed() { 0 } else { REFUSED })
    }
}
