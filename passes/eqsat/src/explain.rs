//! Why two terms are equal.

use egg::FlatTerm;

use crate::node::Node;
use crate::{Facts, Graph, Limits, Operator, Pattern, RuleSet};

/// One link in a chain of equal terms.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Step {
    /// The whole term.
    pub term: String,
    /// The rule that makes it equal to the one before, which the first lacks.
    pub rule: Option<String>,
    /// Whether the rule rewrites this term to the one before.
    pub is_reversed: bool,
}

impl<O: Operator, F: Facts<O>> Graph<O, F> {
    /// The steps from one term with no variables to another, or else how the search ended.
    pub fn explain(
        terms: [&Pattern<O>; 2],
        rules: &impl RuleSet<O, F>,
        limits: Limits,
        name: impl Fn(O) -> String,
    ) -> Result<Vec<Step>, crate::Stop> {
        let mut graph = Self(Self::default().0.with_explanations_enabled());
        let [from, to] = terms.map(|term| graph.add_pattern(term, &[]));
        let are_equal = |graph: &Self| graph.find(from) == graph.find(to);
        let stop = graph.saturate_until(rules, limits, are_equal).stop;
        if !are_equal(&graph) || stop == crate::Stop::Contradiction {
            return Err(stop);
        }
        let mut explanation = graph.0.explain_id_equivalence(from, to);
        let steps = explanation.make_flat_explanation().iter().map(|term| {
            let rule = rule_in(term);
            Step {
                term: show(term, &name),
                rule: rule.map(|(rule, _)| rule.to_string()),
                is_reversed: rule.is_some_and(|(_, is_reversed)| is_reversed),
            }
        });
        Ok(steps.collect())
    }
}

fn rule_in<O: Operator>(term: &FlatTerm<Node<O>>) -> Option<(egg::Symbol, bool)> {
    let here = term.forward_rule.map(|rule| (rule, false));
    here.or(term.backward_rule.map(|rule| (rule, true)))
        .or_else(|| term.children.iter().find_map(rule_in))
}

fn show<O: Operator>(term: &FlatTerm<Node<O>>, name: &impl Fn(O) -> String) -> String {
    let operands: Vec<_> = term.children.iter().map(|operand| show(operand, name)).collect();
    let head = name(term.node.operator);
    if operands.is_empty() { head } else { format!("({head} {})", operands.join(" ")) }
}
