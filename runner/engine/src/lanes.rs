//! The two ways to run a program.

use std::any::Any;
use std::path::Path;

use filo_ast::{Core, Typed};
use filo_eval::Limits;
use filo_ir::{Diagnostic, Ir, Program, Recast, Stage, StageInfo};
use filo_lab::{Lane, Outcome, Run};
use filo_llvm::{Llvm, Module};
use filo_pass::Representation;
use filo_ssa::{Cfg, MAIN, Ssa};

use crate::direct::{self, LinkInput};

pub(crate) fn stages(lane: Lane) -> Vec<&'static StageInfo> {
    match lane {
        Lane::Eval => vec![Cfg::info(), Ssa::info(), Typed::info(), Core::info()],
        Lane::Direct => vec![Llvm::stage()],
    }
}

/// A program in stage `S`, or in the stage `Narrow` that is a part of it.
fn widened<S: Stage, Narrow: Recast<S, Context = S::Context>>(ir: &dyn Ir) -> Option<Program<S>> {
    ir.as_stage::<S>().cloned().or_else(|| Some(ir.as_stage::<Narrow>()?.clone().recast()))
}

pub(crate) fn evaluate(
    ir: &dyn Ir,
    Run { arguments, links, timeout, output, sources, .. }: Run<'_>,
) -> Result<Outcome, Diagnostic> {
    if !links.is_empty() {
        return Err(Diagnostic::error("the eval lane links nothing")
            .help("use `--lane direct`, or leave out `--link`"));
    }
    if !ir.item_names().iter().any(|name| name == MAIN) {
        return Err(Diagnostic::error(format!("the program has no function `{MAIN}`")));
    }
    let run = filo_eval::Run { arguments, output, limits: Limits { fuel: None, time: timeout } };
    let outcome = match widened::<Cfg, Ssa>(ir) {
        Some(program) => filo_eval::evaluate(&program, run),
        None => filo_eval::evaluate_tree(
            &widened::<Typed, Core>(ir).expect("the plan ends at one of the lane's stages"),
            run,
        ),
    };
    Ok(Outcome {
        status: outcome.status(),
        errors: outcome.errors(sources),
        steps: Some(outcome.steps),
    })
}

pub(crate) fn module(ir: &dyn Ir) -> &Module {
    (ir as &dyn Any).downcast_ref().expect("the plan ends at Llvm")
}

fn link_inputs(links: &[String]) -> Vec<LinkInput> {
    links.iter().flat_map(|link| link.parse()).collect()
}

pub(crate) fn run_natively(ir: &dyn Ir, run: Run<'_>) -> Result<Outcome, Diagnostic> {
    if run.owns_process && run.links.is_empty() {
        let status = direct::run_by_jit(module(ir), run.arguments, run.timeout)?;
        return Ok(Outcome { status, errors: String::new(), steps: None });
    }
    let exit =
        direct::run(module(ir), &link_inputs(run.links), run.arguments, run.output, run.timeout)?;
    Ok(Outcome { status: exit.status, errors: exit.errors, steps: None })
}

pub(crate) fn build_natively(
    ir: &dyn Ir,
    links: &[String],
    output: &Path,
) -> Result<(), Diagnostic> {
    direct::build(module(ir), &link_inputs(links), output)
}
