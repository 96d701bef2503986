//! Executed instructions, as Bril counts them, after a pipeline and `--emit bril`.

use anyhow::{Context, Result, ensure};
use filo::eval::{Limits, Run, evaluate};
use filo::passes::Pipeline;
use filo::ssa::Cfg;
use rayon::prelude::*;

use super::corpus::{self, Benchmark};
use super::{Optimiser, size};
use crate::table::{Ratios, heading};

/// What a pipeline makes of a benchmark.
pub struct Score {
    text: String,
    size: usize,
    /// At least 1, so that a ratio has a logarithm.
    pub count: u64,
}

impl Optimiser {
    /// Fails unless every program prints its output. One that comes out as it did in `earlier` is
    /// not run again.
    pub(super) fn score(
        &self,
        pipeline: &Pipeline,
        benchmarks: &[Benchmark],
        earlier: &[Score],
    ) -> Result<Vec<Score>> {
        let passes = self.prepare::<Cfg, Cfg>(pipeline)?;
        let score = |index: usize, benchmark: &Benchmark| {
            let program = self.import(&benchmark.path.to_string_lossy(), &benchmark.text)?;
            let exported = self.export(&self.run(&passes, program)?)?;
            let text = exported.to_string();
            let count = match earlier.get(index) {
                Some(earlier) if earlier.text == text => earlier.count,
                _ => self.executed(&text, benchmark)?,
            };
            anyhow::Ok(Score { text, size: size(&exported), count })
        };
        let numbered = benchmarks.par_iter().enumerate();
        numbered.map(|(index, each)| score(index, each).context(each.name.clone())).collect()
    }

    fn executed(&self, text: &str, benchmark: &Benchmark) -> Result<u64> {
        let (program, mut output) = (self.import("optimised.bril", text)?, Vec::new());
        // A program that has been made to loop must still fail.
        let limits = Limits { fuel: Some(100 * benchmark.count + 10_000), time: None };
        let run = Run { arguments: &benchmark.arguments, output: &mut output, limits };
        let outcome = evaluate(&program, run);
        ensure!(outcome.status() == 0, "{}", outcome.errors(&self.sources).trim());
        ensure!(output == benchmark.output.as_bytes(), "its output is wrong");
        Ok(outcome.steps.max(1))
    }
}

/// Each program's count and size over those under `baseline`, which by default are the original's.
pub fn report(pipeline: &str, baseline: &str) -> Result<()> {
    let (optimiser, benchmarks) = (Optimiser::new(), corpus::benchmarks()?);
    let before = optimiser.score(&optimiser.pipeline(baseline)?, &benchmarks, &[])?;
    let after = optimiser.score(&optimiser.pipeline(pipeline)?, &benchmarks, &before)?;

    let [old, new] = [baseline, pipeline].map(|name| format!("Under `{name}`"));
    heading(&["Program", &old, &new, "Ratio", "Size before", "Size after"]);
    let (mut counts, mut sizes) = (Vec::new(), Vec::new());
    for ((Benchmark { name, .. }, old), new) in benchmarks.iter().zip(&before).zip(&after) {
        let ratio = new.count as f64 / old.count as f64;
        let counted = format!("{} | {} | {ratio:.3}", old.count, new.count);
        println!("| `{name}` | {counted} | {} | {} |", old.size, new.size);
        counts.push((ratio, name.as_str()));
        sizes.push((new.size as f64 / old.size as f64, name.as_str()));
    }
    let (counts, sizes) = (Ratios::from_iter(counts), Ratios::from_iter(sizes));

    println!();
    heading(&["Programs", "Geomean", "Median", "Worst", "At most 0.95", "Above 1", "Worst growth"]);
    println!(
        "| {} | {:.3} | {:.3} | {} | {} | {} | {} |",
        benchmarks.len(),
        counts.geomean(),
        counts.median(),
        counts.worst(),
        counts.count(|ratio| ratio <= 0.95),
        counts.count(|ratio| ratio > 1.0),
        sizes.worst(),
    );
    Ok(())
}
