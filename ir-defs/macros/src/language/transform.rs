//! A derived stage's `Transform` trait. What the delta changed is required, and the rest provided.

use proc_macro2::TokenStream;
use quote::quote;

use super::declaration::{Arity, FieldDeclaration};
use super::model::{Element, Form, Sort, Stage, snake};
use super::views::{members, variables};
use crate::spelling;

pub fn expand(from: &Stage, to: &Stage, ir: &TokenStream) -> TokenStream {
    let transform = Transform { from, to, ir };
    let (source, target, root) = (&from.name, &to.name, snake("", &to.sorts[0].name));
    let shared = from.live_sorts().filter(|(index, _)| !to.sorts[*index].forms.is_empty());
    let sorts = shared.map(|(_, sort)| transform.sort(sort));
    let types = transform.types();
    let about = format!(
        "Translates an item from `{source}`. Implement the methods for what `{target}` changes, and \
         override any other case that needs more than its children translated."
    );
    quote! {
        /// The item that a [`Transform`] is building.
        pub type Target<'a> = #ir::Transformer<'a, super::#source, super::#target>;

        #[doc = #about]
        pub trait Transform {
            /// Translates a whole item.
            fn transform(&mut self, item: &#ir::Item<super::#source>) -> #ir::Item<super::#target> {
                let mut cx = Target::new(item);
                let root = self.#root(item.root(), &mut cx);
                cx.finish(root)
            }

            #types
            #(#sorts)*
        }
    }
}

struct Transform<'a> {
    from: &'a Stage,
    to: &'a Stage,
    ir: &'a TokenStream,
}

impl Transform<'_> {
    /// Whether a form is in both stages, with children in the same fields.
    fn survives(&self, form: &Form) -> bool {
        let is_node = |stage: &Stage, field| matches!(stage.element(field), Element::Node(_));
        self.to.forms().any(|kept| kept.tag == form.tag)
            && form
                .declared
                .fields
                .iter()
                .all(|field| is_node(self.from, field) == is_node(self.to, field))
    }

    /// The injected type of a field, if the stages differ on it.
    fn changed_type(&self, field: &FieldDeclaration) -> Option<&syn::Ident> {
        let name = spelling(&field.element);
        let (ident, new) = self.to.types.iter().find(|(ident, _)| *ident == name)?;
        (spelling(self.from.injected(&name)?) != spelling(new)).then_some(ident)
    }

    fn types(&self) -> TokenStream {
        let fields = || {
            self.from
                .forms()
                .filter(|form| self.survives(form))
                .flat_map(|form| &form.declared.fields)
        };
        let changed = self
            .from
            .types
            .iter()
            .filter(|(name, _)| fields().any(|field| self.changed_type(field) == Some(name)));
        let methods = changed.map(|(name, old)| {
            let (method, about) = (snake("", name), format!("Translates a `{name}`."));
            let new = self.to.injected(&name.to_string()).unwrap_or(old);
            let [old, new] = [old, new].map(|ty| self.to.rust_type(&Stage::leaf(ty), self.ir));
            quote!(#[doc = #about] fn #method(&mut self, value: #old, cx: &mut Target<'_>) -> #new;)
        });
        methods.collect()
    }

    fn sort(&self, sort: &Sort) -> TokenStream {
        let (ir, module, name, method) =
            (self.ir, &self.from.module, &sort.name, snake("", &sort.name));
        let arms = sort.forms.iter().map(|form| {
            let (form, case, members) = (&form.declared.name, snake("on_", &form.declared.name), members(form));
            let variant = (!sort.is_record).then(|| quote!(::#form));
            quote!(super::#module::#name #variant #members => self.#case(super::#module::#form #members, cx),)
        });
        let cases = sort.forms.iter().map(|form| self.case(sort, form));
        let about = format!("Translates any `{name}`, by its case.");
        quote! {
            #[doc = #about]
            fn #method(&mut self, id: #ir::Id<super::#module::#name>, cx: &mut Target<'_>) -> #ir::Id<#name> {
                cx.node(id, |cx, view| match view { #(#arms)* })
            }

            #(#cases)*
        }
    }

    fn case(&self, sort: &Sort, form: &Form) -> TokenStream {
        let (ir, module, sort, name) =
            (self.ir, &self.from.module, &sort.name, &form.declared.name);
        let (case, carry) = (snake("on_", name), snake("carry_", name));
        let signature =
            quote!((&mut self, form: super::#module::#name, cx: &mut Target<'_>) -> #ir::Id<#sort>);
        if !self.survives(form) {
            let about = format!("The case for `{name}`, which this stage removes or changes.");
            return quote!(#[doc = #about] fn #case #signature;);
        }
        let (members, variables) = (members(form), variables(form));
        let values = form
            .declared
            .fields
            .iter()
            .zip(&variables)
            .map(|(field, value)| self.field(field, value));
        let about_case =
            format!("The case for `{name}`. Unless overridden, it is [`{carry}`](Self::{carry}).");
        let about_carry =
            format!("Builds the same `{name}` from its translated fields, left to right.");
        quote! {
            #[doc = #about_case]
            fn #case #signature { self.#carry(form, cx) }

            #[doc = #about_carry]
            fn #carry #signature {
                let super::#module::#name #members = form;
                #(let #variables = #values;)*
                cx.add(#name #members)
            }
        }
    }

    fn field(&self, field: &FieldDeclaration, value: &syn::Ident) -> TokenStream {
        let method = match (self.to.element(field), self.changed_type(field)) {
            (Element::Node(sort), _) => snake("", &self.to.sorts[sort].name),
            (_, Some(injected)) => snake("", injected),
            (_, None) => return quote!(#value),
        };
        match field.arity {
            Arity::One => quote!(self.#method(#value, cx)),
            Arity::Maybe => quote!(#value.map(|element| self.#method(element, cx))),
            Arity::Many => {
                let ir = self.ir;
                quote!({
                    let mut list = #ir::List::new();
                    #value.iter().for_each(|element| list.push(self.#method(::core::clone::Clone::clone(element), cx)));
                    list
                })
            }
        }
    }
}
