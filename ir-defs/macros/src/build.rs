//! `build!`. It cannot see the grammar, so it only orders the calls to `add`, and rustc checks them.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote, quote_spanned};
use syn::parse::{ParseStream, Parser};
use syn::spanned::Spanned;
use syn::{Block, Error, Expr, Stmt, Token};

use crate::{is_form, temporary};

pub fn expand(input: TokenStream, ir: &TokenStream) -> syn::Result<TokenStream> {
    let (cx, template) = arguments.parse2(input)?;
    Template { cx: &cx, ir }.value(&template)
}

/// The item or context, and one expression.
pub fn arguments(input: ParseStream) -> syn::Result<(Expr, Expr)> {
    let cx = input.parse()?;
    input.parse::<Token![,]>().map_err(|error| {
        Error::new(error.span(), "the first argument is the item or context, as in `(cx, …)`")
    })?;
    let body = input.parse()?;
    input.parse::<Option<Token![,]>>()?;
    Ok((cx, body))
}

struct Template<'a> {
    cx: &'a Expr,
    ir: &'a TokenStream,
}

impl Template<'_> {
    fn value(&self, template: &Expr) -> syn::Result<TokenStream> {
        let (cx, node, note) = (self.cx, temporary(0), temporary(1));
        if let Some(form) = self.form(template)? {
            return Ok(quote_spanned!(template.span()=> { let #node = #form; #cx.add(#node) }));
        }
        Ok(match template {
            Expr::MethodCall(call) if call.method == "noted" => {
                let not_a_form = || Error::new_spanned(&call.receiver, "only a form takes a note");
                let (form, value) =
                    (self.form(&call.receiver)?.ok_or_else(not_a_form)?, &call.args);
                quote_spanned! {template.span()=>
                    { let (#node, #note) = (#form, #value); #cx.add_noted(#node, #note) }
                }
            }
            Expr::Call(call) if call.func.to_token_stream().to_string() == "Some" => {
                let (some, inner) = (&call.func, self.values(&call.args)?);
                quote!(#some(#(#inner),*))
            }
            Expr::Array(list) => self.list(list)?,
            Expr::If(syn::ExprIf {
                cond, then_branch, else_branch: Some((_, otherwise)), ..
            }) => {
                let then = self.block(then_branch, |last| self.value(last))?;
                let otherwise = self.value(otherwise)?;
                quote!(if #cond #then else { #otherwise })
            }
            Expr::Match(choice) => {
                let mut choice = choice.clone();
                for arm in &mut choice.arms {
                    *arm.body = Expr::Verbatim(self.value(&arm.body)?);
                }
                choice.to_token_stream()
            }
            Expr::Block(inner) => self.block(&inner.block, |last| self.value(last))?,
            plain => plain.to_token_stream(),
        })
    }

    fn values<'e>(&self, all: impl IntoIterator<Item = &'e Expr>) -> syn::Result<Vec<TokenStream>> {
        all.into_iter().map(|template| self.value(template)).collect()
    }

    /// The form's struct with its fields built, if the template is a form.
    fn form(&self, template: &Expr) -> syn::Result<Option<TokenStream>> {
        Ok(match template {
            Expr::Path(form) if is_form(&form.path) => Some(form.to_token_stream()),
            Expr::Call(call) if matches!(&*call.func, Expr::Path(form) if is_form(&form.path)) => {
                let (form, fields) = (&call.func, self.values(&call.args)?);
                Some(quote_spanned!(template.span()=> #form(#(#fields),*)))
            }
            Expr::Struct(form) if is_form(&form.path) => {
                let mut form = form.clone();
                for field in &mut form.fields {
                    field.expr = Expr::Verbatim(self.value(&field.expr)?);
                }
                Some(form.to_token_stream())
            }
            _ => None,
        })
    }

    /// A block with `last` applied to its result.
    fn block(
        &self,
        block: &Block,
        last: impl FnOnce(&Expr) -> syn::Result<TokenStream>,
    ) -> syn::Result<TokenStream> {
        match &block.stmts[..] {
            [before @ .., Stmt::Expr(result, None)] => {
                let result = last(result)?;
                Ok(quote!({ #(#before)* #result }))
            }
            _ => Err(Error::new_spanned(block, "this block should end in what it builds")),
        }
    }

    fn list(&self, list: &syn::ExprArray) -> syn::Result<TokenStream> {
        let (ir, all) = (self.ir, temporary(0));
        let elements = list.elems.iter().map(|element| self.element(element));
        let elements = elements.collect::<syn::Result<Vec<_>>>()?;
        Ok(quote!({ #[allow(unused_mut)] let mut #all = #ir::List::new(); #(#elements)* #all }))
    }

    /// A statement that adds to the list being built.
    fn element(&self, element: &Expr) -> syn::Result<TokenStream> {
        let all = temporary(0);
        Ok(match element {
            Expr::Range(syn::ExprRange { start: None, end: Some(more), .. }) => {
                let one = temporary(1);
                quote_spanned!(more.span()=> for #one in #more { #all.push(#one); })
            }
            Expr::ForLoop(syn::ExprForLoop { pat, expr, body, .. }) => {
                let body = self.block(body, |last| self.element(last))?;
                quote!(for #pat in #expr #body)
            }
            _ => {
                let value = self.value(element)?;
                quote_spanned!(element.span()=> #all.push(#value);)
            }
        })
    }
}
