//! Writes Bril's JSON: keys in alphabetical order, and empty lists left out.

use filo_ir::{SourceMap, Span};
use serde::ser::{Error, Serialize, Serializer};
use serde_json::value::RawValue;

use crate::{Function, Import, Instruction, Item, Literal, Name, Program, Type};

pub(crate) fn write(program: &Program, positions: Option<&SourceMap>) -> String {
    let functions = program.functions.iter().map(|each| function(each, positions));
    let json = object([
        ("functions", Some(Json::List(functions.collect()))),
        ("imports", list(&program.imports, import)),
    ]);
    serde_json::to_string_pretty(&json).expect("a Bril literal is never NaN") + "\n"
}

/// Unlike `serde_json::Value`, this can hold a number that overflows to infinity.
enum Json {
    Text(&'static str),
    Literal(Literal),
    Type(Type),
    List(Vec<Json>),
    Object(Vec<(&'static str, Json)>),
}

fn import(import: &Import) -> Json {
    let functions = import.functions.iter().map(|function| {
        object([("alias", function.alias.as_ref().map(name)), ("name", Some(name(&function.name)))])
    });
    Json::Object(vec![("functions", Json::List(functions.collect())), ("path", name(&import.path))])
}

fn function(function: &Function, positions: Option<&SourceMap>) -> Json {
    let parameters = list(&function.parameters, |parameter| {
        Json::Object(vec![("name", name(&parameter.name)), ("type", Json::Type(parameter.ty))])
    });
    let body = function.body.iter().map(|item| match item {
        Item::Instruction(each) => instruction(each, positions),
        Item::Label(label) => {
            object([("label", Some(name(label))), ("pos", position(label.span, positions))])
        }
    });
    object([
        ("args", parameters),
        ("instrs", Some(Json::List(body.collect()))),
        ("name", Some(name(&function.name))),
        ("pos", position(function.name.span, positions)),
        ("type", function.result.map(Json::Type)),
    ])
}

fn instruction(instruction: &Instruction, positions: Option<&SourceMap>) -> Json {
    object([
        ("args", list(&instruction.arguments, name)),
        ("dest", instruction.dest.as_ref().map(name)),
        ("funcs", list(&instruction.functions, name)),
        ("labels", list(&instruction.labels, name)),
        ("op", Some(Json::Text(instruction.op.name()))),
        ("pos", position(instruction.span, positions)),
        ("type", instruction.ty.map(Json::Type)),
        ("value", instruction.value.map(Json::Literal)),
    ])
}

fn position(span: Span, sources: Option<&SourceMap>) -> Option<Json> {
    let position = sources?.position(span)?;
    let number = |value: u32| Json::Literal(Literal::Int(value.into()));
    Some(Json::Object(vec![("col", number(position.column)), ("row", number(position.line))]))
}

fn name(name: &Name) -> Json {
    Json::Text(name.text.as_str())
}

fn list<T>(elements: &[T], element: impl Fn(&T) -> Json) -> Option<Json> {
    (!elements.is_empty()).then(|| Json::List(elements.iter().map(element).collect()))
}

fn object<const N: usize>(fields: [(&'static str, Option<Json>); N]) -> Json {
    Json::Object(fields.into_iter().filter_map(|(key, value)| Some((key, value?))).collect())
}

impl Serialize for Json {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Text(text) => serializer.serialize_str(text),
            Self::Literal(Literal::Char(value)) => serializer.serialize_char(*value),
            Self::Literal(other) => RawValue::from_string(other.to_string())
                .map_err(Error::custom)?
                .serialize(serializer),
            Self::Type(ty) => match ty.pointee() {
                Some(pointee) => serializer.collect_map([("ptr", Self::Type(pointee))]),
                None => serializer.collect_str(ty),
            },
            Self::List(elements) => serializer.collect_seq(elements),
            Self::Object(fields) => serializer.collect_map(fields.iter().map(|(k, v)| (k, v))),
        }
    }
}
