//! `dryfit setup`: the entry that makes a client start this dryfit.

use std::error::Error;
use std::path::Path;

use clap::parser::ValueSource;
use clap::{CommandFactory, ValueEnum};
use serde_json::{Map, Value, json};

use super::terminal::remark;
use super::{Cli, terminal};
use crate::workspace::Client;

const ROOT_FLAG: &str = "--workspace-root";
/// A client must wait longer for a call than dryfit does.
const GRACE_SECONDS: u64 = 15;

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Agent {
    ClaudeCode,
    ClaudeDesktop,
    Codex,
    Cursor,
    Vscode,
    Gemini,
}

/// The configuration alone goes to standard output, so that it can be redirected into a file.
pub fn run(agent: Agent, client: &Client) -> Result<(), Box<dyn Error>> {
    if client.settings.trusts {
        return Err("an agent can write a client's configuration, so trust is not put there; run `dryfit trust`".into());
    }
    // An app that is started from a desktop does not have the shell's PATH.
    let program = std::env::current_exe()?;
    let mut args = given_flags()?;
    if let Some(root) = root(agent, client).filter(|_| !args.iter().any(|arg| arg == ROOT_FLAG)) {
        args.extend([ROOT_FLAG.to_owned(), root]);
    }
    let mut entry = Map::new();
    if matches!(agent, Agent::ClaudeCode | Agent::Cursor | Agent::Vscode) {
        entry.insert("type".into(), "stdio".into());
    }
    entry.insert("command".into(), serde_json::to_value(&program)?);
    entry.insert("args".into(), args.into());
    entry.extend(environment(agent).map(|env| ("env".to_owned(), env)));
    if agent == Agent::Codex {
        // Codex passes on only a few variables unless they are named.
        entry.insert("env_vars".into(), json!(["VIRTUAL_ENV", "CONDA_PREFIX"]));
        entry.insert("tool_timeout_sec".into(), (client.settings.time_limit.as_secs() + GRACE_SECONDS).into());
    }
    remark(destination(agent));
    terminal::print(match agent {
        Agent::Codex => toml::to_string(&json!({"mcp_servers": {"dryfit": entry}}))?.trim_end().to_owned(),
        Agent::Vscode => format!("{:#}", json!({"servers": {"dryfit": entry}})),
        _ => format!("{:#}", json!({"mcpServers": {"dryfit": entry}})),
    });
    Ok(())
}

/// The settings that were typed beside `setup`, with folders made absolute.
fn given_flags() -> std::io::Result<Vec<String>> {
    let (command, mut flags) = (Cli::command(), Vec::new());
    let matches = command.clone().get_matches();
    for flag in command.get_arguments() {
        let (id, name) = (flag.get_id().as_str(), format!("--{}", flag.get_long().unwrap_or_default()));
        if matches.value_source(id) != Some(ValueSource::CommandLine) {
            continue;
        }
        for value in matches.get_raw(id).into_iter().flatten() {
            flags.push(name.clone());
            if flag.get_value_names().is_some_and(|names| names == ["DIR"]) {
                flags.push(std::path::absolute(Path::new(value))?.display().to_string());
            } else if flag.get_action().takes_values() {
                flags.push(value.display().to_string());
            }
        }
    }
    Ok(flags)
}

/// `None` for a client that starts its servers in the project's folder.
fn root(agent: Agent, client: &Client) -> Option<String> {
    match agent {
        Agent::ClaudeCode | Agent::Codex | Agent::Gemini => None,
        Agent::Cursor | Agent::Vscode => Some("${workspaceFolder}".to_owned()),
        Agent::ClaudeDesktop => Some(std::path::absolute(client.first_root().ok()?).ok()?.display().to_string()),
    }
}

fn environment(agent: Agent) -> Option<Value> {
    // Claude Desktop starts its servers without the shell's PATH, where the language servers are.
    let names = std::iter::once("DRYFIT_HOME").chain((agent == Agent::ClaudeDesktop).then_some("PATH"));
    let set: Map<_, _> = names.filter_map(|name| Some((name.to_owned(), std::env::var(name).ok()?.into()))).collect();
    (!set.is_empty()).then(|| set.into())
}

fn destination(agent: Agent) -> &'static str {
    match agent {
        Agent::ClaudeCode => {
            "Merge this into .mcp.json in the project's folder, or run: claude mcp add dryfit -- dryfit"
        }
        Agent::ClaudeDesktop => {
            "Merge this into claude_desktop_config.json (Settings > Developer > Edit Config), then restart Claude."
        }
        Agent::Codex => "Append this to ~/.codex/config.toml, or to .codex/config.toml in a trusted project.",
        Agent::Cursor => "Merge this into .cursor/mcp.json in the project's folder.",
        Agent::Vscode => "Merge this into .vscode/mcp.json in the project's folder.",
        Agent::Gemini => "Merge this into ~/.gemini/settings.json, or into .gemini/settings.json in a project.",
    }
}
