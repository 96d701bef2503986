//! Custom operations and opaque types, from text to native code.

use filo_ssa::{Effect, Operation};

use crate::{Case, assert_has, definitions};

const EVERY_KIND: &str = "
@main(n: i64) {
.entry:
  twelve: i64 = const 12
  g: i64 = gcd n, twelve
  l: i64 = lcm n, twelve
  print n, g, l
  pay: money = money.earn l
  tip: money = const 5
  w: wallet = wallet.open pay
  both: (wallet, money) = pack w, tip
  total: money = call @total both
  money.show total
  h: i64 = halve n
  print h
  return
}

@total(both: (wallet, money)) -> money {
.entry:
  w: wallet = extract 0 both
  tip: money = extract 1 both
  pay: money = wallet.balance w
  total: money = money.sum pay, tip
  return total
}
";

/// An Ssa program whose `main` takes `n` and `m`.
pub fn main_of(lines: &str) -> Case {
    Case::new("Ssa", &format!("@main(n: i64, m: i64) {{\n.entry:\n{lines}\nreturn\n}}"))
}

/// The instructions that are left of a [`main_of`] after these passes.
pub fn after(passes: &str, lines: &str) -> Vec<String> {
    let text = main_of(lines).output("opt", &["--passes", passes]);
    let insts = text.lines().filter_map(|line| line.strip_prefix("  "));
    insts.filter(|line| *line != "return").map(str::to_owned).collect()
}

#[test]
fn they_print_as_they_were_read() {
    let printed = Case::new("Ssa", EVERY_KIND).output("opt", &["-p", "debug"]);
    EVERY_KIND.trim().split("\n\n").for_each(|function| assert_has(&printed, function));
}

#[test]
fn they_mean_the_same_before_and_after_lowering() {
    for stage in ["Cfg", "Ssa"] {
        let case = Case::new(stage, EVERY_KIND);
        assert_eq!(case.behaviour(&["18"]).out, "18 6 36\n41\n9\n");
        let trapped = case.behaviour(&["-8"]);
        assert_eq!(trapped.out, "-8 4 -24\n-19\n");
        assert_eq!(trapped.err, "error: cannot halve a debt at test.ir:15:3\n");
    }
}

#[test]
fn lowering_leaves_none_and_can_come_early() {
    let case = Case::new("Ssa", EVERY_KIND);
    let lowered = case.output("opt", &["--passes", "lower-operations"]);
    assert_has(&lowered, "@total(both: (*i64, i64)) -> i64");
    assert!(!lowered.contains("gcd") && !lowered.contains("money"), "{lowered}");

    let lines = "a: money = money.earn n\nb: money = money.sum a, a\nmoney.show b";
    assert_eq!(after("lower-operations,gvn", lines), ["add: i64 = add n, n", "print add"]);
}

#[test]
fn a_lowering_may_always_trap() {
    let trapped = main_of("print n\nx: i64 = fail\nprint x").behaviour(&["1", "2"]);
    assert_eq!((&*trapped.out, &*trapped.err), ("1\n", "error: failed at test.ir:5:1\n"));
}

#[test]
fn bril_gets_them_lowered() {
    let case = Case::new(
        "Cfg",
        "@main(n: i64, m: i64) {\n.entry:\nn: i64 = lcm n, m\nprint n, m\nfall\n}",
    );
    for pipeline in ["debug", "speed"] {
        let bril = case.output("opt", &["-p", pipeline, "--emit", "bril"]);
        let file = case.write("lowered.bril", &bril);
        let ran = filo_lab::capture(&filo_engine::stock(), ".", &["run", &file, "--", "4", "6"]);
        assert_eq!((&*ran.out, &*ran.err), ("12 6\n", ""));
    }
}

#[test]
fn gvn_shares_only_what_depends_on_its_operands_alone() {
    let lines = "a: i64 = gcd n, m\nb: i64 = gcd n, m\nc: i64 = halve n\nd: i64 = halve n\nprint a, b, c, d";
    assert_eq!(after("gvn", lines), ["a: i64 = gcd n, m", "c: i64 = halve n", "print a, a, c, c"]);
    let lines = [
        "a: money = const 1",
        "w: wallet = wallet.open a",
        "v: wallet = wallet.open a",
        "b: money = wallet.balance w",
        "c: money = wallet.balance w",
    ];
    assert_eq!(after("gvn", &lines.join("\n")), lines);
}

