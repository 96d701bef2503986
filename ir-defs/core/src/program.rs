//! Whole programs, with and without their stage in the type.

use std::any::Any;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use xxhash_rust::xxh3::Xxh3Default;

use crate::grammar::Grammar;
use crate::text::{parse_program, print_program};
use crate::{
    AnyItem, Diagnostic, Item, List, PrintOptions, Recast, SourceFile, SourceMap, Span, Stage,
};

/// A program in stage `S`. Cloning it shares every item.
pub struct Program<S: Stage> {
    /// What is known about the program as a whole.
    pub context: Arc<S::Context>,
    /// The top-level definitions.
    pub items: Vec<Item<S>>,
}

impl<S: Stage> Program<S> {
    /// A program with the default context.
    pub fn new(items: Vec<Item<S>>) -> Self {
        Self { context: Arc::default(), items }
    }

    /// The first item with this name.
    pub fn item(&self, name: &str) -> Option<&Item<S>> {
        self.items.iter().find(|item| item.name == name)
    }

    /// The same program in a stage that differs only in its forms, with no node copied. It must
    /// hold no form that `T` lacks.
    pub fn recast<T: Stage<Context = S::Context>>(self) -> Program<T>
    where
        S: Recast<T>,
    {
        Program { context: self.context, items: self.items.into_iter().map(Item::recast).collect() }
    }

    /// Reads and structurally verifies a dump of this stage.
    pub fn parse(file: &SourceFile, sources: &SourceMap) -> Result<Self, Diagnostic> {
        let (_, ir) = crate::read_dump(file, sources, &[S::info()])?;
        Ok(ir.into_stage().expect("only this stage was offered"))
    }

    /// Reads text that is part of a compiler, such as a runtime library. Its nodes have no spans.
    ///
    /// # Panics
    ///
    /// If the text has a mistake.
    #[track_caller]
    pub fn embedded(text: &str) -> Self {
        let sources = SourceMap::default();
        let mut program = Self::parse(&sources.add("<embedded>", text), &sources)
            .unwrap_or_else(|error| panic!("{}", error.render(&sources)));
        for item in &mut program.items {
            item.tree_mut().nodes.values_mut().for_each(|node| node.span = Span::NONE);
        }
        program
    }
}

impl<S: Stage> Clone for Program<S> {
    fn clone(&self) -> Self {
        Self { context: self.context.clone(), items: self.items.clone() }
    }
}

impl<S: Stage> fmt::Display for Program<S> {
    /// The text form without metadata.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&(self as &dyn Ir).to_text())
    }
}

/// Reads the body of a dump, which starts at the given offset of the file.
pub type ParseBody = fn(&SourceFile, usize, &SourceMap) -> Result<Box<dyn Ir>, Diagnostic>;

/// A stage as a value, for the planner and the tools. Stages are equal if they are one object.
pub struct StageInfo {
    /// Its name.
    pub name: &'static str,
    /// One line about it.
    pub summary: &'static str,
    /// The stage that it is derived from.
    pub previous: Option<&'static StageInfo>,
    /// Its grammar, unless it is a foreign IR.
    pub grammar: Option<&'static Grammar>,
    /// Reads what [`Ir::print`] wrote.
    pub parse: ParseBody,
}

impl StageInfo {
    /// Describes the declared stage `S`.
    pub const fn of<S: Stage>(
        name: &'static str,
        summary: &'static str,
        previous: Option<&'static StageInfo>,
        grammar: &'static Grammar,
    ) -> Self {
        let parse: ParseBody =
            |file, start, sources| Ok(Box::new(parse_program::<S>(file, start, sources)?));
        Self { name, summary, previous, grammar: Some(grammar), parse }
    }
}

impl PartialEq for StageInfo {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

impl Eq for StageInfo {}

impl fmt::Debug for StageInfo {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name)
    }
}

impl fmt::Display for StageInfo {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name)
    }
}

/// The context of a program in some stage.
pub type AnyContext = dyn Any + Send + Sync;

