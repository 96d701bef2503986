//! Saturating terms that are in no program.

use filo_eqsat::{Limits, Rule, Step, Stop, Term};
use filo_ir::Diagnostic;
use filo_ssa::Scalar;

use super::Rewrite;
use super::instance::{Instance, Pattern, Sort, Typing};
use super::words::check_term;
use crate::saturate::Graph;
use crate::saturate::operator::Operator;

/// Applies rules to terms, whose variables stand for any values.
pub struct Explorer<'a> {
    /// The rules, which have passed their [test](super::test).
    pub rules: &'a [Rule],
    /// The type for whatever the terms leave open. By default, the first that fits of `i64`, `f64`
    /// and the rest.
    pub ty: Option<Scalar>,
    /// When to stop.
    pub limits: Limits,
}

/// Terms at one type, and the rules for them.
struct Question<'t> {
    terms: Vec<Pattern>,
    variables: Vec<(&'t str, Sort)>,
    rewrites: Vec<Rewrite>,
}

impl Explorer<'_> {
    /// The steps by which the rules make two terms equal, or how the search for them ended.
    pub fn explain(&self, from: &Term, to: &Term) -> Result<Result<Vec<Step>, Stop>, Diagnostic> {
        let question = self.question(&[from, to])?;
        let terms = [&question.terms[0], &question.terms[1]];
        Ok(Graph::explain(terms, &question.rewrites, self.limits, |each| question.name(each)))
    }

    /// The e-graph that the rules grow from a term, in Graphviz's language.
    pub fn draw(&self, term: &Term) -> Result<String, Diagnostic> {
        let (question, mut graph) = (self.question(&[term])?, Graph::default());
        graph.add_pattern(&question.terms[0], &[]);
        graph.saturate(&question.rewrites, self.limits);
        Ok(graph.to_dot(|operator| question.name(operator), ToString::to_string))
    }

    fn question<'t>(&self, terms: &[&'t Term]) -> Result<Question<'t>, Diagnostic> {
        terms.iter().try_for_each(|term| check_term(term))?;
        let types = [Scalar::I64, Scalar::F64].into_iter().chain(Scalar::ALL);
        let types = types.filter(|&ty| self.ty.is_none_or(|wanted| wanted == ty));
        let mut choices = types.flat_map(|ty| Typing::new(ty).sorts().map(|sort| (ty, sort)));
        let question = choices.find_map(|(ty, sort)| {
            let mut typing = Typing::new(ty);
            let terms: Vec<_> =
                terms.iter().map(|term| typing.term(term, sort)).collect::<Option<_>>()?;
            let terms = terms.into_iter().map(|term| closed(term, &typing.variables)).collect();
            let instances = |rule| {
                let types =
                    Scalar::ALL.into_iter().filter(move |&at| at == ty || at == Scalar::Bool);
                types.filter_map(move |ty| Some(Instance::of(rule, ty)?.compile(rule)))
            };
            let rewrites = self.rules.iter().flat_map(instances).collect();
            Some(Question { terms, variables: typing.variables, rewrites })
        });
        question.ok_or_else(|| {
            let wanted = self.ty.map_or("any one type".to_owned(), |ty| format!("the type `{ty}`"));
            Diagnostic::error(format!("this does not fit {wanted}")).at(terms[0].span, "")
        })
    }
}

impl Question<'_> {
    fn name(&self, operator: Operator) -> String {
        match operator {
            Operator::Unknown { number, .. } => self.variables[number as usize].0.to_owned(),
            _ => operator.to_string(),
        }
    }
}

/// Puts an unknown value in place of each variable.
fn closed(term: Pattern, variables: &[(&str, Sort)]) -> Pattern {
    match term {
        Pattern::Variable(number) => {
            let ty = variables[number as usize].1.scalar();
            Pattern::Apply(Operator::Unknown { number, ty, rank: 1 }, Vec::new())
        }
        Pattern::Apply(operator, operands) => Pattern::Apply(
            operator,
            operands.into_iter().map(|term| closed(term, variables)).collect(),
        ),
    }
}
