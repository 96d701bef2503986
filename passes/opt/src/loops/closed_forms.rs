//! Closed forms of loops.
//!
//! ```text
//! .loop(i, sum):                          rounds = sub n, first
//!   total = add sum, i              =>    total = …
//!   next = add i, one                     jump .done
//!   branch (lt next, n), .loop(next, total), .done
//! ```
//!
//! The loop must be one pure block, which counts by one. If each value that it gives is a polynomial
//! in the number of the round, of degree three or less, then its first four values decide it, by
//! Newton's forward differences. That is exact in wrapping arithmetic too. The loop stays, for when
//! the number of rounds does not fit its type.

use filo_ir::{Item, List, Local, Program};
use filo_pass::{ProgramPass, Report, pass};
use filo_ssa::ssa::{Block, Branch, Edge, Inst, Jump};
use filo_ssa::{Binary, Op, Scalar, Ssa};
use rustc_hash::FxHashMap;

use super::Nest;
use crate::analysis::{Counter, Shape};
use crate::blocks::NewBlocks;
use crate::code::Code;
use crate::edit::copy;
use crate::growth::{Budget, Growth};

const MAX_DEGREE: usize = 3;

/// The largest loop to consider, as it is copied for each degree.
const MAX_SIZE: usize = 16;

/// About what checking the number of rounds takes.
const GUARD: usize = 8;

/// Multiplying by this divides a multiple of three by three, at any width up to 64 bits.
const THIRD: i128 = 0xAAAA_AAAA_AAAA_AAAB;

/// Computes the results of a loop that sums polynomials without running it.
#[pass(stage = Ssa, scope = program, builds(Jump, Branch))]
pub struct ClosedForms {
    /// How much the program may grow.
    #[default((percent: 5, plus: 60))]
    growth: Growth,
}

impl ProgramPass for ClosedForms {
    fn run(&self, program: &mut Program<Ssa>, report: &mut Report<'_>) {
        self.growth.share(program, report, close);
    }
}

fn close(f: &mut Item<Ssa>, budget: &mut Budget<'_, '_>) {
    let Some(nest) = Nest::of(f) else { return };
    let (mut outputs, mut new) = (nest.outputs(f), NewBlocks::new(&nest.flow));
    for shape in nest.shapes().filter(|shape| shape.header == shape.back.from) {
        let (header, results) = (nest.flow.ids[shape.header], &mut outputs[shape.header]);
        let Some(counter) = nest.counter(f, shape).filter(|it| it.step.abs() == 1) else {
            continue;
        };
        let body: Vec<_> = nest.instructions(f, shape).collect();
        if body.len() > MAX_SIZE || !body.iter().all(|inst| nest.definitions.can_speculate(inst)) {
            continue;
        }
        results.extend(
            f.each(counter.exit.edge, Edge::ARGS).filter(|&arg| !nest.is_invariant(shape, arg)),
        );
        let degrees = degrees(f, &nest, shape, &body, counter.ty);
        let Some(results) =
            results.iter().map(|it| Some((*it, *degrees.get(it)?))).collect::<Option<Vec<_>>>()
        else {
            continue;
        };
        let highest = results.iter().map(|(_, degree)| *degree).max().unwrap_or(0);
        if !budget.spend(GUARD + highest * (body.len() + 3 * results.len())) {
            continue;
        }
        budget.remark(f, header, || "this loop has a closed form".into());

        let (preheader, span) = (nest.flow.ids[shape.entry.from], f.span(header));
        let mut code = Code::new(f.at(span), "rounds");
        let (last, is_sound) = last_round(&mut code, &counter);
        code.append_to(preheader);
        let to = f.copy(counter.exit.edge);
        let exit = f.add(Jump { to });
        let closed = new.add(f, shape.entry.from, "closed", List::new(), exit);
        let then = f.add(Edge { label: f.field(closed, Block::LABEL), args: List::new() });
        f.set(
            f.field(preheader, Block::EXIT),
            Branch { test: is_sound, then, otherwise: shape.entry.edge },
        );

        let (carried, mut code) = (shape.carried(f, &nest.flow), Code::new(f, "term"));
        let mut values: FxHashMap<_, _> = carried.iter().map(|it| (it.param, it.first)).collect();
        let mut rounds = Vec::new();
        for _ in 0..=highest {
            for Inst { dest, op, args } in
                body.iter().filter(|it| it.dest.is_some_and(|dest| degrees.contains_key(&dest)))
            {
                let args: List<_> =
                    args.iter().map(|arg| *values.get(arg).unwrap_or(arg)).collect();
                values.extend(dest.map(|dest| (dest, code.value(counter.ty.into(), *op, &args))));
            }
            let next = carried
                .iter()
                .map(|it| (it.param, *values.get(&it.next).unwrap_or(&it.next)))
                .collect();
            rounds.push(std::mem::replace(&mut values, next));
        }
        let choices = binomials(&mut code, last, counter.ty);
        for (result, degree) in results {
            let value = newton(
                &mut code,
                rounds[..=degree].iter().map(|round| round[&result]).collect(),
                &choices,
            );
            code.push(copy(result, value));
        }
        code.append_to(closed);
    }
    new.insert_and_repair(f);
}

