//! JSON values that know where they are in their file.
//!
//! A value is a slice of the file's text, opened one level at a time. Its address gives its span,
//! and its numbers stay exact.

use std::borrow::Cow;
use std::collections::BTreeMap;

use filo_ir::{Diagnostic, SourceFile, Span};
use serde::Deserialize;
use serde_json::value::RawValue;

pub(super) type Read<T> = Result<T, Box<Diagnostic>>;

#[derive(Clone, Copy)]
pub(super) struct Value<'a> {
    file: &'a SourceFile,
    raw: &'a RawValue,
}

pub(super) struct Object<'a> {
    whole: Value<'a>,
    what: &'static str,
    fields: BTreeMap<Text<'a>, &'a RawValue>,
}

/// A string, which is copied only if it holds escapes.
#[derive(Deserialize, PartialEq, Eq, PartialOrd, Ord)]
struct Text<'a>(#[serde(borrow)] Cow<'a, str>);

impl<'a> Value<'a> {
    pub fn parse(file: &'a SourceFile) -> Read<Self> {
        let raw = serde_json::from_str(file.text()).map_err(|error| syntax_error(file, &error))?;
        Ok(Self { file, raw })
    }

    pub fn text(self) -> &'a str {
        self.raw.get()
    }

    pub fn span(self) -> Span {
        let start = self.text().as_ptr().addr() - self.file.text().as_ptr().addr();
        self.file.span(start..start + self.text().len())
    }

    pub fn string(self, what: &str) -> Read<Cow<'a, str>> {
        self.open(what).map(|Text(text)| text)
    }

    pub fn object(self, what: &'static str) -> Read<Object<'a>> {
        Ok(Object { whole: self, what, fields: self.open(what)? })
    }

    pub fn list<T>(self, element: impl Fn(Self) -> Read<T>) -> Read<Vec<T>> {
        let elements: Vec<&RawValue> = self.open("a list")?;
        elements.into_iter().map(|raw| element(Self { raw, ..self })).collect()
    }

    pub fn expected(self, what: &str) -> Box<Diagnostic> {
        let found = match self.text().as_bytes() {
            [b'{', ..] => "an object".into(),
            [b'[', ..] => "a list".into(),
            _ => format!("`{}`", self.text()),
        };
        Diagnostic::error(format!("expected {what}, found {found}")).at(self.span(), "").into()
    }

    fn open<T: Deserialize<'a>>(self, what: &str) -> Read<T> {
        serde_json::from_str(self.text()).map_err(|_| self.expected(what))
    }
}

impl<'a> Object<'a> {
    /// A field, unless it is missing or `null`.
    pub fn get(&self, key: &'static str) -> Option<Value<'a>> {
        let raw = *self.fields.get(&Text(key.into()))?;
        (raw.get() != "null").then_some(Value { raw, ..self.whole })
    }

    pub fn required(&self, key: &'static str) -> Read<Value<'a>> {
        self.get(key).ok_or_else(|| {
            let start = self.whole.span();
            let error = Diagnostic::error(format!("{} needs the key \"{key}\"", self.what));
            error.at(Span { end: start.start + 1, ..start }, "missing from this object").into()
        })
    }

    pub fn optional<T>(
        &self,
        key: &'static str,
        read: impl Fn(Value<'a>) -> Read<T>,
    ) -> Read<Option<T>> {
        self.get(key).map(read).transpose()
    }

    /// A list, which is empty if it is missing.
    pub fn list<T>(
        &self,
        key: &'static str,
        element: impl Fn(Value<'a>) -> Read<T>,
    ) -> Read<Vec<T>> {
        self.get(key).map_or(Ok(Vec::new()), |list| list.list(element))
    }
}

fn syntax_error(file: &SourceFile, error: &serde_json::Error) -> Diagnostic {
    let line = file.line_starts()[error.line().saturating_sub(1)] as usize;
    let at = (line + error.column().saturating_sub(1)).min(file.text().len());
    let message = error.to_string();
    let cause = message.split_once(" at line ").map_or(&*message, |(cause, _)| cause);
    Diagnostic::error(format!("invalid JSON: {cause}")).at(file.span(at..at), "")
}
