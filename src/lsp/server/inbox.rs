//! What a server sends on its own, kept for whoever waits for it.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::sync::watch;

use crate::files::Stamp;
use crate::lsp::profile::Ready;
use crate::lsp::wire::{Expectation, Listener};
use crate::lsp::{Profile, path_of};

#[derive(Debug)]
pub struct Inbox {
    settings: Value,
    folders: Value,
    profile: Arc<Profile>,
    pub loaded: watch::Sender<bool>,
    pub lacks_libraries: AtomicBool,
    pub listed: watch::Sender<bool>,
    publications: watch::Sender<HashMap<PathBuf, Publication>>,
    /// The code that an `#if` switches off in each file, as hints.
    pub inactive: Mutex<HashMap<PathBuf, Vec<Value>>>,
    /// The edits that the server asked for, while a command runs.
    pub edits: Mutex<Option<Vec<Value>>>,
    /// The folders that the server asked to have watched, as they were then.
    pub watched: Mutex<BTreeMap<PathBuf, Option<Stamp>>>,
}

#[derive(Debug)]
enum Publication {
    Awaited { version: i64, _expectation: Expectation },
    Arrived(Vec<Value>),
}

impl Inbox {
    pub fn new(settings: Value, folders: Value, profile: Arc<Profile>) -> Self {
        let [loaded, listed] = [profile.ready.is_none(), profile.listed.is_none()].map(watch::Sender::new);
        let (lacks_libraries, publications, inactive, edits, watched) = Default::default();
        Self { settings, folders, profile, loaded, lacks_libraries, listed, publications, inactive, edits, watched }
    }

    pub fn expect_listing(&self) {
        self.listed.send_replace(self.profile.listed.is_none());
    }

    fn reported(&self, ready: &Ready, status: &Value) {
        let message = status["message"].as_str().unwrap_or_default();
        let lacks_libraries = ready.lacks_libraries.as_ref().is_some_and(|words| message.contains(words));
        self.lacks_libraries.store(lacks_libraries, Ordering::Relaxed);
        self.loaded.send_replace(status[&ready.field] == true);
    }

    fn logged(&self, message: &str) {
        if self.profile.listed.as_ref().is_some_and(|words| message.contains(words)) {
            self.listed.send_replace(true);
        }
    }

    /// From now on, only the diagnostics of this version count for the file.
    pub fn expect(&self, path: &Path, version: i64, expectation: Expectation) {
        self.inactive.lock().insert(path.to_owned(), Vec::new());
        self.publications.send_modify(|all| {
            drop(all.insert(path.to_owned(), Publication::Awaited { version, _expectation: expectation }))
        });
    }

    pub fn is_awaited(&self, path: &Path) -> bool {
        matches!(self.publications.borrow().get(path), Some(Publication::Awaited { .. }))
    }

    /// Whether diagnostics are on their way or have arrived, that nobody has taken.
    pub fn has(&self, path: &Path) -> bool {
        self.publications.borrow().contains_key(path)
    }

    pub async fn arrival(&self, path: &Path) {
        let arrived = |all: &HashMap<_, _>| !matches!(all.get(path), Some(Publication::Awaited { .. }));
        drop(self.publications.subscribe().wait_for(arrived).await);
    }

    pub fn take(&self, path: &Path) -> Option<Vec<Value>> {
        let mut taken = None;
        self.publications.send_modify(|all| taken = all.remove(path));
        if let Some(Publication::Arrived(diagnostics)) = taken { Some(diagnostics) } else { None }
    }

    fn published(&self, mut params: Value) -> Option<()> {
        let path = path_of(params["uri"].as_str()?)?;
        let published = params["version"].as_i64()?;
        let Value::Array(diagnostics) = params["diagnostics"].take() else { return None };
        self.publications.send_if_modified(|all| match all.get(&path) {
            Some(Publication::Awaited { version, .. }) if *version == published => {
                all.insert(path, Publication::Arrived(diagnostics)).is_some()
            }
            _ => false,
        });
        Some(())
    }

    fn switched_off(&self, params: &Value) -> Option<()> {
        let path = path_of(params["textDocument"]["uri"].as_str()?)?;
        let hint = |range| json!({ "range": range, "severity": 4, "code": "inactive_region", "message": "" });
        self.inactive.lock().get_mut(&path).map(|hints| *hints = items(&params["regions"]).map(hint).collect())
    }

    fn setting(&self, item: &Value) -> Value {
        let section = item["section"].as_str().unwrap_or_default();
        section.split_terminator('.').fold(&self.settings, |settings, key| &settings[key]).clone()
    }

    fn registered(&self, params: &Value) {
        let watchers = items(&params["registrations"]).flat_map(|entry| items(&entry["registerOptions"]["watchers"]));
        for folder in watchers.filter_map(|watcher| path_of(watcher["globPattern"]["baseUri"].as_str()?)) {
            self.watched.lock().entry(folder).or_insert_with_key(|folder| Stamp::at(folder));
        }
    }
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

impl Listener for Inbox {
    fn request(&self, method: &str, params: Value) -> Option<Value> {
        match method {
            "workspace/configuration" => Some(items(&params["items"]).map(|item| self.setting(item)).collect()),
            "workspace/workspaceFolders" => Some(self.folders.clone()),
            "workspace/applyEdit" => {
                let wanted = self.edits.lock().as_mut().map(|edits| edits.push(params["edit"].clone()));
                Some(json!({ "applied": wanted.is_some() }))
            }
            "client/registerCapability" => {
                self.registered(&params);
                Some(Value::Null)
            }
            "client/unregisterCapability"
            | "window/showMessageRequest"
            | "window/workDoneProgress/create"
            | "workspace/diagnostic/refresh" => Some(Value::Null),
            _ => None,
        }
    }

    fn notification(&self, method: &str, params: Value) {
        match &self.profile.ready {
            Some(ready) if ready.notification == method => self.reported(ready, &params),
            _ if method == "textDocument/publishDiagnostics" && params.is_object() => drop(self.published(params)),
            _ if method == "textDocument/inactiveRegions" => drop(self.switched_off(&params)),
            _ if method == "window/logMessage" => self.logged(params["message"].as_str().unwrap_or_default()),
            _ => {}
        }
    }
}
