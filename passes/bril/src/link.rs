//! Follows imports, checks every file, and joins the files into one program.
//!
//! A file is read once however many paths lead to it, so cycles and diamonds need no special care.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use filo_ir::{Diagnostic, SourceFile, SourceMap, Symbol};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::check::{check, twice};
use crate::names::Names;
use crate::{Format, Function, Item, Name, Program};

/// A well-formed program with no imports. Only [`link`] makes one.
#[derive(Clone, Debug)]
pub struct Checked(Program);

impl Checked {
    /// The root file's functions under their own names, then the imported ones that they reach.
    pub fn program(&self) -> &Program {
        &self.0
    }
}

/// Reads `root` and all that it imports, and reports every error of every file.
///
/// An import is looked for beside the importing file, and then in each of `libraries`.
pub fn link(
    root: &SourceFile,
    format: Format,
    libraries: &[PathBuf],
    sources: &SourceMap,
) -> Result<Checked, Vec<Diagnostic>> {
    let (modules, by_path, errors) = Default::default();
    let mut linker = Linker { libraries, sources, modules, by_path, errors };
    linker.add(root, format);
    let mut next = 0;
    while next < linker.modules.len() {
        linker.bind_names(next);
        next += 1;
    }
    (0..next).for_each(|module| linker.check(module));
    if linker.errors.is_empty() {
        return Ok(Checked(linker.join()));
    }
    linker.errors.sort_by_key(|error| (error.span().file, error.span().start));
    Err(linker.errors)
}

struct Linker<'a> {
    libraries: &'a [PathBuf],
    sources: &'a SourceMap,
    /// The root comes first.
    modules: Vec<Module>,
    /// `None` for a file that does not parse.
    by_path: FxHashMap<PathBuf, Option<usize>>,
    errors: Vec<Diagnostic>,
}

struct Module {
    path: PathBuf,
    program: Program,
    scope: FxHashMap<Symbol, (Name, Binding)>,
}

#[derive(Clone, Copy)]
enum Binding {
    Defined(FunctionId),
    Imported {
        module: usize,
        name: Name,
    },
    /// Imported from a file that could not be read.
    Broken,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct FunctionId {
    module: usize,
    index: usize,
}

impl Linker<'_> {
    fn add(&mut self, file: &SourceFile, format: Format) -> Option<usize> {
        let program = format.read(file).map_err(|errors| self.errors.extend(errors)).ok();
        let module = program.map(|program| {
            let path = file.path().into();
            self.modules.push(Module { path, program, scope: FxHashMap::default() });
            self.modules.len() - 1
        });
        self.by_path.insert(self.sources.identify(file.path()), module);
        module
    }

    fn find(&mut self, path: Name, importer: usize) -> Option<usize> {
        let beside = self.modules[importer].path.parent().unwrap_or(Path::new(""));
        let folders = std::iter::once(beside).chain(self.libraries.iter().map(PathBuf::as_path));
        let candidates: Vec<_> = folders.map(|folder| folder.join(path.text.as_str())).collect();
        for candidate in &candidates {
            if let Some(&module) = self.by_path.get(&self.sources.identify(candidate)) {
                return module;
            }
            match self.sources.load(candidate) {
                Ok(file) => return self.add(&file, Format::of(candidate)),
                Err(cause) if cause.kind() == ErrorKind::NotFound => {}
                Err(cause) => {
                    let problem = format!("cannot read `{}`: {cause}", candidate.display());
                    self.errors.push(Diagnostic::error(problem).at(path.span, "imported here"));
                    return None;
                }
            }
        }
        let tried: Vec<_> = candidates.iter().map(|each| format!("`{}`", each.display())).collect();
        let error = Diagnostic::error(format!("cannot find the file `{path}`"))
            .at(path.span, "")
            .note(format!("looked for {}", tried.join(", ")))
            .help("name its folder with `-L DIR`");
        self.errors.push(error);
        None
    }

    /// Fills a module's scope, and so loads the files that it imports.
    fn bind_names(&mut self, module: usize) {
        let mut bindings = Vec::new();
        for import in self.modules[module].program.imports.clone() {
            let found = self.find(import.path, module);
            bindings.extend(import.functions.iter().map(|function| {
                let name = function.name;
                let binding = found.map(|module| Binding::Imported { module, name });
                (function.alias.unwrap_or(name), binding.unwrap_or(Binding::Broken))
            }));
        }
        let Module { program, scope, .. } = &mut self.modules[module];
        for (index, function) in program.functions.iter().enumerate() {
            bindings.push((function.name, Binding::Defined(FunctionId { module, index })));
        }
        for (name, binding) in bindings {
            if let Some((first, _)) = scope.insert(name.text, (name, binding)) {
                self.errors.push(twice(&format!("the function `@{name}`"), name.span, first.span));
            }
        }
    }

    /// Follows a chain of imports to a definition. It fails on a missing name or a circle.
    fn resolve(&self, mut binding: Binding) -> Result<Option<FunctionId>, ()> {
        let mut seen = FxHashSet::default();
        loop {
            binding = match binding {
                Binding::Defined(function) => return Ok(Some(function)),
                Binding::Broken => return Ok(None),
                Binding::Imported { module, name } if seen.insert((module, name.text)) => {
                    self.modules[module].scope.get(&name.text).ok_or(())?.1
                }
                Binding::Imported { .. } => return Err(()),
            };
        }
    }

    fn function(&self, id: FunctionId) -> &Function {
        &self.modules[id.module].program.functions[id.index]
    }

    fn check(&mut self, module: usize) {
        let Module { program, scope, .. } = &self.modules[module];
        let mut errors = Vec::new();
        let callees = scope.iter().map(|(&local, &(_, binding))| {
            let resolved = self.resolve(binding);
            if let (Err(()), Binding::Imported { module, name }) = (resolved, binding) {
                let Module { path, program, .. } = &self.modules[module];
                let defined = program.functions.iter().map(|each| each.name.text.as_str());
                let problem = format!("`{}` does not define `@{name}`", path.display());
                let error = Diagnostic::error(problem).at(name.span, "");
                errors.push(error.suggest(&name.text, defined));
            }
            (local, resolved.ok().flatten().map(|id| self.function(id)))
        });
        let breaches = check(&program.functions, &callees.collect());
        self.errors.extend(errors.into_iter().chain(breaches));
    }

    /// An imported function takes the name by which it is first called, or a variant of it.
    fn join(mut self) -> Program {
        let mut names = Names::default();
        let roots = self.modules[0].program.functions.iter().enumerate();
        let mut queue: Vec<_> = roots
            .map(|(index, root)| (FunctionId { module: 0, index }, names.fresh(root.name.text)))
            .collect();
        let mut named: FxHashMap<_, _> = queue.iter().copied().collect();
        let mut functions = Vec::new();
        while let Some(&(id, text)) = queue.get(functions.len()) {
            let original = &mut self.modules[id.module].program.functions[id.index];
            let mut body = std::mem::take(&mut original.body);
            for item in &mut body {
                let Item::Instruction(instruction) = item else { continue };
                for callee in &mut instruction.functions {
                    let binding = self.modules[id.module].scope[&callee.text].1;
                    let target = self.resolve(binding).ok().flatten().expect("calls are checked");
                    callee.text = *named.entry(target).or_insert_with(|| {
                        let name = names.fresh(callee.text);
                        queue.push((target, name));
                        name
                    });
                }
            }
            let header = self.function(id).clone();
            functions.push(Function { name: Name { text, ..header.name }, body, ..header });
        }
        Program { imports: Vec::new(), functions }
    }
}
