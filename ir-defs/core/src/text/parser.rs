//! Reading text: words, quoting, backtracking and error messages.

use std::borrow::Cow;
use std::ops::Range;

use super::ends_word;
use crate::{Diagnostic, SourceFile, Span, deep};

/// How deeply the nodes of a dump may nest.
pub const MAX_NESTING: usize = 1_000_000;

/// How deeply one value in a dump, such as a type, may nest.
pub const MAX_VALUE_NESTING: usize = 2_000;

/// Says that parsing failed. The [`Parser`] keeps the details.
#[derive(Debug)]
pub struct ParseError(());

/// The result of parsing a `T`.
pub type Parsed<T> = Result<T, ParseError>;

/// Where an [`Atom`](crate::Atom) reads its text form. Blanks and `//` comments are skipped.
/// Alternatives may be tried in turn, and the failure that got furthest is the one reported.
pub struct Parser<'a> {
    file: &'a SourceFile,
    text: &'a str,
    /// The end of the last token taken.
    taken: usize,
    /// The start of the next token.
    next: usize,
    value_depth: usize,
    furthest: usize,
    expected: Vec<Expected>,
    refusal: Option<Diagnostic>,
}

#[derive(Clone, Copy, PartialEq)]
enum Expected {
    Token(&'static str),
    Thing(&'static str),
}

impl<'a> Parser<'a> {
    /// A parser at the byte offset `start` of `file`.
    pub fn new(file: &'a SourceFile, start: usize) -> Self {
        Self::within(file, start..file.text().len())
    }

    /// A parser for just this part of `file`.
    pub fn within(file: &'a SourceFile, Range { start, end }: Range<usize>) -> Self {
        let (text, expected) = (&file.text()[..end], Vec::new());
        let mut parser = Self {
            file,
            text,
            taken: 0,
            next: 0,
            value_depth: 0,
            furthest: 0,
            expected,
            refusal: None,
        };
        parser.advance_to(start);
        parser
    }

    fn advance_to(&mut self, end: usize) {
        let bytes = self.text.as_bytes();
        self.taken = end;
        self.next = end;
        loop {
            match bytes[self.next..] {
                [b' ' | b'\t' | b'\r' | b'\n', ..] => self.next += 1,
                [b'/', b'/', ..] => {
                    self.next += self.rest().find('\n').unwrap_or(self.rest().len())
                }
                _ => return,
            }
        }
    }

    fn rest(&self) -> &'a str {
        &self.text[self.next..]
    }

    /// The offset of the next token.
    pub fn mark(&self) -> usize {
        self.next
    }

    /// The offset after the last token.
    pub(crate) fn offset(&self) -> usize {
        self.taken
    }

    /// From a [`mark`](Parser::mark) to the end of the last token.
    pub fn span_from(&self, mark: usize) -> Span {
        self.file.span(mark..self.taken.max(mark))
    }

    pub(crate) fn span_of(&self, range: Range<usize>) -> Span {
        self.file.span(range)
    }

    /// Takes this many bytes of the next token.
    pub(crate) fn skip(&mut self, length: usize) {
        self.advance_to(self.next + length);
    }

    /// Takes the next word, quoted text or mark, and returns its first character.
    pub(crate) fn skip_token(&mut self) -> Option<char> {
        let first = self.rest().chars().next()?;
        match first {
            '"' | '\'' => _ = self.quoted(first).ok()?,
            _ => self.skip(self.peek_word().len().max(1)),
        }
        Some(first)
    }

    /// Whether nothing is left.
    pub fn at_end(&self) -> bool {
        self.next == self.text.len()
    }

    /// Whether the next token is on the line of the last.
    pub fn on_same_line(&self) -> bool {
        !self.at_end() && !self.text.as_bytes()[self.taken..self.next].contains(&b'\n')
    }

    /// The next word, which is empty before punctuation.
    pub fn peek_word(&self) -> &'a str {
        let rest = self.rest();
        &rest[..rest.bytes().position(ends_word).unwrap_or(rest.len())]
    }

    /// Whether the next token starts with this text.
    pub fn peek(&self, prefix: &str) -> bool {
        self.rest().starts_with(prefix)
    }

    /// Takes `token` if it is next. A keyword must be the whole word.
    pub fn eat(&mut self, token: &str) -> bool {
        let is_keyword = token.ends_with(|c: char| c.is_alphanumeric() || c == '_');
        let found = self
            .rest()
            .strip_prefix(token)
            .is_some_and(|rest| !is_keyword || rest.bytes().next().is_none_or(ends_word));
        if found {
            self.advance_to(self.next + token.len());
        }
        found
    }

    /// Takes `token`, or fails.
    pub fn expect(&mut self, token: &'static str) -> Parsed<()> {
        if self.eat(token) { Ok(()) } else { Err(self.fail(Expected::Token(token))) }
    }

