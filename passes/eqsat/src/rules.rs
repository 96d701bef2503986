//! Rule files for a language with one type, as the option of a pass.

use std::fmt::Display;

use filo_ir::{Diagnostic, SourceMap};
use filo_pass::{OptionValue, Ron};

use crate::{Constant, Guard, Operator, Pattern, Rewrite, Rule, RuleSet, Term, read_rules};

/// How many choices of samples for its variables a rule is tried on.
const TRIALS: usize = 4096;

/// An [`Operator`] that rules can name.
pub trait Vocabulary: Operator {
    /// The constants on which each rule is tried when it is read.
    const SAMPLES: &[Self];

    /// The operation or constant that a word means, when it has this many operands.
    fn named(word: &str, operands: usize) -> Option<Self>;
}

/// A list of rule files by path, and of `Rules([…])` written in place. A rule is refused if
/// [`fold`](Operator::fold) shows it to be false.
pub struct Rules<O>(Vec<Rewrite<O>>);

impl<O: Operator> RuleSet<O, Constant<O>> for Rules<O> {
    fn starting_with(&self, operator: O) -> Vec<&Rewrite<O>> {
        self.0.starting_with(operator)
    }
}

impl<O: Vocabulary> OptionValue for Rules<O> {
    fn read(value: Ron<'_>, sources: &SourceMap) -> Result<Self, Diagnostic> {
        let mut rewrites = Vec::new();
        for entry in value.list()? {
            let rules = match entry.split_name().0.text() {
                "Rules" => read_rules(entry)?,
                _ => read_rules(Ron::of_file(&*entry.load(sources)?)?)?,
            };
            for rule in &rules {
                rewrites.push(compile(rule)?);
            }
        }
        Ok(Self(rewrites))
    }
}

fn compile<O: Vocabulary>(rule: &Rule) -> Result<Rewrite<O>, Diagnostic> {
    let mut variables = Vec::new();
    let (from, to) = (pattern(&rule.from, &mut variables)?, pattern(&rule.to, &mut variables)?);
    try_out(rule, [&from, &to], &variables)?;
    let guards = rule.when.iter().map(|when| match (when.head.as_str(), &when.operands[..]) {
        ("constant", [term]) => {
            let is_constant = |facts: &[Constant<O>]| facts[0].0.is_some();
            Ok(Guard::Known(is_constant, vec![pattern(term, &mut variables)?]))
        }
        ("computed", [term]) => Ok(Guard::Computed(pattern(term, &mut variables)?)),
        _ => Err(error(when, "expected `(constant TERM)` or `(computed TERM)`")),
    });
    Ok(Rewrite::new(&rule.name, from, to, guards.collect::<Result<_, _>>()?))
}

fn error(term: &Term, message: impl Display) -> Diagnostic {
    Diagnostic::error(message.to_string()).at(term.span, "")
}

fn pattern<'a, O: Vocabulary>(
    term: &'a Term,
    variables: &mut Vec<&'a str>,
) -> Result<Pattern<O>, Diagnostic> {
    let (head, count) = (term.head.as_str(), term.operands.len());
    if term.is_variable() {
        let number = variables.iter().position(|&name| name == head).unwrap_or(variables.len());
        variables.extend((number == variables.len()).then_some(head));
        return Ok(Pattern::Variable(number as u32));
    }
    let operator = O::named(head, count).ok_or_else(|| match count {
        0 => error(term, format_args!("`{head}` is not a constant")),
        1 => error(term, format_args!("no operation `{head}` takes one operand")),
        _ => error(term, format_args!("no operation `{head}` takes {count} operands")),
    })?;
    let operands = term.operands.iter().map(|operand| pattern(operand, variables));
    Ok(Pattern::Apply(operator, operands.collect::<Result<_, _>>()?))
}

fn try_out<O: Vocabulary>(
    rule: &Rule,
    sides: [&Pattern<O>; 2],
    variables: &[&str],
) -> Result<(), Diagnostic> {
    let samples = O::SAMPLES.len();
    let choices = |variables: usize| samples.saturating_pow(variables as u32);
    for trial in 0..choices(variables.len()).min(TRIALS) {
        let value = |variable| O::SAMPLES[trial / choices(variable) % samples];
        if let [Some(from), Some(to)] = sides.map(|side| side.evaluate(&value, &O::fold))
            && from != to
        {
            let given = variables.iter().enumerate();
            let given: String =
                given.map(|(at, name)| format!("with {name} = {:?}, ", value(at))).collect();
            return Err(rule
                .error("is false")
                .note(format!("{given}`from` gives {from:?} but `to` gives {to:?}")));
        }
    }
    Ok(())
}
