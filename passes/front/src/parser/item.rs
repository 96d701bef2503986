//! Items and types.

use filo_ast::Code;
use filo_ast::syntax::{NodeKind as N, TokenKind as T};

use super::{Parsed, Parser};

impl Parser {
    pub(super) fn items(&mut self) {
        while !self.at(T::End) {
            let start = self.start();
            let follows_error = std::mem::take(&mut self.item_has_error);
            let (is_item, reported) = (self.at_item(), self.errors.len());
            match self.item() {
                Ok(kind) => self.end(start, kind),
                Err(_) => {
                    // A stray `}` shows that this is the rest of a body that ended too soon.
                    let is_rest_of_body = self.skip_item(start) < 0 && !is_item;
                    if is_rest_of_body && follows_error {
                        self.errors.truncate(reported);
                    }
                    self.end(start, if is_rest_of_body { N::BrokenBody } else { N::Error });
                }
            }
        }
    }

    fn item(&mut self) -> Parsed<N> {
        let public = self.eat(T::Pub);
        match self.kind {
            T::Import if public => self.unsupported("public imports"),
            T::Import => self.import().and(Ok(N::Import)),
            T::Fn => self.function().and(Ok(N::Function)),
            T::Struct => self.structure().and(Ok(N::Struct)),
            T::Const => self.constant().and(Ok(N::Const)),
            T::Type => self.type_definition().and(Ok(N::Distinct)),
            T::Alias => self.type_definition().and(Ok(N::Alias)),
            T::Enum => self.unsupported("enums"),
            T::Trait => self.unsupported("traits"),
            T::Impl => self.unsupported("`impl` blocks"),
            T::Extern => self.unsupported("extern functions"),
            _ if self.at_word("actor", T::Name) => self.unsupported("actors"),
            _ if self.at_word("test", T::Quote) => self.unsupported("`test` blocks"),
            _ => self.not_an_item(),
        }
    }

    fn not_an_item<X>(&mut self) -> Parsed<X> {
        let error = self.malformed_token().unwrap_or_else(|| {
            let error = Code::UnexpectedToken
                .error(format!("expected an item, found `{}`", self.token().text()))
                .at(self.token().span(), "expected an item");
            match self.kind {
                T::Let | T::Var => error.help("a value outside a function is a `const`"),
                T::CloseBrace => error.note("this `}` has no `{`"),
                _ => error.note(
                    "an item starts with `fn`, `struct`, `const`, `type`, `alias` or `import`",
                ),
            }
        });
        self.fail(error)
    }

    fn import(&mut self) -> Parsed {
        self.bump();
        self.path()?;
        if self.eat(T::ColonColon) {
            self.node(N::ImportList, |p| {
                p.bump();
                p.list(T::CloseBrace, Self::name)
            })?;
        }
        self.semicolon()
    }

    /// An item's keyword and name.
    fn header(&mut self) -> Parsed {
        self.bump();
        self.name()?;
        if self.at(T::Less) { self.unsupported("generics") } else { Ok(()) }
    }

    fn function(&mut self) -> Parsed {
        self.header()?;
        self.expect(T::OpenParen)?;
        self.list(T::CloseParen, Self::parameter)?;
        if self.at(T::Arrow) {
            self.node(N::ResultType, |p| {
                p.bump();
                p.ty()
            })?;
        }
        if self.at_word("with", T::OpenBrace) || self.at_word("with", T::Name) {
            return self.unsupported("effect rows");
        }
        if !self.at(T::OpenBrace) {
            return self.expected_token(T::OpenBrace);
        }
        let body = self.start();
        if self.block().is_err() {
            self.skip_item(body);
            self.end(body, N::BrokenBody);
        }
        Ok(())
    }

    fn parameter(&mut self) -> Parsed {
        self.node(N::Param, |p| {
            p.eat(T::Inout);
            if p.at_word("own", T::Name) {
                return p.unsupported("`own` parameters");
            }
            if p.at(T::SelfValue) {
                return p.unsupported("methods");
            }
            p.typed_name()
        })
    }

    fn typed_name(&mut self) -> Parsed {
        self.name()?;
        self.expect(T::Colon)?;
        self.ty()
    }

    fn structure(&mut self) -> Parsed {
        self.header()?;
        self.expect(T::OpenBrace)?;
        self.list(T::CloseBrace, |p| {
            p.node(N::FieldDef, |p| {
                p.eat(T::Pub);
                p.typed_name()
            })
        })
    }

    fn constant(&mut self) -> Parsed {
        self.bump();
        self.typed_name()?;
        self.expect(T::Eq)?;
        self.expr()?;
        self.semicolon()
    }

    fn type_definition(&mut self) -> Parsed {
        self.header()?;
        self.expect(T::Eq)?;
        self.ty()?;
        self.semicolon()
    }

    pub(super) fn ty(&mut self) -> Parsed {
        self.cast_type()?;
        if self.at(T::Less) { self.unsupported("generics") } else { Ok(()) }
    }

    /// A type after `as`, where a following `<` compares.
    pub(super) fn cast_type(&mut self) -> Parsed {
        match self.kind {
            T::Name => self.path(),
            T::OpenBracket => self.nested(|p| p.node(N::ArrayType, Self::array_type)),
            T::OpenParen if self.peek(1) == T::CloseParen => self.unit(),
            T::OpenParen => self.unsupported("tuples"),
            T::Star => self.unsupported("owning pointers"),
            T::Fn => self.unsupported("function types"),
            T::Amp | T::Inout => {
                let help = "a parameter that the function changes is written `inout name: Type`";
                self.fail(self.expectation("a type").help(help))
            }
            _ => self.expected("a type"),
        }
    }

    fn array_type(&mut self) -> Parsed {
        let open = self.token().span();
        self.bump();
        self.ty()?;
        if self.at(T::CloseBracket) {
            let error = filo_ast::unsupported("growable arrays", open.to(self.token().span()));
            return self.fail(error.help("a fixed array is written `[Type; LENGTH]`"));
        }
        self.expect(T::Semicolon)?;
        self.expr()?;
        self.expect(T::CloseBracket)
    }
}
