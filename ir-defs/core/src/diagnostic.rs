//! Errors and warnings as values, and their rendering.

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};

use crate::{SourceFile, SourceMap, Span};

/// How bad a [`Diagnostic`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    /// The input is refused.
    Error,
    /// The input is accepted, but looks wrong.
    Warning,
}

/// A message about the user's input: a short title, the places, and what to do.
///
/// ```
/// # use filo_ir::{Diagnostic, SourceMap};
/// let sources = SourceMap::default();
/// let file = sources.add("a.txt", "let x = lenght;");
/// let error = Diagnostic::error("unknown name `lenght`")
///     .at(file.span(8..14), "not declared")
///     .suggest("lenght", ["length", "width"]);
/// assert!(error.render(&sources).contains("did you mean `length`?"));
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    /// Error or warning.
    pub severity: Severity,
    /// A stable code, such as `E0201`.
    pub code: Option<&'static str>,
    /// The title.
    pub message: String,
    /// Underlined places with their labels. The first is the primary one.
    pub labels: Vec<(Span, String)>,
    /// Reasons, shown below the source.
    pub notes: Vec<String>,
    /// Repairs, shown last.
    pub helps: Vec<String>,
}

impl Diagnostic {
    /// An error with this title.
    pub fn error(message: impl Into<String>) -> Self {
        Self {
            severity: Severity::Error,
            code: None,
            message: message.into(),
            labels: Vec::new(),
            notes: Vec::new(),
            helps: Vec::new(),
        }
    }

    /// A warning with this title.
    pub fn warning(message: impl Into<String>) -> Self {
        Self { severity: Severity::Warning, ..Self::error(message) }
    }

    /// Sets the stable code.
    pub fn code(self, code: &'static str) -> Self {
        Self { code: Some(code), ..self }
    }

    /// Underlines a place. The label may be empty.
    pub fn at(mut self, span: Span, label: impl Into<String>) -> Self {
        if !span.is_none() {
            self.labels.push((span, label.into()));
        }
        self
    }

    /// Adds a reason.
    pub fn note(mut self, note: impl Into<String>) -> Self {
        self.notes.push(note.into());
        self
    }

    /// Adds a repair.
    pub fn help(mut self, help: impl Into<String>) -> Self {
        self.helps.push(help.into());
        self
    }

    /// Offers the candidate nearest to a misspelt word, if one is near.
    pub fn suggest<T: AsRef<str>>(
        self,
        word: &str,
        candidates: impl IntoIterator<Item = T>,
    ) -> Self {
        match nearest(word, candidates) {
            Some(near) => self.help(format!("did you mean `{}`?", near.as_ref())),
            None => self,
        }
    }

    /// Whether the input is refused.
    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }

    /// The primary place.
    pub fn span(&self) -> Span {
        self.labels.first().map_or(Span::NONE, |label| label.0)
    }

    /// The message with its source lines, as plain text.
    pub fn render(&self, sources: &SourceMap) -> String {
        self.render_with(&Renderer::plain(), sources)
    }

    /// The message with its source lines, in ANSI colours.
    pub fn render_in_colour(&self, sources: &SourceMap) -> String {
        self.render_with(&Renderer::styled(), sources)
    }

    fn render_with(&self, renderer: &Renderer, sources: &SourceMap) -> String {
        let level = if self.is_error() { Level::ERROR } else { Level::WARNING };
        let mut title = level.primary_title(&self.message);
        if let Some(code) = self.code {
            title = title.id(code);
        }
        let mut files = Vec::<std::sync::Arc<SourceFile>>::new();
        for (span, _) in &self.labels {
            if files.iter().all(|file| file.id() != span.file) {
                files.extend(sources.file(span.file));
            }
        }
        let group =
            files.iter().fold(Group::with_title(title), |group, file| self.excerpt(group, file));
        let notes = self.notes.iter().map(|note| Level::NOTE.message(note));
        let helps = self.helps.iter().map(|help| Level::HELP.message(help));
        renderer.render(&[group.elements(notes.chain(helps))])
    }

    /// Hands the renderer only the lines that matter, as it reads all that it is given.
    fn excerpt<'a>(&'a self, group: Group<'a>, file: &'a SourceFile) -> Group<'a> {
        let labels =
            || self.labels.iter().enumerate().filter(|(_, label)| label.0.file == file.id());
        let first = file.position(labels().map(|(_, label)| label.0.start).min().unwrap_or(0));
        let last = file.position(labels().map(|(_, label)| label.0.end).max().unwrap_or(0));
        let (text, starts) = (file.text(), file.line_starts());
        if text.is_empty() {
            let origin = Origin::path(first.path).line(first.line as usize);
            return group.element(origin.char_column(first.column as usize));
        }
        let from = starts[first.line as usize - 1] as usize;
        let to = starts.get(last.line as usize).map_or(text.len(), |&start| start as usize);
        let annotations = labels().map(|(index, (span, label))| {
            let kind = if index == 0 { AnnotationKind::Primary } else { AnnotationKind::Context };
            let start = text.floor_char_boundary(span.start as usize);
            let end = text.ceil_char_boundary(span.end as usize);
            kind.span(start - from..end - from).label((!label.is_empty()).then_some(label.as_str()))
        });
        let snippet = Snippet::source(&text[from..to]).line_start(first.line as usize);
        group.element(snippet.path(first.path).annotations(annotations))
    }
}

impl From<Diagnostic> for Vec<Diagnostic> {
    fn from(diagnostic: Diagnostic) -> Self {
        vec![diagnostic]
    }
}

/// The candidate that `word` is most likely a misspelling of.
pub fn nearest<T: AsRef<str>>(word: &str, candidates: impl IntoIterator<Item = T>) -> Option<T> {
    let word = word.to_lowercase();
    let allowed = (word.chars().count() / 3).max(1) + usize::from(word.len() > 3);
    let scored = candidates.into_iter().filter_map(|candidate| {
        let text = candidate.as_ref().to_lowercase();
        if text.len().abs_diff(word.len()) > 16 {
            return None;
        }
        let distance = strsim::osa_distance(&word, &text);
        let is_part = |part: &str, whole: &str| {
            part.len() > 2
                && (whole.starts_with(part) || whole.split(['-', '_']).any(|piece| piece == part))
        };
        let part = is_part(&word, &text) || is_part(&text, &word);
        (distance <= allowed || part).then_some((distance, candidate))
    });
    scored.min_by_key(|(distance, _)| *distance).map(|(_, candidate)| candidate)
}
