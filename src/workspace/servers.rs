//! Asking language servers about files, for the disk as it is or for a draft.

use std::cell::LazyCell;
use std::ops::RangeInclusive;
use std::sync::Arc;

use serde_json::{Value, json};
use tokio::sync::RwLockReadGuard;
use tokio::time::Instant;

use super::cpp::Readiness;
use super::{Budget, Error, Finding, Workspace};
use crate::files::{Overlays, WorkspacePath};
use crate::lsp::{self, LspError, Report, Server, Severity};
use crate::ops::File;
use crate::syntax::Language;

/// Exists only under the workspace's lock, and only after the servers were told what changed on disk.
pub struct Servers<'a> {
    pub workspace: &'a Workspace,
    pub budget: &'a Budget,
    pub(super) deadline: Instant,
    /// Taken back when this is dropped.
    overlays: Overlays,
    _shared: Option<RwLockReadGuard<'a, ()>>,
}

pub struct Answered {
    pub value: Value,
    pub server: String,
    /// Why the answer may be wrong or incomplete.
    pub caveats: Vec<String>,
}

/// What a server said of one text of one file.
#[derive(Debug)]
pub(super) struct Judgement {
    pub server: String,
    pub digest: blake3::Hash,
    /// Hints are dropped.
    pub findings: Vec<Finding>,
    /// The lines of code that is switched off, and so was not checked.
    pub skipped: Vec<RangeInclusive<u32>>,
    /// Why the server did not look at the file.
    pub declined: Option<String>,
    pub caveats: Vec<String>,
}

impl Judgement {
    /// Why the findings say nothing of the rest of the file.
    pub fn blocker(&self) -> Option<String> {
        let fatal = self.findings.iter().find(|finding| finding.fatal).map(|finding| {
            format!("{} cannot see past an earlier error ({}); mend that first", self.server, finding.message)
        });
        self.declined.clone().or(fatal)
    }
}

impl Error {
    /// No server can judge the file, as opposed to one that should have and did not.
    pub fn is_no_server(&self) -> bool {
        matches!(
            self,
            Self::NoProfile(_)
                | Self::BrokenProfile(_)
                | Self::Server(LspError::Missing { .. } | LspError::Distrusted { .. })
        )
    }
}

impl Workspace {
    pub(super) fn project(&self, path: &WorkspacePath) -> Result<lsp::Project, Error> {
        self.supervisor.project(path).ok_or_else(|| match self.supervisor.profiles().broken_for(path) {
            Some(broken) => broken.clone().into(),
            None => Error::NoProfile(Language::for_path(path)),
        })
    }

    /// For queries. Waits for a transaction under way.
    pub async fn servers<'a>(&'a self, budget: &'a Budget) -> Result<Servers<'a>, Error> {
        let shared = tokio::time::timeout_at(budget.deadline, self.lock.read()).await.or(Err(Error::Busy))?;
        Ok(Servers::synchronised(self, budget, Some(shared)).await)
    }
}

impl<'a> Servers<'a> {
    pub(super) async fn synchronised(
        workspace: &'a Workspace,
        budget: &'a Budget,
        shared: Option<RwLockReadGuard<'a, ()>>,
    ) -> Self {
        workspace.synchronise().await;
        Self { workspace, budget, deadline: budget.deadline, overlays: Overlays::new(), _shared: shared }
    }

    /// The same servers, seeing a draft. Only a transaction may use this.
    pub(super) fn showing(&self, overlays: Overlays) -> Self {
        Self { workspace: self.workspace, budget: self.budget, deadline: self.deadline, overlays, _shared: None }
    }

    /// The file's server, started if need be.
    pub async fn server(&self, path: &WorkspacePath) -> Result<Arc<Server>, Error> {
        let project = self.workspace.project(path)?;
        let launch = self.workspace.cpp_launch(&project).await?;
        let server = self.workspace.supervisor.server(&project, &launch, self.deadline).await?;
        if !self.overlays.is_empty() {
            server.show(&self.overlays);
        }
        Ok(server)
    }

