//! The typed face of a stage: a struct for each form, and a view for each sort.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::Ident;

use super::declaration::{Arity, FieldDeclaration};
use super::model::{Form, Sort, Stage};

pub fn expand(stage: &Stage, ir: &TokenStream) -> TokenStream {
    let views = Views { stage, ir };
    let sorts = stage.live_sorts().map(|(index, sort)| {
        let forms = sort.forms.iter().map(|form| views.form(sort, form));
        let view = (!sort.is_record).then(|| views.enumeration(sort));
        let implementation = views.sort(index, sort);
        quote!(#(#forms)* #view #implementation)
    });
    sorts.collect()
}

pub fn arity_name(arity: Arity) -> TokenStream {
    match arity {
        Arity::One => quote!(One),
        Arity::Maybe => quote!(Maybe),
        Arity::Many => quote!(Many),
    }
}

/// A variable for each field of a form.
pub fn variables(form: &Form) -> Vec<Ident> {
    (0..form.declared.fields.len()).map(|index| format_ident!("field{index}")).collect()
}

/// `{ name: field0, ... }`, which serves as a pattern or an expression for any shape of form.
pub fn members(form: &Form) -> TokenStream {
    let (members, variables) =
        (form.declared.fields.iter().map(|field| &field.member), variables(form));
    quote!({ #(#members: #variables),* })
}

struct Views<'a> {
    stage: &'a Stage,
    ir: &'a TokenStream,
}

impl Views<'_> {
    fn shape(&self, field: &FieldDeclaration) -> TokenStream {
        let (ir, arity) = (self.ir, arity_name(field.arity));
        let element = self.stage.rust_type(&self.stage.element(field), ir);
        quote!(#ir::#arity<#element>)
    }

    /// The fields of a struct or variant.
    fn fields(&self, form: &Form, visibility: &TokenStream) -> TokenStream {
        let ir = self.ir;
        let fields = form.declared.fields.iter().map(|field| {
            let FieldDeclaration { docs, member, .. } = field;
            let element = self.stage.rust_type(&self.stage.element(field), ir);
            let ty = match field.arity {
                Arity::One => element,
                Arity::Maybe => quote!(::core::option::Option<#element>),
                Arity::Many => quote!(#ir::List<#element>),
            };
            let name = form.has_named_fields().then(|| quote!(#member:));
            quote!(#(#docs)* #visibility #name #ty)
        });
        match (form.declared.fields.is_empty(), form.has_named_fields()) {
            (true, _) => quote!(),
            (false, true) => quote!({ #(#fields),* }),
            (false, false) => quote!((#(#fields),*)),
        }
    }

    fn form(&self, sort: &Sort, form: &Form) -> TokenStream {
        let (ir, sort_name, declared) = (self.ir, &sort.name, &form.declared);
        let (docs, name, text) = (&declared.docs, &declared.name, declared.name.to_string());
        let (tag, first_aspect, aspect_count) = (form.tag, form.first_aspect, form.aspect_count());
        let definition = self.fields(form, &quote!(pub));
        let end = (!form.has_named_fields()).then(|| quote!(;));
        let permit = if sort.is_record { quote!(#ir::AnyPass) } else { quote!(Self) };
        let members: Vec<_> = declared.fields.iter().map(|field| &field.member).collect();
        let shapes: Vec<_> = declared.fields.iter().map(|field| self.shape(field)).collect();
        let indices = 0..members.len();
        let handles =
            declared.fields.iter().zip(&shapes).enumerate().filter(|_| form.has_named_fields());
        let handles = handles.map(|(index, (field, shape))| {
            let (handle, aspect) = (format_ident!("{}", field.name().to_uppercase()), first_aspect + index);
            quote!(pub const #handle: #ir::Field<Self, #shape> = #ir::Field::new(#index, #ir::Aspects::range(#aspect, 1));)
        });
        quote! {
            #(#docs)*
            #[derive(Clone, Debug, PartialEq)]
            pub struct #name #definition #end

            impl #name { #(#handles)* }

            impl #ir::Build for #name {
                type Sort = #sort_name;
                type Permit = #permit;

                #[inline]
                fn encode(self, tree: &mut #ir::Tree) -> (#ir::grammar::Tag, u32) {
                    let fields = [#(<#shapes as #ir::Shape>::encode(self.#members, tree)),*];
                    (#tag, tree.record(&fields))
                }
            }

            impl #ir::Form for #name {
                const NAME: &'static str = #text;
                const TAG: #ir::grammar::Tag = #tag;
                const ASPECTS: #ir::Aspects = #ir::Aspects::range(#first_aspect, #aspect_count);

                #[inline]
                fn decode(fields: #ir::Fields<'_>) -> Self {
                    Self { #(#members: fields.get::<#shapes>(#indices)),* }
                }
            }
        }
    }

    fn enumeration(&self, sort: &Sort) -> TokenStream {
        let (ir, Sort { docs, name, forms, .. }) = (self.ir, sort);
        let variants = forms.iter().map(|form| {
            let (docs, name, fields) =
                (&form.declared.docs, &form.declared.name, self.fields(form, &quote!()));
            quote!(#(#docs)* #name #fields)
        });
        let (names, members) =
            (forms.iter().map(|form| &form.declared.name), forms.iter().map(members));
        quote! {
            #(#docs)*
            #[derive(Clone, Debug, PartialEq)]
            pub enum #name { #(#variants),* }

            impl #ir::Build for #name {
                type Sort = Self;
                type Permit = Self;

                #[inline]
                fn encode(self, tree: &mut #ir::Tree) -> (#ir::grammar::Tag, u32) {
                    match self { #(Self::#names #members => #ir::Build::encode(#names #members, tree),)* }
                }
            }
        }
    }

    fn sort(&self, index: usize, sort: &Sort) -> TokenStream {
        let (ir, stage, name) = (self.ir, &self.stage.name, &sort.name);
        let note = self.stage.outer_type(self.stage.note(&name.to_string()));
        let arms = sort.forms.iter().map(|form| {
            let (tag, name, members) = (form.tag, &form.declared.name, members(form));
            quote!(#tag => { let #name #members = #ir::Form::decode(fields); Self::#name #members })
        });
        let tags: Vec<_> = sort.forms.iter().map(|form| form.tag).collect();
        let view = if sort.is_record {
            quote!(#ir::Form::decode(fields))
        } else {
            quote!(match tag { #(#arms)* _ => ::core::unreachable!("a node's form is in its sort") })
        };
        quote! {
            impl #ir::Sort for #name {
                type Stage = super::#stage;
                type Note = #note;
                const INDEX: usize = #index;
                const FORMS: #ir::FormSet = #ir::FormSet::of(&[#(#tags),*]);

                #[inline]
                fn has(tag: #ir::grammar::Tag) -> bool { ::core::matches!(tag, #(#tags)|*) }

                #[inline]
                fn view(tag: #ir::grammar::Tag, fields: #ir::Fields<'_>) -> Self { #view }
            }
        }
    }
}
