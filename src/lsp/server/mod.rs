//! One running language server.
//!
//! [`Server::show`] and [`Server::disk_changed`] only take note. Every question first brings the server up to date,
//! so a rollback costs nothing when the next edit replaces it, and no answer ever comes from withdrawn text.

mod documents;
mod exclusion;
mod inbox;
mod marking;
mod positions;
mod pull;
mod push;
mod report;
mod spoiling;
mod start;
mod tsserver;

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::sync::{RwLock, RwLockReadGuard, RwLockWriteGuard, Semaphore};
use tokio::time::Instant;

use documents::Documents;
use inbox::Inbox;
use marking::Form;
use positions::{Direction, Recount};
use spoiling::Spoiling;

use super::profile::Method;
use super::wire::{Connection, Ending, PING};
use super::{LspError, Profile, Project, Report};
use crate::files::{Boundary, Change, Overlays, Stamp};
use crate::locks::Locks;

const LONGEST_LISTING: Duration = Duration::from_secs(20);

#[derive(Debug)]
pub struct Server {
    pid: Option<u32>,
    project: Project,
    connection: Arc<Connection>,
    inbox: Arc<Inbox>,
    has_answered: AtomicBool,
    documents: Mutex<Documents>,
    /// Held for reading by every question, and for writing by whatever changes how other files look to the server.
    view: RwLock<()>,
    /// One question a file at a time.
    files: Locks<PathBuf>,
    /// No more questions at a time than documents may be open.
    turns: Semaphore,
    /// A hash of the settings last sent for each file.
    configured: Mutex<HashMap<PathBuf, blake3::Hash>>,
    /// Files that the server declined even when they were presented afresh, beside nothing but the disk.
    excluded: Mutex<HashSet<PathBuf>>,
    /// The messages of each file's errors, when it was last asked about beside nothing but the disk.
    standing: Mutex<HashMap<PathBuf, BTreeSet<String>>>,
    /// The configuration files whose projects the server was told to keep loaded.
    configurations: Mutex<HashSet<PathBuf>>,
    spoiling: Mutex<Spoiling>,
    /// One file of no project at a time.
    strays: tokio::sync::Mutex<()>,
}

/// What a toolchain knows that makes a question about a file cheaper or more exact.
#[derive(Clone, Copy, Debug, Default)]
pub struct Manner<'a> {
    /// The server checks this file for certain. It then needs no canary, which would void the server's caches.
    pub is_surely_checked: bool,
    /// The server puts all such files that are open into one project, where each changes what it finds in the others.
    pub is_stray: bool,
    /// The project to judge it in, for a server that can hold it in several.
    pub configuration: Option<Configuration<'a>>,
}

#[derive(Clone, Copy, Debug)]
pub struct Configuration<'a> {
    pub file: &'a Path,
    /// A file that makes the server load this project, where it cannot be told to.
    pub anchor: Option<&'a Path>,
}

impl Server {
    pub fn project(&self) -> &Project {
        &self.project
    }

    pub fn profile(&self) -> &Profile {
        &self.project.profile
    }

    pub fn capabilities(&self) -> &Value {
        self.connection.capabilities.get().unwrap_or(&Value::Null)
    }

    /// Declares the whole set of overlays; an empty set restores the disk.
    pub fn show(&self, overlays: &Overlays) {
        self.documents.lock().show(overlays);
    }

    pub fn disk_changed(&self, changes: &[(PathBuf, Change)]) {
        let mut documents = self.documents.lock();
        for (path, change) in changes.iter().filter(|(path, _)| self.profile().watches(path)) {
            documents.disk_changed(path, *change);
        }
    }

    /// What the server finds in the file, with the overlays shown and the disk as it is now.
    pub async fn diagnose(&self, path: &Path, manner: Manner<'_>, deadline: Instant) -> Result<Report, LspError> {
        let report = self.diagnose_alone(path, manner, deadline).await;
        self.hear_witnesses(deadline).await;
        report
    }

