//! The variables in scope, as a list that closures share.

use std::cell::Cell;
use std::rc::Rc;

use filo::prelude::*;

use super::heap::Value;

#[derive(Clone, Default)]
pub struct Environment(Option<Rc<Variable>>);

struct Variable {
    name: Local,
    value: Cell<Value>,
    outer: Environment,
}

impl Environment {
    /// This one, with more variables.
    pub fn with(&self, bindings: impl IntoIterator<Item = (Local, Value)>) -> Self {
        bindings.into_iter().fold(self.clone(), |outer, (name, value)| {
            Self(Some(Rc::new(Variable { name, value: Cell::new(value), outer })))
        })
    }

    pub fn cell(&self, name: Local) -> Result<&Cell<Value>, String> {
        let mut variables = std::iter::successors(self.0.as_deref(), |it| it.outer.0.as_deref());
        let found = variables.find(|variable| variable.name == name);
        found.map(|variable| &variable.value).ok_or_else(|| "a variable is out of scope".into())
    }
}

// Dropping a long list by recursion would overflow the stack.
impl Drop for Environment {
    fn drop(&mut self) {
        while let Some(mut last_user) = self.0.take().and_then(Rc::into_inner) {
            self.0 = last_user.outer.0.take();
        }
    }
}
