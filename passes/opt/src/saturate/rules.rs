//! The `rules` option: built-in rule files by name, and the user's by path.

use std::sync::{Arc, LazyLock, OnceLock};

use filo_eqsat::{Rewrite, Rule, read_rules};
use filo_ir::{Diagnostic, SourceMap};
use filo_pass::{OptionValue, Ron};
use filo_ssa::Scalar;

use super::instance::Instance;
use super::operator::Operator;
use super::trial;

macro_rules! built_in {
    ($($name:literal),*) => {
        [$(($name, LazyLock::new(|| RuleFile::built_in(include_str!(concat!("../../rules/", $name, ".ron")))))),*]
    };
}

static BUILT_IN: [(&str, LazyLock<Arc<RuleFile>>); 4] =
    built_in!("arith", "logic", "compare", "float");

/// The rules of some files.
pub struct Rules(Vec<Arc<RuleFile>>);

struct RuleFile {
    rules: Vec<Rule>,
    /// Most programs use few of the types, so each is compiled when first wanted.
    by_type: [OnceLock<Vec<Rewrite<Operator>>>; Scalar::ALL.len()],
}

impl RuleFile {
    fn new(rules: Vec<Rule>) -> Arc<Self> {
        Arc::new(Self { rules, by_type: Default::default() })
    }

    fn built_in(text: &str) -> Arc<Self> {
        let file = SourceMap::default().add("", text);
        Self::new(Ron::of_file(&file).and_then(read_rules).expect("the built-in rules are tested"))
    }

    fn on_trial(value: Ron<'_>) -> Result<Arc<Self>, Diagnostic> {
        let rules = read_rules(value)?;
        rules.iter().try_for_each(trial::test)?;
        Ok(Self::new(rules))
    }

    fn open(entry: Ron<'_>, sources: &SourceMap) -> Result<Arc<Self>, Diagnostic> {
        if entry.split_name().0.text() == "Rules" {
            return Self::on_trial(entry);
        }
        let name: String = entry.parse()?;
        if let Some((_, file)) = BUILT_IN.iter().find(|(known, _)| *known == name) {
            return Ok(Arc::clone(file));
        }
        if !name.contains(['/', '.']) {
            let known = BUILT_IN.each_ref().map(|(name, _)| *name);
            let note =
                format!("the built-in sets are {}, and a path names a file", known.join(", "));
            return Err(entry
                .error(format!("unknown set of rules `{name}`"))
                .note(note)
                .suggest(&name, known));
        }
        Self::on_trial(Ron::of_file(&*entry.load(sources)?)?)
    }
}

impl Rules {
    /// The rules at one type.
    pub(super) fn at(&self, ty: Scalar) -> impl Iterator<Item = &Rewrite<Operator>> {
        let compile = move |rule: &Rule| {
            Instance::of(rule, ty).map(|at| Rewrite::new(&rule.name, &at.from, &at.to, at.guards))
        };
        self.0.iter().flat_map(move |file| {
            file.by_type[ty as usize]
                .get_or_init(|| file.rules.iter().filter_map(compile).collect())
        })
    }
}

impl OptionValue for Rules {
    fn read(value: Ron<'_>, sources: &SourceMap) -> Result<Self, Diagnostic> {
        value
            .list()?
            .into_iter()
            .map(|entry| RuleFile::open(entry, sources))
            .collect::<Result<_, _>>()
            .map(Self)
    }
}

#[test]
fn every_built_in_rule_passes_its_trial() {
    for rule in BUILT_IN.iter().flat_map(|(_, file)| &file.rules) {
        assert_eq!(trial::test(rule), Ok(()));
    }
}
