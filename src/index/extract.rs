//! From a file on disk to what the index keeps of it.

use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::time::SystemTime;

use super::plan::Job;
use super::store::push_token;
use crate::files::{FileError, Stamp, read_source};
use crate::syntax::{Kind, Parsed, Symbol};
use crate::text::{Position, Source};

/// A data file larger than this is a lock file or a data set, whose keys would drown the symbols.
const MAX_DATA_BYTES: u64 = 256 << 10;

/// A snippet is a whole line, unless the line is one of minified code.
const MAX_SNIPPET_BYTES: usize = 200;

/// What is kept of a file. The numbers are stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// Symbols and identifiers.
    Source = 0,
    /// Keys.
    Data = 1,
}

/// A symbol, apart from the tree that it came from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Summary {
    pub name: String,
    pub kind: Kind,
    /// Dotted.
    pub path: String,
    /// Selects exactly this symbol in its file.
    pub target: String,
    /// Of the name.
    pub range: Range<Position>,
    /// The definition's last line.
    pub end_line: u32,
    pub snippet: String,
}

#[derive(Default)]
pub struct Facts {
    pub symbols: Vec<Summary>,
    /// Each one once, as the store's tokens.
    pub tokens: String,
    pub token_count: usize,
    pub identifier_count: u32,
}

pub enum Content {
    /// The text is the one that is indexed already.
    Same,
    Parsed(Facts),
    Skipped(String),
}

pub struct Record {
    pub id: i64,
    pub path: String,
    pub role: Role,
    pub stamp: Option<i64>,
    pub digest: Option<i64>,
    pub content: Content,
}

impl Record {
    pub fn of(job: &Job) -> Self {
        let (path, now) = (Path::new(&job.path), SystemTime::now());
        let mut stamp = Stamp::at(path).filter(|stamp| stamp.settled(now)).as_ref().map(stamp_number);
        let mut digest = None;
        let content = if job.role == Role::Data && job.size > MAX_DATA_BYTES {
            Content::Skipped(format!("keys are indexed only in data files of up to {} KiB", MAX_DATA_BYTES >> 10))
        } else {
            match read_source(path) {
                Ok(source) => {
                    digest = Some(digest_number(&source));
                    if digest == job.indexed_digest { Content::Same } else { parse(path, source, job.role) }
                }
                Err(error) => {
                    // It may be readable the next time, with the same stamp.
                    stamp = stamp.filter(|_| !matches!(error, FileError::Io(_)));
                    Content::Skipped(error.to_string())
                }
            }
        };
        Self { id: job.id, path: job.path.clone(), role: job.role, stamp, digest, content }
    }
}

fn parse(path: &Path, source: Source, role: Role) -> Content {
    let facts =
        AssertUnwindSafe(|| Some(Parsed::attempt(path, source)?.within_limits().map(|it| Facts::of(&it, role))));
    // One file must not cost a workspace its index.
    match catch_unwind(facts) {
        Ok(Some(facts)) => facts.map_or_else(|oversized| Content::Skipped(oversized.to_string()), Content::Parsed),
        Ok(None) | Err(_) => Content::Skipped("it could not be parsed".to_owned()),
    }
}

impl Facts {
    fn of(parsed: &Parsed, role: Role) -> Self {
        let mut facts = Self { symbols: Summary::all_of(parsed).collect(), ..Self::default() };
        if role == Role::Source {
            let mut distinct = foldhash::HashSet::default();
            for range in parsed.identifiers() {
                facts.identifier_count += 1;
                distinct.insert(&parsed.source().text()[range]);
            }
            facts.token_count = distinct.len();
            distinct.into_iter().for_each(|identifier| push_token(&mut facts.tokens, identifier));
        }
        facts
    }
}

impl Summary {
    pub fn all_of(parsed: &Parsed) -> impl Iterator<Item = Self> {
        parsed.outline().symbols().iter().map(|symbol| Self::of(parsed, symbol))
    }

    pub fn of(parsed: &Parsed, symbol: &Symbol) -> Self {
        let (source, outline) = (parsed.source(), parsed.outline());
        let path = outline.path(symbol);
        Self {
            name: symbol.name.clone(),
            kind: symbol.kind,
            target: outline.target_at(path.clone(), symbol),
            path,
            range: source.position(symbol.name_range.start)..source.position(symbol.name_range.end),
            end_line: source.line_of(symbol.range.end.saturating_sub(1)) as u32,
            snippet: snippet(source, symbol.name_range.start).to_owned(),
        }
    }
}

/// The line that holds `offset`, or of a very long one the part around it.
pub fn snippet(source: &Source, offset: usize) -> &str {
    let (text, mut line) = (source.text(), source.line_range(source.line_of(offset)));
    if line.len() > MAX_SNIPPET_BYTES {
        line.start = line.start.max(text.floor_char_boundary(offset.saturating_sub(MAX_SNIPPET_BYTES / 2)));
        line.end = line.end.min(text.floor_char_boundary(line.start + MAX_SNIPPET_BYTES));
    }
    &text[line]
}

pub fn stamp_number(stamp: &Stamp) -> i64 {
    let parts = [stamp.modified, stamp.changed, stamp.size as i64, stamp.inode as i64];
    number(blake3::hash(parts.map(i64::to_le_bytes).as_flattened()))
}

pub fn digest_number(source: &Source) -> i64 {
    number(source.digest())
}

fn number(hash: blake3::Hash) -> i64 {
    i64::from_le_bytes(std::array::from_fn(|at| hash.as_bytes()[at]))
}
