//! Reads Bril's JSON. Keys that Bril does not define are ignored, as its own tools ignore them.

use filo_ir::{Diagnostic, SourceFile};

use super::value::{Read, Value};
use crate::{
    Function, Import, ImportedFunction, Instruction, Item, Literal, Name, Opcode, Parameter,
    Program, Type,
};

pub(crate) fn read(file: &SourceFile) -> Result<Program, Diagnostic> {
    Value::parse(file).and_then(program).map_err(|error| *error)
}

fn program(value: Value) -> Read<Program> {
    let object = value.object("a Bril program")?;
    Ok(Program {
        imports: object.list("imports", import)?,
        functions: object.required("functions")?.list(function)?,
    })
}

fn import(value: Value) -> Read<Import> {
    let object = value.object("an import")?;
    Ok(Import {
        path: name(object.required("path")?)?,
        functions: object.list("functions", imported_function)?,
    })
}

fn imported_function(value: Value) -> Read<ImportedFunction> {
    let object = value.object("an imported function")?;
    Ok(ImportedFunction {
        name: name(object.required("name")?)?,
        alias: object.optional("alias", name)?,
    })
}

fn function(value: Value) -> Read<Function> {
    let object = value.object("a function")?;
    Ok(Function {
        name: name(object.required("name")?)?,
        parameters: object.list("args", parameter)?,
        result: object.optional("type", ty)?,
        body: object.required("instrs")?.list(item)?,
    })
}

fn parameter(value: Value) -> Read<Parameter> {
    let object = value.object("a parameter")?;
    Ok(Parameter { name: name(object.required("name")?)?, ty: ty(object.required("type")?)? })
}

fn item(value: Value) -> Read<Item> {
    let object = value.object("an instruction")?;
    if let Some(label) = object.get("label") {
        return name(label).map(Item::Label);
    }
    let op = Opcode::named(&object.required("op")?.string("an operation")?);
    Ok(Item::Instruction(Instruction {
        op,
        dest: object.optional("dest", name)?,
        ty: object.optional("type", ty)?,
        arguments: object.list("args", name)?,
        functions: object.list("funcs", name)?,
        labels: object.list("labels", name)?,
        value: (op == Opcode::Const).then(|| literal(object.required("value")?)).transpose()?,
        span: value.span(),
    }))
}

fn name(value: Value) -> Read<Name> {
    Ok(Name::new(&value.string("a name")?, value.span()))
}

fn ty(mut value: Value) -> Read<Type> {
    let span = value.span();
    for pointers in 0..=u8::MAX {
        if !value.text().starts_with('{') {
            return Ok(Type::new(&value.string("a type")?, pointers.into(), span)?);
        }
        value = value.object("a pointer type")?.required("ptr")?;
    }
    Err(Type::too_deep(span).into())
}

fn literal(value: Value) -> Read<Literal> {
    const WHAT: &str = "a number, `true`, `false` or a string of one character";
    let literal = match value.text() {
        "true" => Some(Literal::Bool(true)),
        "false" => Some(Literal::Bool(false)),
        text if text.starts_with('"') => value.string(WHAT)?.parse().map(Literal::Char).ok(),
        text => Literal::number(text),
    };
    literal.ok_or_else(|| value.expected(WHAT))
}
