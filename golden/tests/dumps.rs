//! Every dump reads back as it was printed, and resumes to the same final output.

mod programs;

use std::collections::BTreeSet;

use filo_engine::stock;
use filo_ir::{PrintOptions, SourceMap, read_dump, write_dump};
use programs::Program;
use rayon::prelude::*;

/// Checks the dumps that `selection` picks on the way to `form`, and returns their stages.
fn check_dumps(program: &Program, form: &str, selection: &str) -> BTreeSet<&'static str> {
    let (filo, scratch) = (stock(), tempfile::tempdir().expect("there is a temporary folder"));
    let (options, folder) =
        (["-p", "count", "--emit", form], scratch.path().to_str().expect("its path is UTF-8"));
    let first =
        if program.path.extension().is_some_and(|end| end == "filo") { "declare" } else { "clean" };
    let whole = program.filo(
        "opt",
        &program.path,
        &[&options[..], &[selection, "--dump-before", first, "--dump-dir", folder]].concat(),
    );
    assert_eq!(whole.status, 0, "{}: {}", program.path.display(), whole.err);

    let dumps = std::fs::read_dir(folder)
        .expect("it can be listed")
        .map(|entry| entry.expect("it can be listed").path());
    let stages = dumps.map(|dump| {
        let place = format!("{} at {}", program.path.display(), dump.display());
        let sources = SourceMap::new(filo_lab::Disk::default());
        let file = sources.load(&dump).expect("it can be read");
        let read = read_dump(&file, &sources, filo.registry.stages());
        let (progress, ir) =
            read.unwrap_or_else(|error| panic!("{place}: {}", error.render(&sources)));
        assert_eq!(
            write_dump(
                &*ir,
                Some(&progress),
                &PrintOptions { sources: Some(&sources), only: None }
            ),
            file.text(),
            "{place}"
        );
        assert_eq!(program.filo("opt", &dump, &options), whole, "{place}");
        ir.stage().name
    });
    stages.collect()
}

#[test]
fn the_goldens_resume_from_every_stage() {
    let stages: BTreeSet<_> = programs::goldens()
        .par_iter()
        .flat_map(|program| check_dumps(program, "llvm", "--dump-changed"))
        .collect();
    assert_eq!(stages, stock().registry.stages().iter().map(|stage| stage.name).collect());
}

#[test]
#[ignore = "needs a Bril checkout in BRIL_DIR"]
fn the_bril_benchmarks_resume_from_every_dump() {
    programs::bril_benchmarks().par_iter().for_each(|program| {
        assert_eq!(check_dumps(program, "bril", "--dump-after=all"), ["Cfg", "Ssa"].into());
        assert_eq!(
            check_dumps(program, "llvm", "--dump-after=emit-llvm,llvm"),
            ["Llvm", "Ssa"].into()
        );
    });
}
