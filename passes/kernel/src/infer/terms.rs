//! Types that may not be fully known yet, and their unification.
//!
//! Only literals and jumps have open types, and a variable's type is settled where it is declared.
//! So an unknown never outlives its statement, and never occurs in itself.

use filo_ast::{ArrayType, Code, Definitions, Scalar, Type};
use filo_ir::{Diagnostic, Span, deep};

use crate::globals::too_large;

#[derive(Clone, Copy, PartialEq)]
pub enum Term {
    Known(Type),
    Open(usize),
    /// The type of something with a reported mistake. It agrees with every type.
    Mistake,
}

impl Term {
    pub const UNIT: Term = Term::Known(Type::Unit);
    pub const BOOL: Term = Term::Known(Type::BOOL);
}

impl From<Option<Type>> for Term {
    fn from(ty: Option<Type>) -> Self {
        ty.map_or(Term::Mistake, Term::Known)
    }
}

/// What is known of an open type.
#[derive(Clone, Copy, PartialEq)]
pub enum Unknown {
    /// Anything, and `()` if nothing cares.
    Free,
    /// The element of this empty array, which its context must decide.
    Needed(Span),
    Integer,
    Float,
    /// The type of this array literal.
    Array {
        element: Term,
        length: u64,
        span: Span,
    },
    Solved(Term),
}

pub struct Terms<'a> {
    definitions: &'a Definitions,
    unknowns: Vec<Unknown>,
}

impl<'a> Terms<'a> {
    pub fn new(definitions: &'a Definitions) -> Self {
        Self { definitions, unknowns: Vec::new() }
    }

    pub fn fresh(&mut self, unknown: Unknown) -> Term {
        self.unknowns.push(unknown);
        Term::Open(self.unknowns.len() - 1)
    }

    /// Follows solved unknowns to their end.
    #[inline]
    pub fn resolve(&self, mut term: Term) -> Term {
        while let Term::Open(index) = term
            && let Unknown::Solved(next) = self.unknowns[index]
        {
            term = next;
        }
        term
    }

    /// What is known of `term`, if it is still open.
    pub fn unknown(&self, term: Term) -> Option<Unknown> {
        if let Term::Open(index) = self.resolve(term) { Some(self.unknowns[index]) } else { None }
    }

    pub fn has_mistake(&self, term: Term) -> bool {
        match self.unknown(term) {
            Some(Unknown::Array { element, .. }) => deep(|| self.has_mistake(element)),
            _ => self.resolve(term) == Term::Mistake,
        }
    }

    /// The scalar that represents `term`, taking an open number at its default type.
    pub fn scalar(&self, term: Term) -> Option<Scalar> {
        match (self.resolve(term), self.unknown(term)) {
            (Term::Known(ty), _) => self.definitions.scalar(ty),
            (_, Some(Unknown::Integer)) => Some(Scalar::I64),
            (_, Some(Unknown::Float)) => Some(Scalar::F64),
            _ => None,
        }
    }

    /// The type of the elements of `term`, if it is an array.
    pub fn element(&self, term: Term) -> Option<Term> {
        match (self.resolve(term), self.unknown(term)) {
            (Term::Known(ty), _) => Some(Term::Known(self.definitions.array(ty)?.element)),
            (Term::Mistake, _) => Some(Term::Mistake),
            (_, Some(Unknown::Array { element, .. })) => Some(element),
            _ => None,
        }
    }

    /// Whether `term` could become `ty`.
    pub fn fits(&self, term: Term, ty: Type) -> bool {
        match self.unknown(term) {
            None => [Term::Known(ty), Term::Mistake].contains(&self.resolve(term)),
            Some(Unknown::Integer) => self.definitions.scalar(ty).is_some_and(Scalar::is_integer),
            Some(Unknown::Float) => self.definitions.scalar(ty).is_some_and(Scalar::is_float),
            Some(Unknown::Array { element, length, .. }) => {
                let array = self.definitions.array(ty);
                array.is_some_and(|array| {
                    array.length == length && deep(|| self.fits(element, array.element))
                })
            }
            Some(_) => true,
        }
    }

