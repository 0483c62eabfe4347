//! `dryfit call`.

use std::io::IsTerminal;
use std::process::ExitCode;

use serde_json::{Map, Value};
use tokio_util::sync::CancellationToken;

use super::input;
use super::terminal::{print_reply, remark, with_progress};
use crate::sharing::Backend;
use crate::tools::Ending;

pub async fn run(backend: &Backend, tool: &str, json: Option<String>) -> ExitCode {
    let arguments = match arguments(json).await {
        Ok(arguments) => arguments,
        Err(error) => {
            remark(format_args!("the arguments must be one JSON object, such as {{\"file\": \"a.py\"}}: {error}"));
            return ExitCode::from(2);
        }
    };
    let answer = with_progress(&backend.activity, backend.call(tool, arguments, &CancellationToken::new())).await;
    print_reply(&answer.text);
    if backend.is_alone().await && answer.text.lines().next().is_some_and(|status| status.contains("; draft ")) {
        remark("The draft ends with this command, so the next one must hold every step again.");
    }
    match answer.ending {
        Ending::Success => ExitCode::SUCCESS,
        Ending::Failure => ExitCode::FAILURE,
        Ending::WrongCall => ExitCode::from(2),
    }
}

async fn arguments(json: Option<String>) -> std::io::Result<Map<String, Value>> {
    let from_input = json.as_deref().map_or(!std::io::stdin().is_terminal(), |json| json == "-");
    let text = if from_input { input::read().await? } else { json.unwrap_or_default() };
    match text.trim() {
        "" => Ok(Map::new()),
        text => Ok(serde_json::from_str(text)?),
    }
}