#[test]
fn dce_keeps_what_acts_or_may_trap() {
    let kept =
        ["h: i64 = halve n", "a: money = const 1", "w: wallet = wallet.open a", "money.show a"];
    let lines = format!("{}\ng: i64 = gcd n, m\nb: money = wallet.balance w", kept.join("\n"));
    assert_eq!(after("dce", &lines), kept);
}

#[test]
fn sccp_folds_through_opaque_types_and_leaves_traps() {
    let lines = "a: i64 = const -12\nb: i64 = const 18\ng: i64 = gcd b, a\np: money = money.earn g
        s: money = money.sum p, p\nmoney.show s\nh: i64 = halve a\nk: i64 = halve b\nprint k";
    let folded = [
        "a: i64 = const -12",
        "s: money = const 12",
        "money.show s",
        "h: i64 = halve a",
        "k: i64 = const 9",
        "print k",
    ];
    assert_eq!(after("sccp,dce", lines), folded);
}

#[test]
fn rules_may_name_them_and_are_tried() {
    let case = main_of("a: i64 = add n, m\nb: i64 = sub a, m\nc: i64 = gcd b, n\nprint c");
    let with_rule = |from: &str, to: &str| {
        let rules = format!(r#"Rules([Rule(name: "mine", from: "{from}", to: "{to}")])"#);
        case.write("rules.ron", &rules);
        let steps =
            r#"Pass(run: "saturate", with: (rules: ["arith", "./rules.ron"])), Pass(run: "dce")"#;
        case.filo("opt", &["-p", &case.write("mine.ron", &format!("Pipeline(steps: [{steps}])"))])
    };
    assert_has(&with_rule("(gcd ?x ?x)", "?x").out, ".entry:\n  print n\n");
    assert_has(&with_rule("(gcd ?x 1)", "?x").err, "the rule `mine` is false");
    assert_has(&with_rule("(gcd ?x)", "?x").err, "the rule `mine` fits no type");
    assert_has(&with_rule("(lcm ?x 1)", "?x").err, "a rule cannot use the operation `lcm`");
}

#[test]
fn mistakes_in_a_program_are_named() {
    let cases = [
        ("x: i64 = gdc n, m", "unknown operation `gdc`; did you mean `gcd`?"),
        ("x: i64 = frobnicate n", "unknown operation `frobnicate`, which this compiler has not"),
        ("x: monye = const 1", "unknown type `monye`; did you mean `money`?"),
        ("x: i64 gcd n, m", "expected `=`, found `gcd`"),
        ("x: i64 = gcd n", "`gcd` cannot take `i64` and give `i64`"),
        ("x: money = const 1.0", "`const 1.0` cannot take nothing and give `money`"),
        ("x: money = const 1\ny: money = add x, x", "`add` cannot take `money`, `money`"),
        ("x: money = bitcast n", "`bitcast` cannot take `i64` and give `money`"),
    ];
    for (lines, wanted) in cases {
        assert_has(&main_of(lines).filo("opt", &[]).err, wanted);
    }
}

#[test]
fn mistakes_in_a_lowering_are_named_in_both_lanes() {
    let cases = [
        ("ill-typed", "`return` is given `bool` but takes `i64`"),
        ("endless", "lowerings use one another more than 64 deep"),
        ("returns", "its lowering returns from the function"),
    ];
    for ((name, cause), lane) in cases.iter().flat_map(|case| [(case, "eval"), (case, "direct")]) {
        let failed =
            main_of(&format!("x: i64 = {name}")).filo("run", &["--lane", lane, "--", "1", "2"]);
        [&format!("`{name}` cannot be lowered"), *cause, "test.ir:4:1"]
            .into_iter()
            .for_each(|wanted| assert_has(&failed.err, wanted));
    }
}

#[test]
#[should_panic = "two definitions are named `gcd`"]
fn a_name_is_registered_once() {
    static TWIN: Operation = Operation { effect: Effect::Acts, ..definitions::GCD };
    definitions::register();
    TWIN.register();
}

#[test]
#[should_panic = "`jump` is a built-in operation"]
fn a_built_in_name_is_not_taken() {
    static JUMP: Operation = Operation { name: "jump", ..definitions::GCD };
    JUMP.register();
}
