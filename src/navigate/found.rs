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
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Site {
    pub path: PathBuf,
    pub start: Position,
    pub end: Position,
}

#[derive(Debug, Default)]
pub struct Found {
    pub sites: Vec<Site>,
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
            server: Some(answer.server),
            caveats: answer.caveats,
        }
    }

    pub(super) fn from_syntax(sites: impl IntoIterator<Item = Site>, why: &Error) -> Self {
        let caveat = format!("matched by name only, so namesakes may be among them ({why})");
        Self { sites: sites.into_iter().collect(), server: None, caveats: vec![caveat] }
    }

    pub(super) fn tidied(mut self) -> Self {
        self.sites.sort();
        self.sites.dedup_by(|left, right| (&left.path, left.start) == (&right.path, right.start));
        self.caveats.sort();
        self.caveats.dedup();
        self
    }
}
