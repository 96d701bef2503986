//! ```text
//! a == b   =>   equal<Point>(a, b)
//!
//! fn equal<Point>(left: Point, right: Point) -> bool {
//!     if left.x == right.x {} else { return false }  ...  true
//! }
//! ```

use filo_ast::typed::{
    Binary, Block, Call, Element, Equal, Expr, Field, ForRange, If, Literal, Return, Unit, Var,
};
use filo_ast::{BinaryOp, Shape, Type, Typed};
use filo_ir::{Id, Item, Local, Program, list};
use filo_pass::{ProgramPass, Report, pass};

use crate::derive::Deriver;
use crate::syntax::Syntax;

/// Compares structs and arrays by a function for each type.
#[pass(
    stage = Typed,
    scope = program,
    removes(Equal),
    builds(Call, Binary, Block, Element, Field, ForRange, If, Literal, Return, Unit, Var)
)]
pub struct DeriveEqual;

impl ProgramPass for DeriveEqual {
    fn run(&self, program: &mut Program<Typed>, _: &mut Report<'_>) {
        let mut deriver = Deriver::new("equal", &program.context);
        for item in &mut program.items {
            item.rewrite(|_, Equal { left, right }, item| equal(left, right, item, &mut deriver));
        }
        program.items.extend(deriver.define(["left", "right"], body));
    }
}

fn equal(
    left: Id<Expr>,
    right: Id<Expr>,
    item: &mut Item<Typed>,
    deriver: &mut Deriver<'_>,
) -> Id<Expr> {
    let ty = item.note(left);
    if deriver.definitions.scalar(ty).is_some() {
        return item.binary(left, BinaryOp::Eq, right);
    }
    item.add_noted(
        Call { function: deriver.function_for(ty), arguments: list![left, right] },
        Type::BOOL,
    )
}

fn body(
    ty: Type,
    operands: [Local; 2],
    item: &mut Item<Typed>,
    deriver: &mut Deriver<'_>,
) -> Id<Expr> {
    let shape = deriver.definitions.shape(ty);
    let mut require = |item: &mut Item<Typed>, [left, right]: [Id<Expr>; 2]| {
        let (same, no) = (equal(left, right, item, deriver), item.literal(false));
        let go_on = item.add_noted(Unit, Type::Unit);
        let give_up = item.add_noted(Return(Some(no)), Type::Unit);
        item.branch(same, go_on, Some(give_up))
    };
    let checks = match shape {
        Shape::Array(array) => vec![item.count_to(array.length, |item, index| {
            let elements = operands.map(|operand| item.element(operand, index, array.element));
            require(item, elements)
        })],
        Shape::Struct(structure) => {
            let checks = structure.fields.iter().map(|(&name, field)| {
                let fields = operands.map(|operand| item.member(operand, name, field.ty));
                require(item, fields)
            });
            checks.collect()
        }
        Shape::Unit | Shape::Scalar(_) => Vec::new(),
    };
    let yes = item.literal(true);
    item.block(checks, Some(yes))
}
