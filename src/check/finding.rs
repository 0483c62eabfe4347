//! An error or a warning, with what it takes to mend it without another read.

use std::ops::Range;

use crate::files::{Boundary, WorkspacePath};
use crate::index::snippet;
use crate::lsp::{Diagnostic, Related, Severity};
use crate::ops::File;
use crate::text::Position;

const RELATED_KEPT: usize = 2;
/// A minified file may be one line, with an error in each statement.
const MAX_LINE_BYTES: usize = 2_000;

#[derive(Clone, Debug)]
pub struct Finding {
    pub path: WorkspacePath,
    pub range: Range<Position>,
    pub severity: Severity,
    pub code: Option<String>,
    pub message: String,
    /// The source line, trimmed.
    pub line: String,
    /// The target of the enclosing symbol.
    pub symbol: Option<String>,
    /// The titles of the server's quick fixes.
    pub fixes: Vec<String>,
    /// Other places in the workspace that explain it, such as the line of a template that failed.
    pub related: Vec<(WorkspacePath, Related)>,
    /// It hides every other error in its file.
    pub fatal: bool,
    /// It only says that a module which the file imports did not build.
    pub is_echo: bool,
    /// As the server gave it. `None` for what dryfit found itself.
    pub diagnostic: Option<Box<Diagnostic>>,
}

impl Finding {
    /// An error that dryfit found itself, at these bytes.
    pub fn error(path: &WorkspacePath, file: &File, bytes: Range<usize>, message: impl Into<String>) -> Self {
        let source = file.source();
        let (outline, line) = (file.parsed().map(|parsed| parsed.outline()), source.line(source.line_of(bytes.start)));
        Self {
            path: path.clone(),
            range: source.position(bytes.start)..source.position(bytes.end),
            severity: Severity::Error,
            code: None,
            message: message.into(),
            line: if line.len() > MAX_LINE_BYTES { snippet(source, bytes.start) } else { line }.trim().to_owned(),
            symbol: outline.and_then(|outline| Some(outline.target(outline.enclosing(bytes.start)?))),
            fixes: Vec::new(),
            related: Vec::new(),
            fatal: false,
            is_echo: false,
            diagnostic: None,
        }
    }

    pub fn of(boundary: &Boundary, path: &WorkspacePath, file: &File, diagnostic: &Diagnostic) -> Self {
        let source = file.source();
        let bytes = source.offset(diagnostic.range.start)..source.offset(diagnostic.range.end);
        let admitted = |related: &Related| Some((boundary.resolve(&related.path).ok()?, related.clone()));
        Self {
            related: diagnostic.related.iter().filter_map(admitted).take(RELATED_KEPT).collect(),
            severity: diagnostic.severity,
            code: diagnostic.code.clone(),
            fixes: diagnostic.fixes.clone(),
            fatal: diagnostic.fatal,
            diagnostic: Some(Box::new(diagnostic.clone())),
            ..Self::error(path, file, bytes, &diagnostic.message)
        }
    }

    /// Whether showing its cause to a server again could spoil that one too, and unnoticed.
    pub fn is_lasting(&self) -> bool {
        self.diagnostic.as_ref().is_some_and(|diagnostic| diagnostic.is_lasting)
    }

    /// Whether it is about an import that the judge could not follow.
    pub fn is_unresolved(&self) -> bool {
        self.diagnostic.as_ref().is_some_and(|diagnostic| diagnostic.is_unresolved)
    }

    /// Whether it only tells of an error in a file that its own includes.
    pub fn repeats(&self, other: &Self) -> bool {
        self.related.iter().any(|(path, place)| *path == other.path && place.range.start.line == other.range.start.line)
    }

    /// As a warning, with the reason why it is no more.
    pub fn lightened(self, reason: &str) -> Self {
        let message = match self.message.split_once('\n') {
            Some((first, rest)) => format!("{first} ({reason})\n{rest}"),
            None => format!("{} ({reason})", self.message),
        };
        Self { severity: Severity::Warning, message, ..self }
    }

    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }
}