/// A program in some stage: any [`Program`], or a foreign IR that a pipeline ends in.
pub trait Ir: Any + Send {
    /// Its stage.
    fn stage(&self) -> &'static StageInfo;

    /// Appends the body of its dump.
    fn print(&self, out: &mut String, options: &PrintOptions<'_>);

    /// Checks its structure.
    fn verify(&self) -> Result<(), Diagnostic>;

    /// A copy that later passes will not affect.
    fn duplicate(&self) -> Box<dyn Ir>;

    /// A hash of what it says, as with [`Item::content_hash`].
    fn content_hash(&self) -> u128;

    /// The names that [`PrintOptions::only`] can pick.
    fn item_names(&self) -> Vec<String> {
        Vec::new()
    }

    /// A number that is different after an edit. By default it is the content hash.
    fn revision(&self) -> u128 {
        self.content_hash()
    }

    /// Frees what passes have left unreachable, if there is enough of it.
    fn compact(&mut self) {}

    /// Its context and its items, unless it is a foreign IR.
    fn parts(&mut self) -> Option<(&AnyContext, List<&mut AnyItem>)> {
        None
    }

    /// Its context. While this is held, a changed context is at another address.
    fn shared_context(&self) -> Option<Arc<AnyContext>> {
        None
    }

    /// Where the form with this name first occurs, if it does.
    fn find_form(&self, _name: &str) -> Option<Span> {
        None
    }
}

impl dyn Ir {
    /// The program, if it is in stage `S`.
    pub fn as_stage<S: Stage>(&self) -> Option<&Program<S>> {
        (self as &dyn Any).downcast_ref()
    }

    /// The program, if it is in stage `S`.
    pub fn as_stage_mut<S: Stage>(&mut self) -> Option<&mut Program<S>> {
        (self as &mut dyn Any).downcast_mut()
    }

    /// The program, if it is in stage `S`.
    pub fn into_stage<S: Stage>(self: Box<Self>) -> Option<Program<S>> {
        (self as Box<dyn Any>).downcast().ok().map(|program| *program)
    }

    /// The text form without metadata.
    pub fn to_text(&self) -> String {
        crate::write_dump(self, None, &PrintOptions::default())
    }
}

impl<S: Stage> Ir for Program<S> {
    fn stage(&self) -> &'static StageInfo {
        S::info()
    }

    fn print(&self, out: &mut String, options: &PrintOptions<'_>) {
        print_program(self, out, options);
    }

    fn verify(&self) -> Result<(), Diagnostic> {
        self.items.iter().try_for_each(Item::verify)
    }

    fn duplicate(&self) -> Box<dyn Ir> {
        Box::new(self.clone())
    }

    fn content_hash(&self) -> u128 {
        let mut hasher = Xxh3Default::new();
        (S::info().name, &self.context).hash(&mut hasher);
        self.items.iter().for_each(|item| hasher.write_u128(item.content_hash()));
        hasher.digest128()
    }

    fn revision(&self) -> u128 {
        let mut hasher = Xxh3Default::new();
        self.context.hash(&mut hasher);
        self.items
            .iter()
            .for_each(|item| (item.name, item.module, item.revision()).hash(&mut hasher));
        hasher.digest128()
    }

    fn item_names(&self) -> Vec<String> {
        self.items.iter().map(|item| item.name.to_string()).collect()
    }

    fn compact(&mut self) {
        self.items.iter_mut().for_each(|item| item.compact());
    }

    fn parts(&mut self) -> Option<(&AnyContext, List<&mut AnyItem>)> {
        Some((&*self.context, self.items.iter_mut().map(|item| &mut **item).collect()))
    }

    fn shared_context(&self) -> Option<Arc<AnyContext>> {
        Some(self.context.clone())
    }

    fn find_form(&self, name: &str) -> Option<Span> {
        let tag = S::grammar().tag_of(name)?;
        self.items.iter().find_map(|item| item.first_with_tag(tag))
    }
}
