//! A recursive-descent parser that always returns a whole tree, with the errors beside it.
//!
//! A rule that meets a mistake reports it and returns [`Stop`]. That unwinds to the statement or
//! item around it, which skips to its own end and becomes an `Error` node: one mistake, one error.

mod errors;
mod expr;
mod item;
mod recovery;
mod statement;

use std::sync::Arc;

use filo_ast::syntax::{Marker, NodeKind, SyntaxTree, Token, TokenKind, Tokens, TreeBuilder};
use filo_ir::{Diagnostic, SourceFile};

/// How deep brackets, blocks and prefix operators may nest. Chains such as `a + b + c` and
/// `else if` do not nest, and have no limit.
pub const MAX_NESTING: usize = 2000;

/// Parses one file.
///
/// ```
/// let file = filo_ir::SourceMap::default().add("a.filo", "fn main() { let = 1; } // kept");
/// let (tree, errors) = filo_front::parse(&file);
/// assert_eq!(tree.to_string(), file.text());
/// assert_eq!(errors[0].message, "expected a name, found `=`");
/// ```
pub fn parse(file: &Arc<SourceFile>) -> (SyntaxTree, Vec<Diagnostic>) {
    let tokens = crate::lexer::lex(file);
    let next = tokens.skip_trivia(0);
    let mut parser = Parser {
        kind: tokens.kinds()[next],
        tokens,
        next,
        consumed: 0,
        tree: TreeBuilder::default(),
        nesting: 0,
        item_has_error: false,
        errors: Vec::new(),
    };
    parser.items();
    (parser.tree.finish(parser.tokens), parser.errors)
}

/// Why a rule gave up. The error has been reported.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Stop {
    /// The statement or item cannot be read.
    Mistake,
    /// Nothing more of the function's body can be read.
    BrokenBody,
}

type Parsed<T = ()> = Result<T, Stop>;

struct Parser {
    tokens: Tokens,
    /// The index of the next token, which is never trivia.
    next: usize,
    /// Its kind.
    kind: TokenKind,
    /// One past the index of the last token that was consumed.
    consumed: usize,
    tree: TreeBuilder,
    nesting: usize,
    /// Unbalanced braces are not reported after another error, which most likely caused them.
    item_has_error: bool,
    errors: Vec<Diagnostic>,
}

impl Parser {
    fn token(&self) -> Token<'_> {
        self.tokens.get(self.next)
    }

    /// The kind of the token `distance` after the next.
    fn peek(&self, distance: usize) -> TokenKind {
        let mut rest = self.tokens.kinds()[self.next..].iter().filter(|kind| !kind.is_trivia());
        rest.nth(distance).copied().unwrap_or(TokenKind::End)
    }

    #[inline]
    fn at(&self, kind: TokenKind) -> bool {
        self.kind == kind
    }

    /// Whether `word` is next and `then` follows, which makes the word a keyword.
    fn at_word(&self, word: &str, then: TokenKind) -> bool {
        self.at(TokenKind::Name) && self.token().text() == word && self.peek(1) == then
    }

    #[inline]
    fn bump(&mut self) {
        if !self.at(TokenKind::End) {
            self.consumed = self.next + 1;
            self.next = self.tokens.skip_trivia(self.consumed);
            self.kind = self.tokens.kinds()[self.next];
        }
    }

    #[inline]
    fn eat(&mut self, kind: TokenKind) -> bool {
        let found = self.at(kind);
        if found {
            self.bump();
        }
        found
    }

    #[inline]
    fn expect(&mut self, kind: TokenKind) -> Parsed {
        if self.eat(kind) { Ok(()) } else { self.expected_token(kind) }
    }

    #[inline]
    fn start(&self) -> Marker {
        self.tree.start(self.next)
    }

    #[inline]
    fn end(&mut self, start: Marker, kind: NodeKind) {
        self.tree.end(start, kind, self.consumed);
    }

    /// Makes a node of what `rule` consumes.
    #[inline]
    fn node(&mut self, kind: NodeKind, rule: impl FnOnce(&mut Self) -> Parsed) -> Parsed {
        let start = self.start();
        rule(self)?;
        self.end(start, kind);
        Ok(())
    }

    /// Runs a rule that may recur, one level of nesting down.
    #[inline]
    fn nested<T>(&mut self, rule: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.nesting > MAX_NESTING {
            return self.too_deep();
        }
        self.nesting += 1;
        let result = filo_ir::deep(|| rule(self));
        self.nesting -= 1;
        result
    }

    /// `element,* close`, with an optional trailing comma.
    fn list(&mut self, close: TokenKind, element: impl Fn(&mut Self) -> Parsed) -> Parsed {
        while !self.eat(close) {
            element(self)?;
            self.separator(close)?;
        }
        Ok(())
    }

    fn separator(&mut self, close: TokenKind) -> Parsed {
        if self.at(close) || self.eat(TokenKind::Comma) {
            return Ok(());
        }
        self.expected(&format!("`,` or `{}`", close.spelling().unwrap_or_default()))
    }

    fn name(&mut self) -> Parsed {
        if !self.at(TokenKind::Name) {
            return self.expected("a name");
        }
        self.leaf(NodeKind::Name);
        Ok(())
    }

    /// Makes a node of the next token.
    fn leaf(&mut self, kind: NodeKind) {
        let start = self.start();
        self.bump();
        self.end(start, kind);
    }

    /// `a::b::c`. It stops before the `::` of an import's list.
    fn path(&mut self) -> Parsed {
        self.node(NodeKind::Path, |p| {
            p.name()?;
            while p.at(TokenKind::ColonColon) && p.peek(1) != TokenKind::OpenBrace {
                p.bump();
                if p.at(TokenKind::Less) {
                    return p.unsupported("generics");
                }
                p.name()?;
            }
            Ok(())
        })
    }
}
