//! `dryfit check --hook`: what Claude Code runs after one of its own tools has written a file.

use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;

use serde::Deserialize;

use super::terminal::remark;
use super::{check, input};
use crate::tools::Toolbox;

/// The one exit code on which Claude reads standard error. On any other failure, only the user does.
const TELL_THE_AGENT: u8 = 2;
const ERRORS_SHOWN: usize = 20;

#[derive(Deserialize)]
struct Event {
    #[serde(default)]
    cwd: PathBuf,
    tool_input: ToolInput,
}

#[derive(Deserialize)]
struct ToolInput {
    file_path: Option<PathBuf>,
}

/// The project's folder. A hook's current folder follows the agent's `cd`.
pub fn project_folder() -> Option<std::ffi::OsString> {
    std::env::var_os("CLAUDE_PROJECT_DIR")
}

pub async fn run(toolbox: &Arc<Toolbox>) -> Result<ExitCode, Box<dyn std::error::Error>> {
    let event: Event = serde_json::from_str(&input::read().await?).map_err(|error| {
        format!("--hook reads a PostToolUse event, such as {{\"tool_input\": {{\"file_path\": \"a.py\"}}}}: {error}")
    })?;
    let workspace = toolbox.client.workspace()?;
    // An agent also writes notes and plans, in the project and elsewhere.
    let written = event.tool_input.file_path.and_then(|file| workspace.boundary.resolve(event.cwd.join(file)).ok());
    let Some(file) = written.filter(|file| file.is_file() && workspace.is_source(file)) else {
        return Ok(ExitCode::SUCCESS);
    };
    let checked = check::diagnose(toolbox, &file, "error").await;
    if !checked.is_finished {
        return Err(checked.summary.into());
    }
    if !checked.has_errors {
        return Ok(ExitCode::SUCCESS);
    }
    remark(&checked.summary);
    checked.lines.iter().take(ERRORS_SHOWN).for_each(remark);
    if checked.lines.len() > ERRORS_SHOWN {
        remark(format_args!("and {} more, which `dryfit check {file}` lists", checked.lines.len() - ERRORS_SHOWN));
    }
    Ok(ExitCode::from(TELL_THE_AGENT))
}
