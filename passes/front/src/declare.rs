//! Gives every definition its id and every module its table of names, before any is looked up.
//! That is why imports may form cycles, and no order of files or items matters.

use filo_ast::parsed::Def;
use filo_ast::{Binding, Declared, DefId, Meaning, Parsed};
use filo_ir::{Diagnostic, Item, Program, Span, Stage, Symbol};
use filo_pass::{Report, Translation, pass};
use rustc_hash::FxHashMap;

use crate::names::{Declaration, Found, Kind, Names, duplicate};

/// Lists what each top-level name of each module means.
#[pass(from = Parsed, to = Declared, scope = program, recovers)]
pub struct Declare;

impl Translation for Declare {
    fn translate(
        &self,
        program: Program<Parsed>,
        report: &mut Report<'_>,
    ) -> Result<Program<Declared>, Vec<Diagnostic>> {
        let errors = &mut report.diagnostics;
        let mut declarer =
            Declarer { names: Names::default(), first: FxHashMap::default(), errors };
        let (mut items, mut imports) = (Vec::with_capacity(program.items.len()), Vec::new());
        for item in program.items {
            match item.get(item.root()) {
                Def::ImportName(_) | Def::ImportModule(_) => imports.push(item),
                Def::InvalidItem => declarer.bind(&item, Meaning::Mistake),
                _ => items.push(declarer.define(item.recast())),
            }
        }
        imports.iter().for_each(|item| declarer.import(item));
        Ok(Program { context: declarer.names.bindings().into(), items })
    }
}

/// Modules have names of their own, so that a module `square` can offer a function `square`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Namespace {
    Definitions,
    Modules,
}

struct Declarer<'a> {
    names: Names,
    /// The first meaning that each name of each module was given, and where.
    first: FxHashMap<(Symbol, Symbol, Namespace), (Meaning, Span)>,
    errors: &'a mut Vec<Diagnostic>,
}

impl Declarer<'_> {
    fn define(&mut self, mut item: Item<Declared>) -> Item<Declared> {
        let id =
            DefId::new(item.module, item.name, self.names.meanings(item.module, item.name).len());
        self.names.declarations.insert(id, Declaration::of(&item));
        self.bind(&item, Meaning::Definition(id));
        item.name = id.0;
        item
    }

    fn import(&mut self, item: &Item<Parsed>) {
        let meanings = match item.get(item.root()) {
            Def::ImportName(owner) => {
                match self.names.member(
                    owner,
                    item.name,
                    item.module,
                    item.span(item.root()),
                    self.errors,
                ) {
                    Found::Definitions(found) => {
                        found.into_iter().map(Meaning::Definition).collect()
                    }
                    Found::Mistake | Found::Nothing => vec![Meaning::Mistake],
                }
            }
            Def::ImportModule(module) => vec![Meaning::Module(module)],
            _ => Vec::new(),
        };
        for meaning in meanings {
            if !self.names.meanings(item.module, item.name).contains(&meaning) {
                self.bind(item, meaning);
            }
        }
    }

    /// Gives the item's name a meaning in its module. A name that clashes means a mistake.
    fn bind(&mut self, item: &Item<impl Stage>, mut meaning: Meaning) {
        let (module, name, span) = (item.module, item.name, item.span(item.root()));
        let namespace = match meaning {
            Meaning::Definition(_) => Namespace::Definitions,
            Meaning::Module(_) => Namespace::Modules,
            Meaning::Mistake => return self.names.bind(Binding { module, name, meaning }),
        };
        let (first, first_span) =
            *self.first.entry((module, name, namespace)).or_insert((meaning, span));
        if first != meaning && !(self.is_function(first) && self.is_function(meaning)) {
            let error = duplicate(name, span.max(first_span), span.min(first_span));
            let error = error.note("only functions may share a name");
            if self.errors.last() != Some(&error) {
                self.errors.push(error);
            }
            meaning = Meaning::Mistake;
        }
        self.names.bind(Binding { module, name, meaning });
    }

    fn is_function(&self, meaning: Meaning) -> bool {
        self.names.declaration(meaning).is_some_and(|item| item.kind == Kind::Function)
    }
}
