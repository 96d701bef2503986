//! Reading a rule, and checking it against the grammar.

use std::any::TypeId;

use super::{Excerpt, Fresh, Rule, Shape, Term};
use crate::grammar::{Arity, FieldInfo, Grammar, Kind};
use crate::{AtomInfo, Diagnostic, Hint, ParseError, Parsed, Parser, Store};

/// Matching and filling in one rule must fit in the stack that [`crate::deep`] keeps in hand.
const MAX_DEPTH: usize = 64;

/// The rule, and whether it is [local](super::Rules::is_local).
pub(super) fn rule(
    grammar: &'static Grammar,
    literals: &mut Store,
    pattern: Excerpt<'_>,
    template: Excerpt<'_>,
) -> Result<(Rule, bool), Diagnostic> {
    let text = pattern.0.text()[pattern.1.clone()].to_owned();
    let mut reader = Reader {
        grammar,
        literals,
        input: Parser::within(pattern.0, pattern.1),
        is_template: false,
        variables: Vec::new(),
        fresh: Vec::new(),
        depth: 0,
        repeating: None,
        is_local: true,
    };
    let (head, pattern) = reader.whole(Reader::head)?;
    reader.input = Parser::within(template.0, template.1);
    reader.is_template = true;
    let template = reader.whole(|this| this.template(grammar.form(head).sort))?;
    let fresh = reader.fresh.iter().map(FreshName::settled).collect();
    let rule = Rule { text, head, pattern, template, variables: reader.variables.len(), fresh };
    Ok((rule, reader.is_local))
}

/// What a variable stands for.
#[derive(Clone, Copy)]
enum Type {
    Node(usize),
    Local,
    Label,
    Atom(&'static AtomInfo),
}

impl Type {
    fn of(kind: &'static Kind) -> Self {
        match kind {
            Kind::Node(sort) => Self::Node(*sort),
            Kind::Binding | Kind::Use => Self::Local,
            Kind::Label => Self::Label,
            Kind::Atom(atom) => Self::Atom(atom),
        }
    }

    fn identity(self) -> (u8, usize, Option<TypeId>) {
        match self {
            Self::Node(sort) => (0, sort, None),
            Self::Local => (1, 0, None),
            Self::Label => (2, 0, None),
            Self::Atom(atom) => (3, 0, Some((atom.type_id)())),
        }
    }

    fn name(self, grammar: &Grammar) -> &'static str {
        match self {
            Self::Node(sort) => grammar.sorts[sort].name,
            Self::Local => "Local",
            Self::Label => "Label",
            Self::Atom(atom) => atom.name,
        }
    }
}

struct Variable<'a> {
    name: &'a str,
    ty: Type,
    arity: Arity,
    /// Which `...` of the pattern bound it. Those of one have one length.
    group: usize,
    is_used: bool,
}

#[derive(Default)]
struct FreshName {
    spelling: String,
    is_label: bool,
    is_bound: bool,
    is_bound_in_list: bool,
    at: usize,
    mentions: usize,
    /// For each mention within a `...`, the group of the list that it repeats by.
    lists: Vec<usize>,
}

impl FreshName {
    fn is_per_element(&self) -> bool {
        self.lists.len() == self.mentions && self.lists.iter().all(|&list| list == self.lists[0])
    }

    fn settled(&self) -> Fresh {
        Fresh { hint: (&self.spelling).stem(), is_per_element: self.is_per_element() }
    }

    /// What is wrong with it once the template has been read, and the repair.
    fn mistake(&self) -> Option<(String, String)> {
        let name = &self.spelling;
        if !self.is_bound && !self.is_label {
            let help = format!("for a name that the pattern matched, write `?{name}`");
            Some((format!("the template never binds `{name}`"), help))
        } else if self.is_bound_in_list && !self.is_per_element() {
            let help = "use it only in a `...` that repeats by that list".to_owned();
            Some((format!("there is one `{name}` for each element of a list"), help))
        } else {
            None
        }
    }
}

