//! `stages`.

use filo_ir::{Diagnostic, StageInfo};
use serde_json::json;

use super::{Layout, print_json};
use crate::Compiler;
use crate::session::{Result, Session};

#[derive(clap::Args, Clone, Debug)]
pub(crate) struct StagesCommand {
    /// Show the whole grammar of these, in place of every stage's delta
    #[arg(value_name = "STAGE")]
    names: Vec<String>,
    /// How to print them
    #[arg(long, value_enum, default_value_t)]
    format: Layout,
}

/// The stage with this name, in any case.
pub(super) fn find(
    name: &str,
    compiler: &dyn Compiler,
) -> std::result::Result<&'static StageInfo, Diagnostic> {
    let stages = compiler.registry().stages();
    let found = stages.iter().copied().find(|stage| stage.name.eq_ignore_ascii_case(name));
    found.ok_or_else(|| {
        Diagnostic::error(format!("unknown stage `{name}`"))
            .suggest(name, stages.iter().map(|stage| stage.name))
    })
}

impl StagesCommand {
    pub fn execute(&self, session: &mut Session<'_>) -> Result<u8> {
        let whole = !self.names.is_empty();
        let stages = match whole {
            true => self
                .names
                .iter()
                .map(|name| find(name, session.compiler))
                .collect::<std::result::Result<_, _>>()?,
            false => session.compiler.registry().stages().to_vec(),
        };
        match self.format {
            Layout::Text => write!(
                session.out,
                "{}",
                stages.iter().map(|stage| describe(stage, whole)).collect::<Vec<_>>().join("\n")
            )?,
            Layout::Json => print_json(&stages.into_iter().map(to_json).collect(), session)?,
        }
        Ok(0)
    }
}

fn describe(stage: &StageInfo, whole: bool) -> String {
    let base = stage
        .previous
        .filter(|_| !whole)
        .and_then(|previous| Some((previous.name, previous.grammar?)));
    let (extends, body) = match (stage.grammar, base) {
        (Some(grammar), Some((name, previous))) => {
            (format!(" extends {name}"), grammar.delta(previous))
        }
        (Some(grammar), None) => (String::new(), grammar.to_string()),
        (None, _) => (String::new(), "// A foreign IR, with a syntax of its own.\n".to_owned()),
    };
    let body: String = body.lines().map(|line| format!("    {line}\n")).collect();
    format!("/// {}\nstage {stage}{extends} {{\n{body}}}\n", stage.summary)
}

fn to_json(stage: &StageInfo) -> serde_json::Value {
    let forms = stage.grammar.into_iter().flat_map(|grammar| {
        grammar.all_forms().map(|form| json!({ "name": form.name, "sort": grammar.sorts[form.sort].name, "declaration": form.declaration }))
    });
    json!({
        "name": stage.name,
        "summary": stage.summary,
        "previous": stage.previous.map(|previous| previous.name),
        "forms": forms.collect::<Vec<_>>(),
    })
}
