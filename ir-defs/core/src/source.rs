//! Source files, and spans within them.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock, PoisonError, RwLock};
use std::{fmt, io};

/// The largest file that is read, in bytes. Spans hold 32-bit offsets.
pub const MAX_FILE_SIZE: usize = 1 << 30;

/// Where text comes from. Stages and passes never touch the file system themselves.
pub trait Sources: Send + Sync {
    /// The text of the file at `path`.
    fn read(&self, path: &Path) -> io::Result<String>;

    /// A path that is the same for all spellings of one file.
    fn identify(&self, path: &Path) -> PathBuf {
        path.components().collect()
    }
}

/// Files held in memory.
impl Sources for BTreeMap<PathBuf, String> {
    fn read(&self, path: &Path) -> io::Result<String> {
        self.get(path).cloned().ok_or_else(|| io::ErrorKind::NotFound.into())
    }
}

/// Names a file of a [`SourceMap`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct FileId(u32);

/// A range of bytes in a file. The default span is [`Span::NONE`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Span {
    /// The file.
    pub file: FileId,
    /// The first byte.
    pub start: u32,
    /// One past the last byte.
    pub end: u32,
}

impl Span {
    /// No place at all.
    pub const NONE: Span = Span { file: FileId(0), start: 0, end: 0 };

    /// The bytes `range` of `file`.
    pub fn new(file: FileId, range: Range<usize>) -> Self {
        Self { file, start: range.start as u32, end: range.end as u32 }
    }

    /// Whether this is [`Span::NONE`].
    pub fn is_none(self) -> bool {
        self.file == FileId(0)
    }

    /// From the start of this span to the end of `last`.
    pub fn to(self, last: Span) -> Span {
        Span { end: last.end.max(self.end), ..self }
    }

    /// The byte range.
    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

/// A place as people cite it: `path:line:column`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Position {
    /// The file's path as it was given.
    pub path: String,
    /// The line, from 1.
    pub line: u32,
    /// The column in bytes, from 1.
    pub column: u32,
}

impl fmt::Display for Position {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}:{}", self.path, self.line, self.column)
    }
}

/// One file of a [`SourceMap`].
#[derive(Debug)]
pub struct SourceFile {
    id: FileId,
    path: PathBuf,
    text: String,
    line_starts: OnceLock<Vec<u32>>,
}

impl SourceFile {
    /// The id that spans in this file carry.
    pub fn id(&self) -> FileId {
        self.id
    }

    /// The path as it was given.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The text. It is empty for a file that is known only from a dump.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The span of the bytes `range`.
    pub fn span(&self, range: Range<usize>) -> Span {
        Span::new(self.id, range)
    }

    /// The offset at which each line starts.
    pub fn line_starts(&self) -> &[u32] {
        self.line_starts.get_or_init(|| {
            let after_breaks = self.text.match_indices('\n').map(|(at, _)| at as u32 + 1);
            std::iter::once(0).chain(after_breaks).collect()
        })
    }

    /// The line and column of a byte offset.
    pub fn position(&self, offset: u32) -> Position {
        let line = self.line_starts().partition_point(|&start| start <= offset);
        let column = offset - self.line_starts()[line - 1] + 1;
        Position { path: self.path.display().to_string(), line: line as u32, column }
    }
}

/// The files that one compilation has seen, and the way to read more.
pub struct SourceMap {
    sources: Box<dyn Sources>,
    files: RwLock<Vec<Arc<SourceFile>>>,
}

impl Default for SourceMap {
    /// A map that can read nothing, and holds only what is [added](SourceMap::add).
    fn default() -> Self {
        Self::new(BTreeMap::new())
    }
}

impl SourceMap {
    /// An empty map that reads from `sources`.
    pub fn new(sources: impl Sources + 'static) -> Self {
        Self { sources: Box::new(sources), files: RwLock::default() }
    }

    /// Reads the file at `path` and adds it.
    pub fn load(&self, path: &Path) -> io::Result<Arc<SourceFile>> {
        Ok(self.add(path, self.sources.read(path)?))
    }

    /// A path that is the same for all spellings of one file.
    pub fn identify(&self, path: &Path) -> PathBuf {
        self.sources.identify(path)
    }

    /// Adds a file whose text is already at hand.
    pub fn add(&self, path: impl Into<PathBuf>, text: impl Into<String>) -> Arc<SourceFile> {
        self.insert(path.into(), text.into(), OnceLock::new())
    }

    /// Adds a file of which only the line table is known, which is enough to cite positions.
    pub(crate) fn add_outline(&self, path: PathBuf, line_starts: Vec<u32>) -> FileId {
        self.insert(path, String::new(), line_starts.into()).id
    }

    fn insert(
        &self,
        path: PathBuf,
        text: String,
        line_starts: OnceLock<Vec<u32>>,
    ) -> Arc<SourceFile> {
        let mut files = self.files.write().unwrap_or_else(PoisonError::into_inner);
        let id = FileId(files.len() as u32 + 1);
        let file = Arc::new(SourceFile { id, path, text, line_starts });
        files.push(file.clone());
        file
    }

    /// The file with this id. [`Span::NONE`] has none.
    pub fn file(&self, id: FileId) -> Option<Arc<SourceFile>> {
        let files = self.files.read().unwrap_or_else(PoisonError::into_inner);
        files.get((id.0 as usize).checked_sub(1)?).cloned()
    }

    /// Every file so far, in the order added.
    pub fn files(&self) -> Vec<Arc<SourceFile>> {
        self.files.read().unwrap_or_else(PoisonError::into_inner).clone()
    }

    /// Where `span` starts.
    pub fn position(&self, span: Span) -> Option<Position> {
        Some(self.file(span.file)?.position(span.start))
    }
}
