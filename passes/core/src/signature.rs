//! What a pass declares about itself.

use std::fmt;

use filo_ir::{Diagnostic, Form, Ir, Program, Sort, SourceMap, Stage, StageInfo};

use crate::{Applied, OptionInfo, Pass, Report};

/// A stage that passes can run on: any declared [`Stage`], or a foreign IR.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a stage",
    label = "not declared by `language!`"
)]
pub trait Representation: 'static {
    /// A whole program in it.
    type Program: Ir;

    /// The stage as a value.
    fn stage() -> &'static StageInfo;
}

#[diagnostic::do_not_recommend]
impl<S: Stage> Representation for S {
    type Program = Program<S>;

    fn stage() -> &'static StageInfo {
        S::info()
    }
}

/// Something that is true of a program at some points in a pipeline, beyond its grammar. A pass
/// keeps every property of its stage unless it declares that it `breaks` it.
pub trait Property: 'static {
    /// The stage that it is a property of.
    type Stage: Stage;
    /// Its name, in kebab case.
    const NAME: &'static str;

    /// Checks that it holds.
    fn verify(program: &Program<Self::Stage>) -> Result<(), Diagnostic>;
}

/// Verifies the property that `pass` would leave a program as it is. It suits one that the pass
/// establishes by recording what it finds.
pub fn unchanged_by<S: Stage, P: Pass<From = S, To = S>>(
    pass: P,
    program: &Program<S>,
) -> Result<(), Diagnostic> {
    let sources = SourceMap::default();
    match pass.work().apply(Box::new(program.clone()), &mut Report::new(&sources)) {
        Applied::Unchanged(_) => Ok(()),
        _ => Err(Diagnostic::error(format!("`{}` has more to do", P::signature().name))),
    }
}

/// Equality of types as a bound, so that rustc reports a wrong stage in the words below.
trait Is<T> {}

impl<T> Is<T> for T {}

/// Says that a type is a form of the stage `S`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a form of the stage `{S}`",
    label = "expected one of that stage's forms",
    note = "each stage has its own forms, in the module that is named after it"
)]
pub trait FormOf<S> {
    /// The fact that there is no such form.
    const ABSENT: Fact;
}

#[diagnostic::do_not_recommend]
impl<S, F: Form<Sort: Sort<Stage: Is<S>>>> FormOf<S> for F {
    const ABSENT: Fact = Fact::Absent(F::NAME);
}

/// Says that a type is a property of the stage `S`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a property of the stage `{S}`",
    label = "expected a type that implements `Property` for that stage",
    note = "a form goes in `gone(…)`, `removes(…)` or `builds(…)`"
)]
pub trait PropertyOf<S> {
    /// The fact that it holds.
    const HOLDS: Fact;
}

#[diagnostic::do_not_recommend]
impl<S, P: Property<Stage: Is<S>>> PropertyOf<S> for P {
    const HOLDS: Fact = Fact::Holds(P::NAME, |ir| ir.as_stage().map_or(Ok(()), P::verify));
}

/// What the planner tracks from pass to pass, within one stage.
#[derive(Clone, Copy, Debug)]
pub enum Fact {
    /// The program holds no node of this form.
    Absent(&'static str),
    /// The [`Property`] with this name and verifier holds.
    Holds(&'static str, fn(&dyn Ir) -> Result<(), Diagnostic>),
}

impl Fact {
    /// The form `F` of stage `S` is absent.
    pub fn absent<S, F: FormOf<S>>() -> Self {
        F::ABSENT
    }

    /// The property `P` of stage `S` holds.
    pub fn holds<S, P: PropertyOf<S>>() -> Self {
        P::HOLDS
    }

    /// The name of its form or property.
    pub fn name(self) -> &'static str {
        let (Self::Absent(name) | Self::Holds(name, _)) = self;
        name
    }

    /// Checks it.
    pub fn verify(self, ir: &dyn Ir) -> Result<(), Diagnostic> {
        match self {
            Self::Holds(_, verify) => verify(ir),
            Self::Absent(form) => match ir.find_form(form) {
                Some(span) => Err(Diagnostic::error(format!("a `{form}` remains")).at(span, "")),
                None => Ok(()),
            },
        }
    }
}

impl PartialEq for Fact {
    fn eq(&self, other: &Self) -> bool {
        matches!((self, other), (Self::Absent(a), Self::Absent(b)) | (Self::Holds(a, _), Self::Holds(b, _)) if a == b)
    }
}

impl fmt::Display for Fact {
    /// Its name in a dump.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Absent(form) => write!(f, "no-{form}"),
            Self::Holds(property, _) => f.write_str(property),
        }
    }
}

/// How much of a program a pass sees at once.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    /// One item.
    Function,
    /// The items of one module.
    Module,
    /// Everything.
    Program,
}

impl fmt::Display for Scope {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(["function", "module", "program"][*self as usize])
    }
}

/// Everything that the planner knows of a pass. `#[pass]` writes it.
#[derive(Clone, Debug)]
pub struct Signature {
    /// The name that pipelines use.
    pub name: &'static str,
    /// One line about it.
    pub summary: &'static str,
    /// The stage that it takes.
    pub from: &'static StageInfo,
    /// The stage that it gives.
    pub to: &'static StageInfo,
    /// How much it sees at once.
    pub scope: Scope,
    /// Its options.
    pub options: Vec<OptionInfo>,
    /// What must be true before it runs.
    pub needs: Vec<Fact>,
    /// What it makes true, which includes the absence of the forms that it removes.
    pub establishes: Vec<Fact>,
    /// What it may make false, which includes the absence of the forms that it builds.
    pub breaks: Vec<Fact>,
    /// If given, it may make every property false but these.
    pub keeps_only: Option<Vec<Fact>>,
    /// Whether it can share one walk with its neighbours that can.
    pub fuses: bool,
    /// Whether it runs after errors have been reported, so as to find more.
    pub recovers: bool,
}

impl Signature {
    /// Whether it changes the stage.
    pub fn is_translation(&self) -> bool {
        self.from != self.to
    }

    /// Whether it may make a fact false.
    pub fn may_break(&self, fact: &Fact) -> bool {
        let is_lost = |kept: &Vec<_>| matches!(fact, Fact::Holds(..)) && !kept.contains(fact);
        self.breaks.contains(fact) || self.keeps_only.as_ref().is_some_and(is_lost)
    }

    /// Makes it need the absence of every form that its new stage lacks.
    pub fn into_checkpoint(mut self) -> Self {
        if let (Some(from), Some(to)) = (self.from.grammar, self.to.grammar) {
            // A sort that is gone whole goes with the forms that held it.
            let lost = from.forms_not_in(to).filter(|form| !to.sorts[form.sort].forms.is_empty());
            self.needs.extend(lost.map(|form| Fact::Absent(form.name)));
        }
        self
    }
}
