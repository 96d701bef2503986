//! A slice of what `./dev bench fuzz` tries.

use filo::prelude::*;
use filo_engine::stock;
use filo_golden::differential::{Fuzzer, Order};
use filo_golden::generate;
use filo_ssa::ssa::Inst;
use filo_ssa::{Binary, Op, Ssa};
use rayon::prelude::*;

#[test]
fn optimised_programs_behave_as_the_originals_do() {
    let (fuzzer, programs) = (Fuzzer::new(stock(), 40), 800);
    let check = |seed| {
        fuzzer.check(seed).unwrap_or_else(|difference| {
            panic!("{difference}\n`./dev bench fuzz 1 {seed}` saves the program")
        })
    };
    let behaviours: Vec<_> = (0..programs).into_par_iter().map(check).collect();

    // Programs that trap at once, or that print nothing, would test little.
    let traps = behaviours.iter().filter(|each| each.status != 0).count() as u64;
    let values: usize = behaviours.iter().map(|each| each.output.split_whitespace().count()).sum();
    assert!((programs / 100..programs / 5).contains(&traps), "{traps} programs trap");
    assert!(values as u64 > 10 * programs, "only {values} values are printed");
}

#[test]
fn a_seed_always_gives_one_program() {
    assert_eq!(generate::program(7), generate::program(7));
    assert_ne!(generate::program(7), generate::program(8));
}

/// Takes `<=` for `<`.
#[pass(stage = Ssa, scope = function)]
struct OffByOne;

impl FunctionPass for OffByOne {
    fn run(&self, f: &mut Cx<Self>) {
        for inst in f.descendants::<Inst>(f.root()).collect::<Vec<_>>() {
            if f.get(inst).op == Op::Binary(Binary::Le) {
                f.set_field(inst, Inst::OP, Op::Binary(Binary::Lt));
            }
        }
    }
}

#[test]
fn a_wrong_pass_is_found_and_named_alone() {
    let mut compiler = stock();
    compiler.registry.pass::<OffByOne>();
    let fuzzer = Fuzzer::new(compiler, u64::MAX);
    let difference = (1..400).find_map(|seed| fuzzer.check(seed).err()).expect("one differs");
    assert_eq!(difference.trial.order, Order::Passes(vec!["off-by-one"]), "{difference}");
}
