//! The eval lane.

use filo_eval::Limits;
use filo_ir::{Diagnostic, Program, Stage};
use filo_lab::{Outcome, Run, Toolchain};
use filo_ssa::{Cfg, MAIN, Ssa};

pub(crate) fn add(toolchain: &mut Toolchain) {
    let evaluate = |program: &_, run: Run<'_>| evaluate_with(filo_eval::evaluate, program, run);
    toolchain
        .evaluator::<Cfg>(evaluate)
        .evaluator::<Ssa>(move |program, run| evaluate(&program.clone().recast(), run));
}

/// Runs a program's `main` in the eval lane, with an evaluator like those of `filo_eval`.
pub fn evaluate_with<S: Stage>(
    evaluator: impl FnOnce(&Program<S>, filo_eval::Run<'_>) -> filo_eval::Outcome,
    program: &Program<S>,
    Run { arguments, links, timeout, output, sources, .. }: Run<'_>,
) -> Result<Outcome, Diagnostic> {
    if !links.is_empty() {
        return Err(Diagnostic::error("the eval lane links nothing")
            .help("use `--lane direct`, or leave out `--link`"));
    }
    if !program.items.iter().any(|item| item.name == MAIN) {
        return Err(Diagnostic::error(format!("the program has no function `{MAIN}`")));
    }
    let limits = Limits { fuel: None, time: timeout };
    let outcome = evaluator(program, filo_eval::Run { arguments, output, limits });
    Ok(Outcome {
        status: outcome.status(),
        errors: outcome.errors(sources),
        steps: Some(outcome.steps),
    })
}
