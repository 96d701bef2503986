//! What each pass is worth: how the count rises when a pipeline goes without it.

use std::collections::BTreeSet;

use anyhow::{Context, Result};
use filo::passes::Pipeline;
use filo::ssa::Cfg;

use super::Optimiser;
use super::corpus;
use super::count::Score;
use crate::table::{Ratios, heading};

pub fn report(name: &str) -> Result<()> {
    let (optimiser, benchmarks) = (Optimiser::new(), corpus::benchmarks()?);
    let pipeline = optimiser.pipeline(name)?;
    let whole = optimiser.score(&pipeline, &benchmarks, &[])?;
    let over = |scores: &[Score], base: &dyn Fn(usize) -> u64| -> Ratios<'_> {
        let ratios = scores.iter().enumerate().map(|(index, score)| {
            (score.count as f64 / base(index) as f64, benchmarks[index].name.as_str())
        });
        ratios.collect()
    };
    let geomean = |scores: &[Score]| over(scores, &|index| benchmarks[index].count).geomean();

    let (mut rows, mut required) = (Vec::new(), Vec::new());
    for pass in optimiser.passes(&pipeline)? {
        let lesser = pipeline.without_pass(pass);
        if optimiser.passes(&lesser).map_or(true, |planned| planned.contains(pass)) {
            required.push(format!("`{pass}`"));
            continue;
        }
        let scores = optimiser.score(&lesser, &benchmarks, &whole);
        let scores = scores.with_context(|| format!("without `{pass}`"))?;
        rows.push((geomean(&scores), pass, over(&scores, &|index| whole[index].count)));
    }
    rows.sort_by(|a, b| b.0.total_cmp(&a.0));

    heading(&["Without", "Geomean", "Change", "Programs that lose 1%", "Greatest loss"]);
    println!("| Nothing | {:.3} | | | |", geomean(&whole));
    for (geomean, pass, losses) in rows {
        let (change, losers) =
            (100.0 * (losses.geomean() - 1.0), losses.count(|loss| loss >= 1.01));
        let greatest = if losers > 0 { losses.worst() } else { String::new() };
        println!("| `{pass}` | {geomean:.3} | {change:+.1}% | {losers} | {greatest} |");
    }
    println!("\nOther steps need {}, so they cannot be left out.", required.join(", "));
    Ok(())
}

impl Optimiser {
    /// The passes that a pipeline runs on Bril, with those that the planner fills in.
    fn passes(&self, pipeline: &Pipeline) -> Result<BTreeSet<&'static str>> {
        let plan = self.prepare::<Cfg, Cfg>(pipeline)?.plan;
        let passes = plan.steps.iter().flat_map(|step| step.body.passes());
        Ok(passes.map(|pass| pass.signature.name).collect())
    }
}
