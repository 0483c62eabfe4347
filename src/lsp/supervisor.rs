//! Starts a server for each project at first need, and replaces one that died, hung or is out of date.

use std::cmp::Ordering;
use std::collections::{BTreeMap, HashMap};
use std::hash::{Hash, Hasher};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use serde::Serialize;
use tokio::sync::OnceCell;
use tokio::time::Instant;

use super::installation::Installation;
use super::variables::Variables;
use super::wire::Ending;
use super::{Launcher, LspError, Profile, Profiles, Server, Transport, Version};
use crate::activity::Activity;
use crate::files::{Boundary, Stamp};
use crate::process::wsl_distro_of;

/// A pause up to this long is waited out. A server that does start never gets a longer one: the text that crashed it
/// must not cost the next edit its check.
const SHORT_PAUSE: Duration = Duration::from_secs(1);
const LONGEST_PAUSE: Duration = Duration::from_secs(30);

#[derive(Debug)]
pub struct Supervisor {
    boundary: Boundary,
    profiles: Profiles,
    activity: Activity,
    launchers: Mutex<HashMap<Transport, Arc<OnceCell<Launcher>>>>,
    /// By profile.
    installations: Mutex<HashMap<String, Installation>>,
    versions: Mutex<HashMap<Program, Arc<OnceCell<Option<Version>>>>>,
    posts: Mutex<BTreeMap<Project, Post>>,
}

type Program = (PathBuf, Option<Stamp>);

/// What one server process serves.
#[derive(Clone, Debug)]
pub struct Project {
    pub profile: Arc<Profile>,
    pub root: PathBuf,
}

/// What the caller knows about how a server must be started.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Launch {
    /// Host paths for the profile's `{name}`s.
    pub variables: BTreeMap<&'static str, Vec<PathBuf>>,
    pub extra_args: Vec<String>,
    /// Folders outside the workspace without which the server cannot work.
    pub must_see: Vec<PathBuf>,
    /// Files and folders that the server reads only when it starts.
    pub inputs: Vec<PathBuf>,
}

/// A project's latest server, alive or not.
#[derive(Debug)]
struct Post {
    server: Arc<Server>,
    started: Instant,
    start_inputs: StartInputs,
    starts: u32,
    /// How many servers in a row before this one failed without one answer.
    failures: u32,
}

/// What a server reads only when it starts.
#[derive(Debug, PartialEq, Eq)]
struct StartInputs {
    launch: Launch,
    stamps: Vec<(PathBuf, Option<Stamp>)>,
}

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ServerStatus {
    pub name: String,
    pub root: PathBuf,
    /// `starting`, `ready`, `busy`, `stopped` or `failed`.
    pub state: &'static str,
    /// Why it is stopped or failed.
    pub detail: Option<String>,
    pub pid: Option<u32>,
    pub open_documents: usize,
    pub restarts: u32,
}

enum Next {
    Use(Arc<Server>),
    Start,
    Pause(Instant),
}

impl Supervisor {
    pub fn new(boundary: Boundary, profiles: Profiles, activity: Activity) -> Self {
        let (launchers, installations, versions, posts) = Default::default();
        Self { boundary, profiles, activity, launchers, installations, versions, posts }
    }

    pub fn profiles(&self) -> &Profiles {
        &self.profiles
    }

    /// `None` for a file that no profile judges, or that lies outside the workspace.
    pub fn project(&self, file: &Path) -> Option<Project> {
        self.project_under(self.profiles.for_file(file)?, file)
    }

    /// The same for a file that this profile is to judge, whatever its name.
    pub fn project_under(&self, profile: &Arc<Profile>, file: &Path) -> Option<Project> {
        Some(Project { root: profile.root_of(file, self.boundary.folder_of(file)?), profile: profile.clone() })
    }

    /// What starts the profile's server, and any program that must see the same files.
    pub async fn launcher(&self, profile: &Profile) -> Result<Launcher, LspError> {
        self.launcher_behind(profile.transport.clone()).await
    }

    /// What starts the programs that judge a file of this name, whether or not it has a server.
    pub async fn launcher_for(&self, file: &Path) -> Result<Launcher, LspError> {
        let own = self.profiles.for_file(file).map(|profile| &profile.transport);
        self.launcher_behind(own.unwrap_or(&self.profiles.transport).clone()).await
    }

    async fn launcher_behind(&self, transport: Option<Transport>) -> Result<Launcher, LspError> {
        let by_root =
            || wsl_distro_of(&self.boundary.root().to_string_lossy()).map(|_| Transport::Wsl { distro: None });
        let transport = transport.or_else(by_root).unwrap_or_default();
        let launcher = self.launchers.lock().entry(transport.clone()).or_default().clone();
        Ok(launcher.get_or_try_init(|| Launcher::connect(&transport, &self.boundary)).await?.clone())
    }

