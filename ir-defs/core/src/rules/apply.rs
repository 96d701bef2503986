//! Matching a pattern, and filling in its template.

use std::ops::Range;

use smallvec::{SmallVec, smallvec};

use super::{Fresh, Rule, Rules, Shape, Term};
use crate::grammar::{Arity, FormSet, Kind, Tag};
use crate::tree::{Node, NodeKey, Tree};
use crate::{AnyItem, AtomInfo, Mark, Span, Word, deep};

/// How many times as large as it was rules may make an item, besides once for each template node.
const GROWTH: usize = 16;

// What rules may use besides, so that a small item has room too.
const SPARE_NODES: usize = 100_000;
const SPARE_WORDS: usize = 1 << 22;
const SPARE_LEVELS: usize = 10_000;

/// Rules that were still growing an item when they reached their limit.
#[derive(Debug)]
pub struct Runaway<'a> {
    /// The pattern of the last rule to match.
    pub pattern: &'a str,
}

/// What a variable matched.
#[derive(Clone)]
enum Bound {
    One(Word),
    /// A run of an existing list, which a template can reuse in constant time.
    Run(Range<usize>),
    Gathered(Vec<Word>),
}

type Bindings = SmallVec<[Bound; 6]>;

impl Rules {
    /// Applies the first rule that matches a node, and then the rules again to what that builds.
    /// How far they may grow the item depends on its size at the `start` of the walk.
    pub fn apply(
        &self,
        item: &mut AnyItem,
        key: NodeKey,
        start: Mark,
    ) -> Result<NodeKey, Runaway<'_>> {
        let Some(found) = self.find(&item.tree, key) else { return Ok(key) };
        let (span, tree) = (item.cursor, item.tree_mut());
        let (words, locals) = (tree.store.words.len(), tree.locals.entries.len());
        // Rules that fuse copy nothing, and must not answer for what their neighbours have added.
        let nodes = if self.is_local { tree.nodes.len() } else { start.0 };
        let growth = GROWTH + self.built.len();
        let mut filling = Filling {
            rules: self,
            tree,
            span,
            max_nodes: growth * nodes + SPARE_NODES,
            max_words: growth * words + SPARE_WORDS,
            levels: nodes + SPARE_LEVELS,
        };
        filling.replace(key, found).inspect_err(|_| {
            // Nothing refers to what was built, and a runaway in each of many items would add up.
            tree.locals.entries.truncate(locals);
            tree.store.words.truncate(words);
            tree.store.words.shrink_to_fit();
        })
    }

    fn find(&self, tree: &Tree, key: NodeKey) -> Option<(&Rule, Bindings)> {
        let tag = tree.nodes[key].tag;
        self.rules.iter().filter(|rule| rule.head == tag).find_map(|rule| {
            let bound = smallvec![Bound::One(0); rule.variables];
            let mut matching = Matching { rules: self, tree, bound };
            let kind = Kind::Node(self.grammar.form(tag).sort);
            matching.element(&rule.pattern, &kind, key.to_word()).then_some((rule, matching.bound))
        })
    }

    /// The type of the note on elements of this kind, which must have one.
    fn note_type(&self, kind: &Kind) -> &'static AtomInfo {
        let note = match kind {
            Kind::Node(sort) => &self.grammar.sorts[*sort].note,
            _ => &self.grammar.local_note,
        };
        note.as_ref().expect("a rule has a note only where the grammar does")
    }
}

struct Matching<'a> {
    rules: &'a Rules,
    tree: &'a Tree,
    bound: Bindings,
}