    async fn diagnose_alone(&self, path: &Path, manner: Manner<'_>, deadline: Instant) -> Result<Report, LspError> {
        let is_marked = |documents: &Documents| documents.marked(path).is_some() || documents.is_overlaid(path);
        let ask = async || {
            let is_plain = manner.is_surely_checked && !is_marked(&self.documents.lock());
            let form = if is_plain { Form::Plain } else { Form::Marked };
            let found = match self.profile().diagnostics.method {
                Method::Push => self.published(path).await,
                Method::Pull => self.pull(path, form).await,
                Method::Tsserver => self.ask_tsserver(path, form, manner.configuration).await,
            };
            self.report(path, found)
        };
        let _alone = if manner.is_stray { Some(self.strays.lock().await) } else { None };
        let report = self.about(path, Form::Marked, deadline, ask).await;
        if manner.is_stray && !self.documents.lock().is_overlaid(path) && !self.is_in_use(path) {
            self.documents.lock().close(path);
        }
        let report = report?;
        if !self.doubts(path, &report) {
            return Ok(report);
        }
        self.present_afresh(path, deadline).await?;
        let report = self.about(path, Form::Marked, deadline, ask).await?;
        self.note_exclusion(path, &report);
        Ok(report)
    }

    pub fn has_open(&self, path: &Path) -> bool {
        self.documents.lock().is_open(path)
    }

    /// Sends a request while `path` is open, as plain text, and current.
    pub async fn request(
        &self,
        path: &Path,
        method: &str,
        params: Value,
        deadline: Instant,
    ) -> Result<Value, LspError> {
        let ask = async || {
            if !self.reopens() {
                self.update(path, Form::Plain)?;
            }
            self.recounted_request(Some(path), method, params).await
        };
        let answer = self.about(path, Form::Plain, deadline, ask).await;
        self.hear_witnesses(deadline).await;
        answer
    }

    async fn recounted_request(&self, file: Option<&Path>, method: &str, mut params: Value) -> Result<Value, LspError> {
        self.recount(std::slice::from_mut(&mut params), file, Direction::ToServer);
        let is_lasting = |message: &str| self.profile().lasting_refusal.as_ref().is_some_and(|it| message.contains(it));
        let mut answer = match self.connection.request(method, params).await {
            Err(LspError::Refused { message, .. }) if is_lasting(&message) => {
                self.connection.health.end(Ending::Stopped("it would have gone on refusing"));
                return Err(self.connection.lost().await);
            }
            answer => answer?,
        };
        self.recount(std::slice::from_mut(&mut answer), file, Direction::FromServer);
        Ok(answer)
    }

    fn recount(&self, messages: &mut [Value], file: Option<&Path>, direction: Direction) {
        let read = |path: &Path| {
            let documents = self.documents.lock();
            Some((documents.text(path).ok()?.source, documents.is_open(path)))
        };
        let mut recount = Recount::new(self.profile(), direction, read);
        messages.iter_mut().for_each(|message| recount.message(message, file));
    }

    pub async fn workspace_request(&self, method: &str, params: Value, deadline: Instant) -> Result<Value, LspError> {
        self.until(deadline, async {
            let _view = self.look(None).await?;
            self.recounted_request(None, method, params).await
        })
        .await
    }

    /// Waits for a sign of life, or for the server's end.
    pub async fn ping(&self, deadline: Instant) {
        drop(self.until(deadline, self.connection.request(PING, json!({}))).await);
    }

    /// Waits until a search covers the server's whole project.
    pub async fn list_files(&self, deadline: Instant) -> Result<(), LspError> {
        self.until(deadline, async {
            let _view = self.look(None).await?;
            let mut listed = self.inbox.listed.subscribe();
            // Another release may word its log otherwise.
            if tokio::time::timeout(LONGEST_LISTING, listed.wait_for(|&listed| listed)).await.is_err() {
                self.inbox.listed.send_replace(true);
            }
            Ok(())
        })
        .await
    }