    pub async fn program(&self, profile: &Profile) -> Result<PathBuf, LspError> {
        Ok(self.installation(profile).await?.program)
    }

    /// One of the paths that a profile needs, once its server has been found.
    pub fn need(&self, profile: &Profile, name: &str) -> Option<PathBuf> {
        self.installations.lock().get(&profile.name)?.needs.get(name).cloned()
    }

    /// Only success is remembered, so a server that is installed later is found then.
    async fn installation(&self, profile: &Profile) -> Result<Installation, LspError> {
        if let Some(known) = self.installations.lock().get(&profile.name) {
            return Ok(known.clone());
        }
        let found = Installation::find(profile, self.launcher(profile).await?, &self.boundary).await?;
        self.installations.lock().insert(profile.name.clone(), found.clone());
        Ok(found)
    }

    /// `None` for a server that does not tell.
    pub async fn version(&self, profile: &Profile) -> Option<String> {
        let (launcher, server) = (self.launcher(profile).await.ok()?, self.program(profile).await.ok()?);
        let Some((name, args)) = profile.version_command.split_first() else {
            return launcher.version(&server).await.ok();
        };
        let program = server.with_file_name(name).with_extension(server.extension().unwrap_or_default());
        let command = launcher.command(program, args, self.boundary.root());
        let command = profile.with_environment(command);
        command.answer().await.ok()?.lines().next().map(str::to_owned)
    }

    /// Says so, with the remedy, if the installed server is older than its profile allows.
    pub async fn outdated(&self, profile: &Profile) -> Option<String> {
        let (oldest, program) = (profile.minimum_version.as_ref()?, self.program(profile).await.ok()?);
        let known = self.versions.lock().entry((program.clone(), Stamp::at(&program))).or_default().clone();
        let version = known.get_or_init(async || Version::find(&self.version(profile).await?)).await.as_ref()?;
        let Profile { name, install, .. } = profile;
        (version < oldest).then(|| format!("{name} {version} is older than {oldest}, and may miss errors; {install}"))
    }

    /// The project's server, ready for questions. A new one has been shown no overlays.
    pub async fn server(&self, project: &Project, launch: &Launch, deadline: Instant) -> Result<Arc<Server>, LspError> {
        let server = tokio::time::timeout_at(deadline, self.running_or_new(project, launch)).await;
        let server = server.map_err(|_| LspError::Timeout { server: project.profile.name.clone() })??;
        server.ready(deadline).await?;
        Ok(server)
    }

    async fn running_or_new(&self, project: &Project, launch: &Launch) -> Result<Arc<Server>, LspError> {
        if let Some(file) = project.profile.distrusted.iter().find(|file| project.root.join(file).exists()) {
            return Err(LspError::Distrusted { server: project.profile.name.clone(), file: file.clone() });
        }
        let start_inputs = self.start_inputs(project, launch);
        let next = |posts: &BTreeMap<Project, Post>| {
            posts.get(project).map_or(Ok(Next::Start), |post| post.next(&start_inputs, &self.boundary))
        };
        let step = next(&self.posts.lock())?;
        match step {
            Next::Use(server) => return Ok(server),
            Next::Pause(until) => tokio::time::sleep_until(until).await,
            Next::Start => {}
        }
        // The program may have been upgraded or removed since it last ran.
        if self.posts.lock().contains_key(project) {
            self.installations.lock().remove(&project.profile.name);
        }
        let installation = self.installation(&project.profile).await?;
        for folder in &launch.must_see {
            installation.launcher.must_see(folder).await?;
        }
        let variables = Variables::gather(project, &installation, launch);
        let mut posts = self.posts.lock();
        if let Next::Use(started_meanwhile) = next(&posts)? {
            return Ok(started_meanwhile);
        }
        let server = Server::start(project, &installation, launch, variables, &self.activity)?;
        let (starts, failures) = posts.get(project).map_or((0, 0), |old| (old.starts, old.failures_with_own()));
        let post = Post { server: server.clone(), started: Instant::now(), start_inputs, starts: starts + 1, failures };
        if let Some(old) = posts.insert(project.clone(), post) {
            server.succeed(&old.server);
            old.server.connection().health.end(Ending::Stopped("its settings or libraries changed"));
        }
        Ok(server)
    }

