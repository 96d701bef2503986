//! The Filo programs of `golden/filo/run` behave the same after every desugaring, in any order.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fs, io};

use filo_ast::{Core, Declared, Parsed, Resolved, Typed};
use filo_eval::{Limits, Outcome, Run, evaluate, evaluate_tree};
use filo_ir::{Ir, Program, SourceFile, SourceMap, Sources, Stage};
use filo_lower as lower;
use filo_pass::{Applied, Pass, Registry, Report, Work};
use filo_ssa::Cfg;

struct Disk;

impl Sources for Disk {
    fn read(&self, path: &Path) -> io::Result<String> {
        fs::read_to_string(path)
    }
}

/// The root files: those with an expected output.
fn programs(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).expect("the folder exists").flatten();
    let found = entries.map(|entry| entry.path()).flat_map(|path| match path.extension() {
        None => programs(&path),
        Some(extension) if extension == "out" => vec![path.with_extension("filo")],
        Some(_) => Vec::new(),
    });
    found.collect()
}

/// Runs a pass, and checks that what it gives is sound and reads back from its text.
fn apply<To: Stage>(work: Work, program: impl Ir, sources: &SourceMap) -> Program<To> {
    let mut report = Report::new(sources);
    let ir = match work.apply(Box::new(program), &mut report) {
        Applied::Changed(ir) => ir,
        Applied::Unchanged(ir) => return ir.into_stage().expect("the pass keeps its stage"),
        Applied::Failed => panic!("{}", report.diagnostics[0].render(sources)),
    };
    ir.verify().unwrap_or_else(|error| panic!("{}", error.render(sources)));
    let program = ir.into_stage().expect("the pass gives its stage");
    reads_back(&program, sources);
    program
}

fn reads_back<S: Stage>(program: &Program<S>, sources: &SourceMap) {
    let text = program.to_string();
    let again = Program::<S>::parse(&sources.add("dump.ir", &text), sources);
    assert_eq!(again.unwrap_or_else(|error| panic!("{}", error.render(sources))).to_string(), text);
}

fn checked(root: &Arc<SourceFile>, sources: &SourceMap) -> Program<Typed> {
    let (parsed, errors) = filo_front::load(root, sources);
    assert_eq!(errors, []);
    reads_back::<Parsed>(&parsed, sources);
    let declared = apply::<Declared>(filo_front::Declare.work(), parsed, sources);
    apply(
        filo_kernel::Check.work(),
        apply::<Resolved>(filo_front::Resolve.work(), declared, sources),
        sources,
    )
}

/// What a run prints on its two streams.
fn observe(sources: &SourceMap, evaluate: impl FnOnce(Run<'_>) -> Outcome) -> (String, String) {
    let mut output = Vec::new();
    let outcome = evaluate(Run { arguments: &[], output: &mut output, limits: Limits::default() });
    (String::from_utf8(output).expect("the output is text"), outcome.errors(sources))
}

/// Desugars in a random order, and holds every state on the way to the first one's behaviour.
/// Gives what the program prints.
fn lower_and_compare(mut program: Program<Typed>, sources: &SourceMap, seed: u64) -> String {
    let name = sources.files()[0].path().display().to_string();
    let (mut random, mut registry) = (fastrand::Rng::with_seed(seed), Registry::default());
    lower::register(&mut registry);
    let desugarings = registry.signatures().filter(|pass| pass.to == Typed::info());
    let mut passes: Vec<_> = desugarings.map(|pass| pass.name).collect();
    let expected = observe(sources, |run| evaluate_tree(&program, run));
    // A pass may build what an earlier one removed, so go round until all is `Core`.
    while program.clone().recast::<Core>().verify().is_err() {
        random.shuffle(&mut passes);
        for pass in &passes {
            let before = program.content_hash();
            program = apply(
                registry.instance(pass, sources).expect("it is listed").work,
                program,
                sources,
            );
            assert_eq!(filo_kernel::verify(&program), Ok(()), "{name}, after {pass}");
            if program.content_hash() != before {
                let found = observe(sources, |run| evaluate_tree(&program, run));
                assert_eq!(found, expected, "{name}, after {pass}");
            }
        }
    }
    let cfg = apply::<Cfg>(lower::BuildCfg.work(), program.recast::<Core>(), sources);
    assert_eq!(filo_ssa::verify_cfg(&cfg), Ok(()), "{name}");
    assert_eq!(observe(sources, |run| evaluate(&cfg, run)), expected, "{name}, as Cfg");
    expected.0
}

fn output_of(text: &str) -> String {
    let sources = &SourceMap::default();
    lower_and_compare(checked(&sources.add("test.filo", text), sources), sources, 0)
}

#[test]
fn desugarings_keep_behaviour_in_any_order() {
    let roots = programs(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../../golden/filo/run"));
    assert!(roots.len() >= 25);
    for (root, seed) in roots.iter().flat_map(|root| (0..3).map(move |seed| (root, seed))) {
        let sources = &SourceMap::new(Disk);
        let output =
            lower_and_compare(checked(&sources.load(root).unwrap(), sources), sources, seed);
        assert_eq!(output, fs::read_to_string(root.with_extension("out")).unwrap(), "{root:?}");
    }
}

#[test]
fn long_chains_do_not_overflow_the_stack() {
    let sum = " + one".repeat(50_000);
    assert_eq!(output_of(&format!("fn main() {{ let one = 1; print(0{sum}); }}")), "50000");
    let arms: String = (0..5_000).map(|n| format!("if n == {n} {{ {n} }} else ")).collect();
    assert_eq!(output_of(&format!("fn main() {{ let n = 4999; print({arms} {{ 0 }}); }}")), "4999");
}

#[test]
fn a_file_as_windows_saves_it_runs() {
    let text = "\u{feff}// größe\r\nfn main() {\r\n\tlet é = 'é';\r\n\tprintln(\"{é}\");\r\n}";
    assert_eq!(output_of(text), "é\n");
}
