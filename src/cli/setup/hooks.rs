//! The hooks by which a client runs the guard.

use std::error::Error;

use serde_json::{Map, Value, json};

use super::agent::Agent;
use crate::files::Home;

/// The event before an edit comes first. Each has the tools that it is for, if it is about tools.
type Events = &'static [(&'static str, Option<&'static str>)];

const CLAUDE_CODE: Events = &[
    ("PreToolUse", Some("Edit|MultiEdit|Write")),
    ("SessionStart", None),
    ("UserPromptSubmit", None),
    ("PostToolUse", Some("^(Edit|MultiEdit|Write|NotebookEdit|Bash|PowerShell|mcp__.*)$")),
    ("PostToolUseFailure", Some("Bash|PowerShell")),
    ("Stop", None),
];
const CODEX: Events = &[
    ("PreToolUse", Some("apply_patch")),
    ("SessionStart", None),
    ("UserPromptSubmit", None),
    ("PostToolUse", Some("^(apply_patch|Bash|mcp__.*)$")),
    ("Stop", None),
];
const GEMINI: Events = &[
    ("BeforeTool", Some("^(replace|write_file)$")),
    ("SessionStart", None),
    ("BeforeAgent", None),
    ("AfterTool", Some("^(replace|write_file|run_shell_command|mcp_.*)$")),
    ("AfterAgent", None),
];
const CURSOR: Events = &[
    ("preToolUse", Some("^(Write|Delete)$")),
    ("sessionStart", None),
    ("beforeSubmitPrompt", None),
    ("postToolUse", Some("^(Write|Delete|Shell|MCP:.*)$")),
    ("postToolUseFailure", Some("^Shell$")),
    ("stop", None),
];

/// For each event, the one entry of its list. `seconds` is how long the client is to wait for a hook.
pub fn entries(
    agent: Agent,
    words: &[String],
    blocks: bool,
    seconds: u64,
) -> Result<Map<String, Value>, Box<dyn Error>> {
    let events = match agent {
        Agent::Codex => CODEX,
        Agent::Gemini => GEMINI,
        Agent::Cursor => CURSOR,
        _ => CLAUDE_CODE,
    };
    let mut entries = Map::new();
    for (place, (event, matcher)) in events.iter().enumerate().skip(usize::from(!blocks)) {
        let words = Vec::from_iter(words.iter().map(String::as_str).chain((place == 0).then_some("--block")));
        let mut handler = command(agent, &words)?;
        handler["timeout"] = if agent == Agent::Gemini { seconds * 1_000 } else { seconds }.into();
        let mut entry = Map::from_iter(matcher.map(|matcher| ("matcher".to_owned(), matcher.into())));
        match handler {
            Value::Object(fields) if agent == Agent::Cursor => entry.extend(fields),
            handler => drop(entry.insert("hooks".to_owned(), json!([handler]))),
        }
        entries.insert((*event).to_owned(), json!([entry]));
    }
    Ok(entries)
}

/// Whether a hook runs nothing but this guard, so that `setup` may replace it.
pub fn is_ours(handler: &Value) -> bool {
    let arguments = handler["args"].as_array().into_iter().flatten();
    let line = Vec::from_iter([&handler["command"]].into_iter().chain(arguments).filter_map(Value::as_str)).join(" ");
    let after_program = line.split_once(" check --hook").filter(|(before, _)| before.contains("dryfit"));
    after_program.is_some() && !["&&", "|", ";", ">", "`"].iter().any(|joint| line.contains(joint))
}

fn command(agent: Agent, words: &[&str]) -> Result<Value, Box<dyn Error>> {
    if cfg!(unix) {
        let home = Home::named()
            .map(|home| shlex::try_quote(&home.to_string_lossy()).map(|home| format!("DRYFIT_HOME={home} ")));
        let line = home.transpose()?.unwrap_or_default() + &shlex::try_join(words.iter().copied())?;
        return Ok(json!({"type": "command", "command": line}));
    }
    // Claude Code would hand a line to Git Bash or to PowerShell, whichever is there. The others use PowerShell.
    if agent == Agent::ClaudeCode {
        return Ok(json!({"type": "command", "command": words[0], "args": words[1..]}));
    }
    let is_plain = |word: &str| word.chars().all(|it| it.is_ascii_alphanumeric() || r"-_.:\/".contains(it));
    let quoted = words
        .iter()
        .map(|word| if is_plain(word) { (*word).to_owned() } else { format!("'{}'", word.replace('\'', "''")) });
    // Cursor adds the call operator itself.
    let operator = if is_plain(words[0]) || agent == Agent::Cursor { "" } else { "& " };
    Ok(json!({"type": "command", "command": format!("{operator}{}", Vec::from_iter(quoted).join(" "))}))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[cfg(unix)]
    #[test]
    fn the_plugin_has_the_hooks_that_setup_writes() {
        let plugin: Value = serde_json::from_str(include_str!("../../../.claude-plugin/plugin.json")).unwrap();
        let mut wanted = Value::from(entries(Agent::ClaudeCode, &["dryfit".to_owned()], false, 60).unwrap());
        for entry in wanted.as_object_mut().unwrap().values_mut() {
            entry[0]["hooks"][0]["command"] = "dryfit check --hook".into();
        }
        assert_eq!(plugin["hooks"], wanted);
    }

    #[test]
    fn a_hook_that_does_more_is_the_users() {
        let is_ours = |command: &str| is_ours(&json!({"command": command}));
        assert!(is_ours("dryfit check --hook") && is_ours("'/a b/dryfit' check --hook --block"));
        assert!(!is_ours("fmt && dryfit check --hook") && !is_ours("other check --hook") && !is_ours("dryfit doctor"));
    }
}
