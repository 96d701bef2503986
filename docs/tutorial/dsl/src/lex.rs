//! From text to tokens.

use filo::prelude::*;

/// A word, or any other single character. The last token of a file is empty.
#[derive(Clone, Copy)]
pub struct Token<'a> {
    pub text: &'a str,
    pub span: Span,
}

pub fn tokens(file: &SourceFile) -> Vec<Token<'_>> {
    let is_word = |c: char| c.is_ascii_alphanumeric() || c == '_' || c == '.';
    let (mut tokens, mut start, mut last_end) = (Vec::new(), 0, 0);
    while let Some(first) = file.text()[start..].chars().next() {
        let rest = &file.text()[start..];
        let length = match first {
            '#' => rest.find('\n').unwrap_or(rest.len()),
            _ if is_word(first) => rest.find(|c| !is_word(c)).unwrap_or(rest.len()),
            _ => first.len_utf8(),
        };
        if first != '#' && !first.is_whitespace() {
            last_end = start + length;
            tokens.push(Token { text: &rest[..length], span: file.span(start..last_end) });
        }
        start += length;
    }
    tokens.push(Token { text: "", span: file.span(last_end..last_end) });
    tokens
}
