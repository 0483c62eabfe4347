//! `dryfit check`.

use std::path::PathBuf;
use std::process::ExitCode;

use serde::Deserialize;
use serde_json::Map;
use tokio_util::sync::CancellationToken;

use super::terminal::{print_reply, remark, with_progress};
use crate::sharing::Backend;
use crate::tools::Ending;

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
pub async fn of_files(backend: &Backend, files: &[PathBuf]) -> ExitCode {
    let mut failed = false;
    for file in files {
        // A shell completes names from the current folder, which need not be the root.
        let file = std::path::absolute(file).ok().filter(|path| path.exists()).unwrap_or(file.clone());
        let arguments = [("file", &*file.to_string_lossy()), ("severity", "warning"), ("output", "json")];
        let (arguments, never) =
            (Map::from_iter(arguments.map(|(name, value)| (name.to_owned(), value.into()))), CancellationToken::new());
        let answer = with_progress(&backend.activity, backend.call("diagnostics", arguments, &never)).await;
        let Reply { diagnostics, mut files, error } = serde_json::from_str(&answer.text).unwrap_or_default();
        failed |= answer.ending != Ending::Success || files.iter().any(|file| file.verdict == "errors");
        diagnostics.iter().for_each(|line| print_reply(&line.text));
        remark(files.pop().map_or(error, |file| file.summary));
    }
    if failed { ExitCode::FAILURE } else { ExitCode::SUCCESS }
}

pub async fn since(backend: &Backend, revision: String) -> Result<ExitCode, String> {
    let found = with_progress(&backend.activity, backend.since(revision)).await?;
    found.errors.iter().for_each(|line| print_reply(line));
    found.summary.iter().for_each(remark);
    Ok(if found.passes { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
