//! What a caller knows of a function, and calls.

use std::fmt::{self, Display};

use super::writer::{Computation, Fact, Type, Var, Writer};

/// The most that a function does. It calls only those that do no more.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Effects {
    /// It stores only to fill what it has just allocated.
    Reads,
    Writes,
    Prints,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Returns {
    Nothing,
    Scalar(Type),
    /// A new allocation of this many cells, for the caller to free.
    Allocation(Type, i64),
    /// A pointer to one cell of what a parameter points to.
    Part(Type),
}

impl Returns {
    pub fn ty(self) -> Option<Type> {
        match self {
            Self::Nothing => None,
            Self::Scalar(ty) | Self::Allocation(ty, _) | Self::Part(ty) => Some(ty),
        }
    }
}

#[derive(Clone)]
pub struct Callee {
    pub name: String,
    /// A caller makes each one's fact true.
    pub params: Vec<Var>,
    pub returns: Returns,
    pub effects: Effects,
    /// The most instructions that a call executes.
    pub cost: u64,
}

impl Callee {
    pub fn op(&self) -> String {
        format!("call @{}", self.name)
    }
}

/// Its heading.
impl Display for Callee {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let params: Vec<_> =
            self.params.iter().map(|each| format!("{each}: {}", each.ty)).collect();
        write!(f, "@{}({})", self.name, params.join(", "))?;
        self.returns.ty().map_or(Ok(()), |ty| write!(f, ": {ty}"))
    }
}

impl Writer {
    pub fn argument(&mut self, param: Var) -> Var {
        let argument = match param.fact {
            Fact::Cells(cells) => return self.pointer(param.ty, cells),
            Fact::Nothing if self.one_in(4) => return self.constant(param.ty),
            Fact::Nothing => return self.operand(param.ty),
            Fact::Equals(value) => self.disguised(value),
            Fact::Below(limit) => self.below(limit),
        };
        self.share(argument)
    }

    /// Calls a function, and gives the result if that is a scalar.
    fn invoke(&mut self, callee: &Callee) -> Option<Var> {
        let operands: Vec<_> = callee.params.iter().map(|&param| self.argument(param)).collect();
        if let Returns::Scalar(ty) = callee.returns {
            let (op, cost) = (callee.op(), callee.cost);
            return Some(self.compute(Computation { ty, op, operands, cost }));
        }
        self.cost += self.repeats * callee.cost;
        let Some(ty) = callee.returns.ty() else {
            self.effect(callee.op(), &operands);
            return None;
        };
        let pointer = self.temporary(ty, callee.op(), &operands);
        match callee.returns {
            Returns::Allocation(_, cells) => self.own(Var { fact: Fact::Cells(cells), ..pointer }),
            _ => self.share(Var { fact: Fact::Cells(1), ..pointer }),
        };
        None
    }

    pub fn call(&mut self) {
        let may_call =
            |each: &&Callee| each.effects <= self.effects && self.affordable(each.cost) > 0;
        let possible: Vec<_> = self.callees.iter().rev().take(8).filter(may_call).collect();
        let Some(callee) = self.random.choice(possible).cloned() else { return self.assignment() };
        if let Some(result) = self.invoke(&callee).filter(|_| !self.one_in(6)) {
            self.keep(result);
        }
    }

    pub fn call_and_print(&mut self, callee: usize) {
        if let Some(result) = self.invoke(&self.callees[callee].clone()) {
            self.print(&[result]);
        }
    }
}
