//! What saturation gains over applying the same rules greedily, under the same costs.

use anyhow::Result;

use super::{Optimiser, corpus};
use crate::refusal;
use crate::table::{Ratios, heading};

pub fn report(name: &str) -> Result<()> {
    let (optimiser, benchmarks) = (Optimiser::new(), corpus::benchmarks()?);
    let Optimiser { toolchain, sources } = &optimiser;
    let pipeline = optimiser.pipeline(name)?;
    let greedy = pipeline.with_option("saturate", "greedy", "true", &toolchain.registry, sources);
    let greedy = greedy.map_err(|error| refusal(&[error], sources))?;
    let saturated = optimiser.score(&pipeline, &benchmarks, &[])?;
    let greedy = optimiser.score(&greedy, &benchmarks, &saturated)?;
    let neither = optimiser.score(&pipeline.without_pass("saturate"), &benchmarks, &saturated)?;

    heading(&["Program", "No rules", "Greedy", "Saturated", "Over greedy"]);
    for (index, benchmark) in benchmarks.iter().enumerate() {
        let [neither, greedy, saturated] =
            [&neither, &greedy, &saturated].map(|of| of[index].count);
        if greedy != saturated {
            let (name, ratio) = (&benchmark.name, saturated as f64 / greedy as f64);
            println!("| `{name}` | {neither} | {greedy} | {saturated} | {ratio:.3} |");
        }
    }

    println!();
    heading(&["Saturated, over", "Geomean", "At most 0.95", "Above 1", "Worst"]);
    for (label, baseline) in [("Greedy", &greedy), ("No rules", &neither)] {
        let ratios = saturated.iter().zip(baseline).map(|(a, b)| a.count as f64 / b.count as f64);
        let ratios: Ratios<'_> = ratios.zip(benchmarks.iter().map(|each| &*each.name)).collect();
        let [wins, losses] = [ratios.count(|it| it <= 0.95), ratios.count(|it| it > 1.0)];
        println!("| {label} | {:.3} | {wins} | {losses} | {} |", ratios.geomean(), ratios.worst());
    }
    Ok(())
}
