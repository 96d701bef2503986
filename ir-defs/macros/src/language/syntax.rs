//! `#[syntax("…")]` templates.
//!
//! `{name}` is a field. `{name:,}` is a list with a separator, and `{name:\n  }` one with each
//! element on its own indented line. `[…]` appears only if the field in it is not empty. `{{`, `}}`,
//! `[[` and `]]` are the brackets themselves.

use std::iter::Peekable;
use std::str::Chars;

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Error, LitStr};

use super::declaration::{Arity, FieldDeclaration};

#[derive(Clone)]
pub enum Piece {
    Token(String),
    Space,
    Line(usize),
    Field(usize, String),
    Lines(usize, usize),
    Group(usize, Vec<Piece>),
}

pub fn parse(template: &LitStr, fields: &[FieldDeclaration]) -> syn::Result<Vec<Piece>> {
    let text = template.value();
    let mut reader = Reader { chars: text.chars().peekable(), fields, shown: Vec::new() };
    let pieces = reader.pieces(false).map_err(|problem| Error::new(template.span(), problem))?;
    match (0..fields.len())
        .find(|index| reader.shown.iter().filter(|shown| *shown == index).count() != 1)
    {
        Some(index) => Err(Error::new(
            template.span(),
            format!("the syntax must show `{}` exactly once", fields[index].name()),
        )),
        None => Ok(pieces),
    }
}

struct Reader<'a> {
    chars: Peekable<Chars<'a>>,
    fields: &'a [FieldDeclaration],
    shown: Vec<usize>,
}

impl Reader<'_> {
    fn pieces(&mut self, in_group: bool) -> Result<Vec<Piece>, String> {
        let mut pieces = Vec::new();
        while let Some(c) = self.chars.next() {
            let doubled = "{}[]".contains(c) && self.chars.next_if_eq(&c).is_some();
            pieces.push(match c {
                _ if doubled => Piece::Token(c.into()),
                ']' if in_group => return Ok(pieces),
                ']' | '}' => {
                    return Err(format!("unmatched `{c}`; write `{c}{c}` for the bracket itself"));
                }
                '[' => self.group()?,
                '{' => self.field(in_group)?,
                ' ' => Piece::Space,
                '\n' => Piece::Line(std::iter::from_fn(|| self.chars.next_if_eq(&' ')).count()),
                '(' | ')' | ',' | ';' => Piece::Token(c.into()),
                _ => {
                    let rest =
                        std::iter::from_fn(|| self.chars.next_if(|&c| !"{}[](),; \n".contains(c)));
                    Piece::Token(std::iter::once(c).chain(rest).collect())
                }
            });
        }
        if in_group {
            Err("unmatched `[`; write `[[` for the bracket itself".to_owned())
        } else {
            Ok(pieces)
        }
    }

    fn group(&mut self) -> Result<Piece, String> {
        let before = self.shown.len();
        let pieces = self.pieces(true)?;
        match self.shown[before..] {
            [field] if self.fields[field].arity != Arity::One => Ok(Piece::Group(field, pieces)),
            _ => Err("`[…]` must hold exactly one field, which is optional or a list".to_owned()),
        }
    }

    fn field(&mut self, in_group: bool) -> Result<Piece, String> {
        let text: String = self.chars.by_ref().take_while(|&c| c != '}').collect();
        let (name, separator) = text.split_once(':').unwrap_or((&text, ""));
        let found = self.fields.iter().position(|field| field.name() == name);
        let index = found.ok_or_else(|| format!("the form has no field `{name}`"))?;
        self.shown.push(index);
        match (self.fields[index].arity, separator.strip_prefix('\n')) {
            (Arity::Maybe, _) if !in_group => {
                Err(format!("`{name}` is optional, so it goes in `[…]`"))
            }
            (Arity::Many, Some(indent)) => Ok(Piece::Lines(index, indent.len())),
            _ => Ok(Piece::Field(index, separator.trim().to_owned())),
        }
    }
}

pub fn to_tokens(pieces: &[Piece], ir: &TokenStream) -> TokenStream {
    let pieces = pieces.iter().map(|piece| match piece {
        Piece::Token(token) => quote!(Token(#token)),
        Piece::Space => quote!(Space),
        Piece::Line(indent) => quote!(Line(#indent)),
        Piece::Field(field, separator) => quote!(Field(#field, #separator)),
        Piece::Lines(field, indent) => quote!(Lines(#field, #indent)),
        Piece::Group(field, pieces) => {
            let pieces = to_tokens(pieces, ir);
            quote!(Group(#field, #pieces))
        }
    });
    quote!(&[#(#ir::grammar::Piece::#pieces),*])
}
