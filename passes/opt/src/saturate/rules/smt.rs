//! Rules as questions for an SMT solver.
//!
//! An integer, `bool` or address is a bit-vector, and a float is a float of the theory, whose one
//! `NaN` equals itself. The theory defines division by zero, so traps are modelled beside values.

use filo_eqsat::Rule;
use filo_ssa::{Binary, Op, Scalar, Unary, Value};

use super::condition::Condition;
use super::instance::{Instance, Pattern};
use super::trial::refutation;
use crate::saturate::known::mask;
use crate::saturate::operator::Operator;

/// That a rule holds at one type.
pub struct Claim<'a> {
    /// The width of the type, in bits.
    pub width: u32,
    /// SMT-LIB commands whose assertions only a counterexample satisfies.
    pub script: String,
    /// The bit-vectors that the script declares for the rule's variables.
    pub variables: Vec<String>,
    instance: Instance<'a>,
}

impl Claim<'_> {
    /// The counterexample with these bits for the variables, in words, if the evaluator agrees
    /// that it is one.
    pub fn refutation(&self, bits: &[u64]) -> Option<String> {
        let sorts = self.instance.variables.iter().map(|(_, sort)| sort.scalar());
        let values: Vec<_> = sorts.zip(bits).map(|(ty, &bits)| Value::new(ty, bits)).collect();
        (values.len() == self.variables.len()).then(|| refutation(&self.instance, &values))?
    }
}

/// What must be proved of a rule that has passed its [test](super::test), narrowest type first.
/// There is nothing if it has an operation that the solver lacks: a custom one, or `frem`.
pub fn claims(rule: &Rule) -> Vec<Claim<'_>> {
    let instances = Scalar::ALL.into_iter().filter_map(|ty| Some((ty, Instance::of(rule, ty)?)));
    let claims = instances.map(|(ty, instance)| {
        let variables: Vec<_> = (0..instance.variables.len()).map(|at| format!("v{at}")).collect();
        let script = Script::default().of(&instance, &variables)?;
        Some(Claim { width: ty.bits(), script, variables, instance })
    });
    let mut claims = claims.collect::<Option<Vec<_>>>().unwrap_or_default();
    claims.sort_by_key(|claim| claim.width);
    // Where signs do not matter, two types ask the same question.
    claims.dedup_by(|a, b| a.script == b.script);
    claims
}

#[derive(Default)]
struct Script {
    text: String,
    /// The expression for each variable.
    variables: Vec<String>,
    names: usize,
    /// What would make the terms since the last [`take_traps`](Self::take_traps) trap.
    traps: Vec<String>,
}

impl Script {
    fn of(mut self, instance: &Instance<'_>, names: &[String]) -> Option<String> {
        for (name, (_, sort)) in names.iter().zip(&instance.variables) {
            self.text += &format!("(declare-const {name} (_ BitVec {}))\n", sort.scalar().bits());
            self.variables.push(from_bits(sort.scalar(), name));
        }
        for condition in &instance.conditions {
            let terms = condition.terms().iter().map(|term| self.term(term));
            let holds = match (condition, &terms.collect::<Option<Vec<_>>>()?[..]) {
                (Condition::True(_), [truth]) => format!("(= {truth} #b1)"),
                (Condition::Exact(op, ty, _), [a, b]) => exact(*op, *ty, a, b)?,
                _ => continue,
            };
            let traps = self.take_traps();
            self.text += &format!("(assert (or {traps} {holds}))\n");
        }
        let (from, from_traps) = (self.term(&instance.from)?, self.take_traps());
        let (to, to_traps) = (self.term(&instance.to)?, self.take_traps());
        let agree = format!("(and (= {from_traps} {to_traps}) (or {from_traps} (= {from} {to})))");
        Some(format!("{}(assert (not {agree}))\n", self.text))
    }

    fn take_traps(&mut self) -> String {
        format!("(or false {})", std::mem::take(&mut self.traps).join(" "))
    }

    /// Each operation gets a name, so that mentioning an operand twice does not double the text.
    fn term(&mut self, term: &Pattern) -> Option<String> {
        let (operator, operands) = match term {
            Pattern::Variable(number) => return Some(self.variables[*number as usize].clone()),
            Pattern::Apply(operator, operands) => (*operator, operands),
        };
        let operands: Vec<_> =
            operands.iter().map(|term| self.term(term)).collect::<Option<_>>()?;
        if let Operator::Typed { op: Op::Binary(Binary::Div | Binary::Rem), on, .. } = operator {
            self.traps.push(format!("(= {} {})", operands[1], bits(on, 0)));
        }
        let (value, sort) = (operation(operator, &operands)?, sort(operator.gives()));
        self.names += 1;
        self.text += &format!("(define-fun t{} () {sort} {value})\n", self.names);
        Some(format!("t{}", self.names))
    }
}

