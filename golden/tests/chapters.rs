//! The tutorial's chapters work as crates of their own, and its text shows their code.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag};
use toml::{Table, toml};
use walkdir::WalkDir;

/// A line of an excerpt that stands for any lines.
const OMISSION: &str = "// …";

fn checkout() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("this crate is in the workspace")
}

fn tutorial() -> PathBuf {
    checkout().join("docs/tutorial")
}

/// The files under `folder`, but for those that building it in place leaves.
fn files(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let entries = WalkDir::new(folder).sort_by_file_name().into_iter();
    entries
        .filter_entry(|entry| entry.file_name() != "target" && entry.file_name() != "Cargo.lock")
        .map(|entry| entry.expect("it can be listed").into_path())
        .filter(|path| path.is_file())
}

fn read(path: &Path) -> String {
    fs::read_to_string(path).expect("it can be read")
}

/// The folder and manifest of each crate that is a workspace of its own.
fn chapters() -> Vec<(PathBuf, Table)> {
    let manifests = files(&tutorial()).filter(|path| path.ends_with("Cargo.toml"));
    let chapters: Vec<(_, Table)> = manifests
        .map(|path| (path.with_file_name(""), read(&path).parse::<Table>().expect("it is TOML")))
        .filter(|(_, manifest)| manifest.contains_key("workspace"))
        .collect();
    assert!(!chapters.is_empty(), "the tutorial has no chapters");
    chapters
}

/// A copy of a chapter outside the checkout, with the workspace's versions of every library.
fn moved_out(chapter: &Path, mut manifest: Table) -> tempfile::TempDir {
    let outside = tempfile::tempdir().expect("there is a temporary folder");
    for file in files(chapter) {
        let copy = outside.path().join(file.strip_prefix(chapter).expect("it is in the chapter"));
        fs::create_dir_all(copy.with_file_name("")).expect("it can be made");
        fs::copy(file, copy).expect("it can be copied");
    }
    fs::copy(checkout().join("Cargo.lock"), outside.path().join("Cargo.lock"))
        .expect("it can be copied");

    for (_, dependencies) in manifest.iter_mut().filter(|(key, _)| key.ends_with("dependencies")) {
        let path = &mut dependencies["filo"]["path"];
        *path = chapter.join(path.as_str().expect("it is a path")).display().to_string().into();
    }
    // The chapters' programs are tiny, so only the time to compile matters.
    manifest.extend(toml! {
        [profile.dev]
        debug = false
        incremental = false

        [lints.rust]
        warnings = "deny"
    });
    fs::write(outside.path().join("Cargo.toml"), manifest.to_string()).expect("it can be written");
    outside
}

/// Runs cargo, which must succeed, and returns what it printed. `CHAPTER_RUSTC=clippy-driver` lints
/// a chapter as it is compiled, where `cargo clippy` would go through all its libraries again.
fn cargo(folder: &Path, arguments: &[&str]) -> String {
    let output = Command::new(env!("CARGO"))
        .args(arguments)
        .arg("--offline")
        .current_dir(folder)
        .env("CARGO_TARGET_DIR", Path::new(env!("CARGO_TARGET_TMPDIR")).join("chapters"))
        .envs(env::var_os("CHAPTER_RUSTC").map(|driver| ("RUSTC_WORKSPACE_WRAPPER", driver)))
        // Blessing the copy would change no snapshot, and hide a failure.
        .env_remove("INSTA_UPDATE")
        .output()
        .expect("cargo runs");
    let [out, err] = [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes));
    assert!(output.status.success(), "cargo {arguments:?} failed\n{err}\n{out}");
    out.into_owned()
}

#[test]
fn each_chapter_passes_its_tests_outside_the_workspace() {
    for (chapter, manifest) in chapters() {
        let report = cargo(moved_out(&chapter, manifest).path(), &["test"]);
        assert!(report.contains("... ok"), "{} has no test", chapter.display());
    }
}

