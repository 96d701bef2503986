//! Parsing a program by its grammar.

use std::borrow::Cow;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use super::metadata::{self, FileTable};
use super::{MAX_NESTING, ParseError, Parsed, Parser};
use crate::grammar::{Arity, FieldInfo, FormInfo, Grammar, Kind, Piece, SortInfo, Tag};
use crate::names::Names;
use crate::tree::{NodeKey, Tree};
use crate::{
    Atom, Diagnostic, Item, Name, Program, SourceFile, SourceMap, Stage, Symbol, Word, deep,
};

pub(crate) fn parse_program<S: Stage>(
    file: &SourceFile,
    start: usize,
    sources: &SourceMap,
) -> Result<Program<S>, Diagnostic> {
    let mut input = Parser::new(file, start);
    program(&mut input, file, sources).map_err(|error| input.explain(error))
}

fn program<S: Stage>(
    input: &mut Parser<'_>,
    file: &SourceFile,
    sources: &SourceMap,
) -> Parsed<Program<S>> {
    let files = FileTable::read(input, sources)?;
    let context =
        if input.eat("context") { S::Context::parse(input)? } else { S::Context::default() };
    let mut items = Vec::new();
    let mut module = Symbol::default();
    while !input.at_end() {
        if input.eat("module") {
            module = Symbol::parse(input)?;
            continue;
        }
        let start = input.mark();
        input.expect("@")?;
        let name = Symbol::parse(input)?;
        let mut tree = Parsing::tree(input, S::grammar())?;
        let checksum = metadata::checksum(&file.text()[start..input.offset()]);
        files.read_item(input, &mut tree, S::grammar(), checksum)?;
        items.push(Item::from_tree(name, module, tree));
    }
    Ok(Program { context: Arc::new(context), items })
}

type Words = SmallVec<[Word; 4]>;

struct Parsing<'a, 'text> {
    input: &'a mut Parser<'text>,
    grammar: &'static Grammar,
    tree: Tree,
    locals: FxHashMap<Cow<'text, str>, usize>,
    labels: FxHashMap<Cow<'text, str>, usize>,
    depth: usize,
}

impl<'a, 'text> Parsing<'a, 'text> {
    fn tree(input: &'a mut Parser<'text>, grammar: &'static Grammar) -> Parsed<Tree> {
        let (locals, labels) = Default::default();
        let mut parsing = Self { input, grammar, tree: Tree::default(), locals, labels, depth: 0 };
        let root = parsing.node(0)?;
        Ok(Tree { root, settled_size: parsing.tree.store.words.len(), ..parsing.tree })
    }

    fn attempt<T>(
        &mut self,
        alternative: impl FnOnce(&mut Self) -> Parsed<T>,
    ) -> Parsed<Option<T>> {
        let saved = self.input.save();
        alternative(self).map(Some).or_else(|_| self.input.restore(saved).map(|()| None))
    }

    fn node(&mut self, sort: usize) -> Parsed<NodeKey> {
        let (start, sort) = (self.input.mark(), &self.grammar.sorts[sort]);
        if self.depth == MAX_NESTING {
            return Err(self
                .input
                .refuse(start, format!("nodes nest more than {MAX_NESTING} deep")));
        }
        self.depth += 1;
        let parsed = deep(|| self.form(sort));
        self.depth -= 1;
        let (tag, elements) = parsed?;
        let fields = self.grammar.form(tag).fields.iter().zip(&elements);
        let fields: Words = fields
            .map(
                |(field, words)| {
                    if field.arity == Arity::One { words[0] } else { self.tree.store.list(words) }
                },
            )
            .collect();
        let key = self.tree.insert(self.grammar, tag, &fields, self.input.span_from(start));
        if let Some(atom) = &sort.note {
            self.input.expect(":")?;
            let note = (atom.parse)(self.input, &mut self.tree.store)?;
            self.tree.set_note(key, note);
        }
        Ok(key)
    }

    /// Reads a node's form, and the elements of each of its fields.
    fn form(&mut self, sort: &'static SortInfo) -> Parsed<(Tag, Vec<Words>)> {
        let grammar = self.grammar;
        let forms = || sort.forms.iter().map(|&tag| (tag, grammar.form(tag)));
        let saved = self.input.save();
        let bracketed = self.input.eat("(");
        let word = self.input.peek_word();
        let is_next = |form: &FormInfo| {
            form.syntax.is_none() && form.name == word && form.fields.is_empty() != bracketed
        };
        if let Some((tag, form)) = forms().find(|(_, form)| is_next(form)) {
            self.input.eat(word);
            let fields =
                form.fields.iter().map(|field| self.field(field)).collect::<Parsed<_>>()?;
            if bracketed {
                self.input.expect(")")?;
            }
            return Ok((tag, fields));
        }
        if bracketed && forms().all(|(_, form)| form.syntax.is_none()) {
            return Err(self.unknown_form(sort, word));
        }
        self.input.restore(saved)?;
        for (tag, form) in forms() {
            let Some(pieces) = form.syntax else { continue };
            let mut fields = vec![Words::new(); form.fields.len()];
            if self.attempt(|this| this.pieces(form, pieces, &mut fields))?.is_some() {
                return Ok((tag, fields));
            }
        }
        Err(self.input.expected(sort.name))
    }

