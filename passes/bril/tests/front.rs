//! Reading, writing, checking and linking, on files held in memory.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use filo_bril::{Format, link};
use filo_ir::SourceMap;

/// Links the first file. The result is its text, or one `place: title` for each error.
fn linked(files: &[(&str, &str)]) -> Result<String, Vec<String>> {
    let texts = files.iter().map(|&(path, text)| (PathBuf::from(path), text.to_owned()));
    let sources = SourceMap::new(texts.collect::<BTreeMap<_, _>>());
    let root = sources.load(Path::new(files[0].0)).expect("the root exists");
    match link(&root, Format::of(root.path()), &["lib".into()], &sources) {
        Ok(checked) => Ok(checked.program().to_string()),
        Err(errors) => Err(errors
            .iter()
            .map(|error| {
                let place = sources.position(error.span()).expect("an error has a place");
                format!("{place}: {}", error.message)
            })
            .collect()),
    }
}

fn convert(text: &str, from: Format, to: Format) -> String {
    to.write(&from.read(&SourceMap::default().add("in", text)).expect("it parses"))
}

#[test]
fn text_survives_a_trip_through_json() {
    let text = r#"from "lib.bril" import @a, @b as @c;
@f(%p.0: ptr<ptr<char>>, true: bool): int {
  add: int = const -9223372036854775808;
  big: float = const 1e+300;
  small: float = const -1.5e-07;
  endless: float = const 1e999;
  hash: char = const '#';
  quote: char = const ''';
  slash: char = const '\';
  line: char = const '\n';
  dog: char = const '🐕';
.a.b:
  print;
  x: int = call @c add add;
  br true .a.b .a.b;
}
"#;
    let json = convert(text, Format::Text, Format::Json);
    assert_eq!(convert(&json, Format::Json, Format::Text), text);
}

#[test]
fn parsing_goes_on_after_a_mistake() {
    let text = "@f {\n  x: int = add a 1;\n  y: char = const 'ab';\n.l\n}\n@g(a int) {}\n@h {";
    assert_eq!(
        linked(&[("a.bril", text)]).unwrap_err(),
        [
            "a.bril:2:18: expected a variable, found `1`",
            "a.bril:3:19: expected a number, `true`, `false` or one character in single quotes, \
             found `'ab'`",
            "a.bril:5:1: expected `:`, found `}`",
            "a.bril:6:6: expected `:`, found `int`",
            "a.bril:7:4: expected `}`, but the file ends",
        ]
    );
}

#[test]
fn no_prefix_of_a_program_panics_or_hangs() {
    let text = "from \"b\" import @é; } @f(a: ptr<int>): int { .l: c: char = const 'é'; ret a; }";
    let json = r#"{"functions": [{"name": "é", "instrs": [{"op": "const", "value": "é"}]}]}"#;
    for (path, whole) in [("a.bril", text), ("a.json", json)] {
        for (end, _) in whole.char_indices().skip(1) {
            assert!(linked(&[(path, &whole[..end])]).is_err(), "{}", &whole[..end]);
        }
    }
}

#[test]
fn json_errors_point_into_the_file() {
    let error = |instruction: &str| {
        let json =
            format!("{{\"functions\": [{{\"name\": \"f\", \"instrs\": [\n{instruction}]}}]}}");
        linked(&[("a.json", &json)]).unwrap_err().join("\n")
    };
    assert_eq!(error(r#"{"op" "nop"}"#), "a.json:2:7: invalid JSON: expected `:`");
    assert_eq!(error(r#"{"args": []}"#), "a.json:2:1: an instruction needs the key \"op\"");
    assert_eq!(error(r#"{"op": "ret", "args": [7]}"#), "a.json:2:24: expected a name, found `7`");
    assert_eq!(error(r#"{"op": "print", "args": ["x"]}"#), "a.json:2:26: unknown variable `x`");
}

#[test]
fn imports_may_form_cycles_and_diamonds() {
    let files = [
        (
            "a.bril",
            r#"from "b.bril" import @g; from "c.json" import @h as @k; @f { call @g; call @k; }"#,
        ),
        (
            "b.bril",
            r#"from "a.bril" import @f as @up; from "c.json" import @h;
                      @g { call @up; call @h; call @f; } @f {} @unused {}"#,
        ),
        ("lib/c.json", r#"{"functions": [{"name": "h", "instrs": []}]}"#),
    ];
    assert_eq!(
        linked(&files).unwrap(),
        "@f {\n  call @g;\n  call @k;\n}\n@g {\n  call @f;\n  call @k;\n  call @f.1;\n}\n\
         @k {\n}\n@f.1 {\n}\n"
    );
}

#[test]
fn a_failed_import_causes_no_further_error() {
    let files = [
        (
            "a.bril",
            "from \"none.bril\" import @f;\nfrom \"b.bril\" import @g;\n@m { call @f; call @g; }",
        ),
        ("b.bril", "from \"a.bril\" import @g;"),
    ];
    assert_eq!(
        linked(&files).unwrap_err(),
        [
            "a.bril:1:6: cannot find the file `none.bril`",
            "a.bril:2:22: `b.bril` does not define `@g`",
            "b.bril:1:22: `a.bril` does not define `@g`",
        ]
    );
}
