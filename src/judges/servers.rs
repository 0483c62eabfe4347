//! Asking language servers about files, for the disk as it is or for a draft.

use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use serde_json::{Value, json};
use tokio::time::Instant;

use super::setup::{Indent, Question, Setup};
use crate::activity::Activity;
use crate::check::{Graph, Judgement};
use crate::error::Error;
use crate::files::{BadFile, Change, FileError, Overlays, Revision, Snapshot, WorkspacePath, aliases};
use crate::lsp::{self, Launch, LspError, Manner, Profile, Project, Server, Supervisor};
use crate::ops::File;
use crate::syntax::Language;
use crate::text::Source;

/// A workspace's language servers, and how far they have been told of the disk.
pub struct Pool {
    pub supervisor: Arc<Supervisor>,
    setups: Vec<Arc<dyn Setup>>,
    activity: Activity,
    /// Held while telling them, so that no query overtakes that.
    told: tokio::sync::Mutex<Revision>,
}

/// The servers as one call sees them. Exists only after they were told of its snapshot.
pub struct Servers<'a> {
    pub pool: &'a Pool,
    pub snapshot: Rc<Snapshot>,
    pub deadline: Instant,
    /// Taken back when this is dropped.
    pub overlays: Overlays,
    /// The same, also under the paths that links give them.
    shown: Overlays,
    /// The servers that have been shown them. Others may hold another call's.
    showing: RefCell<Vec<Arc<Server>>>,
    found: Rc<RefCell<Found>>,
    is_judging: bool,
}

/// What a call works out once, however many files it asks about.
#[derive(Default)]
struct Found {
    projects: HashMap<(String, PathBuf), Option<Project>>,
    successors: HashMap<Project, Project>,
    launches: HashMap<Project, Rc<Launch>>,
}

pub struct Answered {
    pub value: Value,
    pub server: String,
    /// Why the answer may be wrong or incomplete.
    pub caveats: Vec<String>,
}

impl Pool {
    pub fn new(supervisor: Arc<Supervisor>, setups: Vec<Arc<dyn Setup>>, activity: Activity) -> Self {
        Self { supervisor, setups, activity, told: Default::default() }
    }

    /// Tells every server what has changed on disk since it was last told.
    pub async fn servers(&self, take: impl FnOnce() -> Snapshot, deadline: Instant) -> Servers<'_> {
        let mut told = self.told.lock().await;
        let snapshot = Rc::new(take());
        match snapshot.changes_since(*told) {
            Some(changes) => self.tell(&changes),
            None => {
                self.activity.event("so many files were deleted that the servers start afresh");
                self.supervisor.shutdown().await;
            }
        }
        *told = snapshot.revision;
        let (overlays, shown, showing, found) = Default::default();
        Servers { pool: self, snapshot, deadline, overlays, shown, showing, found, is_judging: false }
    }

    pub fn tell(&self, changes: &[(PathBuf, Change)]) {
        self.supervisor.running().iter().for_each(|server| server.disk_changed(changes));
    }

    pub fn setup(&self, profile: &Profile) -> Option<&dyn Setup> {
        self.setups.iter().find(|setup| setup.serves(profile)).map(|setup| &**setup)
    }

    pub fn profile(&self, path: &Path) -> Result<&Arc<Profile>, Error> {
        let profiles = self.supervisor.profiles();
        let by_build = || profiles.named(self.setups.iter().find_map(|setup| setup.profile_for(path))?);
        profiles.for_file(path).or_else(by_build).ok_or_else(|| match profiles.broken_for(path) {
            Some(broken) => broken.clone().into(),
            None => Error::NoProfile(Language::for_path(path)),
        })
    }
}

