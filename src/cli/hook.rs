//! `dryfit check --hook`: what an agent's client runs around the agent's own tools.

use std::panic::AssertUnwindSafe;
use std::process::ExitCode;

use futures::FutureExt;

use super::input;
use super::terminal::{print, remark};
use crate::hooks::{self, Reply};
use crate::workspace::Settings;

pub async fn run(blocks: bool, settings: &Settings) -> ExitCode {
    let reply = match input::read().await {
        // Gemini would take a panic's exit code for a denial.
        Ok(event) => AssertUnwindSafe(hooks::answer(&event, blocks, settings))
            .catch_unwind()
            .await
            .unwrap_or_else(|_| Reply::fault("internal error; please report it with this event")),
        Err(cause) => Reply::fault(&cause.to_string()),
    };
    reply.output.iter().for_each(print);
    reply.remark.iter().for_each(remark);
    reply.code.into()
}
