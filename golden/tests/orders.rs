//! The promise: every accepted order of Filo's own passes keeps a program's behaviour.

mod programs;

use std::collections::BTreeSet;

use filo_engine::stock;
use programs::Program;
use rayon::prelude::*;

/// Random orders that differ in their passes on Cfg and Ssa, the only ones that Bril meets.
fn distinct_orders(count: usize) -> Vec<String> {
    let registry = stock().registry;
    let is_linear = |name: &&str| {
        registry
            .signatures()
            .any(|pass| pass.name == *name && matches!(pass.from.name, "Cfg" | "Ssa"))
    };
    let mut seen = BTreeSet::new();
    let orders = (0..).map(|seed| registry.random_order(seed, 12 + seed as usize % 30));
    let distinct = orders
        .filter(|order| seen.insert(order.iter().copied().filter(is_linear).collect::<Vec<_>>()));
    distinct.take(count).map(|order| order.join(",")).collect()
}

fn keeps_behaviour(programs: &[Program], orders: &[String]) {
    programs.par_iter().for_each(|program| {
        let run = |options: &[&str]| {
            program.filo(
                "run",
                &program.path,
                &[&["--lane", "eval", "--verify-each"], options].concat(),
            )
        };
        let expected = run(&["-p", "debug"]);
        assert_ne!(expected.status, 1, "{}: {}", program.path.display(), expected.err);
        // Where the stack runs out is not promised.
        if !expected.err.contains("stack overflow") {
            for order in orders {
                assert_eq!(
                    run(&["--passes", order]),
                    expected,
                    "{} --passes {order}",
                    program.path.display()
                );
            }
        }
    });
}

#[test]
fn random_orders_keep_the_goldens_behaviour() {
    keeps_behaviour(&programs::goldens(), &distinct_orders(30));
}

#[test]
#[ignore = "needs a Bril checkout in BRIL_DIR"]
fn random_orders_keep_the_bril_benchmarks_behaviour() {
    keeps_behaviour(&programs::bril_benchmarks(), &distinct_orders(100));
}
