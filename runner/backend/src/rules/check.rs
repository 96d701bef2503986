//! `rules check`.

use std::io::{self, Write};

use filo_eqsat::Rule;
use filo_ir::{Diagnostic, SourceMap};
use filo_opt::rules::{claims, test};
use rayon::prelude::*;
use serde_json::json;

use super::solver::{Answer, Solver};

#[derive(clap::Args)]
pub(super) struct Check {
    /// Rule files, and built-in sets by name
    #[arg(value_name = "FILE.ron", default_value = "all")]
    rules: Vec<String>,
    /// How much work Z3 may do on one rule at one type, in millions of its own steps; 8-bit types
    /// get eight times as much
    #[arg(long, default_value_t = 2, value_parser = clap::value_parser!(u32).range(1..=500))]
    effort: u32,
    /// The Z3 to run
    #[arg(long, value_name = "PROGRAM", default_value = "z3")]
    z3: String,
    /// How to print the results
    #[arg(long, default_value = "text", value_parser = ["text", "json"])]
    format: String,
}

enum Outcome {
    Proved,
    /// At each of its types up to this many bits.
    Narrower(u32),
    Tested,
    /// It is false, or means nothing.
    Refused(Diagnostic),
}

impl Outcome {
    const KINDS: [&str; 4] = ["proved", "proved at a narrower width", "only tested", "refused"];

    fn kind(&self) -> &'static str {
        Self::KINDS[match self {
            Self::Proved => 0,
            Self::Narrower(_) => 1,
            Self::Tested => 2,
            Self::Refused(_) => 3,
        }]
    }
}

impl Check {
    pub fn execute(&self, sources: &SourceMap, out: &mut dyn Write) -> io::Result<Vec<Diagnostic>> {
        let judge = |rule: Rule| Ok((self.judge(&rule)?, rule));
        let judged = super::load(&self.rules, sources)
            .and_then(|rules| rules.into_par_iter().map(judge).collect::<Result<Vec<_>, _>>());
        let judged = match judged {
            Ok(judged) => judged,
            Err(error) => return Ok(vec![error]),
        };
        let report = if self.format == "json" { as_json } else { as_text };
        writeln!(out, "{}", report(&judged))?;
        let errors = judged.into_iter().filter_map(|(outcome, _)| match outcome {
            Outcome::Refused(error) => Some(error),
            _ => None,
        });
        Ok(errors.collect())
    }

    fn judge(&self, rule: &Rule) -> Result<Outcome, Diagnostic> {
        if let Err(error) = test(rule) {
            return Ok(Outcome::Refused(error));
        }
        let cannot_run = |cause| {
            Diagnostic::error(format!("cannot run `{}`: {cause}", self.z3)).help(
                "proofs need Z3: install it, as with `apt-get install z3`, or name it with `--z3`",
            )
        };
        let (claims, mut solver) = (claims(rule), Solver::start(&self.z3).map_err(cannot_run)?);
        for claim in &claims {
            // A proof at some width is worth more than one at the next.
            let millions = if claim.width <= 8 { self.effort * 8 } else { self.effort };
            match solver
                .ask(&claim.script, &claim.variables, millions * 1_000_000)
                .map_err(cannot_run)?
            {
                Answer::Impossible => {}
                Answer::Example(bits) => {
                    let example = claim.refutation(&bits).ok_or_else(|| {
                        rule.error("is false to Z3, but the evaluator disagrees")
                            .note(format!("the bits of its variables are {bits:x?}"))
                    })?;
                    return Ok(Outcome::Refused(rule.error("is false").note(example)));
                }
                Answer::Unknown => {
                    let widths = claims.iter().map(|proved| proved.width);
                    let widest = widths.filter(|&width| 1 < width && width < claim.width).max();
                    return Ok(widest.map_or(Outcome::Tested, Outcome::Narrower));
                }
            }
        }
        Ok(if claims.is_empty() { Outcome::Tested } else { Outcome::Proved })
    }
}

fn as_text(judged: &[(Outcome, Rule)]) -> String {
    let lines = judged.iter().map(|(outcome, rule)| match outcome {
        Outcome::Narrower(width) => format!("{}: proved up to {width} bits\n", rule.name),
        _ => format!("{}: {}\n", rule.name, outcome.kind()),
    });
    let totals = Outcome::KINDS.map(|kind| {
        format!("{} {kind}", judged.iter().filter(|(outcome, _)| outcome.kind() == kind).count())
    });
    lines.chain([totals.join(", ")]).collect()
}

fn as_json(judged: &[(Outcome, Rule)]) -> String {
    let rows = judged.iter().map(|(outcome, rule)| {
        let mut row = json!({ "rule": rule.name, "outcome": outcome.kind() });
        match outcome {
            Outcome::Narrower(width) => row["width"] = json!(width),
            Outcome::Refused(error) => {
                (row["error"], row["notes"]) = (json!(error.message), json!(error.notes));
            }
            _ => {}
        }
        row
    });
    format!("{:#}", rows.collect::<serde_json::Value>())
}
