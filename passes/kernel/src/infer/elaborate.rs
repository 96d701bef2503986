//! Builds the typed tree of a function from what inference found. Whatever a type decided becomes
//! explicit: which overload, which kind of `as` or `==`, and the value of each literal.

use filo_ast::resolved::{self as from, Expr as From};
use filo_ast::typed::{self, Expr, Init, Part, Target};
use filo_ast::{BinaryOp, Builtin, Mode, Type, Typed, UnaryOp, trap};
use filo_ir::{Id, Item, List, Local, NameId, deep};

use super::{Callee, Checker};

impl<'a> Checker<'a> {
    pub(super) fn elaborate(
        &mut self,
        params: &[Id<from::Param>],
        result: Type,
        body: Id<From>,
    ) -> Option<Item<Typed>> {
        let item = self.item;
        let mut this = Elaborator { target: Target::new(item), checker: self };
        for local in (0..item.local_count()).map(Local::from_index) {
            // One that was never declared is inside a written type, which is left behind.
            let ty =
                this.checker.variables[local].map_or(Some(Type::Unit), |variable| variable.ty)?;
            this.target.set_local_note(local, ty);
        }
        let params = params.iter().map(|&id| {
            let from::Param { mode, name, .. } = item.get(id);
            this.target.at(item.span(id)).add(typed::Param { mode, name })
        });
        let params = params.collect();
        let body = this.expr(body)?;
        let root =
            this.target.at(item.span(item.root())).add(typed::Function { result, params, body });
        Some(this.target.finish(root))
    }
}

/// Each method gives `None` for something that has no type, because it uses a mistake.
struct Elaborator<'c, 'a> {
    checker: &'c mut Checker<'a>,
    target: Target<'a>,
}

impl Elaborator<'_, '_> {
    fn expr(&mut self, id: Id<From>) -> Option<Id<Expr>> {
        let ty = self.checker.type_of(id)?;
        let form = match self.checker.literal_value(id, ty) {
            Some(value) => Expr::Literal(value),
            None => deep(|| self.form(id, ty))?,
        };
        Some(self.add(id, form, ty))
    }

    /// Adds a node at the place of `origin`.
    fn add(&mut self, origin: Id<From>, form: Expr, ty: Type) -> Id<Expr> {
        self.target.at(self.checker.item.span(origin)).add_noted(form, ty)
    }

    fn all(&mut self, ids: &[Id<From>]) -> Option<List<Id<Expr>>> {
        ids.iter().map(|&id| self.expr(id)).collect()
    }

    fn maybe(&mut self, id: Option<Id<From>>) -> Option<Option<Id<Expr>>> {
        id.map_or(Some(None), |id| self.expr(id).map(Some))
    }

