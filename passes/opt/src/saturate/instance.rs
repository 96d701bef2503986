//! A rule at one type. A rule is written once, and holds for every scalar type that it fits.

use filo_eqsat::{Guard, Pattern, Rule, Term};
use filo_ir::Diagnostic;
use filo_ssa::{Binary, Op, Scalar, Type, Unary, Value};

use super::operator::{Operator, suits_rules};

const CONDITIONS: [&str; 4] = ["constant", "nonzero", "signed", "unsigned"];

pub struct Instance<'a> {
    pub from: Pattern<Operator>,
    pub to: Pattern<Operator>,
    pub guards: Vec<Guard<Operator>>,
    /// The name and type of each variable, by number.
    pub variables: Vec<(&'a str, Scalar)>,
}

/// Checks that every word of a rule means something.
pub fn check_words(rule: &Rule) -> Result<(), Diagnostic> {
    let error = |term: &Term, message: String| Diagnostic::error(message).at(term.span, "");
    for term in [&rule.from, &rule.to]
        .into_iter()
        .flat_map(Term::subterms)
        .filter(|term| !term.is_variable())
    {
        let (head, given) = (&term.head, term.operands.len());
        match arity(head) {
            None if given > 0 && is_custom(head) => {}
            Some(wanted) if wanted != given => {
                return Err(error(term, format!("`{head}` takes {wanted} operands, not {given}")));
            }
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
    for condition @ Term { head, operands, .. } in &rule.when {
        if !CONDITIONS.contains(&head.as_str()) {
            let note = format!("the conditions are {}", CONDITIONS.join(", "));
            return Err(error(condition, format!("unknown condition `{head}`"))
                .note(note)
                .suggest(head, CONDITIONS));
        }
        if !matches!(&operands[..], [operand] if operand.is_variable()) {
            return Err(error(condition, format!("`{head}` takes one variable")));
        }
    }
    Ok(())
}

fn arity(operation: &str) -> Option<usize> {
    match Op::from_name(operation)? {
        Op::Unary(_) => Some(1),
        Op::Binary(_) => Some(2),
        Op::Select => Some(3),
        _ => None,
    }
}

/// A custom operation has its typing rule in place of an arity.
fn is_custom(operation: &str) -> bool {
    matches!(Op::from_name(operation), Some(Op::Custom(operation)) if suits_rules(operation))
}

/// A bare number takes any type of its own kind that can hold it.
fn literal(word: &str, ty: Scalar) -> Option<Value> {
    let as_written = Value::from_word(word).filter(|value| value.ty() == ty);
    let is_whole = word.parse::<i128>().is_ok();
    as_written.or_else(|| {
        Value::from_word(&format!("{word}{ty}")).filter(|_| is_whole == ty.is_integer())
    })
}

impl<'a> Instance<'a> {
    /// The rule with `ty` for every type that it leaves open, if it fits.
    pub fn of(rule: &'a Rule, ty: Scalar) -> Option<Self> {
        let attempt = |result| {
            let mut typing = Typing { ty, variables: Vec::new(), uses_ty: result == ty };
            let (from, to) = (typing.term(&rule.from, result)?, typing.term(&rule.to, result)?);
            let guards = rule
                .when
                .iter()
                .map(|condition| typing.condition(condition))
                .collect::<Option<Vec<_>>>()?;
            typing.uses_ty.then_some(Self {
                from,
                to,
                guards: guards.into_iter().flatten().collect(),
                variables: typing.variables,
            })
        };
        attempt(ty).or_else(|| attempt(Scalar::Bool))
    }
}

struct Typing<'a> {
    ty: Scalar,
    variables: Vec<(&'a str, Scalar)>,
    /// If not, this is only the rule's instance for `bool` again.
    uses_ty: bool,
}

impl<'a> Typing<'a> {
    fn term(&mut self, term: &'a Term, gives: Scalar) -> Option<Pattern<Operator>> {
        if term.is_variable() {
            let number = self.number(term).unwrap_or(self.variables.len());
            self.variables
                .extend((number == self.variables.len()).then_some((term.head.as_str(), gives)));
            return (self.variables[number].1 == gives).then_some(Pattern::Variable(number as u32));
        }
        if term.operands.is_empty() {
            return Some(Pattern::Apply(
                Operator::constant(literal(&term.head, gives)?),
                Vec::new(),
            ));
        }
        let op = Op::from_name(&term.head)?;
        let takes = |on: Scalar| {
            let operands = vec![Type::Scalar(on); term.operands.len()];
            op.accepts(&operands, Some(gives.into()), |_| None)
        };
        let on = match op {
            Op::Binary(op) if op.is_comparison() => self.ty,
            Op::Custom(_) => [gives, self.ty].into_iter().find(|&on| takes(on))?,
            _ => gives,
        };
        self.uses_ty |= on == self.ty;
        let fits = match op {
            Op::Unary(op) => Unary::accepts(op, on),
            Op::Binary(op) => Binary::result(op, on) == Some(gives),
            _ => true,
        };
        let first = if op == Op::Select { Scalar::Bool } else { on };
        let types = std::iter::once(first).chain(std::iter::repeat(on));
        let operands = term
            .operands
            .iter()
            .zip(types)
            .map(|(operand, ty)| self.term(operand, ty))
            .collect::<Option<_>>();
        Some(Pattern::Apply(Operator::Typed { op, on, gives }, operands.filter(|_| fits)?))
    }

    fn number(&self, variable: &Term) -> Option<usize> {
        self.variables.iter().position(|(name, _)| *name == variable.head)
    }

    /// `None` if the types already rule it out, and otherwise what is left to test when matching.
    fn condition(&self, condition: &Term) -> Option<Option<Guard<Operator>>> {
        let number = self.number(&condition.operands[0])?;
        let ty = self.variables[number].1;
        let test: fn(Operator) -> bool = match condition.head.as_str() {
            "signed" => return ty.is_signed().then_some(None),
            "unsigned" => return (ty.is_integer() && !ty.is_signed()).then_some(None),
            "nonzero" if ty.is_float() => {
                |constant| constant.value().is_some_and(|value| value.as_float() != 0.0)
            }
            "nonzero" => |constant| constant.value().is_some_and(|value| value.bits() != 0),
            _ => |_| true,
        };
        Some(Some((number as u32, test)))
    }
}
