//! What a toolchain adds to its language server.

use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use async_trait::async_trait;
use tokio::time::Instant;

use crate::check::{Finding, Graph, Judgement};
use crate::error::Error;
use crate::files::{Overlays, Snapshot, WorkspacePath};
use crate::lsp::{Launch, Manner, Profile, Project, Report, Server, Severity};
use crate::ops::File;
use crate::text::Source;

/// One file, as its server is about to be asked for it.
pub struct Question<'a> {
    pub server: &'a Server,
    pub snapshot: &'a Snapshot,
    pub overlays: &'a Overlays,
    /// The one that holds the file, with the draft, where the check has needed it.
    pub graph: Option<&'a Graph>,
    pub path: &'a WorkspacePath,
    pub source: Source,
    pub deadline: Instant,
    /// A draft changes it, though this may be its text before that.
    pub is_in_draft: bool,
    /// Its findings will be sent back to the server, and so must be that one's own.
    pub is_for_actions: bool,
    /// Most dependents have nothing to report, and are never parsed.
    pub(super) file: OnceCell<File>,
}

/// What `doctor` says of a project's toolchain.
#[derive(Default)]
pub struct Inspection {
    pub facts: Vec<(&'static str, String)>,
    /// Each with its remedy.
    pub faults: BTreeSet<String>,
    /// The files that the build names.
    pub listed: BTreeSet<PathBuf>,
}

/// How to find the members that must go by one name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kinship {
    /// The server's own searches follow them.
    Followed,
    /// A type implements an interface unsaid, and the server tells which.
    ByImplementation,
    /// By the bases that classes list. Any class may implement one that has this base.
    ByInheritance { structural_base: &'static str },
}

/// One level, for a formatter that has no style file to go by.
#[derive(Clone, Copy)]
pub struct Indent {
    pub columns: usize,
    pub has_spaces: bool,
}

#[async_trait(?Send)]
pub trait Setup: Send + Sync {
    fn serves(&self, profile: &Profile) -> bool;

    /// The profile that judges a file which is code only because the build says so.
    fn profile_for(&self, _path: &Path) -> Option<&str> {
        None
    }

    /// The profile that judges a project in place of its usual server, which still answers questions about it.
    fn successor(&self, _snapshot: &Snapshot, _project: &Project) -> Option<&str> {
        None
    }

    async fn launch(&self, _snapshot: &Snapshot, _project: &Project, _deadline: Instant) -> Result<Launch, Error> {
        Ok(Launch::default())
    }

    /// Readies the server for a request about a file. Gives the reasons why the answer may be incomplete.
    async fn prepare(
        &self,
        _server: &Server,
        _path: &WorkspacePath,
        _overlays: &Overlays,
        _deadline: Instant,
    ) -> Result<Vec<String>, Error> {
        Ok(Vec::new())
    }

    fn kinship(&self) -> Kinship {
        Kinship::Followed
    }

    /// Whether a declaration of one name in each of these files is of one thing, as in a stub and its module.
    fn share_names(&self, _one: &Path, _other: &Path) -> bool {
        false
    }

    /// A statement that names a member of this type, up to the member's name.
    fn member_access(&self, _type_name: &str) -> Option<String> {
        None
    }

    /// Whether a member of this name can be used only inside its own class, although no error says so.
    fn is_private_to_class(&self, _name: &str) -> bool {
        false
    }

    /// For a language whose tools expect one format of all its code: the indent of that.
    fn only_format(&self) -> Option<Indent> {
        None
    }

    /// Another path at which to have the file's text formatted, for a server that takes no indent from the request.
    async fn place_to_format(
        &self,
        _project: &Project,
        _file: &Path,
        _indent: Indent,
    ) -> Result<Option<PathBuf>, Error> {
        Ok(None)
    }

    /// The file will be asked about with these overlays next, and work on that may begin beside its baseline.
    async fn anticipate(&self, _project: &Project, _path: &WorkspacePath, _overlays: &Overlays) {}

    async fn judge(&self, question: &Question<'_>) -> Result<Judgement, Error>;

    async fn inspect(&self, _snapshot: &Snapshot, _project: &Project) -> Result<Inspection, Error> {
        Ok(Inspection::default())
    }
}

impl Question<'_> {
    pub fn file(&self) -> &File {
        self.file.get_or_init(|| self.snapshot.reader.parse(self.path, self.source.clone()))
    }

    pub fn is_edited(&self) -> bool {
        self.overlays.contains_key(&**self.path)
    }

    pub fn nothing_found(&self) -> Judgement {
        Judgement::empty(&self.server.profile().name)
    }

    pub async fn diagnose(&self, manner: Manner<'_>) -> Result<Judgement, Error> {
        let mut judgement = self.nothing_found();
        match self.server.diagnose(self.path, manner, self.deadline).await? {
            Report::Judged(diagnostics) => {
                let marks = diagnostics.iter().filter(|diagnostic| diagnostic.marks_skipped);
                judgement.switched_off = marks.map(|mark| mark.range.start.line..=mark.range.end.line).collect();
                let shown = diagnostics.iter().filter(|diagnostic| diagnostic.severity != Severity::Hint);
                let finding = |diagnostic| Finding::of(self.snapshot.boundary(), self.path, self.file(), diagnostic);
                judgement.findings = shown.map(finding).collect();
                judgement.findings.sort_by_key(|finding| finding.range.start);
            }
            Report::Unjudged(reason) => {
                judgement.declined = Some(format!("{} does not check the file: {reason}", judgement.judge));
            }
        }
        Ok(judgement)
    }
}
