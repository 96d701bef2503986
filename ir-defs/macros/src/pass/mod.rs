//! `#[pass]`.

mod declaration;
mod work;

use declaration::{Declaration, Kind};
use heck::ToKebabCase;
use proc_macro2::TokenStream;
use quote::{format_ident, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Error, Ident, ItemStruct, LitStr, Path};

use crate::{spelling, summary};

pub fn expand(
    arguments: TokenStream,
    item: TokenStream,
    krate: &TokenStream,
) -> syn::Result<TokenStream> {
    let declaration = Declaration::parse(arguments)?;
    let not_a_struct = |error: Error| Error::new(error.span(), "a pass is a struct");
    let mut item: ItemStruct = syn::parse2(item).map_err(not_a_struct)?;
    if !item.generics.params.is_empty() {
        let message = "a pass has one name, so it cannot be generic; give it an option instead";
        return Err(Error::new_spanned(item.generics, message));
    }
    let (options, members) = options(&mut item, krate)?;
    let pass = &item.ident;
    let Declaration { removes, rewrites, builds, gone, needs, establishes, breaks, .. } =
        &declaration;
    let summary = summary(&item.attrs);
    if summary.is_empty() {
        return Err(Error::new(
            pass.span(),
            "a pass needs a `///` comment, which `filo passes` shows as its summary",
        ));
    }
    let name =
        declaration.name.as_ref().map_or_else(|| pass.to_string().to_kebab_case(), LitStr::value);
    let (from, to) = declaration.stages(pass)?;
    let kind = declaration.kind(pass)?;
    let scope =
        format_ident!("{}", if let Kind::Driven(_, scope) = kind { scope } else { "Function" });
    let (work, cases) = work::expand(&kind, &declaration, pass, krate);
    let (recovers, fuses) = (declaration.has("recovers"), declaration.has("fuses"));
    let [state, inherited] = [&declaration.state, &declaration.inherits]
        .map(|ty| ty.as_ref().map_or(quote!(()), |ty| quote!(#ty)));
    let mut permits: Vec<_> = builds.iter().chain(rewrites).collect();
    permits.sort_by_key(spelling);
    permits.dedup_by_key(|form| spelling(form));
    let absent = |stage: &Path, forms: &[Path]| -> Vec<_> {
        forms
            .iter()
            .map(|form| quote_spanned!(form.span()=> #krate::Fact::absent::<#stage, #form>()))
            .collect()
    };
    let holds = |stage: &Path, properties: &[Path]| -> Vec<_> {
        properties.iter().map(|property| quote_spanned!(property.span()=> #krate::Fact::holds::<#stage, #property>())).collect()
    };
    let needs = [absent(from, gone), holds(from, needs)].concat();
    let establishes = [absent(to, removes), holds(to, establishes)].concat();
    let breaks = [absent(to, builds), holds(to, breaks)].concat();
    let indices = 0..members.len();
    let checkpoint = declaration.has("checkpoint").then(|| quote!(.into_checkpoint()));
    Ok(quote! {
        #item

        #(impl #krate::Builds<#permits> for #pass {})*

        #cases

        impl #krate::Pass for #pass {
            type From = #from;
            type To = #to;
            type State = #state;
            type Inherited = #inherited;

            fn signature() -> #krate::Signature {
                #krate::Signature {
                    name: #name,
                    summary: #summary,
                    from: <#from as #krate::Representation>::stage(),
                    to: <#to as #krate::Representation>::stage(),
                    scope: #krate::Scope::#scope,
                    options: ::std::vec![#(#options),*],
                    needs: ::std::vec![#(#needs),*],
                    establishes: ::std::vec![#(#establishes),*],
                    breaks: ::std::vec![#(#breaks),*],
                    keeps_only: ::core::option::Option::None,
                    fuses: #fuses,
                    recovers: #recovers,
                }
                #checkpoint
            }

            fn configure(_options: &#krate::Options<'_>) -> ::std::result::Result<Self, #krate::ir::Diagnostic> {
                ::std::result::Result::Ok(Self { #(#members: _options.get(#indices)?),* })
            }

            fn work(self) -> #krate::Work {
                #work
            }
        }
    })
}

/// Describes each field as an option, and takes its `#[default]` away.
fn options(
    item: &mut ItemStruct,
    krate: &TokenStream,
) -> syn::Result<(Vec<TokenStream>, Vec<Ident>)> {
    let options = item.fields.iter_mut().map(|field| {
        let member = field.ident.clone().ok_or_else(|| Error::new_spanned(&field, "an option needs a name"))?;
        let position = field.attrs.iter().position(|attribute| attribute.path().is_ident("default"));
        let missing = || Error::new(member.span(), "an option needs a `#[default(…)]`, written in RON");
        let default = field.attrs.remove(position.ok_or_else(missing)?).meta.require_list()?.tokens.to_string();
        let (name, ty, summary) = (member.to_string(), spelling(&field.ty), summary(&field.attrs));
        Ok((quote!(#krate::OptionInfo { name: #name, ty: #ty, default: #default, summary: #summary }), member))
    });
    options.collect()
}
