//! The results of a search by name, as text, JSON or Markdown.

use std::fmt::Write;
use std::path::PathBuf;

use serde_json::{Value, json};

use crate::files::{Boundary, read_source};
use crate::index::{Currency, Definition, Definitions, Matching, Occurrence, Occurrences, Query, Refresh, snippet};
use crate::syntax::Language;
use crate::text::count;
use crate::text::{Position, Source, code_block, plain_or_span};
use crate::tools::Arguments;

const LEFT_OUT: &str = "gitignored files, node_modules and dist are searched only where `paths` names a file";

pub(super) struct Hits {
    pub found: Vec<Hit>,
    /// What was left out, and how to get it.
    pub rest: Option<String>,
    why_none: String,
    currency: Currency,
    asked: Surroundings,
}

pub(super) struct Hit {
    pub file: PathBuf,
    shown: String,
    start: Position,
    /// What stands there, for text.
    label: String,
    /// The same for JSON.
    fields: Value,
    snippet: String,
    before: Vec<String>,
    after: Vec<String>,
}

/// What to show around each hit.
#[derive(Clone, Copy, Default)]
pub(super) struct Surroundings {
    before: usize,
    after: usize,
    preview: bool,
}

impl Surroundings {
    pub fn asked(arguments: &Arguments) -> Self {
        let lines = |name| arguments.integer(name).unwrap_or(0);
        Self { before: lines("contextBefore"), after: lines("contextAfter"), preview: arguments.flag("includePreview") }
    }

    fn has_lines(self) -> bool {
        self.before + self.after > 0
    }
}

impl Hits {
    pub fn of_definitions(boundary: &Boundary, query: &Query, definitions: Definitions, currency: Currency) -> Self {
        let hit = |Definition { file, symbol }| {
            let fields = json!({"name": symbol.name, "target": symbol.target, "kind": symbol.kind.as_str(), "endLine": symbol.end_line + 1});
            let label = format!("{} {}", symbol.kind.as_str(), symbol.target);
            Hit::new(boundary, file, symbol.range.start, label, fields, symbol.snippet)
        };
        let of_kinds = if query.kinds.is_empty() { "" } else { " of those kinds" };
        let why_none = match query.matching {
            Matching::Exact => {
                format!("no symbol{of_kinds} is named {:?}; search_symbols takes part of a name", query.text)
            }
            _ => {
                format!("no symbol{of_kinds} has {:?} in its name; the query is plain text, not a pattern", query.text)
            }
        };
        let rest = definitions
            .has_more
            .then(|| format!("more than {} match: narrow the search or raise `limit`", query.limit));
        Self {
            found: definitions.found.into_iter().map(hit).collect(),
            rest,
            why_none,
            currency,
            asked: Surroundings::default(),
        }
    }

    pub fn of_occurrences(
        boundary: &Boundary,
        name: &str,
        limit: usize,
        occurrences: Occurrences,
        currency: Currency,
    ) -> Self {
        let hit = |Occurrence { file, start, snippet, enclosing, is_declaration }| {
            let fields = json!({"name": name, "enclosing": enclosing, "isDeclaration": is_declaration});
            let label = match enclosing {
                _ if is_declaration => "declared".to_owned(),
                Some(target) => format!("in {target}"),
                None => String::new(),
            };
            Hit::new(boundary, file, start, label, fields, snippet)
        };
        let remedy = if occurrences.found.len() == limit { "raise `limit`" } else { "time ran out, so narrow `paths`" };
        let rest = (occurrences.files_left > 0)
            .then(|| format!("there are more in {}: {remedy}", count(occurrences.files_left, "file")));
        let why_none = format!("no identifier is spelled {name:?}; comments and strings do not count");
        Self {
            found: occurrences.found.into_iter().map(hit).collect(),
            rest,
            why_none,
            currency,
            asked: Surroundings::default(),
        }
    }

