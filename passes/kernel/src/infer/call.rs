//! Calls, the choice among overloads, and the built-in functions.

use std::ops::RangeInclusive;

use filo_ast::resolved::{Borrow, Expr, Hole, Part, Text};
use filo_ast::{Builtin, Code, DefId, Mode};
use filo_ir::{Diagnostic, Id, List, Span};

use super::{Callee, Checker, Term};
use crate::globals::Signature;

/// An argument whose type has been found.
#[derive(Clone, Copy)]
struct Argument {
    mode: Mode,
    term: Term,
}

type Candidate<'a> = (DefId, &'a Signature);

impl<'a> Checker<'a> {
    pub(super) fn call(&mut self, id: Id<Expr>, callee: Id<Expr>, arguments: &[Id<Expr>]) -> Term {
        let Expr::Overloads { functions, builtin } = self.item.get(callee) else {
            let term = self.infer(callee);
            if term != Term::Mistake {
                let error = Code::WrongKind
                    .error(format!("expected a function, found {}", self.terms.describe(term)));
                self.errors.push(error.at(self.item.span(callee), "this cannot be called"));
            }
            return self.give_up(arguments);
        };
        if self.in_constant {
            self.not_constant(id, "a function is called");
            return self.give_up(arguments);
        }
        let signatures = &self.globals.signatures;
        let candidates =
            functions.iter().map(|&function| Some((function, signatures.get(&function)?)));
        let Some(candidates) = candidates.collect::<Option<List<_>>>() else {
            return self.give_up(arguments);
        };
        let has_text = || arguments.iter().any(|&argument| self.item.is::<Text>(argument));
        match (&candidates[..], builtin) {
            (_, Some(builtin)) if candidates.is_empty() || has_text() => {
                self.call_builtin(id, builtin, arguments)
            }
            (&[only], None) => self.call_function(id, only, arguments),
            _ if candidates.iter().all(|(_, signature)| signature.is_sound()) => {
                self.call_overloaded(id, &candidates, builtin, arguments)
            }
            _ => self.give_up(arguments),
        }
    }

    /// Whether there are as many arguments as there may be. If not, they need no more checking.
    pub(super) fn count_arguments(
        &mut self,
        name: &str,
        allowed: RangeInclusive<usize>,
        arguments: &[Id<Expr>],
        call: Span,
        declared: Span,
    ) -> bool {
        if allowed.contains(&arguments.len()) {
            return true;
        }
        let (most, given) = (*allowed.end(), arguments.len());
        let plural = if most == 1 { "" } else { "s" };
        let error = Code::ArgumentCount
            .error(format!("`{name}` takes {most} argument{plural}, but is given {given}"));
        self.errors.push(error.at(call, "").at(declared, "declared here"));
        self.give_up(arguments);
        false
    }

    fn call_function(
        &mut self,
        id: Id<Expr>,
        (function, signature): Candidate<'a>,
        arguments: &[Id<Expr>],
    ) -> Term {
        let count = signature.params.len();
        if !self.count_arguments(
            function.path(),
            count..=count,
            arguments,
            self.item.span(id),
            signature.span,
        ) {
            return signature.result.into();
        }
        for (&argument, &(mode, ty)) in arguments.iter().zip(&signature.params) {
            let title = match (mode == Mode::Inout, self.item.is::<Borrow>(argument)) {
                _ if ty.is_none() => None,
                (false, false) => {
                    self.check(argument, Term::from(ty));
                    continue;
                }
                (true, true) => {
                    let found = self.argument(argument).term;
                    if !self.terms.unify(found, ty.into()) {
                        self.mismatch(argument, found, Term::from(ty).into());
                    }
                    continue;
                }
                (true, false) => Some((
                    "this argument needs `&`",
                    "the parameter is `inout`, so the call may change it",
                )),
                (false, true) => {
                    Some(("this argument needs no `&`", "the parameter is not `inout`"))
                }
            };
            let span = self.item.span(argument);
            self.errors.extend(title.map(|(title, label)| {
                Code::InoutMismatch.error(title).at(span, label).at(signature.span, "declared here")
            }));
            self.give_up(&[argument]);
        }
        self.choose(id, (function, signature), arguments)
    }

    fn choose(
        &mut self,
        id: Id<Expr>,
        (function, signature): Candidate<'a>,
        arguments: &[Id<Expr>],
    ) -> Term {
        self.refuse_overlap(arguments);
        self.callees.insert(id.key(), Callee::Function(function));
        signature.result.into()
    }

    fn argument(&mut self, id: Id<Expr>) -> Argument {
        let Some(Borrow(place)) = self.item.get_as(id) else {
            return Argument { mode: Mode::Let, term: self.infer(id) };
        };
        let term = self.changed_place(place);
        self.types.insert(id.key(), term);
        Argument { mode: Mode::Inout, term }
    }

