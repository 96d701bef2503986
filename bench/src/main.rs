//! Benchmarks of Filo beside its peers. Run one with `./dev bench NAME`, which installs what it needs.

#![allow(clippy::print_stdout, clippy::print_stderr)]

mod bril;
mod fuzz;
mod passes;
mod table;

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, anyhow};
use clap::Parser;
use filo::ir::{Diagnostic, SourceMap};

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
    /// Count the instructions that Bril's benchmarks execute once they are optimised
    Count {
        /// A built-in pipeline, or a RON file
        #[arg(short, long, default_value = "count")]
        pipeline: String,
        /// The pipeline to compare it with
        #[arg(long, value_name = "PIPELINE", default_value = "debug")]
        against: String,
    },
    /// Count them with each pass left out in turn
    Worth {
        /// A built-in pipeline, or a RON file
        #[arg(short, long, default_value = "count")]
        pipeline: String,
    },
    /// Count them with the rules of `saturate` applied greedily, and not at all
    Saturation {
        /// A built-in pipeline, or a RON file
        #[arg(short, long, default_value = "count")]
        pipeline: String,
    },
    /// Time Bril's benchmarks as executables, beside `clang-22 -O3`
    Race {
        /// A built-in pipeline, or a RON file
        #[arg(short, long, default_value = "speed")]
        pipeline: String,
        /// Other programs to time: a heading, and then lines of a path, a tab and arguments
        table: Option<PathBuf>,
    },
    /// Time the Ssa passes beside LLVM's `default<O2>`, and on large programs
    Compile {
        /// A built-in pipeline, or a RON file
        #[arg(short, long, default_value = "speed")]
        pipeline: String,
    },
    /// Check that optimisation keeps the behaviour of random Bril programs
    Fuzz {
        /// How many programs to try
        programs: u64,
        /// The seed of the first
        #[arg(default_value_t = 0)]
        first_seed: u64,
        /// Run one program in this many natively too
        #[arg(long, value_name = "N", default_value_t = 500)]
        native: u64,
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
        Benchmark::Count { pipeline, against } => bril::count::report(&pipeline, &against),
        Benchmark::Worth { pipeline } => bril::worth::report(&pipeline),
        Benchmark::Saturation { pipeline } => bril::saturation::report(&pipeline),
        Benchmark::Race { pipeline, table } => bril::race::report(&pipeline, table.as_deref()),
        Benchmark::Compile { pipeline } => bril::compile::report(&pipeline),
        Benchmark::Fuzz { programs, first_seed, native } => {
            fuzz::run(first_seed..first_seed.saturating_add(programs), native)
        }
    }
}

fn one_thread() -> Result<()> {
    Ok(rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global()?)
}

fn refusal(diagnostics: &[Diagnostic], sources: &SourceMap) -> anyhow::Error {
    anyhow!(diagnostics.iter().map(|error| error.render(sources)).collect::<String>())
}
