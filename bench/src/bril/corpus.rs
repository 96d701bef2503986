//! The benchmarks in the checkout that `BRIL_DIR` names.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use walkdir::WalkDir;

/// A program with the output and the count that Bril's own interpreter gives it.
pub struct Benchmark {
    /// Its path below `benchmarks`, without the extension.
    pub name: String,
    pub path: PathBuf,
    pub text: String,
    pub arguments: Vec<String>,
    pub output: String,
    pub count: u64,
}

pub fn folder() -> Result<PathBuf> {
    let checkout = std::env::var_os("BRIL_DIR");
    let checkout = checkout.context("BRIL_DIR must name a checkout of github.com/sampsyo/bril")?;
    Ok(Path::new(&checkout).join("benchmarks"))
}

pub fn read(path: &Path) -> Result<String> {
    fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()))
}

pub fn benchmarks() -> Result<Vec<Benchmark>> {
    let (folder, mut benchmarks) = (folder()?, Vec::new());
    for entry in WalkDir::new(&folder).sort_by_file_name() {
        let path = entry?.into_path();
        let [output, profile] = ["out", "prof"].map(|extension| path.with_extension(extension));
        if path.extension().is_none_or(|end| end != "bril") || !output.exists() || !profile.exists()
        {
            continue;
        }
        let (text, profile) = (read(&path)?, read(&profile)?);
        let arguments = text.lines().find_map(|line| Some(line.split_once("ARGS:")?.1));
        let count = profile.split_whitespace().last().and_then(|word| word.parse().ok());
        benchmarks.push(Benchmark {
            name: path.strip_prefix(&folder)?.with_extension("").display().to_string(),
            arguments: arguments.unwrap_or("").split_whitespace().map(Into::into).collect(),
            output: read(&output)?,
            count: count
                .with_context(|| format!("the .prof of {} has no count", path.display()))?,
            path,
            text,
        });
    }
    ensure!(!benchmarks.is_empty(), "{} has no benchmarks", folder.display());
    Ok(benchmarks)
}
