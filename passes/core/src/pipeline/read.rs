//! Reading a pipeline's RON, and that of the pipelines it extends.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use filo_ir::{Diagnostic, SourceFile, SourceMap, Span};

use super::{Body, MAX_STEPS, Mention, Step};
use crate::registry::is_rule_file;
use crate::ron::choices;
use crate::{Instance, Record, Registry, Ron};

const DEFAULT_ROUNDS: u32 = 8;
const MAX_ROUNDS: u32 = 1_000;

/// The built-in pipeline `name`, or else the file of that name in `folder`.
pub(super) fn open(
    name: &str,
    folder: &Path,
    span: Span,
    registry: &Registry,
    sources: &SourceMap,
) -> Result<Arc<SourceFile>, Diagnostic> {
    if let Some((_, text)) = registry.pipelines.iter().find(|(known, _)| *known == name) {
        return Ok(sources.add(format!("<built-in {name}>"), *text));
    }
    let path: PathBuf = folder.join(name).components().collect();
    sources.load(&path).map_err(|cause| {
        if name.contains(['/', '.']) {
            return Diagnostic::error(format!("cannot read `{}`: {cause}", path.display()))
                .at(span, "");
        }
        let known: Vec<_> = registry.pipeline_names().collect();
        let error = Diagnostic::error(format!("unknown pipeline `{name}`")).at(span, "");
        error
            .note(format!("{}, or the path of a `.ron` file", choices(&known)))
            .suggest(name, known)
    })
}

/// The steps of a pipeline by position, those that it inherits first.
pub(super) fn steps(
    file: &SourceFile,
    registry: &Registry,
    sources: &SourceMap,
) -> Result<Vec<Step>, Diagnostic> {
    Reader { registry, sources, chain: Vec::new() }.pipeline(file)
}

struct Reader<'a> {
    registry: &'a Registry,
    sources: &'a SourceMap,
    /// The files being read, each extended by the one before.
    chain: Vec<PathBuf>,
}

