//! YAML, and templates of it.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;

use yaml_rust2::parser::{Event, Parser, Tag};
use yaml_rust2::scanner::{Marker, TScalarStyle};

use super::template::hide_actions;
use super::values::{Builder, Shape, Values};
use super::{Dialect, Format, Reading, character_at, complaint};
use crate::syntax::Problem;
use crate::syntax::language::Masked;
use crate::text::indentation;

pub const FORMAT: Format = Format { read, read_value, dialect };

/// What the parser says of `[a: {b: 1, c: 2}]`, of `[a: [1, 2]]`, and of a document that is only `|1`.
const FALSE_ALARMS: [&str; 3] = ["while parsing a flow", "while parsing a node", "wrongly indented line"];
const TOO_SHALLOW: &str = "invalid indentation";
const TOO_DEEP: &str = "recursion limit exceeded";

fn dialect(path: &Path) -> Dialect {
    if path.iter().any(|folder| folder == "templates") { Dialect::Extended } else { Dialect::Unknown }
}

fn read(text: &str) -> Option<Reading> {
    let error = match values(text) {
        Ok(values) => return Some(Reading { values: Some(values), ..Reading::default() }),
        Err(error) if error.message.ends_with(TOO_DEEP) => return None,
        Err(error) => error,
    };
    let may_be_wrong = FALSE_ALARMS.iter().any(|alarm| error.message.contains(alarm));
    let Some(template) = hide_actions(text) else {
        return Some(Reading { stop: Some(error), may_be_wrong, ..Reading::default() });
    };
    let (values, stop) = values(&template.text).map_or_else(|stop| (None, Some(stop)), |values| (Some(values), None));
    let stop = stop.map(|stop| Problem { range: character_at(text, stop.range.start), ..stop });
    let extensions = Vec::from_iter((stop.as_ref() != Some(&error)).then_some(error));
    Some(Reading { values, stop, extensions, statements: Some(template.statements), ..Reading::default() })
}

/// The grammar is shown a template as the parser is.
pub fn mask(text: &str) -> Masked {
    let template = hide_actions(text).filter(|_| values(text).is_err());
    Masked { bytes: template.map_or_else(|| text.into(), |template| template.text.into()), ..Masked::default() }
}

fn read_value(content: &str) -> Option<Values> {
    let is_block_scalar = content.trim_start().starts_with(['|', '>']);
    let header = content.split_whitespace().next().unwrap_or_default();
    match is_block_scalar {
        // Such a header counts from a key, which is not sent.
        true if header.contains(|mark: char| mark.is_ascii_digit()) => None,
        true => values(&content.replace('\n', "\n ")).ok(),
        false => values(content).ok(),
    }
}

/// The parser's places, as bytes. They come nearly in order, so each is counted from the one before.
struct Places<'t> {
    text: &'t str,
    line_starts: Vec<usize>,
    moved: &'t BTreeSet<usize>,
    /// A line, a column and their offset.
    last: (usize, usize, usize),
}

impl<'t> Places<'t> {
    fn new(text: &'t str, moved: &'t BTreeSet<usize>) -> Self {
        let line_starts = [0].into_iter().chain(text.match_indices('\n').map(|(at, _)| at + 1)).collect();
        Self { text, line_starts, moved, last: (1, 0, 0) }
    }

    fn offset(&mut self, mark: &Marker) -> usize {
        let start = self.line_starts.get(mark.line().saturating_sub(1)).copied().unwrap_or(self.text.len());
        let (_, column, from) = if self.last.0 == mark.line() { self.last } else { (0, 0, start) };
        let wanted = mark.col().saturating_sub(self.moved.contains(&mark.line()).into());
        let offset = match wanted.checked_sub(column) {
            Some(ahead) => self.text[from..].char_indices().nth(ahead).map_or(self.text.len(), |(at, _)| from + at),
            None => self.text[..from].char_indices().nth_back(column - wanted - 1).map_or(0, |(at, _)| at),
        };
        self.last = (mark.line(), wanted, offset);
        offset
    }
}

