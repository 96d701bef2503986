//! From a path on the command line to a program in some stage.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use filo_ir::{Diagnostic, Ir, SourceFile, read_dump};
use filo_pass::{Report, Start};

use crate::session::{Error, REFUSED, Result, Session};
use crate::{Compiler, FrontEnd, files};

/// The extension of a dump, and its name for `--from` and `--emit`.
pub(crate) const IR: &str = "ir";

/// How to read the inputs.
#[derive(clap::Args, Clone, Debug, Default)]
pub(crate) struct Reading {
    /// The kind of input, where its extension does not say
    #[arg(long, value_name = "KIND")]
    pub from: Option<String>,
    /// A folder to search for imports
    #[arg(short = 'L', value_name = "DIR")]
    pub libraries: Vec<PathBuf>,
}

/// A file that has been read, and not yet parsed.
pub(crate) struct Input {
    pub file: Arc<SourceFile>,
    /// `None` for a dump.
    pub front_end: Option<FrontEnd>,
    libraries: Vec<PathBuf>,
}

/// What starts a comment in this file, if the compiler reads it and it has comments.
pub(crate) fn comment_marker(compiler: &dyn Compiler, path: &Path) -> Option<&'static str> {
    let extension = path.extension()?;
    let front_end =
        || compiler.front_ends().into_iter().find(|front_end| extension == front_end.extension);
    if extension == IR { Some("//") } else { front_end()?.comment }
}

impl Reading {
    /// The front end that `--from` or else the extension picks, or `None` for a dump.
    pub fn front_end(&self, compiler: &dyn Compiler, path: &Path) -> Result<Option<FrontEnd>> {
        let all = compiler.front_ends();
        let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        let wanted = self.from.as_deref().unwrap_or(&extension);
        let found =
            all.iter().find(|front_end| front_end.extension == wanted || front_end.kind == wanted);
        if found.is_some() || wanted == IR {
            return Ok(found.copied());
        }
        let kinds: Vec<_> = all.iter().map(|front_end| front_end.kind).chain([IR]).collect();
        let error = match &self.from {
            Some(kind) => {
                Diagnostic::error(format!("unknown kind of input `{kind}`")).suggest(kind, &kinds)
            }
            None if path == "-" => {
                Diagnostic::error("standard input has no extension to tell its kind")
            }
            None => Diagnostic::error(format!(
                "cannot tell what `{}` is from its extension",
                path.display()
            )),
        };
        Err(Error::usage(error.help(format!("say what it is with `--from`: {}", kinds.join(", ")))))
    }

    pub fn open(&self, path: &Path, session: &Session<'_>) -> Result<Input> {
        let front_end = self.front_end(session.compiler, path)?;
        let file = if path == "-" {
            files::read_text(std::io::stdin()).map(|text| session.sources.add("<stdin>", text))
        } else {
            session.sources.load(path)
        };
        let file = file.map_err(|cause| files::cannot("read", path, cause))?;
        Ok(Input { file, front_end, libraries: self.libraries.clone() })
    }
}

impl Input {
    /// The program and where it stands. Errors that it can go on from are left in `report`.
    pub fn parse(
        &self,
        compiler: &dyn Compiler,
        report: &mut Report<'_>,
    ) -> Result<(Box<dyn Ir>, Start)> {
        let registry = compiler.registry();
        let Some(front_end) = self.front_end else {
            let (progress, ir) = read_dump(&self.file, report.sources, registry.stages())?;
            let start = Start::resume(ir.stage(), progress, registry)?;
            registry.verify(&*ir, &start.facts)?;
            return Ok((ir, start));
        };
        let ir = compiler.parse(front_end.kind, &self.file, &self.libraries, report);
        let ir = ir.ok_or_else(|| Error::Exit(REFUSED, std::mem::take(&mut report.diagnostics)))?;
        let start = Start::fresh(ir.stage());
        Ok((ir, start))
    }
}
