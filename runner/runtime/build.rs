//! Compiles this crate a second time, on its own, into the object file that executables link.

use std::error::Error;
use std::path::PathBuf;
use std::process::Command;
use std::{env, fs};

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=src");
    println!("cargo::rustc-check-cfg=cfg(standalone)");
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let source = PathBuf::from(env::var("CARGO_MANIFEST_DIR")?).join("src/lib.rs");
    let manifest = format!(
        r#"
        [workspace]

        [package]
        name = "filo-runtime"
        edition = "2024"

        [lib]
        path = {source:?}
        crate-type = ["staticlib"]

        [dependencies]
        itoa = "1"
        libc = {{ version = "0.2", default-features = false }}

        [profile.release]
        lto = "fat"
        codegen-units = 1
        panic = "abort"
        "#
    );
    fs::write(out.join("Cargo.toml"), manifest)?;

    // Fat LTO leaves one small object that holds all that it uses of `core`.
    let status = Command::new(env::var("CARGO")?)
        .args(["rustc", "--release", "--offline", "--quiet", "--target", &env::var("TARGET")?])
        .args(["--target-dir", "target", "--", "--cfg=standalone", "--check-cfg=cfg(standalone)"])
        .arg(format!("--emit=obj={}", out.join("runtime.o").display()))
        .arg(format!("--remap-path-prefix={}=", env::var("CARGO_MANIFEST_DIR")?))
        .current_dir(&out)
        // Lints, coverage and sanitisers that apply to the compiler do not apply to its output.
        .env("CARGO_ENCODED_RUSTFLAGS", "")
        .env_remove("RUSTC_WORKSPACE_WRAPPER")
        .status()?;
    if status.success() { Ok(()) } else { Err("the standalone runtime did not compile".into()) }
}