    /// Runs an LSP `Command`, and returns the `WorkspaceEdit`s that the server asked for meanwhile. None is applied.
    pub async fn execute(&self, command: &Value, deadline: Instant) -> Result<Vec<Value>, LspError> {
        let params =
            json!({ "command": command["command"], "arguments": command.get("arguments").unwrap_or(&json!([])) });
        self.until(deadline, async {
            let _alone = self.catch_up(None).await?;
            let mut edits = if command["command"] == tsserver::APPLY_REFACTORING {
                vec![self.refactoring(&command["arguments"][0]).await?]
            } else {
                *self.inbox.edits.lock() = Some(Vec::new());
                let result = self.connection.request("workspace/executeCommand", params).await;
                let edits = self.inbox.edits.lock().take();
                result.map(|_| edits.unwrap_or_default())?
            };
            self.recount(&mut edits, None, Direction::FromServer);
            Ok(edits)
        })
        .await
    }

    /// Sends `settings` that concern `paths` while those are closed: for an open file, clangd would publish again under
    /// its old version. Paths in `settings` are the server's own. Settings that the files already have are not sent.
    pub async fn configure_closed(
        &self,
        paths: &[PathBuf],
        settings: Value,
        deadline: Instant,
    ) -> Result<(), LspError> {
        let hash = blake3::hash(settings.to_string().as_bytes());
        if paths.iter().all(|path| self.configured.lock().get(path) == Some(&hash)) {
            return Ok(());
        }
        self.until(deadline, async {
            // Waiting for the other files' parses is only worth it where one of these must be closed.
            if self.configure_if_closed(paths, &settings, hash) {
                return Ok(());
            }
            let _alone = self.view.write().await;
            for path in paths {
                self.close_when_published(path).await;
            }
            self.configure_if_closed(paths, &settings, hash);
            Ok(())
        })
        .await
    }

    fn configure_if_closed(&self, paths: &[PathBuf], settings: &Value, hash: blake3::Hash) -> bool {
        let mut documents = self.documents.lock();
        let is_idle =
            |path: &PathBuf| !(documents.is_overlaid(path) || self.is_in_use(path) || self.inbox.is_awaited(path));
        if !paths.iter().all(|path| !documents.is_open(path) || is_idle(path)) {
            return false;
        }
        paths.iter().for_each(|path| documents.close(path));
        self.connection.notify("workspace/didChangeConfiguration", json!({ "settings": settings }));
        self.configured.lock().extend(paths.iter().map(|path| (path.clone(), hash)));
        true
    }

    fn reopens(&self) -> bool {
        self.profile().diagnostics.method == Method::Push
    }

    /// Runs `work` unless the deadline passes or the process ends first.
    async fn until<T>(
        &self,
        deadline: Instant,
        work: impl Future<Output = Result<T, LspError>>,
    ) -> Result<T, LspError> {
        self.connection.health.used();
        let work = async {
            self.connection.capabilities.wait().await;
            work.await
        };
        tokio::select! {
            biased;
            lost = self.connection.lost() => Err(lost),
            result = work => result,
            () = tokio::time::sleep_until(deadline) => Err(LspError::Timeout { server: self.profile().name.clone() }),
        }
    }

    /// Runs a question about one file, with the server up to date.
    async fn about<T, Answer: Future<Output = Result<T, LspError>>>(
        &self,
        path: &Path,
        form: Form,
        deadline: Instant,
        ask: impl FnOnce() -> Answer,
    ) -> Result<T, LspError> {
        self.until(deadline, async {
            let _turn = self.turns.acquire().await;
            let _file = self.files.exclusive(path.to_owned()).await;
            let _view = self.look(Some((path, form))).await?;
            // The files of the last edit are often those of the next, so a search that opens nothing closes nothing.
            let makes_room = form == Form::Marked || !self.has_open(path);
            if self.reopens() && !self.can_answer(path, form) {
                self.reopen(path, form).await?;
            }
            let answer = ask().await;
            self.has_answered.fetch_or(answer.is_ok(), Ordering::Relaxed);
            if makes_room {
                self.documents.lock().evict(|path| self.is_in_use(path));
            }
            answer
        })
        .await
    }

