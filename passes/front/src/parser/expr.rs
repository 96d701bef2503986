//! Expressions, by precedence climbing.

use filo_ast::Code;
use filo_ast::syntax::{NodeKind as N, TokenKind as T};

use super::{Parsed, Parser};

/// How tightly an operator binds, loosest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Precedence {
    Loosest,
    Or,
    And,
    Comparison,
    BitOr,
    BitXor,
    BitAnd,
    Shift,
    Sum,
    Product,
    Cast,
}

impl Precedence {
    fn of(operator: T) -> Self {
        match operator {
            T::PipePipe => Self::Or,
            T::AmpAmp => Self::And,
            T::EqEq | T::BangEq | T::Less | T::LessEq | T::Greater | T::GreaterEq => {
                Self::Comparison
            }
            T::Pipe => Self::BitOr,
            T::Caret => Self::BitXor,
            T::Amp => Self::BitAnd,
            T::Shl | T::Shr => Self::Shift,
            T::Plus | T::Minus => Self::Sum,
            T::Star | T::Slash | T::Percent => Self::Product,
            T::As => Self::Cast,
            _ => Self::Loosest,
        }
    }
}

/// What a `{` after a name starts.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Brace {
    StructLiteral,
    Block,
}

impl Parser {
    pub(super) fn expr(&mut self) -> Parsed {
        self.nested(|p| p.operators(Precedence::Loosest, Brace::StructLiteral))?;
        if self.at(T::DotDot) || self.at(T::DotDotEq) {
            return self.unsupported("ranges outside the head of a `for` loop");
        }
        Ok(())
    }

    /// The head of an `if`, `while` or `for`.
    pub(super) fn expr_before_block(&mut self) -> Parsed {
        self.nested(|p| p.operators(Precedence::Loosest, Brace::Block))
    }

    /// An operand, and the operators after it that bind tighter than `outer`.
    fn operators(&mut self, outer: Precedence, brace: Brace) -> Parsed {
        let start = self.start();
        self.prefix(brace)?;
        loop {
            let precedence = Precedence::of(self.kind);
            if precedence <= outer {
                return Ok(());
            }
            self.bump();
            if precedence == Precedence::Cast {
                self.cast_type()?;
                self.end(start, N::Cast);
                continue;
            }
            self.operators(precedence, brace)?;
            self.end(start, N::Binary);
            if precedence == Precedence::Comparison && Precedence::of(self.kind) == precedence {
                let error = Code::UnexpectedToken.error("comparisons cannot be chained");
                return self.fail(error.at(self.token().span(), "").help("join them with `&&`"));
            }
        }
    }

    fn prefix(&mut self, brace: Brace) -> Parsed {
        let kind = match self.kind {
            T::Minus | T::Bang => N::Unary,
            T::Amp => N::Borrow,
            _ => return self.postfix(brace),
        };
        self.node(kind, |p| {
            p.bump();
            p.nested(|p| p.prefix(brace))
        })
    }

    fn postfix(&mut self, brace: Brace) -> Parsed {
        let start = self.start();
        self.primary(brace)?;
        loop {
            let kind = match self.kind {
                T::OpenParen => self.arguments().and(Ok(N::Call))?,
                T::OpenBracket => {
                    self.bump();
                    self.expr()?;
                    self.expect(T::CloseBracket).and(Ok(N::Index))?
                }
                T::Dot => self.member()?,
                T::Question => return self.unsupported("`?` expressions"),
                _ => return Ok(()),
            };
            self.end(start, kind);
        }
    }

    fn arguments(&mut self) -> Parsed {
        self.bump();
        self.list(T::CloseParen, Self::expr)
    }

    fn member(&mut self) -> Parsed<N> {
        self.bump();
        if self.at(T::Int) {
            return self.unsupported("tuples");
        }
        self.name()?;
        if self.at(T::OpenParen) { self.arguments().and(Ok(N::MethodCall)) } else { Ok(N::Field) }
    }

