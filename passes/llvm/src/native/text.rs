//! Reads, checks and prints LLVM's text form.

use std::mem::ManuallyDrop;

use filo_ir::{Diagnostic, SourceFile};
use inkwell::OptimizationLevel;
use inkwell::memory_buffer::MemoryBuffer;
use inkwell::module::Module;

use super::error;
use super::session::{Session, machine};

/// What LLVM calls the text in its messages, and the source file of a module that names none.
pub(super) const MODULE_NAME: &str = "filo";

/// The session owns the module, so that one that a fatal error has broken is never destroyed.
pub(super) fn parse<'a>(
    session: &'a Session,
    text: &str,
) -> Result<ManuallyDrop<Module<'a>>, String> {
    let terminated = [text.as_bytes(), b"\0"].concat();
    let buffer = MemoryBuffer::create_from_memory_range_copy(&terminated, MODULE_NAME);
    let module = session.context().create_module_from_ir(buffer);
    module.map(ManuallyDrop::new).map_err(|error| error.to_string())
}

/// Parses a module, and aims it at the host unless it names a target.
pub(super) fn load<'a>(
    session: &'a Session,
    text: &str,
) -> Result<ManuallyDrop<Module<'a>>, Diagnostic> {
    let module = parse(session, text).map_err(error)?;
    if module.get_triple().as_str().is_empty() {
        let machine = machine(OptimizationLevel::None)?;
        module.set_triple(&machine.get_triple());
        module.set_data_layout(&machine.get_target_data().get_data_layout());
    }
    Ok(module)
}

/// The text, without the first line, which only names the buffer that the module was read from.
pub(super) fn print(module: &Module) -> String {
    let text = module.print_to_string();
    text.to_string_lossy().split_once('\n').map_or("", |(_, rest)| rest).into()
}

pub(crate) fn verify(text: &str) -> Result<(), Diagnostic> {
    parse(&Session::new()?, text).map_err(error)?.verify().map_err(error)
}

/// Reports a syntax error in the IR that starts at `start`, at its place in `file`.
pub(crate) fn check_syntax(file: &SourceFile, start: usize) -> Result<(), Diagnostic> {
    let text = &file.text()[start..];
    let Err(message) = parse(&Session::new()?, text).map(drop) else { return Ok(()) };
    let Some((line, column, cause)) = locate(&message) else { return Err(error(message)) };
    let before: usize = text.split_inclusive('\n').take(line - 1).map(str::len).sum();
    let at = (start + before + column - 1).min(file.text().len());
    Err(error(cause).at(file.span(at..at), ""))
}

/// Takes `NAME:LINE:COLUMN: error: CAUSE` apart.
fn locate(message: &str) -> Option<(usize, usize, &str)> {
    let (place, cause) = message.lines().next()?.split_once(": error: ")?;
    let (line, column) = place.strip_prefix(MODULE_NAME)?.strip_prefix(':')?.split_once(':')?;
    Some((line.parse().ok()?, column.parse().ok()?, cause))
}
