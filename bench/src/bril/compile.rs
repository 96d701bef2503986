//! The time that our Ssa passes take: beside LLVM's `default<O2>`, and as programs grow.
//!
//! Both sides start from the unoptimised program in SSA form, in memory, and use one thread.

use std::fs;
use std::hint::black_box;
use std::time::{Duration, Instant};

use anyhow::Result;
use filo::llvm::Llvm;
use filo::passes::{Pipeline, Prepared};
use filo::ssa::{Cfg, Ssa};
use filo_golden::generate::{self, Shape};

use super::{Optimiser, corpus, size};
use crate::table::{Ratios, heading};
use crate::{one_thread, refusal};

/// Each time is the best of this many.
const ROUNDS: usize = 3;
const SIZES: [usize; 3] = [10_000, 30_000, 100_000];
/// Where the large programs are left, for `--time-passes`.
const FOLDER: &str = "target/large";

fn best(mut round: impl FnMut() -> Result<Duration>) -> Result<Duration> {
    (0..ROUNDS).try_fold(Duration::MAX, |best, _| Ok(best.min(round()?)))
}

fn timed<T>(work: impl FnOnce() -> Result<T>) -> Result<Duration> {
    let start = Instant::now();
    drop(black_box(work()?));
    Ok(start.elapsed())
}

struct Timer {
    optimiser: Optimiser,
    to_ssa: Prepared<Cfg, Ssa>,
    to_llvm: Prepared<Cfg, Llvm>,
    passes: Prepared<Ssa, Ssa>,
}

pub fn report(pipeline: &str) -> Result<()> {
    one_thread()?;
    let optimiser = Optimiser::new();
    let timer = Timer {
        to_ssa: optimiser.prepare(&Pipeline::default())?,
        to_llvm: optimiser.prepare(&Pipeline::default())?,
        passes: optimiser.prepare(&optimiser.pipeline(pipeline)?)?,
        optimiser,
    };
    timer.beside_llvm()?;
    println!();
    timer.growth()
}

impl Timer {
    fn ours(&self, name: &str, text: &str) -> Result<Duration> {
        let optimiser = &self.optimiser;
        // A copy would share the analyses that an earlier round has cached.
        best(|| {
            let program = optimiser.run(&self.to_ssa, optimiser.import(name, text)?)?;
            timed(|| optimiser.run(&self.passes, program))
        })
    }

    /// A step reads and prints LLVM's text, so the time of one that does nothing else is taken off.
    fn llvms(&self, name: &str, text: &str) -> Result<Duration> {
        let optimiser = &self.optimiser;
        let module = optimiser.run(&self.to_llvm, optimiser.import(name, text)?)?;
        let run = |passes| {
            let result = || module.optimise(passes);
            best(|| timed(|| result().map_err(|error| refusal(&[error], &optimiser.sources))))
        };
        Ok(run("default<O2>")?.saturating_sub(run("no-op-module")?))
    }

    fn beside_llvm(&self) -> Result<()> {
        let (benchmarks, mut ratios) = (corpus::benchmarks()?, Vec::new());
        let (mut all_ours, mut all_theirs) = (Duration::ZERO, Duration::ZERO);
        for corpus::Benchmark { name, path, text, .. } in &benchmarks {
            let path = path.to_string_lossy();
            let (ours, theirs) = (self.ours(&path, text)?, self.llvms(&path, text)?);
            (all_ours, all_theirs) = (all_ours + ours, all_theirs + theirs);
            ratios.push((ours.div_duration_f64(theirs), name.as_str()));
        }
        let ratios = Ratios::from_iter(ratios);
        heading(&["Programs", "Filo", "`default<O2>`", "Ratio", "Geomean", "Median", "Worst"]);
        println!(
            "| {} | {} ms | {} ms | {:.3} | {:.3} | {:.3} | {} |",
            benchmarks.len(),
            all_ours.as_millis(),
            all_theirs.as_millis(),
            all_ours.div_duration_f64(all_theirs),
            ratios.geomean(),
            ratios.median(),
            ratios.worst(),
        );
        Ok(())
    }

    fn growth(&self) -> Result<()> {
        fs::create_dir_all(FOLDER)?;
        heading(&["Functions", "Instructions", "Time", "Each", "Over the smallest's"]);
        for (shape, label) in [(Shape::OneFunction, "one"), (Shape::ManyFunctions, "many")] {
            let mut smallest = None;
            for wanted in SIZES {
                let path = format!("{FOLDER}/{label}-{wanted}.bril");
                let text = generate::large(shape, wanted).text;
                fs::write(&path, &text)?;
                let size = size(&self.optimiser.export(&self.optimiser.import(&path, &text)?)?);
                let time = self.ours(&path, &text)?;
                let each = time / size as u32;
                let growth = each.div_duration_f64(*smallest.get_or_insert(each));
                println!(
                    "| {label} | {size} | {} ms | {each:.1?} | {growth:.2} |",
                    time.as_millis()
                );
            }
        }
        Ok(())
    }
}
