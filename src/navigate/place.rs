//! From a caller's way of pointing at code to one identifier.

use std::ops::Range;

use serde_json::{Value, json};

use super::found::Site;
use crate::error::{Error, tree_of};
use crate::files::{Doubt, WorkspacePath};
use crate::index::snippet;
use crate::ops::File;
use crate::syntax::Symbol;
use crate::text::Position;

/// All numbers count from 1.
pub enum Locator<'a> {
    Target(&'a str),
    Needle { text: &'a str, occurrence: Option<usize>, line: Option<usize> },
    Line { line: usize, character: Option<usize> },
}

/// Some bytes of a file in the workspace, usually an identifier.
#[derive(Clone)]
pub struct Spot {
    pub path: WorkspacePath,
    pub file: File,
    pub range: Range<usize>,
}

impl Spot {
    pub fn name(&self) -> &str {
        &self.file.source().text()[self.range.clone()]
    }

    /// The file's identifiers with this spelling.
    pub fn all_named(path: &WorkspacePath, file: &File, name: &str) -> Vec<Self> {
        let identifiers = file.parsed().into_iter().flat_map(|parsed| parsed.identifiers());
        let named = identifiers.filter(|range| file.source().text()[range.clone()] == *name);
        named.map(|range| Self { path: path.clone(), file: file.clone(), range }).collect()
    }

    /// Its line, or of a very long one the part around it.
    pub fn excerpt(&self) -> &str {
        snippet(self.file.source(), self.range.start).trim()
    }

    pub fn file_and_line(&self) -> String {
        format!("{}:{}", self.path, self.file.source().line_of(self.range.start) + 1)
    }

    /// As a reply names a place that was not changed.
    pub fn doubt(&self, reason: &str) -> Doubt {
        let Position { line, character } = self.site().start;
        let (code, reason) = (self.excerpt().to_owned(), reason.to_owned());
        Doubt { path: self.path.clone(), line: line + 1, column: character + 1, code, reason }
    }

    /// For a place that stops a step.
    pub fn refusal(&self, reason: &str) -> Error {
        Error::Refused(self.doubt(reason).to_string())
    }

    pub fn site(&self) -> Site {
        let source = self.file.source();
        Site {
            path: self.path.to_path_buf(),
            start: source.position(self.range.start),
            end: source.position(self.range.end),
        }
    }

    pub fn line(&self) -> &str {
        let source = self.file.source();
        source.line(source.line_of(self.range.start)).trim()
    }

    /// The target of the symbol that the spot lies in.
    pub fn enclosing_target(&self) -> Option<String> {
        let outline = self.file.parsed()?.outline();
        Some(outline.target(outline.enclosing(self.range.start)?))
    }

    /// The symbol whose name this is.
    pub fn declared(&self) -> Option<&Symbol> {
        let symbols = self.file.parsed()?.outline().symbols();
        symbols.iter().rev().find(|symbol| symbol.name_range.contains(&self.range.start))
    }

    /// LSP's parameters for a request at this spot.
    pub fn params(&self) -> Value {
        json!({"position": self.file.source().position(self.range.start)})
    }

    pub fn at(&self, range: Range<usize>) -> Self {
        Self { range, ..self.clone() }
    }
}

impl Spot {
    /// The identifier that the locator points at.
    pub fn locate(path: &WorkspacePath, file: File, locator: &Locator<'_>) -> Result<Self, Error> {
        let span = Self::locate_span(path, file, locator)?;
        Ok(span.at(identifier_in(&span.file, &span.range).unwrap_or(span.range.clone())))
    }

    /// All that the locator covers: a symbol's name, the needle, a line, or a point.
    pub fn locate_span(path: &WorkspacePath, file: File, locator: &Locator<'_>) -> Result<Self, Error> {
        let source = file.source();
        let line_range = |line: usize| match source.line_count() {
            count if line > count => {
                Err(Error::Refused(format!("{path} has {count} lines, so there is no line {line}")))
            }
            _ => Ok(source.line_range(line - 1)),
        };
        let range = match *locator {
            Locator::Target(target) => {
                let parsed = tree_of(path, &file)?;
                let symbol = parsed
                    .outline()
                    .resolve(target)
                    .map_err(|cause| Error::Target { path: path.to_string(), cause })?;
                symbol.name_range.clone()
            }
            Locator::Needle { text, occurrence, line } => {
                let within = line.map_or(Ok(0..source.text().len()), line_range)?;
                find_needle(&file, within, text, occurrence).map_err(|count| {
                    Error::Refused(match occurrence.filter(|_| count > 0) {
                        Some(wanted) => {
                            format!("{path}: {text:?} occurs {count} times, so there is no occurrence {wanted}")
                        }
                        None => {
                            format!("{path}: {text:?} does not occur there; `needle` is literal text from the file")
                        }
                    })
                })?
            }
            Locator::Line { line, character: None } => line_range(line)?,
            Locator::Line { line, character: Some(character) } => {
                line_range(line)?;
                let offset = source.offset(Position { line: line as u32 - 1, character: character as u32 - 1 });
                offset..offset
            }
        };
        Ok(Spot { path: path.clone(), file, range })
    }
}

/// Without `occurrence`, a whole word of code is preferred to a part of one or a mention in a comment.
/// The error is how often the needle occurs.
fn find_needle(
    file: &File,
    within: Range<usize>,
    needle: &str,
    occurrence: Option<usize>,
) -> Result<Range<usize>, usize> {
    let needle = file.source().with_line_ends(needle);
    let found = file.source().text()[within.clone()].match_indices(&needle);
    let matches: Vec<_> = found.map(|(at, _)| within.start + at..within.start + at + needle.len()).collect();
    let holds_word = |range: &&Range<usize>| {
        identifier_in(file, range).is_some_and(|word| range.start <= word.start && word.end <= range.end)
    };
    let chosen = match occurrence {
        Some(occurrence) => matches.get(occurrence - 1),
        None => matches.iter().find(holds_word).or(matches.first()),
    };
    chosen.cloned().ok_or(matches.len())
}

/// The name that a stretch of code is about: the one it declares, or else the end of its first qualified
/// name, which is `Gross` in `price.Gross(3)`.
fn identifier_in(file: &File, span: &Range<usize>) -> Option<Range<usize>> {
    let parsed = file.parsed()?;
    if span.is_empty() {
        return parsed.identifier_at(span.start);
    }
    let mut names = parsed.outline().symbols().iter().map(|symbol| &symbol.name_range);
    let mut words =
        parsed.identifiers().skip_while(|word| word.end <= span.start).take_while(|word| word.start < span.end);
    if let Some(declared) = names.find(|name| span.start <= name.start && name.end <= span.end) {
        return Some(declared.clone());
    }
    let mut chosen = words.next()?;
    for next in words {
        if !matches!(parsed.source().text().get(chosen.end..next.start), Some("." | "::" | "->" | "?.")) {
            break;
        }
        chosen = next;
    }
    Some(chosen)
}
