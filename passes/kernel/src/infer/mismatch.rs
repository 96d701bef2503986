//! The wording of errors about a value of the wrong type.

use filo_ast::resolved::Expr;
use filo_ast::{Code, Scalar};
use filo_ir::{Diagnostic, Id, Span};

use super::{Checker, Term, Want};

impl Checker<'_> {
    #[cold]
    pub(super) fn mismatch(&mut self, id: Id<Expr>, found: Term, want: Want) {
        if self.terms.has_mistake(found) || self.terms.has_mistake(want.term) {
            return;
        }
        if let Expr::While { .. } | Expr::ForRange { .. } | Expr::ForEach { .. } = self.item.get(id)
        {
            let error = self.lacks_value(want, self.item.span(id), "this loop gives no value");
            return self.errors.push(
                error.help("add a value after it, or use `loop`, which never ends by itself"),
            );
        }
        let (wanted, got) = (self.terms.describe(want.term), self.terms.describe(found));
        let mut error = Code::Mismatch
            .error("mismatched types")
            .at(self.item.span(id), format!("expected {wanted}, found {got}"));
        if want.is_result {
            error = self.cite_result(error);
        }
        self.errors.push(self.offer_conversion(error, id, found, want.term));
        self.terms.unify(found, Term::Mistake);
    }

    pub(super) fn lacks_value(&self, want: Want, span: Span, label: &str) -> Diagnostic {
        let wanted = self.terms.describe(want.term);
        if want.is_result {
            let error = Code::MissingReturn
                .error(format!("this function can end without returning {wanted}"));
            self.cite_result(error.at(span, label))
        } else {
            Code::Mismatch.error(format!("expected {wanted}, found no value")).at(span, label)
        }
    }

    fn cite_result(&self, error: Diagnostic) -> Diagnostic {
        let (term, span) = self.result;
        let label = if term == Term::UNIT {
            "this function has no `-> Type`"
        } else {
            "expected because of this"
        };
        error.at(span, label)
    }

    /// Adds the repair for a value of the wrong type, if there is a simple one.
    pub(super) fn offer_conversion(
        &self,
        error: Diagnostic,
        id: Id<Expr>,
        found: Term,
        wanted: Term,
    ) -> Diagnostic {
        let (from, to) = (self.terms.scalar(found), self.terms.scalar(wanted));
        let is_number = |ty: Option<Scalar>| ty.is_some_and(|ty| ty.is_integer() || ty.is_float());
        match (self.item.get(id), self.terms.resolve(wanted)) {
            (Expr::Int(value), _) if to.is_some_and(Scalar::is_float) => {
                error.help(format!("write `{value}.0`"))
            }
            (_, Term::Known(ty)) if from.is_some() && from == to => error
                .note("a distinct type mixes with no other type")
                .help(format!("convert it with `as {ty}`")),
            (_, Term::Known(ty)) if is_number(from) && is_number(to) => {
                error.help(format!("convert it with `as {ty}`"))
            }
            _ => error,
        }
    }
}
