//! Definitions in a dump. They are checked as they are read, as everything else relies on them.

use std::hash::{Hash, Hasher};

use filo_ir::{Atom, Parsed, Parser, Printer, Symbol};

use super::{Definition, Definitions, Shape, Structure};
use crate::{Constant, DefId, Type};

impl Definitions {
    fn is_value_of(&self, value: &Constant, ty: Type) -> bool {
        match (value, self.shape(ty)) {
            (Constant::Scalar(constant), Shape::Scalar(scalar)) => constant.ty() == scalar,
            (Constant::Parts(parts), Shape::Unit) => parts.is_empty(),
            (Constant::Repeat(part), Shape::Array(array)) => self.is_value_of(part, array.element),
            (Constant::Parts(parts), Shape::Array(array)) => {
                parts.len() as u64 == array.length
                    && parts.iter().all(|part| self.is_value_of(part, array.element))
            }
            (Constant::Parts(parts), Shape::Struct(Structure { fields, .. })) => {
                parts.len() == fields.len()
                    && parts
                        .iter()
                        .zip(fields.values())
                        .all(|(part, field)| self.is_value_of(part, field.ty))
            }
            _ => false,
        }
    }

    fn entries(&self) -> Vec<Entry> {
        let entries = self.0.iter().map(|(&id, definition)| match definition {
            Definition::Struct(Structure { fields, .. }) => {
                Entry::Struct(id, fields.iter().map(|(&name, field)| (name, field.ty)).collect())
            }
            Definition::Distinct(base) => Entry::Distinct(id, *base),
            Definition::Constant(ty, value) => Entry::Const(id, *ty, value.clone()),
        });
        entries.collect()
    }

    /// Adds an entry of a dump, which nothing has checked.
    fn admit(&mut self, entry: Entry) -> Result<(), String> {
        let (Entry::Struct(id, _) | Entry::Distinct(id, _) | Entry::Const(id, ..)) = entry;
        if self.0.contains_key(&id) {
            return Err(format!("`{id}` is defined twice"));
        }
        if let Entry::Distinct(_, ty) | Entry::Const(_, ty, _) = entry {
            self.try_layout(ty).map_err(|error| error.to_string())?;
        }
        match entry {
            Entry::Struct(_, fields) => {
                self.add_struct(id, &fields).map_err(|error| error.to_string())?
            }
            Entry::Distinct(_, base) => self.add_distinct(id, base),
            Entry::Const(_, ty, value) if self.is_value_of(&value, ty) => {
                self.add_constant(id, ty, value)
            }
            Entry::Const(_, ty, _) => return Err(format!("the value of `{id}` is no `{ty}`")),
        }
        Ok(())
    }
}

/// A definition as a dump has it, without what can be computed.
#[derive(Atom, Clone, Debug, PartialEq, Hash)]
enum Entry {
    Struct(DefId, Vec<(Symbol, Type)>),
    Distinct(DefId, Type),
    Const(DefId, Type, Constant),
}

impl Hash for Definitions {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.entries().hash(state);
    }
}

impl Atom for Definitions {
    fn print(&self, out: &mut Printer) {
        self.entries().print(out);
    }

    fn parse(input: &mut Parser<'_>) -> Parsed<Self> {
        let mut definitions = Self::default();
        input.list(|input| {
            let start = input.mark();
            let entry = Entry::parse(input)?;
            definitions.admit(entry).map_err(|problem| input.refuse(start, problem))
        })?;
        Ok(definitions)
    }
}
