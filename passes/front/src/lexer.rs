//! Splits a file into tokens. It never fails: bad text becomes a token that the parser reports.

use std::sync::Arc;

use filo_ast::syntax::{TokenKind, Tokens};
use filo_ir::SourceFile;
use logos::Logos;

/// The tokens of `file`, trivia included.
pub fn lex(file: &Arc<SourceFile>) -> Tokens {
    let mut lexer = Lexer { raw: TokenKind::lexer(file.text()), tokens: Tokens::new(file.clone()) };
    while let Some(kind) = lexer.next() {
        let start = lexer.raw.span().start;
        match kind {
            TokenKind::Quote => lexer.string(start),
            TokenKind::BlockComment => lexer.block_comment(start),
            _ => lexer.tokens.push(kind, start),
        }
    }
    lexer.tokens.push(TokenKind::End, file.text().len());
    lexer.tokens
}

struct Lexer<'s> {
    raw: logos::Lexer<'s, TokenKind>,
    tokens: Tokens,
}

impl Lexer<'_> {
    #[inline]
    fn next(&mut self) -> Option<TokenKind> {
        Some(self.raw.next()?.unwrap_or(TokenKind::Unknown))
    }

    /// Makes a token of the next `length` bytes.
    fn take(&mut self, kind: TokenKind, length: usize) {
        self.tokens.push(kind, self.raw.span().end);
        self.raw.bump(length);
    }

    fn block_comment(&mut self, start: usize) {
        let length = comment_length(self.raw.remainder().as_bytes());
        let kind = length.map_or(TokenKind::UnclosedComment, |_| TokenKind::BlockComment);
        self.tokens.push(kind, start);
        self.raw.bump(length.unwrap_or(self.raw.remainder().len()));
    }

    /// Lexes a string after its opening quote. A malformed one becomes a single token, so that
    /// its braces cannot upset the blocks around it.
    fn string(&mut self, start: usize) {
        let (rewind, count) = (self.raw.clone(), self.tokens.kinds().len());
        self.tokens.push(TokenKind::Quote, start);
        if self.string_parts().is_none() {
            self.raw = rewind;
            self.tokens.truncate(count);
            let (kind, length) = malformed_string(self.raw.remainder());
            self.tokens.push(kind, start);
            self.raw.bump(length);
        }
    }

    fn string_parts(&mut self) -> Option<()> {
        loop {
            let length = text_length(self.raw.remainder().as_bytes());
            if length > 0 {
                self.take(TokenKind::Text, length);
            }
            match self.raw.remainder().as_bytes().first()? {
                b'"' => {
                    self.take(TokenKind::Quote, 1);
                    return Some(());
                }
                b'{' => self.interpolation()?,
                _ => return None,
            }
        }
    }

    /// Lexes from a `{` in a string to its partner on the same line.
    fn interpolation(&mut self) -> Option<()> {
        let mut depth = 0;
        loop {
            let kind = self.next()?;
            self.tokens.push(kind, self.raw.span().start);
            match kind {
                TokenKind::OpenBrace => depth += 1,
                TokenKind::CloseBrace if depth == 1 => return Some(()),
                TokenKind::CloseBrace => depth -= 1,
                TokenKind::Quote => filo_ir::deep(|| self.string_parts())?,
                TokenKind::LineComment | TokenKind::BlockComment => return None,
                TokenKind::Whitespace if self.raw.slice().contains(['\r', '\n']) => return None,
                _ => {}
            }
        }
    }
}

/// The length of the rest of a block comment, if it ends.
fn comment_length(rest: &[u8]) -> Option<usize> {
    let (mut at, mut depth) = (0, 1);
    while depth > 0 {
        match rest.get(at..at + 2)? {
            b"/*" => (at, depth) = (at + 2, depth + 1),
            b"*/" => (at, depth) = (at + 2, depth - 1),
            _ => at += 1,
        }
    }
    Some(at)
}

/// The length of a string's text, up to a quote, a single brace or the end of the line.
fn text_length(rest: &[u8]) -> usize {
    let mut at = 0;
    loop {
        at += match &rest[at..] {
            [b'\\', b'u', b'{', digits @ ..] => {
                let count = digits.iter().take_while(|byte| byte.is_ascii_alphanumeric()).count();
                3 + count + usize::from(digits.get(count) == Some(&b'}'))
            }
            [b'\\', b'\\' | b'"' | b'{' | b'}', ..] | [b'{', b'{', ..] | [b'}', b'}', ..] => 2,
            [] | [b'"' | b'{' | b'}' | b'\r' | b'\n', ..] => return at,
            _ => 1,
        };
    }
}

/// What is wrong with a string, and the length of its rest. Which quote ends it is unknown; taking
/// the last on the line means that no line is lexed more than twice.
fn malformed_string(rest: &str) -> (TokenKind, usize) {
    let line = &rest[..rest.find(['\r', '\n']).unwrap_or(rest.len())];
    match line.rfind('"') {
        Some(quote) if text_length(line.as_bytes()) < quote => {
            (TokenKind::UnbalancedString, quote + 1)
        }
        _ => (TokenKind::UnclosedString, line.len()),
    }
}
