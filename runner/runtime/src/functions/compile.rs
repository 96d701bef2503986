//! Building a file of runtime functions for the linker, from a build script.

#![allow(clippy::print_stdout, reason = "a build script speaks to Cargo on its standard output")]

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, format, fs, io, println};

/// Compiles the file that holds a crate's [`functions!`](crate::functions!) for executables to
/// link, and has the macro embed the result. It is the whole of a `build.rs`:
///
/// ```no_run
/// # use filo_runtime::compile;
/// compile("src/runtime.rs");
/// ```
///
/// The file can use `std` and `filo::runtime`, and nothing else of its crate or its dependencies.
///
/// # Panics
///
/// If the file does not compile, or this is not a build script.
pub fn compile(file: impl AsRef<Path>) {
    let file = file.as_ref();
    if let Err(cause) = build(file) {
        panic!("cannot compile the runtime functions in `{}`: {cause}", file.display());
    }
}

fn build(file: &Path) -> io::Result<()> {
    let variable = |name| env::var_os(name).ok_or(io::Error::other("this is not a build script"));
    let out = PathBuf::from(variable("OUT_DIR")?).join("filo-runtime");
    fs::create_dir_all(&out)?;
    let (standalone, file) = (include_str!("standalone.rs"), file.canonicalize()?);
    let root =
        format!("{standalone}\npub mod report; pub mod functions; #[path = {file:?}] mod user;");
    fs::write(out.join("lib.rs"), root)?;
    fs::write(out.join("report.rs"), include_str!("../report.rs"))?;
    fs::write(out.join("functions.rs"), include_str!("shared.rs"))?;

    // Arithmetic must overflow, and assertions fail, just where they do in the compiler.
    let checks = if variable("CARGO_CFG_DEBUG_ASSERTIONS").is_ok() { "on" } else { "off" };
    // Fat LTO, which runs only if there is a `link`, leaves one object with all it uses of `std`.
    let mut rustc = Command::new(variable("RUSTC")?);
    rustc
        .args(["lib.rs", "--crate-name=filo_runtime_functions", "--crate-type=staticlib"])
        .args(["--edition=2024", "--cfg=standalone", "--cap-lints=allow"])
        .args(["-Copt-level=3", "-Clto=fat", "-Ccodegen-units=1"])
        .arg(format!("-Cdebug-assertions={checks}"))
        .args(["--emit=link,obj=functions.o,dep-info=functions.d", "--target"])
        .arg(variable("TARGET")?);
    run(&mut rustc, &out, "on its own, the file can use only `std` and `filo::runtime`")?;
    // The few symbols of `std` that stay global must not clash with those of another such object.
    let mut objcopy = Command::new("objcopy");
    objcopy.args(["--strip-debug", "--wildcard", "-Wrust_*", "-W_R*", "-W_ZN*", "functions.o"]);
    run(&mut objcopy, &out, "it comes with binutils")?;

    let dependencies = fs::read_to_string(out.join("functions.d"))?;
    let sources = dependencies.lines().filter_map(|line| line.strip_suffix(':'));
    for source in sources.filter(|source| Path::new(source).is_absolute()) {
        println!("cargo::rerun-if-changed={}", source.replace("\\ ", " "));
    }
    println!("cargo::rustc-check-cfg=cfg(filo_runtime_object)");
    println!("cargo::rustc-cfg=filo_runtime_object");
    println!("cargo::rustc-env=FILO_RUNTIME_OBJECT={}", out.join("functions.o").display());
    Ok(())
}

fn run(command: &mut Command, folder: &Path, hint: &str) -> io::Result<()> {
    let cause = match command.current_dir(folder).status() {
        Ok(status) if status.success() => return Ok(()),
        Ok(status) => format!("{status}"),
        Err(cause) => format!("{cause}"),
    };
    Err(io::Error::other(format!("`{}` failed ({cause}); {hint}", command.get_program().display())))
}
