//! Which functions can be called from outside, under the C ABI.

use filo_ir::{Diagnostic, Program};
use rustc_hash::FxHashSet;

use crate::{Cfg, MAIN, Type, cfg, signature_of};

/// Checks that each exported function has a symbol of its own, and types that C can pass.
pub fn verify_exports(program: &Program<Cfg>) -> Result<(), Diagnostic> {
    let mut symbols = FxHashSet::default();
    for f in &program.items {
        let Some(symbol) = f.field(f.root(), cfg::Function::EXPORT) else { continue };
        let signature = signature_of(f).lowered();
        let mut types = signature.params.iter().chain(&signature.result);
        let problem = if !is_c_identifier(&symbol) {
            "that is not a name in C".to_owned()
        } else if symbol == MAIN || symbol.starts_with("filo_") {
            format!("`{MAIN}` and the names that start with `filo_` are taken")
        } else if !symbols.insert(symbol) {
            "another function already is".to_owned()
        } else if let Some(ty) = types.find(|ty| !matches!(ty, Type::Scalar(_) | Type::Pointer(_)))
        {
            format!("only scalars and pointers can be passed, and not a `{ty}`")
        } else {
            continue;
        };
        let message = format!("`@{}` cannot be exported as `{symbol}`: {problem}", f.name);
        return Err(Diagnostic::error(message).at(f.span(f.root()), ""));
    }
    Ok(())
}

fn is_c_identifier(name: &str) -> bool {
    name.starts_with(|c: char| !c.is_ascii_digit())
        && name.chars().all(|c| c.is_alphanumeric() || c == '_')
}
