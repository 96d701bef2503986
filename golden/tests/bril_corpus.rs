//! The benchmarks and tests of Bril's own repository, read from the checkout that `BRIL_DIR` names.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use filo_bril::Format;
use filo_engine::stock;
use filo_ir::SourceMap;
use filo_lab::Transcript;
use rayon::prelude::*;

const PIPELINES: [&str; 4] = ["debug", "speed", "size", "count"];
const LANES: [&str; 2] = ["eval", "direct"];

type Verdict = Result<(), String>;

/// One program of the corpus.
struct Case {
    path: PathBuf,
    text: String,
}

impl Case {
    /// The words of its `ARGS:` comment.
    fn arguments(&self) -> Vec<&str> {
        let line = self.text.lines().find_map(|line| line.split_once("ARGS:"));
        line.map_or(Vec::new(), |(_, words)| words.split_whitespace().collect())
    }

    /// The file beside it with this extension.
    fn expected(&self, extension: &str) -> Result<String, String> {
        fs::read_to_string(self.path.with_extension(extension))
            .map_err(|error| format!("its .{extension}: {error}"))
    }

    fn filo(&self, command: &str, options: &[&str]) -> Transcript {
        let name = self.path.file_name().and_then(|name| name.to_str()).expect("it has a name");
        let folder = self.path.parent().expect("it is in a folder");
        filo_lab::capture(&stock(), folder, &[&[command, name], options].concat())
    }

    fn run(&self, options: &[&str]) -> Transcript {
        self.filo("run", &[options, &["--timeout", "120", "--"], &self.arguments()].concat())
    }

    /// Holds `run` to its `.out` in each lane under each pipeline.
    fn prints_its_output(&self, run: impl Fn(&[&str]) -> Transcript) -> Verdict {
        let expected = self.expected("out")?;
        for (lane, pipeline) in
            LANES.into_iter().flat_map(|lane| PIPELINES.map(|each| (lane, each)))
        {
            let Transcript { out, err, status } = run(&["--lane", lane, "-p", pipeline]);
            same((status, out.as_str(), err.as_str()), (0, &expected, ""))
                .map_err(|difference| format!("--lane {lane} -p {pipeline}: {difference}"))?;
        }
        Ok(())
    }

    /// For a test that is named after an extension that Filo refuses, whether the refusal names it.
    fn refusal(&self) -> Option<Verdict> {
        let is_about = |topic| {
            self.path.iter().rev().take(2).any(|part| part.to_string_lossy().starts_with(topic))
        };
        let extensions = [("spec", "speculation"), ("dynamic", "dynamic types")];
        let (_, extension) = extensions.into_iter().find(|(topic, _)| is_about(*topic))?;
        let Transcript { err, status, .. } = self.filo("check", &[]);
        Some(same(
            (status, err.contains(&format!("{extension} extension is not supported"))),
            (1, true),
        ))
    }
}

fn same<T: PartialEq + std::fmt::Debug>(found: T, expected: T) -> Verdict {
    if found == expected { Ok(()) } else { Err(format!("found {found:?}, expected {expected:?}")) }
}

