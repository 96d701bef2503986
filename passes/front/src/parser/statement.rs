//! Blocks, statements and control flow.

use filo_ast::Code;
use filo_ast::syntax::{NodeKind as N, TokenKind as T};
use filo_ir::Span;

use super::{Parsed, Parser, Stop};

impl Parser {
    pub(super) fn block(&mut self) -> Parsed {
        self.node(N::Block, |p| {
            let open = p.token().span();
            p.expect(T::OpenBrace)?;
            while !p.eat(T::CloseBrace) {
                if p.at_item_boundary() {
                    return p.unclosed_block(open);
                }
                let start = p.start();
                match p.statement() {
                    Ok(Some(kind)) => p.end(start, kind),
                    Ok(None) => {}
                    Err(Stop::Mistake) => {
                        p.skip_statement(start);
                        p.end(start, N::Error);
                    }
                    Err(Stop::BrokenBody) => return Err(Stop::BrokenBody),
                }
            }
            Ok(())
        })
    }

    fn unclosed_block(&mut self, open: Span) -> Parsed {
        if !self.item_has_error {
            let last = self.tokens.get(self.consumed - 1).span();
            let error = Code::Unclosed.error("this block has no closing `}`");
            self.report(error.at(open, "it starts here").at(last, "and is still open after this"));
        }
        Err(Stop::BrokenBody)
    }

    /// Returns the kind of the statement, or nothing for a block's value or a lone `;`.
    fn statement(&mut self) -> Parsed<Option<N>> {
        match self.kind {
            T::Semicolon => {
                self.bump();
                Ok(None)
            }
            T::Let | T::Var => self.binding().and(Ok(Some(N::Let))),
            // As these end in a block, they need no `;`, and what follows is a new statement.
            T::OpenBrace | T::If | T::While | T::Loop | T::For => {
                self.nested(Self::block_like)?;
                Ok((self.eat(T::Semicolon) || !self.at(T::CloseBrace)).then_some(N::ExprStatement))
            }
            T::Inout => self.unsupported("cursors"),
            _ if self.at_word("ref", T::Name) => self.unsupported("cursors"),
            _ if self.at_word("scope", T::OpenBrace) => self.unsupported("actor scopes"),
            _ if self.at_item() => self.unsupported("items inside functions"),
            _ => self.expression_statement(),
        }
    }

    fn binding(&mut self) -> Parsed {
        self.bump();
        if self.at(T::OpenParen) {
            return self.unsupported("patterns");
        }
        if self.at_word("mut", T::Name) {
            let error = Code::UnexpectedToken.error("expected a name, found `mut`");
            let help = "a variable that changes is declared with `var`";
            return self.fail(error.at(self.token().span(), "").help(help));
        }
        self.name()?;
        if self.eat(T::Colon) {
            self.ty()?;
        }
        self.expect(T::Eq)?;
        self.expr()?;
        self.semicolon()
    }

    fn expression_statement(&mut self) -> Parsed<Option<N>> {
        self.expr()?;
        let assigns = is_assignment(self.kind);
        if assigns {
            self.bump();
            self.expr()?;
        }
        if self.at(T::CloseBrace) {
            return Ok(assigns.then_some(N::Assign));
        }
        if !self.at_item_boundary() {
            self.semicolon()?;
        }
        Ok(Some(if assigns { N::Assign } else { N::ExprStatement }))
    }

    /// A `;` that is missing at the end of a line is reported, and taken as read.
    pub(super) fn semicolon(&mut self) -> Parsed {
        match self.expect(T::Semicolon) {
            Err(_) if self.at_line_start() && self.malformed_token().is_none() => Ok(()),
            result => result,
        }
    }

    /// An expression that ends in a block.
    pub(super) fn block_like(&mut self) -> Parsed {
        match self.kind {
            T::If => self.node(N::If, Self::branches),
            T::While => self.node(N::While, Self::guarded_block),
            T::Loop => self.node(N::Loop, |p| {
                p.bump();
                p.block()
            }),
            T::For => self.node(N::For, Self::for_loop),
            _ => self.block(),
        }
    }

    /// `if` or `while`, a condition and a block.
    fn guarded_block(&mut self) -> Parsed {
        self.bump();
        if self.at(T::Let) {
            return self.unsupported("patterns");
        }
        self.expr_before_block()?;
        if self.at(T::Eq) {
            return self.fail(self.expectation("`{`").help("`==` compares"));
        }
        self.block()
    }

    fn branches(&mut self) -> Parsed {
        self.guarded_block()?;
        while self.eat(T::Else) {
            if !self.at(T::If) {
                return self.block();
            }
            self.guarded_block()?;
        }
        Ok(())
    }

    fn for_loop(&mut self) -> Parsed {
        self.bump();
        self.name()?;
        self.expect(T::In)?;
        let range = self.start();
        self.expr_before_block()?;
        if self.eat(T::DotDot) || self.eat(T::DotDotEq) {
            self.expr_before_block()?;
            self.end(range, N::Range);
        }
        self.block()
    }
}

fn is_assignment(kind: T) -> bool {
    matches!(kind, T::Eq | T::PlusEq | T::MinusEq | T::StarEq | T::SlashEq | T::PercentEq)
        || matches!(kind, T::AmpEq | T::PipeEq | T::CaretEq | T::ShlEq | T::ShrEq)
}
