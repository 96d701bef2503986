//! Rewrite rules as data: patterns and templates over any stage's forms.
//!
//! Both are written like a dump, with variables: `(When ?test ?then)` becomes
//! `(If ?test ?then Void)`. `docs/rule-passes.md` describes them.

mod apply;
mod coverage;
mod read;

use std::ops::Range;

pub use apply::Runaway;

use crate::grammar::{FormSet, Grammar, Tag};
use crate::{Diagnostic, SourceFile, Store, Symbol, Word};

/// Where the text of a pattern or template is.
pub type Excerpt<'a> = (&'a SourceFile, Range<usize>);

/// The rules of one pass, checked against its stage's grammar.
pub struct Rules {
    grammar: &'static Grammar,
    rules: Vec<Rule>,
    /// The atoms that they spell out.
    literals: Store,
    built: Vec<Tag>,
    is_local: bool,
}

struct Rule {
    /// The pattern as it was written, to name the rule by.
    text: String,
    head: Tag,
    pattern: Term,
    template: Term,
    variables: usize,
    fresh: Vec<Fresh>,
}

/// A local or label that a template makes.
struct Fresh {
    hint: Symbol,
    /// Whether it is new for each element of a `...`, and not just for each use of the rule.
    is_per_element: bool,
}

/// A pattern or a template for one element of a field.
struct Term {
    shape: Shape,
    note: Option<Box<Term>>,
    /// Whether it is followed by `...`, and so stands for any number of elements.
    repeats: bool,
}

enum Shape {
    /// `is_again` if it has been mentioned already: a pattern then compares, and a template copies.
    Variable {
        index: usize,
        is_again: bool,
    },
    Literal(Word),
    /// One of the rule's [`Fresh`] names.
    Fresh(usize),
    /// A form, with the elements of each field.
    Node(Tag, Vec<Vec<Term>>),
}

impl Term {
    /// Calls `visit` on this term and on all within it.
    fn for_each(&self, visit: &mut impl FnMut(&Term)) {
        visit(self);
        self.note.iter().for_each(|note| note.for_each(visit));
        if let Shape::Node(_, fields) = &self.shape {
            fields.iter().flatten().for_each(|term| term.for_each(visit));
        }
    }

    fn variables(&self) -> Vec<usize> {
        let mut found = Vec::new();
        self.for_each(&mut |term| {
            if let Shape::Variable { index, .. } = term.shape {
                found.push(index);
            }
        });
        found
    }
}

impl Rules {
    /// No rules yet.
    pub fn new(grammar: &'static Grammar) -> Self {
        let (rules, literals, built) = Default::default();
        Self { grammar, rules, literals, built, is_local: true }
    }

    /// Adds a rule, which is tried after those before it.
    pub fn add(&mut self, pattern: Excerpt<'_>, template: Excerpt<'_>) -> Result<(), Diagnostic> {
        let (rule, is_local) = read::rule(self.grammar, &mut self.literals, pattern, template)?;
        rule.template.for_each(&mut |term| {
            if let Shape::Node(tag, _) = term.shape {
                self.built.push(tag);
            }
        });
        self.is_local &= is_local;
        self.rules.push(rule);
        Ok(())
    }

    /// The forms at the top of their patterns.
    pub fn heads(&self) -> FormSet {
        FormSet::of(&self.rules.iter().map(|rule| rule.head).collect::<Vec<_>>())
    }

    /// Whether some rule matches every node of this form, so that none is left.
    pub fn removes(&self, tag: Tag) -> bool {
        let patterns = self.rules.iter().filter(|rule| rule.head == tag).map(|rule| &rule.pattern);
        coverage::is_complete(self.grammar, tag, patterns)
    }

    /// Whether a template has this form in it.
    pub fn builds(&self, tag: Tag) -> bool {
        self.built.contains(&tag)
    }

    /// Whether they look at one node only, copy nothing and make no name, and so can be fused.
    pub fn is_local(&self) -> bool {
        self.is_local
    }
}
