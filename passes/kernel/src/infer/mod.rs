//! Finds the type of every expression of one item, and reports what is wrong with it.
//!
//! Checking is bidirectional: a wanted type flows into blocks, branches and array literals, so that
//! a mismatch is shown at the innermost expression. The results stay in side tables, from which
//! `elaborate` builds the typed tree.

mod aggregate;
mod call;
mod constant;
mod control;
mod elaborate;
mod mismatch;
mod operator;
mod place;
mod terms;

use filo_ast::resolved::{Def, Expr, Function, Ty};
use filo_ast::{Builtin, Code, DefId, Mode, Resolved, Scalar, Type, Typed, unsupported};
use filo_ir::{Diagnostic, Id, Item, LocalMap, NodeMap, Span, deep};

use crate::globals::{Globals, Signature, too_large};
use control::LoopScope;
use place::{Origin, Variable};
use terms::{Term, Terms, Unknown};

/// The function that a call was found to mean.
#[derive(Clone, Copy)]
enum Callee {
    Function(DefId),
    Builtin(Builtin),
}

/// The type that an expression must have.
#[derive(Clone, Copy)]
struct Want {
    term: Term,
    /// Whether the value is the function's result.
    is_result: bool,
}

impl From<Term> for Want {
    fn from(term: Term) -> Self {
        Self { term, is_result: false }
    }
}

pub struct Checker<'a> {
    item: &'a Item<Resolved>,
    globals: &'a Globals,
    errors: &'a mut Vec<Diagnostic>,
    terms: Terms<'a>,
    types: NodeMap<Term>,
    callees: NodeMap<Callee>,
    variables: LocalMap<Option<Variable>>,
    /// Literals and negations, which can only be judged once their types are settled.
    pending: Vec<Id<Expr>>,
    loops: Vec<LoopScope>,
    /// The function's result type, and where it is written.
    result: (Term, Span),
    /// Whether no path reaches the expression being checked.
    diverges: bool,
    /// Whether that expression is part of a constant.
    in_constant: bool,
}

impl<'a> Checker<'a> {
    pub fn new(
        item: &'a Item<Resolved>,
        globals: &'a Globals,
        errors: &'a mut Vec<Diagnostic>,
    ) -> Self {
        Self {
            item,
            globals,
            errors,
            terms: Terms::new(&globals.definitions),
            types: NodeMap::default(),
            callees: NodeMap::default(),
            variables: LocalMap::default(),
            pending: Vec::new(),
            loops: Vec::new(),
            result: (Term::Mistake, Span::NONE),
            diverges: false,
            in_constant: false,
        }
    }

    fn as_function(&self) -> Function {
        self.item.get_as::<Function>(self.item.root()).expect("the item is a function")
    }

    /// The signature of the item, which is a function.
    pub fn signature(mut self) -> Signature {
        let Function { params, result, .. } = self.as_function();
        let mut types = Vec::with_capacity(params.len());
        for id in params {
            let param = self.item.get(id);
            let ty = self.written_type(param.ty);
            self.declare(param.name, ty, param.mode, Origin::Parameter, self.item.span(id));
            types.push((param.mode, ty));
        }
        let span = self.item.span::<Def>(self.item.root());
        Signature { params: types, result: self.written_type(result), span, is_duplicate: false }
    }

    /// Checks the body of the item, which is a function. The result is `None` if it has or uses
    /// anything with a mistake.
    pub fn function(mut self) -> Option<Item<Typed>> {
        let Function { params, result, body, .. } = self.as_function();
        self.types.set_capacity(self.item.node_count());
        let signature = &self.globals.signatures[&DefId(self.item.name)];
        for (&id, &(mode, ty)) in params.iter().zip(&signature.params) {
            self.declare(self.item.get(id).name, ty, mode, Origin::Parameter, self.item.span(id));
        }
        self.result = (signature.result.into(), self.item.span(result));
        self.check(body, Want { term: self.result.0, is_result: true });
        self.judge_pending(0);
        if self.errors.is_empty() { self.elaborate(&params, signature.result?, body) } else { None }
    }

    /// The type that a written one stands for.
    pub fn written_type(&mut self, id: Id<Ty>) -> Option<Type> {
        match self.item.get(id) {
            Ty::UnitType => Some(Type::Unit),
            Ty::Primitive(scalar) => Some(Type::Scalar(scalar)),
            Ty::Named(name) => self.globals.types.get(&name).copied(),
            Ty::InvalidType => None,
            Ty::ArrayOf { element, length } => {
                let (element, length) = (deep(|| self.written_type(element)), self.length(length));
                let array = Type::array(element?, length?);
                let layout = self.globals.definitions.try_layout(array);
                layout
                    .map_err(|cause| self.errors.push(too_large(cause, self.item.span(id))))
                    .ok()
                    .and(Some(array))
            }
        }
    }

    /// Reports an error, and gives the type of the expression that has it.
    #[cold]
    fn fail(&mut self, error: Diagnostic) -> Term {
        self.errors.push(error);
        Term::Mistake
    }

    fn settle(&mut self, term: Term) -> Option<Type> {
        self.terms.settle(term, self.errors)
    }

    /// The final type of an expression that has been checked.
    fn type_of(&mut self, id: Id<Expr>) -> Option<Type> {
        self.settle(*self.types.get(id.key())?)
    }

