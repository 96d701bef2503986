//! Differences between two texts.

use anstream::adapter::strip_str;
use clap::builder::styling::{AnsiColor, Style};
use similar::TextDiff;

/// A unified diff with no file header. It is empty if the texts are equal.
pub(crate) fn unified(old: &str, new: &str, colour: bool) -> String {
    let plain = TextDiff::from_lines(old, new).unified_diff().to_string();
    if !colour {
        return plain;
    }
    let lines = plain.lines().map(|line| {
        let style = match line.bytes().next() {
            Some(b'+') => AnsiColor::Green.on_default(),
            Some(b'-') => AnsiColor::Red.on_default(),
            Some(b'@') => AnsiColor::Cyan.on_default(),
            _ => Style::new(),
        };
        format!("{style}{}{style:#}\n", strip_str(line))
    });
    lines.collect()
}
