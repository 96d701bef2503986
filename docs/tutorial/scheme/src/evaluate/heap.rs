//! The evaluator's values, and how they are written.

use std::fmt::Write;

use filo::prelude::*;

use super::environment::Environment;
use crate::datum::Kind;
use crate::prim::trap;
use crate::stages::Any;
use crate::stages::any::Expr;
use crate::{Datum, Prim};

/// The most values that all objects may hold, as nothing is ever freed.
const MAX_SIZE: usize = 1 << 25;

/// A result, or the message of a trap.
pub type Checked<T = Value> = Result<T, String>;

#[derive(Clone, Copy, PartialEq)]
pub enum Value {
    Datum(Datum),
    Object(usize),
}

impl Value {
    pub const VOID: Self = Self::Datum(Datum::Void);

    pub fn is_true(self) -> bool {
        self != Datum::FALSE.into()
    }
}

impl From<Datum> for Value {
    fn from(datum: Datum) -> Self {
        Self::Datum(datum)
    }
}

pub enum Object<'a> {
    Pair([Value; 2]),
    Vector(Vec<Value>),
    Procedure(Closure<'a>),
}

pub struct Closure<'a> {
    pub entry: Entry<'a>,
    pub slots: Vec<Value>,
}

/// What calling a closure runs.
pub enum Entry<'a> {
    Body { item: &'a Item<Any>, params: List<Local>, body: Id<Expr>, env: Environment },
    Code(Symbol),
    Primitive(Prim),
}

#[derive(Default)]
pub struct Heap<'a> {
    objects: Vec<Object<'a>>,
    size: usize,
}

impl<'a> Heap<'a> {
    fn reserve(&mut self, values: usize) -> Checked<()> {
        self.size = self.size.saturating_add(values);
        if self.size > MAX_SIZE { Err(trap::MEMORY.into()) } else { Ok(()) }
    }

    pub fn filled(&mut self, length: usize, value: Value) -> Checked<Vec<Value>> {
        self.reserve(length).map(|()| vec![value; length])
    }

    pub fn add(&mut self, object: Object<'a>) -> Checked {
        self.reserve(size_of::<Object>() / size_of::<Value>())?;
        self.objects.push(object);
        Ok(Value::Object(self.objects.len() - 1))
    }

    /// The objects that will be added next, so that they can refer to each other.
    pub fn coming(&self) -> impl Iterator<Item = Value> + use<> {
        (self.objects.len()..).map(Value::Object)
    }

    pub fn kind(&self, value: Value) -> Kind {
        match value {
            Value::Datum(datum) => datum.kind(),
            Value::Object(index) => match self.objects[index] {
                Object::Pair(_) => Kind::Pair,
                Object::Vector(_) => Kind::Vector,
                Object::Procedure(_) => Kind::Procedure,
            },
        }
    }

    pub fn closure(&self, value: Value) -> Option<&Closure<'a>> {
        let Value::Object(index) = value else { return None };
        if let Object::Procedure(closure) = &self.objects[index] { Some(closure) } else { None }
    }

    /// The values that this one holds.
    pub fn parts(&mut self, value: Value) -> &mut [Value] {
        let Value::Object(index) = value else { return &mut [] };
        match &mut self.objects[index] {
            Object::Pair(parts) => parts,
            Object::Vector(parts) | Object::Procedure(Closure { slots: parts, .. }) => parts,
        }
    }

    pub fn slot(&mut self, value: Value, index: usize) -> Checked<&mut Value> {
        self.parts(value).get_mut(index).ok_or_else(|| trap::INDEX.into())
    }

    /// A value as Scheme's `write` shows it.
    pub fn show(&mut self, value: Value) -> Checked<String> {
        let mut text = String::new();
        self.write(value, self.objects.len(), &mut text).map(|()| text)
    }

    /// A path through more objects than there are has met one of them twice.
    fn write(&mut self, mut value: Value, mut steps: usize, text: &mut String) -> Checked<()> {
        let mut step = || {
            steps = steps.checked_sub(1).ok_or("the result is circular")?;
            Checked::Ok(steps)
        };
        match (value, self.kind(value)) {
            (Value::Datum(datum), _) => _ = write!(text, "{datum}"),
            (_, Kind::Procedure) => text.push_str("#<procedure>"),
            (_, Kind::Vector) => {
                let steps = step()?;
                text.push_str("#(");
                for (index, element) in self.parts(value).to_vec().into_iter().enumerate() {
                    text.push_str(if index == 0 { "" } else { " " });
                    deep(|| self.write(element, steps, text))?;
                }
                text.push(')');
            }
            _ => {
                let mut before = '(';
                while let (Kind::Pair, &mut [car, cdr]) = (self.kind(value), self.parts(value)) {
                    text.push(std::mem::replace(&mut before, ' '));
                    deep(|| self.write(car, step()?, text))?;
                    value = cdr;
                }
                if value != Datum::Nil.into() {
                    text.push_str(" . ");
                    deep(|| self.write(value, steps, text))?;
                }
                text.push(')');
            }
        }
        Ok(())
    }
}
