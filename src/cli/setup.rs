//! `dryfit setup`: the entry that makes a client start this dryfit.

use std::error::Error;
use std::path::Path;

use clap::parser::ValueSource;
use clap::{CommandFactory, ValueEnum};
use serde_json::{Map, Value, json};

use super::{Cli, terminal};
use crate::engine::Session;

const ROOT_FLAG: &str = "--workspace-root";
/// A client must wait longer for a call than dryfit does.
const GRACE_SECONDS: u64 = 15;

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Client {
    ClaudeCode,
    ClaudeDesktop,
    Codex,
    Cursor,
    Vscode,
    Gemini,
}

/// The configuration alone goes to standard output, so that it can be redirected into a file.
pub fn run(client: Client, session: &Session) -> Result<(), Box<dyn Error>> {
    // An app that is started from a desktop does not have the shell's PATH.
    let program = std::env::current_exe()?;
    let mut args = given_flags()?;
    if let Some(root) = root(client, session).filter(|_| !args.iter().any(|arg| arg == ROOT_FLAG)) {
        args.extend([ROOT_FLAG.to_owned(), root]);
    }
    let mut entry = Map::new();
    if matches!(client, Client::ClaudeCode | Client::Cursor | Client::Vscode) {
        entry.insert("type".into(), "stdio".into());
    }
    entry.insert("command".into(), serde_json::to_value(&program)?);
    entry.insert("args".into(), args.into());
    entry.extend(environment(client).map(|env| ("env".to_owned(), env)));
    if client == Client::Codex {
        // Codex passes on only a few variables unless they are named.
        entry.insert("env_vars".into(), json!(["VIRTUAL_ENV", "CONDA_PREFIX"]));
        entry.insert("tool_timeout_sec".into(), (session.settings.time_limit.as_secs() + GRACE_SECONDS).into());
    }
    eprintln!("{}", destination(client));
    terminal::print(match client {
        Client::Codex => toml::to_string(&json!({"mcp_servers": {"dryfit": entry}}))?.trim_end().to_owned(),
        Client::Vscode => format!("{:#}", json!({"servers": {"dryfit": entry}})),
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
fn root(client: Client, session: &Session) -> Option<String> {
    match client {
        Client::ClaudeCode | Client::Codex | Client::Gemini => None,
        Client::Cursor | Client::Vscode => Some("${workspaceFolder}".to_owned()),
        Client::ClaudeDesktop => Some(std::path::absolute(session.first_root().ok()?).ok()?.display().to_string()),
    }
}

fn environment(client: Client) -> Option<Value> {
    // Claude Desktop starts its servers without the shell's PATH, where the language servers are.
    let names = std::iter::once("DRYFIT_HOME").chain((client == Client::ClaudeDesktop).then_some("PATH"));
    let set: Map<_, _> = names.filter_map(|name| Some((name.to_owned(), std::env::var(name).ok()?.into()))).collect();
    (!set.is_empty()).then(|| set.into())
}

fn destination(client: Client) -> &'static str {
    match client {
        Client::ClaudeCode => {
            "Merge this into .mcp.json in the project's folder, or run: claude mcp add dryfit -- dryfit"
        }
        Client::ClaudeDesktop => {
            "Merge this into claude_desktop_config.json (Settings > Developer > Edit Config), then restart Claude."
        }
        Client::Codex => "Append this to ~/.codex/config.toml, or to .codex/config.toml in a trusted project.",
        Client::Cursor => "Merge this into .cursor/mcp.json in the project's folder.",
        Client::Vscode => "Merge this into .vscode/mcp.json in the project's folder.",
        Client::Gemini => "Merge this into ~/.gemini/settings.json, or into .gemini/settings.json in a project.",
    }
}
