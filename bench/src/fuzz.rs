//! Differential tests of the optimiser, on any number of generated programs.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::{Duration, Instant};
use std::{fs, thread};

use anyhow::{Result, ensure};
use filo_golden::differential::{Fuzzer, file_name};
use filo_golden::generate;
use rayon::prelude::*;

use crate::table::heading;

/// One fault tends to show in many programs.
const MOST_DIFFERENCES: u64 = 10;
/// A program takes milliseconds, so after this long a pass is likely to be looping.
const PATIENCE: Duration = Duration::from_secs(30);
const FOLDER: &str = "target/fuzz";

#[derive(Default)]
struct Tally {
    running: BTreeSet<u64>,
    tried: u64,
    traps: u64,
    differences: u64,
}

fn lock(tally: &Mutex<Tally>) -> MutexGuard<'_, Tally> {
    tally.lock().expect("nothing panics while it counts")
}

pub fn run(seeds: Range<u64>, native_interval: u64) -> Result<()> {
    let (fuzzer, began) = (Fuzzer::new(filo::stock(), native_interval), Instant::now());
    let tally = Arc::new(Mutex::default());
    let watched = Arc::clone(&tally);
    thread::spawn(move || report_stalls(&watched));

    let wanted = seeds.take_while(|_| lock(&tally).differences < MOST_DIFFERENCES);
    wanted.par_bridge().try_for_each(|seed| {
        lock(&tally).running.insert(seed);
        let verdict = fuzzer.check(seed);
        let mut tally = lock(&tally);
        tally.running.remove(&seed);
        tally.tried += 1;
        match verdict {
            Ok(behaviour) => tally.traps += u64::from(behaviour.status != 0),
            Err(difference) => {
                tally.differences += 1;
                let command = difference.trial.command(&save(seed)?, &difference.program.arguments);
                println!("{difference}\n\n    {command}\n");
            }
        }
        anyhow::Ok(())
    })?;

    let Tally { tried, traps, differences, .. } = *lock(&tally);
    heading(&["Programs", "That trap", "That differ", "Time"]);
    println!("| {tried} | {traps} | {differences} | {:.0} s |", began.elapsed().as_secs_f64());
    ensure!(differences == 0, "optimisation changed what a program does");
    Ok(())
}

/// Writes a seed's program, and gives its path.
fn save(seed: u64) -> Result<String> {
    let path = format!("{FOLDER}/{}", file_name(seed));
    fs::create_dir_all(FOLDER)?;
    fs::write(&path, generate::program(seed).text)?;
    Ok(path)
}

/// A pass that never ends cannot be stopped, but its program can be named.
fn report_stalls(tally: &Mutex<Tally>) -> Result<()> {
    loop {
        let earlier = lock(tally).running.clone();
        thread::sleep(PATIENCE);
        for &seed in earlier.intersection(&lock(tally).running) {
            eprintln!("warning: {} has been under test for over {PATIENCE:?}", save(seed)?);
        }
    }
}
