//! Why a call could not be carried out. Each message says what to do next.

use std::sync::Arc;
use std::time::Duration;

use crate::files::{BadFile, CommitError, DraftError, NotAdmitted, NotPrivate, PathError, WorkspacePath};
use crate::index::IndexError;
use crate::lsp::{BrokenProfile, LspError};
use crate::ops::{File, NoTree, OpError};
use crate::syntax::{Language, Parsed, TargetError};

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Path(#[from] PathError),
    #[error(transparent)]
    NotAdmitted(#[from] NotAdmitted),
    #[error(transparent)]
    NotPrivate(#[from] NotPrivate),
    #[error(transparent)]
    File(#[from] BadFile),
    #[error(transparent)]
    Draft(#[from] DraftError),
    #[error("{path}: {cause}{}", more_grammars(.path))]
    NoTree { path: String, cause: NoTree },
    #[error("{path}: {cause}")]
    Target { path: String, cause: TargetError },
    #[error("{path}{}: {cause}", cause.place())]
    Operation { path: String, cause: OpError },
    #[error("{}", failed_steps(.failed, *.count, .draft.as_deref()))]
    Steps { failed: Vec<FailedStep>, count: usize, draft: Option<String> },
    /// Its arguments do not fit its operation.
    #[error("{0}")]
    WrongStep(String),
    /// All steps were taken, and together leave something that more steps must mend.
    #[error(
        "{cause}. Nothing was written; the edit is kept as draft {draft}: send edit with draft=\"{draft}\" and the steps that it lacks"
    )]
    Unsettled { cause: Box<Error>, draft: String },
    #[error(
        "another program has changed {} since you read it, and nothing was written. The present text:\n{}\n\
         Send the edit again, with that change in it if it is to stay.",
        .names.join(", "), .texts.join("\n\n")
    )]
    ChangedSinceRead { names: Vec<String>, texts: Vec<String> },
    #[error(transparent)]
    Commit(#[from] CommitError),
    #[error(transparent)]
    Server(#[from] LspError),
    #[error("{}", no_profile(*.0))]
    NoProfile(Option<&'static Language>),
    #[error(transparent)]
    BrokenProfile(#[from] BrokenProfile),
    #[error(transparent)]
    Index(#[from] IndexError),
    #[error("the workspace is still being indexed; send the call again to wait for the rest")]
    Indexing,
    #[error("the compiler is still at work; send the call again to wait for the rest")]
    Building,
    /// Work that goes on from where it was, when the call is sent again.
    #[error("{0}")]
    Late(String),
    #[error(
        "dryfit was started with --read-only, so nothing is written; dry_run=true still gives the diff and the verdict"
    )]
    ReadOnly,
    #[error(
        "another call still held these files or their server at the time limit; nothing was written, so send the call again"
    )]
    Busy,
    #[error("the call was cancelled, and nothing was written")]
    Cancelled,
    #[error("the call reached its time limit of {0:?}, and nothing was written; send it again, or raise --time-limit")]
    TimeLimit(Duration),
    #[error("internal error in dryfit: {0}")]
    Panic(#[from] tokio::task::JoinError),
    /// A project that does not load, with the cause and the remedy.
    #[error("{0}")]
    Unjudgeable(String),
    /// A request that cannot be met, for a reason that only its own feature knows.
    #[error("{0}")]
    Refused(String),
}

#[derive(Debug)]
pub struct FailedStep {
    /// From 1.
    pub number: usize,
    pub name: String,
    pub cause: Error,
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

    /// Only time was lacking.
    pub fn is_late(&self) -> bool {
        matches!(self, Self::Server(LspError::Timeout { .. }) | Self::Building | Self::Late(_))
    }
}

/// For a call that needs the file's symbols.
pub fn tree_of(path: &WorkspacePath, file: &File) -> Result<Arc<Parsed>, Error> {
    file.tree().cloned().map_err(|cause| Error::NoTree { path: path.to_string(), cause })
}

fn failed_steps(failed: &[FailedStep], count: usize, draft: Option<&str>) -> String {
    let lines = failed
        .iter()
        .map(|FailedStep { number, name, cause }| format!("step {number} of {count} ({name}) failed: {cause}\n"));
    let kept = draft.map(|id| {
        format!(" The other steps are kept as draft {id}: send edit with draft=\"{id}\" and only the mended steps.")
    });
    format!("{}Nothing was written.{}", String::from_iter(lines), kept.unwrap_or_default())
}

fn no_profile(language: Option<&Language>) -> String {
    match language {
        Some(language) if language.is_data() => format!("no server checks {}", language.name),
        Some(language) => format!("no server is set up for {}; a profile adds one", language.name),
        None => "no grammar or server knows this kind of file".to_owned(),
    }
}

#[cfg(feature = "language-pack")]
fn more_grammars(path: &str) -> String {
    let name = crate::syntax::pack::name_for(std::path::Path::new(path));
    name.map(|name| format!(", and the user can run `dryfit grammar add {name}`, then restart dryfit"))
        .unwrap_or_default()
}

#[cfg(not(feature = "language-pack"))]
fn more_grammars(_: &str) -> &'static str {
    ""
}
