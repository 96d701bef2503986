//! Snapshots, as insta stores and compares them.

use std::fs;
use std::path::{Path, PathBuf};

use insta::internals::TextSnapshotContents;
use insta::{Snapshot, TextSnapshotKind};

use super::{Mode, Trace, Verdict};
use crate::files;

/// Separates the traces of a test's commands in the header.
const BETWEEN_TRACES: &str = " | ";

/// `a.ir` has the snapshot `a.ir.snap`.
pub(super) fn path_of(test: &Path) -> PathBuf {
    test.with_added_extension("snap")
}

/// Where a snapshot waits for `cargo insta review`.
fn pending(path: &Path) -> PathBuf {
    path.with_added_extension("new")
}

/// Text as insta compares it.
pub(super) fn normalised(text: &str) -> String {
    TextSnapshotContents::new(text.to_owned(), TextSnapshotKind::File).to_string()
}

pub(super) struct Stored {
    snapshot: Snapshot,
}

impl Stored {
    pub fn read(path: &Path) -> Result<Option<Self>, String> {
        if !path.exists() {
            return Ok(None);
        }
        let snapshot = Snapshot::from_file(path)
            .map_err(|cause| files::cannot("read", path, cause).message)?;
        Ok(Some(Self { snapshot }))
    }

    pub fn matches(&self, text: &str) -> bool {
        let new = TextSnapshotContents::new(text.to_owned(), TextSnapshotKind::File);
        self.snapshot.as_text().is_some_and(|old| old.matches_latest(&new))
    }

    pub fn text(&self) -> String {
        self.snapshot.as_text().map(ToString::to_string).unwrap_or_default()
    }

    /// The trace of the test's command at `position`.
    pub fn trace(&self, position: usize) -> Trace {
        let traces = self.snapshot.metadata().description().unwrap_or_default();
        Trace::parse(traces.split(BETWEEN_TRACES).nth(position).unwrap_or_default())
    }
}

/// Writes the snapshot itself if blessing, and otherwise one for review beside it.
pub(super) fn write(test: &Path, text: &str, traces: &[Trace], mode: Mode) -> Result<(), String> {
    // Insta has no public way to make a snapshot but to read one. A JSON string is a YAML one too.
    let quoted = |text: &str| serde_json::Value::from(text).to_string();
    let traces =
        quoted(&traces.iter().map(Trace::to_string).collect::<Vec<_>>().join(BETWEEN_TRACES));
    let source = quoted(&test.file_name().unwrap_or_default().to_string_lossy());
    let (path, contents) = (
        path_of(test),
        format!("---\nsource: {source}\ndescription: {traces}\n---\n{}\n", normalised(text)),
    );
    if mode == Mode::Bless {
        discard_pending(&path);
    }
    files::replace(&if mode == Mode::Bless { path } else { pending(&path) }, contents.as_bytes())
        .map_err(|error| error.message)
}

pub(super) fn discard_pending(path: &Path) {
    _ = fs::remove_file(pending(path));
}

/// Reports a snapshot that no test would write, or removes it if blessing.
pub(super) fn stale(path: &Path, why: &str, mode: Mode, verdict: &mut Verdict) {
    if mode == Mode::Compare {
        return verdict
            .failures
            .push(format!("the snapshot is stale, as {why}; `--bless` removes it"));
    }
    match fs::remove_file(path) {
        Ok(()) => verdict.updates.push(format!("removed the stale {}", path.display())),
        Err(cause) => verdict.failures.push(files::cannot("remove", path, cause).message),
    }
}
