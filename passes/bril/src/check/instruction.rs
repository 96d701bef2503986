//! Checks one instruction: its labels, its callee, its operands and its result.

use std::fmt::{self, Display};

use filo_ir::{Diagnostic, Symbol};

use super::Checker;
use super::signature::{Pattern, signature};
use crate::{Base, Instruction, Literal, Name, Opcode, Type};

/// Each suggestion looks at every name in scope, so only the first errors of a function get one.
const MAX_SUGGESTIONS: usize = 20;

impl Checker<'_> {
    pub(super) fn instruction(&mut self, instruction: &Instruction) {
        let op = instruction.op;
        if let Opcode::Unknown(name) = op {
            let error = Diagnostic::error(format!("unknown operation `{name}`"));
            let known = Opcode::ALL.iter().map(|op| op.name());
            return self.errors.push(error.at(instruction.span, "").suggest(&name, known));
        }
        self.targets(instruction);
        let functions = usize::from(op == Opcode::Call);
        if !self.count(instruction, &op, "function", functions, &instruction.functions) {
            return;
        }
        match op {
            Opcode::Call => self.call(instruction),
            Opcode::Ret => self.ret(instruction),
            Opcode::Const => self.constant(instruction),
            Opcode::Print => {
                instruction.arguments.iter().for_each(|&argument| _ = self.type_of(argument));
                self.result(instruction, &op, None, &mut None);
            }
            _ => {}
        }
        if let Some((operands, result)) = signature(op) {
            self.apply(instruction, &op, operands, result);
        }
    }

    fn targets(&mut self, instruction: &Instruction) {
        let wanted = match instruction.op {
            Opcode::Jmp => 1,
            Opcode::Br => 2,
            _ => 0,
        };
        self.count(instruction, &instruction.op, "label", wanted, &instruction.labels);
        for &label in &instruction.labels {
            if !self.labels.contains_key(&label.text) {
                self.errors.push(self.unknown("label", ".", label, self.labels.keys()));
            }
        }
    }

    fn call(&mut self, instruction: &Instruction) {
        let name = instruction.functions[0];
        match self.callees.get(&name.text) {
            Some(Some(callee)) => {
                let parameters = callee.parameters.iter().map(|each| Pattern::Exactly(each.ty));
                let result = callee.result.map(Pattern::Exactly);
                let what = fmt::from_fn(|f| write!(f, "@{name}"));
                self.apply(instruction, &what, &parameters.collect::<Vec<_>>(), result);
            }
            Some(None) => {}
            None => self.errors.push(self.unknown("function", "@", name, self.callees.keys())),
        }
    }

    fn ret(&mut self, instruction: &Instruction) {
        let name = self.function.name;
        let problem = match (self.function.result, instruction.arguments.is_empty()) {
            (Some(ty), true) => format!("`ret` needs a value, as `@{name}` returns `{ty}`"),
            (None, false) => format!("`ret` takes no value, as `@{name}` has no return type"),
            (result, _) => {
                let result = result.map(Pattern::Exactly);
                return self.apply(instruction, &"ret", result.as_slice(), None);
            }
        };
        self.errors.push(Diagnostic::error(problem).at(instruction.span, ""));
    }

    fn constant(&mut self, instruction: &Instruction) {
        let (Some(value), Some(ty)) = (instruction.value, instruction.ty) else { return };
        if value.with_type(ty).is_some() || matches!(ty.base, Base::Unknown(_)) {
            return;
        }
        let problem = match value {
            _ if ty.pointers > 0 => format!("a constant cannot have the pointer type `{ty}`"),
            Literal::Float(number) if ty == Type::INT && number.abs() >= i64::MAX as f64 => {
                "this constant does not fit in the 64 bits of an `int`".into()
            }
            _ => format!("the constant `{value}` does not have the type `{ty}`"),
        };
        self.errors.push(Diagnostic::error(problem).at(instruction.span, ""));
    }

    /// Holds an instruction to a signature. The result comes first, as its type is written out.
    fn apply(
        &mut self,
        instruction: &Instruction,
        what: &dyn Display,
        operands: &[Pattern],
        result: Option<Pattern>,
    ) {
        let mut t = None;
        self.result(instruction, what, result, &mut t);
        if !self.count(instruction, what, "argument", operands.len(), &instruction.arguments) {
            return;
        }
        for (index, (&name, pattern)) in instruction.arguments.iter().zip(operands).enumerate() {
            let ty = match (instruction.op, index) {
                (Opcode::Set, 0) => self.shadow_type(name, instruction.arguments[1]),
                _ => self.type_of(name),
            };
            if let Some(ty) = ty
                && !pattern.accepts(ty, &mut t)
            {
                let (number, wanted) = (index + 1, pattern.describe(t));
                let problem = format!("argument {number} of `{what}` must be {wanted}");
                let label = format!("`{name}` has the type `{ty}`");
                self.errors.push(Diagnostic::error(problem).at(name.span, label));
            }
        }
    }

    fn result(
        &mut self,
        instruction: &Instruction,
        what: &dyn Display,
        result: Option<Pattern>,
        t: &mut Option<Type>,
    ) {
        let problem = match (result, instruction.dest, instruction.ty) {
            (None, None, _) => return,
            (None, Some(dest), _) => format!("`{what}` gives no value to put in `{dest}`"),
            (Some(pattern), None, _) => {
                format!("`{what}` gives {}, which must go in a variable", pattern.describe(*t))
            }
            (Some(_), Some(dest), None) => format!("`{dest}` needs a type, as in `{dest}: int`"),
            (Some(pattern), Some(dest), Some(ty)) => {
                if matches!(ty.base, Base::Unknown(_)) || pattern.accepts(ty, t) {
                    return;
                }
                format!("`{what}` gives {}, but `{dest}` is `{ty}`", pattern.describe(*t))
            }
        };
        self.errors.push(Diagnostic::error(problem).at(instruction.span, ""));
    }

    fn type_of(&mut self, name: Name) -> Option<Type> {
        let variable = self.variables.get(&name.text).copied();
        if variable.is_none() {
            self.errors.push(self.unknown("variable", "", name, self.variables.keys()));
        }
        variable?.ty
    }

    /// A shadow has the type of its variable. Dead-code elimination may leave a `set` without one.
    fn shadow_type(&mut self, shadow: Name, source: Name) -> Option<Type> {
        if let Some(variable) = self.variables.get(&shadow.text) {
            return variable.ty;
        }
        let ty = self.variables.get(&source.text)?.ty?;
        Some(*self.unread_shadows.entry(shadow.text).or_insert(ty))
    }

    /// Says whether there are as many `names` as wanted, and reports it if not.
    fn count(
        &mut self,
        instruction: &Instruction,
        what: &dyn Display,
        noun: &str,
        wanted: usize,
        names: &[Name],
    ) -> bool {
        if names.len() != wanted {
            let takes = match wanted {
                0 => format!("no {noun}"),
                1 => format!("1 {noun}"),
                _ => format!("{wanted} {noun}s"),
            };
            let problem = format!("`{what}` takes {takes}, but is given {}", names.len());
            self.errors.push(Diagnostic::error(problem).at(instruction.span, ""));
        }
        names.len() == wanted
    }

    fn unknown<'s>(
        &self,
        noun: &str,
        sigil: &str,
        name: Name,
        known: impl Iterator<Item = &'s Symbol>,
    ) -> Diagnostic {
        let error = Diagnostic::error(format!("unknown {noun} `{sigil}{name}`")).at(name.span, "");
        if self.errors.len() >= MAX_SUGGESTIONS {
            return error;
        }
        let mut known: Vec<_> = known.map(|symbol| symbol.as_str()).collect();
        known.sort_unstable();
        error.suggest(&name.text, known)
    }
}
