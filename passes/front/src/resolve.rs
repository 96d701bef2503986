//! Replaces each name by the local or the definitions that it means.
//!
//! ```text
//! (Let let x _ (Path x))   =>   (Let let x.1 _ (Var x))
//! (Path show)              =>   (Overloads [@show @show.1] _)
//! ```
//!
//! Fields and the choice among overloads depend on types, and are left to the kernel.

use filo_ast::declared as from;
use filo_ast::resolved::{Expr, Target, Transform, Ty};
use filo_ast::{Builtin, Code, Declared, DefId, Meaning, Resolved, Scalar, resolved, unsupported};
use filo_ir::{Diagnostic, Id, List, Local, Program, Span, Symbol};
use filo_pass::{Report, Translation, pass};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::names::{Declaration, Found, Kind, MAX_SUGGESTIONS, Names, duplicate};

/// Replaces each name by what it means.
#[pass(from = Declared, to = Resolved, scope = program, recovers)]
pub struct Resolve;

impl Translation for Resolve {
    fn translate(
        &self,
        program: Program<Declared>,
        report: &mut Report<'_>,
    ) -> Result<Program<Resolved>, Vec<Diagnostic>> {
        let mut names = Names::default();
        program.context.iter().for_each(|&binding| names.bind(binding));
        names
            .declarations
            .extend(program.items.iter().map(|item| (DefId(item.name), Declaration::of(item))));
        let resolved = program.items.into_par_iter().map(|item| {
            let locals = FxHashMap::default();
            let mut resolver = Resolver {
                names: &names,
                module: item.module,
                locals,
                shadowed: Vec::new(),
                errors: Vec::new(),
            };
            (resolver.transform(&item), resolver.errors)
        });
        let (items, found): (_, Vec<_>) = resolved.unzip();
        report.diagnostics.extend(found.into_iter().flatten());
        Ok(Program::new(items))
    }
}

/// The scalar that other languages know by this name.
fn familiar_type(name: &str) -> Option<Scalar> {
    match name.to_lowercase().as_str() {
        "int" | "long" | "isize" | "usize" => Some(Scalar::I64),
        "float" | "double" => Some(Scalar::F64),
        _ => None,
    }
}

struct Resolver<'a> {
    names: &'a Names,
    module: Symbol,
    locals: FxHashMap<Symbol, Local>,
    /// Each local in scope, innermost last, with what its name meant before.
    shadowed: Vec<(Symbol, Option<Local>)>,
    errors: Vec<Diagnostic>,
}

impl Transform for Resolver<'_> {
    fn binder(&mut self, name: Symbol, cx: &mut Target<'_>) -> Local {
        let local = cx.fresh_local(name, ());
        if name != "_" {
            self.shadowed.push((name, self.locals.insert(name, local)));
        }
        local
    }

    fn on_function(&mut self, form: from::Function, cx: &mut Target<'_>) -> Id<resolved::Def> {
        self.distinct_names(
            form.params.iter().map(|&param| (cx.source.get(param).name, cx.source.span(param))),
        );
        self.carry_function(form, cx)
    }

    fn on_struct(&mut self, form: from::Struct, cx: &mut Target<'_>) -> Id<resolved::Def> {
        self.distinct_names(
            form.fields.iter().map(|&field| (cx.source.get(field).name, cx.source.span(field))),
        );
        self.carry_struct(form, cx)
    }

    fn on_block(&mut self, form: from::Block, cx: &mut Target<'_>) -> Id<Expr> {
        self.scoped(|this| this.carry_block(form, cx))
    }

    // A name is not in scope in its own type or value.

    fn on_param(&mut self, form: from::Param, cx: &mut Target<'_>) -> Id<resolved::Param> {
        let (ty, name) = (self.ty(form.ty, cx), self.binder(form.name, cx));
        cx.add(resolved::Param { mode: form.mode, name, ty })
    }

    fn on_let(
        &mut self,
        from::Let { mode, name, ty, value }: from::Let,
        cx: &mut Target<'_>,
    ) -> Id<Expr> {
        let (ty, value) = (ty.map(|ty| self.ty(ty, cx)), self.expr(value, cx));
        let name = self.binder(name, cx);
        cx.add(resolved::Let { mode, name, ty, value })
    }

    fn on_for_range(&mut self, form: from::ForRange, cx: &mut Target<'_>) -> Id<Expr> {
        let (start, end) = (self.expr(form.start, cx), self.expr(form.end, cx));
        let (name, body) =
            self.scoped(|this| (this.binder(form.name, cx), this.expr(form.body, cx)));
        cx.add(resolved::ForRange { name, inclusive: form.inclusive, start, end, body })
    }

    fn on_for_each(&mut self, form: from::ForEach, cx: &mut Target<'_>) -> Id<Expr> {
        let array = self.expr(form.array, cx);
        let (name, body) =
            self.scoped(|this| (this.binder(form.name, cx), this.expr(form.body, cx)));
        cx.add(resolved::ForEach { name, array, body })
    }

    fn on_path(&mut self, from::Path(path): from::Path, cx: &mut Target<'_>) -> Id<Expr> {
        let value = self.value(path, cx.here());
        cx.add(value)
    }

    fn on_type_path(
        &mut self,
        from::TypePath(path): from::TypePath,
        cx: &mut Target<'_>,
    ) -> Id<Ty> {
        let ty = self.named_type(path, cx.here());
        cx.add(ty)
    }
}

