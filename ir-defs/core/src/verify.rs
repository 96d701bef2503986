//! The structural verifier: what every item must satisfy, whatever its stage means.

use rustc_hash::FxHashMap;
use slotmap::SecondaryMap;

use crate::grammar::{Grammar, Kind};
use crate::names::Names;
use crate::tree::{NodeKey, Tree};
use crate::{Diagnostic, Item, Name, Span, Stage};

impl<S: Stage> Item<S> {
    /// Checks that the item is a tree of its stage's forms, that notes are in place, that no two
    /// names are spelt alike, and that every local that is used is bound somewhere.
    pub fn verify(&self) -> Result<(), Diagnostic> {
        check(&self.tree, S::grammar()).map_err(|(span, problem)| {
            Diagnostic::error(format!(
                "malformed {} in `@{}`: {problem}",
                S::info().name,
                self.name
            ))
            .at(span, "")
        })
    }
}

fn check(tree: &Tree, grammar: &Grammar) -> Result<(), (Span, String)> {
    let mut seen = SecondaryMap::with_capacity(tree.nodes.len());
    let mut locals = Spellings::new(&tree.locals);
    let mut labels = Spellings::new(&tree.labels);
    let mut bound = vec![false; tree.locals.entries.len()];
    let mut uses = Vec::new();
    let mut stack = vec![(tree.root, 0, Span::NONE)];
    while let Some((key, sort, parent)) = stack.pop() {
        let node = tree.nodes.get(key).ok_or((parent, "a node is missing".to_owned()))?;
        let fail = |problem: String| (node.span, problem);
        let sort_name = grammar.sorts[sort].name;
        let form = grammar.forms[node.tag as usize].as_ref().filter(|form| form.sort == sort);
        let form = form.ok_or_else(|| fail(format!("a node is no `{sort_name}` of this stage")))?;
        if seen.insert(key, ()).is_some() {
            return Err(fail(format!("a `{}` has two parents; `copy` it instead", form.name)));
        }
        if let (Some(note), None) = (&grammar.sorts[sort].note, node.note) {
            return Err(fail(format!("a `{}` has no `{}` note", form.name, note.name)));
        }
        for (field, words) in tree.fields(grammar, key).rev() {
            for &word in words.iter().rev() {
                let index = word as usize;
                match field.kind {
                    Kind::Node(sort) => stack.push((NodeKey::from_word(word), sort, node.span)),
                    Kind::Label => _ = labels.meet(index).map_err(fail)?,
                    Kind::Use => uses.push((index, locals.meet(index).map_err(fail)?, node.span)),
                    Kind::Binding => {
                        let name = locals.meet(index).map_err(fail)?;
                        if let (Some(note), None) =
                            (&grammar.local_note, tree.locals.entries[index].note)
                        {
                            return Err(fail(format!("`{name}` has no `{}` note", note.name)));
                        }
                        bound[index] = true;
                    }
                    Kind::Atom(_) => {}
                }
            }
        }
    }
    // A grammar that marks no binding says nothing about scope.
    let binds = grammar
        .all_forms()
        .flat_map(|form| form.fields)
        .any(|field| matches!(field.kind, Kind::Binding));
    match uses.iter().find(|(local, ..)| binds && !bound[*local]) {
        Some((_, name, span)) => Err((*span, format!("`{name}` is never defined"))),
        None => Ok(()),
    }
}

struct Spellings<'a> {
    names: &'a Names,
    met: Vec<bool>,
    owners: FxHashMap<Name, usize>,
}

impl<'a> Spellings<'a> {
    fn new(names: &'a Names) -> Self {
        Self { names, met: vec![false; names.entries.len()], owners: FxHashMap::default() }
    }

    fn meet(&mut self, index: usize) -> Result<Name, String> {
        let name = self.names.entries.get(index).ok_or("a name belongs to another item")?.name;
        if !std::mem::replace(&mut self.met[index], true)
            && self.owners.insert(name, index).is_some()
        {
            return Err(format!("two different names are spelt `{name}`"));
        }
        Ok(name)
    }
}