/// The degree of each value of the loop that is a polynomial.
fn degrees(
    f: &Item<Ssa>,
    nest: &Nest,
    shape: Shape,
    body: &[Inst],
    ty: Scalar,
) -> FxHashMap<Local, usize> {
    let (mut degrees, carried) = (FxHashMap::default(), shape.carried(f, &nest.flow));
    for _ in 0..=MAX_DEGREE {
        let of = |degrees: &FxHashMap<_, usize>, local| {
            degrees.get(&local).copied().or(nest.is_invariant(shape, local).then_some(0))
        };
        for variable in carried.iter().filter(|it| nest.definitions.is_sure(it.first)) {
            let step = variable.step(f, &nest.definitions).and_then(|(_, step)| of(&degrees, step));
            degrees.extend(step.map(|degree| (variable.param, degree + 1)));
        }
        for Inst { dest, op, args } in body {
            let operands: Option<List<_>> = args.iter().map(|&arg| of(&degrees, arg)).collect();
            let degree = match (op, operands.as_deref()) {
                (Op::Const(_), _) => 0,
                (Op::Binary(Binary::Add | Binary::Sub), Some(&[a, b])) => a.max(b),
                (Op::Binary(Binary::Mul), Some(&[a, b])) => a + b,
                _ => continue,
            };
            degrees.extend(dest.zip(Some(degree)));
        }
        degrees.retain(|&local, degree| *degree <= MAX_DEGREE && f.local_note(local) == ty.into());
    }
    degrees
}

/// The number of the last round, from zero, and whether that is right.
fn last_round(code: &mut Code<'_>, counter: &Counter) -> (Local, Local) {
    let [zero, step] = [0, counter.step].map(|number| code.integer(counter.ty, number));
    let mut stepped =
        |value, wanted| if wanted { code.binary(Binary::Add, value, step) } else { value };
    let (tested, end) = (
        stepped(counter.variable.first, counter.tests_next),
        stepped(counter.bound, counter.is_inclusive()),
    );
    let (low, high) = if counter.step > 0 { (tested, end) } else { (end, tested) };
    let last = code.binary(Binary::Sub, high, low);
    let mut tests = vec![code.binary(Binary::Le, low, high), code.binary(Binary::Ge, last, zero)];
    tests.extend(counter.is_inclusive().then(|| code.binary(counter.strict(), counter.bound, end)));
    (last, tests[1..].iter().fold(tests[0], |all, &test| code.binary(Binary::And, all, test)))
}

/// The ways to choose one, two and three of `n`, which is not negative.
fn binomials(code: &mut Code<'_>, n: Local, ty: Scalar) -> [Local; MAX_DEGREE] {
    let [one, two, third] = [1, 2, THIRD].map(|number| code.integer(ty, number));
    // Half of whichever of `n` and `n - 1` is even, times the other.
    let half = code.binary(Binary::Div, n, two);
    let rest = code.binary(Binary::Sub, n, half);
    let double = code.binary(Binary::Add, rest, rest);
    let odd = code.binary(Binary::Sub, double, one);
    let (pairs, left) = (code.binary(Binary::Mul, half, odd), code.binary(Binary::Sub, n, two));
    let thrice = code.binary(Binary::Mul, pairs, left);
    [n, pairs, code.binary(Binary::Mul, thrice, third)]
}

/// The later value of the polynomial that starts with these, given the binomials of its round.
fn newton(code: &mut Code<'_>, mut values: Vec<Local>, choices: &[Local]) -> Local {
    choices[..values.len() - 1].iter().fold(values[0], |sum, &choice| {
        values = values.windows(2).map(|pair| code.binary(Binary::Sub, pair[1], pair[0])).collect();
        let term = code.binary(Binary::Mul, values[0], choice);
        code.binary(Binary::Add, sum, term)
    })
}