    fn unknown_form(&mut self, sort: &SortInfo, word: &str) -> ParseError {
        let start = self.input.mark();
        self.input.eat(word);
        let error =
            Diagnostic::error(format!("this stage has no form `({word} …)` of `{}`", sort.name));
        let names = sort.forms.iter().map(|&tag| self.grammar.form(tag).name);
        self.input.refuse_with(error.at(self.input.span_from(start), "").suggest(word, names))
    }

    fn field(&mut self, field: &FieldInfo) -> Parsed<Words> {
        match field.arity {
            Arity::Maybe if self.input.eat("_") => Ok(Words::new()),
            Arity::One | Arity::Maybe => Ok(smallvec![self.element(&field.kind)?]),
            Arity::Many => {
                self.input.expect("[")?;
                let mut words = Words::new();
                while self.input.expect("]").is_err() {
                    words.push(self.element(&field.kind)?);
                }
                Ok(words)
            }
        }
    }

    fn pieces(&mut self, form: &FormInfo, pieces: &[Piece], fields: &mut [Words]) -> Parsed<()> {
        for piece in pieces {
            match *piece {
                Piece::Token(token) => self.input.expect(token)?,
                Piece::Space | Piece::Line(_) => {}
                Piece::Group(_, [Piece::Space, ..]) if !self.input.on_same_line() => {}
                Piece::Group(index, pieces) => {
                    let present = self.attempt(|this| this.pieces(form, pieces, fields))?;
                    if present.is_none() {
                        fields[index].clear();
                    }
                }
                Piece::Field(index, separator) => {
                    fields[index] = self.separated(&form.fields[index], separator)?
                }
                Piece::Lines(index, _) => {
                    fields[index] = self.separated(&form.fields[index], "")?
                }
            }
        }
        Ok(())
    }

    fn separated(&mut self, field: &FieldInfo, separator: &'static str) -> Parsed<Words> {
        let mut words = Words::new();
        if field.arity != Arity::Many {
            words.push(self.element(&field.kind)?);
            return Ok(words);
        }
        while let Some(word) = self.attempt(|this| this.element(&field.kind))? {
            words.push(word);
            while !separator.is_empty() {
                if !self.input.eat(separator) {
                    return Ok(words);
                }
                words.push(self.element(&field.kind)?);
            }
        }
        Ok(words)
    }

    fn element(&mut self, kind: &Kind) -> Parsed<Word> {
        match kind {
            Kind::Node(sort) => Ok(self.node(*sort)?.to_word()),
            Kind::Atom(atom) => (atom.parse)(self.input, &mut self.tree.store),
            Kind::Label => {
                self.input.expect(".")?;
                Ok(intern(self.input.name()?, &mut self.labels, &mut self.tree.labels))
            }
            Kind::Use => Ok(intern(self.input.name()?, &mut self.locals, &mut self.tree.locals)),
            Kind::Binding => self.binding(),
        }
    }

    fn binding(&mut self) -> Parsed<Word> {
        let start = self.input.mark();
        let name = self.input.name()?;
        let Some(atom) = &self.grammar.local_note else {
            return Ok(intern(name, &mut self.locals, &mut self.tree.locals));
        };
        self.input.expect(":")?;
        let note = (atom.parse)(self.input, &mut self.tree.store)?;
        let local = intern(name, &mut self.locals, &mut self.tree.locals);
        let entry = &mut self.tree.locals.entries[local as usize];
        let store = &self.tree.store;
        if !(atom.equal)((*entry.note.get_or_insert(note), store), (note, store)) {
            let message = format!(
                "`{}` was given a different {} before",
                entry.name,
                atom.name.to_lowercase()
            );
            return Err(self.input.refuse(start, message));
        }
        Ok(local)
    }
}

/// Reserves nothing, as an alternative that fails may have read a keyword as a name.
fn intern<'text>(
    text: Cow<'text, str>,
    known: &mut FxHashMap<Cow<'text, str>, usize>,
    names: &mut Names,
) -> Word {
    *known.entry(text).or_insert_with_key(|text| names.push(Name::parse(text))) as Word
}
