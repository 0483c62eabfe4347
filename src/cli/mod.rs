//! The command line: flags, and the commands that work without an MCP client.

mod call;
mod check;
mod doctor;
#[cfg(feature = "language-pack")]
mod grammar;
mod hook;
mod input;
mod setup;
mod terminal;
mod trust;

use std::error::Error;
use std::io::IsTerminal;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;
use std::time::Duration;

use clap::builder::PossibleValuesParser;
use clap::{Args, CommandFactory, Parser, Subcommand};

use crate::check::CheckLevel;
use crate::files::Home;
use crate::mcp;
use crate::process::Transport;
use crate::tools::{self, Set, Toolbox};
use crate::workspace::{Client, Settings};

const EXAMPLES: &str = r#"Examples:
  dryfit doctor                      see what can be checked here, and what is missing
  dryfit trust                       let the project's own checkers judge edits
  dryfit setup claude-code           print that client's configuration
  dryfit check shop/price.py app.py  print diagnostics
  dryfit tools edit                  describe a tool
  dryfit call list_symbols '{"file": "shop/price.py"}'

DRYFIT_HOME names one folder for server profiles, caches and the journal."#;

const CALL_EXAMPLES: &str = r#"Examples:
  dryfit call search_symbols '{"query": "gross"}'
  dryfit call rename '{"file": "shop/price.py", "target": "gross", "new_name": "total"}'
  dryfit call edit < steps.json
  dryfit call undo"#;

const SETUP_EXAMPLES: &str = "Settings given here go into the configuration. Nothing is written.

Examples:
  dryfit setup claude-code > .mcp.json
  dryfit setup codex --tools core,index >> ~/.codex/config.toml";

/// Edits code by symbol, and writes an edit only once a language server has found that it breaks nothing.
///
/// Without a command, dryfit serves MCP on standard input and output.
#[derive(Parser)]
#[command(version, after_help = EXAMPLES)]
pub struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    options: Options,
}

#[derive(Args)]
#[command(next_help_heading = "Settings")]
struct Options {
    /// The project's folder [default: the current folder]
    #[arg(long, global = true, value_name = "DIR", env = "WORKSPACE_ROOT")]
    workspace_root: Option<std::ffi::OsString>,
    /// Another folder that may be read and edited, such as a git worktree; repeatable
    #[arg(long, global = true, value_name = "DIR")]
    allow: Vec<PathBuf>,
    /// The sets of tools that clients see; every tool can be called, listed or not
    #[arg(long, global = true, value_name = "LIST", value_delimiter = ',', default_value = "core")]
    tools: Vec<Set>,
    /// How edits are checked where a call does not say
    #[arg(long, global = true, value_name = "LEVEL", default_value = "full")]
    check: CheckLevel,
    /// Write nothing to the workspace
    #[arg(long, global = true)]
    read_only: bool,
    /// Let the project's own judges run in this process, as `dryfit trust` does for good
    #[arg(long, global = true)]
    trust: bool,
    /// Where language servers run [default: as their profiles say, or in WSL for a project set up there]
    #[arg(long, global = true, value_name = "KIND", value_parser = ["native", "wsl"])]
    transport: Option<String>,
    /// The WSL distro that language servers run in; implies `--transport wsl`
    #[arg(long, global = true, value_name = "NAME")]
    wsl_distro: Option<String>,
    /// How long a call may take
    #[arg(long, global = true, value_name = "SECONDS", env = "DRYFIT_TIME_LIMIT", default_value_t = 45)]
    #[arg(value_parser = clap::value_parser!(u64).range(1..=86_400))]
    time_limit: u64,
    /// What is logged to standard error: off, error, warn, info, debug or trace
    #[arg(long, global = true, value_name = "LEVEL", env = "DRYFIT_LOG", default_value = "warn")]
    log: tracing::level_filters::LevelFilter,
}

#[derive(Subcommand)]
enum Command {
    /// Try the language server of each language found here; exit 1 if something needs mending
    Doctor,
    /// Let this workspace's own checkers, builds and tests judge edits, which runs its code
    Trust {
        /// Take that back
        #[arg(long)]
        revoke: bool,
    },
    /// Print the configuration that makes a client start dryfit
    #[command(after_help = SETUP_EXAMPLES)]
    Setup { client: setup::Agent },
    /// Print the diagnostics of files; exit 1 on errors
    Check {
        #[arg(required_unless_present = "hook", value_name = "FILE")]
        files: Vec<PathBuf>,
        /// Check the file that a Claude Code PostToolUse event on standard input names; exit 2 on errors
        #[arg(long, conflicts_with = "files")]
        hook: bool,
    },
    /// Run one tool and print its reply; exit 1 if that is an error, and 2 for a wrong call
    #[command(after_help = CALL_EXAMPLES)]
    Call {
        /// Any of those that `dryfit tools --tools all` describes
        tool: String,
        /// The arguments, as a JSON object; else they are read from standard input
        json: Option<String>,
    },
    /// Describe one tool, or those that clients see, in Markdown
    Tools { tool: Option<String> },
    /// Add, list or remove the grammars of further languages
    #[cfg(feature = "language-pack")]
    #[command(subcommand)]
    Grammar(grammar::Command),
    /// Print the script that completes dryfit's commands in a shell
    #[command(after_help = "Example:\n  source <(dryfit completions bash)")]
    Completions { shell: clap_complete::Shell },
}

