//! What the words of a rule mean, whatever its type.

use filo_eqsat::{Rule, Term};
use filo_ir::Diagnostic;
use filo_ssa::{Binary, Op, Scalar, Value};

use crate::saturate::known::bounds;
use crate::saturate::operator::suits_rules;

pub const TRAILING_ZEROS: &str = "trailing-zeros";

/// The conditions that are not operations, and how many terms each takes.
const CONDITIONS: [(&str, usize); 8] = [
    ("constant", 1),
    ("nonzero", 1),
    ("signed", 1),
    ("unsigned", 1),
    ("power-of-two", 1),
    ("exact", 1),
    ("outer", 2),
    ("computed", 1),
];

fn error(term: &Term, message: String) -> Diagnostic {
    Diagnostic::error(message).at(term.span, "")
}

/// Checks that every word of a rule means something.
pub fn check_rule(rule: &Rule) -> Result<(), Diagnostic> {
    check_term(&rule.from)?;
    check_term(&rule.to)?;
    rule.when.iter().try_for_each(check_condition)
}

pub fn check_term(term: &Term) -> Result<(), Diagnostic> {
    for term in term.subterms().into_iter().filter(|term| !term.is_variable()) {
        let (head, given) = (&term.head, term.operands.len());
        match arity(head) {
            None if given > 0 && is_custom(head) => {}
            Some(wanted) if wanted != given => return Err(miscounted(term, wanted)),
            None if given > 0 => {
                let known = Op::names().filter(|name| arity(name).is_some() || is_custom(name));
                return Err(error(term, format!("a rule cannot use the operation `{head}`"))
                    .suggest(head, known));
            }
            None if Scalar::ALL.iter().all(|&ty| literal(head, ty).is_none()) => {
                return Err(error(term, format!("`{head}` is not a constant"))
                    .help(format!("a variable is written `?{head}`")));
            }
            _ => {}
        }
    }
    Ok(())
}

fn miscounted(term: &Term, wanted: usize) -> Diagnostic {
    let (head, given, plural) =
        (&term.head, term.operands.len(), if wanted == 1 { "" } else { "s" });
    error(term, format!("`{head}` takes {wanted} operand{plural}, not {given}"))
}

fn check_condition(condition @ Term { head, operands, .. }: &Term) -> Result<(), Diagnostic> {
    match CONDITIONS.iter().find(|(name, _)| name == head) {
        Some(&(_, wanted)) if wanted != operands.len() => Err(miscounted(condition, wanted)),
        Some(("exact", _)) if wrapping(&operands[0]).is_none() => {
            Err(error(condition, "`exact` takes an `add`, a `sub` or a `mul`".to_owned()))
        }
        Some(_) => operands.iter().try_for_each(check_term),
        None if condition.is_variable() || Op::from_name(head).is_some() => check_term(condition),
        None => {
            let names = CONDITIONS.map(|(name, _)| name);
            Err(error(condition, format!("unknown condition `{head}`"))
                .note(format!("a condition is a comparison, or one of {}", names.join(", ")))
                .suggest(head, names))
        }
    }
}

/// The operation of a term that can wrap.
pub fn wrapping(term: &Term) -> Option<Binary> {
    Binary::from_name(&term.head).filter(|op| matches!(op, Binary::Add | Binary::Sub | Binary::Mul))
}

fn arity(operation: &str) -> Option<usize> {
    match Op::from_name(operation) {
        Some(Op::Unary(_)) => Some(1),
        Some(Op::Binary(_) | Op::Offset) => Some(2),
        Some(Op::Select) => Some(3),
        None if operation == TRAILING_ZEROS => Some(1),
        _ => None,
    }
}

/// A custom operation has its typing rule in place of an arity.
fn is_custom(operation: &str) -> bool {
    matches!(Op::from_name(operation), Some(Op::Custom(operation)) if suits_rules(operation))
}

/// A bare number takes any type of its own kind that can hold it.
pub fn literal(word: &str, ty: Scalar) -> Option<Value> {
    let whole = match word {
        "MIN" => Some(bounds(ty).0),
        "MAX" => Some(bounds(ty).1),
        "BITS" => Some(ty.bits().into()),
        _ => word.parse().ok(),
    };
    match whole {
        Some(number) => Value::integer(ty, number),
        None => (Value::from_word(word).filter(|value| value.ty() == ty))
            .or_else(|| Value::from_word(&format!("{word}{ty}")).filter(|_| ty.is_float())),
    }
}