impl Matching<'_> {
    fn element(&mut self, term: &Term, kind: &Kind, word: Word) -> bool {
        let (tree, key) = (self.tree, NodeKey::from_word(word));
        let matches = match (&term.shape, kind) {
            (Shape::Node(tag, fields), _) => {
                let node = &tree.nodes[key];
                let infos = self.rules.grammar.form(*tag).fields.iter().enumerate();
                node.tag == *tag
                    && infos.zip(fields).all(|((index, field), terms)| {
                        self.field(terms, &field.kind, tree.slots(node, index, field))
                    })
            }
            (_, Kind::Atom(atom)) => self.leaf(term, Some(atom), word),
            _ => self.leaf(term, None, word),
        };
        matches
            && term.note.as_ref().is_none_or(|note| {
                let value = match kind {
                    Kind::Node(_) => tree.note(key),
                    _ => tree.locals.entries[word as usize].note,
                };
                value.is_some_and(|value| self.leaf(note, Some(self.rules.note_type(kind)), value))
            })
    }

    fn leaf(&mut self, term: &Term, atom: Option<&AtomInfo>, word: Word) -> bool {
        let store = &self.tree.store;
        let (other, others_store) = match term.shape {
            Shape::Variable { index, is_again } => match self.bound[index] {
                Bound::One(earlier) if is_again => (earlier, store),
                _ => {
                    self.bound[index] = Bound::One(word);
                    return true;
                }
            },
            Shape::Literal(literal) => (literal, &self.rules.literals),
            Shape::Fresh(_) | Shape::Node(..) => unreachable!("neither is a leaf of a pattern"),
        };
        atom.map_or(word == other, |atom| (atom.equal)((word, store), (other, others_store)))
    }

    fn field(&mut self, terms: &[Term], kind: &Kind, mut slots: Range<usize>) -> bool {
        let fixed = terms.iter().filter(|term| !term.repeats).count();
        let Some(spare) = slots.len().checked_sub(fixed) else { return false };
        (spare == 0 || fixed < terms.len())
            && terms.iter().all(|term| {
                let run = slots.start..slots.start + if term.repeats { spare } else { 1 };
                slots.start = run.end;
                match term.repeats {
                    true => self.run(term, kind, run),
                    false => self.element(term, kind, self.tree.store.words[run.start]),
                }
            })
    }

    fn run(&mut self, term: &Term, kind: &Kind, run: Range<usize>) -> bool {
        if let (Shape::Variable { index, .. }, None) = (&term.shape, &term.note) {
            self.bound[*index] = Bound::Run(run);
            return true;
        }
        let mut columns: Vec<_> = term.variables().into_iter().map(|at| (at, Vec::new())).collect();
        for slot in run {
            if !self.element(term, kind, self.tree.store.words[slot]) {
                return false;
            }
            for (index, words) in &mut columns {
                words.push(self.bound[*index].word(self.tree, 0));
            }
        }
        columns.into_iter().for_each(|(index, words)| self.bound[index] = Bound::Gathered(words));
        true
    }
}

impl Bound {
    /// Its value in this round of a `...`.
    fn word(&self, tree: &Tree, round: usize) -> Word {
        match self {
            Self::One(word) => *word,
            Self::Run(run) => tree.store.words[run.start + round],
            Self::Gathered(words) => words[round],
        }
    }

    fn rounds(&self) -> Option<usize> {
        match self {
            Self::One(_) => None,
            Self::Run(run) => Some(run.len()),
            Self::Gathered(words) => Some(words.len()),
        }
    }
}

/// One use of a rule.
struct Use<'a> {
    rule: &'a Rule,
    matched: Node,
    bound: Bindings,
    /// The names made so far, by element and then by their place in the rule.
    fresh: SmallVec<[Option<Word>; 2]>,
    /// Which element of a `...` is being filled in.
    round: usize,
}

struct Filling<'a, 'tree> {
    rules: &'a Rules,
    tree: &'tree mut Tree,
    span: Span,
    max_nodes: usize,
    /// A list can grow without end and add no node.
    max_words: usize,
    /// How many more rules may apply, each to what the last built.
    levels: usize,
}

type Filled<'a, T> = Result<T, Runaway<'a>>;

