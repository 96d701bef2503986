//! Golden-file tests, for `golden DIR` and for `cargo test`. `docs/goldens.md` is their manual.
//!
//! ```no_run
//! # fn test(compiler: &dyn filo_lab::Compiler) {
//! filo_lab::golden::assert(compiler, "tests/golden");
//! # }
//! ```

mod behaviour;
mod case;
mod judge;
mod snapshot;
mod trace;

use std::collections::HashSet;
use std::fmt;
use std::path::{Path, PathBuf};

use case::Case;
use filo_ir::Diagnostic;
use rayon::prelude::*;
pub(crate) use trace::Trace;

use crate::input::comment_marker;
use crate::{Compiler, files};

/// What to do about a snapshot that differs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// Fail, and leave a `.snap.new` for `cargo insta review`.
    Compare,
    /// Rewrite it.
    Bless,
}

/// How one test, or one stale snapshot, fared.
#[derive(Clone, Debug, Default)]
pub struct Verdict {
    /// The file.
    pub path: PathBuf,
    /// What is wrong, if anything.
    pub failures: Vec<String>,
    /// The files that blessing wrote or removed.
    pub updates: Vec<String>,
}

/// How a whole run fared. It displays as the report.
#[derive(Clone, Debug)]
pub struct Results {
    /// The tests in order of path, and then the stale snapshots.
    pub verdicts: Vec<Verdict>,
}

impl Results {
    /// Whether nothing failed.
    pub fn passed(&self) -> bool {
        self.verdicts.iter().all(|verdict| verdict.failures.is_empty())
    }
}

impl fmt::Display for Results {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for Verdict { path, failures, updates } in &self.verdicts {
            updates.iter().try_for_each(|update| writeln!(f, "{update}"))?;
            failures.iter().try_for_each(|failure| {
                writeln!(f, "FAIL {}: {}\n", path.display(), failure.trim_end())
            })?;
        }
        let failed = self.verdicts.iter().filter(|verdict| !verdict.failures.is_empty()).count();
        writeln!(f, "{} passed, {failed} failed", self.verdicts.len() - failed)
    }
}

/// Runs the tests at or under `paths`, in parallel. It is an error for there to be none.
pub fn run(compiler: &dyn Compiler, paths: &[PathBuf], mode: Mode) -> Result<Results, Diagnostic> {
    let mut all = Vec::new();
    for path in paths {
        all.extend(files::under(path)?);
    }
    let mut seen = HashSet::new();
    all.retain(|path| seen.insert(path.clone()));
    let test = |path: &PathBuf| match Case::read(path, compiler) {
        Ok(case) => Some(judge::judge(&case?, compiler, mode)),
        Err(failure) => {
            Some(Verdict { path: path.clone(), failures: vec![failure], updates: Vec::new() })
        }
    };
    let mut verdicts: Vec<_> = all.par_iter().filter_map(test).collect();

    let tests: HashSet<_> = verdicts.iter().map(|verdict| verdict.path.clone()).collect();
    for path in all.iter().filter(|path| path.extension().is_some_and(|end| end == "snap")) {
        let test = path.with_extension("");
        if comment_marker(compiler, &test).is_some() && !tests.contains(&test) {
            let mut verdict = Verdict { path: path.clone(), ..Verdict::default() };
            snapshot::stale(
                path,
                &format!("`{}` is not a test", test.display()),
                mode,
                &mut verdict,
            );
            verdicts.push(verdict);
        }
    }
    let outputs: HashSet<_> = tests.iter().map(|test| test.with_extension("out")).collect();
    let is_unchecked = |output: PathBuf| seen.contains(&output) && !outputs.contains(&output);
    for path in all.iter().filter(|path| {
        comment_marker(compiler, path).is_some() && is_unchecked(path.with_extension("out"))
    }) {
        let failure =
            format!("it has a `.out` file, but no `{}:` comment to check that", compiler.name());
        verdicts.push(Verdict { path: path.clone(), failures: vec![failure], updates: Vec::new() });
    }
    if verdicts.is_empty() {
        let help = format!(
            "a test is a source or `.ir` file with a comment such as `// {}: opt`",
            compiler.name()
        );
        return Err(Diagnostic::error("there are no golden tests here").help(help));
    }
    Ok(Results { verdicts })
}

/// Runs the tests under `folder` from a `#[test]`. As with any insta snapshot, `cargo insta review`
/// shows what differs, and `INSTA_UPDATE=always` accepts it.
///
/// # Panics
///
/// With the report, if a test fails.
#[track_caller]
pub fn assert(compiler: &dyn Compiler, folder: impl AsRef<Path>) {
    let bless = std::env::var("INSTA_UPDATE")
        .is_ok_and(|update| matches!(&*update, "always" | "force" | "1"));
    match run(
        compiler,
        &[folder.as_ref().to_owned()],
        if bless { Mode::Bless } else { Mode::Compare },
    ) {
        Ok(results) => assert!(results.passed(), "golden tests failed\n\n{results}"),
        Err(error) => panic!("{}", error.render(&Default::default())),
    }
}
