//! The `!` lines in a dump's body, which let a compilation resume exactly: source positions, and
//! the names that have been used up.

use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::Xxh3Default;

use super::print::print_name;
use super::{Parsed, Parser, Printer};
use crate::grammar::{Grammar, Kind};
use crate::names::Names;
use crate::tree::Tree;
use crate::{Atom, FileId, Item, Name, SourceMap, Span, Stage};

/// Tells whether an item has been edited by hand, in which case its `!spans` no longer line up.
pub(super) fn checksum(text: &str) -> u32 {
    let mut hasher = Xxh3Default::new();
    text.split_ascii_whitespace().for_each(|word| hasher.update(word.as_bytes()));
    hasher.digest() as u32
}

/// The source files that a dump's spans refer to, numbered from 1.
#[derive(Default)]
pub(super) struct FileTable {
    files: Vec<FileId>,
    numbers: FxHashMap<FileId, usize>,
}

impl FileTable {
    /// Writes `!file PATH LENGTH...` for each file, with the length of each line but the last.
    pub fn write<'a, S: Stage>(
        items: impl Iterator<Item = &'a Item<S>>,
        sources: &SourceMap,
        out: &mut Printer,
    ) -> Self {
        let mut table = Self::default();
        for tree in items.map(|item| &item.tree) {
            for id in tree.preorder(S::grammar(), tree.root).map(|key| tree.nodes[key].span.file) {
                if !table.numbers.contains_key(&id)
                    && let Some(file) = sources.file(id)
                {
                    table.numbers.insert(id, table.numbers.len() + 1);
                    out.text("!file ");
                    out.quoted(&file.path().to_string_lossy(), '"');
                    file.line_starts()
                        .windows(2)
                        .for_each(|line| out.display(format_args!(" {}", line[1] - line[0])));
                    out.new_line(0);
                }
            }
        }
        table
    }

    pub fn read(input: &mut Parser<'_>, sources: &SourceMap) -> Parsed<Self> {
        let mut table = Self::default();
        while input.eat("!file") {
            let path = input.quoted('"')?;
            let mut starts = vec![0u32];
            while input.on_same_line() {
                starts.push(starts[starts.len() - 1].saturating_add(u32::parse(input)?));
            }
            table.files.push(sources.add_outline(path.into(), starts));
        }
        Ok(table)
    }

    /// Writes `!used NAME...` if names have been dropped, and `!spans CHECKSUM SPAN...` with a
    /// `FILE/START+LENGTH` for each node in order, where a file that does not change is left out.
    pub fn write_item(&self, tree: &Tree, grammar: &Grammar, checksum: u32, out: &mut Printer) {
        let [locals, labels] = live_names(tree, grammar);
        let used = [("", dropped(&tree.locals, &locals)), (".", dropped(&tree.labels, &labels))];
        if used.iter().any(|(_, names)| !names.is_empty()) {
            out.text("!used");
            for (sigil, name) in
                used.iter().flat_map(|(sigil, names)| names.iter().map(move |name| (sigil, name)))
            {
                out.text(" ");
                out.text(sigil);
                print_name(*name, out);
            }
            out.new_line(0);
        }
        out.display(format_args!("!spans {checksum:08x}"));
        let mut current = 1;
        for span in tree.preorder(grammar, tree.root).map(|key| tree.nodes[key].span) {
            let file = self.numbers.get(&span.file).copied().unwrap_or(0);
            out.text(" ");
            if std::mem::replace(&mut current, file) != file {
                out.display(format_args!("{file}/"));
            }
            out.display(format_args!("{}+{}", span.start, span.end.saturating_sub(span.start)));
        }
        out.new_line(0);
    }

    pub fn read_item(
        &self,
        input: &mut Parser<'_>,
        tree: &mut Tree,
        grammar: &Grammar,
        checksum: u32,
    ) -> Parsed<()> {
        let [locals, labels] = live_names(tree, grammar);
        (tree.locals.highest, tree.labels.highest) = (locals.highest, labels.highest);
        if input.eat("!used") {
            while input.on_same_line() {
                let names = if input.eat(".") { &mut tree.labels } else { &mut tree.locals };
                names.reserve(Name::parse(&input.name()?));
            }
        }
        if input.eat("!spans") {
            let recorded =
                input.word_as("a checksum", |word| u32::from_str_radix(word, 16).ok())?;
            let (mut spans, mut file) = (Vec::new(), 1);
            while input.on_same_line() {
                spans.push(input.word_as("a span", |word| self.span(word, &mut file))?);
            }
            if recorded == checksum {
                let nodes: Vec<_> = tree.preorder(grammar, tree.root).collect();
                nodes.into_iter().zip(spans).for_each(|(key, span)| tree.nodes[key].span = span);
            }
        }
        Ok(())
    }

    fn span(&self, mut word: &str, file: &mut usize) -> Option<Span> {
        if let Some((number, rest)) = word.split_once('/') {
            (*file, word) = (number.parse().ok()?, rest);
        }
        let (start, length) = word.split_once('+')?;
        let start: u32 = start.parse().ok().filter(|&start| start < u32::MAX)?;
        let end = start.checked_add(length.parse().ok()?)?;
        // An item pasted from another dump may name a file that this one lacks.
        let file = file.checked_sub(1).and_then(|index| self.files.get(index));
        Some(file.map_or(Span::NONE, |&file| Span { file, start, end }))
    }
}

/// Tables that reserve only the locals, and the labels, that the item still mentions.
fn live_names(tree: &Tree, grammar: &Grammar) -> [Names; 2] {
    let [mut locals, mut labels]: [Names; 2] = Default::default();
    for key in tree.preorder(grammar, tree.root) {
        for (field, words) in tree.fields(grammar, key) {
            let (all, live) = match field.kind {
                Kind::Binding | Kind::Use => (&tree.locals, &mut locals),
                Kind::Label => (&tree.labels, &mut labels),
                Kind::Node(_) | Kind::Atom(_) => continue,
            };
            words.iter().for_each(|&word| live.reserve(all.entries[word as usize].name));
        }
    }
    [locals, labels]
}

/// The highest name of each base, where the item no longer mentions it.
fn dropped(all: &Names, live: &Names) -> Vec<Name> {
    let gone = all.highest.iter().filter(|(base, number)| live.highest.get(base) != Some(number));
    let mut names: Vec<_> = gone.map(|(stem, &number)| Name { base: stem.0, number }).collect();
    names.sort_unstable();
    names
}