    /// Whether the file's server has the capability at this JSON pointer.
    pub async fn offers(&self, path: &WorkspacePath, pointer: &str) -> Result<bool, Error> {
        let server = self.server(path).await?;
        Ok(server.capabilities().pointer(pointer).is_some_and(|offer| !offer.is_null() && *offer != false))
    }

    /// A request about a document. Its `textDocument` is filled in.
    pub async fn ask(&self, path: &WorkspacePath, method: &str, mut params: Value) -> Result<Answered, Error> {
        if method.starts_with("textDocument/") {
            params["textDocument"] = json!({"uri": lsp::uri(path)});
        }
        self.with_restart(path, async |server| {
            let caveats = match self.workspace.cpp_prepare(server, path, &self.overlays, self.deadline).await? {
                Readiness::Ready { caveats } => caveats,
                Readiness::Broken { message: reason, .. } | Readiness::Unavailable { reason } => {
                    return Err(Error::Refused(reason));
                }
            };
            let value = server.request(path, method, params.clone(), self.deadline).await?;
            Ok(Answered { value, server: server.profile().name.clone(), caveats })
        })
        .await
    }

    /// `shown` is what the server sees at `path`, where the caller has it. Else that is the file on disk.
    pub(super) async fn judge(&self, path: &WorkspacePath, shown: Option<&File>) -> Result<Judgement, Error> {
        let source = shown.map_or_else(|| self.workspace.read_text(path), |file| Ok(file.source().clone()))?;
        // Most dependents have nothing to report, and are never parsed.
        let file =
            LazyCell::new(|| shown.cloned().unwrap_or_else(|| self.workspace.sources.parse(path, source.clone())));
        self.with_restart(path, async |server| {
            let mut judgement = Judgement {
                server: server.profile().name.clone(),
                digest: source.digest(),
                findings: Vec::new(),
                skipped: Vec::new(),
                declined: None,
                caveats: server.profile().partial.iter().cloned().collect(),
            };
            match self.workspace.cpp_prepare(server, path, &self.overlays, self.deadline).await? {
                Readiness::Ready { caveats } => judgement.caveats.extend(caveats),
                Readiness::Unavailable { reason } => return Ok(Judgement { declined: Some(reason), ..judgement }),
                Readiness::Broken { message, at } => {
                    let offset = source.offset(at.unwrap_or_default());
                    let finding = Finding {
                        fatal: true,
                        is_echo: at.is_none(),
                        ..Finding::error(path, &file, offset..offset, message)
                    };
                    return Ok(Judgement { findings: vec![finding], ..judgement });
                }
            }
            if self.workspace.cpp_builds_clean(server, path, &self.overlays, self.deadline).await? {
                return Ok(judgement);
            }
            match server.diagnose(path, self.deadline).await? {
                Report::Judged(diagnostics) => {
                    let marks = diagnostics.iter().filter(|diagnostic| diagnostic.marks_skipped);
                    judgement.skipped = marks.map(|mark| mark.range.start.line..=mark.range.end.line).collect();
                    let shown = diagnostics.iter().filter(|diagnostic| diagnostic.severity != Severity::Hint);
                    judgement.findings = shown
                        .map(|diagnostic| Finding::of(&self.workspace.boundary, path, &file, diagnostic))
                        .collect();
                    judgement.findings.sort_by_key(|finding| finding.range.start);
                }
                Report::Unjudged(reason) => {
                    judgement.declined = Some(format!("{} does not check the file: {reason}", judgement.server))
                }
            }
            Ok(judgement)
        })
        .await
    }

    async fn with_restart<T>(
        &self,
        path: &WorkspacePath,
        attempt: impl AsyncFn(&Arc<Server>) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let once = async || attempt(&self.server(path).await?).await;
        match once().await {
            Err(Error::Server(LspError::Crashed { .. })) => once().await,
            result => result,
        }
    }
}

impl Drop for Servers<'_> {
    fn drop(&mut self) {
        if !self.overlays.is_empty() {
            self.workspace.supervisor.running().iter().for_each(|server| server.show(&Overlays::new()));
        }
    }
}

/// How many files a server is asked about at once.
pub(super) fn parallelism() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from).min(8)
}
