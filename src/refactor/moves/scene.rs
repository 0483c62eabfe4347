//! The files of one toolchain as a draft leaves them so far, with their graph.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::check::Graph;
use crate::error::{Error, tree_of};
use crate::files::{Texts, WorkspacePath};
use crate::navigate::{Navigator, Spot};
use crate::ops::File;
use crate::syntax::Parsed;
use crate::toolchains::{Importer, Mover};

pub struct Scene<'a> {
    pub navigator: &'a Navigator<'a>,
    pub mover: &'a dyn Mover,
    pub graph: Arc<Graph>,
    worktree: Option<PathBuf>,
}

/// A file of a scene, parsed.
#[derive(Clone)]
pub struct Member {
    pub path: WorkspacePath,
    pub parsed: Arc<Parsed>,
}

impl Member {
    pub fn file(&self) -> File {
        File::Parsed(self.parsed.clone())
    }

    pub fn spot(&self, range: std::ops::Range<usize>) -> Spot {
        Spot { path: self.path.clone(), file: self.file(), range }
    }
}

impl<'a> Scene<'a> {
    /// `sample` is one of the mover's files.
    pub async fn new(navigator: &'a Navigator<'a>, mover: &'a dyn Mover, sample: &Path) -> Result<Self, Error> {
        let graph =
            navigator.checker.graph(&navigator.snapshot, &navigator.overlays, sample).await?.unwrap_or_default();
        Ok(Self { navigator, mover, graph, worktree: navigator.snapshot.worktree_of(sample) })
    }

    pub fn texts(&self) -> Texts<'_> {
        Texts {
            snapshot: &self.navigator.snapshot,
            overlays: &self.navigator.overlays,
            worktree: self.worktree.as_deref(),
        }
    }

    pub fn member(&self, path: &Path) -> Result<Member, Error> {
        let path = self.navigator.boundary().resolve(path)?;
        Ok(Member { parsed: tree_of(&path, &self.navigator.read(&path)?)?, path })
    }

    pub fn importer<'s>(&'s self, member: &'s Member) -> Importer<'s> {
        Importer { path: &member.path, file: &member.parsed, graph: &self.graph, texts: self.texts() }
    }

    /// Those of its files that spell a word, and that can be parsed.
    pub fn spelling(&self, near: &Path, word: &str, is_wanted: impl Fn(&Path) -> bool) -> Vec<Member> {
        let files = self.navigator.files_with_word(near, word, |path| self.mover.owns(path) && is_wanted(path));
        files.iter().filter_map(|path| self.member(path).ok()).collect()
    }
}
