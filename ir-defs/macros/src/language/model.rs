//! Each stage's whole grammar, from its delta and the stage before it.

use heck::ToSnakeCase;
use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::{Attribute, Error, Ident, Type};

use super::declaration::{
    Arity, Change, Declarations, FieldDeclaration, FormDeclaration, StageDeclaration,
};
use super::syntax::{self, Piece};
use crate::{nearest, spelling};

#[derive(Default)]
pub struct Language {
    pub stages: Vec<Stage>,
    /// How many forms all the stages declare between them.
    pub tags: usize,
    aspects: usize,
}

#[derive(Clone)]
pub struct Stage {
    pub docs: Vec<Attribute>,
    pub name: Ident,
    pub module: Ident,
    previous: Option<usize>,
    joined: Vec<usize>,
    pub types: Vec<(Ident, Type)>,
    notes: Vec<(Ident, Type)>,
    /// A sort that has lost all its forms keeps its place, so that the others keep their indices.
    pub sorts: Vec<Sort>,
}

#[derive(Clone)]
pub struct Sort {
    pub docs: Vec<Attribute>,
    pub name: Ident,
    pub is_record: bool,
    pub forms: Vec<Form>,
}

#[derive(Clone)]
pub struct Form {
    pub declared: FormDeclaration,
    pub tag: u16,
    pub first_aspect: usize,
    pub syntax: Option<Vec<Piece>>,
}

/// What a field's elements are in one stage.
pub enum Element<'a> {
    Node(usize),
    Local,
    Label,
    Atom(&'a Type),
}

impl Language {
    pub fn build(Declarations(declarations): Declarations) -> syn::Result<Self> {
        let mut language = Self::default();
        for declaration in declarations {
            let stage = language.derive(declaration)?;
            language.stages.push(stage);
        }
        Ok(language)
    }

    pub fn previous(&self, stage: &Stage) -> Option<&Stage> {
        stage.previous.map(|index| &self.stages[index])
    }

    fn ancestors<'a>(&'a self, stage: &'a Stage) -> impl Iterator<Item = &'a Stage> {
        std::iter::successors(self.previous(stage), |stage| self.previous(stage))
    }

    /// The earlier stages whose programs can be viewed as `stage`'s, and the other way round.
    pub fn alike<'a>(&'a self, stage: &'a Stage) -> impl Iterator<Item = &'a Stage> {
        let ancestors = self.ancestors(stage).take_while(|old| old.differs_only_in_forms(stage));
        ancestors.chain(stage.joined.iter().map(|&index| &self.stages[index]))
    }

    /// Adds the forms of `other` to `stage`.
    fn join(&self, stage: &mut Stage, mention: &Ident, other: &Stage) -> syn::Result<()> {
        let first = &self.stages[stage.joined[0]];
        if first.name != other.name && self.alike(other).all(|old| old.name != first.name) {
            let first = &first.name;
            let message = format!("`{mention}` must derive from `{first}` by changing only forms");
            return Err(Error::new(mention.span(), message));
        }
        for (index, sort) in other.sorts.iter().enumerate() {
            let Some(ours) = stage.sorts.get_mut(index) else {
                stage.sorts.push(sort.clone());
                continue;
            };
            for form in &sort.forms {
                let name = &form.declared.name;
                match ours.forms.iter().find(|known| known.declared.name == *name) {
                    None if ours.name == sort.name => ours.forms.push(form.clone()),
                    Some(known) if known.tag == form.tag => {}
                    _ => {
                        let message = format!("`{mention}` declares `{name}` in another way");
                        return Err(Error::new(mention.span(), message));
                    }
                }
            }
        }
        Ok(())
    }

    fn derive(
        &mut self,
        StageDeclaration { docs, name, extends, joins, changes }: StageDeclaration,
    ) -> syn::Result<Stage> {
        if self.stages.iter().any(|stage| stage.name == name) {
            return Err(Error::new(name.span(), format!("the stage `{name}` is declared twice")));
        }
        let find = |base: Ident| {
            let found = self.stages.iter().position(|stage| stage.name == base);
            found.ok_or_else(|| {
                let hint = nearest(&base.to_string(), self.stages.iter().map(|stage| &stage.name));
                let message = format!("no stage `{base}` is declared above, in this `language!`");
                Error::new(base.span(), message + &hint)
            })
        };
        let previous = extends.map(find).transpose()?;
        let joined = joins.iter().cloned().map(find).collect::<syn::Result<Vec<_>>>()?;
        let inherited = previous.or(joined.first().copied()).map(|at| self.stages[at].clone());
        let (types, notes, sorts) =
            inherited.map(|stage| (stage.types, stage.notes, stage.sorts)).unwrap_or_default();
        let mut stage =
            Stage { docs, module: snake("", &name), name, previous, joined, types, notes, sorts };
        for (mention, other) in joins.iter().zip(stage.joined.clone()) {
            self.join(&mut stage, mention, &self.stages[other])?;
        }
        let mut defined = Vec::new();
        for change in changes {
            if let Change::Define { sort, .. } = &change {
                if defined.contains(sort) {
                    let message = format!("`{sort}` is declared twice; add forms with `+=`");
                    return Err(Error::new(sort.span(), message));
                }
                defined.push(sort.clone());
            }
            self.apply(change, &mut stage)?;
        }
        stage.check()?;
        Ok(stage)
    }

