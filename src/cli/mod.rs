//! The command line: flags, and the commands that work without an MCP client.

mod call;
mod check;
mod doctor;
#[cfg(feature = "language-pack")]
mod grammar;
mod hook;
mod input;
mod setup;
mod stop;
mod terminal;
mod trust;

use std::error::Error;
use std::io::IsTerminal;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use clap::builder::PossibleValuesParser;
use clap::{Args, CommandFactory, Parser, Subcommand};

use crate::check::CheckLevel;
use crate::files::{Admission, Home, Run, project_around};
use crate::judges::Grant;
use crate::mcp;
use crate::process::Transport;
use crate::sharing::{self, Backend, Stay};
use crate::tools::{self, Set};
use crate::workspace::{Client, Settings};

const EXAMPLES: &str = r#"Examples:
  dryfit setup claude-code --hooks --write  add dryfit to that client, and guard its agent's own edits
  dryfit doctor                             see what can be checked here, and what is missing
  dryfit trust                              let the project's own checkers judge edits
  dryfit check shop/price.py app.py         print diagnostics
  dryfit check --since HEAD                 print the errors that are new
  dryfit tools edit                         describe a tool
  dryfit call list_symbols '{"file": "shop/price.py"}'

DRYFIT_HOME names one folder for server profiles, caches and the journal.
DRYFIT_ALONE=1 keeps a command or client out of the process that a workspace's clients share."#;

const CALL_EXAMPLES: &str = r#"Examples:
  dryfit call search_symbols '{"query": "gross"}'
  dryfit call rename '{"file": "shop/price.py", "target": "gross", "new_name": "total"}'
  dryfit call edit < steps.json
  dryfit call undo"#;

const SETUP_EXAMPLES: &str = "Settings given here go into the configuration. Without --write, nothing is written.

Examples:
  dryfit setup claude-code --hooks --write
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
    /// Print or write the configuration that makes a client start dryfit, and guard its agent
    #[command(after_help = SETUP_EXAMPLES)]
    Setup(setup::Request),
    /// Print the diagnostics of files, or the errors that are new; exit 1 on errors
    Check {
        #[arg(required_unless_present_any = ["hook", "since"], value_name = "FILE")]
        files: Vec<PathBuf>,
        /// Print the errors that this git revision did not have, in changed, untracked and dependent files
        #[arg(long, value_name = "REVISION", conflicts_with_all = ["files", "hook"])]
        since: Option<String>,
        /// Guard an agent's own edits: answer the event of Claude Code, Codex, Gemini CLI or Cursor on standard input
        #[arg(long, conflicts_with = "files")]
        hook: bool,
        /// With --hook: deny an edit that would bring new errors, before it is written
        #[arg(long, requires = "hook")]
        block: bool,
    },
    /// End the warm process that this workspace's clients share, with its servers
    Stop,
    /// Be that process. The first call of any client starts it
    #[command(hide = true)]
    Host {
        key: String,
        folder: PathBuf,
        root: PathBuf,
        #[arg(long, env = "DRYFIT_IDLE_SECONDS", default_value_t = 900, value_parser = clap::value_parser!(u64).range(..=604_800))]
        idle: u64,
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
    /// Ends the process where the command line is wrong, or asks for help.
    pub fn read() -> Self {
        Self::try_parse().unwrap_or_else(|error| {
            // To an agent's client, the usual code means that the agent must not go on.
            if error.use_stderr() && std::env::args_os().any(|word| word == "--hook") {
                drop(error.print());
                std::process::exit(1);
            }
            error.exit()
        })
    }

    pub async fn run(self) -> ExitCode {
        let Self { command, options } = self;
        sharing::note_program();
        let (home, logs) = (Home::from_environment(), sharing::Logs::default());
        #[cfg(feature = "language-pack")]
        crate::syntax::pack::use_folder(home.grammars());
        let logger = tracing_subscriber::fmt().with_max_level(options.log).log_internal_errors(false);
        if let Some(Command::Host { key, folder, root, idle }) = command {
            let writer = logs.clone();
            logger.with_writer(move || writer.clone()).init();
            std::panic::set_hook(Box::new(|panic| tracing::error!("{panic}")));
            sharing::serve(&folder, &key, &root, Duration::from_secs(idle), logs, interrupted()).await;
            return ExitCode::SUCCESS;
        }
        logger.with_writer(std::io::stderr).init();
        let settings = options.settings(home, matches!(command, Some(Command::Check { since: Some(_), .. })));
        let (client, backend) =
            (Client::new(settings.clone(), Arc::default()), Backend::new(settings.clone(), Stay::Returning));
        let front = mcp::Front::new(settings, options.tools.clone());
        let outcome = tokio::select! {
            outcome = perform(command, &options.tools, (&client, &backend, &front)) => outcome,
            code = interrupted() => Ok(code),
        };
        tokio::join!(client.close(false), backend.close(), front.close());
        outcome.unwrap_or_else(|error| {
            terminal::print_error(error);
            ExitCode::FAILURE
        })
    }
}

