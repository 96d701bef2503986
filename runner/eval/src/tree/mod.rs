//! Evaluates the Filo language's typed trees: `Typed`, `Core`, and every state between them.
//!
//! It is the meaning that desugarings are judged by, so it gives every form its own case, and puts
//! plainness before speed.

mod expr;
mod show;
mod stack;

use std::io::{BufWriter, Write};

use filo_ast::typed::{Borrow, Def, Expr};
use filo_ast::{DefId, Definitions, Typed};
use filo_ir::{Id, Item, List, Local, NameId, Program, Span};
use rustc_hash::FxHashMap;

use crate::{Meter, Outcome, Run, Stop};
use stack::{Address, Stack};

/// How many expressions may be in progress at once, over all calls.
const MAX_DEPTH: usize = 1_000_000;

/// Runs the `main` of a verified program. [Recast](Program::recast) a `Core` program first.
/// A step is one expression.
pub fn evaluate_tree(program: &Program<Typed>, run: Run<'_>) -> Outcome {
    let functions: FxHashMap<_, _> =
        program.items.iter().map(|item| (DefId(item.name), item)).collect();
    let main = program
        .item(filo_ssa::MAIN)
        .ok_or_else(|| Stop::trap("there is no function `main`", Span::NONE));
    let main = match run.parse_arguments(&[]).and(main) {
        Ok(main) => main,
        Err(stop) => return Outcome { result: Err(stop), steps: 0 },
    };
    let mut machine = Machine {
        definitions: &program.context,
        functions,
        stack: Stack::default(),
        variables: Vec::new(),
        frame: Frame { function: main, first_variable: 0 },
        depth: 0,
        steps: 0,
        next_reading: 0,
        meter: Meter::start(run.limits),
        output: BufWriter::new(run.output),
    };
    let result = match machine.call(DefId(main.name), &[]) {
        Err(Exit::Stop(stop)) => Err(*stop),
        _ => Ok(()),
    };
    let flushed = machine.output.flush().map_err(Stop::from);
    Outcome { result: result.and(flushed), steps: machine.steps }
}

/// Why an expression gave no value.
enum Exit {
    Break(Address),
    Continue,
    Return(Address),
    Stop(Box<Stop>),
}

impl<T: Into<Stop>> From<T> for Exit {
    fn from(stop: T) -> Self {
        Self::Stop(Box::new(stop.into()))
    }
}

type Flow<T = Address> = Result<T, Exit>;

#[derive(Clone, Copy)]
struct Frame<'p> {
    function: &'p Item<Typed>,
    first_variable: usize,
}

struct Machine<'p, 'o> {
    definitions: &'p Definitions,
    functions: FxHashMap<DefId, &'p Item<Typed>>,
    stack: Stack,
    /// The address of each variable of each call in progress.
    variables: Vec<Address>,
    frame: Frame<'p>,
    depth: usize,
    steps: u64,
    /// The step at which to consult the meter again.
    next_reading: u64,
    meter: Meter,
    output: BufWriter<&'o mut dyn Write>,
}

impl Machine<'_, '_> {
    fn variable(&mut self, local: Local) -> &mut Address {
        &mut self.variables[self.frame.first_variable + local.index()]
    }

    fn step(&mut self) -> Flow<()> {
        self.steps += 1;
        if self.steps > self.next_reading {
            self.next_reading = self.steps + self.meter.allowance(self.steps)?;
        }
        Ok(())
    }

    /// Evaluates an expression, and says where its value is. A variable or a part of one stays
    /// where it is, and temporaries may be left on the stack.
    fn locate(&mut self, id: Id<Expr>) -> Flow {
        self.step()?;
        if self.depth == MAX_DEPTH {
            return Err(stack::overflow());
        }
        self.depth += 1;
        let result = filo_ir::deep(|| self.form(id));
        self.depth -= 1;
        result
    }

    /// Evaluates an expression, and pushes its value and nothing else.
    fn push(&mut self, id: Id<Expr>) -> Flow {
        let (top, value) = (self.stack.top(), self.locate(id)?);
        self.stack.keep_only(top, value, self.size(self.frame.function.note(id)))
    }

    /// What a variable or a parameter is bound to: the place of a `Borrow`, and otherwise a copy.
    fn bound_value(&mut self, id: Id<Expr>) -> Flow {
        if self.frame.function.is::<Borrow>(id) { self.locate(id) } else { self.push(id) }
    }

    fn call(&mut self, name: DefId, arguments: &[Id<Expr>]) -> Flow {
        let arguments = arguments
            .iter()
            .map(|&argument| self.bound_value(argument))
            .collect::<Flow<List<_>>>()?;
        let function = self.functions[&name];
        let Def::Function { params, body, .. } = function.get(function.root());
        let first_variable = self.variables.len();
        if first_variable * size_of::<Address>() > stack::MAX_SIZE {
            return Err(stack::overflow());
        }
        let caller = std::mem::replace(&mut self.frame, Frame { function, first_variable });
        self.variables.resize(first_variable + function.local_count(), 0);
        for (param, argument) in params.into_iter().zip(arguments) {
            *self.variable(function.get(param).name) = argument;
        }
        let result = self.locate(body);
        self.variables.truncate(first_variable);
        self.frame = caller;
        match result {
            Err(Exit::Return(value)) => Ok(value),
            // The body may be an `inout` parameter, which the caller must not take for a place.
            Ok(value) => {
                self.stack.keep_only(self.stack.top(), value, self.size(function.note(body)))
            }
            Err(exit) => Err(exit),
        }
    }
}
