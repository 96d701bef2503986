//! The `rules` command.

mod check;
mod solver;

use std::io::{self, Write};
use std::path::Path;

use filo_eqsat::{Limits, Rule, Stop, Term, read_rules};
use filo_ir::{Diagnostic, SourceMap};
use filo_lab::Subcommand;
use filo_opt::rules::{self, BUILT_IN, Explorer};
use filo_pass::Ron;
use filo_ssa::Scalar;

/// Prove the rules of `saturate`, or try them on terms
#[derive(clap::Args)]
pub(crate) struct RulesCommand {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Type-check and test each rule, and prove it with Z3
    Check(check::Check),
    /// Show the steps by which the rules make two terms equal
    Explain {
        /// A term, such as '(sub (add ?x ?y) ?x)'
        #[arg(allow_negative_numbers = true)]
        from: String,
        /// Another
        #[arg(allow_negative_numbers = true)]
        to: String,
        #[command(flatten)]
        setting: Setting,
    },
    /// Print the e-graph that the rules grow from a term, for Graphviz
    Draw {
        /// A term, such as '(sub (add ?x ?y) ?x)'
        term: String,
        #[command(flatten)]
        setting: Setting,
    },
}

#[derive(clap::Args)]
struct Setting {
    /// Built-in sets by name, and files
    #[arg(long, value_delimiter = ',', default_value = "all")]
    rules: Vec<String>,
    /// The type of whatever the terms leave open [default: i64, or the first that fits]
    #[arg(long = "type", value_name = "TYPE", value_parser = scalar)]
    ty: Option<Scalar>,
    /// The most rounds of matching every rule
    #[arg(long, default_value_t = 8)]
    rounds: u8,
}

fn scalar(name: &str) -> Result<Scalar, String> {
    let names = || Scalar::ALL.map(Scalar::name).join(", ");
    Scalar::from_name(name).ok_or_else(|| format!("the types are {}", names()))
}

impl Subcommand for RulesCommand {
    fn execute(self, sources: &SourceMap, out: &mut dyn Write) -> io::Result<Vec<Diagnostic>> {
        let term = |text: &str| {
            let file = sources.add("<term>", text);
            Term::parse(text, file.span(0..text.len()), |range| file.span(range))
        };
        let text = match &self.action {
            Action::Check(check) => return check.execute(sources, out),
            Action::Explain { from, to, setting } => {
                setting.with(sources, |explorer| explain(explorer, &term(from)?, &term(to)?))
            }
            Action::Draw { term: text, setting } => {
                setting.with(sources, |explorer| explorer.draw(&term(text)?))
            }
        };
        match text {
            Ok(text) => out.write_all(text.as_bytes()).map(|()| Vec::new()),
            Err(error) => Ok(vec![error]),
        }
    }
}

impl Setting {
    fn with(
        &self,
        sources: &SourceMap,
        explore: impl FnOnce(&Explorer<'_>) -> Result<String, Diagnostic>,
    ) -> Result<String, Diagnostic> {
        let rules = load(&self.rules, sources)?;
        rules.iter().try_for_each(rules::test)?;
        let limits = Limits { rounds: self.rounds.into(), ..Limits::default() };
        explore(&Explorer { rules: &rules, ty: self.ty, limits })
    }
}

fn explain(explorer: &Explorer<'_>, from: &Term, to: &Term) -> Result<String, Diagnostic> {
    let steps = explorer.explain(from, to)?.map_err(|stop| {
        let error = Diagnostic::error("the rules do not make these terms equal");
        let error = error.note(format!("the e-graph {stop}"));
        if stop == Stop::Rounds { error.help("more `--rounds` may find a way") } else { error }
    })?;
    let width = steps.iter().map(|step| step.term.chars().count()).max().unwrap_or(0);
    let lines = steps.iter().map(|step| match (&step.rule, step.is_reversed) {
        (None, _) => format!("  {}\n", step.term),
        (Some(rule), false) => format!("= {:width$}  by {rule}\n", step.term),
        (Some(rule), true) => format!("= {:width$}  by {rule}, backwards\n", step.term),
    });
    Ok(lines.collect())
}

/// The rules of built-in sets by name, and of files by path.
fn load(names: &[String], sources: &SourceMap) -> Result<Vec<Rule>, Diagnostic> {
    let mut files = Vec::new();
    for name in names {
        match rules::sets_named(name)? {
            Some(sets) => {
                files.extend(BUILT_IN[sets].iter().map(|&(name, text)| sources.add(name, text)));
            }
            None => files
                .push((sources.load(Path::new(name))).map_err(|cause| {
                    Diagnostic::error(format!("cannot read `{name}`: {cause}"))
                })?),
        }
    }
    let rules = files.iter().map(|file| read_rules(Ron::of_file(file)?));
    Ok(rules.collect::<Result<Vec<_>, _>>()?.concat())
}
