//! `dryfit setup`: the entries that make a client start this dryfit, and run its guard.

mod agent;
mod hooks;
mod json;
mod toml;
mod write;

use std::error::Error;
use std::path::Path;

use agent::Agent;
use clap::parser::ValueSource;
use clap::{Args, CommandFactory};
use serde_json::{Map, Value, json};

use super::Cli;
use super::terminal::{print, remark};
use crate::files::read_bytes;
use crate::sharing::TOOLCHAIN_VARIABLES;
use crate::workspace::Client;

const ROOT_FLAG: &str = "--workspace-root";
/// A client must wait longer for a call than dryfit does.
const GRACE_SECONDS: u64 = 15;

#[derive(Args)]
pub struct Request {
    #[arg(value_name = "CLIENT")]
    agent: Agent,
    /// Also guard the edits that the agent makes with its own tools
    #[arg(long)]
    hooks: bool,
    /// With --hooks: deny an edit that would bring new errors, before it is written
    #[arg(long, requires = "hooks")]
    block: bool,
    /// Merge the configuration into the client's files in this project, and keep all else in them
    #[arg(long)]
    write: bool,
}

/// The configuration alone goes to standard output, so that it can be redirected into a file.
pub fn run(request: &Request, client: &Client) -> Result<(), Box<dyn Error>> {
    let agent = request.agent;
    if client.settings.grant.is_some() {
        return Err("an agent can write a client's configuration, so trust is not put there; run `dryfit trust`".into());
    }
    // An app that is started from a desktop does not have the shell's PATH.
    let program = std::env::current_exe()?.into_os_string().into_string().or(Err("dryfit's own path is not UTF-8"))?;
    let (flags, seconds) = (given_flags()?, client.settings.time_limit.as_secs() + GRACE_SECONDS);
    let server = json!({"dryfit": server_entry(agent, client, (&program, flags.clone()), seconds)});
    let mut parts = vec![(agent.servers_file(), Map::from_iter([(agent.servers_key().to_owned(), server)]))];
    if request.hooks {
        let file =
            agent.hooks_file().ok_or("the guard serves claude-code, codex, cursor and gemini; leave --hooks out")?;
        let words = [vec![program, "check".to_owned(), "--hook".to_owned()], flags].concat();
        let mut part = Map::from_iter((agent == Agent::Cursor).then(|| ("version".to_owned(), 1.into())));
        part.insert("hooks".to_owned(), hooks::entries(agent, &words, request.block, seconds)?.into());
        if file == agent.servers_file() { parts[0].1.extend(part) } else { parts.push((file, part)) }
    }
    if request.write {
        return write_all(request, client, parts);
    }
    let whole = Value::from_iter(parts.into_iter().flat_map(|(_, part)| part));
    remark(agent.destination(request.hooks));
    print(if agent == Agent::Codex { ::toml::to_string(&whole)?.trim_end().to_owned() } else { format!("{whole:#}") });
    Ok(())
}

fn write_all(request: &Request, client: &Client, parts: Vec<(&str, Map<String, Value>)>) -> Result<(), Box<dyn Error>> {
    let project =
        client.first_root().or(Err("this is no project's folder; run it in one, or give --workspace-root"))?;
    let place = |(file, part)| Some((request.agent.path_of(file, project)?, part));
    let files = parts.into_iter().map(place).collect::<Option<Vec<_>>>().ok_or("the user's folder is not known")?;
    for ((path, _), has_changed) in files.iter().zip(write::merge_into(&files)?) {
        print(format!("{} {}", if has_changed { "Wrote" } else { "Already set up:" }, path.display()));
        if let Some(fault) = read_bytes(path).ok().and_then(|content| request.agent.objection_to(&content)) {
            remark(format!("But the client will not read that file, which was so before: {fault}. Mend that."));
        }
    }
    print(request.agent.last_step(request.hooks));
    Ok(())
}

fn server_entry(
    agent: Agent,
    client: &Client,
    (program, mut args): (&str, Vec<String>),
    seconds: u64,
) -> Map<String, Value> {
    if let Some(root) = root(agent, client).filter(|_| !args.iter().any(|arg| arg == ROOT_FLAG)) {
        args.extend([ROOT_FLAG.to_owned(), root]);
    }
    let mut entry = Map::new();
    if matches!(agent, Agent::ClaudeCode | Agent::Cursor | Agent::Vscode) {
        entry.insert("type".into(), "stdio".into());
    }
    entry.insert("command".into(), program.into());
    entry.insert("args".into(), args.into());
    entry.extend(environment(agent).map(|env| ("env".to_owned(), env)));
    if agent == Agent::Codex {
        // Codex passes on only a few variables unless they are named.
        entry.insert("env_vars".into(), TOOLCHAIN_VARIABLES.iter().copied().chain(["DRYFIT_ALONE"]).collect());
        entry.insert("tool_timeout_sec".into(), seconds.into());
    }
    entry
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