    fn primary(&mut self, brace: Brace) -> Parsed {
        match self.kind {
            T::Name => self.path_or_struct(brace),
            T::Int | T::Float | T::Char | T::True | T::False => {
                self.leaf(N::Literal);
                Ok(())
            }
            T::Quote => self.node(N::String, Self::string),
            T::OpenParen if self.peek(1) == T::CloseParen => self.unit(),
            T::OpenParen => self.node(N::Paren, Self::parenthesised),
            T::OpenBracket => self.array(),
            T::OpenBrace | T::If | T::While | T::Loop | T::For => self.block_like(),
            T::Break => self.node(N::Break, |p| p.jump(brace)),
            T::Return => self.node(N::Return, |p| p.jump(brace)),
            T::Continue => {
                self.leaf(N::Continue);
                Ok(())
            }
            T::Match => self.unsupported("`match` expressions"),
            T::Pipe | T::PipePipe => self.unsupported("lambdas"),
            T::New | T::Star => self.unsupported("owning pointers"),
            T::Spawn | T::Await => self.unsupported("actors"),
            T::SelfValue => self.unsupported("methods"),
            _ => self.expected("an expression"),
        }
    }

    pub(super) fn unit(&mut self) -> Parsed {
        self.node(N::Unit, |p| {
            p.bump();
            p.expect(T::CloseParen)
        })
    }

    fn parenthesised(&mut self) -> Parsed {
        self.bump();
        self.expr()?;
        if self.at(T::Comma) { self.unsupported("tuples") } else { self.expect(T::CloseParen) }
    }

    /// `break` or `return`, and its value if it has one.
    fn jump(&mut self, brace: Brace) -> Parsed {
        self.bump();
        match self.kind {
            T::Semicolon | T::Comma | T::CloseBrace | T::CloseParen | T::CloseBracket => Ok(()),
            T::OpenBrace if brace == Brace::Block => Ok(()),
            T::UnclosedChar if self.peek(1) == T::Name => self.unsupported("loop labels"),
            _ => self.nested(|p| p.operators(Precedence::Loosest, brace)),
        }
    }

    fn path_or_struct(&mut self, brace: Brace) -> Parsed {
        let start = self.start();
        self.path()?;
        if self.at(T::Bang) && self.peek(1) == T::OpenParen {
            return self.fail(self.expectation("`(`").help("a call is written without `!`"));
        }
        // No block starts with `name:`, so that is a struct literal even in a condition.
        if self.at(T::OpenBrace)
            && (brace == Brace::StructLiteral
                || (self.peek(1), self.peek(2)) == (T::Name, T::Colon))
        {
            self.bump();
            self.list(T::CloseBrace, |p| p.node(N::FieldInit, Self::field_init))?;
            self.end(start, N::StructLiteral);
        }
        Ok(())
    }

    fn field_init(&mut self) -> Parsed {
        self.name()?;
        if self.eat(T::Colon) { self.expr() } else { Ok(()) }
    }

    fn array(&mut self) -> Parsed {
        let start = self.start();
        self.bump();
        if !self.at(T::CloseBracket) {
            self.expr()?;
            if self.at(T::Semicolon) && !matches!(self.peek(1), T::Let | T::Var | T::CloseBrace) {
                self.bump();
                self.expr()?;
                self.expect(T::CloseBracket)?;
                self.end(start, N::Repeat);
                return Ok(());
            }
            self.separator(T::CloseBracket)?;
        }
        self.list(T::CloseBracket, Self::expr)?;
        self.end(start, N::Array);
        Ok(())
    }

    fn string(&mut self) -> Parsed {
        self.bump();
        while !self.eat(T::Quote) {
            if self.at(T::Text) {
                self.leaf(N::TextPart);
                continue;
            }
            self.expect(T::OpenBrace)?;
            if self.at(T::CloseBrace) {
                let help = "write the value inside the braces, as in `{total}`";
                return self.fail(self.expectation("an expression").help(help));
            }
            self.expr()?;
            if self.at(T::Colon) {
                return self.unsupported("format specifiers");
            }
            self.expect(T::CloseBrace)?;
        }
        Ok(())
    }
}
