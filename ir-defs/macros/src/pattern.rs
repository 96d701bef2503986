//! `pattern!`: each arm becomes a chain of `if let`, one link for each form in its pattern.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::parse::Parser;
use syn::{Error, Expr, Ident, Pat};

use crate::{is_form, temporary};

pub fn expand(input: TokenStream) -> syn::Result<TokenStream> {
    let (cx, body) = crate::build::arguments.parse2(input)?;
    let Expr::Match(syn::ExprMatch { expr, arms, match_token, .. }) = &body else {
        return Err(Error::new_spanned(body, "expected `match node { … }`"));
    };
    let (subject, is_plain) = (temporary(0), |pat: &Pat| match pat {
        Pat::Ident(name) => name.subpat.is_none() && form_of(pat).is_none(),
        other => matches!(other, Pat::Wild(_)),
    });
    let Some((last, arms)) = arms.split_last().filter(|(last, _)| is_plain(&last.pat)) else {
        let message = "end with an arm for every other node, such as `_ => id`";
        return Err(Error::new_spanned(match_token, message));
    };
    let mut branches = Vec::new();
    for arm in arms {
        let (pat, guard) = match &arm.pat {
            Pat::Guard(guarded) => (&*guarded.pat, Some(&guarded.guard)),
            pat => (pat, None),
        };
        let mut chain = Chain { cx: &cx, links: Vec::new(), temporaries: 0 };
        chain.test(pat, &subject)?;
        chain.links.extend(guard.map(|guard| match &**guard {
            Expr::Binary(either) if matches!(either.op, syn::BinOp::Or(_)) => quote!((#guard)),
            _ => quote!(#guard),
        }));
        let (links, body) = (chain.links, &arm.body);
        branches.push(quote!(if #(#links)&&* { #body }));
    }
    let (pat, otherwise) = (&last.pat, &last.body);
    Ok(quote!({
        let #subject = #expr;
        #[allow(irrefutable_let_patterns, unused_braces)]
        let #subject = #(#branches else)* { let #pat = #subject; #otherwise };
        #subject
    }))
}

fn form_of(pat: &Pat) -> Option<syn::Path> {
    let path = match pat {
        Pat::Ident(name) if name.subpat.is_none() => name.ident.clone().into(),
        Pat::Path(form) => form.path.clone(),
        Pat::Struct(form) => form.path.clone(),
        Pat::TupleStruct(form) => form.path.clone(),
        _ => return None,
    };
    is_form(&path).then_some(path)
}

/// The patterns directly inside one.
fn parts(pat: &mut Pat) -> Vec<&mut Pat> {
    match pat {
        Pat::Ident(name) => name.subpat.iter_mut().map(|(_, inner)| &mut **inner).collect(),
        Pat::Or(choice) => choice.cases.iter_mut().collect(),
        Pat::Paren(inner) => vec![&mut inner.pat],
        Pat::Slice(list) => list.elems.iter_mut().collect(),
        Pat::Struct(form) => form.fields.iter_mut().map(|field| &mut *field.pat).collect(),
        Pat::Tuple(tuple) => tuple.elems.iter_mut().collect(),
        Pat::TupleStruct(form) => form.elems.iter_mut().collect(),
        _ => Vec::new(),
    }
}

/// Whether Rust could not match it as it stands.
fn is_nested(pat: &mut Pat) -> bool {
    matches!(pat, Pat::Slice(_)) || form_of(pat).is_some() || parts(pat).into_iter().any(is_nested)
}

struct Chain<'a> {
    cx: &'a Expr,
    links: Vec<TokenStream>,
    temporaries: usize,
}

impl Chain<'_> {
    /// Adds the links that match `value` against `pat`.
    fn test(&mut self, pat: &Pat, value: &Ident) -> syn::Result<()> {
        let (cx, form, mut pat) = (self.cx, form_of(pat), pat.clone());
        let is_list = matches!(pat, Pat::Slice(_));
        if matches!(pat, Pat::Or(_)) && is_nested(&mut pat) {
            return Err(Error::new_spanned(pat, "give each of these its own arm"));
        }
        let mut later = Vec::new();
        for part in parts(&mut pat) {
            if is_nested(part) {
                self.temporaries += 1;
                let name = temporary(self.temporaries);
                later.push((std::mem::replace(part, Pat::Verbatim(name.to_token_stream())), name));
            } else if let (true, Pat::Ident(rest @ syn::PatIdent { subpat: Some(_), .. })) =
                (is_list, part)
                && rest.subpat.as_ref().is_some_and(|(_, inner)| matches!(**inner, Pat::Rest(_)))
            {
                rest.by_ref = Some(Default::default());
            }
        }
        self.links.push(match form {
            Some(form) => {
                quote!(let ::core::option::Option::Some(#pat) = #cx.get_as::<#form>(#value))
            }
            None if is_list => quote!(let #pat = #value[..]),
            None => quote!(let #pat = #value),
        });
        later.iter().try_for_each(|(part, name)| self.test(part, name))
    }
}