    fn is_in_use(&self, path: &Path) -> bool {
        self.files.is_in_use(&path.to_owned())
    }

    /// Holds the server's view still, having brought it up to date. `target` is the file about to be asked for.
    async fn look(&self, target: Option<(&Path, Form)>) -> Result<RwLockReadGuard<'_, ()>, LspError> {
        let view = self.view.read().await;
        let is_behind = self.documents.lock().is_behind();
        let remembers_withdrawn = uses_index(target) && !self.documents.lock().withdrawn.is_empty();
        if is_behind || remembers_withdrawn || self.overlay_to_reopen(target).is_some() || !*self.inbox.loaded.borrow()
        {
            drop(view);
            return Ok(self.catch_up(target).await?.downgrade());
        }
        Ok(view)
    }

    /// While an overlay is closed, any other file's parse would read the disk in its place.
    fn overlay_to_reopen<'a>(&self, target: Option<(&'a Path, Form)>) -> Option<(&'a Path, Form)> {
        let is_overlaid = |path| self.documents.lock().is_overlaid(path);
        target.filter(|&(path, form)| self.reopens() && is_overlaid(path) && !self.can_answer(path, form))
    }

    /// Can be dropped at any point: what is left to do follows from the documents' state alone.
    async fn catch_up(&self, target: Option<(&Path, Form)>) -> Result<RwLockWriteGuard<'_, ()>, LspError> {
        let alone = self.view.write().await;
        self.advance()?;
        if self.reopens() {
            self.catch_up_by_reopening(target).await?;
        } else {
            self.catch_up_by_changing(target);
        }
        if let Some((path, form)) = self.overlay_to_reopen(target) {
            self.reopen(path, form).await?;
        }
        if uses_index(target) {
            self.forget_withdrawn().await;
        }
        if let Some(command) = self.profile().rescan.as_ref().filter(|_| self.documents.lock().needs_rescan) {
            self.inbox.expect_listing();
            match self.connection.request("workspace/executeCommand", command.clone()).await {
                // A fork of the server may know the command by another name. It has still been told of the changes.
                Ok(_) | Err(LspError::Refused { .. }) => self.documents.lock().needs_rescan = false,
                Err(error) => return Err(error),
            }
        }
        drop(self.inbox.loaded.subscribe().wait_for(|&loaded| loaded).await);
        Ok(alone)
    }

    fn advance(&self) -> Result<(), LspError> {
        let mut documents = self.documents.lock();
        if documents.has_news() {
            self.end_if_spoilt()?;
        }
        documents.advance();
        Ok(())
    }

    fn malformed(&self, what: impl std::fmt::Display) -> LspError {
        let message = format!("its answer is not LSP: {what}");
        LspError::Refused { server: self.profile().name.clone(), message }
    }
}

/// Whether the question is any other than diagnostics.
fn uses_index(target: Option<(&Path, Form)>) -> bool {
    !matches!(target, Some((_, Form::Marked)))
}

/// What the supervisor sees.
impl Server {
    pub(super) async fn ready(&self, deadline: Instant) -> Result<(), LspError> {
        self.until(deadline, async { Ok(()) }).await
    }

    pub(super) fn is_ready(&self) -> bool {
        self.connection.capabilities.initialized()
    }

    pub(super) fn has_answered(&self) -> bool {
        self.has_answered.load(Ordering::Relaxed)
    }

    pub(super) fn connection(&self) -> &Arc<Connection> {
        &self.connection
    }

    pub(super) fn ending(&self) -> Option<Ending> {
        self.connection.health.ending.borrow().clone()
    }

    pub(super) fn pid(&self) -> Option<u32> {
        self.pid
    }

    pub(super) fn open_documents(&self) -> usize {
        self.documents.lock().count()
    }

    /// The folders outside the workspace that the server wants watched, as they were when it said so.
    pub(super) fn libraries(&self, boundary: &Boundary) -> BTreeMap<PathBuf, Option<Stamp>> {
        let mut watched = self.inbox.watched.lock().clone();
        watched.retain(|folder, _| boundary.folder_of(folder).is_none());
        watched
    }
}
