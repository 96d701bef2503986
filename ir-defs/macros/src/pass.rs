//! `#[pass]`.

use heck::ToKebabCase;
use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::meta::ParseNestedMeta;
use syn::parse::Parser;
use syn::spanned::Spanned;
use syn::{Error, Ident, ItemStruct, LitStr, Path, Token};

use crate::{spelling, summary};

#[derive(Default)]
struct Declaration {
    name: Option<LitStr>,
    stage: Option<Path>,
    from: Option<Path>,
    to: Option<Path>,
    scope: Option<Ident>,
    checkpoint: bool,
    recovers: bool,
    removes: Vec<Path>,
    rewrites: Vec<Path>,
    builds: Vec<Path>,
    gone: Vec<Path>,
    needs: Vec<Path>,
    establishes: Vec<Path>,
    breaks: Vec<Path>,
}

impl Declaration {
    fn read(&mut self, meta: &ParseNestedMeta<'_>) -> syn::Result<()> {
        let list = || {
            let inner;
            syn::parenthesized!(inner in meta.input);
            inner.parse_terminated(Path::parse_mod_style, Token![,])
        };
        match spelling(&meta.path).as_str() {
            "name" => self.name = Some(meta.value()?.parse()?),
            "stage" => self.stage = Some(meta.value()?.parse()?),
            "from" => self.from = Some(meta.value()?.parse()?),
            "to" => self.to = Some(meta.value()?.parse()?),
            "scope" => self.scope = Some(meta.value()?.parse()?),
            "checkpoint" => self.checkpoint = true,
            "recovers" => self.recovers = true,
            "removes" => self.removes.extend(list()?),
            "rewrites" => self.rewrites.extend(list()?),
            "builds" => self.builds.extend(list()?),
            "gone" => self.gone.extend(list()?),
            "needs" => self.needs.extend(list()?),
            "establishes" => self.establishes.extend(list()?),
            "breaks" => self.breaks.extend(list()?),
            _ => {
                return Err(meta.error(
                    "a pass declares `name`, `stage`, `from`, `to`, `scope`, `checkpoint`, `recovers`, `removes`, \
                     `rewrites`, `builds`, `gone`, `needs`, `establishes` and `breaks`",
                ));
            }
        }
        Ok(())
    }

    fn stages(&self, pass: &Ident) -> syn::Result<(&Path, &Path)> {
        match (&self.stage, &self.from, &self.to) {
            (Some(stage), None, None) => Ok((stage, stage)),
            (None, Some(from), Some(to)) => Ok((from, to)),
            _ => Err(Error::new(
                pass.span(),
                "a pass declares either `stage = S`, or `from = S, to = T`",
            )),
        }
    }

    /// The variant of `Scope`, and the call that runs the pass.
    fn driver(&self, pass: &Ident, krate: &TokenStream) -> syn::Result<(TokenStream, TokenStream)> {
        let scope = self.scope.as_ref().map(Ident::to_string);
        let (scope, driver) = match (self.stage.is_some(), scope.as_deref(), self.checkpoint) {
            (true, None, false) if self.removes.len() + self.rewrites.len() > 0 => {
                return Ok((quote!(Function), self.rewrite_driver(pass, krate)));
            }
            (true, Some("function"), false) => (quote!(Function), quote!(functions)),
            (true, Some("module"), false) => (quote!(Module), quote!(modules)),
            (true, Some("program"), false) => (quote!(Program), quote!(program)),
            (false, Some("function"), false) => (quote!(Function), quote!(translate_functions)),
            (false, Some("program"), false) => (quote!(Program), quote!(translate)),
            (false, None, true) => (quote!(Program), quote!(checkpoint)),
            (in_place, ..) => {
                let message = if in_place {
                    "this pass needs forms that it `removes` or `rewrites`, or a `scope` of `function`, `module` or `program`"
                } else {
                    "a translation is a `checkpoint`, or has a `scope` of `function` or `program`"
                };
                return Err(Error::new(self.scope.as_ref().unwrap_or(pass).span(), message));
            }
        };
        Ok((scope, quote_spanned!(pass.span()=> #krate::drive::#driver::<#pass>(self, ir, report))))
    }

    fn rewrite_driver(&self, pass: &Ident, krate: &TokenStream) -> TokenStream {
        let forms: Vec<_> = self.removes.iter().chain(&self.rewrites).collect();
        let pass = |form: &Path| Ident::new(&pass.to_string(), form.span());
        let cases = forms.iter().map(|form| {
            let pass = pass(form);
            quote_spanned!(form.span()=> #krate::drive::case::<#pass, #form>)
        });
        quote!(#krate::drive::rewrite(self, ir, report, [#(<#forms as #krate::ir::Form>::TAG),*], [#(#cases),*]))
    }
}

pub fn expand(
    arguments: TokenStream,
    item: TokenStream,
    krate: &TokenStream,
) -> syn::Result<TokenStream> {
    let mut declaration = Declaration::default();
    syn::meta::parser(|meta| declaration.read(&meta)).parse2(arguments)?;
    let mut item: ItemStruct = syn::parse2(item)?;
    let (options, members) = options(&mut item, krate)?;
    let pass = &item.ident;
    let Declaration {
        removes,
        rewrites,
        builds,
        gone,
        needs,
        establishes,
        breaks,
        checkpoint,
        recovers,
        ..
    } = &declaration;
    if let Some(form) = builds
        .iter()
        .chain(rewrites)
        .find(|form| removes.iter().any(|other| spelling(other) == spelling(form)))
    {
        return Err(Error::new_spanned(form, "a pass cannot build a form that it removes"));
    }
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
    let (scope, driver) = declaration.driver(pass, krate)?;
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
    let checkpoint = checkpoint.then(|| quote!(.into_checkpoint()));
    Ok(quote! {
        #item

        #(impl #krate::Builds<#permits> for #pass {})*

        impl #krate::Pass for #pass {
            type From = #from;
            type To = #to;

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
                    recovers: #recovers,
                }
                #checkpoint
            }

            fn configure(_options: &#krate::Options<'_>) -> ::std::result::Result<Self, #krate::ir::Diagnostic> {
                ::std::result::Result::Ok(Self { #(#members: _options.get(#indices)?),* })
            }

            fn apply(&self, ir: ::std::boxed::Box<dyn #krate::ir::Ir>, report: &mut #krate::Report<'_>) -> #krate::Applied {
                #driver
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
