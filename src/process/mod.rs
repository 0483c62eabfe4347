//! Starting programs, here or in a *guest* such as a WSL distro or a container.
//!
//! Callers hold host paths, also for programs, and translate only what they hand to a program.

mod child;
mod detached;
mod error;
mod guest;
mod path_map;
mod search;
mod transcript;

use std::ffi::{OsStr, OsString};
use std::hash::{BuildHasher, RandomState};
use std::io;
use std::path::{Path, PathBuf};
use std::process::Output;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

pub use child::Child;
pub use detached::{kill, start_detached};
pub use error::LaunchError;
use error::PROBE_TIME;
use guest::Guest;
pub use path_map::{PathMap, PathPair, wsl_distro_of};
pub use search::trusted_path;
pub use transcript::Transcript;

use crate::files::{Boundary, canonical};

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "lowercase", deny_unknown_fields)]
pub enum Transport {
    #[default]
    Native,
    /// Without a distro, WSL's default.
    Wsl { distro: Option<String> },
    /// `prefix` runs the rest of its command line where each pair's host folder has its guest name.
    Command {
        prefix: Vec<String>,
        #[serde(default)]
        paths: Vec<PathPair>,
    },
}

impl Transport {
    /// From a caller's two options. A distro alone means WSL.
    pub fn chosen(kind: Option<&str>, distro: Option<&str>) -> Option<Self> {
        match (kind, distro) {
            (None, None) => None,
            (Some("native"), _) => Some(Self::Native),
            _ => Some(Self::Wsl { distro: distro.map(str::to_owned) }),
        }
    }
}

#[derive(Clone, Debug)]
pub struct Launcher {
    boundary: Boundary,
    guest: Option<Arc<Guest>>,
}

/// All variables of a process.
pub type Variables = Arc<[(OsString, OsString)]>;

/// A program about to be started.
#[derive(Debug)]
pub struct Command {
    launcher: Launcher,
    program: PathBuf,
    args: Vec<OsString>,
    env: Vec<(String, String)>,
    inherited: Option<Variables>,
    cwd: PathBuf,
}

impl Launcher {
    pub fn native(boundary: &Boundary) -> Self {
        Self { boundary: boundary.clone(), guest: None }
    }

    /// Asks a guest once for its `PATH` and mount root, and whether it sees the workspace.
    pub async fn connect(transport: &Transport, boundary: &Boundary) -> Result<Self, LaunchError> {
        let guest = match transport {
            Transport::Native => return Ok(Self::native(boundary)),
            Transport::Wsl { distro } => Guest::wsl(distro.as_deref(), boundary).await?,
            Transport::Command { prefix, paths } => Guest::behind(prefix, paths, boundary).await?,
        };
        Ok(Self { boundary: boundary.clone(), guest: Some(Arc::new(guest)) })
    }

    /// Where programs run, such as `WSL distro Ubuntu`; `None` for this machine.
    pub fn place(&self) -> Option<&str> {
        self.guest.as_deref().map(Guest::place)
    }

    /// `None` where programs see the host's own paths.
    pub fn path_map(&self) -> Option<&PathMap> {
        self.guest.as_deref().map(Guest::paths)
    }

    /// The home folder where programs run, as they see it.
    pub fn home(&self) -> Option<String> {
        let own = || Some(dirs::home_dir()?.to_string_lossy().into_owned());
        self.guest.as_deref().map_or_else(own, |guest| Some(guest.home().to_owned()))
    }

    /// The value of a variable such as `PATH`, from folders as programs see them.
    pub fn path_list(&self, folders: impl IntoIterator<Item = String>) -> String {
        Vec::from_iter(folders).join(if cfg!(windows) && self.guest.is_none() { ";" } else { ":" })
    }

    /// The `PATH` that programs are given.
    pub fn search_path(&self) -> Vec<String> {
        let own = || search::trusted_path(&self.boundary).iter().map(|folder| self.to_guest(folder)).collect();
        self.guest.as_deref().map_or_else(own, |guest| guest.search_path().to_vec())
    }

    /// The path as programs must be given it.
    pub fn to_guest(&self, path: &Path) -> String {
        let host = path.to_string_lossy();
        self.path_map().and_then(|map| map.to_guest(&host)).unwrap_or_else(|| host.into_owned())
    }

    /// The file that a program means. A relative path stays as it is.
    pub fn to_host(&self, path: &str) -> PathBuf {
        self.path_map().map_or_else(|| path.into(), |map| map.to_host(path).into())
    }

    /// A program's message, with each path below `folder` as the host writes it.
    pub fn to_host_within(&self, message: &str, folder: &Path) -> String {
        let guest = format!("{}/", self.to_guest(folder));
        let mut pieces = message.split(&guest);
        let start = pieces.next().unwrap_or_default().to_owned();
        pieces.fold(start, |text, piece| {
            let (name, rest) = piece.split_at(piece.find([':', '\'', '"', ')', '\n']).unwrap_or(piece.len()));
            format!("{text}{}{rest}", self.to_host(&format!("{guest}{name}")).display())
        })
    }

    /// Fails, with the remedy, for a folder of the host that programs cannot see.
    pub async fn must_see(&self, folder: &Path) -> Result<(), LaunchError> {
        match &self.guest {
            Some(guest) if folder.is_dir() => guest.must_see(folder).await,
            _ => Ok(()),
        }
    }

