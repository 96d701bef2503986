//! Benchmarks of Filo beside its peers. Run one with `./dev bench NAME`, which installs what it needs.

#![allow(clippy::print_stdout)]

mod passes;

use anyhow::{Result, bail};

#[global_allocator]
static ALLOCATOR: filo::Allocator = filo::Allocator;

fn main() -> Result<()> {
    let words: Vec<_> = std::env::args().skip(1).collect();
    match words.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["passes"] => passes::compare(),
        ["passes", nodes] => passes::at_size(nodes.parse()?),
        _ => bail!("usage: filo-bench passes [NODES]"),
    }
}
