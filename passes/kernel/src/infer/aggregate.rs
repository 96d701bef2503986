//! Structs and arrays: building them, and taking them apart.

use filo_ast::resolved::{Expr, Init, Ty};
use filo_ast::{Code, Structure, Type};
use filo_ir::{Diagnostic, Id, Span, Symbol};

use super::{Checker, Term, Unknown, Want};

impl Checker<'_> {
    pub(super) fn array(
        &mut self,
        id: Id<Expr>,
        values: &[Id<Expr>],
        length: Option<u64>,
        want: Option<Want>,
    ) -> Term {
        let span = self.item.span(id);
        let unknown = if values.is_empty() { Unknown::Needed(span) } else { Unknown::Free };
        let wanted = want.and_then(|want| self.terms.element(want.term));
        let element = wanted.unwrap_or_else(|| self.terms.fresh(unknown));
        values.iter().for_each(|&value| self.check(value, element));
        self.pending.push(id);
        length.map_or(Term::Mistake, |length| {
            self.terms.fresh(Unknown::Array { element, length, span })
        })
    }

    /// The type of the elements of `array`.
    pub(super) fn elements(&mut self, array: Id<Expr>, action: &str) -> Term {
        let term = self.infer(array);
        self.terms.element(term).unwrap_or_else(|| {
            let error =
                Code::NotAnArray.error(format!("cannot {action} {}", self.terms.describe(term)));
            self.fail(error.at(self.item.span(array), "this is not an array"))
        })
    }

    pub(super) fn index(&mut self, base: Id<Expr>, index: Id<Expr>) -> Term {
        let element = self.elements(base, "index");
        self.plain_integer(index);
        element
    }

    /// Checks an index or a length.
    pub(super) fn plain_integer(&mut self, id: Id<Expr>) {
        let term = self.infer(id);
        if !self.is_plain_integer(term) && !self.terms.unify(term, Term::Known(Type::I64)) {
            self.mismatch(id, term, Term::Known(Type::I64).into());
        }
    }

    pub(super) fn field(&mut self, name: Symbol, base: Id<Expr>, span: Span) -> Term {
        let term = self.infer(base);
        let structure = match term {
            Term::Mistake => return term,
            Term::Known(ty) => self.globals.definitions.structure(ty),
            Term::Open(_) => None,
        };
        if let Some(member) = structure.and_then(|structure| structure.fields.get(&name)) {
            return Term::Known(member.ty);
        }
        let span =
            Span { start: span.end.saturating_sub(name.len() as u32).max(span.start), ..span };
        let error = self.unknown_field(term, structure, name, span);
        let is_length = self.terms.element(term).is_some() && name.starts_with("len");
        self.fail(if is_length { error.help("the length of an array is `.len()`") } else { error })
    }

    fn unknown_field(
        &self,
        owner: Term,
        structure: Option<&Structure>,
        name: Symbol,
        span: Span,
    ) -> Diagnostic {
        let error = Code::UnknownField
            .error(format!("{} has no field `{name}`", self.terms.describe(owner)));
        let fields = structure.into_iter().flat_map(|structure| structure.fields.keys());
        error.at(span, "unknown field").suggest(&name, fields.map(|field| field.as_str()))
    }

    pub(super) fn method(
        &mut self,
        name: Symbol,
        receiver: Id<Expr>,
        arguments: &[Id<Expr>],
        span: Span,
    ) -> Term {
        let term = self.infer(receiver);
        let is_array = self.terms.element(term).is_some();
        if is_array && name == "len" {
            return match self.count_arguments("len", 0..=0, arguments, span, Span::NONE) {
                true => Term::Known(Type::I64),
                false => Term::Mistake,
            };
        }
        if term != Term::Mistake {
            let error = Code::UnknownField
                .error(format!("{} has no method `{name}`", self.terms.describe(term)));
            self.errors.push(error.at(span, "").note("the only method is `len`, of arrays"));
        }
        self.give_up(arguments)
    }

    pub(super) fn record(&mut self, written: Id<Ty>, inits: &[Id<Init>]) -> Term {
        let (item, span) = (self.item, self.item.span(written));
        let ty = self.written_type(written);
        let Some(structure) = ty.and_then(|ty| self.globals.definitions.structure(ty)) else {
            self.errors.extend(
                ty.map(|ty| Code::WrongKind.error(format!("`{ty}` is not a struct")).at(span, "")),
            );
            return self
                .give_up(&inits.iter().map(|&init| item.get(init).value).collect::<Vec<_>>());
        };
        let mut given = vec![None; structure.fields.len()];
        let mut is_misspelt = false;
        for &init in inits {
            let (Init { name, value }, span) = (item.get(init), item.span(init));
            let Some((index, _, member)) = structure.fields.get_full(&name) else {
                self.errors.push(self.unknown_field(ty.into(), Some(structure), name, span));
                self.give_up(&[value]);
                is_misspelt = true;
                continue;
            };
            if let Some(first) = given[index].replace(span) {
                let error = Code::Duplicate.error(format!("the field `{name}` is given twice"));
                self.errors.push(error.at(span, "given again here").at(first, "first given here"));
            }
            self.check(value, Term::Known(member.ty));
        }
        let missing = structure.fields.keys().zip(given).filter(|(_, given)| given.is_none());
        let missing: Vec<_> = missing.map(|(name, _)| format!("`{name}`")).collect();
        if !missing.is_empty() && !is_misspelt {
            let error = Code::MissingField
                .error(format!("this `{}` lacks a value for some fields", structure.id));
            self.errors.push(error.at(span, format!("missing {}", missing.join(", "))));
        }
        ty.into()
    }
}
