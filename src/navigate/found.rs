//! The places that answer a question.

use std::ops::Range;
use std::path::PathBuf;

use serde::Deserialize;
use serde_json::Value;

use crate::error::Error;
use crate::judges::Answered;
use crate::lsp;
use crate::text::Position;

/// A place in an answer. It may lie outside the workspace.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Site {
    pub path: PathBuf,
    pub start: Position,
    pub end: Position,
}

#[derive(Debug, Default)]
pub struct Found {
    pub sites: Vec<Site>,
    /// Places of the same name that no server could resolve, and that may belong among the sites.
    pub unresolved: Vec<Site>,
    /// `None` where only syntax answered.
    pub server: Option<String>,
    /// Why the answer may be partial, or why no server gave it.
    pub caveats: Vec<String>,
}

impl Found {
    /// From any of the shapes in which LSP gives locations.
    pub fn from_server(answer: Answered) -> Self {
        let site = |location: &Value| {
            let uri = location.get("uri").or(location.get("targetUri"))?.as_str()?;
            let range = location.get("range").or(location.get("targetSelectionRange"))?;
            let Range { start, end } = Range::deserialize(range).ok()?;
            Some(Site { path: lsp::path_of(uri)?, start, end })
        };
        let locations = answer.value.as_array().map_or(std::slice::from_ref(&answer.value), Vec::as_slice);
        Self {
            sites: locations.iter().filter_map(site).collect(),
            unresolved: Vec::new(),
            server: Some(answer.server),
            caveats: answer.caveats,
        }
    }

    pub(super) fn from_syntax(sites: impl IntoIterator<Item = Site>, why: &Error) -> Self {
        let caveat = format!("matched by name only, so namesakes may be among them ({why})");
        Self { sites: sites.into_iter().collect(), caveats: vec![caveat], ..Self::default() }
    }

    pub fn unresolved_note(&self) -> String {
        let count = self.unresolved.len();
        format!(
            "no server could resolve {count} more of that name (on an untyped value, in a string or in code that is switched off)"
        )
    }

    pub(super) fn tidied(mut self) -> Self {
        self.sites.sort();
        self.sites.dedup_by(|left, right| (&left.path, left.start) == (&right.path, right.start));
        self.unresolved.sort();
        self.unresolved.dedup();
        self.unresolved.retain(|site| self.sites.binary_search(site).is_err());
        self.caveats.sort();
        self.caveats.dedup();
        self
    }
}