impl<'a> Servers<'a> {
    /// The same servers, seeing a draft. Only a transaction may use this.
    pub fn showing(&self, overlays: Overlays) -> Self {
        let links = if overlays.is_empty() { Vec::new() } else { self.snapshot.links() };
        let mut shown = overlays.clone();
        for (path, text) in &overlays {
            shown.extend(aliases(&links, path).map(|alias| (alias, text.clone())));
        }
        let (snapshot, found) = (self.snapshot.clone(), self.found.clone());
        let Self { pool, deadline, is_judging, .. } = *self;
        Self { pool, snapshot, deadline, overlays, shown, showing: RefCell::default(), found, is_judging }
    }

    /// Those that judge, seeing the disk.
    pub fn judging(&self) -> Self {
        let mut judging = self.showing(Overlays::new());
        judging.is_judging = true;
        judging
    }

    pub fn project(&self, path: &WorkspacePath) -> Result<Project, Error> {
        let profile = self.pool.profile(path)?;
        let key = (profile.name.clone(), path.parent().unwrap_or(path).to_owned());
        let mut found = self.found.borrow_mut();
        let project = found.projects.entry(key).or_insert_with(|| self.pool.supervisor.project_under(profile, path));
        let project = project.clone().ok_or(Error::NoProfile(None))?;
        if !self.is_judging {
            return Ok(project);
        }
        let successor = |usual: &Project| {
            let name = self.pool.setup(&usual.profile).and_then(|setup| setup.successor(&self.snapshot, usual));
            let Some(own) = name.and_then(|name| self.pool.supervisor.profiles().named(name)) else {
                return usual.clone();
            };
            Project { profile: Arc::new(own.behind_transport_of(&usual.profile)), root: usual.root.clone() }
        };
        Ok(found.successors.entry(project).or_insert_with_key(successor).clone())
    }

