//! Passes that share a walk give what they would give one after another.

use fastrand::Rng;
use filo::ir::Ir;
use filo::passes::{Execution, Pipeline, Report};
use filo::prelude::*;

use crate::language::noted::{Add, Binding, Expr, If, Lambda, Let, Not, Num, Seq, Void, When};
use crate::language::{Noted, in_full, parse, rule_pass, shown};
use crate::support::{Folder, assert_says};

/// Declares passes that each have one case, and a function that registers them.
macro_rules! passes {
    ($($pass:ident $builds:tt |$id:pat, $node:pat, $cx:pat_param| $form:ident => $body:expr;)*) => {
        $(
            /// One case.
            #[pass(stage = Noted, rewrites($form), builds $builds, fuses)]
            struct $pass;

            impl Expand<$form> for $pass {
                fn expand(&self, $id: Id<Expr>, $node: $form, $cx: &mut Site<Self>) -> Id<Expr> {
                    $body
                }
            }
        )*

        fn register(registry: &mut Registry) {
            $(registry.pass::<$pass>();)*
        }
    };
}

passes! {
    WhenToIf (If, Void) |_, When { test, then }, cx| When =>
        build!(cx, If { test, then, otherwise: Some(Void.noted(1)) });
    IfToWhen (When, Not) |id, If { test, then, otherwise }, cx| If => match otherwise {
        Some(_) => build!(cx, When { test: Not(test).noted(2), then }),
        None => id,
    };
    WrapNumber (Not) |id, _, cx| Num => build!(cx, Not(id));
    WrapNot (Add, Num) |id, _, cx| Not => build!(cx, Add(Not(id).noted(3), Num(7).noted(cx.note(id))));
    WrapSum (Seq) |id, _, cx| Add => build!(cx, Seq([id]).noted(4));
    UnwrapNot () |_, Not(inner), _| Not => inner;
    KeepLast () |id, Seq(all), _| Seq => all.last().copied().unwrap_or(id);
    Swap () |_, Add(a, b), cx| Add => build!(cx, Add(b, a));
    Increment () |id, Num(n), cx| Num => if n % 3 == 0 { id } else { build!(cx, Num(n + 1)) };
    ShowNote (Num) |id, _, cx| Void => build!(cx, Num(cx.note(id).into()));
    ApplyLambda (Let, Void) |_, Lambda { params, body }, cx| Lambda => build!(cx, Let {
        bindings: [for name in params { Binding { name, value: Void.noted(5) } }],
        body,
    });
}

/// Negates each bound value.
#[pass(stage = Noted, rewrites(Binding), builds(Not), fuses)]
struct NegateBound;

impl Expand<Binding> for NegateBound {
    fn expand(&self, _: Id<Binding>, form: Binding, cx: &mut Site<Self>) -> Id<Binding> {
        build!(cx, Binding { name: form.name, value: Not(form.value).noted(6) })
    }
}

/// Rule passes, of which the last four cannot fuse and so break a walk in two.
const RULES: &[&[(&str, &str)]] = &[
    &[("(Not ?x):?t", "(If ?x (Num 0):?t (Num 1):7)")],
    &[("(Seq [])", "Void"), ("(Seq [?x])", "?x"), ("(Seq [?x ?y...])", "(Add ?x (Seq [?y...]):8)")],
    &[("(Seq [?x ?y...])", "(When ?x (Lambda [] Void:2):9)"), ("(When ?a ?b)", "(Add ?b ?a):3")],
    &[("(Num 7)", "(Not Void:1)"), ("(Num ?n):3", "(Seq [(Num ?n):4 Void:5])")],
    &[("(If ?a ?b _)", "(Seq [?b ?a])"), ("(If ?a ?b [?c])", "(Add (Not ?c):1 ?a)")],
    &[("(Add ?a ?b)", "?a")],
    &[("(Not (Not ?x))", "?x")],
    &[("(Add ?a:1 ?b)", "(When ?b ?a)")],
    &[("(When ?a ?b)", "(If ?a ?b ?b)")],
    &[("Void", "(Lambda [x:1] (Ref x):2)")],
];

fn registry() -> Registry {
    let mut registry = Registry::default();
    register(&mut registry);
    registry.pass::<NegateBound>();
    for (number, rules) in RULES.iter().enumerate() {
        registry.rule_pass(&rule_pass::<Noted>(&format!("rules-{number}"), rules));
    }
    registry
}

/// The text of a random tree. Only `x` is used, and it is bound where no pass can drop it.
fn tree(rng: &mut Rng, depth: u32) -> String {
    let (form, note, length) =
        (rng.u8(..if depth == 0 { 3 } else { 12 }), rng.u8(1..6), rng.u8(..14));
    let mut child = || tree(rng, depth - 1);
    let text = match form {
        0 => "Void".to_owned(),
        1 => format!("(Num {length})"),
        2 => "(Ref x)".to_owned(),
        3 | 4 => format!("(Not {})", child()),
        5 => format!("(Add {} {})", child(), child()),
        6 => format!("(When {} {})", child(), child()),
        7 => format!("(If {} {} _)", child(), child()),
        8 => format!("(If {} {} {})", child(), child(), child()),
        9 => format!("(Let [(Binding y:2 {})] {})", child(), child()),
        10 => format!("(Lambda [y:2 z:3] {})", child()),
        _ => format!("(Seq [{}])", (0..length).map(|_| child() + " ").collect::<String>()),
    };
    format!("{text}:{note}")
}

