//! The kinds of output.

use filo_ir::{Diagnostic, Ir, Stage};
use filo_lab::Format;
use filo_llvm::Llvm;
use filo_pass::Representation;
use filo_ssa::Cfg;

use crate::lanes::module;

type Emit = fn(&dyn Ir) -> Result<Vec<u8>, Diagnostic>;

fn table() -> [(Format, Emit); 5] {
    let text = |name, stage| Format { name, stage, is_binary: false };
    [
        (text("bril", Cfg::info()), |ir| bril(ir, filo_bril::Format::Text)),
        (text("bril-json", Cfg::info()), |ir| bril(ir, filo_bril::Format::Json)),
        (text("llvm", Llvm::stage()), |ir| Ok(module(ir).text().into())),
        (text("asm", Llvm::stage()), |ir| Ok(module(ir).assembly()?.into())),
        (Format { name: "obj", stage: Llvm::stage(), is_binary: true }, |ir| module(ir).object()),
    ]
}

pub(crate) fn all() -> Vec<Format> {
    table().map(|(format, _)| format).into()
}

pub(crate) fn emit(name: &str, ir: &dyn Ir) -> Result<Vec<u8>, Diagnostic> {
    let (_, emit) = table()
        .into_iter()
        .find(|(format, _)| format.name == name)
        .expect("the lab asks for a listed format");
    emit(ir)
}

fn bril(ir: &dyn Ir, format: filo_bril::Format) -> Result<Vec<u8>, Diagnostic> {
    let program = ir.as_stage::<Cfg>().expect("the plan ends at the format's stage");
    Ok(format.write(&filo_bril::export(program)?).into())
}
