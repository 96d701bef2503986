//! Prints Bril text.

use std::fmt::{self, Display, Formatter};

use crate::{Function, Import, Instruction, Item, Program};

impl Display for Program {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.imports.iter().try_for_each(|import| writeln!(f, "{import}"))?;
        self.functions.iter().try_for_each(|function| writeln!(f, "{function}"))
    }
}

impl Display for Import {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "from \"{}\" import", self.path)?;
        for (index, function) in self.functions.iter().enumerate() {
            write!(f, "{} @{}", if index == 0 { "" } else { "," }, function.name)?;
            if let Some(alias) = function.alias {
                write!(f, " as @{alias}")?;
            }
        }
        f.write_str(";")
    }
}

impl Display for Function {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "@{}", self.name)?;
        if let [first, rest @ ..] = &self.parameters[..] {
            write!(f, "({}: {}", first.name, first.ty)?;
            rest.iter().try_for_each(|next| write!(f, ", {}: {}", next.name, next.ty))?;
            f.write_str(")")?;
        }
        if let Some(result) = self.result {
            write!(f, ": {result}")?;
        }
        f.write_str(" {\n")?;
        for item in &self.body {
            match item {
                Item::Label(label) => writeln!(f, ".{label}:")?,
                Item::Instruction(instruction) => writeln!(f, "  {instruction}")?,
            }
        }
        f.write_str("}")
    }
}

impl Display for Instruction {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match (self.dest, self.ty) {
            (Some(dest), Some(ty)) => write!(f, "{dest}: {ty} = ")?,
            (Some(dest), None) => write!(f, "{dest} = ")?,
            (None, _) => {}
        }
        self.op.fmt(f)?;
        self.value.iter().try_for_each(|value| write!(f, " {value}"))?;
        self.functions.iter().try_for_each(|function| write!(f, " @{function}"))?;
        self.arguments.iter().try_for_each(|argument| write!(f, " {argument}"))?;
        self.labels.iter().try_for_each(|label| write!(f, " .{label}"))?;
        f.write_str(";")
    }
}