    /// The first candidate that is installed outside the workspace.
    ///
    /// A candidate is an absolute path as programs see it, or a name on `PATH`. `name*` also matches `name-22`: the
    /// first folder on `PATH` that has any wins, and there the highest number.
    pub async fn find(&self, candidates: &[impl AsRef<str>]) -> Result<Option<PathBuf>, LaunchError> {
        let candidates: Vec<&str> = candidates.iter().map(AsRef::as_ref).collect();
        match &self.guest {
            None => Ok(candidates.iter().find_map(|candidate| search::find(candidate, &self.boundary))),
            Some(guest) => guest.find(&candidates, &self.boundary).await,
        }
    }

    /// The program at this path of the host, even in the workspace. Only a trusted one may be run.
    pub fn program_at(&self, path: &Path) -> Option<PathBuf> {
        match self.guest {
            // Its link may lead to where only the guest can follow.
            Some(_) => path.symlink_metadata().is_ok().then(|| path.to_owned()),
            None => search::spellings(path).next(),
        }
    }

    /// The path with its links resolved as programs see them, which the host cannot do for a guest's.
    /// `None` where nothing is there.
    pub async fn real_path(&self, path: &Path) -> Option<PathBuf> {
        if self.guest.is_none() {
            return canonical(path).ok();
        }
        let real = self
            .command("sh", ["-c", "[ -e \"$0\" ] && readlink -f \"$0\"", &self.to_guest(path)], self.boundary.root())
            .answer()
            .await;
        real.ok().map(|real| self.to_host(real.trim_end()))
    }

    /// The first line of `program --version`.
    pub async fn version(&self, program: &Path) -> Result<String, LaunchError> {
        let answer = self.command(program, ["--version"], self.boundary.root()).answer().await?;
        Ok(answer.lines().next().unwrap_or_default().trim().to_owned())
    }

    /// `program` and `cwd` are host paths. Paths among `args` must have been through [`Self::to_guest`].
    pub fn command(
        &self,
        program: impl AsRef<Path>,
        args: impl IntoIterator<Item = impl AsRef<OsStr>>,
        cwd: &Path,
    ) -> Command {
        Command {
            launcher: self.clone(),
            program: program.as_ref().to_owned(),
            args: args.into_iter().map(|arg| arg.as_ref().to_owned()).collect(),
            env: Vec::new(),
            inherited: None,
            cwd: cwd.to_owned(),
        }
    }
}

impl Command {
    pub fn program(&self) -> &Path {
        &self.program
    }

    pub fn env(mut self, name: impl Into<String>, value: impl Into<String>) -> Self {
        self.env.push((name.into(), value.into()));
        self
    }

    /// On this machine, it starts from these variables in place of dryfit's own.
    pub fn inheriting(self, inherited: Variables) -> Self {
        Self { inherited: Some(inherited), ..self }
    }

    pub fn spawn(&self) -> Result<Child, LaunchError> {
        self.spawn_marked("")
    }

    fn spawn_marked(&self, mark: &str) -> Result<Child, LaunchError> {
        let command = match &self.launcher.guest {
            Some(guest) => guest.wrap(&self.program, &self.args, &self.env, (&self.cwd, mark))?,
            None => {
                let mut command = tokio::process::Command::new(&self.program);
                if let Some(inherited) = &self.inherited {
                    command.env_clear().envs(inherited.iter().cloned());
                }
                // Servers run `node`, `python` and `go` by name.
                let path = std::env::join_paths(search::trusted_path(&self.launcher.boundary)).unwrap_or_default();
                command.args(&self.args).current_dir(&self.cwd).env("PATH", path).envs(self.env.iter().cloned());
                command
            }
        };
        Child::spawn(command, mark).map_err(|cause| self.failed_to_start(cause))
    }

    /// Runs the program to its end. Dropping the future kills it.
    pub async fn output(self) -> Result<Output, LaunchError> {
        self.output_giving_way(std::future::pending()).await
    }

    /// The same, at low priority from the moment that `unwanted` is ready.
    pub async fn output_giving_way(self, unwanted: impl Future<Output = ()>) -> Result<Output, LaunchError> {
        self.spawn()?.output(unwanted).await.map_err(|cause| self.failed_to_start(cause))
    }

    /// Runs a program that may do anything, with no input. All that it started ends with it, or with the future.
    pub async fn transcript(self) -> Result<Transcript, LaunchError> {
        let mark = format!("DRYFIT_RUN_{:X}", RandomState::new().hash_one(()));
        let command = self.env(&mark, "1");
        let taken = Transcript::take(command.spawn_marked(&mark)?, command.launcher.guest.is_some()).await;
        let flood = || LaunchError::Flood { program: command.program.display().to_string() };
        taken.map_err(|cause| command.failed_to_start(cause))?.ok_or_else(flood)
    }

    /// What a program prints that should succeed at once.
    pub async fn answer(self) -> Result<String, LaunchError> {
        let program = self.program.display().to_string();
        let output = tokio::time::timeout(PROBE_TIME, self.output()).await;
        let output = output.map_err(|_| LaunchError::Silent { program: program.clone() })??;
        if !output.status.success() {
            return Err(LaunchError::Failed { program, said: guest::complaint(&output) });
        }
        Ok(String::from_utf8_lossy(&output.stdout).into_owned())
    }

    fn failed_to_start(&self, cause: io::Error) -> LaunchError {
        LaunchError::Start { program: self.program.display().to_string(), cause: Arc::new(cause) }
    }
}
