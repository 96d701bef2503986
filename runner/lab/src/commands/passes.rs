//! `passes`.

use filo_pass::{Fact, OptionInfo, Signature};
use serde_json::json;

use super::{Layout, print_json};
use crate::session::{Result, Session};

#[derive(clap::Args, Clone, Debug)]
pub(crate) struct PassesCommand {
    /// Show only these: names, or the files of rule passes
    #[arg(value_name = "PASS")]
    names: Vec<String>,
    /// How to print them
    #[arg(long, value_enum, default_value_t)]
    format: Layout,
}

impl PassesCommand {
    pub fn execute(&self, session: &mut Session<'_>) -> Result<u8> {
        let registry = session.compiler.registry();
        let named = self.names.iter().map(|name| registry.instance(name, session.sources));
        let named = named.collect::<std::result::Result<Vec<_>, _>>()?;
        let chosen: Vec<_> = match named.is_empty() {
            true => registry.signatures().collect(),
            false => named.iter().map(|pass| &*pass.signature).collect(),
        };
        match self.format {
            Layout::Text => write!(
                session.out,
                "{}",
                chosen.into_iter().map(describe).collect::<Vec<_>>().join("\n")
            )?,
            Layout::Json => print_json(&chosen.into_iter().map(to_json).collect(), session)?,
        }
        Ok(0)
    }
}

/// The lists of a signature, under the words that declare them.
fn clauses(pass: &Signature) -> [(&'static str, Vec<&'static str>); 6] {
    let names = |facts: &[Fact], wants_forms: bool| -> Vec<_> {
        let named = facts.iter().filter_map(|fact| match *fact {
            Fact::Absent(form) => wants_forms.then_some(form),
            Fact::Holds(property, _) => (!wants_forms).then_some(property),
        });
        named.collect()
    };
    [
        ("removes", names(&pass.establishes, true)),
        ("builds", names(&pass.breaks, true)),
        ("gone", names(&pass.needs, true)),
        ("needs", names(&pass.needs, false)),
        ("establishes", names(&pass.establishes, false)),
        ("breaks", names(&pass.breaks, false)),
    ]
}

fn describe(pass: &Signature) -> String {
    let stages = if pass.is_translation() {
        format!("{} -> {}", pass.from, pass.to)
    } else {
        pass.from.to_string()
    };
    let Signature { name, scope, summary, .. } = pass;
    let fuses = if pass.fuses { ", fuses" } else { "" };
    let mut text = format!("{name} ({stages}, by {scope}{fuses})\n    {summary}\n");
    for (clause, names) in clauses(pass).iter().filter(|(_, names)| !names.is_empty()) {
        text += &format!("    {clause}: {}\n", names.join(", "));
    }
    for OptionInfo { name, ty, default, summary } in &pass.options {
        text += &format!("    option {name}: {ty} = {default}\n        {summary}\n");
    }
    text
}

fn to_json(pass: &Signature) -> serde_json::Value {
    let options = pass.options.iter();
    let options = options.map(|OptionInfo { name, ty, default, summary }| json!({ "name": name, "type": ty, "default": default, "summary": summary }));
    let mut value = json!({
        "name": pass.name,
        "summary": pass.summary,
        "from": pass.from.name,
        "to": pass.to.name,
        "scope": pass.scope.to_string(),
        "fuses": pass.fuses,
        "options": options.collect::<Vec<_>>(),
    });
    for (clause, names) in clauses(pass) {
        value[clause] = json!(names);
    }
    value
}
