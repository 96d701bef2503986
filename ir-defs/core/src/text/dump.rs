//! A dump's header, which says what stage its body is in and how it got there.

use super::{Parsed, Parser, Printer};
use crate::{Atom, Diagnostic, Ir, SourceFile, SourceMap, Span, StageInfo};

/// The version of the dump format that is written.
pub const FORMAT_VERSION: u32 = 1;

/// What to print.
#[derive(Clone, Copy, Default)]
pub struct PrintOptions<'a> {
    /// With this, source positions and used-up names are written too.
    pub sources: Option<&'a SourceMap>,
    /// Print only the items with this name.
    pub only: Option<&'a str>,
}

/// How far through a pipeline a program is.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Progress {
    /// The fingerprint of the pipeline.
    pub pipeline: Option<u64>,
    /// The steps that have run.
    pub done: Vec<String>,
    /// The properties that hold.
    pub properties: Vec<String>,
    /// Where a dump listed the properties.
    pub properties_span: Span,
}

/// The text of a dump. Without `progress` and [`PrintOptions::sources`] it has no metadata.
pub fn write_dump(ir: &dyn Ir, progress: Option<&Progress>, options: &PrintOptions<'_>) -> String {
    let mut out = Printer::default();
    if let Some(progress) = progress {
        out.display(format_args!("!format {FORMAT_VERSION}\n"));
        if let Some(pipeline) = progress.pipeline {
            out.display(format_args!("!pipeline {pipeline:016x}\n"));
        }
        for (key, names) in [("!done", &progress.done), ("!properties", &progress.properties)] {
            if !names.is_empty() {
                out.text(key);
                for name in names {
                    out.text(" ");
                    out.name(name);
                }
                out.text("\n");
            }
        }
    }
    out.display(format_args!("stage {}\n", ir.stage()));
    let mut text = out.finish();
    ir.print(&mut text, options);
    text
}

/// Reads a dump in one of `stages`, and verifies its structure.
pub fn read_dump(
    file: &SourceFile,
    sources: &SourceMap,
    stages: &[&'static StageInfo],
) -> Result<(Progress, Box<dyn Ir>), Diagnostic> {
    let mut input = Parser::new(file, 0);
    let (progress, stage) = header(&mut input, stages).map_err(|error| input.explain(error))?;
    let ir = (stage.parse)(file, input.offset(), sources)?;
    ir.verify()?;
    Ok((progress, ir))
}

fn header(
    input: &mut Parser<'_>,
    stages: &[&'static StageInfo],
) -> Parsed<(Progress, &'static StageInfo)> {
    let mut progress = Progress::default();
    let start = input.mark();
    if input.eat("!format") {
        let version = u32::parse(input)?;
        if !(1..=FORMAT_VERSION).contains(&version) {
            let message = format!(
                "this dump is in format {version}, and the newest known here is {FORMAT_VERSION}"
            );
            return Err(input.refuse(start, message));
        }
    }
    if input.eat("!pipeline") {
        progress.pipeline =
            Some(input.word_as("a fingerprint", |word| u64::from_str_radix(word, 16).ok())?);
    }
    progress.done = names(input, "!done")?;
    let start = input.mark();
    progress.properties = names(input, "!properties")?;
    progress.properties_span = input.span_from(start);
    input.expect("stage")?;
    let start = input.mark();
    let name = input.name()?;
    let stage = stages.iter().find(|stage| stage.name == name).ok_or_else(|| {
        let known: Vec<_> = stages.iter().map(|stage| stage.name).collect();
        let error =
            Diagnostic::error(format!("unknown stage `{name}`")).at(input.span_from(start), "");
        input.refuse_with(
            error.note(format!("the stages are {}", known.join(", "))).suggest(&name, known),
        )
    })?;
    Ok((progress, stage))
}

fn names(input: &mut Parser<'_>, key: &str) -> Parsed<Vec<String>> {
    let mut names = Vec::new();
    if input.eat(key) {
        while input.on_same_line() {
            names.push(input.name()?.into_owned());
        }
    }
    Ok(names)
}
