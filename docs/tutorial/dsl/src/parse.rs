//! From tokens to a program, by recursive descent.

use std::collections::HashMap;

use filo::prelude::*;
use filo::ssa::{Binary, Op, Type};

use crate::abs::ABS;
use crate::lex::{Token, tokens};
use crate::runtime;
use crate::stages::Parsed;
use crate::stages::parsed::{Call, Expr, Formula, If, Infix, Number, Param, Ref};

const KEYWORDS: [&str; 6] = ["fn", "if", "then", "else", "abs", "sqrt"];

/// Each operator, and how tightly it binds.
const OPERATORS: [(&str, Binary, u8); 5] = [
    ("<", Binary::FLt, 1),
    ("+", Binary::FAdd, 2),
    ("-", Binary::FSub, 2),
    ("*", Binary::FMul, 3),
    ("/", Binary::FDiv, 3),
];

pub fn parse(file: &SourceFile) -> Result<Program<Parsed>, Diagnostic> {
    let (mut parser, mut formulas) = (Parser { tokens: tokens(file), next: 0 }, Vec::new());
    let mut names = HashMap::new();
    while !parser.peek().text.is_empty() {
        parser.expect("fn")?;
        let Token { text, span } = parser.name()?;
        if let Some(first) = names.insert(text, span) {
            let error = Diagnostic::error(format!("`{text}` is defined twice"));
            return Err(error.at(span, "").at(first, "first here"));
        }
        formulas.push(parser.formula(Item::new(text), span)?);
    }
    Ok(Program::new(formulas))
}

struct Parser<'a> {
    tokens: Vec<Token<'a>>,
    next: usize,
}

impl<'a> Parser<'a> {
    fn formula(&mut self, mut item: Item<Parsed>, span: Span) -> Result<Item<Parsed>, Diagnostic> {
        let mut params = List::new();
        self.expect("(")?;
        while !self.eat(")") {
            if !params.is_empty() {
                self.expect(",")?;
            }
            params.push(self.param(&mut item)?);
        }
        self.expect("=")?;
        let body = self.expr(&mut item, 0)?;
        let root = item.at(span).add(Formula { params, body });
        item.set_root(root);
        Ok(item)
    }

    fn param(&mut self, item: &mut Item<Parsed>) -> Result<Id<Param>, Diagnostic> {
        let Token { text, span } = self.name()?;
        self.expect(":")?;
        let ty = [Type::F64, Type::BOOL].into_iter().find(|ty| self.eat(&ty.to_string()));
        let ty = ty.ok_or_else(|| self.expected("`f64` or `bool`"))?;
        Ok(item.at(span).add(Param { name: text.into(), ty }))
    }

    /// An expression whose operators bind more tightly than `floor`.
    fn expr(&mut self, item: &mut Item<Parsed>, floor: u8) -> Result<Id<Expr>, Diagnostic> {
        let start = self.peek().span;
        let mut left = deep(|| self.operand(item))?;
        while let Some((_, op, power)) =
            OPERATORS.into_iter().find(|&(text, _, power)| power > floor && self.eat(text))
        {
            let right = self.expr(item, power)?;
            left = item.at(self.since(start)).add(Infix(op, left, right));
        }
        Ok(left)
    }

    fn operand(&mut self, item: &mut Item<Parsed>) -> Result<Id<Expr>, Diagnostic> {
        let Token { text, span } = self.peek();
        let builtins = [("abs", Op::Custom(&ABS)), ("sqrt", runtime::root::CALL)];
        if let Some((_, op)) = builtins.into_iter().find(|(name, _)| self.eat(name)) {
            let argument = self.between(item, "(", ")")?;
            Ok(item.at(self.since(span)).add(Call(op, argument)))
        } else if text == "(" {
            self.between(item, "(", ")")
        } else if text == "if" {
            let test = self.between(item, "if", "then")?;
            let then = self.expr(item, 0)?;
            self.expect("else")?;
            let otherwise = self.expr(item, 0)?;
            Ok(item.at(self.since(span)).add(If { test, then, otherwise }))
        } else if text.starts_with(|c: char| c.is_ascii_digit()) {
            let number: f64 = text.parse().map_err(|_| self.expected("a number"))?;
            self.next += 1;
            Ok(item.at(span).add(Number(number.into())))
        } else {
            self.name().map_err(|_| self.expected("an expression"))?;
            Ok(item.at(span).add(Ref(text.into())))
        }
    }

    fn between(
        &mut self,
        item: &mut Item<Parsed>,
        open: &str,
        close: &str,
    ) -> Result<Id<Expr>, Diagnostic> {
        self.expect(open)?;
        let inner = self.expr(item, 0)?;
        self.expect(close).map(|()| inner)
    }

    fn name(&mut self) -> Result<Token<'a>, Diagnostic> {
        let token @ Token { text, .. } = self.peek();
        let is_name = text.starts_with(|c: char| c.is_ascii_alphabetic()) && !text.contains('.');
        if !is_name || KEYWORDS.contains(&text) {
            return Err(self.expected("a name"));
        }
        self.next += 1;
        Ok(token)
    }

    fn peek(&self) -> Token<'a> {
        self.tokens[self.next]
    }

    fn eat(&mut self, text: &str) -> bool {
        let is_next = self.peek().text == text;
        self.next += usize::from(is_next);
        is_next
    }

    fn expect(&mut self, text: &str) -> Result<(), Diagnostic> {
        if self.eat(text) { Ok(()) } else { Err(self.expected(&format!("`{text}`"))) }
    }

    fn expected(&self, what: &str) -> Diagnostic {
        Diagnostic::error(format!("expected {what}")).at(self.peek().span, "")
    }

    /// From `start` to the end of the last token taken.
    fn since(&self, start: Span) -> Span {
        start.to(self.tokens[self.next - 1].span)
    }
}
