//! The evaluator of Cfg and Ssa.
//!
//! A program is compiled to a register [`code`], which the [`machine`] runs on frames of its own.
//! It catches what native code need not: memory errors, leaks, and the use of a variable that has
//! no value.

mod code;
mod compile;
mod definedness;
mod machine;
mod memory;
mod rare;
mod simplify;
mod zeroed;

use filo_ir::{Program, Span};
use filo_ssa::{Cfg, MAIN, lower_for_evaluation, main_parameters, signature_of};

use crate::{Outcome, Run, Stop};

/// Runs a verified Cfg program, or an Ssa program [recast](Program::recast) as one.
///
/// Its steps are the instructions and exits executed, other than `fall`. A custom operation counts
/// as one if it has an evaluation, and otherwise as its lowering does.
pub fn evaluate(program: &Program<Cfg>, run: Run<'_>) -> Outcome {
    let attempt = || {
        let program = lower_for_evaluation(program).map_err(|error| {
            Stop::trap(format!("{}: {}", error.message, error.notes.join("; ")), error.span())
        })?;
        let (main, arguments) = main_call(&program, &run)?;
        Ok(machine::run(&compile::compile(&program), main, &arguments, run))
    };
    attempt().unwrap_or_else(|stop| Outcome { result: Err(stop), steps: 0 })
}

/// The index of `main`, and the bits of its arguments.
fn main_call(program: &Program<Cfg>, run: &Run<'_>) -> Result<(usize, Vec<u64>), Stop> {
    let index = program.items.iter().position(|function| function.name == MAIN);
    let index =
        index.ok_or_else(|| Stop::trap("the program has no `main` function", Span::NONE))?;
    let main = &program.items[index];
    let scalars = main_parameters(&signature_of(main))
        .map_err(|problem| Stop::trap(problem, main.span(main.root())))?;
    let scalars =
        scalars.iter().filter_map(|scalar| filo_runtime::arguments::Scalar::named(scalar.name()));
    Ok((index, run.parse_arguments(&scalars.collect::<Vec<_>>())?))
}
