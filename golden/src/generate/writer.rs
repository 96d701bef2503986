//! The text being written, and what is known of the place where it ends.

use std::fmt::{self, Display, Write};

use fastrand::Rng;

use super::calls::{Callee, Effects, Returns};

/// About the most instructions that one construct may execute, over all its repeats.
const BUDGET: u64 = 2_000;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Type {
    Int,
    Bool,
    Float,
    Char,
    Pointer(&'static Type),
}

impl Type {
    pub fn pointee(self) -> Option<Type> {
        if let Type::Pointer(&pointee) = self { Some(pointee) } else { None }
    }

    pub fn is_scalar(self) -> bool {
        self.pointee().is_none()
    }
}

impl Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Type::Int => f.write_str("int"),
            Type::Bool => f.write_str("bool"),
            Type::Float => f.write_str("float"),
            Type::Char => f.write_str("char"),
            Type::Pointer(pointee) => write!(f, "ptr<{pointee}>"),
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Var {
    pub number: u32,
    pub ty: Type,
    /// Whether any statement may assign to it.
    pub is_mutable: bool,
    pub fact: Fact,
    /// The scope that it belongs to. What a pointer points to lasts at least as long as that.
    pub depth: u32,
}

/// What holds of a variable wherever it is in scope.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Fact {
    Nothing,
    /// It has this value, which the optimiser may be unable to see.
    Equals(i64),
    /// It is not negative, and is less than this.
    Below(i64),
    /// It points to at least this many cells that have been written.
    Cells(i64),
}

impl Display for Var {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "v{}", self.number)
    }
}

#[derive(Clone, Copy)]
pub struct Label(u32);

impl Display for Label {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, ".b{}", self.0)
    }
}

/// A place that a `break` or `continue` may go to.
#[derive(Clone, Copy)]
pub struct Exit {
    pub label: Label,
    /// How many allocations are still owned there.
    pub owned: usize,
}

/// An instruction that is safe to run again wherever its operands are in scope.
#[derive(Clone)]
pub struct Computation {
    pub ty: Type,
    pub op: String,
    pub operands: Vec<Var>,
    pub cost: u64,
}

pub struct Writer {
    pub random: Rng,
    pub text: String,
    pub instructions: usize,
    pub may_trap: bool,
    pub callees: Vec<Callee>,
    names: u32,

    pub effects: Effects,
    pub returns: Returns,
    /// The variables that are assigned on every path to here.
    pub scope: Vec<Var>,
    pub depth: u32,
    /// The allocations that this function has yet to free.
    pub owned: Vec<Var>,
    pub exits: Vec<Exit>,
    pub history: Vec<Computation>,
    /// The most times that this place runs in one call.
    pub repeats: u64,
    /// The most instructions that one call executes up to here.
    pub cost: u64,
}

impl Writer {
    pub fn new(random: Rng, may_trap: bool) -> Self {
        Self {
            random,
            text: String::new(),
            instructions: 0,
            may_trap,
            callees: Vec::new(),
            names: 0,
            effects: Effects::Prints,
            returns: Returns::Nothing,
            scope: Vec::new(),
            depth: 0,
            owned: Vec::new(),
            exits: Vec::new(),
            history: Vec::new(),
            repeats: 1,
            cost: 0,
        }
    }

    pub fn one_in(&mut self, times: u32) -> bool {
        self.random.u32(..times) == 0
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.random.usize(..choices.len())]
    }

    /// Whether to leave out what keeps an operation from trapping.
    pub fn takes_a_risk(&mut self) -> bool {
        self.may_trap && self.one_in(3)
    }

    /// How many times something of this cost may run here.
    pub fn affordable(&self, cost: u64) -> u64 {
        BUDGET / (self.repeats * cost.max(1))
    }

    /// A variable in scope that suits. Recent ones are likelier, so that values form chains.
    pub fn find(&mut self, suits: impl Fn(&Var) -> bool) -> Option<Var> {
        let suitable: Vec<_> = self.scope.iter().copied().filter(suits).collect();
        let oldest = if self.one_in(3) { suitable.len().saturating_sub(3) } else { 0 };
        self.random.choice(&suitable[oldest..]).copied()
    }

    pub fn line(&mut self, line: impl Display) {
        writeln!(self.text, "{line}").expect("a string takes any text");
    }

    /// An instruction with no result.
    pub fn effect(&mut self, op: impl Display, operands: &[Var]) {
        self.instructions += 1;
        self.cost += self.repeats;
        let operands = fmt::from_fn(|f| operands.iter().try_for_each(|each| write!(f, " {each}")));
        self.line(format_args!("  {op}{operands};"));
    }

    pub fn assign(&mut self, target: Var, op: impl Display, operands: &[Var]) {
        self.effect(format_args!("{target}: {} = {op}", target.ty), operands);
    }

    /// A new name, which is not yet in scope.
    pub fn variable(&mut self, ty: Type) -> Var {
        self.names += 1;
        Var { number: self.names, ty, is_mutable: false, fact: Fact::Nothing, depth: self.depth }
    }

    /// An instruction whose result only the caller knows of.
    pub fn temporary(&mut self, ty: Type, op: impl Display, operands: &[Var]) -> Var {
        let result = self.variable(ty);
        self.assign(result, op, operands);
        result
    }

    /// Offers a variable to the statements that follow.
    pub fn share(&mut self, variable: Var) -> Var {
        self.scope.push(variable);
        variable
    }

    pub fn label(&mut self) -> Label {
        self.names += 1;
        Label(self.names)
    }

    pub fn place(&mut self, label: Label) {
        self.line(format_args!("{label}:"));
    }

    pub fn jump(&mut self, label: Label) {
        self.effect(format_args!("jmp {label}"), &[]);
    }

    pub fn branch(&mut self, test: Var, then: Label, otherwise: Label) {
        self.effect(format_args!("br {test} {then} {otherwise}"), &[]);
    }

    /// Frees all but the first `kept` allocations, on a path that leaves their scopes.
    pub fn free_from(&mut self, kept: usize) {
        for index in kept..self.owned.len() {
            self.effect("free", &[self.owned[index]]);
        }
    }

    /// Runs `body` in a scope, at whose end its variables are forgotten and its memory is freed.
    pub fn scoped(&mut self, body: impl FnOnce(&mut Self)) {
        let (variables, owned) = (self.scope.len(), self.owned.len());
        self.depth += 1;
        body(self);
        self.depth -= 1;
        self.free_from(owned);
        self.scope.truncate(variables);
        self.owned.truncate(owned);
    }

    /// Runs `body` in a scope that is entered up to `times` times, and may be left by `exits`.
    pub fn repeated(&mut self, times: u64, exits: &[Label], body: impl FnOnce(&mut Self)) {
        let (repeats, outer, owned) = (self.repeats, self.exits.len(), self.owned.len());
        self.repeats *= times.max(1);
        self.exits.extend(exits.iter().map(|&label| Exit { label, owned }));
        self.scoped(body);
        self.repeats = repeats;
        self.exits.truncate(outer);
    }
}
