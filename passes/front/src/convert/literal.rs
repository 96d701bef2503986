//! The values of numbers, characters and the text of strings.

use std::num::IntErrorKind;

use filo_ast::Code;
use filo_ir::{Diagnostic, Span, Symbol};

fn malformed(title: String, span: Span) -> Diagnostic {
    Code::BadLiteral.error(title).at(span, "")
}

fn malformed_number(text: &str, span: Span) -> Diagnostic {
    let error = malformed(format!("`{text}` is not a number"), span);
    let suffix = text.rfind(['i', 'u', 'f']).map(|at| text.split_at(at));
    match suffix.filter(|(_, suffix)| filo_ast::Scalar::from_name(suffix).is_some()) {
        Some((digits, ty)) => {
            error.help(format!("write `{} as {ty}`", digits.trim_end_matches('_')))
        }
        None => error,
    }
}

pub fn integer(text: &str, span: Span) -> Result<u64, Diagnostic> {
    if let Ok(value) = text.parse() {
        return Ok(value);
    }
    let (radix, digits) = match text.split_at_checked(2) {
        Some(("0x", digits)) => (16, digits),
        Some(("0o", digits)) => (8, digits),
        Some(("0b", digits)) => (2, digits),
        _ => (10, text),
    };
    u64::from_str_radix(&digits.replace('_', ""), radix).map_err(|error| match error.kind() {
        IntErrorKind::PosOverflow => {
            Code::OutOfRange.error("this number does not fit in any integer type").at(span, "")
        }
        _ => malformed_number(text, span),
    })
}

/// The digits of a float, in a form that `str::parse` reads.
pub fn float(text: &str, span: Span) -> Result<Symbol, Diagnostic> {
    let digits = text.replace('_', "");
    digits.parse::<f64>().map(|_| Symbol::new(&digits)).map_err(|_| malformed_number(text, span))
}

pub fn character(text: &str, span: Span) -> Result<char, Diagnostic> {
    let inside = Span { start: span.start + 1, end: span.end - 1, ..span };
    unescape(&text[1..text.len() - 1], inside)?.parse().map_err(|_| {
        let error = malformed("a character literal holds exactly one character".into(), span);
        error.help("a string is written in double quotes")
    })
}

/// Replaces escapes and doubled braces.
pub fn unescape(text: &str, span: Span) -> Result<String, Diagnostic> {
    let mut value = String::with_capacity(text.len());
    let mut rest = text;
    while let Some(first) = rest.chars().next() {
        let (meaning, length) = match first {
            '\\' => escape(rest),
            _ if rest.starts_with("{{") || rest.starts_with("}}") => (Some(first), 2),
            _ => (Some(first), first.len_utf8()),
        };
        value.push(meaning.ok_or_else(|| {
            let start = span.end as usize - rest.len();
            let place = Span::new(span.file, start..start + length);
            malformed(format!("`{}` is not an escape", &rest[..length]), place).note(
                r#"the escapes are `\n`, `\r`, `\t`, `\0`, `\\`, `\"`, `\'`, `\x41` and `\u{e9}`"#,
            )
        })?);
        rest = &rest[length..];
    }
    Ok(value)
}

/// The meaning and the length of the escape that `text` starts with.
fn escape(text: &str) -> (Option<char>, usize) {
    let code_point = |digits: &str| {
        let all_digits = digits.bytes().all(|digit| digit.is_ascii_hexdigit());
        char::from_u32(u32::from_str_radix(digits, 16).ok().filter(|_| all_digits)?)
    };
    if let Some((digits, _)) = text.strip_prefix("\\u{").and_then(|rest| rest.split_once('}')) {
        return (code_point(digits), digits.len() + 4);
    }
    if let Some(digits) = text.strip_prefix("\\x").and_then(|rest| rest.get(..2)) {
        return (code_point(digits).filter(char::is_ascii), 4);
    }
    match text.chars().nth(1) {
        Some('n') => (Some('\n'), 2),
        Some('r') => (Some('\r'), 2),
        Some('t') => (Some('\t'), 2),
        Some('0') => (Some('\0'), 2),
        Some(itself @ ('\\' | '"' | '\'')) => (Some(itself), 2),
        other => (None, 1 + other.map_or(0, char::len_utf8)),
    }
}
