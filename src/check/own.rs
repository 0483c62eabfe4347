//! The judges that a project itself uses. Each judges a whole project in one run.

use std::path::Path;

use super::finding::Finding;
use super::judge::Judge;
use super::reach::Stake;
use crate::files::{Texts, WorkspacePath};

pub type Covers = Box<dyn Fn(&Path) -> bool>;

pub struct OwnJudge<'a> {
    pub judge: Box<dyn Judge + 'a>,
    pub name: String,
    /// The file that sets it up. The answer for that holds the findings in all files.
    pub subject: WorkspacePath,
    pub rank: Rank,
    pub covers: Covers,
    /// Files that it judges, though reach may know nothing of them.
    pub files: Vec<WorkspacePath>,
    /// It starts before the server has answered.
    pub is_eager: bool,
    pub reserve: Option<Reserve<'a>>,
}

/// The same judge in another configuration, for code that the first has switched off.
pub struct Reserve<'a> {
    pub name: String,
    pub judge: Box<dyn Judge + 'a>,
}

/// How its word stands to the language server's, in the files that it covers.
#[derive(Clone, Copy, Debug)]
pub enum Rank {
    /// Both must judge.
    Beside,
    /// The server's errors stand. Where the server cannot judge, this one's word is enough.
    After,
    /// Its word is enough, and of the server's errors only those stand that are certain.
    /// With `needs_server`, the server is asked about a dependent only if that spells a changed name, and has such a text.
    Above { is_certain: fn(&Finding) -> bool, needs_server: Option<fn(&str) -> bool> },
    /// The server is asked only about bad syntax, or if this one cannot judge.
    Instead,
}

impl OwnJudge<'_> {
    pub fn replaces_server(&self, path: &Path) -> bool {
        matches!(self.rank, Rank::Instead) && (self.covers)(path)
    }

    pub(super) fn spares_server(&self, path: &Path, stake: Stake, texts: Texts<'_>) -> bool {
        let Rank::Above { needs_server: Some(needs_server), .. } = self.rank else { return false };
        let is_needed = || texts.source(path).map_or(true, |source| needs_server(source.text()));
        stake != Stake::Edited && (self.covers)(path) && (stake == Stake::InSight || !is_needed())
    }

    /// Whether the server has more to do if this one turns out blind.
    pub fn relieves_server(&self) -> bool {
        matches!(self.rank, Rank::Instead | Rank::Above { needs_server: Some(_), .. })
    }

    pub fn may_overrule(&self, error: &Finding) -> bool {
        matches!(self.rank, Rank::Above { is_certain, .. } if !is_certain(error)) && (self.covers)(&error.path)
    }
}
