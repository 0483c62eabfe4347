//! How a toolchain names the judges that a project itself uses.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use async_trait::async_trait;

use super::report::Report;
use super::stage::Stage;
use crate::check::{Checker, Covers, Graph, Judge, Link, Rank};
use crate::error::Error;
use crate::files::{Draft, FileChange, Snapshot, Texts};
use crate::process::Launcher;

/// The part of a draft that lies in one worktree.
pub struct Occasion<'a> {
    pub top: &'a Path,
    /// Before the draft, and after it.
    pub texts: [Texts<'a>; 2],
    /// The draft's files. Without a draft, all files.
    pub touched: Vec<&'a Path>,
    /// `None` where every judge is wanted that some edit would get.
    pub draft: Option<&'a Draft>,
    pub is_trusted: bool,
    pub(super) checker: &'a Checker,
}

pub struct Appointment {
    pub name: String,
    /// The file that sets it up.
    pub subject: PathBuf,
    /// The name of a file whose server's transport it takes.
    pub sample: PathBuf,
    pub rank: Rank,
    pub covers: Covers,
    pub need: Need,
    /// It is quick and harmless enough to start before the server has answered.
    pub is_eager: bool,
    pub procedure: Box<dyn Procedure>,
}

/// One judge that some edit would get.
pub struct Listed {
    pub name: String,
    pub subject: PathBuf,
    /// Its command, or why it has none.
    pub command: Result<String, String>,
    pub needs_trust: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Need {
    /// It runs none of the project's code.
    Nothing,
    Trust,
    /// Without trust the server's word is enough, and the reply says whose is missing.
    TrustToImprove,
}

/// How one judge is run in a mirror, and its output read.
#[async_trait(?Send)]
pub trait Procedure {
    /// Else that it is missing, with the remedy.
    async fn program(&self, launcher: &Launcher) -> Result<PathBuf, String>;

    /// Those that the user chose, for whoever decides whether to trust it.
    fn arguments(&self) -> &[String] {
        &[]
    }

    /// What tells its run from another of the same subject on the same files.
    fn variant(&self) -> String {
        format!("{:?}", self.arguments())
    }

    /// Its name and procedure in a configuration that has more code switched on.
    fn reserve(&self) -> Option<(String, Box<dyn Procedure>)> {
        None
    }

    async fn run(&self, stage: &Stage<'_>, program: &Path) -> Result<Report, Error>;
}

#[async_trait(?Send)]
pub trait Appointer: Send + Sync {
    async fn appoint(&self, occasion: &Occasion<'_>) -> Vec<Appointment>;

    /// The judges that it runs in other ways, as a server or a reviewer. The occasion has no draft.
    async fn others(&self, _occasion: &Occasion<'_>) -> Vec<Listed> {
        Vec::new()
    }

    /// Where the programs lie that the project in this folder has installed for itself.
    fn program_folders(&self, _snapshot: &Snapshot, _folder: &Path) -> Vec<PathBuf> {
        Vec::new()
    }

    /// What makes the language's tools use the mirror's code, and keep their products out of the workspace.
    async fn variables(&self, _snapshot: &Snapshot, _stage: &Stage<'_>, _folder: &Path) -> Vec<(String, String)> {
        Vec::new()
    }

    /// A judge that goes over the answers of `first`, file by file.
    fn reviewer<'a>(&'a self, first: Box<dyn Judge + 'a>, _snapshot: &'a Snapshot) -> Box<dyn Judge + 'a> {
        first
    }
}

impl Occasion<'_> {
    /// Whether the draft changes a file in a way that `matters`. Without a draft, any change may come.
    pub fn changes(&self, path: &Path, matters: impl Fn(&FileChange) -> bool) -> bool {
        self.draft.is_none_or(|draft| draft.files.iter().any(|(its, change)| **its == *path && matters(change)))
    }

    /// The folder of a file and those above it, up to the top.
    pub fn folders_above<'p>(&self, path: &'p Path) -> impl Iterator<Item = &'p Path> {
        path.ancestors().skip(1).take_while(|folder| folder.starts_with(self.top))
    }

    /// As it is on disk, for files with this extension.
    pub async fn graph(&self, extension: &str) -> Option<Arc<Graph>> {
        let Texts { snapshot, overlays, .. } = self.texts[0];
        self.checker.graph(snapshot, overlays, &self.top.join("any").with_extension(extension)).await.ok()?
    }

    /// These files, and all with this extension that can see one.
    pub async fn with_viewers(&self, extension: &str, files: &[&Path]) -> BTreeSet<PathBuf> {
        let graph = if files.is_empty() || self.draft.is_none() { None } else { self.graph(extension).await };
        let viewers = graph.iter().flat_map(|graph| graph.viewers(files.iter().copied(), Link::is_followed));
        viewers.map(|viewer| &**viewer.file).chain(files.iter().copied()).map(Path::to_owned).collect()
    }
}

/// The program in the first of the project's own `folders` that has it, or else on `PATH`.
pub async fn find_program(
    launcher: &Launcher,
    folders: &[PathBuf],
    name: &str,
    remedy: &str,
) -> Result<PathBuf, String> {
    if let Some(own) = folders.iter().find_map(|folder| launcher.program_at(&folder.join(name))) {
        return Ok(own);
    }
    let place = launcher.place().map(|place| format!(" in {place}")).unwrap_or_default();
    let found = launcher.find(&[name]).await.map_err(|error| error.to_string())?;
    found.ok_or_else(|| format!("{name} was not found{place}; {remedy}"))
}
