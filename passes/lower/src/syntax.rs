//! Shorthands that build typed nodes, working out each one's type from its parts.

use filo_ast::typed::{
    Assign, Binary, Block, Element, Expr, Field, ForRange, If, Let, Literal, Var,
};
use filo_ast::{BinaryOp, Mode, Type, Typed, Value};
use filo_ir::{Id, Item, Local, Symbol};
use filo_pass::{Builds, Cx, Pass};

/// Says that `Self` may build the form `F`. A pass may build only those that it declares.
#[diagnostic::on_unimplemented(message = "this pass does not declare that it builds `{F}`")]
pub trait May<F> {}

impl<F> May<F> for Item<Typed> {}

impl<F, P: Pass<From = Typed> + Builds<F>> May<F> for Cx<'_, P> {}

impl Syntax for Item<Typed> {
    fn item(&mut self) -> &mut Item<Typed> {
        self
    }
}

impl<P: Pass<From = Typed>> Syntax for Cx<'_, P> {
    fn item(&mut self) -> &mut Item<Typed> {
        self
    }
}

pub trait Syntax {
    fn item(&mut self) -> &mut Item<Typed>;

    /// A `bool` or an `i64`.
    fn literal(&mut self, value: impl Into<Value>) -> Id<Expr>
    where
        Self: May<Literal>,
    {
        let value = value.into();
        self.item().add_noted(Literal(value), Type::Scalar(value.ty()))
    }

    fn var(&mut self, local: Local) -> Id<Expr>
    where
        Self: May<Var>,
    {
        let ty = self.item().local_note(local);
        self.item().add_noted(Var(local), ty)
    }

    /// A new local, and the statement that binds it to `value`.
    fn bind(&mut self, mode: Mode, hint: &str, value: Id<Expr>) -> (Local, Id<Expr>)
    where
        Self: May<Let>,
    {
        let ty = self.item().note(value);
        let name = self.item().fresh_local(hint, ty);
        (name, self.item().add_noted(Let { mode, name, value }, Type::Unit))
    }

    fn assign(&mut self, local: Local, value: Id<Expr>) -> Id<Expr>
    where
        Self: May<Assign> + May<Var>,
    {
        let place = self.var(local);
        self.item().add_noted(Assign { place, value }, Type::Unit)
    }

    fn binary(&mut self, left: Id<Expr>, op: BinaryOp, right: Id<Expr>) -> Id<Expr>
    where
        Self: May<Binary>,
    {
        let ty = if op.is_comparison() { Type::BOOL } else { self.item().note(left) };
        self.item().add_noted(Binary { op, left, right }, ty)
    }

    /// `array[index]`, unchecked.
    fn element(&mut self, array: Local, index: Local, ty: Type) -> Id<Expr>
    where
        Self: May<Element> + May<Var>,
    {
        let (base, index) = (self.var(array), self.var(index));
        self.item().add_noted(Element { base, index }, ty)
    }

    /// `structure.name`
    fn member(&mut self, structure: Local, name: Symbol, ty: Type) -> Id<Expr>
    where
        Self: May<Field> + May<Var>,
    {
        let base = self.var(structure);
        self.item().add_noted(Field { name, base }, ty)
    }

    fn block(
        &mut self,
        statements: impl IntoIterator<Item = Id<Expr>>,
        value: Option<Id<Expr>>,
    ) -> Id<Expr>
    where
        Self: May<Block>,
    {
        let ty = value.map_or(Type::Unit, |value| self.item().note(value));
        self.item().add_noted(Block { statements: statements.into_iter().collect(), value }, ty)
    }

    fn branch(
        &mut self,
        condition: Id<Expr>,
        then: Id<Expr>,
        otherwise: Option<Id<Expr>>,
    ) -> Id<Expr>
    where
        Self: May<If>,
    {
        let ty = self.item().note(then);
        self.item().add_noted(If { condition, then, otherwise }, ty)
    }

    /// `for index in 0..length { body(index) }`
    fn count_to(&mut self, length: u64, body: impl FnOnce(&mut Self, Local) -> Id<Expr>) -> Id<Expr>
    where
        Self: May<ForRange> + May<Literal>,
    {
        let name = self.item().fresh_local("index", Type::I64);
        let (start, end, body) = (self.literal(0), self.literal(length as i64), body(self, name));
        self.item().add_noted(ForRange { name, inclusive: false, start, end, body }, Type::Unit)
    }
}
