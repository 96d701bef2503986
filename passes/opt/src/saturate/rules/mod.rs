//! The rules of `saturate`: reading, testing and proving them, and trying them on terms.

mod condition;
mod explore;
mod instance;
mod smt;
mod trial;
mod words;

use std::sync::{Arc, LazyLock, OnceLock};

pub use explore::Explorer;
use filo_eqsat::{Rule, RuleSet, read_rules};
use filo_ir::{Diagnostic, List, SourceMap};
use filo_pass::{OptionValue, Ron};
use filo_ssa::{Op, Scalar};
use instance::Instance;
pub use smt::{Claim, claims};
pub use trial::test;

use super::known::Known;
use super::operator::{Operator, facing_left};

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

static READ: LazyLock<[OnceLock<RuleFile>; BUILT_IN.len()]> = LazyLock::new(Default::default);

/// The rules of some files.
pub(super) struct Rules(Vec<RuleFile>);

type Rewrite = filo_eqsat::Rewrite<Operator, Known>;
type RuleFile = Arc<[Entry]>;

/// Most programs use few of the operations and types, so a rule is compiled when first wanted.
struct Entry {
    rule: Rule,
    /// The outermost operation that it matches.
    first: Option<Op>,
    by_type: [OnceLock<Option<Box<Rewrite>>>; Scalar::ALL.len()],
}

fn file_of(rules: Vec<Rule>) -> RuleFile {
    let entries = rules.into_iter().map(|rule| {
        let first = Op::from_name(&rule.from.head).map(|op| facing_left::<()>(op, &mut []));
        Entry { rule, first, by_type: Default::default() }
    });
    entries.collect()
}

fn built_in(index: usize) -> RuleFile {
    let read = || {
        let file = SourceMap::default().add("", BUILT_IN[index].1);
        file_of(Ron::of_file(&file).and_then(read_rules).expect("the built-in rules are tested"))
    };
    Arc::clone(READ[index].get_or_init(read))
}

fn on_trial(value: Ron<'_>) -> Result<RuleFile, Diagnostic> {
    let rules = read_rules(value)?;
    rules.iter().try_for_each(test)?;
    Ok(file_of(rules))
}

/// Which of the [`BUILT_IN`] sets a name stands for, or `None` if it is a path.
pub fn sets_named(name: &str) -> Result<Option<std::ops::Range<usize>>, Diagnostic> {
    let known = BUILT_IN.map(|(name, _)| name);
    match known.iter().position(|known| *known == name) {
        Some(index) => Ok(Some(index..index + 1)),
        None if name == ALL => Ok(Some(0..known.len())),
        None if name.contains(['/', '.']) => Ok(None),
        None => Err(Diagnostic::error(format!("unknown set of rules `{name}`"))
            .note(format!(
                "the built-in sets are {} and {ALL}; a path names a file",
                known.join(", ")
            ))
            .suggest(name, known)),
    }
}

impl OptionValue for Rules {
    fn read(value: Ron<'_>, sources: &SourceMap) -> Result<Self, Diagnostic> {
        let mut files = Vec::new();
        for entry in value.list()? {
            if entry.split_name().0.text() == "Rules" {
                files.push(on_trial(entry)?);
                continue;
            }
            match sets_named(&entry.parse::<String>()?)
                .map_err(|error| error.at(entry.span(), ""))?
            {
                Some(sets) => files.extend(sets.map(built_in)),
                None => files.push(on_trial(Ron::of_file(&*entry.load(sources)?)?)?),
            }
        }
        Ok(Self(files))
    }
}

/// The rules for a function that operates on some types.
pub(super) struct Typed<'a> {
    rules: &'a Rules,
    types: List<Scalar>,
}

impl Rules {
    pub(super) fn at(&self, types: List<Scalar>) -> Typed<'_> {
        Typed { rules: self, types }
    }
}

impl RuleSet<Operator, Known> for Typed<'_> {
    fn starting_with(&self, operator: Operator) -> Vec<&Rewrite> {
        let Operator::Typed { op, on, .. } = operator else { return Vec::new() };
        // A `bool` may come from comparing values of any type.
        let types = if on == Scalar::Bool { &self.types } else { &[on][..] };
        let entries = self.rules.0.iter().flat_map(|file| file.iter());
        let rewrites = entries.filter(|entry| entry.first == Some(op)).flat_map(|entry| {
            types.iter().filter_map(|&ty| {
                let compile =
                    || Some(Box::new(Instance::of(&entry.rule, ty)?.compile(&entry.rule)));
                entry.by_type[ty as usize].get_or_init(compile).as_deref()
            })
        });
        rewrites.filter(|rewrite| rewrite.starts_with(operator)).collect()
    }
}
