//! What the check must be told of a language's projects.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use async_trait::async_trait;
use tokio::time::Instant;

use super::declaration::{Declaration, Exposure};
use super::finding::Finding;
use super::graph::Graph;
use crate::error::Error;
use crate::files::{Draft, FileChange, Reader, Texts, WorkspacePath};
use crate::syntax::{Parsed, Symbol};
use crate::text::{Source, Words};

/// A new error, before it is held against the edit.
pub struct Suspect<'a> {
    pub error: &'a Finding,
    /// It stands on a line that the edit wrote.
    pub is_written: bool,
    /// With the draft.
    pub texts: Texts<'a>,
    /// `None` where the edit reaches no other file, and so needed none.
    pub graph: Option<&'a Graph>,
}

/// One toolchain's part of a draft. Each array holds the state before it, and that after it.
pub struct Edit<'a> {
    pub draft: &'a Draft,
    pub texts: [Texts<'a>; 2],
    pub graphs: [&'a Graph; 2],
    pub deadline: Instant,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Soundness {
    Unknown,
    /// An earlier check. What no snapshot sees, such as a system header, may have changed since.
    Remembered,
    /// The project's own build.
    Built,
}

/// What shows only when compiled files are put together.
#[derive(Default)]
pub struct Assembly {
    /// New errors, and warnings.
    pub findings: Vec<Finding>,
    /// What could not be checked: the reason, and the file.
    pub gaps: Vec<(String, PathBuf)>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Weight {
    Rejects,
    /// The project's own toolchain would not object, for this reason.
    Warning(&'static str),
    /// It shows only that the judge could not judge the file, for this reason.
    Blind(String),
}

/// Each default is the answer of a toolchain that knows nothing, and proves nothing.
#[async_trait(?Send)]
pub trait Toolchain: Send + Sync {
    /// Whether the file is code that it compiles.
    fn owns(&self, path: &Path) -> bool;

    /// Whether a file that is not its code may still change what it says, as settings and imported data do.
    fn may_read(&self, _path: &Path) -> bool {
        false
    }

    /// The extensions of code that can use its names, and that no judge reads.
    fn foreign_extensions(&self) -> &'static [&'static str] {
        &[]
    }

    /// What counts as code in such a file, if not all of it does. A file with none is prose.
    fn foreign_code(&self, _path: &Path, _source: &Source) -> Option<String> {
        None
    }

    /// The programs that a `#!` line names, for such code in a file with no extension.
    fn interpreters(&self) -> &'static [&'static str] {
        &[]
    }

    /// Files and folders beside the sources on which its answers have rested so far.
    fn inputs(&self) -> Vec<PathBuf> {
        Vec::new()
    }

    /// Every file that it owns, with all that the file can see.
    async fn graph(&self, texts: Texts<'_>) -> Result<Graph, Error>;

    /// Whether the two texts give the file the same place in the graph.
    fn links_alike(&self, path: &Path, before: &Source, after: &Source) -> bool;

    /// Whether a file can be compiled as a part of another, which then sees its bodies too.
    fn includes_text(&self) -> bool {
        false
    }

    /// Whether an import can put a file under further settings, which its judge learns from the graph.
    fn shares_files(&self, _texts: Texts<'_>) -> bool {
        false
    }

    /// Whether the file is judged only where it is included.
    fn is_fragment(&self, _path: &Path) -> bool {
        false
    }

    /// Whether what a text search took for an import is one.
    fn is_import_at(&self, _file: &Parsed, _offset: usize) -> bool {
        true
    }

    /// In file order. `None` where nothing is known of them.
    fn declarations(&self, _path: &Path, _file: &Parsed) -> Option<Vec<Declaration>> {
        None
    }

    /// For a toolchain whose `declarations` are not plain: which of the files that can see `changed` could notice
    /// their changes. `None` stands for all.
    async fn narrow(&self, _edit: &Edit<'_>, _changed: &[Arc<Path>]) -> Option<HashSet<Arc<Path>>> {
        None
    }

    /// The names by which code can use a symbol, where its own is not among them.
    fn names_given<'a>(&self, _file: &'a Parsed, _symbol: &'a Symbol) -> Option<Vec<&'a str>> {
        None
    }

    /// Whether the place lies in a declaration that only the file's `insiders` can name.
    fn is_private_at(&self, _file: &Parsed, _offset: usize) -> bool {
        false
    }

    /// What a member's `heading` in this file means to all but the `insiders`, in terms that hold in any file.
    /// `None` if that depends on where it stands.
    fn meaning(&self, _file: &Parsed, _heading: &str) -> Option<String> {
        None
    }

    /// Whose code the change can break, though it spells none of its names. `File` stands for the `insiders`.
    fn reaches_unnamed(&self, _before: &Source, _after: &Source) -> Option<Exposure> {
        None
    }

    /// The files that can name what is private to this one, with itself. `None` stands for all.
    fn insiders(&self, _graph: &Graph, _file: &Arc<Path>) -> Option<BTreeSet<Arc<Path>>> {
        None
    }

    /// What shows, with no judge, that the file on disk has no error.
    fn soundness(&self, _edit: &Edit<'_>, _path: &Path) -> Soundness {
        Soundness::Unknown
    }

    /// Asked once each of the `judged` files has proved to have no new error.
    async fn assemble(&self, _edit: &Edit<'_>, _judged: &[&WorkspacePath]) -> Result<Assembly, Error> {
        Ok(Assembly::default())
    }

    /// The names that a text takes from the module whose path ends in this word. `None` if it may take any.
    fn names_taken(&self, _source: &Source, _module: &str) -> Option<Words> {
        None
    }

    /// Whether the change is to settings that it reads.
    fn changes_settings(&self, _path: &Path, _change: &FileChange) -> bool {
        false
    }

    /// Errors of the build that its judge does not report.
    fn objections(&self, _reader: &Reader, _draft: &Draft) -> Vec<Finding> {
        Vec::new()
    }

    /// Why a judge's word on an edited or deleted file would not settle it.
    async fn doubt(&self, _texts: Texts<'_>, _graph: &Graph, _path: &WorkspacePath) -> Option<String> {
        None
    }

    /// No server can be shown a deletion. This is shown instead, where the file's importers now get `successor`.
    fn stand_in(&self, _texts: Texts<'_>, _gone: &Path, _successor: &Path) -> Option<Source> {
        None
    }

    fn weigh(&self, _suspect: &Suspect<'_>) -> Weight {
        Weight::Rejects
    }

    /// Whether an error in an included file may come only from compiling that file on its own.
    fn may_need_context(&self, _error: &Finding) -> bool {
        true
    }
}

/// A file belongs to the first that owns it.
pub(super) fn owner_among(toolchains: &[Arc<dyn Toolchain>], path: &Path) -> Option<usize> {
    toolchains.iter().position(|toolchain| toolchain.owns(path))
}