    fn apply(&mut self, change: Change, stage: &mut Stage) -> syn::Result<()> {
        match change {
            Change::Type(name, ty) => assign(&mut stage.types, name, ty),
            Change::Note(owner, ty) => assign(&mut stage.notes, owner, ty),
            Change::Define { docs, sort: name, forms, is_record } => {
                let sort = Sort { docs, name, is_record, forms: self.number(forms)? };
                match stage.sorts.iter_mut().find(|old| old.name == sort.name) {
                    Some(old) => *old = sort,
                    None => stage.sorts.push(sort),
                }
            }
            Change::Add(name, forms) => {
                let sort = stage.sort_to_change(&name)?;
                if sort.is_record {
                    return Err(Error::new(
                        name.span(),
                        format!("`{name}` has one form by design; declare it again with `=`"),
                    ));
                }
                sort.forms.extend(self.number(forms)?);
            }
            Change::Remove(name, forms) => {
                let sort = stage.sort_to_change(&name)?;
                for form in forms {
                    let found = sort.forms.iter().position(|known| known.declared.name == form);
                    let missing = || {
                        let known = sort.forms.iter().map(|known| &known.declared.name);
                        let hint = nearest(&form.to_string(), known);
                        Error::new(
                            form.span(),
                            format!("`{name}` has no form `{form}` to remove{hint}"),
                        )
                    };
                    sort.forms.remove(found.ok_or_else(missing)?);
                }
            }
        }
        Ok(())
    }

    fn number(&mut self, forms: Vec<FormDeclaration>) -> syn::Result<Vec<Form>> {
        let numbered = forms.into_iter().map(|declared| {
            let syntax = declared
                .syntax
                .as_ref()
                .map(|text| syntax::parse(text, &declared.fields))
                .transpose()?;
            let form = Form { tag: self.tags as u16, first_aspect: self.aspects, syntax, declared };
            self.tags += 1;
            self.aspects += form.aspect_count();
            Ok(form)
        });
        numbered.collect()
    }
}

fn assign(table: &mut Vec<(Ident, Type)>, name: Ident, ty: Type) {
    match table.iter_mut().find(|(known, _)| *known == name) {
        Some(entry) => entry.1 = ty,
        None => table.push((name, ty)),
    }
}

fn lookup<'a>(table: &'a [(Ident, Type)], name: &str) -> Option<&'a Type> {
    table.iter().find(|(known, _)| known == name).map(|(_, ty)| ty)
}

/// A method or module named after `name`.
pub fn snake(prefix: &str, name: &Ident) -> Ident {
    let text = format!("{prefix}{}", name.to_string().to_snake_case());
    if syn::parse_str::<Ident>(&text).is_ok() {
        Ident::new(&text, name.span())
    } else {
        Ident::new_raw(&text, name.span())
    }
}

impl Stage {
    fn sort_to_change(&mut self, name: &Ident) -> syn::Result<&mut Sort> {
        let found = self.sorts.iter_mut().find(|sort| sort.name == *name);
        found.ok_or_else(|| {
            Error::new(
                name.span(),
                format!("there is no sort `{name}` to change; declare it with `=`"),
            )
        })
    }

    /// The sorts that have forms, each with its index.
    pub fn live_sorts(&self) -> impl Iterator<Item = (usize, &Sort)> {
        self.sorts.iter().enumerate().filter(|(_, sort)| !sort.forms.is_empty())
    }

    pub fn forms(&self) -> impl Iterator<Item = &Form> {
        self.sorts.iter().flat_map(|sort| &sort.forms)
    }

    pub fn injected(&self, name: &str) -> Option<&Type> {
        lookup(&self.types, name)
    }

    pub fn note(&self, owner: &str) -> Option<&Type> {
        lookup(&self.notes, owner)
    }

    pub fn element<'a>(&'a self, field: &'a FieldDeclaration) -> Element<'a> {
        let name = spelling(&field.element);
        if let Some(sort) = self.sorts.iter().position(|sort| sort.name == name) {
            return Element::Node(sort);
        }
        Self::leaf(self.injected(&name).unwrap_or(&field.element))
    }

