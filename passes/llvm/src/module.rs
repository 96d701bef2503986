//! The Llvm stage.

use std::sync::Arc;

use filo_ir::{Diagnostic, Ir, PrintOptions, SourceFile, SourceMap, StageInfo};
use filo_pass::Representation;
use filo_ssa::RuntimeFunction;

use crate::{FUNCTION_PREFIX, Library, native};

/// The stage whose programs are [`Module`]s.
pub enum Llvm {}

impl Representation for Llvm {
    type Program = Module;

    fn stage() -> &'static StageInfo {
        &STAGE
    }
}

static STAGE: StageInfo = StageInfo {
    name: "Llvm",
    summary: "LLVM IR, for LLVM's own passes and its code generator.",
    previous: None,
    grammar: None,
    parse: parse_dump,
};

/// A module of LLVM IR.
///
/// It is held as text, and each step parses it afresh. LLVM's passes depend on state that it does
/// not print, such as the order of a value's uses, so a live module and its dump could optimise
/// differently.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Module {
    text: Arc<str>,
}

impl Module {
    pub(crate) fn new(text: &str) -> Self {
        Self { text: format!("{}\n", text.trim()).into() }
    }

    /// The module as a `.ll` file has it.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The module after the passes of `pipeline`, which is written as for `opt -passes=`.
    pub fn optimise(&self, pipeline: &str) -> Result<Self, Diagnostic> {
        Ok(Self::new(&native::optimise(&self.text, pipeline)?))
    }

    /// Assembly for the host. The code generator optimises if any of LLVM's passes has run.
    pub fn assembly(&self) -> Result<String, Diagnostic> {
        Ok(String::from_utf8_lossy(&native::assembly(&self.text)?).into())
    }

    /// An object file for the host, with the code of [`assembly`](Self::assembly).
    pub fn object(&self) -> Result<Vec<u8>, Diagnostic> {
        native::object(&self.text)
    }

    /// Refuses a module that is only a library.
    pub fn require_main(&self) -> Result<(), Diagnostic> {
        match self.definition("main") {
            Some(_) => Ok(()),
            None => Err(Diagnostic::error("the program has no `main` function")),
        }
    }

    /// Compiles the module into this process, calls its `main`, and gives the exit status.
    ///
    /// `symbols` are the names and addresses of its runtime. The program has the rights of native
    /// code, so a fault in it is a fault of the process.
    pub fn run(&self, symbols: &[(&str, usize)], arguments: &[String]) -> Result<u8, Diagnostic> {
        self.require_main()?;
        native::run(&self.object()?, symbols, arguments).map(|status| status as u8)
    }

    /// Compiles the module into this process, for its exports to be called.
    ///
    /// `symbols` are the names and addresses of its runtime. Its code must run on a stack of
    /// `stack_size` bytes that is aligned to that size, which is a power of two.
    pub fn load(
        &self,
        symbols: &[(&str, usize)],
        stack_size: usize,
    ) -> Result<Library, Diagnostic> {
        let (code, exports) = native::load(&self.text, symbols, stack_size)?;
        Ok(Library { code, exports })
    }

    /// The runtime functions that it calls, which must have been registered.
    pub fn runtime_functions(&self) -> Result<Vec<&'static RuntimeFunction>, Diagnostic> {
        let declarations = self.text.lines().filter(|line| line.starts_with("declare "));
        let symbols = declarations.filter_map(|line| line.split(['@', '(']).nth(1));
        let names = symbols.filter_map(|symbol| symbol.strip_prefix(RuntimeFunction::PREFIX));
        let repair = "call the `register` of the module that declares it";
        names
            .map(|name| RuntimeFunction::named(name).map_err(|e| Diagnostic::error(e).help(repair)))
            .collect()
    }

    /// The text of one function.
    fn definition(&self, symbol: &str) -> Option<&str> {
        let spellings = [format!(" @{symbol}("), format!(" @\"{symbol}\"(")];
        let (start, _) = self.text.match_indices("define ").find(|&(start, _)| {
            let header = self.text[start..].lines().next().unwrap_or("");
            let starts_line = self.text[..start].ends_with('\n') || start == 0;
            starts_line && spellings.iter().any(|name| header.contains(name))
        })?;
        let rest = &self.text[start..];
        Some(rest.find("\n}\n").map_or(rest, |end| &rest[..end + "\n}\n".len()]))
    }
}

fn parse_dump(file: &SourceFile, start: usize, _: &SourceMap) -> Result<Box<dyn Ir>, Diagnostic> {
    native::check_syntax(file, start)?;
    Ok(Box::new(Module::new(&file.text()[start..].replace("\r\n", "\n"))))
}

impl Ir for Module {
    fn stage(&self) -> &'static StageInfo {
        &STAGE
    }

    fn print(&self, out: &mut String, options: &PrintOptions<'_>) {
        let function = |name| self.definition(&format!("{FUNCTION_PREFIX}{name}"));
        let text = match options.only {
            Some(name) => function(name).or_else(|| self.definition(name)),
            None => Some(self.text()),
        };
        out.extend(text.into_iter().flat_map(|text| ["\n", text]));
    }

    fn verify(&self) -> Result<(), Diagnostic> {
        native::verify(&self.text)
    }

    fn duplicate(&self) -> Box<dyn Ir> {
        Box::new(self.clone())
    }

    fn content_hash(&self) -> u128 {
        xxhash_rust::xxh3::xxh3_128(self.text.as_bytes())
    }
}
