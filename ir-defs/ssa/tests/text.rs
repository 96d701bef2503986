//! The linear text form, and what the verifiers refuse.

use filo_ir::{Program, SourceMap};
use filo_ssa::{Ssa, verify_ssa};

fn load(text: &str) -> Result<Program<Ssa>, String> {
    let sources = SourceMap::default();
    let program =
        Program::parse(&sources.add("test.ir", text), &sources).map_err(|error| error.message)?;
    verify_ssa(&program).map(|()| program).map_err(|error| error.message)
}

#[test]
fn every_kind_of_line_reads_back() {
    let text = r#"stage Ssa

@main(n: i64, jump: bool) {
.entry:
  zero: i64 = const 0
  "odd name.2": u8 = const 200u8
  c: char = const '\n'
  nan: f32 = const nan#7fc00001
  pair: (i64, bool) = pack n, jump
  room: *[(i64, bool); 3] = slot
  f: fn(i64) -> i64 = address @same
  nop
  write-text "a \"b\"\n"
  branch jump, .loop(zero), .done
.loop(i: i64):
  return: i64 = call-indirect f, i
  print
  jump .loop(return)
.done:
  return
}

@same(n: i64) -> i64 {
.entry:
  tail call @same n
}
"#;
    assert_eq!(load(text).unwrap().to_string(), text);
}

#[test]
fn mistakes_are_named() {
    let cases = [
        ("x: i64 = ad n, n\nreturn", "unknown operation `ad`; did you mean `add`?"),
        ("x: bool = add n, n\nreturn", "`add` cannot take `i64`, `i64` and give `bool`"),
        ("print y\nreturn", "`y` is never defined"),
        ("n: i64 = const 1\nreturn", "`n` is defined twice"),
        ("n: bool = const true\nreturn", "`n` was given a different type before"),
        ("print x\nx: i64 = const 1\nreturn", "`x` is not defined on every path"),
        ("jump .nowhere", "no block is labelled `.nowhere`"),
        ("jump .entry", "the first block has parameters or is jumped to"),
        ("return\n.lost:\nreturn", "`.lost` is unreachable"),
        ("return n", "`return` is given `i64` but takes nothing"),
        ("call @g\nreturn", "there is no function `@g`"),
        ("x: u8 = const 256u8\nreturn", "expected a constant"),
    ];
    for (body, wanted) in cases {
        let message =
            load(&format!("stage Ssa\n@main(n: i64) {{\n.entry:\n{body}\n}}")).err().expect(body);
        assert!(message.contains(wanted), "{body}: {message}");
    }
}