    pub fn leaf(ty: &Type) -> Element<'_> {
        match spelling(ty).as_str() {
            "Local" => Element::Local,
            "Label" => Element::Label,
            _ => Element::Atom(ty),
        }
    }

    /// The Rust type of an element, as named inside the stage's module.
    pub fn rust_type(&self, element: &Element<'_>, ir: &TokenStream) -> TokenStream {
        match element {
            Element::Node(sort) => {
                let sort = &self.sorts[*sort].name;
                quote!(#ir::Id<#sort>)
            }
            Element::Local => quote!(#ir::Local),
            Element::Label => quote!(#ir::Label),
            Element::Atom(ty) => self.outer_type(Some(ty)),
        }
    }

    /// A type of the user's, or `()`, reaching past any form of the same name.
    pub fn outer_type(&self, ty: Option<&Type>) -> TokenStream {
        let Some(ty) = ty else { return quote!(()) };
        let name = spelling(ty);
        let hidden = self.forms().any(|form| form.declared.name == name)
            || self.live_sorts().any(|(_, sort)| sort.name == name);
        if hidden { quote!(super::#ty) } else { ty.to_token_stream() }
    }

    fn differs_only_in_forms(&self, other: &Stage) -> bool {
        let spell = |table: &[(Ident, Type)]| {
            table.iter().map(|(name, ty)| (name.clone(), spelling(ty))).collect::<Vec<_>>()
        };
        spell(&self.types) == spell(&other.types) && spell(&self.notes) == spell(&other.notes)
    }

    fn check(&self) -> syn::Result<()> {
        let fail = |place: &dyn ToTokens, message: String| Err(Error::new_spanned(place, message));
        if self.sorts.first().is_none_or(|root| root.forms.is_empty()) {
            return fail(
                &self.name,
                format!("`{}` needs a first sort with a form, as the root of its items", self.name),
            );
        }
        for (owner, _) in &self.notes {
            if owner != "Local" && self.sorts.iter().all(|sort| sort.name != *owner) {
                return fail(
                    owner,
                    format!("a note goes on `Local` or on a sort, and `{owner}` is neither"),
                );
            }
        }
        let enums =
            self.live_sorts().filter(|(_, sort)| !sort.is_record).map(|(_, sort)| &sort.name);
        let mut names: Vec<_> = self.types.iter().map(|(name, _)| name).chain(enums).collect();
        for FormDeclaration { name, fields, .. } in self.forms().map(|form| &form.declared) {
            if names.contains(&name) {
                return fail(
                    name,
                    format!("`{}` already has a form, sort or type named `{name}`", self.name),
                );
            }
            names.push(name);
            for field in fields {
                if let Some(message) = self.mistake_in(field, name) {
                    return fail(&field.element, message);
                }
            }
        }
        Ok(())
    }

    fn mistake_in(&self, field: &FieldDeclaration, form: &Ident) -> Option<String> {
        let (stage, written) = (&self.name, spelling(&field.element));
        match self.element(field) {
            Element::Node(sort) if self.sorts[sort].forms.is_empty() => {
                Some(format!("`{stage}` removes every form of `{written}`, but keeps `{form}`"))
            }
            Element::Node(_) if field.binds => {
                Some(format!("`bind` goes on a variable, and `{written}` is a sort"))
            }
            Element::Atom(_) => {
                let mut parts = written.split(['<', '>', '(', ')', ',', ' ']);
                let sort =
                    parts.find(|part| self.live_sorts().any(|(_, sort)| sort.name == part))?;
                Some(format!(
                    "a Rust type cannot hold a node; write `{sort}`, `{sort}?` or `[{sort}]`"
                ))
            }
            _ => None,
        }
    }
}

impl Form {
    /// A form without fields still has an aspect, so that replacing it counts as an edit.
    pub fn aspect_count(&self) -> usize {
        self.declared.fields.len().max(1)
    }

    pub fn has_named_fields(&self) -> bool {
        matches!(
            self.declared.fields.first(),
            Some(FieldDeclaration { member: syn::Member::Named(_), .. })
        )
    }

    /// The declaration, tidily spelt.
    pub fn describe(&self) -> String {
        let fields = self.declared.fields.iter().map(|field| {
            let element =
                format!("{}{}", if field.binds { "bind " } else { "" }, spelling(&field.element));
            let name =
                if self.has_named_fields() { format!("{}: ", field.name()) } else { String::new() };
            match field.arity {
                Arity::One => format!("{name}{element}"),
                Arity::Maybe => format!("{name}{element}?"),
                Arity::Many => format!("{name}[{element}]"),
            }
        });
        let (name, fields) = (&self.declared.name, fields.collect::<Vec<_>>().join(", "));
        match (fields.is_empty(), self.has_named_fields()) {
            (true, _) => name.to_string(),
            (false, true) => format!("{name} {{ {fields} }}"),
            (false, false) => format!("{name}({fields})"),
        }
    }
}

impl FieldDeclaration {
    pub fn name(&self) -> String {
        spelling(&self.member).trim_start_matches("r#").to_owned()
    }
}
