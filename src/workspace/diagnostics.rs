//! The errors and warnings of files as they are on disk.

use std::sync::Arc;
use std::time::{SystemTime, UNIX_EPOCH};

use futures::StreamExt;

use super::shared::Workspace;
use crate::budget::Budget;
use crate::check::{Answer, Finding, Judgement, syntax_errors};
use crate::error::Error;
use crate::files::{Reader, WorkspacePath};
use crate::judges::parallelism;
use crate::syntax::{Language, is_cmake};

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
            self.reader().read_text(only)?;
        }
        self.cpp.look_up(paths).await;
        let navigator = self.navigator(paths, budget).await?;
        let servers = navigator.servers.judging();
        let phase = self.search.activity.begin("checking files", paths.len());
        let ask = async |path: &WorkspacePath| {
            let graph = self.checker.graph_to_judge(&servers.snapshot, path).await?;
            servers.judge(path, None, graph.as_deref()).await
        };
        let judge = async |path| ask(path).await.map_or_else(Answer::from, |it| Answer::Judged(Arc::new(it)));
        let answers = futures::stream::iter(paths).map(judge).buffered(parallelism()).inspect(|_| phase.advance(1));
        let answers: Vec<_> = paths.iter().zip(answers.collect::<Vec<_>>().await).collect();
        let judged = answers.iter().filter_map(|(path, answer)| match answer {
            Answer::Judged(judgement) => Some(((*path).clone(), judgement.clone())),
            _ => None,
        });
        self.checker.remember(&servers.snapshot, judged.collect());
        Ok(answers.into_iter().map(|(path, answer)| diagnosis(self.reader(), path, answer)).collect())
    }

    /// Whether a grammar or a server knows this kind of file.
    pub fn is_source(&self, path: &std::path::Path) -> bool {
        Language::for_path(path).is_some() || self.pool.supervisor.project(path).is_some()
    }

    /// The source files that anyone has changed since that time.
    pub fn changed_files(&self, since: SystemTime) -> Vec<WorkspacePath> {
        self.search.inventory.scan();
        let since = since.duration_since(UNIX_EPOCH).unwrap_or_default().as_nanos() as i64;
        let changed =
            self.search.inventory.files().into_iter().filter(|entry| !entry.ignored && entry.stamp.changed >= since);
        let sources = changed.filter(|entry| self.is_source(&entry.path));
        let mut paths: Vec<_> = sources.filter_map(|entry| self.boundary.resolve(&entry.path).ok()).collect();
        paths.sort();
        paths.dedup();
        paths
    }
}

fn diagnosis(reader: &Reader, path: &WorkspacePath, answer: Answer) -> Diagnosis {
    let by_syntax = |reason| match reader.read(path) {
        Ok(file) if file.parsed().is_some() || is_cmake(path) => {
            (syntax_errors(path, None, &file), Basis::SyntaxOnly { reason })
        }
        _ => (Vec::new(), Basis::Unchecked { reason }),
    };
    let (findings, basis) = match answer {
        Answer::Judged(judgement) => match &*judgement {
            Judgement { declined: Some(reason), .. } => by_syntax(reason.clone()),
            Judgement { judge, findings, caveats, .. } => {
                let caveats = caveats.iter().cloned().chain(judgement.blocker()).collect();
                (findings.clone(), Basis::Server { name: judge.clone(), caveats })
            }
        },
        Answer::Blind(reason) => by_syntax(reason),
        Answer::Unfinished(cause) => (Vec::new(), Basis::Unverified { reason: cause.reason }),
    };
    Diagnosis { path: path.clone(), findings, basis }
}