fn float_shape(ty: Scalar) -> &'static str {
    if ty == Scalar::F32 { "8 24" } else { "11 53" }
}

fn sort(ty: Scalar) -> String {
    match ty.is_float() {
        true => format!("(_ FloatingPoint {})", float_shape(ty)),
        false => format!("(_ BitVec {})", ty.bits()),
    }
}

fn bits(ty: Scalar, bits: u64) -> String {
    format!("(_ bv{} {})", bits & mask(ty), ty.bits())
}

fn from_bits(ty: Scalar, bits: &str) -> String {
    if ty.is_float() { format!("((_ to_fp {}) {bits})", float_shape(ty)) } else { bits.to_owned() }
}

fn operation(operator: Operator, operands: &[String]) -> Option<String> {
    let (op, on) = match (operator, operands) {
        (Operator::Typed { op, on, .. }, _) => (op, on),
        (Operator::TrailingZeros(ty), [a]) => {
            let lowest = |higher, bit: u32| {
                let count = bits(ty, bit.into());
                format!("(ite (= ((_ extract {bit} {bit}) {a}) #b1) {count} {higher})")
            };
            return Some((0..ty.bits()).rev().fold(bits(ty, ty.bits().into()), lowest));
        }
        _ => return None,
    };
    Some(match (op, operands) {
        (Op::Const(value), []) => from_bits(on, &bits(on, value.bits())),
        (Op::Unary(Unary::Neg), [a]) => format!("(bvneg {a})"),
        (Op::Unary(Unary::Not), [a]) => format!("(bvnot {a})"),
        (Op::Unary(Unary::FNeg), [a]) => format!("(fp.neg {a})"),
        (Op::Offset, [a, b]) => format!("(bvadd {a} {b})"),
        (Op::Select, [test, a, b]) => format!("(ite (= {test} #b1) {a} {b})"),
        (Op::Binary(op), [a, b]) => binary(op, on, a, b)?,
        _ => return None,
    })
}

fn binary(op: Binary, ty: Scalar, a: &str, b: &str) -> Option<String> {
    use Binary::*;
    let by_sign = |signed, unsigned| if ty.is_signed() { signed } else { unsigned };
    let function = match op {
        Add => "bvadd",
        Sub => "bvsub",
        Mul => "bvmul",
        Div => by_sign("bvsdiv", "bvudiv"),
        Rem => by_sign("bvsrem", "bvurem"),
        And => "bvand",
        Or => "bvor",
        Xor => "bvxor",
        Shl => "bvshl",
        Shr => by_sign("bvashr", "bvlshr"),
        Eq | Ne => "=",
        Lt => by_sign("bvslt", "bvult"),
        Le => by_sign("bvsle", "bvule"),
        FAdd => "fp.add RNE",
        FSub => "fp.sub RNE",
        FMul => "fp.mul RNE",
        FDiv => "fp.div RNE",
        FEq | FNe => "fp.eq",
        FLt => "fp.lt",
        FLe => "fp.leq",
        // The theory's remainder rounds its quotient, and no pattern faces right.
        FRem | Gt | Ge | FGt | FGe => return None,
    };
    Some(match op {
        Shl | Shr => format!("({function} {a} (bvand {b} {}))", bits(ty, (ty.bits() - 1).into())),
        Ne | FNe => format!("(ite ({function} {a} {b}) #b0 #b1)"),
        _ if op.is_comparison() => format!("(ite ({function} {a} {b}) #b1 #b0)"),
        _ => format!("({function} {a} {b})"),
    })
}

/// That an operation gives the same in a type wide enough for any result.
fn exact(op: Binary, ty: Scalar, a: &str, b: &str) -> Option<String> {
    let more = if op == Binary::Mul { ty.bits() } else { 1 };
    let extend = if ty.is_signed() { "sign_extend" } else { "zero_extend" };
    let wide = |term: &str| format!("((_ {extend} {more}) {term})");
    Some(format!("(= {} {})", wide(&binary(op, ty, a, b)?), binary(op, ty, &wide(a), &wide(b))?))
}
