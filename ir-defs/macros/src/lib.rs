//! Stage and pass declarations for Filo.
//!
//! Each macro only implements public traits, so whatever it generates can be written by hand. The
//! generators are plain functions from tokens to tokens. Generated code must name the framework's
//! crates, so each macro has a twin for users who depend on the `filo` crate alone.

mod atom;
mod build;
mod language;
mod pass;
mod pattern;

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
/// | `stage = S, removes(F), rewrites(G), fuses` | `Expand<F>` and `Expand<G>` |
/// | `stage = S, strict(Sort)` | `Rewrite<Sort>` |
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
///
/// A rewrite may choose its `order` (`bottom_up`, `top_down` or `manual`), have a `state = T` and
/// a context that it `inherits = T`, run `only_above(F)` or `only_within(F)`, or be
/// `strict(Sort)`.
#[proc_macro_attribute]
pub fn pass(arguments: TokenStream, item: TokenStream) -> TokenStream {
    finish(pass::expand(arguments.into(), item.into(), &quote!(::filo_pass)))
}

/// Builds nested nodes: a quasi-quote in Rust's own syntax.
///
/// ```text
/// build!(cx, If { test, then: Begin { effects: [first, ..rest], value: Ref(x) }, otherwise: Void })
/// ```
///
/// A capitalised name, alone or after a module, is a form, and is added to `cx`. `[…]` is a list,
/// in which `..more` splices and `for x in xs { … }` repeats. `Form(…).noted(note)` gives a node its
/// note. `Some`, `if` and `match` may hold forms. Anything else, such as `x`, `f(cx)` or
/// `Op::Add`, is ordinary Rust. Parts are evaluated from left to right, and may use `cx`.
#[proc_macro]
pub fn build(input: TokenStream) -> TokenStream {
    finish(build::expand(input.into(), &quote!(::filo_ir)))
}

/// Matches a node against nested patterns.
///
/// ```text
/// pattern!(cx, match id {
///     If { test: Not(test), then, otherwise } => …,
///     Call { callee: f @ Lambda { params, .. }, args: [only] } if params.len() == 1 => …,
///     _ => id,
/// })
/// ```
///
/// Forms are named as in [`build!`], and `name @ Form` binds a node's id. Lists take slice
/// patterns. Anything else is an ordinary Rust pattern. The last arm must match every node.
#[proc_macro]
pub fn pattern(input: TokenStream) -> TokenStream {
    finish(pattern::expand(input.into()))
}

/// Builds nested nodes: a quasi-quote in Rust's own syntax. See `docs/passes.md`.
#[proc_macro]
pub fn facade_build(input: TokenStream) -> TokenStream {
    finish(build::expand(input.into(), &quote!(::filo::ir)))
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

/// Whether a path names a form, as `If` and `core::If` do, and `Op::Add`, `MAX` and `Some` do not.
fn is_form(path: &syn::Path) -> bool {
    let is_capital = |name: &str| name.starts_with(char::is_uppercase);
    let mut names = path.segments.iter().rev().map(|segment| segment.ident.to_string());
    let last = names.next().unwrap_or_default();
    let is_constant = last.len() > 1 && !last.contains(char::is_lowercase);
    is_capital(&last)
        && !is_constant
        && !["Some", "None", "Ok", "Err", "Self"].contains(&&*last)
        && !names.any(|name| is_capital(&name))
}

/// A hint that offers the candidate nearest to a misspelt word, or nothing if none is near.
fn nearest(word: &str, candidates: impl IntoIterator<Item = impl ToString>) -> String {
    let candidates = candidates.into_iter().map(|candidate| candidate.to_string());
    let scored = candidates.map(|name| (strsim::damerau_levenshtein(word, &name), name));
    let best = scored.filter(|(distance, _)| *distance <= word.len().div_ceil(3)).min();
    best.map(|(_, name)| format!("; did you mean `{name}`?")).unwrap_or_default()
}

/// A variable that the user's code cannot see.
fn temporary(number: usize) -> syn::Ident {
    quote::format_ident!("part{number}", span = proc_macro2::Span::mixed_site())
}

/// A type as people write it.
fn spelling(tokens: &impl quote::ToTokens) -> String {
    tokens.to_token_stream().to_string().replace(' ', "").replace(',', ", ")
}
