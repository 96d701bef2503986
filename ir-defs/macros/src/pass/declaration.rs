//! What is written inside `#[pass(…)]`, and the mistakes that can be made there.

use proc_macro2::{Span, TokenStream};
use syn::meta::ParseNestedMeta;
use syn::parse::{ParseStream, Parser};
use syn::spanned::Spanned;
use syn::{Error, Ident, LitStr, Path, Token, Type};

use crate::{nearest, spelling};

const CLAUSES: [&str; 21] = [
    "name",
    "stage",
    "from",
    "to",
    "scope",
    "checkpoint",
    "recovers",
    "removes",
    "rewrites",
    "builds",
    "gone",
    "needs",
    "establishes",
    "breaks",
    "order",
    "state",
    "inherits",
    "only_above",
    "only_within",
    "strict",
    "fuses",
];

/// How a pass is run.
pub enum Kind {
    /// By its `Rewrite` cases, in this variant of `Order`.
    Rewrite(&'static str),
    /// By its `Expand` cases.
    Expand,
    /// By this function of `drive`, on this variant of `Scope`.
    Driven(&'static str, &'static str),
}

#[derive(Default)]
pub struct Declaration {
    /// Each clause that was written, and where.
    written: Vec<(String, Span)>,
    pub name: Option<LitStr>,
    stage: Option<Path>,
    from: Option<Path>,
    to: Option<Path>,
    scope: Option<Ident>,
    order: Option<Ident>,
    pub state: Option<Type>,
    pub inherits: Option<Type>,
    pub removes: Vec<Path>,
    pub rewrites: Vec<Path>,
    pub builds: Vec<Path>,
    pub gone: Vec<Path>,
    pub needs: Vec<Path>,
    pub establishes: Vec<Path>,
    pub breaks: Vec<Path>,
    pub only_above: Vec<Path>,
    pub only_within: Vec<Path>,
    pub strict: Vec<Path>,
}

impl Declaration {
    pub fn parse(arguments: TokenStream) -> syn::Result<Self> {
        let mut declaration = Self::default();
        syn::meta::parser(|meta| declaration.read(&meta)).parse2(arguments)?;
        let Self { builds, rewrites, removes, .. } = &declaration;
        let is_removed =
            |form: &&Path| removes.iter().any(|other| spelling(other) == spelling(form));
        match builds.iter().chain(rewrites).find(is_removed) {
            Some(form) => {
                Err(Error::new_spanned(form, "a pass cannot build a form that it removes"))
            }
            None => Ok(declaration),
        }
    }

    fn read(&mut self, meta: &ParseNestedMeta<'_>) -> syn::Result<()> {
        let clause = spelling(&meta.path);
        let wrong = |message: String| Error::new_spanned(&meta.path, message);
        if self.has(&clause) {
            return Err(wrong(format!("`{clause}` is declared twice")));
        }
        self.written.push((clause.clone(), meta.path.span()));
        let value = || meta.value().map_err(|_| wrong(format!("write `{clause} = …`")));
        let list = || {
            if !meta.input.peek(syn::token::Paren) {
                return Err(wrong(format!("write `{clause}(A, B)`")));
            }
            let inner;
            syn::parenthesized!(inner in meta.input);
            if inner.is_empty() && clause.starts_with("only_") {
                return Err(wrong(format!("`{clause}` names nothing; leave it out")));
            }
            Ok(inner.parse_terminated(Path::parse_mod_style, Token![,])?.into_iter().collect())
        };
        match clause.as_str() {
            "name" => self.name = Some(name(value()?)?),
            "stage" => self.stage = Some(value()?.parse()?),
            "from" => self.from = Some(value()?.parse()?),
            "to" => self.to = Some(value()?.parse()?),
            "scope" => self.scope = Some(value()?.parse()?),
            "order" => self.order = Some(value()?.parse()?),
            "state" => self.state = Some(value()?.parse()?),
            "inherits" => self.inherits = Some(value()?.parse()?),
            "checkpoint" | "recovers" | "fuses" => {
                if !meta.input.is_empty() && !meta.input.peek(Token![,]) {
                    return Err(wrong(format!("`{clause}` stands alone, with no value")));
                }
            }
            "removes" => self.removes = list()?,
            "rewrites" => self.rewrites = list()?,
            "builds" => self.builds = list()?,
            "gone" => self.gone = list()?,
            "needs" => self.needs = list()?,
            "establishes" => self.establishes = list()?,
            "breaks" => self.breaks = list()?,
            "only_above" | "only_within" if self.has("only_above") && self.has("only_within") => {
                return Err(wrong("a pass is `only_above` or `only_within`, not both".to_owned()));
            }
            "only_above" => self.only_above = list()?,
            "only_within" => self.only_within = list()?,
            "strict" => self.strict = list()?,
            _ => {
                let hint = nearest(&clause, CLAUSES);
                return Err(wrong(format!("a pass has no clause `{clause}`{hint}")));
            }
        }
        Ok(())
    }