fn values(text: &str) -> Result<Values, Problem> {
    if let Some(at) = text.find(|c: char| c < ' ' && !matches!(c, '\t' | '\n' | '\r')) {
        return Err(complaint(text, at, "a control character must be written as an escape, in double quotes"));
    }
    let starts_with_closer = |line: &str| line.trim_start_matches(' ').starts_with([']', '}']);
    match parse(text, &BTreeSet::new()) {
        // The parser wants a closing bracket deeper than its key, as few files have it and libyaml does not.
        Err(error) if error.message.ends_with(TOO_SHALLOW) && starts_with_closer(&text[error.range.start..]) => {
            let lines = text.lines().zip(1..).filter(|(line, _)| starts_with_closer(line));
            let lines: BTreeSet<usize> = lines.map(|(_, number)| number).collect();
            // The others lie in strings, which must stay as they are.
            let (_, closing) = parse(text, &lines)?;
            parse(text, &(&lines & &closing))
        }
        parsed => parsed,
    }
    .map(|(values, _)| values)
}

/// The values, and the lines on which a collection ends. The `moved` lines are read one column further right.
fn parse(text: &str, moved: &BTreeSet<usize>) -> Result<(Values, BTreeSet<usize>), Problem> {
    // The parser miscounts the line ends of a block scalar that ends the text. So a comment ends it.
    let last_line = &text[text.rfind('\n').map_or(0, |at| at + 1)..];
    let is_cut = indentation(last_line) != last_line;
    let (kept, ending) = if is_cut { (text, "\n#") } else { (&text[..text.len() - last_line.len()], "#") };
    let lines = kept.split_inclusive('\n').zip(1..);
    let shown = lines.flat_map(|(line, number)| moved.get(&number).map(|_| ' ').into_iter().chain(line.chars()));
    let mut parser = Parser::new(shown.chain(ending.chars()));
    let (mut places, mut builder, mut closing) = (Places::new(text, moved), Builder::new(), BTreeSet::new());
    let (mut anchors, mut document) = (HashMap::new(), None);
    loop {
        let (event, mark) =
            parser.next_token().map_err(|error| match (places.offset(error.marker()), error.info()) {
                (at, info) if info.ends_with("unknown anchor") => unknown_alias(text, at),
                (at, info) => complaint(text, at.min(text.trim_end().len()), info),
            })?;
        let at = places.offset(&mark);
        if let Event::Scalar(_, _, id, _) | Event::SequenceStart(id, _) | Event::MappingStart(id, _) = event {
            anchors.insert(id, builder.next_node());
        }
        let start = document.take().map_or(at, |start| at.min(start));
        match event {
            Event::StreamEnd => return Ok((builder.finish(), closing)),
            Event::DocumentStart => (anchors, document) = (HashMap::new(), Some(at)),
            Event::Alias(id) => {
                builder.alias(alias_at(text, at), *anchors.get(&id).ok_or_else(|| unknown_alias(text, at))?, start);
            }
            Event::Scalar(value, TScalarStyle::Plain, _, tag) => builder.scalar(Shape::Plain, value, &name(tag), start),
            Event::Scalar(mut value, style, _, tag) => {
                // A last line without a line end gives the value none, by the standard and by libyaml.
                let is_block = matches!(style, TScalarStyle::Literal | TScalarStyle::Folded);
                if is_block && is_cut && value.ends_with('\n') && ends_text(text, at) {
                    value.pop();
                }
                builder.scalar(Shape::Text, value, &name(tag), start);
            }
            Event::SequenceStart(_, tag) => builder.open(Shape::Items, &name(tag), start),
            Event::MappingStart(_, tag) => builder.open(Shape::Keys, &name(tag), start),
            Event::SequenceEnd | Event::MappingEnd => {
                closing.insert(mark.line());
                builder.close();
            }
            Event::Nothing | Event::StreamStart | Event::DocumentEnd => {}
        }
    }
}

/// Whether the block scalar whose first line has its text at `at` goes on to the end.
fn ends_text(text: &str, at: usize) -> bool {
    let start = text[..at].rfind('\n').map_or(0, |end| end + 1);
    text[start..].lines().all(|line| indentation(line).len() >= at - start || line.trim().is_empty())
}

fn name(tag: Option<Tag>) -> String {
    tag.map(|tag| tag.handle + &tag.suffix).unwrap_or_default()
}

fn alias_at(text: &str, at: usize) -> &str {
    text[at..].split(|mark: char| mark.is_whitespace() || ",[]{}".contains(mark)).next().unwrap_or_default()
}

fn unknown_alias(text: &str, at: usize) -> Problem {
    let alias = alias_at(text, at);
    Problem { range: at..at + alias.len(), message: format!("the alias `{alias}` has no anchor before it") }
}
