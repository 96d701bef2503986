//! A quick test of a rule on edge and random values, so that a false one is refused before it can
//! miscompile anything.

use filo_eqsat::Rule;
use filo_ir::{Diagnostic, List};
use filo_ssa::{Binary, Scalar, Value, convert};
use rustc_hash::FxHashSet;

use super::condition::Condition;
use super::instance::{Instance, Pattern};
use super::words::check_rule;
use crate::saturate::operator::Operator;

const TRIALS: usize = 600;

/// Checks that a rule fits some type, and looks for a counterexample in each that it fits. Where
/// one side traps the other must too, since the e-graph takes the two to be equal everywhere.
pub fn test(rule: &Rule) -> Result<(), Diagnostic> {
    check_rule(rule)?;
    let mut types = Scalar::ALL;
    types.sort_by_key(|ty| !matches!(ty, Scalar::I64 | Scalar::F64));
    let instances: Vec<_> = types.into_iter().filter_map(|ty| Instance::of(rule, ty)).collect();
    if instances.is_empty() {
        return Err(rule.error("fits no type").note(
            "both sides must have one type, and a float takes `fadd` and `1.0`, not `add` and `1`",
        ));
    }
    instances
        .iter()
        .find_map(counterexample)
        .map_or(Ok(()), |example| Err(rule.error("is false").note(example)))
}

fn counterexample(instance: &Instance<'_>) -> Option<String> {
    let mut random = fastrand::Rng::with_seed(0);
    let mut literals = Vec::new();
    [&instance.from, &instance.to]
        .into_iter()
        .chain(instance.conditions.iter().flat_map(Condition::terms))
        .for_each(|side| collect_literals(side, &mut literals));
    let pools: Vec<_> = instance
        .variables
        .iter()
        .map(|(_, sort)| edge_values(sort.scalar(), &literals, instance.variables.len() == 1))
        .collect();
    (0..TRIALS).find_map(|trial| {
        // The first trials count through every combination of edge values, as far as they get.
        let mut digits = trial;
        let values = pools.iter().map(|pool| {
            let digit = digits % pool.len();
            digits /= pool.len();
            match (trial < TRIALS / 2, random.bool()) {
                (true, _) => pool[digit],
                (false, true) => pool[random.usize(..pool.len())],
                (false, false) => random_value(pool[0].ty(), &mut random),
            }
        });
        refutation(instance, &values.collect::<List<_>>())
    })
}

/// How a rule fails for these values of its variables, if it does.
pub(super) fn refutation(instance: &Instance<'_>, values: &[Value]) -> Option<String> {
    let evaluate =
        |term: &Pattern| term.evaluate(&|variable| values[variable], &Operator::evaluate);
    let may_hold = |condition: &Condition| {
        let values: Option<List<_>> = condition.terms().iter().map(evaluate).collect();
        condition.may_hold(values.as_deref())
    };
    let is_nan = |side: Option<Value>| {
        side.is_some_and(|value| value.ty().is_float() && value.as_float().is_nan())
    };
    let (from, to) = (evaluate(&instance.from), evaluate(&instance.to));
    if from == to || is_nan(from) && is_nan(to) || !instance.conditions.iter().all(may_hold) {
        return None;
    }
    let given = instance.variables.iter().zip(values);
    let given: String =
        given.map(|((name, _), value)| format!("with {name} = {value}, ")).collect();
    let [from, to] = [from, to].map(|side| side.map_or("a trap".into(), |value| value.to_string()));
    Some(format!("{given}`from` gives {from} but `to` gives {to}"))
}

fn collect_literals(pattern: &Pattern, literals: &mut Vec<Value>) {
    if let Pattern::Apply(operator, operands) = pattern {
        literals.extend(operator.value());
        operands.iter().for_each(|operand| collect_literals(operand, literals));
    }
}

/// The values at which rules tend to fail, which include the rule's own. A variable of 8 bits that
/// is `alone` in its rule gets every value.
fn edge_values(ty: Scalar, literals: &[Value], alone: bool) -> Vec<Value> {
    let top = 1u64 << (ty.bits() - 1);
    let mut values: Vec<_> = match ty {
        Scalar::Char => ['\0', 'a', 'b', char::MAX].map(Value::from).into(),
        Scalar::F32 | Scalar::F64 => {
            let finite = [0.0, -0.0, 1.0, -1.0, 0.1, 3.0, 1e-45, 5e-324, f32::MAX.into(), f64::MAX];
            finite
                .into_iter()
                .chain([f64::INFINITY, f64::NEG_INFINITY, f64::NAN])
                .map(|value| Value::float(ty, value))
                .collect()
        }
        _ => [0, 1, u64::MAX, 2, 3, u64::MAX - 1, top, top - 1, top + 1, ty.bits().into()]
            .map(|bits| Value::new(ty, bits))
            .into(),
    };
    let own: Vec<_> = literals.iter().copied().filter(|literal| literal.ty() == ty).collect();
    values.extend(&own);
    if ty.is_integer() {
        // These solve the simplest equations that a rule's constants can form.
        let operands = || own.iter().copied().chain([Value::new(ty, 1)]);
        for (a, b) in own.iter().flat_map(|&a| operands().map(move |b| (a, b))) {
            let inverses = [
                Binary::Add,
                Binary::Sub,
                Binary::Mul,
                Binary::Div,
                Binary::Xor,
                Binary::Shl,
                Binary::Shr,
            ];
            values.extend(inverses.into_iter().filter_map(|op| op.apply(a, b).ok()));
        }
    }
    if alone && ty.bits() == 8 {
        values.extend((0..256).map(|bits| Value::new(ty, bits)));
    }
    let mut seen = FxHashSet::default();
    values.retain(|&value| seen.insert(value));
    values
}

fn random_value(ty: Scalar, random: &mut fastrand::Rng) -> Value {
    match ty {
        Scalar::Char => random.char(..).into(),
        Scalar::F32 | Scalar::F64 => convert((random.f64() * 200.0 - 100.0).into(), ty),
        _ => Value::new(ty, (random.i64(..) >> random.u32(..64)) as u64),
    }
}
