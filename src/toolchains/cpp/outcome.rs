//! What comes of preparing a file for clangd.

use std::path::PathBuf;

use serde::Serialize;

use crate::text::Position;

/// A file's entry in clangd's `compilationDatabaseChanges`. Its paths are as programs see them.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct CompileCommand {
    pub working_directory: String,
    pub compilation_command: Vec<String>,
}

#[derive(Clone, Debug)]
pub struct Prepared {
    pub command: CompileCommand,
    pub caveats: Vec<Caveat>,
}

/// Something that the reader of clangd's answer should know.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, thiserror::Error)]
pub enum Caveat {
    /// Holds the cause and the remedy.
    #[error("the compiler flags are guessed, since {0}")]
    NoDatabase(String),
    #[error("some compiler flags are unknown, since {0}")]
    LostFlags(String),
    #[error(
        "the build's PCM of module {module} is stale, so importers see an old interface; rebuild the project, or \
         install the clang of clangd's version so that dryfit can build modules itself"
    )]
    Stale { module: String },
    #[error("`mode` is cpp, so the importers of module {module} are not checked; give workspace_open the mode auto")]
    ModulesOff { module: String },
    #[error(
        "module {module} is in the target {library}, which {importer} does not link; link it and run `cmake` again"
    )]
    Unlinked { module: String, importer: String, library: String },
    #[error("{other} declares module {module} too, and one program cannot have both")]
    Namesake { module: String, other: String },
    #[error("{file} is not in the compile database and has the flags of {lender}; add it to the build")]
    Borrowed { file: String, lender: String },
}

impl Caveat {
    /// Whether an answer with no errors may still hide some.
    pub fn weakens(&self) -> bool {
        !matches!(self, Self::Borrowed { .. })
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CompilerError {
    pub file: PathBuf,
    pub position: Position,
    pub message: String,
}

/// Why clangd cannot be asked about a file. An old BMI never stands in for one that is missing.
#[derive(Clone, Debug, thiserror::Error)]
pub enum Unprepared {
    #[error("modules are still building; the build goes on, so send the call again")]
    Building,
    /// `place` is the first error's file and line.
    #[error("module {module} does not compile at {place}: {}", .first.message)]
    Failed { module: String, place: String, first: Box<CompilerError>, others: Vec<CompilerError> },
    #[error("{place}: {}", .at.message)]
    Cycle { place: String, at: CompilerError },
    #[error("{place}: {}", .at.message)]
    Unknown { place: String, at: CompilerError },
    /// dryfit cannot build the module, and the build has no PCM of it that clangd can read.
    #[error("module {module} has no usable BMI: {reason}")]
    Unbuilt { module: String, reason: String },
    /// The compiler crashed or could not run, which says nothing about the code.
    #[error("modules could not be built: {0}")]
    Interrupted(String),
    /// Files changed under the build. `Build::prepare` starts again, and never returns this.
    #[error("files changed while modules were building; send the call again")]
    Outdated,
}

impl Unprepared {
    /// The faults in the code that are the cause; none where the cause lies elsewhere.
    pub fn faults(&self) -> Vec<&CompilerError> {
        match self {
            Self::Failed { first, others, .. } => std::iter::once(&**first).chain(others).collect(),
            Self::Cycle { at, .. } | Self::Unknown { at, .. } => vec![at],
            Self::Building | Self::Unbuilt { .. } | Self::Interrupted(_) | Self::Outdated => Vec::new(),
        }
    }
}

impl CompilerError {
    pub(super) fn place(&self, boundary: &crate::files::Boundary) -> String {
        format!("{}:{}:{}", boundary.show(&self.file), self.position.line + 1, self.position.character + 1)
    }
}

impl From<tokio::task::JoinError> for Unprepared {
    fn from(error: tokio::task::JoinError) -> Self {
        Self::Interrupted(error.to_string())
    }
}

impl From<std::io::Error> for Unprepared {
    fn from(error: std::io::Error) -> Self {
        Self::Interrupted(format!("{error}; check that dryfit's cache folder is writable and has room"))
    }
}