    /// Takes the next word if `convert` accepts it, and otherwise fails, expecting `what`.
    pub fn word_as<T>(
        &mut self,
        what: &'static str,
        convert: impl FnOnce(&'a str) -> Option<T>,
    ) -> Parsed<T> {
        let word = self.peek_word();
        let value = convert(word).ok_or_else(|| self.expected(what))?;
        self.advance_to(self.next + word.len());
        Ok(value)
    }

    /// Takes a word or a quoted name.
    pub fn name(&mut self) -> Parsed<Cow<'a, str>> {
        if self.peek("\"") {
            return self.quoted('"').map(Cow::Owned);
        }
        self.word_as("a name", |word| super::is_plain(word).then_some(Cow::Borrowed(word)))
    }

    /// Takes text in quotes, with the escapes `\n`, `\r`, `\t`, `\\`, `\"`, `\'` and `\u{…}`.
    pub fn quoted(&mut self, quote: char) -> Parsed<String> {
        let start = self.next;
        let mut chars =
            self.rest().strip_prefix(quote).ok_or_else(|| self.expected("text in quotes"))?.chars();
        let mut text = String::new();
        let outcome = loop {
            match chars.next() {
                Some(c) if c == quote => break Ok(text),
                None | Some('\n') => break Err("this quote is not closed on its line"),
                Some('\\') => match unescape(&mut chars) {
                    Some(c) => text.push(c),
                    None => break Err("this text holds an unknown escape"),
                },
                Some(c) => text.push(c),
            }
        };
        self.advance_to(self.text.len() - chars.as_str().len());
        outcome.map_err(|problem| self.refuse(start, problem))
    }

    /// Takes `[a b c]`.
    pub fn list<T>(&mut self, mut element: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        self.expect("[")?;
        let mut elements = Vec::new();
        while self.expect("]").is_err() {
            elements.push(self.nested(&mut element)?);
        }
        Ok(elements)
    }

    /// Parses a part of a recursive value, and refuses past [`MAX_VALUE_NESTING`].
    pub fn nested<T>(&mut self, part: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.value_depth == MAX_VALUE_NESTING {
            return Err(
                self.refuse(self.next, format!("a value nests more than {MAX_VALUE_NESTING} deep"))
            );
        }
        self.value_depth += 1;
        let result = deep(|| part(self));
        self.value_depth -= 1;
        result
    }

    /// A place to come back to if an alternative fails.
    pub(crate) fn save(&self) -> (usize, usize) {
        (self.taken, self.next)
    }

    /// Goes back, unless the input has been refused outright.
    pub(crate) fn restore(&mut self, saved: (usize, usize)) -> Parsed<()> {
        (self.taken, self.next) = saved;
        if self.refusal.is_some() { Err(ParseError(())) } else { Ok(()) }
    }

    /// Fails at the next token, where `what` was wanted.
    pub fn expected(&mut self, what: &'static str) -> ParseError {
        self.fail(Expected::Thing(what))
    }

    fn fail(&mut self, expected: Expected) -> ParseError {
        if self.next > self.furthest {
            self.furthest = self.next;
            self.expected.clear();
        }
        if self.next == self.furthest {
            self.expected.push(expected);
        }
        ParseError(())
    }

    /// Fails for good, with a message about the text since `mark`.
    pub fn refuse(&mut self, mark: usize, message: impl Into<String>) -> ParseError {
        self.refuse_with(Diagnostic::error(message).at(self.span_from(mark), ""))
    }

    pub(crate) fn refuse_with(&mut self, error: Diagnostic) -> ParseError {
        self.refusal.get_or_insert(error);
        ParseError(())
    }

    /// Explains a failure.
    pub fn explain(&mut self, _: ParseError) -> Diagnostic {
        if let Some(refusal) = self.refusal.take() {
            return refusal;
        }
        self.next = self.furthest;
        let found = match self.peek_word() {
            "" => &self.rest()[..self.rest().ceil_char_boundary(1)],
            word => word,
        };
        let mut wanted = Vec::new();
        for expected in &self.expected {
            let text = match expected {
                Expected::Token(token) => format!("`{token}`"),
                Expected::Thing(thing) => (*thing).to_owned(),
            };
            if !wanted.contains(&text) {
                wanted.push(text);
            }
        }
        let last = wanted.pop().unwrap_or_default();
        let wanted =
            if wanted.is_empty() { last } else { format!("{} or {last}", wanted.join(", ")) };
        let what = if found.is_empty() {
            let is_whole = self.text.len() == self.file.text().len();
            if is_whole { "the end of the file" } else { "the end of the text" }.to_owned()
        } else {
            format!("`{}`", found.escape_debug())
        };
        Diagnostic::error(format!("expected {wanted}, found {what}"))
            .at(self.file.span(self.next..self.next + found.len()), "")
    }
}

fn unescape(chars: &mut std::str::Chars<'_>) -> Option<char> {
    match chars.next()? {
        'n' => Some('\n'),
        'r' => Some('\r'),
        't' => Some('\t'),
        c @ ('\\' | '"' | '\'') => Some(c),
        'u' => {
            let (digits, rest) = chars.as_str().strip_prefix('{')?.split_once('}')?;
            let c = char::from_u32(u32::from_str_radix(digits, 16).ok()?)?;
            *chars = rest.chars();
            Some(c)
        }
        _ => None,
    }
}
