//! The `workspace_open` and `workspace_status` tools.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{SystemTime, UNIX_EPOCH};

use serde_json::{Value, json};

use super::{Call, Effect, Param, Reply, Set, Tool, ToolError, modules};
use crate::process::Transport;
use crate::toolchains::cpp::{self, Mode};
use crate::workspace::{Choices, Workspace};

pub fn tools() -> Vec<Tool> {
    vec![
        Tool::new(
            "workspace_open",
            &[Set::Core, Set::Modules],
            "Rarely needed: a workspace opens by itself. Use it to change the root or the C++ set-up. \
             Example: {\"root\":\"/src/geo\",\"buildDirectory\":\"build\"}",
            open,
        )
        .effect(Effect::Configures)
        .with([
            Param::text("root", "The project's folder"),
            Param::text("buildDirectory", "Holds compile_commands.json"),
            Param::choice("mode", &["auto", "cpp", "modules"], "cpp skips module work"),
            Param::choice("transport", &["native", "wsl"], ""),
            Param::text("wslDistro", ""),
            Param::text("clangdPath", "Outside the workspace"),
            Param::boolean("experimentalModules", "clangd's own switch"),
        ]),
        Tool::new(
            "workspace_status",
            &[Set::Core, Set::Modules],
            "Servers, progress and recent events; never waits. Use it when a call is slow or unverified. Example: {}",
            async |call| Ok(status_reply(call, &call.workspace()?).await),
        ),
    ]
}

async fn open(call: &Call) -> Result<Reply, ToolError> {
    let arguments = &call.arguments;
    let choices = Choices {
        cpp: cpp::Options {
            build_directory: arguments.text("buildDirectory").map(PathBuf::from),
            mode: match arguments.text("mode") {
                Some("cpp") => Mode::Cpp,
                Some("modules") => Mode::Modules,
                _ => Mode::Auto,
            },
            experimental_modules: arguments.flag("experimentalModules"),
        },
        transport: Transport::chosen(arguments.text("transport"), arguments.text("wslDistro")),
        clangd: arguments.text("clangdPath").map(str::to_owned),
    };
    let workspace = call.client.open(arguments.text("root").map(Path::new), choices).await?;
    workspace.cpp.open_root_project().await?;
    Ok(status_reply(call, &workspace).await)
}

pub(super) async fn status_reply(call: &Call, workspace: &Arc<Workspace>) -> Reply {
    let of_cpp = modules::status_fields(workspace).await;
    let mut status = status(workspace);
    for (name, value) in of_cpp.as_object().into_iter().flatten() {
        status[name] = value.clone();
    }
    call.reply(|| to_text(&status), || status.clone())
}

fn status(workspace: &Workspace) -> Value {
    let board = workspace.search.activity.subscribe().borrow().clone();
    let phase = board.phases.last();
    let event = |(at, text): &(SystemTime, String)| json!({"at": milliseconds(*at), "message": text});
    json!({
        "root": workspace.boundary.root().display().to_string(),
        "state": if phase.is_some() { "busy" } else { "ready" },
        "phase": phase.map(|phase| &phase.progress.name),
        "progressCompleted": phase.map_or(0, |phase| phase.progress.completed),
        "progressTotal": phase.map_or(0, |phase| phase.progress.total),
        "elapsedMs": phase.map_or(0, |phase| phase.started.elapsed().as_millis()),
        "pid": std::process::id(),
        "servers": workspace.pool.supervisor.status(),
        "brokenProfiles": workspace.pool.supervisor.profiles().broken().iter().map(ToString::to_string).collect::<Value>(),
        "events": board.events.iter().map(event).collect::<Value>(),
    })
}

/// Since 1970.
pub(super) fn milliseconds(time: SystemTime) -> u128 {
    time.duration_since(UNIX_EPOCH).unwrap_or_default().as_millis()
}

/// A line for each field that has something to say.
fn to_text(status: &Value) -> String {
    let fields = status.as_object().into_iter().flatten().filter(|(_, value)| is_telling(value));
    let line = |(name, value): (&String, &Value)| match value {
        Value::Array(items) if name == "events" => {
            format!(
                "{name}:{}",
                items.iter().map(|event| format!("\n  {}", inline(&event["message"]))).collect::<String>()
            )
        }
        Value::Array(items) => {
            format!("{name}:{}", items.iter().map(|item| format!("\n  {}", inline(item))).collect::<String>())
        }
        _ => format!("{name}: {}", inline(value)),
    };
    fields.map(line).collect::<Vec<_>>().join("\n")
}

fn is_telling(value: &Value) -> bool {
    !(value.is_null() || value == 0 || value.as_array().is_some_and(Vec::is_empty))
}

fn inline(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Object(fields) => {
            let present = fields.iter().filter(|(_, field)| !field.is_null());
            present.map(|(name, field)| format!("{name} {}", inline(field))).collect::<Vec<_>>().join(", ")
        }
        other => other.to_string(),
    }
}
