//! Refuses, by name, the extensions of Bril that Filo does not implement.

use filo_ir::{Diagnostic, Span};

use crate::{Base, Function, Opcode, Type};

#[derive(Clone, Copy, PartialEq)]
enum Extension {
    Speculation,
    DynamicTypes,
    Phi,
}

/// One error for each such extension, at its first use.
pub(super) fn extensions(functions: &[Function]) -> Vec<Diagnostic> {
    let mut first_uses = Vec::<(Extension, Span)>::new();
    let mut note = |extension: Option<Extension>, span| {
        if let Some(extension) = extension
            && first_uses.iter().all(|seen| seen.0 != extension)
        {
            first_uses.push((extension, span));
        }
    };
    for function in functions {
        note(function.result.and_then(of_type), function.name.span);
        for parameter in &function.parameters {
            note(of_type(parameter.ty), parameter.name.span);
        }
        for instruction in function.instructions() {
            note(of_opcode(instruction.op), instruction.span);
            note(instruction.ty.and_then(of_type), instruction.span);
        }
    }
    first_uses.into_iter().map(|(extension, span)| refusal(extension, span)).collect()
}

fn of_opcode(op: Opcode) -> Option<Extension> {
    match op.name() {
        "speculate" | "commit" | "guard" => Some(Extension::Speculation),
        "phi" => Some(Extension::Phi),
        _ => None,
    }
}

fn of_type(ty: Type) -> Option<Extension> {
    matches!(ty.base, Base::Unknown(name) if name == "any").then_some(Extension::DynamicTypes)
}

fn refusal(extension: Extension, span: Span) -> Diagnostic {
    let refuse = |name| {
        Diagnostic::error(format!("Bril's {name} extension is not supported"))
            .at(span, "first used here")
    };
    match extension {
        Extension::Speculation => refuse("speculation"),
        Extension::DynamicTypes => refuse("dynamic types").help("replace `any` with one type"),
        Extension::Phi => refuse("old SSA").help("replace `phi` with `set` and `get`"),
    }
}
