//! Printing floats and reading arguments.

use filo_runtime::arguments::{Scalar, parse};
use filo_runtime::format::BrilFloat;

#[test]
fn bril_floats_have_their_special_spellings() {
    let printed = [f64::NAN, -f64::NAN, f64::NEG_INFINITY, -0.0, 1e-21, 1e300].map(BrilFloat);
    assert_eq!(
        printed.map(|float| float.to_string()),
        [
            "NaN",
            "NaN",
            "-Infinity",
            "-0.00000000000000000",
            "9.99999999999999908e-22",
            "1.00000000000000005e+300"
        ]
    );
}

#[test]
fn bril_floats_take_an_exponent_exactly_where_the_logarithm_says() {
    for threshold in [1e10f64, 1e-10] {
        for step in -40..40 {
            let value = f64::from_bits(threshold.to_bits().wrapping_add_signed(step));
            let printed = BrilFloat(value).to_string();
            assert_eq!(printed.contains('e'), value.log10().abs() >= 10.0, "{printed}");
        }
    }
}

#[test]
fn an_argument_must_fit_its_type() {
    let read = |ty, word| {
        let mut value = [0];
        let result = parse(Scalar::named(ty), [word].into_iter(), &mut value);
        result.map(|()| value[0] as i64).map_err(|error| error.to_string())
    };
    assert_eq!(read("i8", "-128"), Ok(-128));
    assert_eq!(read("u8", "255"), Ok(255));
    assert_eq!(read("u64", "18446744073709551615"), Ok(-1));
    assert_eq!(read("char", "é"), Ok(0xe9));
    assert_eq!(read("f64", "3"), Ok(3f64.to_bits() as i64));
    for (ty, word) in [("i8", "128"), ("u8", "256"), ("u8", "-1"), ("i64", "1.5"), ("char", "ab")] {
        assert!(read(ty, word).is_err(), "{word} as {ty}");
    }
    let error = "argument 1 of `main` must be `true` or `false`, not `yes`";
    assert_eq!(read("bool", "yes"), Err(error.into()));
}
