//! `language!`: read the declarations, work out each stage's whole grammar, and write its code.

mod declaration;
mod model;
mod syntax;
mod tables;
mod transform;
mod views;

use proc_macro2::TokenStream;
use quote::quote;

use model::{Language, Stage};

pub fn expand(input: TokenStream, ir: &TokenStream) -> syn::Result<TokenStream> {
    let language = Language::build(syn::parse2(input)?)?;
    Ok(language.stages.iter().map(|stage| expand_stage(&language, stage, ir)).collect())
}

fn expand_stage(language: &Language, stage: &Stage, ir: &TokenStream) -> TokenStream {
    let Stage { name, module, docs, .. } = stage;
    let about = format!("The sorts and forms of the [`{name}`] stage.");
    let tables = tables::expand(language, stage, ir);
    let views = views::expand(stage, ir);
    let transform = language.previous(stage).map(|previous| transform::expand(previous, stage, ir));
    let alike = language.alike(stage).map(|other| &other.name);
    quote! {
        #(#docs)*
        #[derive(Clone, Copy, Debug)]
        pub enum #name {}

        #(impl #ir::Recast<#alike> for #name {} impl #ir::Recast<#name> for #alike {})*

        #[doc = #about]
        #[allow(missing_docs, dead_code, unused_imports, unused_variables, clippy::all)]
        pub mod #module {
            use super::*;
            #tables
            #views
            #transform
        }
    }
}
