//! Printing a program by its grammar.

use super::metadata::{self, FileTable};
use super::{PrintOptions, Printer, is_plain};
use crate::grammar::{Arity, FormInfo, Grammar, Kind, Piece};
use crate::tree::{NodeKey, Tree};
use crate::{Atom, Id, Item, Name, Program, Sort, Stage, Symbol, Word, deep};

pub(crate) fn print_program<S: Stage>(
    program: &Program<S>,
    text: &mut String,
    options: &PrintOptions<'_>,
) {
    let mut out = Printer::appending(std::mem::take(text));
    let items =
        || program.items.iter().filter(|item| options.only.is_none_or(|name| item.name == name));
    let files = options.sources.map(|sources| FileTable::write(items(), sources, &mut out));
    if *program.context != S::Context::default() {
        out.new_line(0);
        out.text("context ");
        program.context.print(&mut out);
        out.new_line(0);
    }
    let mut module = Symbol::default();
    for item in items() {
        out.new_line(0);
        if std::mem::replace(&mut module, item.module) != item.module {
            out.text("module ");
            out.name(&module);
            out.new_line(0);
            out.new_line(0);
        }
        let start = out.written().len();
        out.text("@");
        out.name(&item.name);
        let printing = Printing { tree: &item.tree, grammar: S::grammar() };
        let syntax = printing.form(item.tree.root).syntax;
        out.text(if matches!(syntax, Some([Piece::Token("("), ..])) { "" } else { " " });
        printing.node(item.tree.root, &mut out);
        let checksum = files.as_ref().map(|_| metadata::checksum(&out.written()[start..]));
        out.new_line(0);
        if let Some((files, checksum)) = files.as_ref().zip(checksum) {
            files.write_item(&item.tree, S::grammar(), checksum, &mut out);
        }
    }
    *text = out.finish();
}

impl<S: Stage> Item<S> {
    /// The text form of one node, for a message.
    pub fn show(&self, id: Id<impl Sort<Stage = S>>) -> String {
        let mut out = Printer::default();
        Printing { tree: &self.tree, grammar: S::grammar() }.node(id.key(), &mut out);
        out.finish()
    }
}

pub(super) fn print_name(name: Name, out: &mut Printer) {
    if is_plain(&name.base) { out.display(name) } else { out.name(&name.to_string()) }
}

struct Printing<'a> {
    tree: &'a Tree,
    grammar: &'a Grammar,
}

impl Printing<'_> {
    fn form(&self, key: NodeKey) -> &FormInfo {
        self.grammar.form(self.tree.nodes[key].tag)
    }

    fn node(&self, key: NodeKey, out: &mut Printer) {
        let form = self.form(key);
        match form.syntax {
            Some(pieces) => deep(|| self.pieces(key, pieces, out)),
            None if form.fields.is_empty() => out.text(form.name),
            None => {
                let leaves =
                    form.fields.iter().take_while(|field| !matches!(field.kind, Kind::Node(_)));
                out.group(["(", ")"], 1 + leaves.count(), 1 + form.fields.len(), |out, part| {
                    match part {
                        0 => out.text(form.name),
                        _ => self.field(key, part - 1, out),
                    }
                });
            }
        }
        if let (Some(note), Some(atom)) = (self.tree.note(key), &self.grammar.sorts[form.sort].note)
        {
            out.text(":");
            (atom.print)(note, &self.tree.store, out);
        }
    }

    fn elements(&self, key: NodeKey, index: usize) -> (&Kind, &[Word]) {
        let field = &self.form(key).fields[index];
        (&field.kind, &self.tree.store.words[self.tree.slots(&self.tree.nodes[key], index, field)])
    }

    fn field(&self, key: NodeKey, index: usize, out: &mut Printer) {
        let (kind, words) = self.elements(key, index);
        match (self.form(key).fields[index].arity, words) {
            (Arity::Many, _) => out.group(["[", "]"], 0, words.len(), |out, at| {
                self.element(kind, words[at], ":", out)
            }),
            (_, [word, ..]) => self.element(kind, *word, ":", out),
            (_, []) => out.text("_"),
        }
    }

    fn pieces(&self, key: NodeKey, pieces: &[Piece], out: &mut Printer) {
        for piece in pieces {
            if out.has_overflowed() {
                return;
            }
            match *piece {
                Piece::Token(token) => out.text(token),
                Piece::Space => out.text(" "),
                Piece::Line(indent) => out.new_line(indent),
                Piece::Group(index, _) if self.elements(key, index).1.is_empty() => {}
                Piece::Group(_, pieces) => self.pieces(key, pieces, out),
                Piece::Field(index, separator) => {
                    let (kind, words) = self.elements(key, index);
                    for (at, &word) in words.iter().enumerate() {
                        if at > 0 {
                            out.text(separator);
                            out.text(" ");
                        }
                        self.element(kind, word, ": ", out);
                    }
                }
                Piece::Lines(index, indent) => {
                    let (kind, words) = self.elements(key, index);
                    words.iter().for_each(|&word| {
                        out.on_new_line(indent, |out| self.element(kind, word, ": ", out))
                    });
                }
            }
        }
    }

    fn element(&self, kind: &Kind, word: Word, colon: &str, out: &mut Printer) {
        match kind {
            Kind::Node(_) => self.node(NodeKey::from_word(word), out),
            Kind::Atom(atom) => (atom.print)(word, &self.tree.store, out),
            Kind::Label => {
                out.text(".");
                print_name(self.tree.labels.entries[word as usize].name, out);
            }
            Kind::Use | Kind::Binding => {
                let local = &self.tree.locals.entries[word as usize];
                print_name(local.name, out);
                if let (Kind::Binding, Some(note), Some(atom)) =
                    (kind, local.note, &self.grammar.local_note)
                {
                    out.text(colon);
                    (atom.print)(note, &self.tree.store, out);
                }
            }
        }
    }
}
