//! S-expressions to the Source stage.

use filo::ir::Transformer;
use filo::prelude::*;

use crate::Datum;
use crate::read::sexps::{Sexp, Word};
use crate::read::{Sexps, read};
use crate::stages::source::*;
use crate::stages::{PROGRAM, Source};

/// Each keyword, with how it is used.
const KEYWORDS: [(&str, &str); 10] = [
    ("quote", "(quote DATUM)"),
    ("set!", "(set! NAME VALUE)"),
    ("if", "(if TEST THEN [OTHERWISE])"),
    ("and", "(and EXPR…)"),
    ("or", "(or EXPR…)"),
    ("begin", "(begin EXPR EXPR…)"),
    ("lambda", "(lambda (NAME…) EXPR EXPR…)"),
    ("let", "(let [NAME] ((NAME VALUE)…) EXPR EXPR…)"),
    ("let*", "(let* ((NAME VALUE)…) EXPR EXPR…)"),
    ("letrec", "(letrec ((NAME VALUE)…) EXPR EXPR…)"),
];

/// Keywords that a reader may expect, which would otherwise be taken for unbound variables.
const MISSING: [&str; 8] =
    ["define", "cond", "case", "when", "unless", "do", "letrec*", "define-syntax"];

type Parts = List<Id<Sexp>>;
type Parsed<T = Id<Expr>> = Result<T, Diagnostic>;

/// The front end.
pub fn parse(file: &SourceFile, report: &mut Report<'_>) -> Option<Program<Source>> {
    let program = read(file).and_then(|sexps| {
        let mut parser = Parser { cx: Transformer::new(&sexps), bound: Scopes::default() };
        let body = parser.expr(sexps.root())?;
        let root = build!(parser.cx.at(Span::NONE), Procedure { params: [], body });
        let mut item = parser.cx.finish(root);
        item.name = PROGRAM.into();
        Ok(Program::new(vec![item]))
    });
    program.map_err(|error| report.diagnose(error)).ok()
}

struct Parser<'a> {
    cx: Transformer<'a, Sexps, Source>,
    /// A variable hides a keyword of its name.
    bound: Scopes<Symbol, Span>,
}

