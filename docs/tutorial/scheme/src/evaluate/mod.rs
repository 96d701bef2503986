//! The meaning of every form. With it a program can be run after any pass, so a golden test can
//! name the pass that broke one. It is written to be plain, and `run` uses a faster one on Cfg.

mod environment;
mod heap;
mod primitives;

use std::collections::HashMap;
use std::time::Instant;

use environment::Environment;
use filo::prelude::*;
use heap::{Closure, Entry, Heap, Object, Value};

use crate::prim::trap;
use crate::stages::any::{self, Binding, Capture, Data, Expr, Function, Procedure, Statement};
use crate::stages::{Any, PROGRAM};
use crate::{Datum, Prim, verify};

/// The most calls and expressions that may be under way.
const MAX_DEPTH: usize = 1_000_000;

/// Why a program stopped, and where.
struct Trap(String, Span);

type Evaluated<T = Value> = Result<T, Trap>;

pub fn evaluate(program: &Program<Any>, run: Run<'_>) -> Result<Outcome, Diagnostic> {
    let mut machine = Machine {
        procedures: verify::procedures(program),
        deadline: run.timeout.and_then(|timeout| Instant::now().checked_add(timeout)),
        heap: Heap::default(),
        structures: HashMap::new(),
        primitives: HashMap::new(),
        depth: 0,
    };
    let start = machine.enter(PROGRAM.into(), &[]);
    let shown = machine
        .finish(start)
        .and_then(|value| machine.heap.show(value).map_err(|message| Trap(message, Span::NONE)));
    match shown {
        Ok(value) => run.answer(value),
        Err(Trap(message, span)) => Ok(match run.sources.position(span) {
            Some(place) if message != trap::MEMORY => {
                Outcome::trap(format!("{message} at {place}"))
            }
            _ => Outcome::trap(message),
        }),
    }
}

struct Machine<'a> {
    procedures: HashMap<Symbol, (&'a Item<Any>, Procedure)>,
    deadline: Option<Instant>,
    heap: Heap<'a>,
    /// Quoted structures and primitives are made once.
    structures: HashMap<Id<Data>, Value>,
    primitives: HashMap<Prim, Value>,
    depth: usize,
}

/// An expression in tail position is handed back, so that it takes no stack.
enum Step<'a> {
    Done(Value),
    Next(&'a Item<Any>, Id<Expr>, Environment),
}

impl<'a> Machine<'a> {
    fn finish(&mut self, mut step: Step<'a>) -> Evaluated {
        if self.depth == MAX_DEPTH {
            return Err(Trap(trap::STACK.into(), Span::NONE));
        }
        self.depth += 1;
        loop {
            match step {
                Step::Next(item, id, scope) => step = deep(|| self.step(item, id, scope))?,
                Step::Done(value) => {
                    self.depth -= 1;
                    return Ok(value);
                }
            }
        }
    }

    fn step(
        &mut self,
        item: &'a Item<Any>,
        id: Id<Expr>,
        mut env: Environment,
    ) -> Evaluated<Step<'a>> {
        let span = item.span(id);
        let at = |message: String| Trap(message, span);
        let eval =
            |this: &mut Self, id, env: &Environment| this.finish(Step::Next(item, id, env.clone()));
        let eval_all = |this: &mut Self, ids: &[Id<Expr>], env: &Environment| {
            ids.iter().map(|&id| eval(this, id, env)).collect::<Evaluated<List<_>>>()
        };
        let get = |name, env: &Environment| env.cell(name).map(|cell| cell.get()).map_err(at);
        let get_all = |names: &[Local], env: &Environment| {
            names.iter().map(|&name| get(name, env)).collect::<Evaluated<List<_>>>()
        };
        let procedure = |params, body, env| Closure {
            entry: Entry::Body { item, params, body, env },
            slots: Vec::new(),
        };
        let done = |value: Value| Ok(Step::Done(value));

