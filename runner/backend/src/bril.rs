//! Bril as an input and as an output.

use filo_bril::Format;
use filo_lab::{FrontEnd, Toolchain};
use filo_ssa::Cfg;

const TEXT: &str = "bril";
const JSON: &str = "bril-json";

pub(crate) fn write_bril(toolchain: &mut Toolchain) {
    for (name, format) in [(TEXT, Format::Text), (JSON, Format::Json)] {
        toolchain
            .format::<Cfg>(name, move |program, _| Ok(format.write(&filo_bril::export(program)?)));
    }
}

/// Adds front ends for `.bril` and `.json` files. They run in the evaluator unless told, because
/// that catches their memory errors.
pub fn read_bril(toolchain: &mut Toolchain) {
    let text = FrontEnd { comment: Some("#"), ..FrontEnd::new::<Cfg>(TEXT) };
    let json = FrontEnd { kind: JSON, ..FrontEnd::new::<Cfg>("json") };
    for (front_end, format) in [(text, Format::Text), (json, Format::Json)] {
        toolchain.front_end_with(front_end, move |file, libraries, report| {
            let checked = filo_bril::link(file, format, libraries, report.sources)
                .map_err(|errors| report.diagnostics.extend(errors));
            Some(filo_bril::import(&checked.ok()?))
        });
    }
}
