//! ```text
//! show p   =>   show<Point>(p)
//!
//! fn show<Point>(value: Point) { write "Point { x: "; write value.x; ... write " }" }
//! ```

use filo_ast::typed::{
    Binary, Block, Call, Element, Expr, Field, ForRange, If, Literal, Show, Var, Write, WriteText,
};
use filo_ast::{ArrayType, BinaryOp, Scalar, Shape, Structure, Type, Typed};
use filo_ir::{Id, Item, Local, Program, list};
use filo_pass::{ProgramPass, Report, pass};

use crate::derive::Deriver;
use crate::syntax::Syntax;

/// Prints structs and arrays by a function for each type.
#[pass(
    stage = Typed,
    scope = program,
    removes(Show),
    builds(Call, Write, WriteText, Binary, Block, Element, Field, ForRange, If, Literal, Var)
)]
pub struct DeriveShow;

impl ProgramPass for DeriveShow {
    fn run(&self, program: &mut Program<Typed>, _: &mut Report<'_>) {
        let mut deriver = Deriver::new("show", &program.context);
        for item in &mut program.items {
            item.rewrite(|_, Show(value), item| show(value, item, &mut deriver));
        }
        program.items.extend(deriver.define(["value"], |ty, [value], item, deriver| {
            let statements = match deriver.definitions.shape(ty) {
                Shape::Array(array) => elements(value, array, item, deriver),
                Shape::Struct(structure) => fields(value, structure, item, deriver),
                Shape::Unit | Shape::Scalar(_) => vec![text("()", item)],
            };
            item.block(statements, None)
        }));
    }
}

fn text(text: impl Into<String>, item: &mut Item<Typed>) -> Id<Expr> {
    item.add_noted(WriteText(text.into()), Type::Unit)
}

/// Writes a part of a larger value, where a `char` is in quotes.
fn show(value: Id<Expr>, item: &mut Item<Typed>, deriver: &mut Deriver<'_>) -> Id<Expr> {
    let ty = item.note(value);
    match deriver.definitions.scalar(ty) {
        Some(Scalar::Char) => {
            let quoted =
                [text("'", item), item.add_noted(Write(value), Type::Unit), text("'", item)];
            item.block(quoted, None)
        }
        Some(_) => item.add_noted(Write(value), Type::Unit),
        None => item.add_noted(
            Call { function: deriver.function_for(ty), arguments: list![value] },
            Type::Unit,
        ),
    }
}

fn elements(
    value: Local,
    array: ArrayType,
    item: &mut Item<Typed>,
    deriver: &mut Deriver<'_>,
) -> Vec<Id<Expr>> {
    let each = item.count_to(array.length, |item, index| {
        let (position, zero, comma) = (item.var(index), item.literal(0), text(", ", item));
        let is_later = item.binary(position, BinaryOp::Gt, zero);
        let element = item.element(value, index, array.element);
        let statements = [item.branch(is_later, comma, None), show(element, item, deriver)];
        item.block(statements, None)
    });
    vec![text("[", item), each, text("]", item)]
}

fn fields(
    value: Local,
    structure: &Structure,
    item: &mut Item<Typed>,
    deriver: &mut Deriver<'_>,
) -> Vec<Id<Expr>> {
    if structure.fields.is_empty() {
        return vec![text(structure.id.name(), item)];
    }
    let (mut statements, mut before) = (Vec::new(), format!("{} {{", structure.id.name()));
    for (&name, field) in &structure.fields {
        let field = item.member(value, name, field.ty);
        statements.extend([text(format!("{before} {name}: "), item), show(field, item, deriver)]);
        before = ",".into();
    }
    statements.push(text(" }", item));
    statements
}