    /// Checks that an expression has the wanted type.
    fn check(&mut self, id: Id<Expr>, want: impl Into<Want>) {
        let want = want.into();
        let found = self.visit(id, Some(want));
        if !self.terms.unify(found, want.term) {
            self.mismatch(id, found, want);
        }
    }

    /// The type of an expression that may have any.
    fn infer(&mut self, id: Id<Expr>) -> Term {
        let term = self.visit(id, None);
        self.terms.resolve(term)
    }

    /// Checks expressions that belong to something with a mistake, for mistakes of their own.
    fn give_up(&mut self, operands: &[Id<Expr>]) -> Term {
        for &operand in operands {
            let term = match self.item.get(operand) {
                Expr::Borrow(place) => self.infer(place),
                Expr::Text(parts) => self.text(&parts),
                Expr::Overloads { .. } => Term::Mistake,
                _ => self.infer(operand),
            };
            self.terms.unify(term, Term::Mistake);
        }
        Term::Mistake
    }

    fn visit(&mut self, id: Id<Expr>, want: Option<Want>) -> Term {
        let term = deep(|| self.form(id, want));
        self.types.insert(id.key(), term);
        term
    }

    fn form(&mut self, id: Id<Expr>, want: Option<Want>) -> Term {
        let span = self.item.span(id);
        match self.item.get(id) {
            Expr::Int(_) => self.literal(id, Unknown::Integer),
            Expr::Float(_) => self.literal(id, Unknown::Float),
            Expr::Bool(_) => Term::BOOL,
            Expr::Char(_) => Term::Known(Type::Scalar(Scalar::Char)),
            Expr::Unit => Term::UNIT,
            Expr::Var(local) => self.variables[local]
                .filter(|variable| variable.in_scope)
                .and_then(|variable| variable.ty)
                .into(),
            Expr::Global(name) => self.globals.types.get(&name).copied().into(),

            Expr::Unary { op, operand } => self.unary(id, op, operand),
            Expr::Binary { op, left, right } => self.binary(op, left, right),
            Expr::And { left, right } | Expr::Or { left, right } => {
                self.check(left, Term::BOOL);
                self.perhaps(|this| this.check(right, Term::BOOL));
                Term::BOOL
            }
            Expr::As { value, ty } => self.cast(value, ty, span),

            Expr::Apply { callee, arguments } => self.call(id, callee, &arguments),
            Expr::Method { name, receiver, arguments } => {
                self.method(name, receiver, &arguments, span)
            }
            Expr::Field { name, base } => self.field(name, base, span),
            Expr::Index { base, index } => self.index(base, index),
            Expr::Array(elements) => self.array(id, &elements, Some(elements.len() as u64), want),
            Expr::Repeat { value, length } => {
                let length = self.length(length);
                self.array(id, &[value], length, want)
            }
            Expr::Record { ty, fields } => self.record(ty, &fields),

            Expr::Let { mode, name, ty, value } => {
                let ty = self.initialiser(ty, value);
                let mode = if mode == Mode::Let { mode } else { Mode::Var };
                self.declare(name, ty, mode, Origin::Statement, span);
                Term::UNIT
            }
            Expr::Assign { place, value } => {
                let term = self.changed_place(place);
                self.check(value, term);
                Term::UNIT
            }
            Expr::Update { op, place, value } => {
                let term = self.changed_place(place);
                self.operation(op, (place, term), value);
                Term::UNIT
            }

            Expr::Block { statements, value } => self.block(&statements, value, span, want),
            Expr::If { condition, then, otherwise } => {
                self.branch(condition, then, otherwise, span, want)
            }
            Expr::While { condition, body } => self.while_loop(condition, body),
            Expr::Loop(body) => self.endless_loop(body, want),
            Expr::ForRange { name, start, end, body, .. } => {
                let counter = self.range(start, end);
                self.for_loop(name, counter, body)
            }
            Expr::ForEach { name, array, body } => {
                let element = self.elements(array, "loop over");
                self.for_loop(name, element, body)
            }
            Expr::Break(value) => self.leave_loop("break", value, span),
            Expr::Continue => self.leave_loop("continue", None, span),
            Expr::Return(value) => self.leave_function(value, span),

            Expr::Borrow(place) => {
                self.give_up(&[place]);
                let error = Code::InoutMismatch
                    .error("`&` can only mark an argument for an `inout` parameter");
                self.fail(error.at(span, ""))
            }
            Expr::Text(parts) => {
                self.text(&parts);
                let note = "a string can only be the argument of `print` or `println`";
                self.fail(unsupported("`string` values", span).note(note))
            }
            Expr::Overloads { .. } => {
                self.fail(unsupported("functions as values", span).help("add `(...)` to call it"))
            }
            Expr::Invalid => {
                // It may have been a `return`.
                self.diverges = true;
                Term::Mistake
            }
        }
    }

    fn initialiser(&mut self, ty: Option<Id<Ty>>, value: Id<Expr>) -> Option<Type> {
        let Some(ty) = ty else {
            let term = self.infer(value);
            return self.settle(term);
        };
        let ty = self.written_type(ty);
        self.check(value, Term::from(ty));
        ty
    }
}
