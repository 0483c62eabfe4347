//! What every question about a name has to work with.

use std::ops::Deref;
use std::path::Path;
use std::sync::Arc;

use rayon::prelude::*;

use super::found::Site;
use super::place::Spot;
use super::search::Search;
use crate::budget::Budget;
use crate::check::Checker;
use crate::error::{Error, tree_of};
use crate::files::{Boundary, Overlays, WorkspacePath, read_source};
use crate::index::is_searched;
use crate::judges::Servers;
use crate::locks::Shared;
use crate::ops::File;
use crate::syntax::{Language, Parsed};
use crate::toolchains::cpp::Cpp;

/// Exists only while its servers are reserved.
pub struct Navigator<'a> {
    pub servers: Servers<'a>,
    pub search: &'a Search,
    pub checker: &'a Checker,
    pub cpp: &'a Cpp,
    pub budget: &'a Budget,
    /// Empty where a transaction holds the servers.
    pub _shared: Vec<Shared>,
}

impl<'a> Deref for Navigator<'a> {
    type Target = Servers<'a>;

    fn deref(&self) -> &Servers<'a> {
        &self.servers
    }
}

impl Navigator<'_> {
    /// The same, seeing a draft. Only a transaction may use this.
    pub fn showing(&self, overlays: Overlays) -> Self {
        Self { servers: self.servers.showing(overlays), _shared: Vec::new(), ..*self }
    }

    pub fn boundary(&self) -> &Boundary {
        self.snapshot.boundary()
    }

    pub fn parse(&self, path: &WorkspacePath) -> Result<Arc<Parsed>, Error> {
        tree_of(path, &self.read(path)?)
    }

    /// `None` for a site outside the workspace, which is never read.
    pub fn spot_at(&self, site: &Site) -> Option<Spot> {
        let path = self.boundary().resolve(&site.path).ok()?;
        let file = self.read(&path).ok()?;
        let range = file.source().offset(site.start)..file.source().offset(site.end.max(site.start));
        Some(Spot { path, file, range })
    }

    /// The identifiers with this spelling. A file that cannot be read has none.
    pub(super) fn spots_named(&self, path: &WorkspacePath, name: &str) -> Vec<Spot> {
        let Ok(parsed) = self.parse(path) else { return Vec::new() };
        let named = parsed.identifiers().filter(|range| parsed.source().text()[range.clone()] == *name);
        named.map(|range| Spot { path: path.clone(), file: File::Parsed(parsed.clone()), range }).collect()
    }

    /// The files of the spot's language and worktree that hold its name, its own first.
    pub(super) async fn files_naming(&self, spot: &Spot) -> Result<Vec<WorkspacePath>, Error> {
        let name = spot.name().to_owned();
        let mut others = self.search.with_index(self.budget, move |index| index.files_naming(&name)).await?;
        let (listing, boundary, name) = (self.snapshot.listing(), self.boundary(), spot.name());
        let family = |path: &Path| Language::for_path(path).map(|language| language.family);
        let is_kin = |path: &Path| {
            family(path) == family(&spot.path)
                && *path != *spot.path
                && listing.worktree_of(path) == listing.worktree_of(&spot.path)
        };
        // Generated code is often ignored, and so not in the index.
        let unindexed = listing.files.values().filter(|entry| !is_searched(entry, boundary) && is_kin(&entry.path));
        let spelling =
            unindexed.par_bridge().filter(|entry| read_source(&entry.path).is_ok_and(|it| it.text().contains(name)));
        others.par_extend(spelling.map(|entry| entry.path.to_path_buf()));
        others.retain(|path| !self.overlays.contains_key(path));
        let drafted = self.overlays.iter().filter(|(_, text)| text.as_ref().is_some_and(|it| it.text().contains(name)));
        others.extend(drafted.map(|(path, _)| path.clone()));
        others.retain(|path| is_kin(path));
        others.sort();
        others.dedup();
        let others = others.into_iter().filter_map(|path| boundary.resolve(path).ok());
        Ok(std::iter::once(spot.path.clone()).chain(others).collect())
    }

    /// Every identifier spelled like the spot's. Like any search, it passes over other files that are gitignored.
    pub(super) async fn namesakes(&self, spot: &Spot) -> Result<Vec<Spot>, Error> {
        let mut files = self.files_naming(spot).await?;
        files.retain(|path| {
            *path == spot.path || self.snapshot.listing().files.get(&**path).is_none_or(|it| !it.ignored)
        });
        Ok(files.iter().flat_map(|path| self.spots_named(path, spot.name())).collect())
    }
}
