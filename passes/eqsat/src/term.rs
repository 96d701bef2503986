//! The s-expressions in a rule.

use std::ops::Range;

use filo_ir::{Diagnostic, Span};
use filo_pass::Ron;

/// The most words and brackets that a term may have.
pub const MAX_TERM_SIZE: usize = 200;

/// `?variable`, a literal, or `(operation operands…)`, not yet checked against any language.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Term {
    /// The variable, literal or operation.
    pub head: String,
    /// The operands, of which an operation has at least one.
    pub operands: Vec<Term>,
    /// Where the head is.
    pub span: Span,
}

impl Term {
    /// Reads a RON string.
    pub fn read(value: Ron<'_>) -> Result<Self, Diagnostic> {
        let text: String = value.parse()?;
        // Without escapes, each word is where it seems to be in the file.
        let start = value.text().find(&text).map(|at| value.span().range().start + at);
        let at = |word: Range<usize>| {
            start
                .map_or(value.span(), |start| value.file.span(start + word.start..start + word.end))
        };
        Self::parse(&text, value.span(), at)
    }

    /// Reads text, given where the whole is, and where each part is.
    pub fn parse(
        text: &str,
        whole: Span,
        part: impl Fn(Range<usize>) -> Span,
    ) -> Result<Self, Diagnostic> {
        let words: Vec<_> =
            words(text).map(|(at, word)| (word, part(at..at + word.len()))).collect();
        if words.len() > MAX_TERM_SIZE {
            let message = format!("a term may have at most {MAX_TERM_SIZE} words and brackets");
            return Err(Diagnostic::error(message).at(whole, ""));
        }
        let mut rest = &words[..];
        let term = Self::take(&mut rest, whole)?;
        rest.first().map_or(Ok(term), |(word, span)| {
            Err(Diagnostic::error(format!("`{word}` follows the end of the term")).at(*span, ""))
        })
    }

    fn take(words: &mut &[(&str, Span)], whole: Span) -> Result<Self, Diagnostic> {
        let error = |message: &str, span| Err(Diagnostic::error(message).at(span, ""));
        let leaf = |head: &str, span| Self { head: head.to_owned(), operands: Vec::new(), span };
        match **words {
            [] | [("(", _)] => error("the term ends too soon", whole),
            [(")", span), ..] => error("expected a term, found `)`", span),
            [("(", _), (head, span), ..] if head.starts_with(['(', ')', '?']) => {
                error("expected an operation", span)
            }
            [("(", _), (head, span), ref rest @ ..] => {
                let mut term = leaf(head, span);
                *words = rest;
                while term.operands.is_empty() || words.first().is_none_or(|(word, _)| *word != ")")
                {
                    term.operands.push(Self::take(words, whole)?);
                }
                *words = &words[1..];
                Ok(term)
            }
            [(head, span), ref rest @ ..] => {
                *words = rest;
                Ok(leaf(head, span))
            }
        }
    }

    /// Whether it is a `?variable`.
    pub fn is_variable(&self) -> bool {
        self.head.starts_with('?')
    }

    /// The term and all within it, parents first.
    pub fn subterms(&self) -> Vec<&Term> {
        std::iter::once(self).chain(self.operands.iter().flat_map(Term::subterms)).collect()
    }
}

/// Each word and bracket, with its offset.
fn words(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let pieces = text.split_whitespace().flat_map(|word| word.split_inclusive(['(', ')']));
    let words = pieces
        .flat_map(|piece| <[_; 2]>::from(piece.split_at(piece.trim_end_matches(['(', ')']).len())));
    words
        .filter(|word| !word.is_empty())
        .map(|word| (word.as_ptr().addr() - text.as_ptr().addr(), word))
}
