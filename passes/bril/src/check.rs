//! Holds a function to Bril's static rules, and reports every breach.
//!
//! Whether a variable has been assigned when it is read is a dynamic matter, left to the evaluator.

mod instruction;
mod signature;
mod unsupported;

use std::collections::hash_map::Entry;

use filo_ir::{Diagnostic, Span, Symbol};
use rustc_hash::FxHashMap;

use crate::{Base, Function, Item, Name, Opcode, Type};

/// The functions that a file can call. One whose import failed is `None`, and accepts any call.
pub(crate) type Callees<'a> = FxHashMap<Symbol, Option<&'a Function>>;

/// Checks the functions of one file.
pub(crate) fn check(functions: &[Function], callees: &Callees) -> Vec<Diagnostic> {
    // Without the rules of a missing extension, other errors would be guesses.
    let refusals = unsupported::extensions(functions);
    if !refusals.is_empty() {
        return refusals;
    }
    functions.iter().flat_map(|function| Checker::new(function, callees).run()).collect()
}

struct Checker<'a> {
    function: &'a Function,
    callees: &'a Callees<'a>,
    variables: FxHashMap<Symbol, Variable>,
    /// The shadow variables that no `get` reads, with the types that `set` gives them.
    unread_shadows: FxHashMap<Symbol, Type>,
    labels: FxHashMap<Symbol, Span>,
    errors: Vec<Diagnostic>,
}

#[derive(Clone, Copy)]
struct Variable {
    /// `None` after an error, so that its uses raise no more.
    ty: Option<Type>,
    first: Span,
}

impl<'a> Checker<'a> {
    fn new(function: &'a Function, callees: &'a Callees<'a>) -> Self {
        let (variables, unread_shadows, labels, errors) = Default::default();
        Self { function, callees, variables, unread_shadows, labels, errors }
    }

    fn run(mut self) -> Vec<Diagnostic> {
        self.header();
        self.declarations();
        for instruction in self.function.instructions() {
            self.instruction(instruction);
        }
        self.errors
    }

    fn header(&mut self) {
        let Function { name, parameters, result, body } = self.function;
        for parameter in parameters {
            let Name { text, span } = parameter.name;
            let variable = Variable { ty: self.known(parameter.ty, span), first: span };
            if let Some(earlier) = self.variables.insert(text, variable) {
                self.errors.push(twice(&format!("the parameter `{text}`"), span, earlier.first));
            }
        }
        let Some(result) = result.and_then(|result| self.known(result, name.span)) else { return };
        let returns = self.function.instructions().any(|each| each.op == Opcode::Ret);
        let loops = matches!(body.last(), Some(Item::Instruction(last)) if last.op.ends_block());
        if name.text == "main" {
            let error = Diagnostic::error("`@main` cannot return a value");
            self.errors.push(error.at(name.span, format!("declared to return `{result}`")));
        } else if !returns && !loops {
            let error = Diagnostic::error(format!("`@{name}` has no `ret`"));
            self.errors.push(error.at(name.span, format!("declared to return `{result}`")));
        }
    }

    /// Collects labels and variables, which may be used above the line that defines them.
    fn declarations(&mut self) {
        let mut gets = FxHashMap::default();
        for item in &self.function.body {
            match item {
                Item::Label(label) => {
                    if let Some(earlier) = self.labels.insert(label.text, label.span) {
                        let what = format!("the label `.{label}`");
                        self.errors.push(twice(&what, label.span, earlier));
                    }
                }
                Item::Instruction(instruction) => {
                    let Some(dest) = instruction.dest else { continue };
                    let ty = instruction.ty.and_then(|ty| self.known(ty, instruction.span));
                    let agrees = self.declare(dest, ty);
                    if instruction.op == Opcode::Get
                        && let Some(earlier) = gets.insert(dest.text, dest.span)
                        && agrees
                    {
                        let error = Diagnostic::error(format!("`{dest}` has more than one `get`"))
                            .at(dest.span, "")
                            .at(earlier, "the other one")
                            .note("a function may read each shadow variable in one place only");
                        self.errors.push(error);
                    }
                }
            }
        }
    }

    /// Records an assignment, and says whether its type agrees with those before it.
    fn declare(&mut self, name: Name, ty: Option<Type>) -> bool {
        match self.variables.entry(name.text) {
            Entry::Vacant(entry) => _ = entry.insert(Variable { ty, first: name.span }),
            Entry::Occupied(entry) => {
                if let (Some(old), Some(new)) = (entry.get().ty, ty)
                    && old != new
                {
                    let error = Diagnostic::error(format!("`{name}` has two types"))
                        .at(name.span, format!("`{new}` here"))
                        .at(entry.get().first, format!("`{old}` here"))
                        .note("a variable keeps one type throughout its function");
                    self.errors.push(error);
                    return false;
                }
            }
        }
        true
    }

    fn known(&mut self, ty: Type, span: Span) -> Option<Type> {
        let Base::Unknown(name) = ty.base else { return Some(ty) };
        let error = Diagnostic::error(format!("unknown type `{name}`")).at(span, "");
        self.errors.push(error.suggest(&name, Type::NAMES));
        None
    }
}

/// The error for a second definition of `what`.
pub(crate) fn twice(what: &str, second: Span, first: Span) -> Diagnostic {
    Diagnostic::error(format!("{what} is defined twice"))
        .at(second, "defined again here")
        .at(first, "first defined here")
}
