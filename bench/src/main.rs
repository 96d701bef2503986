//! Benchmarks of Filo beside its peers. Run one with `./dev bench NAME`, which installs what it needs.

#![allow(clippy::print_stdout, clippy::print_stderr)]

mod fuzz;
mod passes;

use std::process::ExitCode;

use anyhow::Result;
use clap::Parser;

#[global_allocator]
static ALLOCATOR: filo::Allocator = filo::Allocator;

/// Each benchmark prints Markdown.
#[derive(Parser)]
#[command(bin_name = "./dev bench")]
enum Benchmark {
    /// Time the tutorial's passes beside Chez Scheme's nanopass framework
    Passes {
        /// Time Filo alone, on one program of this many nodes
        nodes: Option<usize>,
    },
    /// Check that optimisation keeps the behaviour of random Bril programs
    Fuzz {
        /// How many programs to try
        programs: u64,
        /// The seed of the first
        #[arg(default_value_t = 0)]
        first_seed: u64,
    },
}

fn main() -> ExitCode {
    let Err(error) = run(Benchmark::parse()) else { return ExitCode::SUCCESS };
    eprintln!("error: {error:#}");
    ExitCode::FAILURE
}

fn run(benchmark: Benchmark) -> Result<()> {
    match benchmark {
        Benchmark::Passes { nodes: None } => passes::compare(),
        Benchmark::Passes { nodes: Some(nodes) } => passes::at_size(nodes),
        Benchmark::Fuzz { programs, first_seed } => {
            fuzz::run(first_seed..first_seed.saturating_add(programs))
        }
    }
}
