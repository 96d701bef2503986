//! The code that runs a pass of each kind.

use proc_macro2::TokenStream;
use quote::{format_ident, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Ident, Path};

use super::declaration::{Declaration, Kind};

/// The body of `Pass::work`, and the implementations that it needs.
pub fn expand(
    kind: &Kind,
    declaration: &Declaration,
    pass: &Ident,
    krate: &TokenStream,
) -> (TokenStream, TokenStream) {
    let Declaration { removes, rewrites, strict, only_above, only_within, .. } = declaration;
    // A strict pass takes the forms of its sorts in one case, though it still declares them.
    let forms: Vec<_> = removes.iter().chain(rewrites).filter(|_| strict.is_empty()).collect();
    let set = |forms: &[&Path]| quote!(#krate::ir::FormSet::of(&[#(<#forms as #krate::ir::Form>::TAG),*]));
    // Each case has the span of its form, for the error that says that it is missing.
    let case = |driver: &str, of: &Path| {
        let (driver, pass) = (format_ident!("{driver}"), Ident::new(&pass.to_string(), of.span()));
        quote_spanned!(of.span()=> #krate::drive::#driver::<#pass, #of>)
    };
    let by_form = |driver: &str| {
        let cases = forms.iter().map(|form| case(driver, form));
        quote!(#(if tag == <#forms as #krate::ir::Form>::TAG { return ::core::option::Option::Some(#cases); })*)
    };
    let all = set(&forms);
    match kind {
        Kind::Driven(driver, _) => {
            let driver = format_ident!("{driver}");
            (quote_spanned!(pass.span()=> #krate::drive::#driver::<#pass>(self)), quote!())
        }
        Kind::Expand => {
            let cases = by_form("expansion");
            let implementation = quote! {
                impl #krate::drive::Expansions for #pass {
                    const FORMS: #krate::ir::FormSet = #all;

                    #[inline]
                    fn case(tag: #krate::ir::grammar::Tag)
                        -> ::core::option::Option<fn(&Self, &mut #krate::Site<'_, Self>) -> #krate::ir::NodeKey>
                    {
                        #cases
                        ::core::option::Option::None
                    }
                }
            };
            (quote!(#krate::drive::expand(self)), implementation)
        }
        Kind::Rewrite(order) => {
            let (cases, sorts) =
                (by_form("form_case"), strict.iter().map(|sort| case("sort_case", sort)));
            let [above, within] =
                [only_above, only_within].map(|forms| set(&forms.iter().collect::<Vec<_>>()));
            let reach = match (only_above.is_empty(), only_within.is_empty()) {
                (false, _) => quote!(Above(#above)),
                (_, false) => quote!(Within(#within)),
                _ => quote!(Everywhere),
            };
            let directs =
                (*order == "Manual").then(|| quote!(impl #krate::drive::Directs for #pass {}));
            let order = format_ident!("{order}");
            let implementation = quote! {
                #directs

                impl #krate::drive::Cases for #pass {
                    const FORMS: #krate::ir::FormSet = #all #(.and(<#strict as #krate::ir::Sort>::FORMS))*;
                    const REACH: #krate::drive::Reach = #krate::drive::Reach::#reach;
                    const ORDER: #krate::drive::Order = #krate::drive::Order::#order;

                    #[inline]
                    fn case(tag: #krate::ir::grammar::Tag) -> ::core::option::Option<#krate::drive::Case<Self>> {
                        #cases
                        #(if <#strict as #krate::ir::Sort>::has(tag) { return ::core::option::Option::Some(#sorts); })*
                        ::core::option::Option::None
                    }
                }
            };
            (quote!(#krate::drive::rewrite(self)), implementation)
        }
    }
}
