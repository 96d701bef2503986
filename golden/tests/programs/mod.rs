//! Programs that run, for the tests that hold every one of them to a property.

use std::path::{Path, PathBuf};

use filo_engine::stock;
use filo_lab::Transcript;

pub struct Program {
    pub path: PathBuf,
    arguments: Vec<String>,
}

impl Program {
    /// Runs `filo COMMAND FILE OPTIONS` in the program's folder, on it or on a file made from it.
    pub fn filo(&self, command: &str, file: &Path, options: &[&str]) -> Transcript {
        let mut words = vec![command, file.to_str().expect("test paths are UTF-8")];
        words.extend(options);
        if command == "run" {
            words.extend(
                ["--timeout", "120", "--"]
                    .into_iter()
                    .chain(self.arguments.iter().map(String::as_str)),
            );
        }
        filo_lab::capture(&stock(), self.path.parent().expect("it is in a folder"), &words)
    }
}

/// The programs under `folder` that have an expected output.
fn under(folder: PathBuf) -> Vec<Program> {
    let paths = walkdir::WalkDir::new(folder)
        .sort_by_file_name()
        .into_iter()
        .map(|entry| entry.expect("it can be listed").into_path());
    let is_source = |path: &Path| {
        path.extension().is_some_and(|end| end == "bril" || end == "filo" || end == "ir")
    };
    let programs =
        paths.filter(|path| is_source(path) && path.with_extension("out").exists()).map(|path| {
            let text = std::fs::read_to_string(&path).expect("it can be read");
            let arguments = text
                .lines()
                .find_map(|line| line.split_once("ARGS:"))
                .map_or("", |(_, words)| words);
            Program { arguments: arguments.split_whitespace().map(str::to_owned).collect(), path }
        });
    let programs: Vec<_> = programs.collect();
    assert!(!programs.is_empty(), "no program was found");
    programs
}

pub fn goldens() -> Vec<Program> {
    ["filo/run", "opt", "lanes"]
        .into_iter()
        .flat_map(|folder| under(Path::new(env!("CARGO_MANIFEST_DIR")).join(folder)))
        .collect()
}

pub fn bril_benchmarks() -> Vec<Program> {
    under(
        Path::new(&std::env::var_os("BRIL_DIR").expect("BRIL_DIR names a Bril checkout"))
            .join("benchmarks"),
    )
}
