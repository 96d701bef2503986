//! The rules of `saturate`: reading, testing and proving them, and trying them on terms.

mod built_in;
mod condition;
mod explore;
mod instance;
mod smt;
mod trial;
mod words;

use std::sync::{Arc, LazyLock, OnceLock};

pub use built_in::{BUILT_IN, sets_named};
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

/// The rules of some files.
pub(super) struct Rules(Vec<RuleFile>);

type Rewrite = filo_eqsat::Rewrite<Operator, Known>;
type RuleFile = Arc<[Entry]>;

/// Most programs use few of the operations and types, so a rule is compiled when first wanted.
struct Entry {
    rule: LazyLock<Rule, Box<dyn FnOnce() -> Rule + Send>>,
    /// The outermost operation that it matches.
    first: Option<Op>,
    by_type: [OnceLock<Option<Box<Rewrite>>>; Scalar::ALL.len()],
}

impl Entry {
    fn new(first: &str, read: impl FnOnce() -> Rule + Send + 'static) -> Self {
        let first = Op::from_name(first).map(|op| facing_left::<()>(op, &mut []));
        Self { rule: LazyLock::new(Box::new(read)), first, by_type: Default::default() }
    }
}

fn on_trial(value: Ron<'_>) -> Result<RuleFile, Diagnostic> {
    let rules = read_rules(value)?;
    rules.iter().try_for_each(test)?;
    Ok(rules.into_iter().map(|rule| Entry::new(&rule.from.head.clone(), || rule)).collect())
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
                Some(sets) => files.extend(sets.map(built_in::file)),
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
