//! What every question about a name has to work with.

use std::ops::Deref;
use std::path::Path;
use std::sync::Arc;

use super::found::Site;
use super::place::Spot;
use super::search::Search;
use crate::budget::Budget;
use crate::check::Checker;
use crate::error::{Error, tree_of};
use crate::files::{Boundary, Overlays, Texts, WorkspacePath};
use crate::judges::Servers;
use crate::locks::Shared;
use crate::syntax::{Language, Parsed};
use crate::text::Source;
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

    /// As replies write it.
    pub fn place(&self, site: &Site) -> String {
        format!("{}:{}:{}", self.boundary().show(&site.path), site.start.line + 1, site.start.character + 1)
    }

    /// False for a library, even one that is installed inside the workspace.
    pub fn is_own_code(&self, path: &Path) -> bool {
        self.overlays.contains_key(path) || self.snapshot.listing().files.contains_key(path)
    }

    /// As the servers see it, and not parsed.
    pub fn text_of(&self, path: &WorkspacePath) -> Option<Source> {
        self.overlays.get(&**path).cloned().unwrap_or_else(|| self.snapshot.reader.read_text(path).ok())
    }

    /// The identifiers with this spelling. A file that cannot be read has none.
    pub(super) fn spots_named(&self, path: &WorkspacePath, name: &str) -> Vec<Spot> {
        self.read(path).map(|file| Spot::all_named(path, &file, name)).unwrap_or_default()
    }

    /// The files of the spot's language and worktree that spell its name, its own first.
    pub(super) fn files_naming(&self, spot: &Spot) -> Vec<WorkspacePath> {
        let family = |path: &Path| Language::for_path(path).map(|language| language.family);
        let own = family(&spot.path);
        let others = self.files_spelling(spot, |path| family(path) == own && *path != *spot.path);
        std::iter::once(spot.path.clone()).chain(others).collect()
    }

    /// The wanted files of the spot's worktree that spell its name. None is parsed for this.
    pub(super) fn files_spelling(&self, spot: &Spot, is_wanted: impl Fn(&Path) -> bool) -> Vec<WorkspacePath> {
        self.files_with_word(&spot.path, spot.name(), is_wanted)
    }

    /// The same for any word, in the worktree of the file `near`.
    pub fn files_with_word(&self, near: &Path, word: &str, is_wanted: impl Fn(&Path) -> bool) -> Vec<WorkspacePath> {
        let worktree = self.snapshot.worktree_of(near);
        let texts = Texts { snapshot: &self.snapshot, overlays: &self.overlays, worktree: worktree.as_deref() };
        let files = self.checker.spelling(texts, texts.files(is_wanted), word);
        files.into_iter().filter_map(|path| self.boundary().resolve(path).ok()).collect()
    }

    /// Every identifier spelled like the spot's. Like any search, it passes over other files that are gitignored.
    pub fn namesakes(&self, spot: &Spot) -> Vec<Spot> {
        let mut files = self.files_naming(spot);
        files.retain(|path| {
            *path == spot.path || self.snapshot.listing().files.get(&**path).is_none_or(|it| !it.ignored)
        });
        files.iter().flat_map(|path| self.spots_named(path, spot.name())).collect()
    }
}
