//! The wording of syntax errors.

use filo_ast::syntax::TokenKind;
use filo_ast::{Code, unsupported};
use filo_ir::{Diagnostic, Span};

use super::{MAX_NESTING, Parsed, Parser, Stop};

impl Parser {
    pub(super) fn report(&mut self, error: Diagnostic) {
        self.item_has_error = true;
        self.errors.push(error);
    }

    #[cold]
    pub(super) fn fail<T>(&mut self, error: Diagnostic) -> Parsed<T> {
        self.report(error);
        Err(Stop::Mistake)
    }

    #[cold]
    pub(super) fn unsupported<T>(&mut self, what: &str) -> Parsed<T> {
        self.fail(unsupported(what, self.token().span()))
    }

    #[cold]
    pub(super) fn too_deep<T>(&mut self) -> Parsed<T> {
        let error = Code::TooDeep
            .error(format!("this is nested more than {MAX_NESTING} levels deep"))
            .at(self.token().span(), "")
            .help("move the inner parts into variables or functions");
        self.report(error);
        Err(Stop::BrokenBody)
    }

    #[cold]
    pub(super) fn expected_token<T>(&mut self, kind: TokenKind) -> Parsed<T> {
        self.expected(&format!("`{}`", kind.spelling().unwrap_or_default()))
    }

    #[cold]
    pub(super) fn expected<T>(&mut self, what: &str) -> Parsed<T> {
        self.fail(self.expectation(what))
    }

    /// The error for finding the next token where `what` belongs.
    pub(super) fn expectation(&self, what: &str) -> Diagnostic {
        if let Some(error) = self.malformed_token() {
            return error;
        }
        let token = self.token();
        let found = match token.kind() {
            TokenKind::End => "the end of the file".to_owned(),
            TokenKind::Quote => "a string".to_owned(),
            _ if self.at_keyword() => format!("the keyword `{}`", token.text()),
            _ => format!("`{}`", token.text()),
        };
        let error = Code::UnexpectedToken.error(format!("expected {what}, found {found}"));
        // What is missing at the end of a line is shown there, not on the next line.
        if self.consumed > 0 && (self.at_line_start() || self.at(TokenKind::End)) {
            let last = self.tokens.get(self.consumed - 1).span();
            error.at(last, format!("expected {what} after this"))
        } else {
            error.at(token.span(), format!("expected {what}"))
        }
    }

    fn at_keyword(&self) -> bool {
        self.kind.spelling().is_some_and(|text| text.starts_with(char::is_alphabetic))
    }

    /// The error for the next token, if the lexer could make nothing of it.
    pub(super) fn malformed_token(&self) -> Option<Diagnostic> {
        let (span, text) = (self.token().span(), self.token().text());
        Some(match self.kind {
            TokenKind::Unknown => Code::UnknownCharacter
                .error(format!("unknown character `{}`", text.escape_debug()))
                .at(span, ""),
            TokenKind::UnclosedChar if self.peek(2) == TokenKind::Colon => {
                unsupported("loop labels", span)
            }
            TokenKind::UnclosedChar => {
                Code::Unclosed.error("this character has no closing `'`").at(span, "")
            }
            TokenKind::UnclosedString => Code::Unclosed
                .error("this string has no closing `\"`")
                .at(span, "")
                .note("a string ends on the line where it starts; write `\\n` for a line break"),
            TokenKind::UnbalancedString => Code::Unclosed
                .error("a brace in this string has no partner")
                .at(span, "")
                .help("write `{{` or `}}` for the brace itself"),
            TokenKind::UnclosedComment => Code::Unclosed
                .error("this comment has no closing `*/`")
                .at(Span { end: span.start + 2, ..span }, ""),
            _ => return None,
        })
    }
}
