//! What comes of preparing a file for clangd.

use std::path::PathBuf;

use serde::Serialize;

use super::messages::{Message, Place};
use crate::error::Error;
use crate::files::Boundary;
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
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, thiserror::Error)]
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
    #[error("module {module} is declared in {file}, which the build lacks; add it, and configure again")]
    Unlisted { module: String, file: String },
    #[error(
        "module {module} is private to the target {library}, so CMake lets only that one's private sources import it"
    )]
    Private { module: String, library: String },
    #[error("CMake does not scan the source for modules; set CXX_SCAN_FOR_MODULES, and run `cmake` again")]
    Unscanned,
    #[error("CMake wants just the sources that declare an importable module in a FILE_SET of CXX_MODULES; mend that")]
    Misplaced,
    #[error("not in the compile database, and so judged with a neighbour's flags; add it to the build if it is new")]
    Borrowed,
}

impl Prepared {
    pub fn weakening(&self) -> Vec<String> {
        self.caveats.iter().filter(|caveat| caveat.weakens()).map(ToString::to_string).collect()
    }
}

impl Caveat {
    /// Whether an answer with no errors may still hide some.
    pub fn weakens(&self) -> bool {
        !matches!(self, Self::Borrowed)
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
    #[error("the compiler is still at work, and goes on; send the call again")]
    Building,
    /// `first` is the first error, with its place.
    #[error("module {module} does not compile{first}")]
    Failed { module: String, first: String, messages: Vec<Message> },
    #[error("{place}: {}", .at.message)]
    Cycle { place: String, at: CompilerError },
    #[error("{place}: {}", .at.message)]
    Unknown { place: String, at: CompilerError },
    /// dryfit cannot build the module, and the build has no PCM of it that clangd can read.
    #[error("module {module} has no usable BMI: {reason}")]
    Unbuilt { module: String, reason: String },
    #[error("the build compiles it in a language that clang does not check")]
    OtherLanguage,
    /// The compiler crashed or could not run, which says nothing about the code.
    #[error("the compiler failed: {0}")]
    Interrupted(String),
    /// Files changed under the build. `Build::prepare` starts again, and never returns this.
    #[error("files changed while they were compiled; send the call again")]
    Outdated,
}

impl Unprepared {
    pub(super) fn failed(module: &str, boundary: &Boundary, messages: Vec<Message>) -> Self {
        let describe = |error: &Message| {
            let at =
                |Place { file, point }: &Place| format!(" at {}:{}:{}", boundary.show(file), point.0 + 1, point.1 + 1);
            format!("{}: {}", error.place.as_ref().map(at).unwrap_or_default(), error.text)
        };
        let first = messages.iter().find(|message| message.is_error()).map(describe).unwrap_or_default();
        Self::Failed { module: module.to_owned(), first, messages }
    }
}

impl CompilerError {
    pub(super) fn place(&self, boundary: &Boundary) -> String {
        format!("{}:{}:{}", boundary.show(&self.file), self.position.line + 1, self.position.character + 1)
    }
}

impl From<Unprepared> for Error {
    fn from(unprepared: Unprepared) -> Self {
        match unprepared {
            Unprepared::Building | Unprepared::Outdated => Self::Building,
            other => Self::Refused(other.to_string()),
        }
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
