//! Rule files.

use std::collections::HashMap;

use filo_ir::{Diagnostic, Span};
use filo_pass::Ron;

use crate::Term;

/// `Rule(name: …, from: …, to: …, when: […])`. Its left side is an operation, and binds every
/// variable that the rest mentions.
#[derive(Clone, Debug)]
pub struct Rule {
    /// Its name, which is unique in its file.
    pub name: String,
    /// Where the name is.
    pub span: Span,
    /// What it matches.
    pub from: Term,
    /// What that is equal to.
    pub to: Term,
    /// What must be true of the variables.
    pub when: Vec<Term>,
}

impl Rule {
    /// An error at its name, of which `problem` is the predicate.
    pub fn error(&self, problem: &str) -> Diagnostic {
        Diagnostic::error(format!("the rule `{}` {problem}", self.name)).at(self.span, "")
    }
}

/// Reads `Rules([Rule(…), …])`.
pub fn read_rules(value: Ron<'_>) -> Result<Vec<Rule>, Diagnostic> {
    let rules = value
        .named("Rules")?
        .inner()?
        .list()?
        .into_iter()
        .map(read_rule)
        .collect::<Result<Vec<_>, _>>()?;
    let mut places = HashMap::new();
    for Rule { name, span, .. } in &rules {
        if let Some(first) = places.insert(name, *span) {
            return Err(Diagnostic::error(format!("two rules are named `{name}`"))
                .at(*span, "")
                .at(first, "the first"));
        }
    }
    Ok(rules)
}

fn read_rule(value: Ron<'_>) -> Result<Rule, Diagnostic> {
    let record = value.named("Rule")?.record("field", &["name", "from", "to", "when"])?;
    let name = record.require("name")?;
    let (from, to) = (Term::read(record.require("from")?)?, Term::read(record.require("to")?)?);
    let when = record.list("when")?.into_iter().map(Term::read).collect::<Result<Vec<_>, _>>()?;
    if from.operands.is_empty() {
        return Err(Diagnostic::error("`from` must be an operation, such as `(add ?x 0)`")
            .at(from.span, ""));
    }
    let bound: Vec<_> = from
        .subterms()
        .into_iter()
        .filter(|term| term.is_variable())
        .map(|term| &term.head)
        .collect();
    let mentioned = when.iter().chain([&to]).flat_map(Term::subterms);
    if let Some(Term { head, span, .. }) =
        mentioned.into_iter().find(|term| term.is_variable() && !bound.contains(&&term.head))
    {
        return Err(Diagnostic::error(format!("`{head}` does not appear in `from`"))
            .at(*span, "")
            .suggest(head, bound));
    }
    Ok(Rule { name: name.parse()?, span: name.span(), from, to, when })
}
