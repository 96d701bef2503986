//! `build`.

use std::path::{Path, PathBuf};

use crate::compile::{CompileFlags, Goal};
use crate::session::{Result, Session};
use crate::{Lane, files};

#[derive(clap::Args, Clone, Debug)]
pub(crate) struct BuildCommand {
    /// The executable to write
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    /// How the executable runs
    #[arg(long, value_enum, default_value_t = Lane::Direct)]
    lane: Lane,
    /// Link this in, for the program's externs
    #[arg(long, value_name = "FILE|-lNAME", allow_hyphen_values = true)]
    link: Vec<String>,
    #[command(flatten)]
    compile: CompileFlags,
}

impl BuildCommand {
    pub fn execute(&self, session: &mut Session<'_>) -> Result<u8> {
        let goal = Goal::stage(Goal::lane(session.compiler, self.lane)?.stages[0]);
        let (ir, _) = self.compile.begin("speed", session)?.finish(&goal, session)?;
        files::protect_inputs(&self.output, self.link.iter().map(Path::new), session.sources)?;
        session.compiler.build(self.lane, &*ir, &self.link, &self.output)?;
        Ok(0)
    }
}
