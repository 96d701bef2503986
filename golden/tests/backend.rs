//! The shared back end, in a compiler other than the reference one.

use std::path::Path;

use filo_lab::Toolchain;

fn plan(own_pipelines: &[(&'static str, &'static str)], pipeline: &str) -> String {
    let mut toolchain = Toolchain::new("other");
    for (name, ron) in own_pipelines {
        toolchain.registry.pipeline(name, ron);
    }
    filo_backend::read_bril(&mut toolchain);
    filo_backend::add(&mut toolchain);
    let plan = filo_lab::capture(&toolchain, Path::new("."), &["plan", "-p", pipeline]);
    assert_eq!(plan.err, "");
    plan.out.split_whitespace().collect::<Vec<_>>().join(" ")
}

#[test]
fn a_compiler_with_no_pipelines_gets_the_built_in_ones() {
    assert_eq!(plan(&[], "debug"), "to-ssa lower-operations emit-llvm");
    let speed = plan(&[], "speed");
    assert!(speed.starts_with("to-ssa clean inline "), "{speed}");
    assert!(speed.ends_with(" tidy lower-operations emit-llvm llvm"), "{speed}");
}

#[test]
fn its_own_debug_and_speed_carry_over_to_the_rest() {
    let own = [
        ("debug", r#"Pipeline(steps: [Pass(run: "dce")])"#),
        ("speed", r#"Pipeline(extends: "backend", steps: [Pass(run: "gvn", before: ["tidy"])])"#),
    ];
    let size = plan(&own, "size");
    assert!(size.starts_with("to-ssa dce clean "), "{size}");
    assert!(size.ends_with(" gvn tidy lower-operations emit-llvm llvm"), "{size}");
}