    fn form(&mut self, id: Id<From>, ty: Type) -> Option<Expr> {
        let item = self.checker.item;
        Some(match item.get(id) {
            From::Unit => Expr::Unit,
            From::Var(local) => Expr::Var(local),
            From::Global(name) => {
                self.checker.globals.definitions.constant(name).map(|_| Expr::Global(name))?
            }
            From::Unary { op, operand } => Expr::Unary { op, operand: self.expr(operand)? },
            From::Binary { op, left, right } => self.binary(id, op, left, right)?,
            From::And { left, right } => {
                Expr::And { left: self.expr(left)?, right: self.expr(right)? }
            }
            From::Or { left, right } => {
                Expr::Or { left: self.expr(left)?, right: self.expr(right)? }
            }
            From::As { value, .. } => self.conversion(value, ty)?,
            From::Apply { arguments, .. } => match *self.checker.callees.get(id.key())? {
                Callee::Function(function) => {
                    Expr::Call { function, arguments: self.all(&arguments)? }
                }
                Callee::Builtin(Builtin::Assert) => Expr::Assert(self.expr(arguments[0])?),
                Callee::Builtin(builtin) => {
                    self.print(arguments.first().copied(), builtin == Builtin::Println)?
                }
            },
            From::Method { receiver, .. } => Expr::Length(self.expr(receiver)?),
            From::Borrow(place) => Expr::Borrow(self.expr(place)?),
            From::Field { name, base } => Expr::Field { name, base: self.expr(base)? },
            From::Index { base, index } => {
                Expr::Index { base: self.expr(base)?, index: self.expr(index)? }
            }
            From::Array(elements) => Expr::Array(self.all(&elements)?),
            From::Repeat { value, .. } => Expr::Repeat(self.expr(value)?),
            From::Record { fields, .. } => {
                let fields = fields.iter().map(|&init| {
                    let from::Init { name, value } = item.get(init);
                    let value = self.expr(value)?;
                    Some(self.target.at(item.span(init)).add(Init { name, value }))
                });
                Expr::Record(fields.collect::<Option<_>>()?)
            }
            From::Block { statements, value } => {
                let (statements, value) = (self.all(&statements)?, self.maybe(value)?);
                // A block with a type but no value never reaches its end.
                let end = || {
                    (ty != Type::Unit)
                        .then(|| self.add(id, Expr::Trap(trap::UNREACHABLE.into()), ty))
                };
                Expr::Block { statements, value: value.or_else(end) }
            }
            From::Let { mode, name, value, .. } => {
                let mode = if mode == Mode::Let { mode } else { Mode::Var };
                Expr::Let { mode, name, value: self.expr(value)? }
            }
            From::Assign { place, value } => {
                Expr::Assign { place: self.expr(place)?, value: self.expr(value)? }
            }
            From::Update { op, place, value } => {
                Expr::Update { op, place: self.expr(place)?, value: self.like(place, value)? }
            }
            From::If { condition, then, otherwise } => Expr::If {
                condition: self.expr(condition)?,
                then: self.expr(then)?,
                otherwise: self.maybe(otherwise)?,
            },
            From::While { condition, body } => {
                Expr::While { condition: self.expr(condition)?, body: self.expr(body)? }
            }
            From::Loop(body) => Expr::Loop(self.expr(body)?),
            From::ForRange { name, inclusive, start, end, body } => {
                let (start, end) = (self.expr(start)?, self.expr(end)?);
                Expr::ForRange { name, inclusive, start, end, body: self.expr(body)? }
            }
            From::ForEach { name, array, body } => {
                Expr::ForEach { name, array: self.expr(array)?, body: self.expr(body)? }
            }
            From::Break(value) => Expr::Break(self.maybe(value)?),
            From::Continue => Expr::Continue,
            From::Return(value) => Expr::Return(self.maybe(value)?),
            From::Int(_)
            | From::Float(_)
            | From::Bool(_)
            | From::Char(_)
            | From::Text(_)
            | From::Overloads { .. }
            | From::Invalid => return None,
        })
    }

    fn binary(
        &mut self,
        id: Id<From>,
        op: BinaryOp,
        left: Id<From>,
        right: Id<From>,
    ) -> Option<Expr> {
        let operand = self.checker.type_of(left)?;
        let (left, right) = (self.expr(left)?, self.like(left, right)?);
        Some(match (self.checker.globals.definitions.scalar(operand), op) {
            (Some(_), _) => Expr::Binary { op, left, right },
            (None, BinaryOp::Eq) => Expr::Equal { left, right },
            (None, _) => Expr::Unary {
                op: UnaryOp::Not,
                operand: self.add(id, Expr::Equal { left, right }, Type::BOOL),
            },
        })
    }

    /// A right operand, with the type of the left. Only the count of a shift can have another.
    fn like(&mut self, left: Id<From>, right: Id<From>) -> Option<Id<Expr>> {
        let ty = self.checker.type_of(left)?;
        if self.checker.type_of(right)? == ty {
            return self.expr(right);
        }
        let converted = self.conversion(right, ty)?;
        Some(self.add(right, converted, ty))
    }

    fn conversion(&mut self, value: Id<From>, to: Type) -> Option<Expr> {
        let (from, definitions) = (self.checker.type_of(value)?, &self.checker.globals.definitions);
        let is_same = definitions.representation(from) == definitions.representation(to);
        self.expr(value).map(if is_same { Expr::Retype } else { Expr::Convert })
    }

    fn print(&mut self, argument: Option<Id<From>>, ends_line: bool) -> Option<Expr> {
        let item = self.checker.item;
        let mut parts = Vec::new();
        match argument.map(|argument| (argument, item.get(argument))) {
            Some((_, From::Text(text))) => {
                for part in text {
                    parts.push(match item.get(part) {
                        from::Part::Verbatim(text) => Part::Verbatim(text),
                        from::Part::Hole(value) => Part::Hole(self.expr(value)?),
                    });
                }
            }
            Some((value, _)) => parts.push(Part::Hole(self.expr(value)?)),
            None => {}
        }
        match parts.last_mut() {
            _ if !ends_line => {}
            Some(Part::Verbatim(text)) => text.push('\n'),
            _ => parts.push(Part::Verbatim("\n".into())),
        }
        Some(Expr::Print(parts.into_iter().map(|part| self.target.add(part)).collect()))
    }
}
