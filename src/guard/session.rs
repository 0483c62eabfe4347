//! One session of an agent in one workspace, while one of its events is attended to.

use std::collections::BTreeMap;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Weak};

use serde::{Deserialize, Serialize};

use super::doings::Marks;
use super::store::{Store, Text};
use crate::check::{Finding, Ledger};
use crate::error::Error;
use crate::files::{Generation, create_private_folder};
use crate::workspace::Workspace;

/// Sessions share so many lock files, which therefore need no removing.
const LOCKS: u8 = 64;

/// What is stored of it, beside its files.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct State {
    pub is_noted: bool,
    /// Something has changed that no check has taken up.
    pub is_due: bool,
    pub phase: Phase,
    /// Its last try to stop was.
    pub was_held: bool,
    /// The errors that remain of those that the agent was given.
    pub told: Vec<String>,
    /// The number of the last claim of another session's that it has followed.
    pub claim: i64,
    /// By the top of each checkout.
    pub marks: BTreeMap<PathBuf, Marks>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Phase {
    /// It has had no prompt yet.
    #[default]
    Started,
    Working,
    Stopped,
}

/// What one process remembers from event to event. All of it only saves time.
#[derive(Default)]
pub struct Memory {
    workspace: Weak<Workspace>,
    store: Option<Store>,
    /// That of the last look at the files.
    pub generation: Option<Generation>,
    /// The number of dryfit's own last commit at that time.
    pub commit: Option<u64>,
    pub ledger: Ledger,
    /// An edit that was found clean before it was written: each file with its texts before and after.
    pub foreseen: Vec<(PathBuf, [Text; 2])>,
    pub is_warm: bool,
}

pub struct Session<'a> {
    pub workspace: &'a Workspace,
    pub store: Store,
    pub state: State,
    pub memory: &'a mut Memory,
    saved: State,
    _lock: Option<File>,
}

impl<'a> Session<'a> {
    /// `place` is the folder of the store, and the session's name. Without it, nothing is stored.
    pub async fn open(
        workspace: &'a Arc<Workspace>,
        place: Option<(&Path, &str)>,
        memory: &'a mut Memory,
    ) -> Result<Self, Error> {
        if memory.workspace.as_ptr() != Arc::as_ptr(workspace) {
            *memory = Memory { workspace: Arc::downgrade(workspace), ..Memory::default() };
        }
        let _lock = match place {
            Some((folder, name)) => lock(folder, name).await,
            None => None,
        };
        // Where the cache cannot be written, each event is taken on its own.
        let (folder, name) = place.filter(|_| _lock.is_some()).unzip();
        let store = memory.store.take().map_or_else(|| Store::open(folder, name.unwrap_or_default()), Ok)?;
        let stored = store.state()?.and_then(|state| serde_json::from_str::<State>(&state).ok());
        let state = stored.clone().unwrap_or_default();
        let session = Self { workspace, store, saved: state.clone(), state, memory, _lock };
        if stored.is_none() {
            session.memory.generation = None;
            session.store.at_once(|| session.store.begin_session().and_then(|()| session.write_state()))?;
        }
        Ok(session)
    }

    pub fn is_stored(&self) -> bool {
        self._lock.is_some()
    }

    /// To be called at once with the rows that go with it.
    pub fn write_state(&self) -> Result<(), Error> {
        self.store.save_state(&serde_json::to_string(&self.state).unwrap_or_default())
    }

    pub fn close(self) -> Result<(), Error> {
        if self.state != self.saved {
            self.write_state()?;
        }
        self.memory.store = Some(self.store).filter(|store| self._lock.is_some() && !store.is_damaged());
        Ok(())
    }
}

/// What stays the same of an error while the lines around it move.
pub fn essence(error: &Finding) -> String {
    let words = error.message.split(|character: char| character.is_ascii_digit());
    blake3::hash(format!("{}\0{}\0{}", error.path, error.line, String::from_iter(words)).as_bytes()).to_hex()[..16]
        .to_owned()
}

/// Against the hooks of the same session in other processes.
async fn lock(folder: &Path, name: &str) -> Option<File> {
    create_private_folder(folder).ok()?;
    let file =
        File::create(folder.join(format!("{}.lock", blake3::hash(name.as_bytes()).as_bytes()[0] % LOCKS))).ok()?;
    if file.try_lock().is_ok() {
        return Some(file);
    }
    tokio::task::spawn_blocking(move || file.lock().ok().map(|()| file)).await.ok()?
}
