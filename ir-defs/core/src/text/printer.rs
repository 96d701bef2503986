//! Writing text: words, quoting and line breaking.

use std::fmt::{Display, Write};

use super::is_plain;
use crate::deep;

const WIDTH: usize = 100;

/// Indentation stops growing here, or a deep tree's text would be quadratic in its depth.
const MAX_INDENT: usize = 60;

/// Where an [`Atom`](crate::Atom) writes its text form.
#[derive(Default)]
pub struct Printer {
    text: String,
    indent: usize,
    line_start: usize,
    /// While a group is being tried on one line: the length at which the attempt has failed.
    limit: Option<usize>,
}

impl Printer {
    pub(crate) fn appending(text: String) -> Self {
        Self { line_start: text.len(), text, ..Self::default() }
    }

    pub(crate) fn finish(self) -> String {
        self.text
    }

    pub(crate) fn written(&self) -> &str {
        &self.text
    }

    /// Writes a keyword or punctuation as it is.
    #[inline]
    pub fn text(&mut self, text: &str) {
        self.text.push_str(text);
    }

    /// Writes a number, or anything else whose `Display` is one word.
    pub fn display(&mut self, value: impl Display) {
        write!(self.text, "{value}").expect("writing to a string succeeds");
    }

    /// Writes any text for [`Parser::name`](crate::Parser::name), in quotes if it needs them.
    pub fn name(&mut self, name: &str) {
        if is_plain(name) { self.text(name) } else { self.quoted(name, '"') }
    }

    /// Writes any text for [`Parser::quoted`](crate::Parser::quoted).
    pub fn quoted(&mut self, text: &str, quote: char) {
        self.text.push(quote);
        for c in text.chars() {
            match c {
                '\n' | '\r' | '\t' | '\\' => self.display(c.escape_default()),
                c if c == quote => self.display(c.escape_default()),
                c if c.is_control() => self.display(c.escape_unicode()),
                c => self.text.push(c),
            }
        }
        self.text.push(quote);
    }

    /// Writes `count` parts between brackets: on one line if they fit, and otherwise the first
    /// `hanging` on this line and each of the rest on its own.
    pub fn group(
        &mut self,
        brackets: [&str; 2],
        hanging: usize,
        count: usize,
        mut part: impl FnMut(&mut Self, usize),
    ) {
        if self.limit.is_some() {
            return self.parts(brackets, count, count, &mut part);
        }
        let start = self.text.len();
        self.limit = Some(self.line_start + WIDTH);
        self.parts(brackets, count, count, &mut part);
        let failed = self.has_overflowed();
        self.limit = None;
        if failed {
            self.text.truncate(start);
            self.parts(brackets, hanging, count, &mut part);
        }
    }

    fn parts(
        &mut self,
        [open, close]: [&str; 2],
        hanging: usize,
        count: usize,
        part: &mut dyn FnMut(&mut Self, usize),
    ) {
        self.text(open);
        for index in 0..count {
            if self.has_overflowed() {
                return;
            }
            if index >= hanging {
                self.on_new_line(2, |out| deep(|| part(out, index)));
            } else {
                self.text(if index == 0 { "" } else { " " });
                deep(|| part(self, index));
            }
        }
        self.text(close);
    }

    pub(crate) fn has_overflowed(&self) -> bool {
        self.limit.is_some_and(|limit| self.text.len() > limit)
    }

    /// Starts a line that is indented by `extra` more than the current part.
    pub(crate) fn new_line(&mut self, extra: usize) {
        if self.limit.is_some() {
            self.limit = Some(0);
            return;
        }
        self.text.push('\n');
        self.line_start = self.text.len();
        self.text.extend(std::iter::repeat_n(' ', (self.indent + extra).min(MAX_INDENT)));
    }

    pub(crate) fn on_new_line(&mut self, extra: usize, write: impl FnOnce(&mut Self)) {
        self.new_line(extra);
        self.indent += extra;
        write(self);
        self.indent -= extra;
    }
}