    fn call_overloaded(
        &mut self,
        id: Id<Expr>,
        candidates: &[Candidate<'a>],
        builtin: Option<Builtin>,
        arguments: &[Id<Expr>],
    ) -> Term {
        let given: List<_> = arguments.iter().map(|&argument| self.argument(argument)).collect();
        let all = |signature: &Signature, test: &dyn Fn(Term, filo_ast::Type) -> bool| {
            let mut pairs = given.iter().zip(&signature.params);
            given.len() == signature.params.len()
                && pairs.all(|(argument, &(mode, ty))| {
                    argument.mode == mode && ty.is_some_and(|ty| test(argument.term, ty))
                })
        };
        let narrow = |from: &[Candidate<'a>],
                      test: &dyn Fn(Term, filo_ast::Type) -> bool|
         -> List<Candidate<'a>> {
            from.iter().copied().filter(|(_, signature)| all(signature, test)).collect()
        };
        let viable = narrow(candidates, &|term, ty| self.terms.fits(term, ty));
        let exact = narrow(&viable, &|term, ty| self.terms.defaults_to(term, ty));
        let name = candidates[0].0.name();
        let error = match (&viable[..], &exact[..]) {
            _ if given.iter().any(|argument| self.terms.has_mistake(argument.term)) => None,
            (&[chosen], _) | (_, &[chosen]) => {
                for (argument, &(_, ty)) in given.iter().zip(&chosen.1.params) {
                    self.terms.unify(argument.term, ty.into());
                }
                return self.choose(id, chosen, arguments);
            }
            ([], _)
                if let Some(builtin) =
                    builtin.filter(|&builtin| self.builtin_accepts(builtin, &given)) =>
            {
                self.callees.insert(id.key(), Callee::Builtin(builtin));
                return Term::UNIT;
            }
            ([], _) => {
                let error =
                    Code::NoOverload.error(format!("no function `{name}` accepts these arguments"));
                Some(self.list_candidates(error, id, &given, candidates))
            }
            _ => {
                let error = Code::Ambiguous.error(format!("this call of `{name}` is ambiguous"));
                Some(
                    self.list_candidates(error, id, &given, &viable)
                        .help("choose one with `as`, or with a module's name"),
                )
            }
        };
        self.errors.extend(error);
        given.iter().for_each(|argument| _ = self.terms.unify(argument.term, Term::Mistake));
        Term::Mistake
    }

    fn list_candidates(
        &self,
        error: Diagnostic,
        id: Id<Expr>,
        given: &[Argument],
        candidates: &[Candidate<'_>],
    ) -> Diagnostic {
        const SHOWN: usize = 12;
        let describe = |argument: &Argument| {
            let mode = if argument.mode == Mode::Inout { "`&` of " } else { "" };
            format!("{mode}{}", self.terms.describe(argument.term))
        };
        let given = if given.is_empty() {
            "nothing".into()
        } else {
            given.iter().map(describe).collect::<Vec<_>>().join(", ")
        };
        let error = error.at(self.item.span(id), format!("given {given}"));
        candidates.iter().take(SHOWN).fold(error, |error, &(function, signature)| {
            error.at(signature.span, format!("candidate `{}`", signature.describe(function)))
        })
    }

    fn builtin_accepts(&mut self, builtin: Builtin, given: &[Argument]) -> bool {
        match (builtin, given) {
            (Builtin::Assert, [Argument { mode: Mode::Let, term }]) => {
                self.terms.unify(*term, Term::BOOL)
            }
            (Builtin::Print | Builtin::Println, [] | [Argument { mode: Mode::Let, .. }]) => true,
            _ => false,
        }
    }

    fn call_builtin(&mut self, id: Id<Expr>, builtin: Builtin, arguments: &[Id<Expr>]) -> Term {
        let least = usize::from(builtin == Builtin::Assert);
        if self.count_arguments(
            builtin.as_str(),
            least..=1,
            arguments,
            self.item.span(id),
            Span::NONE,
        ) && let Some(&argument) = arguments.first()
        {
            match self.item.get(argument) {
                _ if builtin == Builtin::Assert => self.check(argument, Term::BOOL),
                Expr::Text(parts) => _ = self.text(&parts),
                _ => _ = self.infer(argument),
            }
        }
        self.callees.insert(id.key(), Callee::Builtin(builtin));
        Term::UNIT
    }

    /// Checks the values in a string, which may have any type.
    pub(super) fn text(&mut self, parts: &[Id<Part>]) -> Term {
        for Hole(value) in parts.iter().filter_map(|&part| self.item.get_as(part)) {
            self.infer(value);
        }
        Term::UNIT
    }
}