/// Judges every file under `folder` that has this extension, and reports all that fail.
fn for_each(folder: &str, extension: &str, judge: impl Fn(&Case) -> Verdict + Sync) {
    let root = Path::new(&std::env::var_os("BRIL_DIR").expect("BRIL_DIR is set")).join(folder);
    let entries = walkdir::WalkDir::new(&root).sort_by_file_name().into_iter();
    let paths = entries.map(|entry| entry.expect("the folder can be read").into_path());
    let paths: Vec<_> =
        paths.filter(|path| path.extension().is_some_and(|end| end == extension)).collect();
    assert!(!paths.is_empty(), "there is no .{extension} file in {}", root.display());
    let failures: Vec<_> = paths
        .into_par_iter()
        .filter_map(|path| {
            let case =
                Case { text: fs::read_to_string(&path).expect("the file can be read"), path };
            judge(&case).err().map(|problem| format!("{}: {problem}", case.path.display()))
        })
        .collect();
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

fn read(case: &Case, format: Format, sources: &SourceMap) -> Result<filo_bril::Program, String> {
    format.read(&sources.add(&case.path, &case.text)).map_err(|errors| errors[0].render(sources))
}

fn json(text: &str) -> Result<serde_json::Value, String> {
    serde_json::from_str(text).map_err(|error| error.to_string())
}

#[test]
#[ignore = "needs a Bril checkout in BRIL_DIR"]
fn benchmarks_print_their_output_in_both_lanes_under_every_pipeline() {
    for_each("benchmarks", "bril", |case| case.prints_its_output(|options| case.run(options)));
}

#[test]
#[ignore = "needs a Bril checkout in BRIL_DIR"]
fn benchmarks_execute_exactly_their_count() {
    for_each("benchmarks", "bril", |case| same(case.run(&["--count"]).err, case.expected("prof")?));
}

#[test]
#[ignore = "needs a Bril checkout in BRIL_DIR"]
fn benchmarks_are_exported_unchanged_under_debug() {
    // `const 1` may come back as `const 1.0`.
    let without_points = |text: String| text.replace(".0;", ";");
    for_each("benchmarks", "bril", |case| {
        let original = read(case, Format::Text, &SourceMap::default())?.to_string();
        same(
            without_points(case.filo("opt", &["-p", "debug", "--emit", "bril"]).out),
            without_points(original),
        )
    });
}

#[test]
#[ignore = "needs a Bril checkout in BRIL_DIR"]
fn interp_tests_print_their_output() {
    for_each("test/interp", "bril", |case| {
        case.refusal().unwrap_or_else(|| case.prints_its_output(|options| case.run(options)))
    });
}

#[test]
#[ignore = "needs a Bril checkout in BRIL_DIR"]
fn interp_error_tests_fail_at_a_place() {
    for_each("test/interp-error", "bril", |case| {
        case.refusal().unwrap_or_else(|| {
            let Transcript { err, status, .. } = case.run(&[]);
            let is_clear =
                matches!(status, 1 | 2) && err.starts_with("error: ") && err.contains(".bril:");
            if is_clear { Ok(()) } else { Err(format!("status {status}: {err}")) }
        })
    });
}

#[test]
#[ignore = "needs a Bril checkout in BRIL_DIR"]
fn check_tests_have_errors_on_the_same_lines() {
    for_each("test/check", "bril", |case| {
        case.refusal().unwrap_or_else(|| {
            let (Transcript { err, status, .. }, expected) =
                (case.filo("check", &[]), case.expected("err")?);
            let places = err.lines().filter(|line| line.trim_start().starts_with("--> "));
            let found: BTreeSet<_> = places.filter_map(|place| place.rsplit(':').nth(1)).collect();
            let expected: BTreeSet<_> =
                expected.lines().filter_map(|line| line.split(':').next()).collect();
            same((status, found), (u8::from(!expected.is_empty()), expected))
        })
    });
}

#[test]
#[ignore = "needs a Bril checkout in BRIL_DIR"]
fn parse_tests_give_their_json() {
    for_each("test/parse", "bril", |case| {
        let sources = SourceMap::default();
        let program = read(case, Format::Text, &sources)?;
        let written = match case.arguments().contains(&"-p") {
            true => filo_bril::write_json_with_positions(&program, &sources),
            false => Format::Json.write(&program),
        };
        same(json(&written)?, json(&case.expected("json")?)?)
    });
}

#[test]
#[ignore = "needs a Bril checkout in BRIL_DIR"]
fn print_tests_give_their_text() {
    for_each("test/print", "json", |case| {
        same(
            Format::Text.write(&read(case, Format::Json, &SourceMap::default())?),
            case.expected("bril")?,
        )
    });
}

#[test]
#[ignore = "needs a Bril checkout in BRIL_DIR"]
fn linking_tests_print_their_output() {
    for_each("test/linking", "bril", |case| {
        // Here `ARGS:` names the folders to import from.
        let libraries: Vec<_> =
            case.arguments().into_iter().flat_map(|folder| ["-L", folder]).collect();
        case.prints_its_output(|options| case.filo("run", &[options, &libraries].concat()))
    });
}