    /// Whether `term`, which fits `ty`, would leave every literal at its default type.
    pub fn defaults_to(&self, term: Term, ty: Type) -> bool {
        match (self.unknown(term), ty) {
            (Some(Unknown::Array { element, .. }), Type::Array(array)) => {
                deep(|| self.defaults_to(element, array.element))
            }
            (Some(Unknown::Array { .. }), _) => false,
            (Some(Unknown::Integer | Unknown::Float), _) => {
                self.scalar(term).map(Type::Scalar) == Some(ty)
            }
            _ => true,
        }
    }

    /// Makes two terms the same type, or changes nothing and returns false.
    pub fn unify(&mut self, a: Term, b: Term) -> bool {
        let (index, other) = match (self.resolve(a), self.resolve(b)) {
            (a, b) if a == b => return true,
            (Term::Open(a), Term::Open(b)) => return self.merge(a.min(b), a.max(b)),
            (Term::Open(index), other) | (other, Term::Open(index)) => (index, other),
            (a, b) => return a == Term::Mistake || b == Term::Mistake,
        };
        let agrees = match (self.unknowns[index], other) {
            (Unknown::Array { element, length, .. }, Term::Known(ty)) => {
                match self.definitions.array(ty) {
                    Some(ArrayType { element: ty, length: wanted }) => {
                        length == wanted && deep(|| self.unify(element, Term::Known(ty)))
                    }
                    None => false,
                }
            }
            (Unknown::Array { element, .. }, _) => deep(|| self.unify(element, other)),
            (_, Term::Known(ty)) => self.fits(Term::Open(index), ty),
            _ => true,
        };
        if agrees {
            self.unknowns[index] = Unknown::Solved(other);
        }
        agrees
    }

    /// The older unknown stands for both, so the terms of a long sum all point straight at one.
    fn merge(&mut self, older: usize, newer: usize) -> bool {
        use Unknown::{Array, Float, Free, Integer, Needed};
        self.unknowns[older] = match (self.unknowns[older], self.unknowns[newer]) {
            (Free, other) | (other, Free) | (Needed(_), other) | (other, Needed(_)) => other,
            (same @ Integer, Integer) | (same @ Float, Float) => same,
            (same @ Array { element: a, length, .. }, Array { element: b, length: other, .. })
                if length == other && deep(|| self.unify(a, b)) =>
            {
                same
            }
            _ => return false,
        };
        self.unknowns[newer] = Unknown::Solved(Term::Open(older));
        true
    }

    /// Closes `term`, giving its literals their default types.
    #[inline]
    pub fn settle(&mut self, term: Term, errors: &mut Vec<Diagnostic>) -> Option<Type> {
        match self.resolve(term) {
            Term::Known(ty) => Some(ty),
            Term::Mistake => None,
            Term::Open(index) => self.close(index, errors),
        }
    }

    fn close(&mut self, index: usize, errors: &mut Vec<Diagnostic>) -> Option<Type> {
        let ty = match self.unknowns[index] {
            Unknown::Array { element, length, span } => deep(|| self.settle(element, errors))
                .and_then(|element| {
                    let array = Type::array(element, length);
                    let layout = self.definitions.try_layout(array);
                    layout
                        .map_err(|cause| errors.push(too_large(cause, span)))
                        .ok()
                        .and(Some(array))
                }),
            Unknown::Needed(span) => {
                let error = Code::NeedsType.error("the type of this array's elements is not known");
                errors.push(error.at(span, "").help("write it, as in `let none: [i64; 0] = [];`"));
                None
            }
            _ => Some(self.scalar(Term::Open(index)).map_or(Type::Unit, Type::Scalar)),
        };
        self.unknowns[index] = Unknown::Solved(ty.into());
        ty
    }

    /// `term` as a message shows it.
    pub fn describe(&self, term: Term) -> String {
        match self.unknown(term) {
            Some(Unknown::Integer) => "an integer".into(),
            Some(Unknown::Float) => "a float".into(),
            _ => format!("`{}`", self.spell(term)),
        }
    }

    fn spell(&self, term: Term) -> String {
        match (self.resolve(term), self.unknown(term), self.scalar(term)) {
            (Term::Known(ty), ..) => ty.to_string(),
            (_, Some(Unknown::Array { element, length, .. }), _) => {
                format!("[{}; {length}]", deep(|| self.spell(element)))
            }
            (.., Some(default)) => default.to_string(),
            _ => "_".into(),
        }
    }
}
