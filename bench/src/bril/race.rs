//! The processor time of our executables over that of the same programs through `clang -O3`.

use std::path::Path;
use std::process::{Command, Stdio};
use std::{fs, io};

use anyhow::{Context, Result, ensure};
use filo::bril::Format;
use wait4::Wait4;

use super::{Optimiser, corpus, to_c};
use crate::refusal;
use crate::table::{Ratios, heading};

/// Benchmarks that can be made to run for long enough, with the arguments that do so.
const TIMED: &str = include_str!("timed.tsv");

const CLANG: &str = "clang-22";
/// Bril's integers wrap, and each of its floating-point operations rounds.
const CLANG_FLAGS: [&str; 4] = ["-O3", "-w", "-fwrapv", "-ffp-contract=off"];

/// Each side's time is the best of this many runs, and the sides take turns.
const ROUNDS: usize = 5;
/// A shorter time than this many seconds is only that of starting a process.
const RESOLUTION: f64 = 1e-3;

pub fn report(pipeline: &str, table: Option<&Path>) -> Result<()> {
    let table = table.map_or(Ok(TIMED.into()), corpus::read)?;
    let (optimiser, folder, mut ratios) = (Optimiser::new(), corpus::folder()?, Vec::new());
    heading(&["Program", "Arguments", "Filo", "`clang -O3`", "Ratio"]);
    for row in table.lines().skip(1).filter(|row| !row.trim().is_empty()) {
        let mut columns = row.split('\t');
        let (file, arguments) = (columns.next().unwrap_or(row), columns.next().unwrap_or(""));
        let times = optimiser.race(pipeline, &folder.join(file), arguments);
        let [ours, theirs] = times.with_context(|| file.to_owned())?;
        let (name, ratio) = (file.trim_end_matches(".bril"), ours / theirs);
        println!("| `{name}` | {arguments} | {ours:.3} s | {theirs:.3} s | {ratio:.3} |");
        ratios.push((ratio, name));
    }
    ensure!(!ratios.is_empty(), "the table has no programs");
    let ratios = Ratios::from_iter(ratios);

    println!();
    heading(&["Geomean", "Median", "Geomean, floored at 0.1", "Below 0.8", "Worst"]);
    println!(
        "| {:.3} | {:.3} | {:.3} | {} | {} |",
        ratios.geomean(),
        ratios.median(),
        ratios.geomean_with_floor(0.1),
        ratios.count(|ratio| ratio < 0.8),
        ratios.worst(),
    );
    Ok(())
}

impl Optimiser {
    /// Our seconds and clang's. Fails unless both executables print the same.
    fn race(&self, pipeline: &str, program: &Path, arguments: &str) -> Result<[f64; 2]> {
        let scratch = tempfile::tempdir()?;
        let [ours, theirs, c] = ["ours", "theirs", "a.c"].map(|name| scratch.path().join(name));

        let [input, output] = [program, &ours].map(Path::to_string_lossy);
        let words = ["build", &input, "-p", pipeline, "-o", &output];
        let built = filo::lab::capture(&self.toolchain, "", &words);
        ensure!(built.status == 0, "{}", built.err.trim());

        let syntax = Format::Text.read(&self.sources.add(program, corpus::read(program)?));
        fs::write(
            &c,
            to_c::translate(&syntax.map_err(|errors| refusal(&errors, &self.sources))?)?,
        )?;
        timed(Command::new(CLANG).args(CLANG_FLAGS).arg(&c).arg("-o").arg(&theirs).arg("-lm"))?;

        let mut best = [f64::INFINITY; 2];
        for _ in 0..ROUNDS {
            let run = |path| timed(Command::new(path).args(arguments.split_whitespace()));
            let (ours, theirs) = (run(&ours)?, run(&theirs)?);
            ensure!(ours.1 == theirs.1, "the two executables print different things");
            best = [best[0].min(ours.0), best[1].min(theirs.0)];
        }
        Ok(best.map(|seconds| seconds.max(RESOLUTION)))
    }
}

/// The seconds that a command keeps a processor busy, and what it prints.
fn timed(command: &mut Command) -> Result<(f64, String)> {
    let name = command.get_program().display().to_string();
    let child = command.stdout(Stdio::piped()).spawn();
    let mut child = child.with_context(|| format!("cannot run {name}"))?;
    let output = io::read_to_string(child.stdout.take().expect("it is piped"))?;
    let ended = child.wait4()?;
    ensure!(ended.status.success(), "{name} ended with {}", ended.status);
    Ok(((ended.rusage.utime + ended.rusage.stime).as_secs_f64(), output))
}
