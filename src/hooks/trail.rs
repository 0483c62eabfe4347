//! Where a session has worked. An event names one folder, and a try to stop concerns them all.

use std::collections::BTreeSet;
use std::io;
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};

use crate::files::{Home, create_private_folder, replace_file};

const VERSION: u32 = 1;
const ROOTS_KEPT: usize = 8;
const SHELF_LIFE: Duration = Duration::from_secs(30 * 24 * 60 * 60);

#[derive(Default, Serialize, Deserialize)]
pub struct Trail {
    version: u32,
    /// When an event first came before any edit.
    pub began: Option<SystemTime>,
    /// The oldest first.
    pub roots: Vec<PathBuf>,
    #[serde(skip)]
    file: Option<PathBuf>,
}

impl Trail {
    pub fn load(home: &Home, session: Option<&str>) -> Self {
        let file = session.map(|name| home.sessions().join(name));
        let stored = file.iter().flat_map(std::fs::read).find_map(|bytes| serde_json::from_slice::<Self>(&bytes).ok());
        Self { version: VERSION, file, ..stored.filter(|trail| trail.version == VERSION).unwrap_or_default() }
    }

    /// If it cannot be stored, later events know less, and each still works.
    pub fn extend(&mut self, roots: &BTreeSet<PathBuf>, began: Option<SystemTime>) {
        let new = Vec::from_iter(roots.iter().filter(|root| !self.roots.contains(root)).cloned());
        if new.is_empty() && (self.began.is_some() || began.is_none()) {
            return;
        }
        self.began = self.began.or(began);
        self.roots.extend(new);
        self.roots.drain(..self.roots.len().saturating_sub(ROOTS_KEPT));
        drop(self.store());
    }

    fn store(&self) -> io::Result<()> {
        let Some((path, folder)) = self.file.as_ref().and_then(|path| Some((path, path.parent()?))) else {
            return Ok(());
        };
        create_private_folder(folder)?;
        for entry in folder.read_dir()?.flatten() {
            if entry
                .metadata()
                .and_then(|it| it.modified())
                .is_ok_and(|time| time.elapsed().is_ok_and(|age| age > SHELF_LIFE))
            {
                drop(std::fs::remove_file(entry.path()));
            }
        }
        replace_file(path, &serde_json::to_vec(self)?)
    }
}
