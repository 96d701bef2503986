//! Variables, which places may change, and which may overlap.

use filo_ast::resolved::{Borrow, Expr};
use filo_ast::{Code, Mode, Type};
use filo_ir::{Id, List, Local, Span, Symbol};

use super::{Checker, Term};

#[derive(Clone, Copy)]
pub struct Variable {
    pub ty: Option<Type>,
    pub in_scope: bool,
    mode: Mode,
    origin: Origin,
    span: Span,
}

#[derive(Clone, Copy)]
pub enum Origin {
    Parameter,
    Statement,
    Loop,
}

/// One step from a variable to a part of it.
#[derive(Clone, Copy, PartialEq)]
enum Step {
    Field(Symbol),
    Element(u64),
    AnyElement,
}

impl Checker<'_> {
    pub(super) fn declare(
        &mut self,
        local: Local,
        ty: Option<Type>,
        mode: Mode,
        origin: Origin,
        span: Span,
    ) {
        self.variables[local] = Some(Variable { ty, in_scope: true, mode, origin, span });
    }

    pub(super) fn forget(&mut self, local: Local) {
        self.variables[local].iter_mut().for_each(|variable| variable.in_scope = false);
    }

    /// The expression that `place` is a part of, and the steps back out to it.
    fn path(&self, mut place: Id<Expr>) -> (Expr, List<Step>) {
        let mut steps = List::new();
        loop {
            let (base, step) = match self.item.get(place) {
                Expr::Field { name, base } => (base, Step::Field(name)),
                Expr::Index { base, index } => match self.item.get(index) {
                    Expr::Int(index) => (base, Step::Element(index)),
                    _ => (base, Step::AnyElement),
                },
                root => return (root, steps),
            };
            steps.push(step);
            place = base;
        }
    }

    /// The type of a place that is assigned, or passed with `&`.
    pub(super) fn changed_place(&mut self, place: Id<Expr>) -> Term {
        let (term, span) = (self.infer(place), self.item.span(place));
        let error = match self.path(place).0 {
            _ if term == Term::Mistake => return term,
            Expr::Var(local) => match self.variables[local] {
                Some(Variable { mode: Mode::Let, origin, span: declared, .. }) => {
                    let name = self.item.local_name(local).base;
                    let (what, help) = match origin {
                        Origin::Statement => {
                            ("declared with `let`", format!("declare it with `var {name}`"))
                        }
                        Origin::Loop => (
                            "a loop's variable",
                            format!("copy it first, with `var {name} = {name};`"),
                        ),
                        Origin::Parameter => (
                            "not an `inout` parameter",
                            format!(
                                "write `inout {name}` to change the caller's value, \
                                 or copy it with `var {name} = {name};`"
                            ),
                        ),
                    };
                    let error =
                        Code::Immutable.error(format!("`{name}` cannot change, as it is {what}"));
                    error.at(span, "changed here").at(declared, "declared here").help(help)
                }
                _ => return term,
            },
            Expr::Global(name) => {
                Code::Immutable.error(format!("the constant `{name}` cannot change")).at(span, "")
            }
            _ => Code::Immutable
                .error("only a variable, or a part of one, can change")
                .at(span, "this is a temporary value"),
        };
        self.errors.push(error);
        term
    }

    /// Refuses two `inout` arguments that may be the same memory. Other arguments are copies.
    pub(super) fn refuse_overlap(&mut self, arguments: &[Id<Expr>]) {
        let mut earlier = Vec::<(Local, List<Step>, Span)>::new();
        for &argument in arguments {
            let Some(Borrow(place)) = self.item.get_as(argument) else { continue };
            let ((Expr::Var(root), steps), span) = (self.path(place), self.item.span(argument))
            else {
                continue;
            };
            let may_meet = |(a, b): (&Step, &Step)| a == b || [a, b].contains(&&Step::AnyElement);
            let overlaps =
                |other: &[Step]| steps.iter().rev().zip(other.iter().rev()).all(may_meet);
            if let Some(&(.., first)) =
                earlier.iter().find(|(other, steps, _)| *other == root && overlaps(steps))
            {
                let name = self.item.local_name(root).base;
                let error = Code::Overlap
                    .error(format!("two `inout` arguments may be the same part of `{name}`"));
                let help = "pass the whole value once, or copy one part into a variable";
                self.errors.push(error.at(span, "this may overlap").at(first, "this").help(help));
            }
            earlier.push((root, steps, span));
        }
    }
}
