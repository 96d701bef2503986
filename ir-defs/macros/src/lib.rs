//! Stage and pass declarations for Filo.
//!
//! Each macro only implements public traits, so whatever it generates can be written by hand. The
//! generators are plain functions from tokens to tokens. Generated code must name the framework's
//! crates, so each macro has a twin for users who depend on the `filo` crate alone.

mod atom;
mod language;
mod pass;

use proc_macro::TokenStream;
use quote::quote;

fn finish(result: syn::Result<proc_macro2::TokenStream>) -> TokenStream {
    result.unwrap_or_else(syn::Error::into_compile_error).into()
}

/// Declares the stages of a language, each as a delta over the one before.
///
/// ```text
/// language! {
///     /// What the parser gives.
///     stage Source {
///         type Var = Symbol;                  // an injected type; `Context` is program-wide
///         Expr = Ref(Var)                     // the first sort is the root of every item
///              | Let { bindings: [Binding], body: Expr }
///              | If { test: Expr, then: Expr, otherwise: Expr? }
///              | #[syntax("say {0}")] Say(Expr);
///         Binding = { name: bind Var, value: Expr };      // a sort with one form
///     }
///     stage Resolved extends Source { type Var = Local; }
///     stage Typed extends Resolved { note Expr: Type; note Local: Type; }
///     stage Core extends Typed { Expr -= Say; Expr += Write(Expr); }
/// }
/// ```
///
/// For a stage `Source` this makes the type `Source` and a module `source`. The module has a view
/// for each sort, a struct for each form and, in a derived stage, the trait `Transform`.
#[proc_macro]
pub fn language(input: TokenStream) -> TokenStream {
    finish(language::expand(input.into(), &quote!(::filo_ir)))
}

/// Implements `Atom` for a struct or enum whose fields are atoms. A value prints as
/// `(Name fields...)`, or as `Name` if it has no fields.
#[proc_macro_derive(Atom)]
pub fn atom(input: TokenStream) -> TokenStream {
    finish(atom::expand(input.into(), &quote!(::filo_ir)))
}

/// Declares a struct to be a pass. Its name in kebab case is the pass's name, the first paragraph
/// of its documentation is the summary, and its fields are the options, each with a
/// `#[default(RON)]`.
///
/// | Declaration | The struct implements |
/// | --- | --- |
/// | `stage = S, removes(F), rewrites(G)` | `Rewrite<F>` and `Rewrite<G>` |
/// | `stage = S, scope = function` | `FunctionPass` |
/// | `stage = S, scope = module` | `ModulePass` |
/// | `stage = S, scope = program` | `ProgramPass` |
/// | `from = S, to = T, scope = function` | `FunctionTranslation` |
/// | `from = S, to = T, scope = program` | `Translation` |
/// | `from = S, to = T, checkpoint` | nothing |
///
/// Any of them may add `name = "…"`, the forms that it `removes(…)` and `builds(…)`, the forms
/// that must be `gone(…)` before it runs, and the properties that it `needs(…)`, `establishes(…)`
/// and `breaks(…)`. A pass marked `recovers` runs even after errors have been reported.
#[proc_macro_attribute]
pub fn pass(arguments: TokenStream, item: TokenStream) -> TokenStream {
    finish(pass::expand(arguments.into(), item.into(), &quote!(::filo_pass)))
}

/// Declares the stages of a language, each as a delta over the one before. See `docs/stages.md`.
#[proc_macro]
pub fn facade_language(input: TokenStream) -> TokenStream {
    finish(language::expand(input.into(), &quote!(::filo::ir)))
}

/// Implements `Atom` for a struct or enum whose fields are atoms.
#[proc_macro_derive(FacadeAtom)]
pub fn facade_atom(input: TokenStream) -> TokenStream {
    finish(atom::expand(input.into(), &quote!(::filo::ir)))
}

/// Declares a struct to be a pass. See `docs/passes.md`.
#[proc_macro_attribute]
pub fn facade_pass(arguments: TokenStream, item: TokenStream) -> TokenStream {
    finish(pass::expand(arguments.into(), item.into(), &quote!(::filo::passes)))
}

/// The first paragraph of an item's documentation, on one line.
fn summary(attributes: &[syn::Attribute]) -> String {
    let lines = attributes.iter().filter(|attribute| attribute.path().is_ident("doc")).filter_map(
        |attribute| match &attribute.meta.require_name_value().ok()?.value {
            syn::Expr::Lit(syn::ExprLit { lit: syn::Lit::Str(text), .. }) => {
                Some(text.value().trim().to_owned())
            }
            _ => None,
        },
    );
    lines.take_while(|line| !line.is_empty()).collect::<Vec<_>>().join(" ")
}

/// A type as people write it.
fn spelling(tokens: &impl quote::ToTokens) -> String {
    tokens.to_token_stream().to_string().replace(' ', "").replace(',', ", ")
}