struct Reader<'a, 'text> {
    grammar: &'static Grammar,
    literals: &'a mut Store,
    input: Parser<'text>,
    is_template: bool,
    variables: Vec<Variable<'text>>,
    fresh: Vec<FreshName>,
    depth: usize,
    /// Within an element that repeats: where that starts, and how often it may.
    repeating: Option<(usize, Arity)>,
    is_local: bool,
}

impl<'text> Reader<'_, 'text> {
    fn whole<T>(&mut self, read: impl FnOnce(&mut Self) -> Parsed<T>) -> Result<T, Diagnostic> {
        let ended = |this: &mut Self, value| match this.input.at_end() {
            true => Ok(value),
            false => Err(this.input.expected("nothing more")),
        };
        read(self).and_then(|value| ended(self, value)).map_err(|error| self.input.explain(error))
    }

    fn head(&mut self) -> Parsed<(u16, Term)> {
        let saved = self.input.save();
        self.input.eat("(");
        let Some(tag) = self.grammar.tag_of(self.input.peek_word()) else {
            return Err(self.unknown_form(None));
        };
        self.input.restore(saved)?;
        Ok((tag, self.term(Type::Node(self.grammar.form(tag).sort), false)?))
    }

    fn template(&mut self, sort: usize) -> Parsed<Term> {
        let term = self.term(Type::Node(sort), false)?;
        for name in &self.fresh {
            if let Some((message, help)) = name.mistake() {
                let span = self.input.span_of(name.at..name.at + name.spelling.len());
                let error = Diagnostic::error(message).at(span, "").help(help);
                return Err(self.input.refuse_with(error));
            }
        }
        Ok(term)
    }

    fn term(&mut self, ty: Type, binds: bool) -> Parsed<Term> {
        let start = self.input.mark();
        let shape = match ty {
            _ if self.input.peek("?") => self.variable(ty)?,
            Type::Node(sort) => self.node(sort)?,
            Type::Atom(atom) => Shape::Literal((atom.parse)(&mut self.input, self.literals)?),
            Type::Label => self.input.expect(".").and_then(|()| self.fresh_name(ty, false))?,
            Type::Local => self.fresh_name(ty, binds)?,
        };
        let note = self.note(start, ty, &shape, binds)?;
        if self.input.peek("...") && self.repeating.is_none() {
            self.input.skip("...".len());
            return Err(self.input.refuse(start, "`...` can follow only an element of a list"));
        }
        Ok(Term { shape, note, repeats: false })
    }

    fn note(
        &mut self,
        start: usize,
        ty: Type,
        shape: &Shape,
        binds: bool,
    ) -> Parsed<Option<Box<Term>>> {
        let atom = match ty {
            Type::Node(sort) => self.grammar.sorts[sort].note.as_ref(),
            Type::Local => self.grammar.local_note.as_ref(),
            Type::Label | Type::Atom(_) => None,
        };
        let is_made = match shape {
            Shape::Node(..) => true,
            Shape::Fresh(_) => binds,
            Shape::Variable { .. } | Shape::Literal(_) => false,
        };
        match (atom, self.input.eat(":")) {
            (Some(atom), true) if is_made || !self.is_template => {
                self.is_local &= self.is_template || self.depth == 0 || matches!(ty, Type::Local);
                Ok(Some(Box::new(self.term(Type::Atom(atom), false)?)))
            }
            (_, true) => Err(self.input.refuse(start, "this takes no note")),
            // The top of a template has the note of the node that it replaces.
            (Some(atom), false) if self.is_template && is_made && self.depth > 0 => {
                let message = format!("this needs its `{}`, after a colon", atom.name);
                Err(self.input.refuse(start, message))
            }
            (_, false) => Ok(None),
        }
    }

    fn node(&mut self, sort: usize) -> Parsed<Shape> {
        let start = self.input.mark();
        let bracketed = self.input.eat("(");
        let word = self.input.peek_word().trim_end_matches("...");
        let found = self.grammar.tag_of(word).filter(|&tag| self.grammar.form(tag).sort == sort);
        let Some(tag) = found else { return Err(self.unknown_form(Some(sort))) };
        self.input.skip(word.len());
        if self.depth == MAX_DEPTH {
            return Err(self
                .input
                .refuse(start, format!("a rule nests more than {MAX_DEPTH} deep")));
        }
        self.is_local &= self.is_template || self.depth == 0;
        self.depth += 1;
        let form = self.grammar.form(tag);
        let mut fields = Vec::new();
        for field in form.fields.iter().filter(|_| bracketed) {
            if !self.input.peek(")") {
                fields.push(self.field(field)?);
            }
        }
        self.depth -= 1;
        if bracketed && self.input.at_end() {
            return Err(self.input.refuse(start, "this has no closing `)`"));
        }
        if fields.len() < form.fields.len() || bracketed && !self.input.eat(")") {
            let (name, count) = (form.name, form.fields.len());
            let fields = if count == 1 { "field" } else { "fields" };
            let error = Diagnostic::error(format!("`{name}` has {count} {fields}"));
            let error = error.at(self.input.span_from(start), "");
            return Err(self
                .input
                .refuse_with(error.note(format!("it is `{}`", form.declaration))));
        }
        Ok(Shape::Node(tag, fields))
    }

    fn unknown_form(&mut self, sort: Option<usize>) -> ParseError {
        let (start, word) = (self.input.mark(), self.input.peek_word());
        self.input.skip(word.len());
        let message = match (sort, word.starts_with(char::is_alphabetic)) {
            (None, false) => return self.input.refuse(start, "a pattern starts with a form"),
            (Some(sort), false) => return self.input.expected(self.grammar.sorts[sort].name),
            (None, true) => format!("this stage has no form `{word}`"),
            (Some(sort), true) => {
                format!("`{}` has no form `{word}`", self.grammar.sorts[sort].name)
            }
        };
        let forms =
            self.grammar.all_forms().filter(|form| sort.is_none_or(|sort| form.sort == sort));
        let error = Diagnostic::error(message).at(self.input.span_from(start), "");
        self.input.refuse_with(error.suggest(word, forms.map(|form| form.name)))
    }

    fn field(&mut self, field: &'static FieldInfo) -> Parsed<Vec<Term>> {
        let (ty, binds) = (Type::of(&field.kind), matches!(field.kind, Kind::Binding));
        let single = |this: &Self| {
            let known = this.variables.iter().find(|known| known.name == this.input.peek_word());
            known.is_some_and(|known| known.arity == Arity::One)
        };
        Ok(match field.arity {
            Arity::Maybe if self.input.eat("_") => Vec::new(),
            Arity::Maybe if self.input.peek("?") && !single(self) => {
                vec![self.repeated(Arity::Maybe, ty, binds)?]
            }
            Arity::Many if self.input.peek("?") => vec![self.repeated(Arity::Many, ty, binds)?],
            Arity::One => vec![self.term(ty, binds)?],
            Arity::Maybe if !self.input.peek("[") => vec![self.term(ty, binds)?],
            Arity::Maybe | Arity::Many => self.list(field.arity, ty, binds)?,
        })
    }

    fn list(&mut self, arity: Arity, ty: Type, binds: bool) -> Parsed<Vec<Term>> {
        let (start, mut terms) = (self.input.mark(), Vec::new());
        self.input.expect("[")?;
        while self.input.expect("]").is_err() {
            terms.push(match self.next_repeats() {
                true => self.repeated(Arity::Many, ty, binds)?,
                false => self.term(ty, binds)?,
            });
            self.input.eat("...");
        }
        let repeats = terms.iter().filter(|term| term.repeats).count();
        if arity == Arity::Maybe && (repeats > 0 || terms.len() > 1) {
            return Err(self.input.refuse(start, "this field holds at most one element"));
        }
        if repeats > 1 && !self.is_template {
            return Err(self.input.refuse(start, "a list in a pattern can have only one `...`"));
        }
        Ok(terms)
    }

    /// Whether `...` follows the next element, which decides what its variables stand for.
    fn next_repeats(&mut self) -> bool {
        let (saved, mut depth) = (self.input.save(), 0usize);
        let repeats = loop {
            let word = self.input.peek_word();
            match self.input.skip_token() {
                Some('(' | '[') => depth += 1,
                Some(')' | ']') => depth = depth.saturating_sub(1),
                Some(_) => {}
                None => break false,
            }
            if depth == 0 && !self.input.eat(":") {
                break word.ends_with("...") || self.input.peek("...");
            }
        };
        self.input.restore(saved).is_ok() && repeats
    }

    fn repeated(&mut self, arity: Arity, ty: Type, binds: bool) -> Parsed<Term> {
        let start = self.input.mark();
        if self.repeating.replace((start, arity)).is_some() {
            self.input.skip_token();
            return Err(self
                .input
                .refuse(start, "a list cannot be matched within another's `...`"));
        }
        let term = self.term(ty, binds)?;
        self.repeating = None;
        let known = term.variables().into_iter().map(|index| &self.variables[index]);
        let mut groups = known.filter(|known| known.arity != Arity::One).map(|known| known.group);
        match groups.next() {
            None if self.is_template => {
                Err(self.input.refuse(start, "nothing in this stands for a list, to repeat it by"))
            }
            Some(first) if groups.any(|group| group != first) => {
                Err(self.input.refuse(start, "these lists may differ in length"))
            }
            group => {
                term.for_each(&mut |part| {
                    if let Shape::Fresh(index) = part.shape {
                        self.fresh[index].lists.extend(group);
                    }
                });
                Ok(Term { repeats: true, ..term })
            }
        }
    }

    fn variable(&mut self, ty: Type) -> Parsed<Shape> {
        let (start, name) = (self.input.mark(), self.input.peek_word().trim_end_matches("..."));
        self.input.skip(name.len());
        let (group, arity) = self.repeating.unwrap_or((0, Arity::One));
        let Some(index) = self.variables.iter().position(|known| known.name == name) else {
            if self.is_template {
                let error = Diagnostic::error(format!("the pattern has no variable `{name}`"));
                let error = error.at(self.input.span_from(start), "");
                let names = self.variables.iter().map(|known| known.name);
                return Err(self.input.refuse_with(error.suggest(name, names)));
            }
            self.variables.push(Variable { name, ty, arity, group, is_used: false });
            return Ok(Shape::Variable { index: self.variables.len() - 1, is_again: false });
        };
        let known = &mut self.variables[index];
        let is_node = matches!(ty, Type::Node(_));
        let problem = if known.ty.identity() != ty.identity() {
            let [has, wants] = [known.ty, ty].map(|ty| ty.name(self.grammar));
            format!("expected `{wants}`, but `{name}` matched `{has}`")
        } else if !self.is_template && (is_node || arity != Arity::One || known.arity != Arity::One)
        {
            format!("`{name}` is matched twice, and only single names and values can be compared")
        } else if known.arity == Arity::Many && arity != Arity::Many {
            format!("`{name}` stands for a list, so write `[{name}...]` where a list goes")
        } else if known.arity == Arity::Maybe && arity == Arity::One {
            format!("`{name}` may be absent; match `[{name}]` in one rule and `_` in another")
        } else {
            let is_spread = known.arity == Arity::One && arity != Arity::One;
            let is_again =
                !self.is_template || std::mem::replace(&mut known.is_used, true) || is_spread;
            self.is_local &= !(is_again && is_node);
            return Ok(Shape::Variable { index, is_again });
        };
        Err(self.input.refuse(start, problem))
    }

    fn fresh_name(&mut self, ty: Type, binds: bool) -> Parsed<Shape> {
        let at = self.input.mark();
        let spelling = self.input.name()?.into_owned();
        if !self.is_template {
            let message =
                format!("a pattern matches a name with a variable, such as `?{spelling}`");
            return Err(self.input.refuse(at, message));
        }
        self.is_local = false;
        let is_label = matches!(ty, Type::Label);
        let is_same = |known: &FreshName| known.spelling == spelling && known.is_label == is_label;
        let index = self.fresh.iter().position(is_same).unwrap_or_else(|| {
            self.fresh.push(FreshName { spelling, is_label, at, ..FreshName::default() });
            self.fresh.len() - 1
        });
        let name = &mut self.fresh[index];
        name.mentions += 1;
        name.is_bound |= binds;
        name.is_bound_in_list |= binds && self.repeating.is_some();
        Ok(Shape::Fresh(index))
    }
}
