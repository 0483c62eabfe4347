//! TOML, up to version 1.1.

use std::ops::Range;

use toml::Spanned;
use toml::de::{DeTable, DeValue};
use toml_parser::lexer::TokenKind;
use toml_parser::parser::{Event, EventKind, RecursionGuard, parse_document};

use super::values::{Builder, Shape, Values};
use super::{Dialect, Format, Reading, complaint};
use crate::syntax::language::Masked;
use crate::syntax::nodes::children;
use crate::syntax::{Parsed, Problem};
use crate::text::with_line_feeds;

pub const FORMAT: Format = Format {
    read: |text| Some(read(text)),
    read_value: |content| values(&DeValue::parse(content.trim()).ok()?).ok(),
    dialect: |_| Dialect::Strict,
};

const DUPLICATE: &str = "duplicate key";
/// That of the `toml` crate.
const DEEPEST: u32 = 80;

fn read(text: &str) -> Reading {
    const QUOTED: usize = 40;
    let (table, errors) = DeTable::parse_recoverable(text);
    let problem = |error: &toml::de::Error| {
        let range = error.span().unwrap_or_default();
        let code = text.get(range.clone()).and_then(|code| code.lines().next()).unwrap_or_default().trim();
        let code = &code[..code.floor_char_boundary(QUOTED)];
        match error.message() {
            DUPLICATE => Problem { range, message: format!("duplicate key `{code}`") },
            message if code.is_empty() => complaint(text, range.start, message),
            message => Problem { range, message: format!("syntax error at `{code}`: {message}") },
        }
    };
    // Any error but a duplicate can throw the parser off, so that those after it mean nothing.
    let (errors, others): (Vec<_>, Vec<_>) = errors.iter().partition(|error| error.message() == DUPLICATE);
    let values = values(&Spanned::new(0..0, DeValue::Table(table.into_inner())));
    let malformed = values.as_ref().err().map(|&start| complaint(text, start, "invalid integer"));
    let stop = others.into_iter().map(problem).min_by_key(|problem| problem.range.start).or(malformed);
    let values = values.ok().filter(|_| errors.is_empty() && stop.is_none());
    Reading { values, stop, errors: errors.into_iter().map(problem).collect(), ..Reading::default() }
}

/// Fails with the start of an integer such as `0x`, which the parser leaves to its caller.
fn values(root: &Spanned<DeValue>) -> Result<Values, usize> {
    enum Task<'a> {
        Key(&'a str, usize),
        Value(&'a Spanned<DeValue<'a>>),
        Close,
    }
    let (mut builder, mut tasks) = (Builder::new(), vec![Task::Value(root)]);
    while let Some(task) = tasks.pop() {
        let value = match task {
            Task::Value(value) => value,
            Task::Key(name, start) => {
                builder.scalar(Shape::Text, name, "", start);
                continue;
            }
            Task::Close => {
                builder.close();
                continue;
            }
        };
        let start = value.span().start;
        match value.get_ref() {
            DeValue::String(text) => builder.scalar(Shape::Text, with_line_feeds(text), "", start),
            DeValue::Integer(number) => {
                let number = i128::from_str_radix(number.as_str(), number.radix()).or(Err(start))?;
                builder.scalar(Shape::Plain, number.to_string(), "", start);
            }
            DeValue::Float(number) => builder.scalar(Shape::Plain, number.as_str(), "", start),
            DeValue::Boolean(truth) => builder.scalar(Shape::Plain, truth.to_string(), "", start),
            DeValue::Datetime(time) => builder.scalar(Shape::Plain, time.to_string(), "", start),
            DeValue::Array(items) => {
                builder.open(Shape::Items, "", start);
                tasks.extend([Task::Close].into_iter().chain(items.iter().rev().map(Task::Value)));
            }
            DeValue::Table(table) => {
                builder.open(Shape::Keys, "", start);
                tasks.push(Task::Close);
                for (key, value) in table.iter().rev() {
                    tasks.extend([Task::Value(value), Task::Key(key.get_ref(), key.span().start)]);
                }
            }
        }
    }
    Ok(builder.finish())
}

/// What a key stands for, whichever quotes and escapes it has.
pub fn key_name(written: &str) -> String {
    let value = written.starts_with(['"', '\'']).then(|| DeValue::parse(written).ok()).flatten();
    value.as_ref().and_then(|value| value.get_ref().as_str()).unwrap_or(written).to_owned()
}

/// The grammar knows TOML 1.0: no line ends, comments or trailing comma in braces, no `\e` or `\x`, no time without
/// seconds. Nor does it take blanks after a backslash that ends a line.
pub fn mask(text: &str) -> Masked {
    let tokens = toml_parser::Source::new(text).lex().into_vec();
    let mut bytes = text.as_bytes().to_vec();
    for string in
        tokens.iter().filter(|token| matches!(token.kind(), TokenKind::BasicString | TokenKind::MlBasicString))
    {
        let mut is_escaped = false;
        for byte in &mut bytes[string.span().start()..string.span().end()] {
            if is_escaped && matches!(*byte, b'e' | b'x' | b' ' | b'\t') {
                *byte = b'n';
            }
            is_escaped = !is_escaped && *byte == b'\\';
        }
    }
    let (mut open, mut comma) = (Vec::new(), None);
    let mut blank = |event: Event| {
        let (kind, range) = (event.kind(), event.span().start()..event.span().end());
        match kind {
            EventKind::InlineTableOpen | EventKind::ArrayOpen => open.push(kind),
            EventKind::InlineTableClose | EventKind::ArrayClose => drop(open.pop()),
            EventKind::Newline | EventKind::Comment if open.last() == Some(&EventKind::InlineTableOpen) => {
                bytes[range.clone()].fill(b' ');
            }
            EventKind::Scalar if event.encoding().is_none() && text[range.clone()].contains(':') => {
                bytes[range.clone()].fill(b'1');
            }
            _ => {}
        }
        if let Some(comma) = comma.filter(|_| kind == EventKind::InlineTableClose) {
            bytes[comma] = b' ';
        }
        if !matches!(kind, EventKind::Whitespace | EventKind::Newline | EventKind::Comment) {
            comma = (kind == EventKind::ValueSep && !range.is_empty()).then_some(range.start);
        }
    };
    parse_document(&tokens, &mut RecursionGuard::new(&mut blank, DEEPEST), &mut ());
    Masked { bytes, ..Masked::default() }
}

impl Parsed {
    /// The mask hides such a comment from the grammar.
    pub(in crate::syntax) fn comment_in_inline_table(&self, offset: usize) -> Option<Range<usize>> {
        let around = self.language().conventions.tables.then(|| self.nodes_around(offset..offset + 1).last())??;
        let parts = children(Some(around).filter(|node| self.language().nodes.mappings.has(*node))?);
        let gap = parts.map(|part| part.end_byte()).take_while(|&end| end <= offset).last()?;
        let from = gap.max(self.source().line_start(self.text().floor_char_boundary(offset)));
        let start = from + memchr::memchr(b'#', self.text().as_bytes().get(from..=offset)?)?;
        Some(start..self.source().text_before(self.source().line_end(start)))
    }
}
