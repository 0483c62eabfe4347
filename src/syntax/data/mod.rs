//! Data files as their real parsers read them. A grammar says where things stand; these say what they mean.

mod block_scalars;
mod difference;
mod intent;
pub(super) mod json;
pub(super) mod recovery;
mod template;
pub(super) mod toml;
mod values;
pub(super) mod yaml;

use std::ops::Range;
use std::path::Path;

pub use block_scalars::{BlockScalar, Chomping};
pub use intent::{Intent, Surprise};

use super::{Parsed, Problem};
use crate::text::returns_as_feeds;
use values::Values;

pub(super) struct Format {
    /// None for a text that is nested too deeply for the parser.
    pub read: fn(&str) -> Option<Reading>,
    /// A file whose one value is what the content says.
    pub read_value: fn(&str) -> Option<Values>,
    pub dialect: fn(&Path) -> Dialect,
}

/// Whether the programs that read a file take extensions of its format.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Dialect {
    Strict,
    Extended,
    /// Strict, unless the file has shown otherwise.
    Unknown,
}

#[derive(Default)]
pub(super) struct Reading {
    /// None where there are errors.
    pub values: Option<Values>,
    /// The error at which the parser gave up. It may hide others.
    pub stop: Option<Problem>,
    /// Whether the parser is known to give up so on valid text too. The grammar must then agree.
    pub may_be_wrong: bool,
    /// Errors that hide no others.
    pub errors: Vec<Problem>,
    /// What only some programs take: comments and trailing commas in JSON, a template's actions in YAML.
    pub extensions: Vec<Problem>,
    /// For a template, how many of its actions stand on lines of their own.
    pub statements: Option<usize>,
}

impl Parsed {
    pub(super) fn reading(&self) -> Option<Reading> {
        let read = self.language().hooks.format.as_ref()?.read;
        let is_fed = self.language().has_stray_returns(self.text());
        let reading = if is_fed { read(&returns_as_feeds(self.text())) } else { read(self.text()) };
        reading.filter(|reading| !reading.may_be_wrong || self.has_error())
    }

    /// A value in this file's format, written on one line. None where that would lose an anchor.
    pub fn on_one_line(&self, content: &str) -> Option<String> {
        let value = (self.language().hooks.format.as_ref()?.read_value)(content)?;
        let line = value.on_one_line();
        (line.matches('&').count() == content.matches('&').count()).then_some(line)
    }

    /// Whether this is valid data that the grammar refuses, so that the outline is not to be trusted.
    pub fn is_beyond_grammar(&self) -> bool {
        self.has_error() && self.reading().is_some_and(|reading| reading.values.is_some())
    }
}

/// A parser's complaint about what stands at `start`.
fn complaint(text: &str, start: usize, message: impl std::fmt::Display) -> Problem {
    Problem { range: character_at(text, start), message: format!("syntax error: {message}") }
}

fn character_at(text: &str, offset: usize) -> Range<usize> {
    let start = text.floor_char_boundary(offset);
    start..text.ceil_char_boundary(start + 1)
}
