//! A stage's grammar as static data, and its `Stage` implementation.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::Type;
use syn::spanned::Spanned;

use super::model::{Element, Form, Language, Stage};
use super::{syntax, views};
use crate::{spelling, summary};

pub fn expand(language: &Language, stage: &Stage, ir: &TokenStream) -> TokenStream {
    let none = quote!(::core::option::Option::None);
    let some = |value: TokenStream| quote!(::core::option::Option::Some(#value));
    let note = |owner: &str| stage.note(owner).map_or(none.clone(), |ty| some(atom(stage, ty, ir)));

    let sorts = stage.sorts.iter().map(|sort| {
        let (name, tags) = (sort.name.to_string(), sort.forms.iter().map(|form| form.tag));
        let (note, is_record) = (note(&name), sort.is_record);
        quote!(#ir::grammar::SortInfo { name: #name, is_record: #is_record, forms: &[#(#tags),*], note: #note })
    });
    let mut forms = vec![none.clone(); language.tags];
    for (index, sort) in stage.live_sorts() {
        for form in &sort.forms {
            let syntax = form
                .syntax
                .as_ref()
                .map_or(none.clone(), |pieces| some(syntax::to_tokens(pieces, ir)));
            forms[usize::from(form.tag)] = some(form_info(stage, index, form, &syntax, ir));
        }
    }
    let (type_names, types): (Vec<_>, Vec<_>) =
        stage.types.iter().map(|(name, ty)| (name.to_string(), spelling(ty))).unzip();
    let local_note = note("Local");

    let Stage { name, docs, .. } = stage;
    let (text, summary, root) = (name.to_string(), summary(docs), &stage.sorts[0].name);
    let previous = language.previous(stage);
    let previous_type = &previous.unwrap_or(stage).name;
    let previous_info =
        previous.map_or(none.clone(), |Stage { module, .. }| some(quote!(&super::#module::INFO)));
    let (context, local_note_type) =
        (stage.outer_type(stage.injected("Context")), stage.outer_type(stage.note("Local")));
    quote! {
        static GRAMMAR: #ir::grammar::Grammar = #ir::grammar::Grammar {
            sorts: &[#(#sorts),*],
            forms: &[#(#forms),*],
            types: &[#((#type_names, #types)),*],
            local_note: #local_note,
        };

        pub(super) static INFO: #ir::StageInfo = #ir::StageInfo::of::<super::#name>(#text, #summary, #previous_info, &GRAMMAR);

        impl #ir::Stage for super::#name {
            type Previous = super::#previous_type;
            type Context = #context;
            type Root = #root;
            type LocalNote = #local_note_type;

            #[inline]
            fn grammar() -> &'static #ir::grammar::Grammar { &GRAMMAR }

            #[inline]
            fn info() -> &'static #ir::StageInfo { &INFO }
        }
    }
}

fn form_info(
    stage: &Stage,
    sort: usize,
    form: &Form,
    syntax: &TokenStream,
    ir: &TokenStream,
) -> TokenStream {
    let fields = form.declared.fields.iter().enumerate().map(|(index, field)| {
        let kind = match stage.element(field) {
            Element::Node(sort) => quote!(Node(#sort)),
            Element::Local if field.binds => quote!(Binding),
            Element::Local => quote!(Use),
            Element::Label => quote!(Label),
            Element::Atom(ty) => {
                let atom = atom(stage, ty, ir);
                quote!(Atom(#atom))
            }
        };
        let (name, arity, aspect) =
            (field.name(), views::arity_name(field.arity), form.first_aspect + index);
        quote!(#ir::grammar::FieldInfo {
            name: #name,
            arity: #ir::grammar::Arity::#arity,
            kind: #ir::grammar::Kind::#kind,
            aspect: #ir::Aspects::range(#aspect, 1),
        })
    });
    let children = (0u16..).zip(&form.declared.fields).filter_map(|(index, field)| {
        let arity = views::arity_name(field.arity);
        matches!(stage.element(field), Element::Node(_))
            .then(|| quote!((#index, #ir::grammar::Arity::#arity)))
    });
    let (ident, declaration) = (&form.declared.name, form.describe());
    quote!(#ir::grammar::FormInfo {
        name: <#ident as #ir::Form>::NAME,
        sort: #sort,
        declaration: #declaration,
        fields: &[#(#fields),*],
        children: &[#(#children),*],
        aspects: <#ident as #ir::Form>::ASPECTS,
        syntax: #syntax,
    })
}

fn atom(stage: &Stage, ty: &Type, ir: &TokenStream) -> TokenStream {
    let (name, rust) = (spelling(ty), stage.outer_type(Some(ty)));
    quote_spanned!(ty.span()=> #ir::AtomInfo::of::<#rust>(#name))
}
