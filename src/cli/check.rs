//! `dryfit check`.

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;

use serde::Deserialize;
use serde_json::Map;
use tokio_util::sync::CancellationToken;

use super::terminal::{print_reply, remark, with_progress};
use crate::tools::{Ending, Toolbox};

/// What the `diagnostics` tool says of one file.
pub struct Checked {
    /// Each as `file:line:column: severity: message`.
    pub lines: Vec<String>,
    /// What stands behind them, or why the file could not be checked.
    pub summary: String,
    pub has_errors: bool,
    pub is_finished: bool,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Reply {
    diagnostics: Vec<Line>,
    files: Vec<Summary>,
    error: String,
}

#[derive(Deserialize)]
struct Line {
    text: String,
}

#[derive(Deserialize)]
struct Summary {
    verdict: String,
    summary: String,
}

/// Diagnostics go to standard output, and what stands behind them to standard error.
pub async fn run(toolbox: &Arc<Toolbox>, files: &[PathBuf]) -> ExitCode {
    let mut failed = false;
    for file in files {
        // A shell completes names from the current folder, which need not be the root.
        let file = std::path::absolute(file).ok().filter(|path| path.exists()).unwrap_or(file.clone());
        let checked = with_progress(&toolbox.client.activity, diagnose(toolbox, &file, "warning")).await;
        checked.lines.iter().for_each(|line| print_reply(line));
        remark(&checked.summary);
        failed |= checked.has_errors || !checked.is_finished;
    }
    if failed { ExitCode::FAILURE } else { ExitCode::SUCCESS }
}

pub async fn diagnose(toolbox: &Arc<Toolbox>, file: &Path, severity: &str) -> Checked {
    let arguments = [("file", &*file.to_string_lossy()), ("severity", severity), ("output", "json")]
        .map(|(name, value)| (name.to_owned(), value.into()));
    let answer = toolbox.call("diagnostics", Map::from_iter(arguments), CancellationToken::new()).await;
    let Reply { diagnostics, mut files, error } = serde_json::from_str(&answer.text).unwrap_or_default();
    Checked {
        lines: diagnostics.into_iter().map(|line| line.text).collect(),
        has_errors: files.iter().any(|file| file.verdict == "errors"),
        summary: files.pop().map_or(error, |file| file.summary),
        is_finished: answer.ending == Ending::Success,
    }
}