impl<'a> Filling<'a, '_> {
    fn replace(
        &mut self,
        key: NodeKey,
        (rule, bound): (&'a Rule, Bindings),
    ) -> Filled<'a, NodeKey> {
        let (matched, fresh) = (self.tree.nodes[key], SmallVec::new());
        let kind = Kind::Node(self.rules.grammar.form(matched.tag).sort);
        let mut at = Use { rule, matched, bound, fresh, round: 0 };
        self.levels -= 1;
        let new = deep(|| self.element(&rule.template, &kind, &mut at))?;
        self.levels += 1;
        Ok(NodeKey::from_word(new))
    }

    fn element(&mut self, term: &Term, kind: &Kind, at: &mut Use<'a>) -> Filled<'a, Word> {
        let (nodes, words) = (self.tree.nodes.len(), self.tree.store.words.len());
        if nodes > self.max_nodes || words > self.max_words || self.levels == 0 {
            return Err(Runaway { pattern: &at.rule.text });
        }
        let note = term.note.as_ref().map(|note| self.value(note, self.rules.note_type(kind), at));
        Ok(match (&term.shape, kind) {
            (Shape::Node(tag, fields), _) => self.node(*tag, fields, note, at)?.to_word(),
            (_, Kind::Atom(atom)) => self.value(term, atom, at),
            (&Shape::Variable { index, is_again: true }, Kind::Node(_)) => {
                let key = NodeKey::from_word(at.bound[index].word(self.tree, at.round));
                crate::copy::duplicate(self.tree, self.rules.grammar, key).to_word()
            }
            (&Shape::Variable { index, .. }, _) => at.bound[index].word(self.tree, at.round),
            (&Shape::Fresh(index), _) => {
                let Tree { labels, locals, .. } = self.tree;
                let names = if matches!(kind, Kind::Label) { labels } else { locals };
                let Fresh { hint, is_per_element } = at.rule.fresh[index];
                let slot = index + if is_per_element { at.round * at.rule.fresh.len() } else { 0 };
                at.fresh.resize(at.fresh.len().max(slot + 1), None);
                let name = *at.fresh[slot].get_or_insert_with(|| names.fresh(hint) as Word);
                let entry = &mut names.entries[name as usize];
                entry.note = entry.note.or(note);
                name
            }
            (Shape::Literal(_), _) => unreachable!("only an atom is a literal"),
        })
    }

    fn value(&mut self, term: &Term, atom: &AtomInfo, at: &Use<'a>) -> Word {
        match term.shape {
            Shape::Literal(word) => (atom.copy)(word, &self.rules.literals, &mut self.tree.store),
            Shape::Variable { index, .. } => at.bound[index].word(self.tree, at.round),
            Shape::Fresh(_) | Shape::Node(..) => unreachable!("neither is an atom"),
        }
    }

    fn node(
        &mut self,
        tag: Tag,
        fields: &[Vec<Term>],
        note: Option<Word>,
        at: &mut Use<'a>,
    ) -> Filled<'a, NodeKey> {
        let (mut words, mut mask) = (SmallVec::<[Word; 6]>::new(), FormSet::of(&[tag]));
        let form = self.rules.grammar.form(tag);
        for (field, terms) in form.fields.iter().zip(fields) {
            // A rule that peels one element off a long list must not pay for the rest each time.
            if let [Term { shape: Shape::Variable { index, is_again: false }, .. }] = &terms[..]
                && let Bound::Run(run) = &at.bound[*index]
                && terms[0].repeats
                && run.len() > 8
            {
                words.push(crate::Store::list_at(run.clone()));
                mask |= at.matched.mask;
                continue;
            }
            let elements = self.elements(terms, &field.kind, at)?;
            for &word in elements.iter().filter(|_| matches!(field.kind, Kind::Node(_))) {
                mask |= self.tree.nodes[NodeKey::from_word(word)].mask;
            }
            let is_list = field.arity != Arity::One;
            words.push(if is_list { self.tree.store.list(&elements) } else { elements[0] });
        }
        // Only the top of a template may leave its note out, and then has the old node's.
        let has_note = self.rules.grammar.sorts[form.sort].note.is_some();
        let (fields, inherited) =
            (self.tree.store.append(&words), at.matched.note.filter(|_| has_note));
        let key =
            self.tree.nodes.insert(Node { tag, fields, note: inherited, span: self.span, mask });
        note.into_iter().for_each(|note| self.tree.set_note(key, note));
        self.rules.find(self.tree, key).map_or(Ok(key), |found| self.replace(key, found))
    }

    fn elements(
        &mut self,
        terms: &[Term],
        kind: &Kind,
        at: &mut Use<'a>,
    ) -> Filled<'a, SmallVec<[Word; 4]>> {
        let mut elements = SmallVec::new();
        for term in terms {
            if !term.repeats {
                elements.push(self.element(term, kind, at)?);
                continue;
            }
            let mut rounds = None;
            term.for_each(&mut |part| {
                if let Shape::Variable { index, .. } = part.shape {
                    rounds = rounds.or(at.bound[index].rounds());
                }
            });
            for round in 0..rounds.unwrap_or(0) {
                at.round = round;
                elements.push(self.element(term, kind, at)?);
            }
        }
        Ok(elements)
    }
}
