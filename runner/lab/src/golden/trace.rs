//! A digest of the program after each pass. It goes in a snapshot's header, where it is never
//! compared, so that a failure can name the first pass that differs even if no dump pins it.

use std::fmt;

use filo_ir::Ir;
use xxhash_rust::xxh3::xxh3_64;

/// What stands for the front end, which no step can be called.
pub(super) const INPUT: &str = "(input)";

#[derive(Clone, Debug, Default)]
pub(crate) struct Trace(Vec<(String, u32)>);

impl Trace {
    pub fn record_input(&mut self, ir: &dyn Ir) {
        self.record(INPUT, ir);
    }

    pub fn record(&mut self, step: &str, ir: &dyn Ir) {
        self.0.push((step.to_owned(), xxh3_64(ir.to_text().as_bytes()) as u32 >> 8));
    }

    /// Reads what `Display` wrote.
    pub(super) fn parse(text: &str) -> Self {
        let entries = text.split_whitespace().filter_map(|entry| {
            let (step, digest) = entry.split_once('=')?;
            Some((step.to_owned(), u32::from_str_radix(digest, 16).ok()?))
        });
        Self(entries.collect())
    }

    /// The step at which this run left `old` for good, looking no further than `last`. A
    /// difference that a later pass undid explains nothing.
    pub(super) fn divergence<'a>(&'a self, old: &'a Trace, last: Option<&str>) -> Option<&'a str> {
        let (mut expected, mut unseen, mut first) = (None, &old.0[..], None);
        for (step, digest) in &self.0 {
            // A step that `old` lacks changed nothing then.
            if let Some(position) = unseen.iter().position(|(known, _)| known == step) {
                let (skipped, rest) = unseen.split_at(position);
                first = first.or(skipped.first().map(|(gone, _)| gone.as_str()));
                (expected, unseen) = (Some(rest[0].1), &rest[1..]);
            }
            first = if expected? == *digest { None } else { first.or(Some(step)) };
            if last == Some(step) {
                return first;
            }
        }
        first.or(unseen.first().map(|(gone, _)| gone.as_str()))
    }

    /// The input, and the steps that changed the program.
    pub(super) fn changes(&self) -> impl Iterator<Item = &str> {
        self.0.chunk_by(|a, b| a.1 == b.1).map(|same| same[0].0.as_str())
    }

    /// The last step that ran.
    pub(super) fn last(&self) -> Option<&str> {
        self.0.last().map(|(step, _)| step.as_str())
    }
}

impl fmt::Display for Trace {
    /// Only the steps that changed the program.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let changes = self
            .0
            .chunk_by(|a, b| a.1 == b.1)
            .map(|same| format!("{}={:06x}", same[0].0, same[0].1));
        f.write_str(&changes.collect::<Vec<_>>().join(" "))
    }
}
