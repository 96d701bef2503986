//! Text to S-expressions. They are a stage too, for the sake of its arena and spans.

use filo::prelude::*;
use sexps::{Constant, Dotted, Proper, Sexp, Word};

use crate::Datum;
use crate::datum::NAMED_CHARS;

language! {
    /// What brackets make of a text.
    stage Sexps {
        Sexp = Constant(Datum) | Word(Symbol) | Proper([Sexp]) | Dotted([Sexp], Sexp) | Vector([Sexp]);
    }
}

/// The deepest that brackets and quotes may nest.
const MAX_NESTING: usize = 200_000;

type Read<T = Id<Sexp>> = Result<T, Diagnostic>;

/// Reads a file that holds exactly one S-expression.
pub fn read(file: &SourceFile) -> Read<Item<Sexps>> {
    let mut reader = Reader { file, at: 0, depth: 0, item: Item::new("") };
    let root = reader.sexp()?;
    if let Some((_, extra)) = reader.token() {
        let error = Diagnostic::error("a program is one expression");
        return Err(error.at(extra, "this follows it").help("put several in a `begin`"));
    }
    reader.item.set_root(root);
    Ok(reader.item)
}

struct Reader<'a> {
    file: &'a SourceFile,
    at: usize,
    depth: usize,
    item: Item<Sexps>,
}

fn refuse<T>(span: Span, message: impl Into<String>) -> Read<T> {
    Err(Diagnostic::error(message).at(span, ""))
}

impl<'a> Reader<'a> {
    fn token(&mut self) -> Option<(&'a str, Span)> {
        let text = self.file.text();
        let mut rest = text[self.at..].trim_start();
        while rest.starts_with(';') {
            rest = rest.trim_start_matches(|char| char != '\n' && char != '\r').trim_start();
        }
        let (start, mut chars) = (text.len() - rest.len(), rest.chars());
        let ends_word = |char: char| char.is_whitespace() || "()[]';\"`,".contains(char);
        let after = match chars.next() {
            None => return None,
            Some('#') if rest.starts_with("#(") => &rest[2..],
            Some('#') if rest.starts_with("#\\") => {
                chars.nth(1);
                chars.as_str().trim_start_matches(|char| !ends_word(char))
            }
            Some(first) if ends_word(first) => chars.as_str(),
            Some(_) => rest.trim_start_matches(|char| !ends_word(char)),
        };
        self.at = text.len() - after.len();
        Some((&text[start..self.at], self.file.span(start..self.at)))
    }

    fn sexp(&mut self) -> Read {
        match self.token() {
            Some((token, span)) => self.starting_with(token, span),
            None => refuse(self.file.span(self.at..self.at), "expected an expression"),
        }
    }

    fn starting_with(&mut self, token: &str, span: Span) -> Read {
        if self.depth == MAX_NESTING {
            return refuse(span, format!("this is nested more than {MAX_NESTING} deep"));
        }
        self.depth += 1;
        let sexp = deep(|| match token {
            "(" | "[" | "#(" => self.bracketed(token, span),
            "'" => {
                let quoted = self.sexp()?;
                let span = span.to(self.item.span(quoted));
                Ok(build!(self.item.at(span), Proper([Word(symbol!("quote")), quoted])))
            }
            ")" | "]" | "." => refuse(span, format!("expected an expression, not `{token}`")),
            "\"" => refuse(span, "this subset of Scheme has no strings"),
            "`" | "," => refuse(span, "this subset of Scheme has no quasi-quotes"),
            _ => Ok(match constant(token, span)? {
                Some(datum) => self.item.at(span).add(Constant(datum)),
                None => self.item.at(span).add(Word(token.into())),
            }),
        });
        self.depth -= 1;
        sexp
    }

    fn bracketed(&mut self, opener: &str, start: Span) -> Read {
        let closer = if opener == "[" { "]" } else { ")" };
        let (mut parts, mut tail) = (List::new(), None);
        let end = loop {
            match self.token() {
                None => return refuse(start, format!("this `{opener}` is never closed")),
                Some((token, span)) if token == closer => break span,
                Some((token, span)) if tail.is_some() || matches!(token, ")" | "]") => {
                    let error = Diagnostic::error(format!("expected `{closer}`")).at(span, "");
                    return Err(error.at(start, "to close this"));
                }
                Some((".", _)) if opener != "#(" && !parts.is_empty() => tail = Some(self.sexp()?),
                Some((token, span)) => parts.push(self.starting_with(token, span)?),
            }
        };
        let item = self.item.at(start.to(end));
        Ok(match tail {
            Some(tail) => item.add(Dotted(parts, tail)),
            None if opener == "#(" => item.add(sexps::Vector(parts)),
            None => item.add(Proper(parts)),
        })
    }
}

/// What a token stands for, unless it is a name.
fn constant(token: &str, span: Span) -> Read<Option<Datum>> {
    let unsigned = token.strip_prefix(['+', '-']).unwrap_or(token);
    let (datum, problem) = if let Some(name) = token.strip_prefix("#\\") {
        let named = NAMED_CHARS.iter().find(|(known, _)| *known == name).map(|(_, char)| *char);
        (named.or_else(|| name.parse().ok()).map(Datum::Char), "is not a character")
    } else if token.starts_with('#') {
        let is_boolean = matches!(token, "#t" | "#f");
        (is_boolean.then_some(Datum::Boolean(token == "#t")), "is not in this subset of Scheme")
    } else if unsigned.trim_start_matches('.').starts_with(|char: char| char.is_ascii_digit()) {
        (token.parse().ok().and_then(Datum::fixnum), "is not a whole number of 61 bits")
    } else {
        return Ok(None);
    };
    datum.map_or_else(|| refuse(span, format!("`{token}` {problem}")), |datum| Ok(Some(datum)))
}
