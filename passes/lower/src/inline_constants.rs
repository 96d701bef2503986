//! ```text
//! fn f() { SIZE + TABLE[i] }   =>   fn f() { let TABLE = [1, 2, 3]; 3 + TABLE[i] }
//! ```
//!
//! Cfg has no static data, so a function builds each struct or array that it uses, once, on entry.

use filo_ast::typed::{
    Array, Block, Expr, Function, Global, Init, Let, Literal, Record, Repeat, Unit, Var,
};
use filo_ast::{Constant, Mode, Shape, Type, Typed};
use filo_ir::{Id, deep};
use filo_pass::{Cx, FunctionPass, pass};
use rustc_hash::FxHashMap;

use crate::syntax::Syntax;

/// Replaces each constant by its value.
#[pass(
    stage = Typed,
    scope = function,
    removes(Global),
    builds(Literal, Unit, Array, Repeat, Record, Block, Let, Var)
)]
pub struct InlineConstants;

impl FunctionPass for InlineConstants {
    fn run(&self, cx: &mut Cx<'_, Self>) {
        let (root, definitions) = (cx.root(), cx.context);
        let (mut locals, mut bindings) = (FxHashMap::default(), Vec::new());
        for (id, Global(name)) in cx.find::<Global>(root).collect::<Vec<_>>() {
            match definitions.constant(name).expect("the kernel has defined every constant") {
                (_, &Constant::Scalar(value)) => cx.set(id, Literal(value)),
                (ty, constant) => {
                    let local = *locals.entry(name).or_insert_with(|| {
                        let value = build(constant, ty, cx);
                        let (local, binding) = cx.bind(Mode::Let, name.name(), value);
                        bindings.push(binding);
                        local
                    });
                    cx.set(id, Var(local));
                }
            }
        }
        if !bindings.is_empty() {
            let body = cx.field(root, Function::BODY);
            let body = cx.block(bindings, Some(body));
            cx.set_field(root, Function::BODY, body);
        }
    }
}

fn build(constant: &Constant, ty: Type, cx: &mut Cx<'_, InlineConstants>) -> Id<Expr> {
    let definitions = cx.context;
    deep(|| match (constant, definitions.shape(ty)) {
        (&Constant::Scalar(value), _) => cx.add_noted(Literal(value), ty),
        (Constant::Repeat(element), Shape::Array(array)) => {
            let element = build(element, array.element, cx);
            cx.add_noted(Repeat(element), ty)
        }
        (Constant::Parts(parts), Shape::Array(array)) => {
            let elements = parts.iter().map(|part| build(part, array.element, cx)).collect();
            cx.add_noted(Array(elements), ty)
        }
        (Constant::Parts(parts), Shape::Struct(structure)) => {
            let inits = parts.iter().zip(&structure.fields).map(|(part, (&name, field))| {
                let value = build(part, field.ty, cx);
                cx.add(Init { name, value })
            });
            let inits = inits.collect();
            cx.add_noted(Record(inits), ty)
        }
        _ => cx.add_noted(Unit, ty),
    })
}
