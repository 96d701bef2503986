//! The rules that come with Filo.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use filo_eqsat::{Rule, Term};
use filo_ir::{Diagnostic, Span};

use super::{Entry, RuleFile};

macro_rules! built_in {
    ($($name:literal),*) => {
        /// The name and text of each built-in set of rules.
        pub const BUILT_IN: [(&str, &str); [$($name),*].len()] =
            [$(($name, include_str!(concat!("../../../rules/", $name, ".ron")))),*];
    };
}

built_in!(
    "arith", "regroup", "divide", "compare", "bounds", "logic", "bits", "strength", "select",
    "address", "float"
);

/// The name for every built-in set.
const ALL: &str = "all";

/// Which of the [`BUILT_IN`] sets a name stands for, or `None` if it is a path.
pub fn sets_named(name: &str) -> Result<Option<Range<usize>>, Diagnostic> {
    let known = BUILT_IN.map(|(name, _)| name);
    match known.iter().position(|known| *known == name) {
        Some(index) => Ok(Some(index..index + 1)),
        None if name == ALL => Ok(Some(0..known.len())),
        None if name.contains(['/', '.']) => Ok(None),
        None => Err(Diagnostic::error(format!("unknown set of rules `{name}`"))
            .note(format!("the sets are {} and {ALL}; a path names a file", known.join(", ")))
            .suggest(name, known)),
    }
}

/// To read these files as RON would take longer than to optimise most programs. They are written
/// plainly, so a rule is just its strings in order, and those are parsed only if it is wanted.
pub(super) fn file(index: usize) -> RuleFile {
    static FILES: [OnceLock<RuleFile>; BUILT_IN.len()] = [const { OnceLock::new() }; _];
    let entry = |text| {
        let first = strings(text).nth(1).and_then(|from| from.split(['(', ' ']).nth(1));
        Entry::new(first.unwrap_or_default(), move || rule(text).expect("these files are tested"))
    };
    let entries = || BUILT_IN[index].1.split("Rule(").skip(1).map(entry).collect();
    Arc::clone(FILES[index].get_or_init(entries))
}

fn strings(text: &str) -> impl Iterator<Item = &str> {
    text.split('"').skip(1).step_by(2)
}

fn rule(text: &str) -> Option<Rule> {
    let mut strings = strings(text);
    let name = strings.next()?.to_owned();
    let mut terms = strings.map(|term| Term::parse(term, Span::NONE, |_| Span::NONE).ok());
    let (from, to, when) = (terms.next()??, terms.next()??, terms.collect::<Option<_>>()?);
    Some(Rule { name, span: Span::NONE, from, to, when })
}

#[test]
fn the_rules_that_are_used_are_those_that_are_proved() {
    let words = |rule: &Rule| {
        let terms = [&rule.from, &rule.to].into_iter().chain(&rule.when).flat_map(Term::subterms);
        let words = terms.map(|term| (term.head.clone(), term.operands.len()));
        (rule.name.clone(), words.collect::<Vec<_>>())
    };
    for (index, (name, text)) in BUILT_IN.into_iter().enumerate() {
        let source = filo_ir::SourceMap::default().add(name, text);
        let read = super::on_trial(filo_pass::Ron::of_file(&source).unwrap()).unwrap();
        let [read, used] = [read, file(index)]
            .map(|file| file.iter().map(|it| (it.first, words(&it.rule))).collect::<Vec<_>>());
        assert_eq!(read, used);
    }
}
