//! What is written inside `language!`.

use syn::parse::{Parse, ParseStream};
use syn::punctuated::Punctuated;
use syn::{
    Attribute, Error, Ident, LitStr, Member, Token, Type, braced, bracketed, parenthesized, token,
};

mod keyword {
    syn::custom_keyword!(stage);
    syn::custom_keyword!(extends);
    syn::custom_keyword!(joins);
    syn::custom_keyword!(note);
    syn::custom_keyword!(bind);
}

pub struct Declarations(pub Vec<StageDeclaration>);

pub struct StageDeclaration {
    pub docs: Vec<Attribute>,
    pub name: Ident,
    pub extends: Option<Ident>,
    /// `stage S joins A, B;`
    pub joins: Vec<Ident>,
    pub changes: Vec<Change>,
}

pub enum Change {
    /// `type Name = T;`
    Type(Ident, Type),
    /// `note Sort: T;`
    Note(Ident, Type),
    /// `Sort = A | B;`, or `Sort = { fields };` for a record.
    Define { docs: Vec<Attribute>, sort: Ident, forms: Vec<FormDeclaration>, is_record: bool },
    /// `Sort += A | B;`
    Add(Ident, Vec<FormDeclaration>),
    /// `Sort -= A | B;`
    Remove(Ident, Vec<Ident>),
}

#[derive(Clone)]
pub struct FormDeclaration {
    pub docs: Vec<Attribute>,
    pub syntax: Option<LitStr>,
    pub name: Ident,
    pub fields: Vec<FieldDeclaration>,
}

#[derive(Clone)]
pub struct FieldDeclaration {
    pub docs: Vec<Attribute>,
    pub member: Member,
    pub arity: Arity,
    pub binds: bool,
    pub element: Type,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Arity {
    One,
    Maybe,
    Many,
}

fn until_end<T: Parse>(input: ParseStream) -> syn::Result<Vec<T>> {
    std::iter::from_fn(|| (!input.is_empty()).then(|| input.parse())).collect()
}

fn alternatives<T: Parse>(input: ParseStream) -> syn::Result<Vec<T>> {
    input.parse::<Option<Token![|]>>()?;
    let forms = Punctuated::<T, Token![|]>::parse_separated_nonempty(input)?;
    if !input.peek(Token![;]) {
        return Err(input.error("expected `|` and another form, or `;`"));
    }
    Ok(forms.into_iter().collect())
}

impl Parse for Declarations {
    fn parse(input: ParseStream) -> syn::Result<Self> {
        until_end(input).map(Self)
    }
}

impl Parse for StageDeclaration {
    fn parse(input: ParseStream) -> syn::Result<Self> {
        let docs = Attribute::parse_outer(input)?;
        input.parse::<keyword::stage>()?;
        let name = input.parse()?;
        if input.parse::<Option<keyword::joins>>()?.is_some() {
            let joins = Punctuated::<_, Token![,]>::parse_separated_nonempty(input)?;
            input.parse::<Token![;]>()?;
            let joins = joins.into_iter().collect();
            return Ok(Self { docs, name, extends: None, joins, changes: Vec::new() });
        }
        let extends =
            input.parse::<Option<keyword::extends>>()?.map(|_| input.parse()).transpose()?;
        let body;
        braced!(body in input);
        Ok(Self { docs, name, extends, joins: Vec::new(), changes: until_end(&body)? })
    }
}

impl Parse for Change {
    fn parse(input: ParseStream) -> syn::Result<Self> {
        let attributes = Attribute::parse_outer(input)?;
        let change = if input.parse::<Option<Token![type]>>()?.is_some() {
            let (name, _): (_, Token![=]) = (input.parse()?, input.parse()?);
            Change::Type(name, input.parse()?)
        } else if input.parse::<Option<keyword::note>>()?.is_some() {
            let (owner, _): (_, Token![:]) = (input.parse()?, input.parse()?);
            Change::Note(owner, input.parse()?)
        } else {
            production(attributes, input)?
        };
        input.parse::<Token![;]>()?;
        Ok(change)
    }
}

fn production(attributes: Vec<Attribute>, input: ParseStream) -> syn::Result<Change> {
    let sort: Ident = input.parse()?;
    if input.parse::<Option<Token![+=]>>()?.is_some() {
        return Ok(Change::Add(sort, alternatives(input)?));
    }
    if input.parse::<Option<Token![-=]>>()?.is_some() {
        return Ok(Change::Remove(sort, alternatives(input)?));
    }
    if input.parse::<Option<Token![=]>>()?.is_none() {
        return Err(input.error("expected `=`, `+=` or `-=` after the name of a sort"));
    }
    if input.peek(token::Brace) {
        let forms = vec![FormDeclaration::with_name(attributes, sort.clone(), input)?];
        return Ok(Change::Define { docs: Vec::new(), sort, forms, is_record: true });
    }
    Ok(Change::Define { docs: attributes, sort, forms: alternatives(input)?, is_record: false })
}

impl Parse for FormDeclaration {
    fn parse(input: ParseStream) -> syn::Result<Self> {
        Self::with_name(Attribute::parse_outer(input)?, input.parse()?, input)
    }
}

impl FormDeclaration {
    fn with_name(attributes: Vec<Attribute>, name: Ident, input: ParseStream) -> syn::Result<Self> {
        let (syntax, docs): (Vec<_>, _) =
            attributes.into_iter().partition(|attribute| attribute.path().is_ident("syntax"));
        let syntax = syntax.first().map(Attribute::parse_args).transpose()?;
        let (body, named);
        if input.peek(token::Brace) {
            (_, named) = (braced!(body in input), true);
        } else if input.peek(token::Paren) {
            (_, named) = (parenthesized!(body in input), false);
        } else {
            return Ok(Self { docs, syntax, name, fields: Vec::new() });
        }
        let mut fields = Vec::<FieldDeclaration>::new();
        while !body.is_empty() {
            let field = field(&body, (!named).then_some(fields.len()))?;
            if fields.iter().any(|earlier| earlier.name() == field.name()) {
                let message = format!("`{name}` has two fields named `{}`", field.name());
                return Err(Error::new_spanned(field.member, message));
            }
            fields.push(field);
            if !body.is_empty() {
                body.parse::<Token![,]>()?;
            }
        }
        Ok(Self { docs, syntax, name, fields })
    }
}

fn field(input: ParseStream, position: Option<usize>) -> syn::Result<FieldDeclaration> {
    let docs = Attribute::parse_outer(input)?;
    let member = match position {
        Some(position) => Member::from(position),
        None => (Member::Named(input.parse()?), input.parse::<Token![:]>()?).0,
    };
    let refuse_nesting = |input: ParseStream| {
        let message = "a field is `T`, `T?` or `[T]`; to nest them, give the inner one a sort";
        let is_nested = input.peek(token::Bracket) || input.peek(Token![?]);
        if is_nested { Err(input.error(message)) } else { Ok(()) }
    };
    let element = |input: ParseStream| {
        let binds = input.parse::<Option<keyword::bind>>()?.is_some();
        syn::Result::Ok((binds, refuse_nesting(input).and_then(|()| input.parse())?))
    };
    let ((binds, element), arity) = if input.peek(token::Bracket) {
        let inner;
        bracketed!(inner in input);
        let element = element(&inner)?;
        refuse_nesting(&inner)?;
        (element, Arity::Many)
    } else {
        (
            element(input)?,
            if input.parse::<Option<Token![?]>>()?.is_some() { Arity::Maybe } else { Arity::One },
        )
    };
    refuse_nesting(input).map(|()| FieldDeclaration { docs, member, arity, binds, element })
}