    pub fn setup_of(&self, path: &Path) -> Option<&'a dyn Setup> {
        self.pool.setup(self.pool.profile(path).ok()?)
    }

    /// The file's server, started if need be.
    pub async fn server(&self, path: &WorkspacePath) -> Result<Arc<Server>, Error> {
        let project = self.project(path)?;
        let server = self.pool.supervisor.server(&project, &*self.launch(&project).await?, self.deadline).await?;
        if !self.shown.is_empty() {
            server.show(&self.shown);
            let mut showing = self.showing.borrow_mut();
            showing.retain(|other| !Arc::ptr_eq(other, &server));
            showing.push(server.clone());
        }
        Ok(server)
    }

    async fn launch(&self, project: &Project) -> Result<Rc<Launch>, Error> {
        if let Some(known) = self.found.borrow().launches.get(project) {
            return Ok(known.clone());
        }
        let Some(setup) = self.pool.setup(&project.profile) else { return Ok(Rc::default()) };
        // Without the server, a look at the project would be for nothing.
        self.pool.supervisor.program(&project.profile).await?;
        let launch = Rc::new(setup.launch(&self.snapshot, project, self.deadline).await?);
        Ok(self.found.borrow_mut().launches.entry(project.clone()).or_insert(launch).clone())
    }

    /// Whether the file's server has the capability at this JSON pointer.
    pub async fn offers(&self, path: &WorkspacePath, pointer: &str) -> Result<bool, Error> {
        let server = self.server(path).await?;
        Ok(server.capabilities().pointer(pointer).is_some_and(|offer| !offer.is_null() && *offer != false))
    }

    /// A request about a document. Its `textDocument` is filled in.
    pub async fn ask(&self, path: &WorkspacePath, method: &str, mut params: Value) -> Result<Answered, Error> {
        if method.starts_with("textDocument/") {
            params["textDocument"] = json!({"uri": lsp::uri(path)});
        }
        self.with_restart(path, async |server| {
            let caveats = match self.pool.setup(server.profile()) {
                Some(setup) => setup.prepare(server, path, &self.overlays, self.deadline).await?,
                None => Vec::new(),
            };
            let value = server.request(path, method, params.clone(), self.deadline).await?;
            Ok(Answered { value, server: server.profile().name.clone(), caveats })
        })
        .await
    }

    /// The server's edits that format a file, which holds `source`.
    pub async fn formatting(&self, path: &WorkspacePath, source: &Source, indent: Indent) -> Result<Value, Error> {
        const METHOD: &str = "textDocument/formatting";
        let mut params = json!({"options": {"tabSize": indent.columns, "insertSpaces": indent.has_spaces}});
        let project = self.project(path)?;
        if let Some(setup) = self.setup_of(path)
            && let Some(place) = setup.place_to_format(&project, path, indent).await?
        {
            params["textDocument"] = json!({"uri": lsp::uri(&place)});
            let showing = self.showing(Overlays::from([(place.clone(), Some(source.clone()))]));
            let ask =
                async |server: &Arc<Server>| Ok(server.request(&place, METHOD, params.clone(), self.deadline).await?);
            return showing.with_restart(path, ask).await;
        }
        Ok(self.ask(path, METHOD, params).await?.value)
    }

    /// The file as the servers see it.
    pub fn read(&self, path: &WorkspacePath) -> Result<File, BadFile> {
        let reader = &self.snapshot.reader;
        match self.overlays.get(&**path) {
            Some(Some(source)) => Ok(reader.parse(path, source.clone())),
            Some(None) => Err(BadFile::new(path, FileError::Missing)),
            None => reader.read(path),
        }
    }

    /// `shown` is what the server sees at `path`, where the caller has it. Else that is the file on disk.
    pub async fn judge(
        &self,
        path: &WorkspacePath,
        shown: Option<&File>,
        graph: Option<&Graph>,
    ) -> Result<Judgement, Error> {
        self.question(path, shown, graph, false).await
    }

    /// With findings that the server can offer fixes for.
    pub async fn judge_for_actions(&self, path: &WorkspacePath, shown: &File) -> Result<Judgement, Error> {
        self.question(path, Some(shown), None, true).await
    }

    async fn question(
        &self,
        path: &WorkspacePath,
        shown: Option<&File>,
        graph: Option<&Graph>,
        is_for_actions: bool,
    ) -> Result<Judgement, Error> {
        let (snapshot, overlays, deadline) = (&*self.snapshot, &self.overlays, self.deadline);
        let source = shown.map_or_else(|| snapshot.reader.read_text(path), |file| Ok(file.source().clone()))?;
        let judging = self.with_restart(path, async |server| {
            let (source, file) = (source.clone(), shown.cloned().map_or_else(OnceCell::new, OnceCell::from));
            let question = Question {
                server,
                snapshot,
                overlays,
                graph,
                path,
                source,
                deadline,
                is_in_draft: shown.is_some(),
                is_for_actions,
                file,
            };
            match self.pool.setup(server.profile()) {
                Some(setup) => setup.judge(&question).await,
                None => question.diagnose(Manner::default()).await,
            }
        });
        let profile = self.project(path)?.profile;
        match futures::join!(judging, self.pool.supervisor.outdated(&profile)) {
            (Ok(mut judgement), outdated) => {
                judgement.caveats.extend(profile.partial.iter().cloned().chain(outdated));
                Ok(judgement)
            }
            (Err(error), Some(outdated)) if !error.is_late() => Err(Error::Unjudgeable(format!("{error}; {outdated}"))),
            (Err(error), _) => Err(error),
        }
    }

    async fn with_restart<T>(
        &self,
        path: &WorkspacePath,
        attempt: impl AsyncFn(&Arc<Server>) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let once = async || attempt(&self.server(path).await?).await;
        match once().await {
            Err(Error::Server(LspError::Crashed { .. })) => once().await,
            result => result,
        }
    }
}

impl Drop for Servers<'_> {
    fn drop(&mut self) {
        self.showing.get_mut().iter().for_each(|server| server.show(&Overlays::new()));
    }
}

/// How many files a server is asked about at once.
pub fn parallelism() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from).min(8)
}
