//! The errors and warnings of files as they are on disk.

use std::sync::Arc;
use std::time::UNIX_EPOCH;

use futures::StreamExt;

use super::servers::parallelism;
use super::{Budget, Error, Finding, Servers, Workspace, check};
use crate::files::WorkspacePath;
use crate::syntax::Language;

pub struct Diagnosis {
    pub path: WorkspacePath,
    pub findings: Vec<Finding>,
    pub basis: Basis,
}

/// What stands behind a diagnosis.
pub enum Basis {
    Server {
        name: String,
        caveats: Vec<String>,
    },
    SyntaxOnly {
        reason: String,
    },
    Unchecked {
        reason: String,
    },
    /// A server that should have answered did not.
    Unverified {
        reason: String,
    },
}

impl Workspace {
    pub async fn diagnose(&self, paths: &[WorkspacePath], budget: &Budget) -> Result<Vec<Diagnosis>, Error> {
        // Among many, a file that cannot be read is one line of the reply.
        if let [only] = paths {
            self.read_text(only)?;
        }
        let servers = self.servers(budget).await?;
        let phase = self.activity.begin("checking files", paths.len());
        let diagnoses = futures::stream::iter(paths).map(|path| servers.diagnose(path)).buffered(parallelism());
        Ok(diagnoses.inspect(|_| phase.advance(1)).collect().await)
    }

    /// Whether a grammar or a server knows this kind of file.
    pub fn is_source(&self, path: &std::path::Path) -> bool {
        Language::for_path(path).is_some() || self.supervisor.project(path).is_some()
    }

    /// The source files that anyone has changed since the workspace was opened.
    pub fn changed_files(&self) -> Vec<WorkspacePath> {
        self.inventory.scan();
        let opened = self.opened.duration_since(UNIX_EPOCH).unwrap_or_default().as_nanos() as i64;
        let changed =
            self.inventory.files().into_iter().filter(|entry| !entry.ignored && entry.stamp.changed >= opened);
        let sources = changed.filter(|entry| self.is_source(&entry.path));
        let mut paths: Vec<_> = sources.filter_map(|entry| self.boundary.resolve(&entry.path).ok()).collect();
        paths.sort();
        paths.dedup();
        paths
    }
}

impl Servers<'_> {
    async fn diagnose(&self, path: &WorkspacePath) -> Diagnosis {
        let (findings, basis) = match self.judge(path, None).await.map(Arc::new) {
            Ok(judgement) => {
                self.workspace.remember_baseline(path, &judgement);
                match &judgement.declined {
                    Some(reason) => self.by_syntax(path, reason.clone()),
                    None => {
                        let caveats = judgement.caveats.iter().cloned().chain(judgement.blocker()).collect();
                        (judgement.findings.clone(), Basis::Server { name: judgement.server.clone(), caveats })
                    }
                }
            }
            Err(error) if error.is_no_server() || matches!(error, Error::File { .. }) => {
                self.by_syntax(path, error.to_string())
            }
            Err(error) => (Vec::new(), Basis::Unverified { reason: error.to_string() }),
        };
        Diagnosis { path: path.clone(), findings, basis }
    }

    fn by_syntax(&self, path: &WorkspacePath, reason: String) -> (Vec<Finding>, Basis) {
        match self.workspace.read(path) {
            Ok(file) if file.parsed().is_some() => {
                (check::syntax_errors(path, None, &file), Basis::SyntaxOnly { reason })
            }
            _ => (Vec::new(), Basis::Unchecked { reason }),
        }
    }
}