impl Reader<'_> {
    fn pipeline(&mut self, file: &SourceFile) -> Result<Vec<Step>, Diagnostic> {
        let record = Ron::of_file(file)?
            .named("Pipeline")?
            .record("field", &["extends", "without", "steps"])?;
        self.chain.push(self.sources.identify(file.path()));
        let mut steps = record.get("extends").map_or(Ok(Vec::new()), |base| self.inherit(base))?;
        let mut dropped = mentions(&record, "without")?;
        if let Some(unknown) =
            dropped.iter().find(|mention| steps.iter().all(|step| step.id != mention.id))
        {
            let error = Diagnostic::error(format!("no inherited step has the id `{}`", unknown.id))
                .at(unknown.span, "");
            let runs_it = |step: &&Step| {
                step.body.iter().flat_map(Body::signatures).any(|pass| pass.name == unknown.id)
            };
            if let Some(step) = steps.iter().find(runs_it) {
                return Err(error.help(format!(
                    "the step that runs `{}` has the id `{}`",
                    unknown.id, step.id
                )));
            }
            return Err(error.suggest(&unknown.id, steps.iter().map(|step| &step.id)));
        }
        let mut own = 0;
        for value in record.list("steps")? {
            if steps.len() == MAX_STEPS {
                return Err(value.error(format!("a pipeline may have at most {MAX_STEPS} steps")));
            }
            let step = self.step(value)?;
            let inherited = &steps[..steps.len() - own];
            match steps.iter().position(|old| old.id == step.id) {
                Some(old) if dropped.iter().any(|mention| mention.id == step.id) => {
                    dropped.retain(|mention| mention.id != step.id);
                    steps[old] = step;
                }
                Some(old) => return Err(duplicate(&step, &steps[old], old < inherited.len())),
                // At the end it would hold back the step that it precedes, and reorder the others.
                None => match inherited
                    .iter()
                    .position(|old| step.before.iter().any(|next| next.id == old.id))
                {
                    Some(next) => steps.insert(next, step),
                    None => {
                        steps.push(step);
                        own += 1;
                    }
                },
            }
        }
        let is_kept = |id: &str| dropped.iter().all(|mention| mention.id != id);
        steps.retain(|step| is_kept(&step.id));
        for step in steps.iter_mut().filter(|step| step.span.file != file.id()) {
            step.after.retain(|mention| is_kept(&mention.id));
            step.before.retain(|mention| is_kept(&mention.id));
        }
        Ok(steps)
    }

    fn inherit(&mut self, base: Ron<'_>) -> Result<Vec<Step>, Diagnostic> {
        let folder = base.file.path().parent().unwrap_or(Path::new(""));
        let file =
            open(&base.parse::<String>()?, folder, base.span(), self.registry, self.sources)?;
        if self.chain.contains(&self.sources.identify(file.path())) {
            return Err(base.error(format!("`{}` extends itself", file.path().display())));
        }
        filo_ir::deep(|| self.pipeline(&file))
    }

    fn step(&self, value: Ron<'_>) -> Result<Step, Diagnostic> {
        let (kind, rest) = value.split_name();
        let record = |extra: &str| rest.record("field", &["id", "run", extra, "after", "before"]);
        let (record, body, name) = match kind.text() {
            "Pass" => {
                let record = record("with")?;
                let pass = self.named_pass(record.require("run")?, record.get("with"))?;
                let name = pass.signature.name.to_owned();
                (record, Some(Body::Pass(pass)), name)
            }
            "Fixpoint" => {
                let record = record("max")?;
                let body = self.fixpoint(&record)?;
                (record, Some(body), "fixpoint".to_owned())
            }
            other => {
                let found = self.registry.step_kinds.iter().find(|known| known.name == other);
                let known = found.ok_or_else(|| self.unknown_kind(kind, value))?;
                let record = record("with")?;
                let run = record.require("run")?;
                let pass = known
                    .pass
                    .map(|name| self.pass(name, run.span(), Some(run), record.get("with")));
                (record, pass.transpose()?.map(Body::Pass), known.name.to_lowercase())
            }
        };
        let id = record.get("id").map_or(Ok(name), read_id)?;
        let span = record.get("id").map_or(record.require("run")?.span(), Ron::span);
        Ok(Step {
            id,
            span,
            body,
            after: mentions(&record, "after")?,
            before: mentions(&record, "before")?,
        })
    }

    fn unknown_kind(&self, kind: Ron<'_>, value: Ron<'_>) -> Diagnostic {
        let kinds: Vec<_> = ["Pass", "Fixpoint"]
            .into_iter()
            .chain(self.registry.step_kinds.iter().map(|kind| kind.name))
            .collect();
        match kind.text() {
            "" => value.error("expected a step, such as `Pass(run: \"…\")`"),
            name => kind
                .error(format!("unknown kind of step `{name}`"))
                .note(choices(&kinds))
                .suggest(name, &kinds),
        }
    }

    /// A registered pass, or the rule pass in a file.
    fn named_pass(&self, run: Ron<'_>, with: Option<Ron<'_>>) -> Result<Instance, Diagnostic> {
        let name: String = run.parse()?;
        if !is_rule_file(&name) {
            return self.pass(&name, run.span(), None, with);
        }
        with.map(|with| with.record("option", &[])).transpose()?;
        crate::rule_pass::read(&*run.load(self.sources)?, self.registry, self.sources)
    }

    fn pass(
        &self,
        name: &str,
        span: Span,
        first: Option<Ron<'_>>,
        with: Option<Ron<'_>>,
    ) -> Result<Instance, Diagnostic> {
        let entry = self.registry.find(name, span)?;
        let names: Vec<_> = entry
            .signature
            .options
            .iter()
            .skip(first.iter().len())
            .map(|option| option.name)
            .collect();
        let with = with.map(|with| with.record("option", &names)).transpose()?;
        let given = names.iter().map(|name| with.as_ref()?.get(name));
        entry.instance(&first.map(Some).into_iter().chain(given).collect::<Vec<_>>(), self.sources)
    }

    /// A pass's name, or `Pass(run: …, with: …)`.
    fn member(&self, member: Ron<'_>) -> Result<Instance, Diagnostic> {
        if !member.text().ends_with(')') {
            return self.named_pass(member, None);
        }
        let record = member.named("Pass")?.record("field", &["run", "with"])?;
        self.named_pass(record.require("run")?, record.get("with"))
    }

    fn fixpoint(&self, record: &Record<'_>) -> Result<Body, Diagnostic> {
        let mut passes: Vec<Instance> = Vec::new();
        let run = record.require("run")?;
        for member in run.list()? {
            let pass = self.member(member)?;
            let (new, first) = (&pass.signature, &passes.first().unwrap_or(&pass).signature);
            if new.is_translation() || new.from != first.from {
                let error = member.error(format!("`{}` cannot be in this group", new.name));
                let reason = format!(
                    "a group repeats on one stage, {}, but it takes {} and gives {}",
                    first.from, new.from, new.to
                );
                return Err(error.note(reason).help("make it a step of its own"));
            }
            passes.push(pass);
        }
        if passes.is_empty() {
            return Err(run.error("a group needs at least one pass"));
        }
        let max = record.get("max").map_or(Ok(DEFAULT_ROUNDS), |max| match max.parse()? {
            rounds @ 1..=MAX_ROUNDS => Ok(rounds),
            _ => Err(max.error(format!("a group runs from 1 to {MAX_ROUNDS} rounds"))),
        })?;
        Ok(Body::Fixpoint { passes, max })
    }
}

/// An id goes on command lines and in file names, so it is a plain word.
pub(crate) fn read_id(value: Ron<'_>) -> Result<String, Diagnostic> {
    let id: String = value.parse()?;
    let is_word = id.starts_with(char::is_alphanumeric)
        && id.chars().all(|c| c.is_alphanumeric() || "-_.".contains(c));
    if is_word && id != "all" {
        Ok(id)
    } else {
        Err(value.error("an id is letters, digits, `-`, `_` and `.`, and is not `all`"))
    }
}

fn mentions(record: &Record<'_>, field: &str) -> Result<Vec<Mention>, Diagnostic> {
    record
        .list(field)?
        .into_iter()
        .map(|value| Ok(Mention { id: value.parse()?, span: value.span() }))
        .collect()
}

fn duplicate(step: &Step, first: &Step, is_inherited: bool) -> Diagnostic {
    let id = &step.id;
    let error = Diagnostic::error(format!("two steps have the id `{id}`"))
        .at(step.span, "")
        .at(first.span, "the first");
    let error =
        error.help(format!("to run it twice, give this one its own id: `id: \"{id}-again\"`"));
    if is_inherited {
        error.help(format!("to replace the inherited step, add `without: [\"{id}\"]`"))
    } else {
        error
    }
}
