//! `opt`.

use std::path::PathBuf;

use filo_ir::Diagnostic;

use crate::compile::{CompileFlags, Goal};
use crate::input::IR;
use crate::session::{Caller, Error, Result, Session};
use crate::{Compiler, Format, files};

#[derive(clap::Args, Clone, Debug)]
pub(crate) struct OptCommand {
    /// The form of the result
    #[arg(long, value_name = "FORM", default_value = IR)]
    pub emit: String,
    /// Write the result here, in place of standard output
    #[arg(short, long, value_name = "OUT")]
    pub output: Option<PathBuf>,
    #[command(flatten)]
    pub compile: CompileFlags,
}

/// The format with this name, or `None` for `ir`.
pub(super) fn format(name: &str, compiler: &dyn Compiler) -> Result<Option<Format>> {
    let formats = compiler.formats();
    let found = formats.iter().find(|format| format.name == name);
    if found.is_none() && name != IR {
        let names: Vec<_> =
            [IR].into_iter().chain(formats.iter().map(|format| format.name)).collect();
        let error = Diagnostic::error(format!("unknown form `{name}`"))
            .note(format!("`--emit` takes {}", names.join(", ")));
        return Err(Error::usage(error.suggest(name, names)));
    }
    Ok(found.copied())
}

impl OptCommand {
    pub fn execute(&self, session: &mut Session<'_>) -> Result<u8> {
        let format = format(&self.emit, session.compiler)?;
        let to_terminal =
            matches!(session.caller, Caller::Process { stdout_is_terminal: true, .. });
        if to_terminal && self.output.is_none() && format.is_some_and(|format| format.is_binary) {
            let error = Diagnostic::error(format!(
                "`{}` is binary, and standard output is a terminal",
                self.emit
            ));
            return Err(Error::usage(error.help("name a file with `-o`")));
        }
        let compilation = self.compile.begin("speed", session)?;
        let goal = format.map_or_else(
            || Goal::ir(session.compiler, &compilation.start),
            |format| Goal::stage(format.stage),
        );
        let (ir, state) = compilation.finish(&goal, session)?;
        let bytes = match format {
            Some(format) => session.compiler.emit(format.name, &*ir, session.sources)?,
            None => self.compile.dumps.text(&*ir, &state, None, session).into_bytes(),
        };
        session.err.flush()?;
        match self.output.as_ref().filter(|path| *path != "-") {
            Some(path) => files::protect_inputs(path, [], session.sources)
                .and_then(|()| files::replace(path, &bytes))?,
            None => session.out.write_all(&bytes)?,
        }
        Ok(0)
    }
}
