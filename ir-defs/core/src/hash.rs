//! Content hashes.

use std::hash::{Hash, Hasher};

use xxhash_rust::xxh3::Xxh3Default;

use crate::grammar::Kind;
use crate::{Item, Stage};

impl<S: Stage> Item<S> {
    /// A hash of what the item says. It ignores slot numbers, spans, unreachable nodes and the
    /// spelling of locals and labels.
    pub fn content_hash(&self) -> u128 {
        let (tree, grammar) = (&*self.tree, S::grammar());
        let mut hasher = Xxh3Default::new();
        let mut locals = Numbering::new(tree.locals.entries.len());
        let mut labels = Numbering::new(tree.labels.entries.len());
        (self.name, self.module).hash(&mut hasher);
        for key in tree.preorder(grammar, tree.root) {
            let tag = tree.nodes[key].tag;
            hasher.write_u16(tag);
            if let (Some(note), Some(atom)) =
                (tree.note(key), &grammar.sorts[grammar.form(tag).sort].note)
            {
                (atom.hash)(note, &tree.store, &mut hasher);
            }
            for (field, words) in tree.fields(grammar, key) {
                hasher.write_u32(words.len() as u32);
                for &word in words {
                    match &field.kind {
                        Kind::Node(_) => {}
                        Kind::Atom(atom) => (atom.hash)(word, &tree.store, &mut hasher),
                        Kind::Label => hasher.write_u32(labels.of(word as usize)),
                        Kind::Use => hasher.write_u32(locals.of(word as usize)),
                        Kind::Binding => {
                            hasher.write_u32(locals.of(word as usize));
                            let note = tree.locals.entries[word as usize].note;
                            if let (Some(note), Some(atom)) = (note, &grammar.local_note) {
                                (atom.hash)(note, &tree.store, &mut hasher);
                            }
                        }
                    }
                }
            }
        }
        hasher.digest128()
    }
}

/// Numbers names from 1 in the order that they are met.
struct Numbering {
    numbers: Vec<u32>,
    met: u32,
}

impl Numbering {
    fn new(names: usize) -> Self {
        Self { numbers: vec![0; names], met: 0 }
    }

    fn of(&mut self, name: usize) -> u32 {
        if self.numbers[name] == 0 {
            self.met += 1;
            self.numbers[name] = self.met;
        }
        self.numbers[name]
    }
}