impl Options {
    /// `is_of_project`: a subfolder stands for its project, as it does for git.
    fn settings(&self, home: Home, is_of_project: bool) -> Settings {
        let allowed =
            Vec::from_iter(self.allow.iter().map(|it| std::path::absolute(it).unwrap_or_else(|_| it.clone())));
        let chosen = self.workspace_root.as_ref().filter(|root| !root.is_empty()).map(Path::new);
        let folder = std::env::current_dir().ok().filter(|_| is_of_project);
        let admission = Admission::new(chosen.or_else(|| project_around(folder.as_deref()?)), &allowed);
        Settings {
            grant: admission.first_root().ok().filter(|_| self.trust).map(Grant::as_of_now),
            admission,
            allowed,
            check: self.check,
            read_only: self.read_only,
            time_limit: Duration::from_secs(self.time_limit),
            transport: Transport::chosen(self.transport.as_deref(), self.wsl_distro.as_deref()),
            home,
            run: Run::begin(),
            started: SystemTime::now(),
            variables: std::env::vars_os().collect(),
        }
    }
}

/// A command uses one of the three, and the others start nothing: a client of its own, a backend, or the MCP front.
async fn perform(
    command: Option<Command>,
    listed: &[Set],
    (client, backend, front): (&Client, &Backend, &Arc<mcp::Front>),
) -> Result<ExitCode, Box<dyn Error>> {
    match command {
        Some(Command::Doctor) => return Ok(doctor::run(client).await?),
        Some(Command::Check { hook: true, block, .. }) => return Ok(hook::run(block, &client.settings).await),
        Some(Command::Check { since: Some(revision), .. }) => return Ok(check::since(backend, revision).await?),
        Some(Command::Check { files, .. }) => return Ok(check::of_files(backend, &files).await),
        Some(Command::Call { tool, json }) => return Ok(call::run(backend, &tool, json).await),
        Some(Command::Stop) => return Ok(stop::run(&client.settings).await?),
        Some(Command::Trust { revoke: false }) => trust::grant(client).await?,
        Some(Command::Trust { revoke: true }) => trust::revoke(client)?,
        Some(Command::Setup(request)) => setup::run(&request, client)?,
        Some(Command::Tools { tool: None }) => terminal::print(tools::manual(listed)),
        Some(Command::Tools { tool: Some(name) }) => {
            terminal::print(tools::entry(tools::find(&name).map_err(|e| e.message)?))
        }
        #[cfg(feature = "language-pack")]
        Some(Command::Grammar(command)) => grammar::run(command, client).await.map_err(|e| e as Box<dyn Error>)?,
        Some(Command::Completions { shell }) => terminal::print(completions(shell)),
        Some(Command::Host { .. }) | None => serve(client, front).await?,
    }
    Ok(ExitCode::SUCCESS)
}

async fn serve(client: &Client, front: &Arc<mcp::Front>) -> Result<(), Box<dyn Error>> {
    if std::io::stdin().is_terminal() {
        terminal::remark(
            "Waiting for an MCP client on standard input; Ctrl-C ends it. `dryfit --help` lists the commands.",
        );
    }
    // Where that fails, each tool says why.
    if let Err(error) = client.recover_first() {
        tracing::warn!("{error}");
    }
    front.clone().run().await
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