impl Parser<'_> {
    fn refuse<T>(&self, sexp: Id<Sexp>, message: impl Into<String>) -> Parsed<T> {
        Err(Diagnostic::error(message).at(self.cx.source.span(sexp), ""))
    }

    /// Runs `parse` in a scope of its own, with new nodes placed at `sexp`.
    fn within<T>(&mut self, sexp: Id<Sexp>, parse: impl FnOnce(&mut Self, Sexp) -> T) -> T {
        let (source, outer, scope) = (self.cx.source, self.cx.here(), self.bound.enter());
        self.cx.at(source.span(sexp));
        let parsed = deep(|| parse(self, source.get(sexp)));
        self.cx.at(outer);
        self.bound.leave(scope);
        parsed
    }

    fn expr(&mut self, sexp: Id<Sexp>) -> Parsed {
        self.within(sexp, |this, shape| match shape {
            Sexp::Constant(datum) => Ok(this.cx.add(Literal(datum))),
            Sexp::Word(name) if MISSING.contains(&&*name) && this.bound.get(&name).is_none() => {
                this.refuse(sexp, format!("this subset of Scheme has no `{name}`"))
            }
            Sexp::Word(name) => Ok(this.cx.add(Ref(name))),
            Sexp::Vector(_) => this.quote(sexp),
            Sexp::Proper(parts) if !parts.is_empty() => this.combination(sexp, &parts),
            _ => this.refuse(sexp, "this is data, which needs a `quote`"),
        })
    }

    /// A special form or a call.
    fn combination(&mut self, sexp: Id<Sexp>, parts: &[Id<Sexp>]) -> Parsed {
        let Some((keyword, usage)) = self.keyword(parts[0]) else {
            let (callee, args) = (self.expr(parts[0])?, self.exprs(&parts[1..])?);
            return Ok(self.cx.add(Call { callee, args }));
        };
        match self.special(keyword, &parts[1..])? {
            Some(form) => Ok(form),
            None => self.refuse(sexp, format!("`{keyword}` is written `{usage}`")),
        }
    }

    fn exprs(&mut self, sexps: &[Id<Sexp>]) -> Parsed<List<Id<Expr>>> {
        sexps.iter().map(|&sexp| self.expr(sexp)).collect()
    }

    fn keyword(&self, sexp: Id<Sexp>) -> Option<(&'static str, &'static str)> {
        let Word(name) = self.cx.source.get_as(sexp)?;
        let found = KEYWORDS.into_iter().find(|(keyword, _)| name == *keyword);
        found.filter(|_| self.bound.get(&name).is_none())
    }

    /// The form for a keyword, if these parts suit it.
    fn special(&mut self, keyword: &str, parts: &[Id<Sexp>]) -> Parsed<Option<Id<Expr>>> {
        let is_named = parts.first().is_some_and(|&first| self.cx.source.is::<Word>(first));
        Ok(Some(build! { self.cx, match (keyword, parts) {
            ("quote", &[datum]) => self.quote(datum)?,
            ("set!", &[name, value]) => Set { name: self.name(name)?, value: self.expr(value)? },
            ("if", &[test, then]) => When { test: self.expr(test)?, then: self.expr(then)? },
            ("if", &[test, then, otherwise]) => If {
                test: self.expr(test)?,
                then: self.expr(then)?,
                otherwise: self.expr(otherwise)?,
            },
            ("and", _) => And(self.exprs(parts)?),
            ("or", _) => Or(self.exprs(parts)?),
            ("begin", [_, ..]) => self.body(parts)?,
            ("lambda", &[params, _, ..]) => {
                Lambda { params: self.bind(&self.list(params)?)?, body: self.body(&parts[1..])? }
            }
            ("let", &[name, pairs, _, ..]) if is_named => {
                let bindings = self.let_bindings(pairs)?;
                NamedLet { name: self.bind(&[name])?[0], bindings, body: self.body(&parts[2..])? }
            }
            ("let", &[pairs, _, ..]) if !is_named => {
                Let { bindings: self.let_bindings(pairs)?, body: self.body(&parts[1..])? }
            }
            ("let*", &[pairs, _, ..]) => self.let_star(pairs, &parts[1..])?,
            ("letrec", &[pairs, _, ..]) => {
                let (names, values) = self.pairs(pairs)?;
                let (names, values) = (self.bind(&names)?, self.exprs(&values)?);
                Letrec { bindings: self.bindings(names, values), body: self.body(&parts[1..])? }
            }
            _ => return Ok(None),
        }}))
    }

    fn body(&mut self, parts: &[Id<Sexp>]) -> Parsed {
        Ok(build!(self.cx, Body { first: self.expr(parts[0])?, rest: self.exprs(&parts[1..])? }))
    }

    fn let_star(&mut self, pairs: Id<Sexp>, body: &[Id<Sexp>]) -> Parsed {
        let (names, values) = self.pairs(pairs)?;
        let mut levels = Vec::new();
        for (name, value) in names.into_iter().zip(values) {
            let (values, names) = (self.exprs(&[value])?, self.bind(&[name])?);
            levels.push(self.bindings(names, values));
        }
        let body = self.body(body)?;
        Ok(levels.into_iter().rfold(body, |body, bindings| self.cx.add(Let { bindings, body })))
    }

    fn let_bindings(&mut self, pairs: Id<Sexp>) -> Parsed<List<Id<Binding>>> {
        let (names, values) = self.pairs(pairs)?;
        let (values, names) = (self.exprs(&values)?, self.bind(&names)?);
        Ok(self.bindings(names, values))
    }

    fn bindings(&mut self, names: List<Symbol>, values: List<Id<Expr>>) -> List<Id<Binding>> {
        let pairs = names.into_iter().zip(values);
        pairs.map(|(name, value)| self.cx.add(Binding { name, value })).collect()
    }

    /// The names and the values of `((name value)…)`.
    fn pairs(&self, pairs: Id<Sexp>) -> Parsed<(Parts, Parts)> {
        let halves = self.list(pairs)?.into_iter().map(|pair| match self.cx.source.get(pair) {
            Sexp::Proper(parts) if parts.len() == 2 => Ok((parts[0], parts[1])),
            _ => self.refuse(pair, "a binding is written `(NAME VALUE)`"),
        });
        halves.collect()
    }

    fn bind(&mut self, sexps: &[Id<Sexp>]) -> Parsed<List<Symbol>> {
        let scope = self.bound.enter();
        let names = sexps.iter().map(|&sexp| {
            let (name, span) = (self.name(sexp)?, self.cx.source.span(sexp));
            if let Some(&first) = self.bound.get_since(scope, &name) {
                let error = Diagnostic::error(format!("`{name}` is bound twice"));
                return Err(error.at(span, "").at(first, "it is first bound here"));
            }
            self.bound.bind(name, span);
            Ok(name)
        });
        names.collect()
    }

    fn name(&self, sexp: Id<Sexp>) -> Parsed<Symbol> {
        match self.cx.source.get(sexp) {
            Sexp::Word(name) => Ok(name),
            _ => self.refuse(sexp, "expected a name"),
        }
    }

    fn list(&self, sexp: Id<Sexp>) -> Parsed<Parts> {
        match self.cx.source.get(sexp) {
            Sexp::Proper(parts) => Ok(parts),
            _ => self.refuse(sexp, "expected a list in brackets, with no `.`"),
        }
    }

    fn quote(&mut self, sexp: Id<Sexp>) -> Parsed {
        let data = self.data(sexp)?;
        Ok(match self.cx.get(data) {
            Data::Leaf(datum) => self.cx.add(Quote(datum)),
            _ => self.cx.add(Structure(data)),
        })
    }

    fn data(&mut self, sexp: Id<Sexp>) -> Parsed<Id<Data>> {
        self.within(sexp, |this, shape| {
            let (heads, tail) = match shape {
                Sexp::Word(_) => return this.refuse(sexp, "this subset of Scheme has no symbols"),
                Sexp::Constant(datum) => return Ok(this.cx.add(Leaf(datum))),
                Sexp::Vector(parts) => {
                    return Ok(
                        build! { this.cx, Vector([for part in parts { this.data(part)? }]) },
                    );
                }
                Sexp::Proper(heads) => (heads, this.cx.add(Leaf(Datum::Nil))),
                Sexp::Dotted(heads, tail) => (heads, this.data(tail)?),
            };
            let cons = |tail, head| Ok(build!(this.cx, Pair(this.data(head)?, tail)));
            heads.into_iter().try_rfold(tail, cons)
        })
    }
}
