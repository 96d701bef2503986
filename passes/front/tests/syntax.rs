//! The parser keeps every byte, reports one error for one mistake, and survives any input.

use filo_ast::syntax::{Element, Node};
use filo_front::{MAX_NESTING, parse};
use filo_ir::SourceMap;

const SAMPLE: &str = "\u{feff}// größe\r\nimport a::{B, c};\r\n\
    pub struct P { x: [i64; 2 + N], }\r\n\
    /* a /* nested */ comment */ const N: i64 = 0xff;\n\
    fn f(inout p: P, größe: f64) -> bool {\n\
    \tfor i in 0..=p.x.len() { p.x[i] <<= -i as i64; }\n\
    \tif größe < 1.5e-3 { return true; } else if g(&p, 'é') { loop { break } }\n\
    \tprintln(\"{{ {P { x: [0; 3] }.x} \\u{e9}\\n\");\n\
    \t!true\n}";

/// The titles of the errors in `text`, having checked that its tree gives it back.
fn errors(text: &str) -> Vec<String> {
    let (tree, errors) = parse(&SourceMap::default().add("test.filo", text));
    assert!(tree.to_string() == text, "the tree lost some of {text:?}");
    errors.into_iter().map(|error| error.message).collect()
}

/// The expression, with every operation in parentheses.
fn grouped(expression: &str) -> String {
    fn show(node: Node<'_>) -> String {
        if node.children().count() == 0 || node.tokens().count() == 1 {
            return node.text().to_owned();
        }
        let parts = node.elements().map(|element| match element {
            Element::Node(child) => show(child),
            Element::Token(token) => token.text().to_owned(),
        });
        format!("({})", parts.collect::<String>())
    }
    let file = SourceMap::default().add("test.filo", format!("const C: T = {expression};"));
    let (tree, errors) = parse(&file);
    assert_eq!(errors, []);
    tree.root().children().filter_map(|item| item.children().last()).map(show).collect()
}

#[test]
fn a_file_as_people_save_it_parses() {
    assert_eq!(errors(SAMPLE), [""; 0]);
}

#[test]
fn operators_group_as_in_rust() {
    assert_eq!(grouped("a - b - c * d"), "((a - b) - (c * d))");
    assert_eq!(grouped("a || b && c == d | e"), "(a || (b && (c == (d | e))))");
    assert_eq!(grouped("a | b ^ c & d << e + f"), "(a | (b ^ (c & (d << (e + f)))))");
    assert_eq!(grouped("-a.b[c] as T < d"), "(((-((a.b)[c])) as T) < d)");
}

#[test]
fn one_mistake_is_one_error() {
    for (body, title) in [
        ("let x = 1\n  let y = 2;", "expected `;`, found the keyword `let`"),
        ("let x = (1 + ;\n  x", "expected an expression, found `;`"),
        ("f(1, 2;\n  g();", "expected `,` or `)`, found `;`"),
        ("if x { f();\n  g();", "this block has no closing `}`"),
        ("if x f(); }\n  g();", "expected `{`, found `f`"),
        ("f(); }\n  g();", "expected an item, found `g`"),
        ("let p = P { x: 1 ;\n  g();", "expected `,` or `}`, found `;`"),
        ("println(\"a);\n  g();", "this string has no closing `\"`"),
        ("println(\"{a\");\n  g();", "a brace in this string has no partner"),
        ("println(\"{a:.2}\");", "format specifiers are not supported yet"),
        (
            "match x {\n A => 1,\n B => { 2 }\n }\n g();",
            "`match` expressions are not supported yet",
        ),
        ("let f = |x| { x + 1 };", "lambdas are not supported yet"),
        ("let x = 1 @ 2;", "unknown character `@`"),
        ("/* open", "this comment has no closing `*/`"),
    ] {
        assert_eq!(errors(&format!("fn a() {{\n  {body}\n}}\nfn b() {{}}\n")), [title], "{body}");
    }
}

#[test]
fn each_unsupported_item_is_one_error() {
    let text = "enum E { A(i64) }\npub trait T { fn f(self); }\n\
        impl T for E {\n  fn f(self) {}\n}\n\
        extern \"c\" fn g();\nactor A { receive fn m() {} }\ntest \"t\" {}\nfn h<T>(x: T) {}";
    let errors = errors(text);
    assert_eq!(errors.len(), 7);
    assert!(errors.iter().all(|title| title.ends_with("not supported yet")), "{errors:?}");
}

#[test]
fn chains_have_no_limit() {
    let sum = " + 1".repeat(50_000);
    let branches = " else if x {}".repeat(5_000);
    assert_eq!(errors(&format!("fn f() {{ 0{sum}; if x {{}}{branches} }}")), [""; 0]);
}

#[test]
fn nesting_has_a_limit() {
    for (open, close) in [("(", ")"), ("{", "}"), ("[", "]"), ("-", ""), ("f(\"{ ", " }\")")] {
        let nest = |depth| format!("fn f() {{ {}1{} }}", open.repeat(depth), close.repeat(depth));
        assert_eq!(errors(&nest(MAX_NESTING / 2)), [""; 0], "{open}");
        assert_eq!(errors(&nest(100_000)), ["this is nested more than 2000 levels deep"], "{open}");
    }
}

#[test]
fn damaged_files_are_kept_whole() {
    let mut random = fastrand::Rng::with_seed(1);
    let sample: Vec<char> = SAMPLE.chars().collect();
    for _ in 0..5_000 {
        let mut text = sample.clone();
        for _ in 0..random.usize(1..6) {
            let at = random.usize(..text.len());
            match random.bool() {
                true => text[at] = sample[random.usize(..sample.len())],
                false => drop(text.drain(at..text.len().min(at + random.usize(..9)))),
            }
        }
        errors(&text.into_iter().collect::<String>());
    }
}
