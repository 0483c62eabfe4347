//! Definitions and references: from a language server where there is one, else from syntax.

mod assist;
mod calls;
mod cpp_entity;
mod cpp_modules;
mod cpp_uses;
mod definition;
mod other_projects;
mod place;
mod references;
mod subtypes;

use std::collections::HashSet;
use std::ops::Range;
use std::path::PathBuf;

pub use assist::Assistance;
pub use place::{Locator, Spot};
pub use references::Relation;
use serde::Deserialize;
use serde_json::Value;

use super::{Answered, Error, Servers, Workspace};
use crate::files::WorkspacePath;
use crate::lsp;
use crate::syntax::Language;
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
    fn from_server(answer: Answered) -> Self {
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

    fn from_syntax(spots: impl IntoIterator<Item = Spot>, why: &Error) -> Self {
        let caveat = format!("matched by name only, so namesakes may be among them ({why})");
        Self { sites: spots.into_iter().map(|spot| spot.site()).collect(), server: None, caveats: vec![caveat] }
    }

    fn tidied(mut self) -> Self {
        self.sites.sort();
        self.sites.dedup_by(|left, right| (&left.path, left.start) == (&right.path, right.start));
        self.caveats.sort();
        self.caveats.dedup();
        self
    }
}

impl Workspace {
    /// `None` for a site outside the workspace, which is never read.
    pub fn spot_at(&self, site: &Site) -> Option<Spot> {
        let path = self.boundary.resolve(&site.path).ok()?;
        let file = self.read(&path).ok()?;
        let range = file.source().offset(site.start)..file.source().offset(site.end.max(site.start));
        Some(Spot { path, file, range })
    }
}

impl Servers<'_> {
    /// The files of the spot's language that hold its name, its own first.
    pub(super) async fn files_naming(&self, spot: &Spot) -> Result<Vec<WorkspacePath>, Error> {
        self.workspace.refresh_index(self.budget).await?;
        let family = |path: &std::path::Path| Language::for_path(path).map(|language| language.family);
        let mut others = self.workspace.index.files_naming(spot.name())?;
        others.retain(|path| family(path) == family(&spot.path) && *path != *spot.path);
        others.sort();
        let others = others.into_iter().filter_map(|path| self.workspace.boundary.resolve(path).ok());
        Ok(std::iter::once(spot.path.clone()).chain(others).collect())
    }

    /// Every identifier spelled like the spot's. Like any search, it passes over other files that are gitignored.
    async fn namesakes(&self, spot: &Spot) -> Result<Vec<Spot>, Error> {
        let mut files = self.files_naming(spot).await?;
        let entries = self.workspace.inventory.files().into_iter();
        let ignored: HashSet<_> = entries.filter(|entry| entry.ignored).map(|entry| entry.path).collect();
        files.retain(|path| *path == spot.path || !ignored.contains(&**path));
        Ok(files.iter().flat_map(|path| self.workspace.spots_named(path, spot.name())).collect())
    }

    /// Some servers search only the files that they have met so far.
    pub(super) async fn introduce(&self, paths: &[WorkspacePath]) -> Result<(), Error> {
        for path in paths {
            self.ask(path, "textDocument/documentSymbol", serde_json::json!({})).await?;
        }
        Ok(())
    }
}
