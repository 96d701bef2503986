//! The text form of every stage. `docs/dumps.md` describes the format.

mod dump;
mod metadata;
mod parse;
mod parser;
mod print;
mod printer;

pub use dump::{FORMAT_VERSION, PrintOptions, Progress, read_dump, write_dump};
pub(crate) use parse::parse_program;
pub use parser::{MAX_NESTING, MAX_VALUE_NESTING, ParseError, Parsed, Parser};
pub(crate) use print::print_program;
pub use printer::Printer;

/// Whether a word stops before this byte.
fn ends_word(byte: u8) -> bool {
    byte <= b' '
        || matches!(
            byte,
            b'(' | b')' | b'[' | b']' | b'{' | b'}' | b',' | b':' | b';' | b'=' | b'"' | b'\''
        )
}

/// Whether a name can go without quotes.
fn is_plain(name: &str) -> bool {
    let reserved =
        matches!(name, "" | "_") || name.starts_with(['.', '@', '!']) || name.starts_with("//");
    !reserved
        && !name.bytes().any(ends_word)
        && (name.is_ascii() || !name.chars().any(char::is_control))
}