#[test]
fn fused_and_unfused_runs_give_identical_ir() {
    let registry = registry();
    let names: Vec<_> = registry.signatures().map(|pass| pass.name).collect();
    let mut fused_passes = 0;
    for seed in 0..2_000 {
        let (mut rng, sources) = (Rng::with_seed(seed), SourceMap::default());
        let text = format!("(Lambda [x:1] {}):1", tree(&mut rng, 4));
        let program = parse::<Noted>(&text, &sources);
        let count = rng.usize(2..10);
        let order: Vec<_> = (0..count).map(|_| names[rng.usize(..names.len())]).collect();
        let pipeline = match seed % 4 {
            0 => {
                let group = format!("Pipeline(steps: [Fixpoint(run: {order:?}, max: 2)])");
                Pipeline::read(&sources.add("p.ron", group), &registry, &sources)
            }
            _ => Pipeline::sequence(&order, &registry, &sources),
        };
        let plan = pipeline.unwrap().prepare::<Noted, Noted>(&registry, &sources).unwrap().plan;
        fused_passes += plan.fused().concat().len();

        let report = &mut Report::new(&sources);
        let fused = plan.run(program.duplicate(), report).unwrap();
        let mut verified = Execution { report, observer: &mut (), verify_each: Some(&registry) };
        let (unfused, _) = verified.run(&plan, Box::new(program)).unwrap();
        let [fused, unfused] = [fused, unfused].map(|ir| in_full(&*ir, &sources));
        assert_eq!(fused, unfused, "seed {seed}: {order:?} on {text}");
    }
    assert!(fused_passes > 6_000, "only {fused_passes} passes fused");
}

#[test]
fn growth_by_its_neighbours_does_not_count_against_a_rule_pass() {
    let (registry, sources) = (registry(), SourceMap::default());
    let text = format!("(Seq [{}]):1", "(Add Void:1 Void:1):1 ".repeat(5_000));
    let order = [&["swap"; 80][..], &["rules-5"]].concat();
    let pipeline = Pipeline::sequence(&order, &registry, &sources).unwrap();
    let pipeline = pipeline.prepare::<Noted, Noted>(&registry, &sources).unwrap();
    assert_eq!(pipeline.plan.fused().len(), 1);
    let program = pipeline.run(parse(&text, &sources), &sources).unwrap().program;
    assert!(shown(&program) == format!("(Seq [{}Void:1]):1", "Void:1 ".repeat(4_999)));
}

/// Two rule passes that fuse, before the two lowerings of `sums`, which do not.
fn folder() -> Folder {
    let ron = |name, rule| rule_pass::<crate::support::Sugared>(name, &[rule]);
    let steps = r#"Pass(run: "./a.ron"), Pass(run: "./b.ron"), Pass(run: "remove-triple"),
        Fixpoint(id: "group", run: ["./a.ron", "./b.ron"], after: ["remove-triple"])"#;
    Folder::with(&[
        ("a.ron", &ron("ones", ("(Number 1)", "(Number 2)"))),
        ("b.ron", &ron("twos", ("(Number 2)", "(Number 3)"))),
        ("p.ron", &format!("Pipeline(steps: [{steps}])")),
        ("a.sum", "1"),
    ])
}

#[test]
fn the_plan_shows_what_fused() {
    let text = folder().sums("plan -p p.ron");
    assert_eq!(text.out, "ones\ntwos\nremove-triple\ngroup\nremove-double\nto-plain\n");
    assert_eq!(
        text.err,
        "fused into one walk: ones, twos\nfused into one walk: group/ones, group/twos\n"
    );
    let json = folder().sums("plan -p p.ron --format json").out.replace([' ', '\n'], "");
    assert_says(&json, &[r#""fused":[["ones","twos"],["group/ones","group/twos"]]"#]);
    let dot = folder().sums("plan -p p.ron --format dot").out;
    assert_says(&dot, &[r#"{ label="one walk"; "ones"; "twos"; }"#]);
}

#[test]
fn a_pass_that_is_watched_runs_alone() {
    let run = |flags: &str| folder().sums(&format!("run a.sum -p p.ron{flags}"));
    assert_eq!(run("").out, "3\n");
    assert_eq!(run(" --stop-after ones").out, "2\n");
    assert_says(&run(" --dump-after ones").err, &["(Number 2)"]);
    assert_says(&run(" --dump-before twos").err, &["(Number 2)"]);
    assert_says(&run(" --time-passes").err, &["ones", "twos"]);
    assert_says(&run(" --remarks").err, &["ones", "twos", "rewrote this `Number`"]);
}