    /// Adds the lines around each hit, from the files as they are now.
    pub fn surrounded(mut self, asked: Surroundings) -> Self {
        if asked.has_lines() {
            let mut by_file: Vec<&mut Hit> = self.found.iter_mut().collect();
            by_file.sort_by(|a, b| a.shown.cmp(&b.shown));
            for hits in by_file.chunk_by_mut(|a, b| a.shown == b.shown) {
                if let Ok(source) = read_source(&hits[0].file) {
                    hits.iter_mut().for_each(|hit| hit.surround(&source, asked));
                }
            }
        }
        Self { asked, ..self }
    }

    pub fn text(&self) -> String {
        let shown = |hit: &Hit| if self.asked.preview { hit.preview() + "\n" } else { hit.text(self.asked) };
        self.found.iter().map(shown).chain(self.notes()).collect::<Vec<_>>().join("\n")
    }

    /// What a reader must know besides the hits.
    pub fn notes(&self) -> impl Iterator<Item = String> {
        let none = self.found.is_empty().then(|| format!("{} ({LEFT_OUT})", self.why_none));
        let stale = self.currency.stale_files;
        let stale = (stale > 0)
            .then(|| format!("stale: the index is behind on {}; send refreshIfStale=true", count(stale, "file")));
        none.into_iter().chain(self.rest.clone()).chain(stale)
    }

    pub fn json(&self, field: &str) -> Value {
        let mut value = self.metadata();
        value[field] = self.found.iter().map(|hit| hit.json(self.asked)).collect();
        value
    }

    pub fn metadata(&self) -> Value {
        let Currency { refresh, stale_files } = self.currency;
        let mut value = json!({
            "total": self.found.len(),
            "truncated": self.rest.is_some(),
            "isStale": stale_files > 0,
            "staleFiles": stale_files,
            "refreshed": refresh != Refresh::default(),
        });
        if self.notes().next().is_some() {
            value["note"] = self.notes().collect::<Vec<_>>().join("; ").into();
        }
        value
    }
}

impl Hit {
    fn new(boundary: &Boundary, file: PathBuf, start: Position, label: String, fields: Value, snippet: String) -> Self {
        Self { shown: boundary.show(&file), file, start, label, fields, snippet, before: Vec::new(), after: Vec::new() }
    }

    fn surround(&mut self, source: &Source, asked: Surroundings) {
        let (line, lines) = (self.start.line as usize, source.line_count());
        let text = |line| snippet(source, source.line_range(line).start).to_owned();
        self.before = (line.saturating_sub(asked.before)..line.min(lines)).map(text).collect();
        self.after = (line + 1..lines.min(line + 1 + asked.after)).map(text).collect();
        self.snippet = snippet(source, source.offset(self.start)).to_owned();
    }

    fn lines(&self) -> impl Iterator<Item = &str> {
        self.before.iter().chain([&self.snippet]).chain(&self.after).map(String::as_str)
    }

    fn text(&self, asked: Surroundings) -> String {
        let place = format!("{}:{}:{}", self.shown, self.start.line + 1, self.start.character + 1);
        let mut text = if self.label.is_empty() { format!("{place}:") } else { format!("{place} {}:", self.label) };
        if !asked.has_lines() {
            return format!("{text} {}", self.snippet.trim());
        }
        for (number, line) in (self.start.line as usize + 1 - self.before.len()..).zip(self.lines()) {
            write!(text, "\n{number:>5}| {line}").ok();
        }
        text
    }

    pub fn preview(&self) -> String {
        let code = self.lines().collect::<Vec<_>>().join("\n");
        let language = Language::for_path(&self.file).map_or("", |language| language.name);
        let place = plain_or_span(&format!("{}:{}", self.shown, self.start.line + 1));
        format!("{place}\n\n{}", code_block(language, &code))
    }

    fn json(&self, asked: Surroundings) -> Value {
        let mut value = self.fields.clone();
        value["path"] = self.shown.as_str().into();
        value["line"] = (self.start.line + 1).into();
        value["column"] = (self.start.character + 1).into();
        value["snippet"] = self.snippet.as_str().into();
        if asked.has_lines() {
            value["context"] = json!({"before": self.before, "after": self.after});
        }
        if asked.preview {
            value["previewMarkdown"] = self.preview().into();
        }
        value
    }
}