impl Resolver<'_> {
    fn scoped<T>(&mut self, body: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.shadowed.len();
        let result = body(self);
        for (name, before) in self.shadowed.drain(outer..).rev() {
            match before {
                Some(local) => self.locals.insert(name, local),
                None => self.locals.remove(&name),
            };
        }
        result
    }

    fn distinct_names(&mut self, names: impl Iterator<Item = (Symbol, Span)>) {
        let mut seen = FxHashMap::default();
        for (name, span) in names.filter(|(name, _)| *name != "_") {
            self.errors.extend(seen.insert(name, span).map(|first| duplicate(name, span, first)));
        }
    }

    fn value(&mut self, path: Symbol, span: Span) -> Expr {
        if let Some(&local) = self.locals.get(&path) {
            return Expr::Var(local);
        }
        let builtin = Builtin::from_word(&path);
        match self.find(path, span) {
            Found::Definitions(found) => match self.names.declarations[&found[0]].kind {
                Kind::Function => return Expr::Overloads { functions: found, builtin },
                Kind::Constant => return Expr::Global(found[0]),
                Kind::Type => self.wrong_kind("value", found[0], span),
            },
            Found::Nothing if builtin.is_some() => {
                return Expr::Overloads { functions: List::new(), builtin };
            }
            Found::Nothing if matches!(&*path, "Some" | "None" | "Ok" | "Err") => {
                self.errors.push(unsupported("enums", span));
            }
            Found::Nothing => {
                let locals =
                    self.shadowed.iter().rev().take(MAX_SUGGESTIONS).map(|(name, _)| name.as_str());
                let items = self.names.visible(self.module, |item| item.kind != Kind::Type);
                let builtins = Builtin::ALL.iter().map(|builtin| builtin.as_str());
                self.errors.push(self.unknown(
                    "name",
                    path,
                    span,
                    locals.chain(items).chain(builtins),
                ));
            }
            Found::Mistake => {}
        }
        Expr::Invalid
    }

    fn named_type(&mut self, path: Symbol, span: Span) -> Ty {
        match (self.find(path, span), Scalar::from_name(&path)) {
            (Found::Definitions(found), _)
                if self.names.declarations[&found[0]].kind == Kind::Type =>
            {
                return Ty::Named(found[0]);
            }
            (_, Some(scalar)) => return Ty::Primitive(scalar),
            (Found::Definitions(found), _) => self.wrong_kind("type", found[0], span),
            (Found::Nothing, _) if path == "string" => {
                self.errors.push(unsupported("`string` values", span))
            }
            (Found::Nothing, _) => {
                let items = self.names.visible(self.module, |item| item.kind == Kind::Type);
                let scalars = Scalar::ALL.iter().map(|scalar| scalar.name());
                let mut error = self.unknown("type", path, span, items.chain(scalars));
                if let Some(scalar) = familiar_type(&path) {
                    error.helps = vec![format!("did you mean `{scalar}`?")];
                }
                self.errors.push(error);
            }
            (Found::Mistake, _) => {}
        }
        Ty::InvalidType
    }

    /// Looks up a top-level name. Only a name without a module can come to nothing.
    fn find(&mut self, path: Symbol, span: Span) -> Found {
        let Some((prefix, name)) = path.rsplit_once("::") else {
            return self.names.find(self.module, path);
        };
        let meanings = self.names.meanings(self.module, prefix.into());
        if meanings.contains(&Meaning::Mistake) {
            return Found::Mistake;
        }
        for meaning in meanings {
            if let Meaning::Module(owner) = *meaning {
                return self.names.member(owner, name.into(), self.module, span, &mut self.errors);
            }
        }
        self.errors.push(if meanings.is_empty() && Scalar::from_name(prefix).is_none() {
            let error = Code::UnknownName.error(format!("unknown module `{prefix}`"));
            error.at(span, "not imported").help(format!("add `import {prefix};`"))
        } else {
            unsupported("items inside types", span)
        });
        Found::Mistake
    }

    fn unknown(
        &self,
        what: &str,
        name: Symbol,
        span: Span,
        known: impl Iterator<Item = &'static str>,
    ) -> Diagnostic {
        let error = Code::UnknownName
            .error(format!("unknown {what} `{name}`"))
            .at(span, "not found in this scope");
        match self.names.exporter(name) {
            Some(module) => error.help(format!("add `import {module}::{{{name}}};`")),
            None => error.suggest(&name, known),
        }
    }

    fn wrong_kind(&mut self, wanted: &str, id: DefId, span: Span) {
        let found = self.names.declarations[&id];
        let error = Code::WrongKind
            .error(format!("expected a {wanted}, found the {} `{id}`", found.kind.noun()));
        self.errors.push(error.at(span, format!("not a {wanted}")).at(found.span, "declared here"));
    }
}