impl Cli {
    pub async fn run(self) -> ExitCode {
        let Self { command, options } = self;
        tracing_subscriber::fmt()
            .with_writer(std::io::stderr)
            .with_max_level(options.log)
            .log_internal_errors(false)
            .init();
        let is_hook = matches!(command, Some(Command::Check { hook: true, .. }));
        let roots = [options.workspace_root, hook::project_folder().filter(|_| is_hook)];
        let home = Home::from_environment();
        #[cfg(feature = "language-pack")]
        crate::syntax::pack::use_folder(home.grammars());
        let toolbox = Toolbox::new(Client::new(Settings {
            root: roots.into_iter().flatten().find(|root| !root.is_empty()).map(PathBuf::from),
            allowed: options.allow,
            check: options.check,
            read_only: options.read_only,
            trusts: options.trust,
            time_limit: Duration::from_secs(options.time_limit),
            transport: Transport::chosen(options.transport.as_deref(), options.wsl_distro.as_deref()),
            home,
        }));
        let outcome = tokio::select! {
            outcome = perform(command, &toolbox, options.tools) => outcome,
            code = interrupted() => Ok(code),
        };
        toolbox.close().await;
        outcome.unwrap_or_else(|error| {
            terminal::print_error(error);
            ExitCode::FAILURE
        })
    }
}

async fn perform(
    command: Option<Command>,
    toolbox: &Arc<Toolbox>,
    listed: Vec<Set>,
) -> Result<ExitCode, Box<dyn Error>> {
    match command {
        Some(Command::Doctor) => return Ok(doctor::run(&toolbox.client).await?),
        Some(Command::Check { hook: true, .. }) => return hook::run(toolbox).await,
        Some(Command::Check { files, .. }) => return Ok(check::run(toolbox, &files).await),
        Some(Command::Call { tool, json }) => return Ok(call::run(toolbox, &tool, json).await),
        Some(Command::Trust { revoke: false }) => trust::grant(&toolbox.client).await?,
        Some(Command::Trust { revoke: true }) => trust::revoke(&toolbox.client)?,
        Some(Command::Setup { client }) => setup::run(client, &toolbox.client)?,
        Some(Command::Tools { tool: None }) => terminal::print(tools::manual(&listed)),
        Some(Command::Tools { tool: Some(name) }) => {
            terminal::print(tools::entry(tools::find(&name).map_err(|e| e.message)?))
        }
        #[cfg(feature = "language-pack")]
        Some(Command::Grammar(command)) => {
            grammar::run(command, &toolbox.client).await.map_err(|e| e as Box<dyn Error>)?
        }
        Some(Command::Completions { shell }) => terminal::print(completions(shell)),
        None => serve(toolbox, listed).await?,
    }
    Ok(ExitCode::SUCCESS)
}

async fn serve(toolbox: &Arc<Toolbox>, listed: Vec<Set>) -> Result<(), Box<dyn Error>> {
    if std::io::stdin().is_terminal() {
        terminal::remark(
            "Waiting for an MCP client on standard input; Ctrl-C ends it. `dryfit --help` lists the commands.",
        );
    }
    // Opening mends what a crash left. Where it fails, each tool says why.
    if let Err(error) = toolbox.client.workspace() {
        tracing::warn!("{error}");
    }
    mcp::serve(toolbox.clone(), listed).await
}

fn completions(shell: clap_complete::Shell) -> String {
    let names = PossibleValuesParser::new(tools::catalogue().iter().map(|tool| tool.name));
    let with_names = |command: clap::Command| command.mut_arg("tool", |tool| tool.value_parser(names.clone()).index(1));
    let call = |command| with_names(command).mut_arg("json", |json| json.index(2));
    let (mut command, mut script) =
        (Cli::command().mut_subcommand("call", call).mut_subcommand("tools", with_names), Vec::new());
    clap_complete::generate(shell, &mut command, env!("CARGO_BIN_NAME"), &mut script);
    String::from_utf8_lossy(&script).into_owned()
}

/// Resolves on SIGINT or SIGTERM, to the exit code that shells expect of each.
async fn interrupted() -> ExitCode {
    #[cfg(unix)]
    let terminated =
        async { tokio::signal::unix::signal(tokio::signal::unix::SignalKind::terminate()).ok()?.recv().await };
    #[cfg(not(unix))]
    let terminated = async { tokio::signal::windows::ctrl_close().ok()?.recv().await };
    tokio::select! {
        Ok(()) = tokio::signal::ctrl_c() => ExitCode::from(130),
        Some(()) = terminated => ExitCode::from(143),
        else => std::future::pending().await,
    }
}
