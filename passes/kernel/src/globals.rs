//! Everything that a function's body is checked against: types, constants and signatures.
//!
//! A definition with a mistake is simply absent, and whatever mentions it has no type.

use filo_ast::resolved::{Def, Global, Named};
use filo_ast::{Code, DefId, Definitions, Mode, Resolved, Type};
use filo_ir::{Diagnostic, Item, Span};
use petgraph::graph::{DiGraph, NodeIndex};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::infer::Checker;

#[derive(Default)]
pub struct Globals {
    pub definitions: Definitions,
    /// What each type's name stands for, and the type of each constant.
    pub types: FxHashMap<DefId, Type>,
    pub signatures: FxHashMap<DefId, Signature>,
}

/// A function's signature. A type with a mistake is `None`.
pub struct Signature {
    pub params: Vec<(Mode, Option<Type>)>,
    pub result: Option<Type>,
    pub span: Span,
    /// Whether an earlier overload has the same parameters, so that no call can choose.
    pub is_duplicate: bool,
}

impl Globals {
    /// Defines every type and constant, each after those that it mentions.
    pub fn define(&mut self, items: &[Item<Resolved>], errors: &mut Vec<Diagnostic>) {
        let mut graph = DiGraph::<&Item<Resolved>, ()>::new();
        let nodes: FxHashMap<_, _> =
            items.iter().map(|item| (DefId(item.name), graph.add_node(item))).collect();
        for (index, item) in items.iter().enumerate() {
            let types = item.find::<Named>(item.root()).map(|(_, Named(id))| id);
            let constants = item.find::<Global>(item.root()).map(|(_, Global(id))| id);
            for &used in types.chain(constants).filter_map(|id| nodes.get(&id)) {
                graph.add_edge(NodeIndex::new(index), used, ());
            }
        }
        for mut group in petgraph::algo::kosaraju_scc(&graph) {
            match group[..] {
                [only] if !graph.contains_edge(only, only) => self.define_one(graph[only], errors),
                _ => {
                    group.sort();
                    errors.push(cycle(&group.iter().map(|&node| graph[node]).collect::<Vec<_>>()));
                }
            }
        }
    }

    fn define_one(&mut self, item: &Item<Resolved>, errors: &mut Vec<Diagnostic>) {
        let id = DefId(item.name);
        let mut checker = Checker::new(item, self, errors);
        let ty = match item.get(item.root()) {
            Def::Alias { target, .. } => checker.written_type(target),
            Def::Distinct { base, .. } => checker.written_type(base).map(|base| {
                self.definitions.add_distinct(id, base);
                Type::Named(id)
            }),
            Def::Struct { fields, .. } => {
                let fields = fields.iter().map(|&field| item.get(field));
                let fields: Vec<_> = fields
                    .map(|field| Some((field.name, checker.written_type(field.ty)?)))
                    .collect();
                fields.into_iter().collect::<Option<Vec<_>>>().and_then(|fields| {
                    let added = self.definitions.add_struct(id, &fields);
                    errors
                        .extend(added.err().map(|cause| too_large(cause, item.span(item.root()))));
                    added.ok().map(|()| Type::Named(id))
                })
            }
            Def::Const { ty, value, .. } => {
                let ty = checker.written_type(ty);
                if let Some((value, ty)) = checker.constant(value, ty).zip(ty) {
                    self.definitions.add_constant(id, ty, value);
                }
                ty
            }
            Def::Function { .. } => None,
        };
        self.types.extend(ty.map(|ty| (id, ty)));
    }

    /// Whether a type or a constant was defined in full.
    pub fn is_defined(&self, item: &Item<Resolved>) -> bool {
        match item.get(item.root()) {
            Def::Const { .. } => self.definitions.constant(DefId(item.name)).is_some(),
            _ => self.types.contains_key(&DefId(item.name)),
        }
    }

    /// Works out the signature of every function.
    pub fn declare(&mut self, functions: &[Item<Resolved>], errors: &mut Vec<Diagnostic>) {
        let signatures = functions.par_iter().map(|item| {
            let mut errors = Vec::new();
            (DefId(item.name), Checker::new(item, self, &mut errors).signature(), errors)
        });
        let signatures: Vec<_> = signatures.collect();
        let mut overloads = FxHashMap::default();
        for (id, mut signature, mut found) in signatures {
            errors.append(&mut found);
            let is_whole = signature.params.iter().all(|(_, ty)| ty.is_some());
            if let Some(first) = overloads
                .insert((id.path(), signature.params.clone()), signature.span)
                .filter(|_| is_whole)
            {
                let error = Code::Duplicate
                    .error(format!("`{}` is declared twice with the same parameters", id.name()));
                errors.push(
                    error
                        .at(signature.span, "declared again here")
                        .at(first, "first declared here"),
                );
                signature.is_duplicate = true;
            } else if id.path() == filo_ssa::MAIN && !signature.suits_main() {
                let error = Code::BadMain.error("`main` can have no parameters and no result");
                errors.push(error.at(signature.span, "").help("declare it as `fn main()`"));
            }
            self.signatures.insert(id, signature);
        }
    }
}

impl Signature {
    fn suits_main(&self) -> bool {
        self.params.is_empty() && self.result.is_none_or(|ty| ty == Type::Unit)
    }

    /// Whether a call can be matched against it.
    pub fn is_sound(&self) -> bool {
        !self.is_duplicate && self.params.iter().all(|(_, ty)| ty.is_some())
    }

    /// The function as `name(inout T, U)`.
    pub fn describe(&self, id: DefId) -> String {
        let params = self.params.iter().map(|&(mode, ty)| {
            let mode = if mode == Mode::Inout { "inout " } else { "" };
            format!("{mode}{}", ty.map_or("_".to_owned(), |ty| ty.to_string()))
        });
        format!("{id}({})", params.collect::<Vec<_>>().join(", "))
    }
}

pub fn too_large(cause: filo_ast::LayoutError, span: Span) -> Diagnostic {
    Code::TooLarge.error("this type is too large").at(span, "").note(cause.to_string())
}

/// The error for definitions that need each other.
fn cycle(members: &[&Item<Resolved>]) -> Diagnostic {
    const SHOWN: usize = 8;
    let any = |is: fn(Def) -> bool| members.iter().any(|item| is(item.get(item.root())));
    let name = DefId(members[0].name);
    let error = if any(|def| matches!(def, Def::Struct { .. } | Def::Distinct { .. }))
        && !any(|def| matches!(def, Def::Const { .. }))
    {
        Code::InfiniteSize.error(format!("`{name}` contains itself, so its size would be infinite"))
    } else {
        Code::Cycle.error(format!("`{name}` is defined in terms of itself"))
    };
    let labels = std::iter::once("").chain(std::iter::repeat("through this")).take(SHOWN);
    members
        .iter()
        .zip(labels)
        .fold(error, |error, (item, label)| error.at(item.span(item.root()), label))
}