    pub fn has(&self, clause: &str) -> bool {
        self.written.iter().any(|(written, _)| written == clause)
    }

    /// Where the last of these clauses is written, or else the pass's name.
    fn place(&self, clauses: &[&str], pass: &Ident) -> Span {
        let found = self.written.iter().rfind(|(written, _)| clauses.contains(&written.as_str()));
        found.map_or(pass.span(), |(_, span)| *span)
    }

    pub fn stages(&self, pass: &Ident) -> syn::Result<(&Path, &Path)> {
        match (&self.stage, &self.from, &self.to) {
            (Some(stage), None, None) => Ok((stage, stage)),
            (None, Some(from), Some(to)) => Ok((from, to)),
            _ => {
                let message = "a pass declares either `stage = S`, or `from = S, to = T`";
                Err(Error::new(self.place(&["stage", "from", "to"], pass), message))
            }
        }
    }

    pub fn kind(&self, pass: &Ident) -> syn::Result<Kind> {
        let scope = self.scope.as_ref().map(Ident::to_string);
        let has_cases = self.removes.len() + self.rewrites.len() + self.strict.len() > 0;
        let kind = match (self.stage.is_some(), scope.as_deref(), self.has("checkpoint")) {
            (true, None, false) if has_cases && self.has("fuses") => Kind::Expand,
            (true, None, false) if has_cases => Kind::Rewrite(self.order()?),
            (true, Some("function"), false) => Kind::Driven("functions", "Function"),
            (true, Some("module"), false) => Kind::Driven("modules", "Module"),
            (true, Some("program"), false) => Kind::Driven("program", "Program"),
            (false, Some("function"), false) => Kind::Driven("translate_functions", "Function"),
            (false, Some("program"), false) => Kind::Driven("translate", "Program"),
            (false, None, true) => Kind::Driven("checkpoint", "Program"),
            (.., true) => {
                let message = "a `checkpoint` goes `from` one stage `to` another, with no `scope`";
                return Err(Error::new(self.place(&["checkpoint"], pass), message));
            }
            (in_place, scope, _) => {
                let message = match (in_place, scope) {
                    (true, Some(_)) => "a `scope` is `function`, `module` or `program`",
                    (true, None) => {
                        "this pass needs a form that it `removes` or `rewrites`, or a `scope`"
                    }
                    (false, _) => {
                        "a translation is a `checkpoint`, or has a `scope` of `function` or `program`"
                    }
                };
                return Err(Error::new(self.scope.as_ref().unwrap_or(pass).span(), message));
            }
        };
        self.refuse_idle_clauses(&kind).map(|()| kind)
    }

    fn order(&self) -> syn::Result<&'static str> {
        match &self.order {
            None => Ok("BottomUp"),
            Some(order) if order == "bottom_up" => Ok("BottomUp"),
            Some(order) if order == "top_down" => Ok("TopDown"),
            Some(order) if order == "manual" => Ok("Manual"),
            Some(order) => {
                Err(Error::new(order.span(), "an `order` is `bottom_up`, `top_down` or `manual`"))
            }
        }
    }

    /// A clause that would do nothing is a mistake.
    fn refuse_idle_clauses(&self, kind: &Kind) -> syn::Result<()> {
        let walks =
            ["order", "only_above", "only_within", "strict", "state", "inherits", "recovers"];
        let (idle, reason): (&[_], _) = match kind {
            Kind::Rewrite("BottomUp") => {
                (&["inherits"], "a bottom-up pass; add `order = top_down` or `order = manual`")
            }
            Kind::Rewrite(_) => return Ok(()),
            Kind::Expand => (&walks, "a pass that `fuses`, which sees one node at a time"),
            Kind::Driven("functions", _) => (
                &["fuses", "order", "only_above", "only_within", "strict"],
                "a pass with a `scope`",
            ),
            Kind::Driven(..) => (
                &["fuses", "order", "only_above", "only_within", "strict", "state", "inherits"],
                "a translation, or a pass on more than one item",
            ),
        };
        match self.written.iter().find(|(clause, _)| idle.contains(&clause.as_str())) {
            Some((clause, span)) => {
                Err(Error::new(*span, format!("`{clause}` does not apply to {reason}")))
            }
            None => Ok(()),
        }
    }
}

/// A pass's name is a step's id by default, so it goes on command lines and in file names.
fn name(input: ParseStream) -> syn::Result<LitStr> {
    let name: LitStr =
        input.parse().map_err(|error| Error::new(error.span(), "a `name` goes in quotes"))?;
    let text = name.value();
    let is_word = text.starts_with(char::is_alphanumeric)
        && text.chars().all(|c| c.is_alphanumeric() || "-_.".contains(c));
    if !is_word || text == "all" || text.ends_with(".ron") {
        let message =
            "a `name` is letters, digits, `-`, `_` and `.`, and is not `all` or a `.ron` file";
        return Err(Error::new(name.span(), message));
    }
    Ok(name)
}
