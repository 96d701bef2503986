//! Reads a root file and all that it imports.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use filo_ast::parsed::Def;
use filo_ast::{Code, Parsed};
use filo_ir::{Diagnostic, Item, Program, SourceFile, SourceMap, Span, Symbol};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::convert::{Contents, Import, convert, leaf_item};

/// Parses `root` and every module that it reaches. The program is whole even if there are errors.
///
/// ```
/// let sources = filo_ir::SourceMap::default();
/// let (program, errors) = filo_front::load(&sources.add("a.filo", "fn main() {}"), &sources);
/// assert!(errors.is_empty() && program.item("main").is_some());
/// ```
pub fn load(root: &Arc<SourceFile>, sources: &SourceMap) -> (Program<Parsed>, Vec<Diagnostic>) {
    let mut loader = Loader {
        sources,
        folder: root.path().parent().unwrap_or(Path::new("")),
        by_file: FxHashMap::from_iter([(sources.identify(root.path()), Symbol::default())]),
        by_path: FxHashMap::default(),
        unparsed: vec![(Symbol::default(), root.clone())],
    };
    let (mut items, mut errors) = (Vec::new(), Vec::new());
    // Files are read in a fixed order, so that their ids are, and each round is parsed in parallel.
    while !loader.unparsed.is_empty() {
        let round = std::mem::take(&mut loader.unparsed).into_par_iter();
        let round: Vec<_> = round.map(|(module, file)| (module, read(&file))).collect();
        for (module, mut contents) in round {
            let first = items.len();
            for import in &contents.imports {
                loader.import(import, &mut items, &mut contents.errors);
            }
            items.append(&mut contents.items);
            items[first..].iter_mut().for_each(|item| item.module = module);
            contents.errors.sort_by_key(Diagnostic::span);
            errors.append(&mut contents.errors);
        }
    }
    (Program::new(items), errors)
}

fn read(file: &Arc<SourceFile>) -> Contents {
    let (tree, errors) = crate::parse(file);
    let mut contents = convert(&tree);
    contents.errors.extend(errors);
    contents
}

struct Loader<'a> {
    sources: &'a SourceMap,
    folder: &'a Path,
    /// The name of each file's module. It is the first path that reached it, or empty for the root.
    by_file: FxHashMap<PathBuf, Symbol>,
    by_path: FxHashMap<Symbol, Result<Symbol, Unreadable>>,
    unparsed: Vec<(Symbol, Arc<SourceFile>)>,
}

#[derive(Clone)]
enum Unreadable {
    NotFound,
    Because(String),
}

impl Loader<'_> {
    fn file_of(&self, path: &str) -> PathBuf {
        self.folder.join(path.replace("::", "/") + ".filo")
    }

    /// The module at `path`, which is queued if it is new.
    fn module(&mut self, path: Symbol) -> Result<Symbol, Unreadable> {
        if !self.by_path.contains_key(&path) {
            let module = self.open(path);
            self.by_path.insert(path, module);
        }
        self.by_path[&path].clone()
    }

    fn open(&mut self, path: Symbol) -> Result<Symbol, Unreadable> {
        let file = self.file_of(&path);
        let identity = self.sources.identify(&file);
        if let Some(&module) = self.by_file.get(&identity) {
            return Ok(module);
        }
        let file = self.sources.load(&file).map_err(|error| match error.kind() {
            ErrorKind::NotFound | ErrorKind::NotADirectory => Unreadable::NotFound,
            _ => Unreadable::Because(error.to_string()),
        })?;
        self.by_file.insert(identity, path);
        self.unparsed.push((path, file));
        Ok(path)
    }

    /// Adds an item for each name that `import` binds.
    fn import(
        &mut self,
        import: &Import,
        items: &mut Vec<Item<Parsed>>,
        errors: &mut Vec<Diagnostic>,
    ) {
        let (path, span) = import.path;
        let mut bind = |name, span, meaning| items.push(leaf_item(name, span, meaning));
        let mut failure = None;
        match &import.list {
            None => {
                let meaning = self.module_or_name(path).unwrap_or_else(|cause| {
                    failure = Some(cause);
                    Def::InvalidItem
                });
                if let Some((_, last)) = path.rsplit_once("::") {
                    bind(last.into(), span, meaning.clone());
                }
                if !matches!(meaning, Def::ImportName(_)) {
                    bind(path, span, meaning);
                }
            }
            Some(list) => {
                for &(name, span) in list {
                    let meaning = self.module(path).map(Def::ImportName).or_else(|cause| {
                        let inner = self.module(Symbol::new(&format!("{path}::{name}")));
                        inner.map(Def::ImportModule).map_err(|_| failure = Some(cause))
                    });
                    bind(name, span, meaning.unwrap_or(Def::InvalidItem));
                }
            }
        }
        errors.extend(failure.map(|cause| self.missing(path, span, cause)));
    }

    /// `a::b` is the module `a/b.filo`, or failing that a name of the module `a.filo`.
    fn module_or_name(&mut self, path: Symbol) -> Result<Def, Unreadable> {
        match (self.module(path), path.rsplit_once("::")) {
            (Err(Unreadable::NotFound), Some((parent, _))) => {
                self.module(parent.into()).map(Def::ImportName)
            }
            (module, _) => module.map(Def::ImportModule),
        }
    }

    fn missing(&self, path: Symbol, span: Span, cause: Unreadable) -> Diagnostic {
        let (title, label) = match cause {
            Unreadable::NotFound => {
                ("find", format!("there is no file `{}`", self.file_of(&path).display()))
            }
            Unreadable::Because(cause) => ("read", cause),
        };
        Code::MissingModule.error(format!("cannot {title} the module `{path}`")).at(span, label)
    }
}
