//! A place that a refactoring could not change safely.

use std::fmt::{self, Display};

use super::WorkspacePath;

/// They sort by their places.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Doubt {
    pub path: WorkspacePath,
    /// From 1, as is the column.
    pub line: u32,
    pub column: u32,
    pub code: String,
    pub reason: String,
}

impl Display for Doubt {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { path, line, column, code, reason } = self;
        write!(formatter, "{path}:{line}:{column}: {code} ({reason})")
    }
}