    fn start_inputs(&self, project: &Project, launch: &Launch) -> StartInputs {
        let restart_on = &project.profile.restart_on;
        let files = restart_on.iter().filter(|name| !name.starts_with('{')).map(|name| project.root.join(name));
        let stamped = |path: PathBuf| (path.clone(), Stamp::at(&path));
        StartInputs { launch: launch.clone(), stamps: files.chain(launch.inputs.clone()).map(stamped).collect() }
    }

    /// The files and folders beside the sources on which the servers' answers rest.
    pub fn inputs(&self) -> Vec<PathBuf> {
        let of = |post: &Post| {
            let read_at_start = post.start_inputs.stamps.iter().map(|(path, _)| path.clone());
            read_at_start.chain(post.server.libraries(&self.boundary).into_keys()).collect::<Vec<_>>()
        };
        self.posts.lock().values().flat_map(of).collect()
    }

    /// The servers that are alive, and so must be told what changes on disk.
    pub fn running(&self) -> Vec<Arc<Server>> {
        self.posts.lock().values().map(|post| post.server.clone()).filter(|server| server.ending().is_none()).collect()
    }

    pub fn status(&self) -> Vec<ServerStatus> {
        self.posts.lock().values().map(Post::status).collect()
    }

    pub async fn shutdown(&self) {
        let servers = self.running();
        futures::future::join_all(servers.iter().map(|server| server.connection().stop("the workspace was closed")))
            .await;
    }
}

impl Drop for Supervisor {
    fn drop(&mut self) {
        for server in self.running() {
            server.connection().health.end(Ending::Stopped("the workspace was closed"));
        }
    }
}

impl Post {
    fn next(&self, start_inputs: &StartInputs, boundary: &Boundary) -> Result<Next, LspError> {
        let watches_libraries = self.server.profile().restart_on.iter().any(|name| name == "{libraries}");
        let is_current = self.start_inputs == *start_inputs
            && !(watches_libraries
                && self.server.libraries(boundary).iter().any(|(folder, stamp)| Stamp::at(folder) != *stamp));
        match self.server.ending() {
            None if is_current => Ok(Next::Use(self.server.clone())),
            Some(failed @ Ending::Failed(_)) if is_current => {
                let until = self.started + pause(self.failures_with_own(), self.server.is_ready());
                let left = until.saturating_duration_since(Instant::now());
                if left > SHORT_PAUSE {
                    let last = Box::new(self.server.connection().error_for(failed));
                    return Err(LspError::BackingOff { seconds: left.as_secs() + 1, last });
                }
                Ok(Next::Pause(until))
            }
            _ => Ok(Next::Start),
        }
    }

    fn failures_with_own(&self) -> u32 {
        match self.server.ending() {
            Some(Ending::Failed(_)) if self.server.has_answered() => 1,
            Some(Ending::Failed(_)) => self.failures + 1,
            _ => 0,
        }
    }

    fn status(&self) -> ServerStatus {
        let (server, ending) = (&self.server, self.server.ending());
        let state = match ending {
            Some(Ending::Stopped(_)) => "stopped",
            Some(Ending::Failed(_)) => "failed",
            None if !server.is_ready() => "starting",
            None if server.connection().health.is_busy() => "busy",
            None => "ready",
        };
        ServerStatus {
            name: server.profile().name.clone(),
            root: server.project().root.clone(),
            state,
            pid: server.pid().filter(|_| ending.is_none()),
            open_documents: if ending.is_none() { server.open_documents() } else { 0 },
            detail: ending.map(|ending| server.connection().error_for(ending).to_string()),
            restarts: self.starts - 1,
        }
    }
}

/// The least time from one start to the next, after so many failures in a row.
fn pause(failures: u32, did_start: bool) -> Duration {
    let doubling = failures.checked_sub(2).map_or(Duration::ZERO, |more| Duration::from_millis(250 << more.min(16)));
    doubling.min(if did_start { SHORT_PAUSE } else { LONGEST_PAUSE })
}

impl Project {
    fn key(&self) -> (&str, &Path) {
        (&self.profile.name, &self.root)
    }
}

impl PartialEq for Project {
    fn eq(&self, other: &Self) -> bool {
        self.key() == other.key()
    }
}

impl Eq for Project {}

impl Hash for Project {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.key().hash(state);
    }
}

impl PartialOrd for Project {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for Project {
    fn cmp(&self, other: &Self) -> Ordering {
        self.key().cmp(&other.key())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_restart_is_immediate_and_later_ones_wait_ever_longer() {
        assert_eq!([1, 2, 3, 6, 99].map(|failures| pause(failures, false).as_millis()), [0, 250, 500, 4000, 30_000]);
        assert_eq!(pause(99, true), SHORT_PAUSE);
    }
}
