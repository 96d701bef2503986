//! `#[derive(Atom)]`.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::{Data, DeriveInput, Fields, Ident};

pub fn expand(input: TokenStream, ir: &TokenStream) -> syn::Result<TokenStream> {
    let input: DeriveInput = syn::parse2(input)?;
    let name = &input.ident;
    let cases: Vec<_> = match &input.data {
        Data::Struct(data) => vec![case(quote!(Self), name, &data.fields, ir)],
        Data::Enum(data) => {
            let variant = |syn::Variant { ident, fields, .. }: &syn::Variant| {
                case(quote!(Self::#ident), ident, fields, ir)
            };
            data.variants.iter().map(variant).collect()
        }
        Data::Union(_) => return Err(syn::Error::new(name.span(), "a union cannot be an atom")),
    };
    let (prints, parses): (Vec<_>, Vec<_>) = cases.into_iter().unzip();
    let (parameters, arguments, bounds) = input.generics.split_for_impl();
    let (wanted, in_a_word) = (name.to_string(), in_a_word(&input.data, ir));
    Ok(quote! {
        impl #parameters #ir::Atom for #name #arguments #bounds {
            fn print(&self, out: &mut #ir::Printer) {
                match self { #(#prints)* }
            }

            fn parse(input: &mut #ir::Parser<'_>) -> #ir::Parsed<Self> {
                let bracketed = input.eat("(");
                #(#parses)*
                Err(input.expected(#wanted))
            }

            #in_a_word
        }
    })
}

/// An enum with no fields is stored as the number of its variant.
fn in_a_word(data: &Data, ir: &TokenStream) -> Option<TokenStream> {
    let Data::Enum(data) = data else { return None };
    let is_plain = !data.variants.is_empty() && data.variants.iter().all(|v| v.fields.is_empty());
    let (numbers, variants): (Vec<_>, Vec<_>) =
        (0u64..).zip(data.variants.iter().map(|variant| &variant.ident)).unzip();
    is_plain.then(|| {
        quote! {
            #[inline]
            fn store(self, _: &mut #ir::Store) -> #ir::Word {
                match self { #(Self::#variants {} => #numbers,)* }
            }

            #[inline]
            fn load(word: #ir::Word, _: &#ir::Store) -> Self {
                match word {
                    #(#numbers => Self::#variants {},)*
                    _ => ::core::unreachable!("the word was stored by this type"),
                }
            }
        }
    })
}

/// How one variant is printed, and how it is parsed.
fn case(
    path: TokenStream,
    name: &Ident,
    fields: &Fields,
    ir: &TokenStream,
) -> (TokenStream, TokenStream) {
    let name = name.to_string();
    if fields.is_empty() {
        let parse = quote!(if !bracketed && input.eat(#name) { return Ok(#path {}); });
        return (quote!(#path {} => out.text(#name),), parse);
    }
    let members: Vec<_> = fields.members().collect();
    let values: Vec<_> = (0..members.len()).map(|index| format_ident!("field{index}")).collect();
    let (positions, parts) = (1..=members.len(), members.len() + 1);
    let print = quote! {
        #path { #(#members: #values),* } => out.group(["(", ")"], 2, #parts, |out, part| match part {
            #(#positions => #ir::Atom::print(#values, out),)*
            _ => out.text(#name),
        }),
    };
    let parse = quote! {
        if bracketed && input.eat(#name) {
            #(let #values = #ir::Atom::parse(input)?;)*
            return input.expect(")").map(|()| #path { #(#members: #values),* });
        }
    };
    (print, parse)
}
