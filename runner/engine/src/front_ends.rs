//! The kinds of input.

use std::path::PathBuf;
use std::sync::Arc;

use filo_ast::{Parsed, Typed};
use filo_bril::Format;
use filo_ir::{Ir, SourceFile, Stage};
use filo_lab::{FrontEnd, Lane};
use filo_pass::Report;
use filo_ssa::Cfg;

const FILO: &str = "filo";
const BRIL_JSON: &str = "bril-json";

pub(crate) fn all() -> Vec<FrontEnd> {
    // Bril runs in the evaluator unless told, because that catches its memory errors.
    let bril = FrontEnd {
        kind: "bril",
        extension: "bril",
        comment: Some("#"),
        stage: Cfg::info(),
        checked: Cfg::info(),
        lane: Lane::Eval,
    };
    vec![
        FrontEnd {
            kind: FILO,
            extension: "filo",
            comment: Some("//"),
            stage: Parsed::info(),
            checked: Typed::info(),
            lane: Lane::Direct,
        },
        bril,
        FrontEnd { kind: BRIL_JSON, extension: "json", comment: None, ..bril },
    ]
}

pub(crate) fn parse(
    kind: &str,
    file: &Arc<SourceFile>,
    libraries: &[PathBuf],
    report: &mut Report<'_>,
) -> Option<Box<dyn Ir>> {
    if kind == FILO {
        let (program, errors) = filo_front::load(file, report.sources);
        report.diagnostics.extend(errors);
        return Some(Box::new(program));
    }
    let format = if kind == BRIL_JSON { Format::Json } else { Format::Text };
    let checked = filo_bril::link(file, format, libraries, report.sources)
        .map_err(|errors| report.diagnostics.extend(errors));
    Some(Box::new(filo_bril::import(&checked.ok()?)))
}
