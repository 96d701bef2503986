//! Finds where a statement or item that could not be parsed ends.

use filo_ast::syntax::{Marker, TokenKind as T};

use super::Parser;

impl Parser {
    /// The trivia before the next token.
    fn gap(&self) -> impl DoubleEndedIterator<Item = &str> {
        (self.consumed..self.next).map(|index| self.tokens.get(index).text())
    }

    pub(super) fn at_line_start(&self) -> bool {
        self.gap().any(|text| text.contains('\n'))
    }

    fn is_unindented(&self) -> bool {
        self.gap().next_back().is_some_and(|text| text.ends_with('\n'))
    }

    pub(super) fn at_item(&self) -> bool {
        match self.kind {
            T::Fn | T::Struct | T::Const | T::Type | T::Alias | T::Enum | T::Trait | T::Impl => {
                matches!(self.peek(1), T::Name | T::Less)
            }
            T::Pub | T::Import | T::Extern => true,
            T::Name => self.at_word("actor", T::Name) || self.at_word("test", T::Quote),
            _ => false,
        }
    }

    /// Whether the last item is surely over, even if its braces are still open.
    pub(super) fn at_item_boundary(&self) -> bool {
        self.at(T::End) || (self.at_item() && self.is_unindented())
    }

    /// How many more `open` than `close` tokens were consumed since `start`.
    fn open_since(&self, start: Marker, open: T, close: T) -> isize {
        let kinds = self.tokens.kinds()[start.token..self.next].iter();
        kinds.map(|&kind| isize::from(kind == open) - isize::from(kind == close)).sum()
    }

    /// Skips the rest of the item that began at `start`. Returns how many braces it left open,
    /// which is negative if it closed some that an earlier item opened.
    pub(super) fn skip_item(&mut self, start: Marker) -> isize {
        let mut braces = self.open_since(start, T::OpenBrace, T::CloseBrace);
        let mut last = self.consumed.checked_sub(1).map(|index| self.tokens.kinds()[index]);
        loop {
            let after_end = braces <= 0 && matches!(last, Some(T::Semicolon | T::CloseBrace));
            let is_misspelt_item =
                || self.at(T::Name) && self.peek(1) == T::Name && self.is_unindented();
            let ended =
                self.at_item_boundary() || (after_end && (self.at_item() || is_misspelt_item()));
            if self.at(T::End) || (ended && self.next > start.token) {
                return braces;
            }
            braces += isize::from(self.at(T::OpenBrace)) - isize::from(self.at(T::CloseBrace));
            last = Some(self.kind);
            self.bump();
        }
    }

    /// Skips the rest of the statement that began at `start`.
    pub(super) fn skip_statement(&mut self, start: Marker) {
        let mut braces = self.open_since(start, T::OpenBrace, T::CloseBrace);
        let mut brackets = self.open_since(start, T::OpenBracket, T::CloseBracket);
        while !self.at_item_boundary() {
            let kind = self.kind;
            let starts_statement = matches!(kind, T::Let | T::Var | T::While | T::For | T::Return)
                && self.next > start.token
                && self.at_line_start();
            if braces <= 0 && (kind == T::CloseBrace || starts_statement) {
                return;
            }
            braces += isize::from(kind == T::OpenBrace) - isize::from(kind == T::CloseBrace);
            brackets += isize::from(kind == T::OpenBracket) - isize::from(kind == T::CloseBracket);
            self.bump();
            let ended = match kind {
                T::Semicolon => brackets <= 0 || self.at_line_start(),
                T::CloseBrace => {
                    self.at_line_start()
                        && !matches!(self.kind, T::Else | T::CloseParen | T::CloseBracket | T::Dot)
                }
                _ => false,
            };
            if braces <= 0 && ended {
                return;
            }
        }
    }
}
