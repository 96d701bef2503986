//! The reference compiler: the Filo language and Bril, joined to the shared back end.

use filo_ast::{Core, Parsed, Typed};
use filo_backend::evaluate_with;
use filo_ir::Stage;
use filo_lab::{FrontEnd, Lane, Run, Toolchain};

const HAS_LLVM: bool = cfg!(any(feature = "llvm19", feature = "llvm22"));

/// The reference compiler: the one entry point for the `filo` command and for every tool. Add your
/// own parts before calling [`Toolchain::main`].
pub fn stock() -> Toolchain {
    let mut filo = Toolchain::new("filo");
    filo_pipelines::register_language(&mut filo.registry);
    filo_backend::add(&mut filo);

    let front_end = FrontEnd {
        comment: Some("//"),
        checked: Typed::info(),
        lane: if HAS_LLVM { Lane::Direct } else { Lane::Eval },
        ..FrontEnd::new::<Parsed>("filo")
    };
    filo.front_end_with(front_end, |file, _, report| {
        let (program, errors) = filo_front::load(file, report.sources);
        report.diagnostics.extend(errors);
        Some(program)
    });
    filo_backend::read_bril(&mut filo);

    let evaluate =
        |program: &_, run: Run<'_>| evaluate_with(filo_eval::evaluate_tree, program, run);
    filo.evaluator::<Typed>(evaluate)
        .evaluator::<Core>(move |program, run| evaluate(&program.clone().recast(), run));
    filo
}
