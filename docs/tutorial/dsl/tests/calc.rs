//! The compiler as a library, and as a command.

use filo::backend::Jit;
use filo::prelude::*;

const SHAPES: &str = "
fn distance(x: f64, y: f64) = sqrt(x * x + y * y)
fn side(area: f64, lenient: bool) = sqrt(if lenient then abs(area) else area)
fn near(x: f64, y: f64) = abs(x - y) < 0.5
";

fn shapes() -> Jit {
    let sources = SourceMap::default();
    calc::compile(&sources.add("shapes.calc", SHAPES), &sources).unwrap()
}

#[test]
fn rust_calls_a_formula() {
    let jit = shapes();
    let distance = jit.function::<(f64, f64), f64>("distance").unwrap();
    assert_eq!(distance.call((3.0, 4.0)), Ok(5.0));

    let near = jit.function::<(f64, f64), bool>("near").unwrap();
    assert_eq!([near.call((1.0, 1.25)), near.call((1.0, 2.0))], [Ok(true), Ok(false)]);
    assert!(jit.function::<(f64, f64), f64>("near").is_err());
}

#[test]
fn a_trap_is_a_value() {
    let jit = shapes();
    let side = jit.function::<(f64, bool), f64>("side").unwrap();
    let trap = side.call((-9.0, false)).unwrap_err();
    assert_eq!(trap.message, "-9 has no square root at shapes.calc:3:37");
    assert_eq!(side.call((-9.0, true)), Ok(3.0));
}

#[test]
fn mistakes_are_values() {
    let sources = SourceMap::default();
    let file = sources.add("bad.calc", "fn f(width: f64) = if width then widht else 0");
    let errors = calc::compile(&file, &sources).unwrap_err();
    let found: Vec<_> =
        errors.iter().map(|error| (&*error.message, &file.text()[error.span().range()])).collect();
    assert_eq!(
        found,
        [("expected `bool`, found `f64`", "width"), ("unknown name `widht`", "widht")]
    );
}

#[test]
fn goldens() {
    filo::lab::golden::assert(&calc::toolchain(), "golden");
}
