//! `check`.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use filo_ir::{Diagnostic, SourceMap};
use filo_pass::{Failure, Pipeline, Report};
use serde_json::json;

use super::{Layout, print_json};
use crate::compile::{PipelineFlags, in_source_order};
use crate::input::{Reading, comment_marker};
use crate::session::{Error, REFUSED, Result, Session};
use crate::{fault, files};

#[derive(clap::Args, Clone, Debug)]
pub(crate) struct CheckCommand {
    /// Files, or folders of them
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    reading: Reading,
    /// How to print the diagnostics
    #[arg(long, value_enum, default_value_t)]
    format: Layout,
}

impl CheckCommand {
    pub fn execute(&self, session: &mut Session<'_>) -> Result<u8> {
        let sources = session.sources;
        let (mut diagnostics, mut said) = (Vec::new(), HashSet::new());
        let (mut read, mut counted) = (HashSet::new(), 0);
        for path in self.files(session)? {
            // A module that has been checked as an import may make no sense as a root.
            if read.contains(&sources.identify(&path)) {
                continue;
            }
            let found = match self.check(&path, session) {
                Ok(found) | Err(Error::Exit(REFUSED, found)) => found,
                Err(other) => return Err(other),
            };
            diagnostics.extend(
                in_source_order(found)
                    .into_iter()
                    .filter(|found| said.insert(found.render(sources))),
            );
            if self.paths.len() > 1 || path != self.paths[0] {
                let files = sources.files();
                read.extend(
                    files[std::mem::replace(&mut counted, files.len())..]
                        .iter()
                        .map(|file| sources.identify(file.path())),
                );
            }
        }
        match self.format {
            Layout::Text => session.show(&diagnostics)?,
            Layout::Json => print_json(
                &diagnostics.iter().map(|diagnostic| to_json(diagnostic, sources)).collect(),
                session,
            )?,
        }
        Ok(if diagnostics.iter().any(Diagnostic::is_error) { REFUSED } else { 0 })
    }

    /// Within a folder the shallowest come first, as they are the likeliest roots.
    fn files(&self, session: &Session<'_>) -> Result<Vec<PathBuf>> {
        let mut all = Vec::new();
        for path in &self.paths {
            if !session.sources.identify(path).is_dir() {
                all.push(path.clone());
                continue;
            }
            let mut found = files::under(path)?;
            found.retain(|file| comment_marker(session.compiler, file).is_some());
            found.sort_by_key(|file| file.components().count());
            if found.is_empty() {
                return Err(Diagnostic::error(format!(
                    "`{}` holds no source file",
                    path.display()
                ))
                .into());
            }
            all.extend(found);
        }
        Ok(all)
    }

    fn check(&self, path: &Path, session: &Session<'_>) -> Result<Vec<Diagnostic>> {
        let (compiler, registry) = (session.compiler, session.compiler.registry());
        let input = self.reading.open(path, session)?;
        let mut report = Report::new(session.sources);
        let (ir, start) = input.parse(compiler, &mut report)?;
        let front_ends =
            input.front_end.map_or_else(|| compiler.front_ends(), |front_end| vec![front_end]);
        let ahead = front_ends.iter().find(|end| {
            registry.reaches(end.stage, start.stage) && registry.reaches(start.stage, end.checked)
        });
        let plan = Pipeline::default().plan(
            &start,
            &[ahead.map_or(start.stage, |end| end.checked)],
            registry,
            session.sources,
        )?;
        match plan.run(ir, &mut report) {
            Err(Failure::Fault(fault)) => {
                Err(fault::report(*fault, &input, &plan, &PipelineFlags::default(), session))
            }
            Ok(_) | Err(Failure::Refused) => Ok(report.diagnostics),
        }
    }
}

fn to_json(diagnostic: &Diagnostic, sources: &SourceMap) -> serde_json::Value {
    let labels = diagnostic.labels.iter().filter_map(|(span, label)| {
        let at = sources.position(*span)?;
        Some(json!({ "file": at.path, "line": at.line, "column": at.column, "start": span.start, "end": span.end, "label": label }))
    });
    json!({
        "severity": if diagnostic.is_error() { "error" } else { "warning" },
        "code": diagnostic.code,
        "message": diagnostic.message,
        "labels": labels.collect::<Vec<_>>(),
        "notes": diagnostic.notes,
        "helps": diagnostic.helps,
    })
}