#[test]
fn each_chapter_depends_on_filo_alone_and_gets_only_what_it_asks_for() {
    for (chapter, manifest) in chapters() {
        let features = manifest["dependencies"]["filo"].get("features").cloned();
        let features: Vec<String> =
            features.map_or(Ok(Vec::new()), |list| list.try_into()).unwrap();
        let outside = moved_out(&chapter, manifest);
        let names = |options: &[&str]| -> Vec<String> {
            let tree = cargo(outside.path(), &[&["tree", "--prefix", "none"], options].concat());
            tree.lines().skip(1).filter_map(|line| line.split(' ').next()).map(Into::into).collect()
        };
        let mut direct = names(&["--depth", "1"]);
        direct.dedup();
        assert_eq!(direct, ["filo"], "in {}", chapter.display());

        let unwanted: &[_] = match features.iter().any(|feature| feature == "llvm") {
            true => &[],
            false if features.is_empty() => &["llvm", "inkwell", "egg", "bril"],
            false => &["llvm-sys", "inkwell"],
        };
        let mut found = names(&[]);
        found.retain(|name| unwanted.iter().any(|word| name.contains(word)));
        assert!(found.is_empty(), "{} depends on {found:?}", chapter.display());
    }
}

#[test]
fn the_first_compiler_takes_under_80_lines_and_no_feature() {
    let first = tutorial().join("first");
    let manifest: Table = read(&first.join("Cargo.toml")).parse().unwrap();
    assert_eq!(manifest["dependencies"]["filo"].get("features"), None);

    let is_written = |path: &PathBuf| {
        path.extension().is_none_or(|end| !["md", "toml", "snap"].iter().any(|other| end == *other))
    };
    let (page, mut lines) = (read(&first.join("README.md")), 0);
    for text in files(&first).filter(is_written).map(|path| read(&path)) {
        lines += text.lines().count();
        text.lines().for_each(|line| assert!(page.contains(line), "the text leaves out `{line}`"));
    }
    assert!((1..80).contains(&lines), "it has {lines} lines");
}

/// Whether the lines of `excerpt` are in `source` in one run, ignoring indentation.
fn is_excerpt(excerpt: &str, source: &str) -> bool {
    let [excerpt, source] =
        [excerpt, source].map(|text| text.lines().map(str::trim).collect::<Vec<_>>());
    let mut rest = &source[..];
    excerpt.split(|&line| line == OMISSION).filter(|run| !run.is_empty()).all(|run| {
        let start = rest.windows(run.len()).position(|lines| lines == run);
        start.map(|start| rest = &rest[start + run.len()..]).is_some()
    })
}

#[test]
fn an_excerpt_may_omit_lines_only_where_it_says_so() {
    let source = "a\n    b\nc\nd\n";
    assert!(is_excerpt("b\n  c", source) && is_excerpt("a\n// …\nd\n// …", source));
    assert!(!is_excerpt("a\nc", source) && !is_excerpt("d\n// …\na", source));
}

#[test]
fn the_text_shows_the_code_that_is_compiled() {
    let with_extension = |wanted: &'static str| {
        files(&tutorial()).filter(move |path| path.extension().is_some_and(|end| end == wanted))
    };
    let mut checked = 0;
    for (language, extension) in [("rust", "rs"), ("ron", "ron")] {
        let sources: Vec<_> = with_extension(extension).map(|path| read(&path)).collect();
        for page in with_extension("md") {
            let text = read(&page);
            for (event, place) in Parser::new(&text).into_offset_iter() {
                if let Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(info))) = event
                    && info.split([',', ' ']).next() == Some(language)
                {
                    let lines: Vec<_> = text[place].lines().collect();
                    let block = lines[1..lines.len() - 1].join("\n");
                    assert!(
                        sources.iter().any(|source| is_excerpt(&block, source)),
                        "no `.{extension}` file has this block of {}:\n{block}",
                        page.display()
                    );
                    checked += 1;
                }
            }
        }
    }
    assert!(checked > 0, "the tutorial shows no code");
}
