//! Which steps a `STEP` on the command line means.

use filo_ir::Diagnostic;
use filo_pass::{Event, Plan, Signature};

/// The steps that some `STEP` arguments pick out of one plan.
#[derive(Clone, Debug, Default)]
pub(crate) struct Selection {
    all: bool,
    ids: Vec<String>,
    passes: Vec<String>,
}

impl Selection {
    pub fn all() -> Self {
        Self { all: true, ..Self::default() }
    }

    /// A word is `all`, a step's id, `group/round/pass`, or failing those every run of a pass.
    pub fn new(words: &[String], plan: &Plan) -> Result<Self, Diagnostic> {
        let mut selection = Self::default();
        for word in words {
            let is_pass = || {
                plan.steps
                    .iter()
                    .flat_map(|step| step.body.passes())
                    .any(|pass| pass.signature.name == word)
            };
            let is_member = || plan.steps.iter().any(|step| step.member(word).is_some());
            match plan.position(word) {
                _ if word == "all" => selection.all = true,
                Err(_) if is_pass() => selection.passes.push(word.clone()),
                Err(error) if !is_member() => return Err(error),
                _ => selection.ids.push(word.clone()),
            }
        }
        Ok(selection)
    }

    pub fn is_empty(&self) -> bool {
        !self.all && self.ids.is_empty() && self.passes.is_empty()
    }

    pub fn contains(&self, event: &Event<'_>) -> bool {
        self.picks(event.id, event.pass)
    }

    pub fn picks(&self, step: &str, pass: Option<&Signature>) -> bool {
        self.ids.iter().any(|id| id == step)
            || pass.is_some_and(|pass| self.all || self.passes.iter().any(|name| name == pass.name))
    }
}
