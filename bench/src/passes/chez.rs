//! Chez Scheme's side, whose passes are in `bench/chez`.

use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use tempfile::TempDir;

use super::Census;

const SOURCES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/chez");

/// Where Debian puts the nanopass framework.
const NANOPASS: &str = "/usr/share/r6rs";

/// Bytes between collections: the default, and two that collect less. The best of them counts.
const TRIPS: [u64; 3] = [8 << 20, 64 << 20, 512 << 20];

/// Chez Scheme at one level of optimisation.
pub struct Chez {
    level: &'static str,
    /// Where its compiled libraries go.
    folder: TempDir,
}

impl Chez {
    /// Level 2, the default, is as safe as Rust. Level 3 leaves out every run-time check.
    pub fn both() -> Result<[Self; 2]> {
        let at = |level| anyhow::Ok(Self { level, folder: tempfile::tempdir()? });
        Ok([at("2")?, at("3")?])
    }

    /// The least time that all the texts take, and the forms in the output.
    pub fn best(
        &self,
        texts: &[String],
        repeats: u32,
        rounds: usize,
    ) -> Result<(Duration, Census)> {
        let (folder, input) = (self.folder.path().display(), self.folder.path().join("input.scm"));
        std::fs::write(&input, texts.join("\n"))?;
        let (mut best, mut census) = (Duration::MAX, Census::new());
        for trip in TRIPS {
            let output = Command::new("scheme")
                .args(["--optimize-level", self.level, "--compile-imported-libraries", "--libdirs"])
                .arg(format!("{SOURCES}::{folder}:{NANOPASS}::{folder}"))
                .args(["--program", &format!("{SOURCES}/measure.ss")])
                .arg(&input)
                .args([repeats.to_string(), rounds.to_string(), trip.to_string()])
                .output()
                .context("cannot run Chez Scheme as `scheme`")?;
            ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
            for line in String::from_utf8(output.stdout)?.lines() {
                match line.split(' ').collect::<Vec<_>>()[..] {
                    ["round", time] => {
                        best = best.min(Duration::from_nanos(time.parse()?) / repeats)
                    }
                    ["form", form, count] => _ = census.insert(form.into(), count.parse()?),
                    _ => {}
                }
            }
        }
        // Filo has items where these forms stand.
        census.retain(|form, _| form != "program" && form != "code");
        Ok((best, census))
    }
}
