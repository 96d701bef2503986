//! Passes written wholly in RON, whose signatures follow from their rules.

use std::sync::Arc;

use filo_ir::grammar::{Grammar, Tag};
use filo_ir::rules::{Rules, Runaway};
use filo_ir::{Diagnostic, FormSet, NodeKey, SourceFile, SourceMap, StageInfo, Symbol};

use crate::drive::{Expansion, Kind, Node};
use crate::{Fact, Instance, Record, Registry, Ron, Scope, Signature, Work};

struct RulePass {
    name: &'static str,
    forms: FormSet,
    rules: Rules,
}

impl Expansion for RulePass {
    fn forms(&self) -> FormSet {
        self.forms
    }

    fn expand(&self, _: Tag, Node { item, key, report, start, .. }: Node<'_, '_>) -> NodeKey {
        // One runaway is enough to report, and each takes as long as the limits allow.
        if report.diagnostics.last().is_some_and(Diagnostic::is_error) {
            return key;
        }
        match self.rules.apply(item, key, start) {
            Ok(new) if new != key => {
                let form = item.form_name(key);
                report.remark(item.name, item.span_of(key), || format!("rewrote this `{form}`"));
                new
            }
            Ok(_) => key,
            Err(runaway) => {
                report.diagnose(self.explain(runaway).at(item.span_of(key), "rewriting this"));
                key
            }
        }
    }
}

impl RulePass {
    fn explain(&self, Runaway { pattern }: Runaway<'_>) -> Diagnostic {
        Diagnostic::error(format!("the rules of `{}` do not finish within their limits", self.name))
            .note(format!("the last to match was `{pattern}`"))
            .help("rules apply again to what they build, so none may undo or repeat another")
            .help("a variable that is used twice is copied, which doubles at each level of nesting")
    }
}

/// The rule pass in a file.
pub(crate) fn read(
    file: &SourceFile,
    registry: &Registry,
    sources: &SourceMap,
) -> Result<Instance, Diagnostic> {
    const FIELDS: [&str; 7] = ["name", "summary", "stage", "rules", "gone", "needs", "keeps"];
    let record = Ron::of_file(file)?.named("RulePass")?.record("field", &FIELDS)?;
    let name = Symbol::new(&crate::pipeline::read_id(record.require("name")?)?).as_str();
    let summary = Symbol::new(&record.require("summary")?.parse::<String>()?).as_str();
    let (stage, grammar) = stage(record.require("stage")?, registry)?;
    let rules = rules(&record, grammar, sources)?;

    let forms = |chosen: &dyn Fn(Tag) -> bool| {
        let tags = grammar.sorts.iter().filter(|sort| !sort.is_record).flat_map(|sort| sort.forms);
        tags.filter(|&&tag| chosen(tag)).map(|&tag| Fact::Absent(grammar.form(tag).name)).collect()
    };
    let properties = || {
        let passes = registry.signatures().filter(|pass| pass.to == stage);
        passes.flat_map(|pass| &pass.establishes).filter(|fact| matches!(fact, Fact::Holds(..)))
    };
    let facts = |field: &str, what: &str, known: Vec<Fact>| -> Result<Vec<_>, Diagnostic> {
        record.list(field)?.into_iter().map(|value| fact(value, stage, what, &known)).collect()
    };
    let gone = facts("gone", "form", forms(&|_| true))?;
    let [needs, keeps] =
        ["needs", "keeps"].map(|field| facts(field, "property", properties().copied().collect()));
    let signature = Signature {
        name,
        summary,
        from: stage,
        to: stage,
        scope: Scope::Function,
        options: Vec::new(),
        needs: [gone, needs?].concat(),
        establishes: forms(&|tag| rules.removes(tag)),
        breaks: forms(&|tag| rules.builds(tag) && !rules.removes(tag)),
        keeps_only: Some(keeps?),
        recovers: false,
        fuses: rules.is_local(),
    };
    let work = Work(Kind::Nodes(Arc::new(RulePass { name, forms: rules.heads(), rules })));
    // The digest stands for the rules in a pipeline's fingerprint.
    let digest = xxhash_rust::xxh3::xxh3_64(file.text().replace('\r', "").as_bytes());
    Ok(Instance {
        signature: Arc::new(signature),
        options: vec![format!("rules: {digest:016x}")],
        work,
    })
}

fn stage(
    value: Ron<'_>,
    registry: &Registry,
) -> Result<(&'static StageInfo, &'static Grammar), Diagnostic> {
    let name: String = value.parse()?;
    let declared = || registry.stages().iter().filter_map(|&stage| Some((stage, stage.grammar?)));
    declared().find(|(stage, _)| stage.name == name).ok_or_else(|| {
        let names: Vec<_> = declared().map(|(stage, _)| stage.name).collect();
        let error = value.error(format!("no stage `{name}` has forms to rewrite"));
        error.note(crate::ron::choices(&names)).suggest(&name, names)
    })
}

fn fact(value: Ron<'_>, stage: &StageInfo, what: &str, known: &[Fact]) -> Result<Fact, Diagnostic> {
    let name: String = value.parse()?;
    known.iter().copied().find(|fact| fact.name() == name).ok_or_else(|| {
        let error = value.error(format!("{stage} has no {what} `{name}`"));
        error.suggest(&name, known.iter().map(|fact| fact.name()))
    })
}

fn rules(
    record: &Record<'_>,
    grammar: &'static Grammar,
    sources: &SourceMap,
) -> Result<Rules, Diagnostic> {
    let mut rules = Rules::new(grammar);
    for rule in record.require("rules")?.list()? {
        let rule = rule.named("Rule")?.record("field", &["from", "to"])?;
        let (from, to) = (rule.require("from")?, rule.require("to")?);
        let (mut pattern, mut template) = (None, None);
        rules.add(from.contents(&mut pattern, sources)?, to.contents(&mut template, sources)?)?;
    }
    Ok(rules)
}
