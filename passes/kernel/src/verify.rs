//! Checks that a typed program's notes are true. Nothing is inferred, so each rule is local.
//!
//! What passes here can be lowered and evaluated without a panic.

use filo_ast::typed::{Borrow, Def, Expr, Function, Hole, Init, Let, Param};
use filo_ast::{BinaryOp, DefId, Definitions, Mode, Scalar, Type, Typed, place_root};
use filo_ir::{Diagnostic, Id, Item, List, Local, LocalMap, Program, Span, deep};
use rustc_hash::FxHashMap;

use crate::rules;

/// What is wrong, and where.
type Verdict = Result<(), (Span, String)>;

type Signatures = FxHashMap<DefId, (List<(Mode, Type)>, Type)>;

/// Checks the types, scopes and mutability of a structurally sound program.
pub fn verify(program: &Program<Typed>) -> Result<(), Diagnostic> {
    let mut signatures = Signatures::default();
    let blame = |item: &Item<Typed>, (span, problem)| {
        Diagnostic::error(format!("in `@{}`, {problem}", item.name)).at(span, "")
    };
    for item in &program.items {
        let Def::Function { result, params, .. } = item.get(item.root());
        let params: List<_> = params
            .iter()
            .map(|&id| item.get(id))
            .map(|param| (param.mode, item.local_note(param.name)))
            .collect();
        let problem = if item.name == filo_ssa::MAIN && (!params.is_empty() || result != Type::Unit)
        {
            "there can be no parameters and no result"
        } else if signatures.insert(DefId(item.name), (params, result)).is_some() {
            "the name is that of an earlier function"
        } else {
            continue;
        };
        return Err(blame(item, (item.span(item.root()), problem.to_owned())));
    }
    program.items.iter().try_for_each(|item| {
        let result = item.field(item.root(), Function::RESULT);
        let (definitions, signatures) = (&*program.context, &signatures);
        let mut verifier = Verifier {
            item,
            definitions,
            signatures,
            result,
            locals: LocalMap::filled(State::Unborn),
            loops: Vec::new(),
        };
        verifier.function().map_err(|problem| blame(item, problem))
    })
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    Unborn,
    Bound(Mode),
    Dead,
}

struct Verifier<'a> {
    item: &'a Item<Typed>,
    definitions: &'a Definitions,
    signatures: &'a Signatures,
    result: Type,
    locals: LocalMap<State>,
    /// The type of each enclosing loop. The condition of a `while` cannot be left, and has none.
    loops: Vec<Option<Type>>,
}

fn require(holds: bool, span: Span, problem: impl FnOnce() -> String) -> Verdict {
    if holds { Ok(()) } else { Err((span, problem())) }
}

fn agree(found: Type, wanted: Type, span: Span) -> Verdict {
    require(found == wanted, span, || format!("`{found}` stands where `{wanted}` belongs"))
}

