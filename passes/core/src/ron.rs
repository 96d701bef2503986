//! RON values that remember where they were written, so that any mistake points at its line.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use ::ron::error::{Error, SpannedError};
use ::ron::value::RawValue;
use filo_ir::rules::Excerpt;
use filo_ir::{Diagnostic, SourceFile, SourceMap, Span};
use serde::de::{Deserialize, Deserializer, MapAccess, Visitor};

/// One value in a RON file, not yet interpreted.
#[derive(Clone, Copy, Debug)]
pub struct Ron<'a> {
    /// The file that it is in.
    pub file: &'a SourceFile,
    text: &'a str,
}

/// A value such as `Name(field: value, …)`.
pub struct Record<'a> {
    whole: Ron<'a>,
    /// The fields in the order written, each with its name.
    fields: Vec<(&'a str, Ron<'a>)>,
}

impl<'a> Ron<'a> {
    /// The value that a whole file holds.
    pub fn of_file(file: &'a SourceFile) -> Result<Self, Diagnostic> {
        let whole = Self { file, text: file.text() };
        whole.parse().map(|raw| whole.part(raw))
    }

    fn part(self, raw: &'a RawValue) -> Self {
        Self { text: raw.trim().get_ron(), ..self }
    }

    fn range_of(self, part: &str) -> Range<usize> {
        let start = part.as_ptr().addr() - self.file.text().as_ptr().addr();
        start..start + part.len()
    }

    /// Its text.
    pub fn text(self) -> &'a str {
        self.text
    }

    /// Where it is.
    pub fn span(self) -> Span {
        self.file.span(self.range_of(self.text))
    }

    /// An error at this value.
    pub fn error(self, message: impl Into<String>) -> Diagnostic {
        Diagnostic::error(message).at(self.span(), "")
    }

    /// Reads it with serde. `Some(…)` may be left out.
    pub fn parse<T: Deserialize<'a>>(self) -> Result<T, Diagnostic> {
        let options = ::ron::Options::default()
            .with_default_extension(::ron::extensions::Extensions::IMPLICIT_SOME);
        options.from_str(self.text).map_err(|error| self.explain(&error))
    }

    /// Where the text of a string is. One with escapes is put in a file of its own, in `spare`.
    pub(crate) fn contents<'b>(
        self,
        spare: &'b mut Option<Arc<SourceFile>>,
        sources: &SourceMap,
    ) -> Result<Excerpt<'b>, Diagnostic>
    where
        'a: 'b,
    {
        let value: String = self.parse()?;
        let written = self.text.split_once('"').and_then(|(_, rest)| rest.get(..value.len()));
        Ok(match written.filter(|written| *written == value) {
            Some(written) => (self.file, self.range_of(written)),
            None => {
                let at = self.file.position(self.span().start);
                let whole = 0..value.len();
                (spare.insert(sources.add(format!("<the string at {at}>"), value)), whole)
            }
        })
    }

    /// The elements of a list.
    pub fn list(self) -> Result<Vec<Self>, Diagnostic> {
        Ok(self.parse::<Vec<&RawValue>>()?.into_iter().map(|raw| self.part(raw)).collect())
    }

    /// The one value in `(…)`.
    pub fn inner(self) -> Result<Self, Diagnostic> {
        self.parse().map(|(raw,)| self.part(raw))
    }

    /// The name before the brackets, which may be empty, and what follows it.
    pub fn split_name(self) -> (Self, Self) {
        let length =
            self.text.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(self.text.len());
        let (name, rest) = self.text.split_at(length);
        (Self { text: name, ..self }, Self { text: rest, ..self })
    }

    /// Checks that the value is named `name`, if it is named at all, and returns what follows.
    pub fn named(self, name: &str) -> Result<Self, Diagnostic> {
        match self.split_name() {
            (found, rest) if found.text.is_empty() || found.text == name => Ok(rest),
            (found, _) => Err(found.error(format!("expected `{name}(…)`, found `{}`", found.text))),
        }
    }

    /// Reads `(field: value, …)`. `what` and `known` are for refusing an unknown field.
    pub fn record(self, what: &str, known: &[&str]) -> Result<Record<'a>, Diagnostic> {
        if !self.text.trim_start().starts_with(['(', '/']) {
            return Err(self.error(format!("expected `({what}: value, …)`")));
        }
        let RawFields(raw) = self.parse()?;
        let mut fields: Vec<(&str, Self)> = Vec::new();
        for (name, value) in raw {
            // Serde does not say where a name was, but it is the last thing before its value.
            let before = &self.file.text()[..self.range_of(value.get_ron()).start];
            let key = before
                .rfind(&name)
                .map_or(self, |at| Self { text: &before[at..at + name.len()], ..self });
            let name = key.text;
            if !known.contains(&name) {
                let error = key.error(format!("unknown {what} `{name}`")).suggest(name, known);
                return Err(error.note(choices(known)));
            }
            if fields.iter().any(|(earlier, _)| *earlier == name) {
                return Err(key.error(format!("the {what} `{name}` is given twice")));
            }
            fields.push((name, self.part(value)));
        }
        Ok(Record { whole: self, fields })
    }

    fn explain(self, SpannedError { code, span }: &SpannedError) -> Diagnostic {
        let offset = |position: ::ron::error::Position| {
            let line: usize = self
                .text
                .split_inclusive('\n')
                .take(position.line.saturating_sub(1))
                .map(str::len)
                .sum();
            let column: usize = self.text[line..]
                .chars()
                .take(position.col.saturating_sub(1))
                .map(char::len_utf8)
                .sum();
            self.range_of(self.text).start + line + column
        };
        let (start, end) = (offset(span.start), offset(span.end));
        let mut message = match code {
            Error::ExceededRecursionLimit => "values nest too deeply here".to_owned(),
            _ => code.to_string(),
        };
        message[..1].make_ascii_lowercase();
        let error = Diagnostic::error(message).at(self.file.span(start.min(end)..end), "");
        match code {
            Error::NoSuchEnumVariant { expected, found, .. }
            | Error::NoSuchStructField { expected, found, .. } => error.suggest(found, *expected),
            _ => error,
        }
    }
}

/// A note that lists what would have been accepted.
pub(crate) fn choices<T: AsRef<str>>(known: &[T]) -> String {
    let names: Vec<_> = known.iter().map(|name| format!("`{}`", name.as_ref())).collect();
    if names.is_empty() {
        "there are none".to_owned()
    } else {
        format!("the choices are {}", names.join(", "))
    }
}

impl<'a> Record<'a> {
    /// The field with this name, if it was written.
    pub fn get(&self, name: &str) -> Option<Ron<'a>> {
        self.fields.iter().find(|(known, _)| *known == name).map(|(_, value)| *value)
    }

    /// The field with this name, which must have been written.
    pub fn require(&self, name: &str) -> Result<Ron<'a>, Diagnostic> {
        self.get(name).ok_or_else(|| self.whole.error(format!("the field `{name}` is missing")))
    }

    /// The elements of a list field, or none if it was left out.
    pub fn list(&self, name: &str) -> Result<Vec<Ron<'a>>, Diagnostic> {
        self.get(name).map_or(Ok(Vec::new()), Ron::list)
    }
}

/// The fields of a struct whose names are not known to serde.
struct RawFields<'a>(Vec<(String, &'a RawValue)>);

impl<'de> Deserialize<'de> for RawFields<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_struct("", &[], RawFields(Vec::new()))
    }
}

impl<'de> Visitor<'de> for RawFields<'de> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("`(name: value, …)`")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some(field) = map.next_entry()? {
            self.0.push(field);
        }
        Ok(self)
    }
}
