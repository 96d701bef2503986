//! The typed options of a pass, read from a step's `with: (…)`.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use filo_ir::{Diagnostic, SourceFile, SourceMap};
use serde::de::DeserializeOwned;

use crate::Ron;

/// One option of a pass.
#[derive(Clone, Debug)]
pub struct OptionInfo {
    /// Its name.
    pub name: &'static str,
    /// Its Rust type.
    pub ty: &'static str,
    /// Its default, in RON.
    pub default: &'static str,
    /// One line about it.
    pub summary: &'static str,
}

/// The type of an option. Any type that serde can read is one. Implement this instead to validate
/// a value, or to load the files that it names, while the pipeline is being read.
pub trait OptionValue: Sized {
    /// Reads the option.
    fn read(value: Ron<'_>, sources: &SourceMap) -> Result<Self, Diagnostic>;
}

impl<T: DeserializeOwned> OptionValue for T {
    fn read(value: Ron<'_>, _: &SourceMap) -> Result<Self, Diagnostic> {
        value.parse()
    }
}

/// The options that a step gives its pass.
pub struct Options<'a> {
    pub(crate) declared: &'a [OptionInfo],
    /// What the step wrote for each declared option.
    pub(crate) given: &'a [Option<Ron<'a>>],
    pub(crate) sources: &'a SourceMap,
}

impl Options<'_> {
    /// The option that the pass declares at `index`.
    pub fn get<T: OptionValue>(&self, index: usize) -> Result<T, Diagnostic> {
        let OptionInfo { name, ty, default, .. } = self.declared[index];
        match self.given.get(index).copied().flatten() {
            Some(value) => T::read(value, self.sources).map_err(|error| {
                match error.span().file == value.file.id() {
                    true => error
                        .note(format!("the option `{name}` is a `{ty}`, by default `{default}`")),
                    false => error,
                }
            }),
            None => {
                let file = SourceMap::default().add("", default);
                let value = Ron::of_file(&file).and_then(|value| T::read(value, self.sources));
                value.map_err(|error| {
                    Diagnostic::error(format!(
                        "the default of `{name}` is wrong: {}",
                        error.message
                    ))
                })
            }
        }
    }
}

impl Ron<'_> {
    /// Loads the file that this string names, relative to the file that it is written in.
    pub fn load(self, sources: &SourceMap) -> Result<Arc<SourceFile>, Diagnostic> {
        let name: PathBuf = self.parse()?;
        let path: PathBuf =
            self.file.path().parent().unwrap_or(Path::new("")).join(name).components().collect();
        sources
            .load(&path)
            .map_err(|error| self.error(format!("cannot read `{}`: {error}", path.display())))
    }
}
