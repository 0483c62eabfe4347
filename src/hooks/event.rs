//! Reading an event. Each client has its own names for the same few things, and adds fields with every release.

use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::files::canonical;
use crate::guard::{Change, Earlier, Moment, NativeEdit, Repeat, Replacement};

/// The built-in tools of all clients that never write.
const READERS: &[&str] = &[
    "Read",
    "Grep",
    "Glob",
    "LS",
    "WebFetch",
    "WebSearch",
    "TodoWrite",
    "read_file",
    "read_many_files",
    "list_directory",
    "glob",
    "grep_search",
    "web_fetch",
    "google_web_search",
    "write_todos",
    "update_plan",
    "view_image",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Agent {
    ClaudeCode,
    Codex,
    Gemini,
    Cursor,
}

#[derive(Debug)]
pub struct Event {
    pub agent: Agent,
    pub session: Option<String>,
    /// Where the agent stands, with links resolved.
    pub folder: Option<PathBuf>,
    /// The folders that the client has open.
    pub projects: Vec<PathBuf>,
    /// That of a shell.
    pub command: String,
    /// `None` for an event that is nothing to the guard.
    pub moment: Option<Moment>,
}

impl Event {
    pub fn read(input: &str, blocks: bool) -> Result<Self, String> {
        let wrong = |cause: &dyn std::fmt::Display| {
            format!(
                "--hook reads one event of an agent, such as {{\"tool_input\": {{\"file_path\": \"a.py\"}}}}: {cause}"
            )
        };
        let event: Value = serde_json::from_str(input.trim_start_matches('\u{FEFF}')).map_err(|cause| wrong(&cause))?;
        let name = text(&event, &["hook_event_name"]).or(event["tool_input"].is_object().then_some("PostToolUse"));
        let name = name.ok_or_else(|| wrong(&"it has neither `hook_event_name` nor `tool_input`"))?;
        let roots = event["workspace_roots"].as_array().into_iter().flatten().filter_map(Value::as_str);
        let projects = Vec::from_iter(roots.filter_map(existing));
        let folder = text(&event, &["cwd"]).and_then(existing).or_else(|| projects.first().cloned());
        let (tool, input) = (text(&event, &["tool_name"]).unwrap_or_default(), &event["tool_input"]);
        let command = if tool == "apply_patch" { "" } else { text(input, &["command"]).unwrap_or_default() }.to_owned();
        let edits = || edits(&event, &folder.clone().or_else(|| existing(".")).unwrap_or_default());
        let moment = match name {
            _ if READERS.contains(&tool) || event["tool_target_is_remote"] == true => None,
            "SessionStart" | "sessionStart" => Some(Moment::Start),
            "UserPromptSubmit" | "BeforeAgent" | "beforeSubmitPrompt" => Some(Moment::Prompt),
            "PreToolUse" | "BeforeTool" | "preToolUse" => {
                Some(Moment::Before(edits().into_iter().map(|edit| foreseen(edit, blocks)).collect()))
            }
            "PostToolUse" | "AfterTool" | "postToolUse" | "PostToolUseFailure" | "postToolUseFailure" => {
                let response = &event["tool_response"];
                let has_failed =
                    name.ends_with("Failure") || !response["error"].is_null() || response["staged"] == true;
                Some(Moment::After {
                    edits: if has_failed { Vec::new() } else { edits() },
                    mentions_stash: command.contains("stash"),
                })
            }
            "Stop" | "AfterAgent" | "stop" => Some(Moment::Stop(repeat(&event))),
            _ => None,
        };
        let session = text(&event, &["session_id", "conversation_id"])
            .map(|id| blake3::hash(id.as_bytes()).to_hex()[..20].to_owned());
        Ok(Self { agent: agent(&event, name), session, folder, projects, command, moment })
    }
}

/// Cursor also runs the hooks of Claude Code's settings, and both it and Gemini set that client's variables.
fn agent(event: &Value, name: &str) -> Agent {
    let has = |field| event.get(field).is_some();
    match () {
        () if has("cursor_version") || has("workspace_roots") || name.starts_with(char::is_lowercase) => Agent::Cursor,
        () if has("timestamp") || name.starts_with("Before") || name.starts_with("After") => Agent::Gemini,
        () if has("turn_id") || event["tool_name"] == "apply_patch" => Agent::Codex,
        () => Agent::ClaudeCode,
    }
}

fn repeat(event: &Value) -> Repeat {
    match () {
        () if event["stop_hook_active"] == true || text(event, &["status"]).is_some_and(|it| it != "completed") => {
            Repeat::Yes
        }
        () if event["loop_count"].as_u64().is_some_and(|count| count > 0) => Repeat::IfLastWasHeld,
        () => Repeat::No,
    }
}

/// Unless it is to be judged, it only names its file.
fn foreseen(edit: NativeEdit, blocks: bool) -> NativeEdit {
    if blocks { edit } else { NativeEdit { change: Change::Untold, ..edit } }
}

fn edits(event: &Value, folder: &Path) -> Vec<NativeEdit> {
    let (tool, input) = (text(event, &["tool_name"]).unwrap_or_default(), &event["tool_input"]);
    if tool == "apply_patch" {
        return NativeEdit::of_patch(text(input, &["command", "input", "patch"]).unwrap_or_default(), folder);
    }
    // Another server's tool may mean anything by these names.
    let is_foreign = tool.to_ascii_lowercase().starts_with("mcp");
    let Some(file) = text(input, &["file_path", "notebook_path"]).filter(|_| !is_foreign) else { return Vec::new() };
    let replacement = |it: &Value| {
        let all =
            it["replace_all"] == true || it["allow_multiple"] == true || it["expected_replacements"].as_u64() > Some(1);
        Some(Replacement {
            old: it["old_string"].as_str()?.to_owned(),
            new: it["new_string"].as_str()?.to_owned(),
            all,
        })
    };
    let several = input["edits"].as_array().and_then(|edits| edits.iter().map(replacement).collect());
    let change = match (replacement(input).map(|only| vec![only]).or(several), input["content"].as_str()) {
        (Some(replacements), _) => Change::Replace(replacements),
        (None, Some(content)) => Change::Write(content.to_owned()),
        (None, None) if tool == "Delete" => Change::Delete,
        (None, None) => Change::Untold,
    };
    let (response, shown) = (&event["tool_response"], &event["tool_response"]["returnDisplay"]);
    let earlier = match response["originalFile"].as_str().or(shown["originalContent"].as_str()) {
        _ if response["type"] == "create" || shown["isNewFile"] == true => Earlier::NoFile,
        Some(text) => Earlier::Text(text.to_owned()),
        None => Earlier::Untold,
    };
    vec![NativeEdit { file: folder.join(file), change, earlier }]
}

/// The first of these fields that holds some text.
fn text<'a>(object: &'a Value, names: &[&str]) -> Option<&'a str> {
    names.iter().find_map(|name| object[name].as_str().filter(|text| !text.is_empty()))
}

