//! The rules that hold the crates apart.

use std::path::{Path, PathBuf};

const LAYERS: [&str; 6] = ["ir-defs", "passes", "runner", "golden", "docs", "bench"];
const FRAMEWORK: [&str; 5] = ["filo-ir", "filo-macros", "filo-pass", "filo-eqsat", "filo-lab"];

struct Crate {
    name: String,
    /// Its folder within the workspace.
    folder: PathBuf,
    /// What it needs to build, leaving out what only its tests do.
    dependencies: Vec<String>,
}

fn workspace() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("this crate is in the workspace")
}

fn crates() -> Vec<Crate> {
    let arguments = ["metadata", "--no-deps", "--offline", "--format-version", "1"];
    let output =
        std::process::Command::new(env!("CARGO")).args(arguments).output().expect("cargo runs");
    let metadata: serde_json::Value =
        serde_json::from_slice(&output.stdout).expect("cargo prints JSON");
    let text = |value: &serde_json::Value| value.as_str().expect("it is a string").to_owned();
    let list = |value: &serde_json::Value| value.as_array().expect("it is a list").clone();
    let crates = list(&metadata["packages"]).into_iter().map(|package| {
        let needed = list(&package["dependencies"])
            .into_iter()
            .filter(|dependency| dependency["kind"] != "dev");
        let folder = PathBuf::from(text(&package["manifest_path"])).with_file_name("");
        Crate {
            name: text(&package["name"]),
            folder: folder.strip_prefix(workspace()).expect("it is in the workspace").to_owned(),
            dependencies: needed.map(|dependency| text(&dependency["name"])).collect(),
        }
    });
    crates.collect()
}

impl Crate {
    fn layer(&self) -> usize {
        LAYERS
            .iter()
            .position(|layer| self.folder.starts_with(layer))
            .expect("every crate is in a layer")
    }

    fn source(&self) -> String {
        let entries =
            walkdir::WalkDir::new(workspace().join(&self.folder).join("src")).into_iter().flatten();
        entries.filter_map(|entry| std::fs::read_to_string(entry.path()).ok()).collect()
    }
}

#[test]
fn dependencies_run_one_way() {
    let crates = crates();
    for user in &crates {
        for used in crates.iter().filter(|used| user.dependencies.contains(&used.name)) {
            let (a, b) = (user.name.as_str(), used.name.as_str());
            assert!(used.layer() <= user.layer() && b != "filo-cli", "{a} depends on {b}");
            assert!(
                !FRAMEWORK.contains(&a) || FRAMEWORK.contains(&b),
                "{a} is framework, and depends on {b}"
            );
        }
        for (library, owner) in [("inkwell", "filo-llvm"), ("egg", "filo-eqsat")] {
            assert_eq!(
                user.dependencies.iter().any(|name| name == library),
                user.name == owner,
                "{library} in {}",
                user.name
            );
        }
    }
}

#[test]
fn stages_and_passes_touch_no_file_clock_or_process() {
    for pure in crates().iter().filter(|each| each.layer() < 2) {
        let source = pure.source();
        for word in [
            "std::fs",
            "std::process",
            "std::env",
            "Instant::",
            "SystemTime",
            "io::stdin",
            "io::stdout",
            "io::stderr",
        ] {
            assert!(!source.contains(word), "{} uses {word}", pure.name);
        }
    }
}

#[test]
fn unsafe_code_is_confined() {
    for each in crates()
        .iter()
        .filter(|each| !["filo-llvm", "filo-runtime", "filo-eval"].contains(&each.name.as_str()))
    {
        let manifest = std::fs::read_to_string(workspace().join(&each.folder).join("Cargo.toml"))
            .expect("it can be read");
        assert!(
            manifest.contains("[lints]\nworkspace = true"),
            "{} escapes the workspace's lints",
            each.name
        );
        let source = each.source().replace("forbid(unsafe_code)", "");
        assert!(!source.contains("unsafe_code"), "{} allows unsafe code", each.name);
    }
}
