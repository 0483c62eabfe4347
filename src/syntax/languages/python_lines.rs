//! Python's logical lines, found without a grammar.

use std::ops::Range;

use crate::text::indentation;

/// A statement's line with those that continue it.
pub struct Line<'a> {
    pub indent: &'a str,
    /// From its first byte of code to its last.
    pub code: Range<usize>,
    /// Where a line ends inside brackets: all between the code before and the code after. Empty if one stays open.
    pub breaks: Vec<Range<usize>>,
}

pub fn lines(text: &str) -> impl Iterator<Item = Line<'_>> {
    let mut at = 0;
    std::iter::from_fn(move || {
        while at < text.len() {
            let indent = indentation(&text[at..]);
            let start = at + indent.len();
            let mut line = Line { indent, code: start..start, breaks: Vec::new() };
            at = read(text.as_bytes(), &mut line);
            if !line.code.is_empty() {
                return Some(line);
            }
        }
        None
    })
}

/// Completes `line`, and gives the start of the next.
fn read(text: &[u8], line: &mut Line) -> usize {
    let (mut at, mut depth, mut is_broken) = (line.code.start, 0_usize, false);
    while let Some(&byte) = text.get(at) {
        let rest = &text[at + 1..];
        match byte {
            b'\n' if depth == 0 || starts_definition(rest) => break,
            b'\n' => is_broken = true,
            b'#' => at += memchr::memchr(b'\n', rest).unwrap_or(rest.len()),
            b'\\' if rest.starts_with(b"\n") => at += 1,
            b'\\' if rest.starts_with(b"\r\n") => at += 2,
            b' ' | b'\t' | b'\r' | 0x0C => {}
            _ => {
                line.breaks.extend(std::mem::take(&mut is_broken).then_some(line.code.end..at));
                match byte {
                    b'(' | b'[' | b'{' => depth += 1,
                    b')' | b']' | b'}' => depth = depth.saturating_sub(1),
                    b'"' | b'\'' => at = string_end(text, at) - 1,
                    _ => {}
                }
                line.code.end = at + 1;
            }
        }
        at += 1;
    }
    if depth > 0 {
        line.breaks.clear();
    }
    at + 1
}

/// A bracket that was never closed must not hide the definitions below it.
fn starts_definition(line: &[u8]) -> bool {
    let code = &line[line.iter().take_while(|byte| matches!(byte, b' ' | b'\t')).count()..];
    code.starts_with(b"def ") || code.starts_with(b"class ")
}

/// Where the reader of a string is. A field of an f-string can hold any code, and so other strings.
#[derive(Clone, Copy)]
enum Inside<'a> {
    Text { quotes: &'a [u8], has_fields: bool },
    Field { depth: usize },
    Format,
}

fn opened(text: &[u8], at: usize) -> (Inside<'_>, usize) {
    let quotes = &text[at..at + if text[at..].starts_with(&[text[at]; 3]) { 3 } else { 1 }];
    let letters = text[..at].iter().rev().take(3).take_while(|byte| byte.is_ascii_alphanumeric()).count();
    let prefix = &text[at - letters..at];
    let has_fields = ["f", "t", "rf", "fr", "rt", "tr"].iter().any(|own| prefix.eq_ignore_ascii_case(own.as_bytes()));
    (Inside::Text { quotes, has_fields }, quotes.len())
}

/// The end of the string whose quote stands at `at`. One that is not closed ends with its line.
pub fn string_end(text: &[u8], mut at: usize) -> usize {
    let (mut inside, length) = opened(text, at);
    let mut around = Vec::new();
    at += length;
    while at < text.len() {
        let (rest, mut entered, mut is_left) = (&text[at..], None, false);
        at += match (&mut inside, rest) {
            (Inside::Text { quotes, .. }, _) if rest[0] == quotes[0] && rest.starts_with(quotes) => {
                is_left = true;
                quotes.len()
            }
            (Inside::Text { quotes: [_], .. }, [b'\n', ..]) => return at,
            (Inside::Text { .. }, [b'\\', b'\r', b'\n', ..]) => 3,
            (Inside::Text { .. }, [b'\\', b'{', ..]) => 1,
            (Inside::Text { .. }, [b'\\', _, ..] | [b'{', b'{', ..]) => 2,
            (Inside::Text { has_fields: true, .. } | Inside::Format, [b'{', ..]) => {
                entered = Some(Inside::Field { depth: 0 });
                1
            }
            (Inside::Text { quotes, .. }, [_, later @ ..]) => {
                let is_plain = |byte: &&u8| !matches!(byte, b'\\' | b'\n' | b'{') && **byte != quotes[0];
                1 + later.iter().take_while(is_plain).count()
            }
            (_, [b'\n', line @ ..]) if starts_definition(line) => return at,
            (Inside::Field { .. }, [b'"' | b'\'', ..]) => {
                let (string, length) = opened(text, at);
                entered = Some(string);
                length
            }
            (Inside::Field { .. }, [b'#', ..]) => memchr::memchr(b'\n', rest).unwrap_or(rest.len()),
            (inside, _) => {
                match (&mut *inside, rest[0]) {
                    (Inside::Field { depth: 0 } | Inside::Format, b'}') => is_left = true,
                    (Inside::Field { depth: 0 }, b':') => *inside = Inside::Format,
                    (Inside::Field { depth }, b'(' | b'[' | b'{') => *depth += 1,
                    (Inside::Field { depth }, b')' | b']' | b'}') => *depth = depth.saturating_sub(1),
                    _ => {}
                }
                1
            }
        };
        around.extend(entered.map(|inner| std::mem::replace(&mut inside, inner)));
        if is_left {
            let Some(outer) = around.pop() else { break };
            inside = outer;
        }
    }
    at
}
