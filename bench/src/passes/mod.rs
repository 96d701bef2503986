//! The tutorial's passes from Source to Flat, beside the same passes in Chez Scheme's nanopass
//! framework. Both take one thread, start from parsed trees, and pay for the memory that they free.

mod chez;
mod subject;

use std::collections::BTreeMap;
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use chez::Chez;
use subject::{Passes, Subject};

use crate::one_thread;
use crate::table::heading;

/// The passes that change some case. Filo's time also includes those that do not, and checkpoints.
const PASSES: u32 = 20;

/// Each side's figure is its best round of this many.
const ROUNDS: usize = 7;

/// How often each form occurs in the output, by its name in kebab case.
type Census = BTreeMap<String, usize>;

fn cases() -> Result<Vec<String>> {
    let path = std::env::var("SCHEME_CASES").context("SCHEME_CASES must name a file of cases")?;
    let table = std::fs::read_to_string(&path).with_context(|| format!("cannot read {path}"))?;
    let rows = table.lines().skip(1).filter_map(|row| row.split_once('\t'));
    let cases: Vec<_> = rows.map(|(text, _)| text.to_owned()).collect();
    ensure!(!cases.is_empty(), "{path} has no cases");
    Ok(cases)
}

pub fn compare() -> Result<()> {
    one_thread()?;
    let (passes, peers, cases) = (Passes::new()?, Chez::both()?, cases()?);
    let (small, large) = (Subject::each(&cases)?, Subject::joined(&cases, 1_000_000)?);

    heading(&["Input", "Expressions", "Filo", "Chez Scheme", "Ratio", "With no checks", "Ratio"]);
    let mut whole = Vec::new();
    for (name, subject, repeats) in [("The cases", &small, 100), ("One program", &large, 1)] {
        let (ours, census) = (passes.best(subject, repeats, ROUNDS)?, passes.census(subject)?);
        print!("| {name} | {} | {ours:.2?} |", subject.nodes());
        for chez in &peers {
            let (theirs, their_census) = chez.best(&subject.texts, repeats, ROUNDS)?;
            ensure!(census == their_census, "Filo gives {census:?}, and Chez {their_census:?}");
            print!(" {theirs:.2?} | {:.2} |", theirs.div_duration_f64(ours));
        }
        println!();
        whole.push(ours);
    }
    let each = whole[0] / (PASSES * cases.len() as u32);
    println!("\nOn one of the {} cases, a pass takes Filo {each:?}.\n", cases.len());

    heading(&["Expressions", "Time", "Each", "Peak memory", "Each"]);
    for nodes in ["100000", "300000", "1000000"] {
        let status = Command::new(std::env::current_exe()?).args(["passes", nodes]).status()?;
        ensure!(status.success(), "the run on {nodes} expressions failed");
    }
    Ok(())
}

/// One row of the table of growth. It has a process to itself, so that its peak memory is its own.
pub fn at_size(nodes: usize) -> Result<()> {
    one_thread()?;
    let at_rest = peak_memory()?;
    let (passes, subject) = (Passes::new()?, Subject::joined(&cases()?, nodes)?);
    let (time, nodes): (Duration, _) = (passes.best(&subject, 1, ROUNDS)?, subject.nodes());
    let bytes = peak_memory()? - at_rest;
    let (each, mebibytes) = (time / nodes as u32, bytes >> 20);
    println!("| {nodes} | {time:.1?} | {each:?} | {mebibytes} MiB | {} B |", bytes / nodes);
    Ok(())
}

fn peak_memory() -> Result<usize> {
    let status = std::fs::read_to_string("/proc/self/status")?;
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.strip_suffix("kB"));
    Ok(peak.context("the kernel gives no peak")?.trim().parse::<usize>()? * 1024)
}