        let next = match item.get(id) {
            Expr::Literal(datum) | Expr::Quote(datum) => return done(datum.into()),
            Expr::Truth(truth) => return done(Datum::Boolean(truth).into()),
            Expr::Structure(data) => return done(self.structure(item, data)?),
            Expr::Primitive(prim) => return done(self.primitive(prim)?),
            Expr::Ref(name) => return done(get(name, &env)?),
            Expr::Set { name, value } => {
                env.cell(name).map_err(at)?.set(eval(self, value, &env)?);
                return done(Value::VOID);
            }

            Expr::If { test, then, otherwise } | Expr::Branch { test, then, otherwise } => {
                if eval(self, test, &env)?.is_true() { then } else { otherwise }
            }
            Expr::When { test, then } if eval(self, test, &env)?.is_true() => then,
            Expr::When { .. } => return done(Value::VOID),
            Expr::And(tests) | Expr::Or(tests) => {
                let goes_on = item.is::<any::And>(id);
                let Some((&last, others)) = tests.split_last() else {
                    return done(Datum::Boolean(goes_on).into());
                };
                for &test in others {
                    let value = eval(self, test, &env)?;
                    if value.is_true() != goes_on {
                        return done(value);
                    }
                }
                last
            }
            Expr::Body { first, rest } => rest
                .iter()
                .try_fold(first, |before, &next| eval(self, before, &env).map(|_| next))?,
            Expr::Begin { effects, value } => eval_all(self, &effects, &env).map(|_| value)?,
            Expr::Assigned { body, .. } | Expr::Labels { body, .. } => body,

            Expr::Let { bindings, body } => {
                for Binding { name, value } in bindings.iter().map(|&id| item.get(id)) {
                    env = env.with([(name, eval(self, value, &env)?)]);
                }
                body
            }
            Expr::Block { statements, value } => {
                for Statement { name, value } in statements.iter().map(|&id| item.get(id)) {
                    env = env.with(name.zip(Some(eval(self, value, &env)?)));
                }
                value
            }
            Expr::Letrec { bindings, body } => {
                let bindings: Vec<_> = bindings.iter().map(|&id| item.get(id)).collect();
                env = env.with(bindings.iter().map(|binding| (binding.name, Value::VOID)));
                for Binding { name, value } in bindings {
                    env.cell(name).map_err(at)?.set(eval(self, value, &env)?);
                }
                body
            }
            Expr::NamedLet { name, bindings, body } => {
                let pairs = bindings.iter().map(|&id| item.get(id));
                let (params, values): (_, List<_>) = pairs.map(|it| (it.name, it.value)).unzip();
                env = env.with([name].into_iter().zip(self.heap.coming()));
                self.make(procedure(params, body, env.clone()))?;
                let mut operands = eval_all(self, &values, &env)?;
                operands.insert(0, get(name, &env)?);
                return self.call(None, &operands, span);
            }

            Expr::Lambda { params, body } => return done(self.make(procedure(params, body, env))?),
            Expr::Fix { functions, body } => {
                env =
                    env.with(functions.iter().map(|&id| item.get(id).name).zip(self.heap.coming()));
                for Function { params, body, .. } in functions.iter().map(|&id| item.get(id)) {
                    self.make(procedure(params, body, env.clone()))?;
                }
                body
            }
            Expr::Closures { closures, body } => {
                env =
                    env.with(closures.iter().map(|&id| item.get(id).name).zip(self.heap.coming()));
                for any::Closure { name, mut free, params, body } in
                    closures.iter().map(|&id| item.get(id))
                {
                    free.push(name);
                    let captured = free.iter().copied().zip(get_all(&free, &env)?);
                    self.make(procedure(params, body, Environment::default().with(captured)))?;
                }
                body
            }
            Expr::Close { captures, body } => {
                env =
                    env.with(captures.iter().map(|&id| item.get(id).name).zip(self.heap.coming()));
                for Capture { code, free, .. } in captures.iter().map(|&id| item.get(id)) {
                    let slots = get_all(&free, &env)?.into_vec();
                    self.make(Closure { entry: Entry::Code(code), slots })?;
                }
                body
            }
            Expr::Unpack { closure, names, body } => {
                for (index, name) in names.into_iter().enumerate() {
                    env = env
                        .with([(name, *self.heap.slot(get(closure, &env)?, index).map_err(at)?)]);
                }
                body
            }
            Expr::Allocate { code, size, .. } => {
                let slots = self.heap.filled(size, Value::VOID).map_err(at)?;
                return done(self.make(Closure { entry: Entry::Code(code), slots })?);
            }
            Expr::Fill { closure, index, value } => {
                *self.heap.slot(get(closure, &env)?, index).map_err(at)? = get(value, &env)?;
                return done(Value::VOID);
            }
            Expr::Slot { closure, index } => {
                return done(*self.heap.slot(get(closure, &env)?, index).map_err(at)?);
            }

            Expr::Apply { prim, args } | Expr::Test { prim, args } => {
                let operands = eval_all(self, &args, &env)?;
                return done(self.heap.apply(prim, &operands).map_err(at)?);
            }
            Expr::Operate { prim, operands } | Expr::Check { prim, operands } => {
                return done(self.heap.apply(prim, &get_all(&operands, &env)?).map_err(at)?);
            }
            Expr::Call { callee, mut args } => {
                args.insert(0, callee);
                let operands = eval_all(self, &args, &env)?;
                return self.call(None, &operands, span);
            }
            Expr::CallKnown { code, args } => {
                let operands = eval_all(self, &args, &env)?;
                return self.call(Some(code), &operands, span);
            }
            Expr::Invoke { code, operands }
            | Expr::InnerCall { code, operands }
            | Expr::TailCall { code, operands } => {
                return self.call(code, &get_all(&operands, &env)?, span);
            }
        };
        Ok(Step::Next(item, next, env))
    }

    /// Calls the first operand, which is a closure of `code` if that is known.
    fn call(
        &mut self,
        code: Option<Symbol>,
        operands: &[Value],
        span: Span,
    ) -> Evaluated<Step<'a>> {
        if self.deadline.is_some_and(|deadline| Instant::now() > deadline) {
            return Err(Trap(trap::TIME.into(), Span::NONE));
        }
        if let Some(code) = code {
            return Ok(self.enter(code, operands));
        }
        let (callee, args) = (self.heap.closure(operands[0]), &operands[1..]);
        match &callee.ok_or(Trap(trap::CALLEE.into(), span))?.entry {
            Entry::Body { item, params, body, env } if params.len() == args.len() => Ok(
                Step::Next(item, *body, env.with(params.iter().copied().zip(args.iter().copied()))),
            ),
            &Entry::Code(code) if self.procedures[&code].1.params.len() == operands.len() => {
                Ok(self.enter(code, operands))
            }
            &Entry::Primitive(prim) if prim.arity() == args.len() => {
                self.heap.apply(prim, args).map(Step::Done).map_err(|why| Trap(why, Span::NONE))
            }
            _ => Err(Trap(trap::ARITY.into(), span)),
        }
    }

    fn enter(&self, code: Symbol, operands: &[Value]) -> Step<'a> {
        let (item, Procedure { params, body }) = &self.procedures[&code];
        let bindings = params.iter().copied().zip(operands.iter().copied());
        Step::Next(item, *body, Environment::default().with(bindings))
    }

    fn make(&mut self, closure: Closure<'a>) -> Evaluated {
        self.heap.add(Object::Procedure(closure)).map_err(|why| Trap(why, Span::NONE))
    }

    fn primitive(&mut self, prim: Prim) -> Evaluated {
        if !self.primitives.contains_key(&prim) {
            let value = self.make(Closure { entry: Entry::Primitive(prim), slots: Vec::new() })?;
            self.primitives.insert(prim, value);
        }
        Ok(self.primitives[&prim])
    }

    fn structure(&mut self, item: &Item<Any>, data: Id<Data>) -> Evaluated {
        let (prim, parts) = match item.get(data) {
            _ if let Some(&value) = self.structures.get(&data) => return Ok(value),
            Data::Leaf(datum) => return Ok(datum.into()),
            Data::Pair(car, cdr) => (Prim::Cons, list![car, cdr]),
            Data::Vector(elements) => (Prim::Vector, elements),
        };
        let parts = parts.iter().map(|&part| deep(|| self.structure(item, part)));
        let parts = parts.collect::<Evaluated<List<_>>>()?;
        let value = self.heap.apply(prim, &parts).map_err(|why| Trap(why, Span::NONE))?;
        self.structures.insert(data, value);
        Ok(value)
    }
}