impl Verifier<'_> {
    fn function(&mut self) -> Verdict {
        let Def::Function { result, params, body } = self.item.get(self.item.root());
        for id in params {
            let (Param { mode, name }, span) = (self.item.get(id), self.item.span(id));
            require(mode != Mode::Var, span, || "a parameter is `let` or `inout`".into())?;
            self.bind(name, mode, self.item.local_note(name), span)?;
        }
        self.expect(body, result)
    }

    fn bind(&mut self, local: Local, mode: Mode, ty: Type, span: Span) -> Verdict {
        self.definitions.try_layout(ty).map_err(|cause| (span, cause.to_string()))?;
        let before = std::mem::replace(&mut self.locals[local], State::Bound(mode));
        require(before == State::Unborn, span, || {
            format!("`{}` is bound twice", self.item.local_name(local))
        })?;
        agree(ty, self.item.local_note(local), span)
    }

    fn expect(&mut self, id: Id<Expr>, wanted: Type) -> Verdict {
        agree(self.expr(id)?, wanted, self.item.span(id))
    }

    /// Checks an expression against its note, and gives that.
    fn expr(&mut self, id: Id<Expr>) -> Result<Type, (Span, String)> {
        let (ty, span) = (self.item.note(id), self.item.span(id));
        self.definitions.try_layout(ty).map_err(|cause| (span, cause.to_string()))?;
        match deep(|| self.form(id, ty, span))? {
            Some(found) => agree(found, ty, span).and(Ok(ty)),
            None => Err((span, format!("this cannot take such operands and give `{ty}`"))),
        }
    }

    /// The type that a form has, or `None` if no rule gives it one. `ty` is its note.
    fn form(&mut self, id: Id<Expr>, ty: Type, span: Span) -> Result<Option<Type>, (Span, String)> {
        let (item, definitions) = (self.item, self.definitions);
        let unit = |verdict: Verdict| verdict.and(Ok(Some(Type::Unit)));
        let noted = |verdict: Verdict| verdict.and(Ok(Some(ty)));
        let noted_if = |holds: bool| Ok(holds.then_some(ty));
        let is_integer = |ty| definitions.scalar(ty).is_some_and(Scalar::is_integer);
        match item.get(id) {
            Expr::Unit | Expr::WriteText(_) => Ok(Some(Type::Unit)),
            Expr::Trap(_) => Ok(Some(ty)),
            Expr::Literal(value) => noted_if(definitions.scalar(ty) == Some(value.ty())),
            Expr::Var(local) if let State::Bound(_) = self.locals[local] => {
                Ok(Some(item.local_note(local)))
            }
            Expr::Var(local) => {
                Err((span, format!("`{}` is not in scope", item.local_name(local))))
            }
            Expr::Global(name) => match definitions.constant(name) {
                Some((ty, _)) => Ok(Some(ty)),
                None => Err((span, format!("there is no constant `{name}`"))),
            },

            Expr::Unary { op, operand } => {
                self.expect(operand, ty).and(noted_if(rules::has_unary(op, definitions.scalar(ty))))
            }
            Expr::Binary { op, left, right } => {
                let operand = self.expr(left)?;
                self.expect(right, operand)?;
                Ok(self.has_primitive(op, operand).then_some(if op.is_comparison() {
                    Type::BOOL
                } else {
                    operand
                }))
            }
            Expr::Equal { left, right } => {
                let operand = self.expr(left)?;
                self.expect(right, operand).and(Ok(Some(Type::BOOL)))
            }
            Expr::And { left, right } | Expr::Or { left, right } => {
                self.expect(left, Type::BOOL)?;
                self.expect(right, Type::BOOL).and(Ok(Some(Type::BOOL)))
            }
            Expr::Convert(value) => {
                let scalars = definitions.scalar(self.expr(value)?).zip(definitions.scalar(ty));
                noted_if(scalars.is_some_and(|(from, to)| filo_ssa::converts(from, to)))
            }
            Expr::Retype(value) => noted_if(
                definitions.representation(self.expr(value)?) == definitions.representation(ty),
            ),
            Expr::Call { function, arguments } => self.call(function, &arguments, span).map(Some),

            Expr::Field { name, base } => {
                Ok(definitions.member(self.expr(base)?, name).map(|member| member.ty))
            }
            Expr::Index { base, index } => {
                let (array, index) = (definitions.array(self.expr(base)?), self.expr(index)?);
                Ok(array.filter(|_| is_integer(index)).map(|array| array.element))
            }
            Expr::Element { base, index } => {
                let array = definitions.array(self.expr(base)?);
                self.expect(index, Type::I64).and(Ok(array.map(|array| array.element)))
            }
            Expr::Length(array) => Ok(definitions.array(self.expr(array)?).and(Some(Type::I64))),
            Expr::Array(elements) => match definitions
                .array(ty)
                .filter(|array| array.length == elements.len() as u64)
            {
                Some(array) => noted(
                    elements.iter().try_for_each(|&element| self.expect(element, array.element)),
                ),
                None => Ok(None),
            },
            Expr::Repeat(value) => noted_if(
                definitions.array(ty).map(|array| array.element) == Some(self.expr(value)?),
            ),
            Expr::Record(inits) => self.record(&inits, ty).and_then(noted_if),

            Expr::Assign { place, value } => {
                let target = self.changed_place(place)?;
                unit(self.expect(value, target))
            }
            Expr::Update { op, place, value } => {
                let target = self.changed_place(place)?;
                self.expect(value, target)?;
                Ok((self.has_primitive(op, target) && !op.is_comparison()).then_some(Type::Unit))
            }
            Expr::Let { .. } => Err((span, "a `Let` can only be a statement of a block".into())),
            Expr::Borrow(_) => Err((span, "a `Borrow` can only be bound to an `inout`".into())),
            Expr::Block { statements, value } => noted(self.block(&statements, value, ty, span)),

            Expr::If { condition, then, otherwise } => {
                self.expect(condition, Type::BOOL)?;
                self.expect(then, ty)?;
                noted(self.maybe(otherwise, ty, span))
            }
            Expr::Loop(body) => noted(self.in_loop(Some(ty), body, Type::Unit)),
            Expr::While { condition, body } => {
                self.in_loop(None, condition, Type::BOOL)?;
                unit(self.in_loop(Some(Type::Unit), body, Type::Unit))
            }
            Expr::ForRange { name, start, end, body, .. } => {
                let counter = self.expr(start)?;
                self.expect(end, counter)?;
                if is_integer(counter) {
                    unit(self.for_loop(name, counter, body, span))
                } else {
                    Ok(None)
                }
            }
            Expr::ForEach { name, array, body } => match definitions.array(self.expr(array)?) {
                Some(array) => unit(self.for_loop(name, array.element, body, span)),
                None => Ok(None),
            },
            Expr::Break(value) => {
                noted(self.innermost_loop(span).and_then(|wanted| self.maybe(value, wanted, span)))
            }
            Expr::Continue => noted(self.innermost_loop(span).map(drop)),
            Expr::Return(value) => noted(self.maybe(value, self.result, span)),

            Expr::Print(parts) => {
                let mut values = parts.iter().filter_map(|&part| item.get_as(part));
                unit(values.try_for_each(|Hole(value)| self.expr(value).map(drop)))
            }
            Expr::Show(value) => unit(self.expr(value).map(drop)),
            Expr::Write(value) => Ok(definitions.scalar(self.expr(value)?).and(Some(Type::Unit))),
            Expr::Assert(condition) => unit(self.expect(condition, Type::BOOL)),
        }
    }

    fn has_primitive(&self, op: BinaryOp, operand: Type) -> bool {
        self.definitions.scalar(operand).is_some_and(|scalar| rules::has_binary(op, Some(scalar)))
    }

    /// An absent value is `()`.
    fn maybe(&mut self, value: Option<Id<Expr>>, wanted: Type, span: Span) -> Verdict {
        value.map_or_else(|| agree(Type::Unit, wanted, span), |value| self.expect(value, wanted))
    }

    fn changed_place(&mut self, place: Id<Expr>) -> Result<Type, (Span, String)> {
        let ty = self.expr(place)?;
        let may_change = place_root(self.item, place)
            .is_some_and(|root| self.locals[root] != State::Bound(Mode::Let));
        require(may_change, self.item.span(place), || "this is not a place that can change".into())
            .and(Ok(ty))
    }

    /// Checks what a parameter or a variable is bound to.
    fn bound_value(&mut self, value: Id<Expr>, mode: Mode, ty: Type) -> Verdict {
        let span = self.item.span(value);
        match self.item.get_as(value) {
            _ if mode != Mode::Inout => self.expect(value, ty),
            Some(Borrow(place)) => agree(self.changed_place(place)?, ty, span).and(agree(
                self.item.note(value),
                ty,
                span,
            )),
            None => Err((span, "an `inout` can only be bound to a `Borrow`".into())),
        }
    }

    fn call(
        &mut self,
        function: DefId,
        arguments: &[Id<Expr>],
        span: Span,
    ) -> Result<Type, (Span, String)> {
        let (params, result) = self
            .signatures
            .get(&function)
            .ok_or_else(|| (span, format!("there is no function `@{}`", function.0)))?;
        require(params.len() == arguments.len(), span, || {
            format!("`@{}` is given the wrong number of arguments", function.0)
        })?;
        arguments
            .iter()
            .zip(params)
            .try_for_each(|(&argument, &(mode, ty))| self.bound_value(argument, mode, ty))?;
        Ok(*result)
    }

    /// Whether `inits` gives each field of `ty` once.
    fn record(&mut self, inits: &[Id<Init>], ty: Type) -> Result<bool, (Span, String)> {
        let Some(structure) = self.definitions.structure(ty) else { return Ok(false) };
        let mut given = vec![false; structure.fields.len()];
        for Init { name, value } in inits.iter().map(|&init| self.item.get(init)) {
            let Some((index, _, member)) = structure.fields.get_full(&name) else {
                return Ok(false);
            };
            given[index] = true;
            self.expect(value, member.ty)?;
        }
        Ok(inits.len() == given.len() && !given.contains(&false))
    }

    fn block(
        &mut self,
        statements: &[Id<Expr>],
        value: Option<Id<Expr>>,
        ty: Type,
        span: Span,
    ) -> Verdict {
        let mut bound = List::new();
        for &statement in statements {
            let Some(Let { mode, name, value }) = self.item.get_as(statement) else {
                self.expr(statement)?;
                continue;
            };
            let (ty, span) = (self.item.local_note(name), self.item.span(statement));
            agree(Type::Unit, self.item.note(statement), span)?;
            self.bound_value(value, mode, ty)?;
            self.bind(name, mode, ty, span)?;
            bound.push(name);
        }
        self.maybe(value, ty, span)?;
        bound.into_iter().for_each(|local| self.locals[local] = State::Dead);
        Ok(())
    }

    fn in_loop(&mut self, scope: Option<Type>, body: Id<Expr>, wanted: Type) -> Verdict {
        self.loops.push(scope);
        let verdict = self.expect(body, wanted);
        self.loops.pop();
        verdict
    }

    fn for_loop(&mut self, name: Local, ty: Type, body: Id<Expr>, span: Span) -> Verdict {
        self.bind(name, Mode::Let, ty, span)?;
        self.in_loop(Some(Type::Unit), body, Type::Unit)?;
        self.locals[name] = State::Dead;
        Ok(())
    }

    fn innermost_loop(&self, span: Span) -> Result<Type, (Span, String)> {
        self.loops
            .last()
            .copied()
            .flatten()
            .ok_or_else(|| (span, "there is no loop to leave".into()))
    }
}