/// On Windows, Cursor gives a folder as its URI has it: `/c:/src`.
fn existing(folder: &str) -> Option<PathBuf> {
    let has_drive = cfg!(windows) && folder.as_bytes().get(2) == Some(&b':');
    canonical(Path::new(if has_drive { folder.trim_start_matches('/') } else { folder })).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fuzzed_input_is_refused_or_is_an_event_that_can_be_sent_on() {
        let samples = [
            r#"{"session_id":"s","cwd":".","hook_event_name":"PostToolUse","tool_name":"Edit","tool_input":{"file_path":"ñ.py","old_string":"a","new_string":"b"},"tool_response":{"originalFile":"a"}}"#,
            r#"{"turn_id":"t","hook_event_name":"PreToolUse","tool_name":"apply_patch","tool_input":{"command":"*** Begin Patch\n*** Update File: a\n*** Move to: b\n@@\n-a\n+b\n*** End Patch"}}"#,
            r#"{"conversation_id":"c","workspace_roots":["/c:/x","."],"hook_event_name":"stop","status":"completed","loop_count":1}"#,
        ];
        assert!(samples.iter().all(|sample| Event::read(sample, true).is_ok_and(|event| event.moment.is_some())));
        crate::fuzz::run(&samples, |input| {
            assert!(Event::read(input, true).ok().is_none_or(|event| serde_json::to_string(&event.moment).is_ok()));
        });
    }
}
