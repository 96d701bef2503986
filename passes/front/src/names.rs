//! The top-level names of every module, and the rules of privacy.

use filo_ast::declared::Def;
use filo_ast::{Access, Binding, Code, Declared, DefId, Meaning, Scopes};
use filo_ir::{Diagnostic, Item, List, Span, Symbol};
use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

/// How many names a misspelt one is compared with, which keeps many mistakes from taking long.
pub const MAX_SUGGESTIONS: usize = 1000;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Function,
    Constant,
    Type,
}

impl Kind {
    pub fn noun(self) -> &'static str {
        match self {
            Self::Function => "function",
            Self::Constant => "constant",
            Self::Type => "type",
        }
    }
}

#[derive(Clone, Copy)]
pub struct Declaration {
    pub kind: Kind,
    pub access: Access,
    pub module: Symbol,
    pub span: Span,
}

impl Declaration {
    pub fn of(item: &Item<Declared>) -> Self {
        let (kind, access) = match item.get(item.root()) {
            Def::Function { access, .. } => (Kind::Function, access),
            Def::Const { access, .. } => (Kind::Constant, access),
            Def::Struct { access, .. }
            | Def::Distinct { access, .. }
            | Def::Alias { access, .. } => (Kind::Type, access),
        };
        Self { kind, access, module: item.module, span: item.span(item.root()) }
    }
}

/// What a name was found to mean.
pub enum Found {
    /// One definition, or several functions.
    Definitions(List<DefId>),
    /// Something whose mistake has been reported.
    Mistake,
    Nothing,
}

type Scope = IndexMap<Symbol, List<Meaning>, FxBuildHasher>;

#[derive(Default)]
pub struct Names {
    scopes: IndexMap<Symbol, Scope, FxBuildHasher>,
    pub declarations: FxHashMap<DefId, Declaration>,
}

impl Names {
    pub fn bind(&mut self, Binding { module, name, meaning }: Binding) {
        self.scopes.entry(module).or_default().entry(name).or_default().push(meaning);
    }

    pub fn bindings(&self) -> Scopes {
        let names = self
            .scopes
            .iter()
            .flat_map(|(&module, scope)| scope.iter().map(move |name| (module, name)));
        let bindings = names.flat_map(|(module, (&name, meanings))| {
            meanings.iter().map(move |&meaning| Binding { module, name, meaning })
        });
        bindings.collect()
    }

    pub fn meanings(&self, module: Symbol, name: Symbol) -> &[Meaning] {
        self.scopes.get(&module).and_then(|scope| scope.get(&name)).map_or(&[], |meanings| meanings)
    }

    pub fn declaration(&self, meaning: Meaning) -> Option<&Declaration> {
        if let Meaning::Definition(id) = meaning { self.declarations.get(&id) } else { None }
    }

    /// The definitions that `name` means inside `module`.
    pub fn find(&self, module: Symbol, name: Symbol) -> Found {
        let mut definitions = List::new();
        for meaning in self.meanings(module, name) {
            match meaning {
                Meaning::Definition(id) if self.declarations.contains_key(id) => {
                    definitions.push(*id)
                }
                Meaning::Definition(_) | Meaning::Mistake => return Found::Mistake,
                Meaning::Module(_) => {}
            }
        }
        if definitions.is_empty() { Found::Nothing } else { Found::Definitions(definitions) }
    }

    /// The definitions of `name` in `owner` that `user` may see. Imports are not passed on.
    pub fn member(
        &self,
        owner: Symbol,
        name: Symbol,
        user: Symbol,
        span: Span,
        errors: &mut Vec<Diagnostic>,
    ) -> Found {
        let mut found = match self.find(owner, name) {
            Found::Definitions(found) => found,
            Found::Mistake => return Found::Mistake,
            Found::Nothing => List::new(),
        };
        found.retain(|id| self.declarations[id].module == owner);
        let Some(first) = found.first().map(|id| self.declarations[id]) else {
            let module =
                if owner.is_empty() { "the root module".into() } else { format!("`{owner}`") };
            let error = Code::UnknownName.error(format!("{module} has no item named `{name}`"));
            let public =
                self.visible(owner, |item| item.module == owner && item.access == Access::Public);
            errors.push(error.at(span, "not found").suggest(&name, public));
            return Found::Mistake;
        };
        found.retain(|id| owner == user || self.declarations[id].access == Access::Public);
        if found.is_empty() {
            let error =
                Code::Private.error(format!("the {} `{name}` is private", first.kind.noun()));
            errors.push(error.at(span, "used here").at(first.span, "declared here without `pub`"));
            return Found::Mistake;
        }
        Found::Definitions(found)
    }

    /// Names that `module` sees, for a suggestion.
    pub fn visible(
        &self,
        module: Symbol,
        wanted: impl Fn(&Declaration) -> bool,
    ) -> impl Iterator<Item = &'static str> {
        let is_wanted = move |&meaning: &Meaning| self.declaration(meaning).is_some_and(&wanted);
        let names = self.scopes.get(&module).into_iter().flatten().take(MAX_SUGGESTIONS);
        names
            .filter(move |(_, meanings)| meanings.iter().any(&is_wanted))
            .map(|(name, _)| name.as_str())
    }

    /// A module other than the root that offers `name`.
    pub fn exporter(&self, name: Symbol) -> Option<Symbol> {
        self.scopes.keys().copied().take(MAX_SUGGESTIONS).find(|&module| {
            let item = self.declarations.get(&DefId::new(module, name, 0));
            !module.is_empty() && item.is_some_and(|item| item.access == Access::Public)
        })
    }
}

pub fn duplicate(name: Symbol, again: Span, first: Span) -> Diagnostic {
    let error = Code::Duplicate.error(format!("`{name}` is declared twice"));
    error.at(again, "declared again here").at(first, "first declared here")
}
