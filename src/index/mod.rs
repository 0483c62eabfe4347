//! The SQLite index of symbols and identifiers. A cache: it suggests files, and edits parse them again.
//!
//! Every method blocks. Each one that answers from the index first brings it up to the inventory's last scan.

mod build;
mod extract;
mod names;
mod occurrences;
mod plan;
mod search;
mod status;
mod store;
#[cfg(test)]
mod tests;
mod upkeep;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::Mutex;
use rusqlite::ErrorCode;

use self::extract::Role;
pub use self::extract::{Summary, snippet};
pub use self::occurrences::{Occurrence, Occurrences, occurrences};
use self::plan::Plan;
pub use self::plan::{is_searched, is_source};
pub use self::search::{Definition, Definitions, Matching, Query};
pub use self::status::Status;
use self::store::{Reader, State, Store, Writer};
pub use self::upkeep::{Currency, Refreshing};
use crate::activity::Activity;
use crate::files::{Boundary, Generation, Home, Inventory};

#[derive(Debug, thiserror::Error)]
pub enum IndexError {
    #[error("the index {} cannot be written: {cause}; set DRYFIT_HOME to a folder that can", .path.display())]
    Unwritable { path: PathBuf, cause: std::io::Error },
    #[error("the index failed: {0}; send the call again, or call clear_index")]
    Database(#[from] rusqlite::Error),
    #[error("another version of dryfit keeps rewriting the index; run one version on this workspace")]
    OtherVersion,
}

/// What bringing the index up to date took.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Refresh {
    pub parsed: usize,
    pub removed: usize,
}

pub struct Index {
    boundary: Boundary,
    inventory: Arc<Inventory>,
    activity: Activity,
    store: Store,
    agreement: Mutex<Option<Agreement>>,
    /// With the build that they belong to.
    names: Mutex<(i64, names::Names)>,
    upkeep: upkeep::Upkeep,
}

/// A content of the database that was found to match a scan. While both stand, there is nothing to compare.
#[derive(Clone, Copy)]
struct Agreement {
    state: State,
    generation: Generation,
}

impl Index {
    /// Opens nothing until first need.
    pub fn new(boundary: Boundary, inventory: Arc<Inventory>, home: &Home, activity: Activity) -> Self {
        let store = Store::new(&boundary, home);
        let (agreement, names, upkeep) = Default::default();
        Self { boundary, inventory, activity, store, agreement, names, upkeep }
    }

    pub fn path(&self) -> &Path {
        self.store.path()
    }

    /// Parses what has changed.
    pub fn refresh(&self) -> Result<Refresh, IndexError> {
        Ok(self.consult(|_| Ok(()))?.1)
    }

    /// The source files that hold this identifier, in the order of paths.
    pub fn search_identifier(
        self: &Arc<Self>,
        identifier: &str,
        refreshing: Refreshing,
    ) -> Result<(Vec<PathBuf>, Currency), IndexError> {
        let (files, currency) = self.answer(refreshing, |reader| reader.files_naming(identifier))?;
        let shown = files.into_iter().filter(|(path, role)| *role == Role::Source && self.shows(path, refreshing));
        Ok((shown.map(|(path, _)| path).collect(), currency))
    }

    /// An index that was not refreshed still holds the files that git has come to ignore since.
    fn shows(&self, file: &Path, refreshing: Refreshing) -> bool {
        refreshing != Refreshing::Never || !self.inventory.ignores(file)
    }

    /// Asks a database that agrees with the last scan. One that turns out to be damaged is rebuilt, and asked again.
    fn consult<T>(&self, ask: impl Fn(&Reader) -> rusqlite::Result<T>) -> Result<(T, Refresh), IndexError> {
        if let Some(reader) = self.store.read().ok().filter(|reader| self.agrees(reader))
            && let Ok(answer) = ask(&reader)
        {
            return Ok((answer, Refresh::default()));
        }
        let writer = self.store.write()?;
        let attempt = || {
            let refresh = self.update(&writer)?;
            Ok((ask(&self.store.read()?)?, refresh))
        };
        attempt().or_else(|error: IndexError| {
            let Some(fault) = error.fault_of_the_file() else { return Err(error) };
            if self.store.exists() {
                self.activity.event(format!("rebuilding the index, which {fault}"));
            }
            writer.reset()?;
            attempt()
        })
    }

    fn agrees(&self, reader: &Reader) -> bool {
        let now = (reader.state, self.inventory.generation());
        self.agreement.lock().is_some_and(|last| (last.state, last.generation) == now)
    }

    fn update(&self, writer: &Writer) -> Result<Refresh, IndexError> {
        let mut generation = self.inventory.generation();
        let mut plan = self.plan(&self.store.read()?)?;
        // Another process may have indexed files that are newer than our scan.
        if !plan.removed.is_empty() || generation == Generation::default() {
            generation = self.inventory.scan();
            plan = self.plan(&self.store.read()?)?;
        }
        let parsed = if plan.is_empty() { 0 } else { build::carry_out(&plan, writer, &self.activity)? };
        *self.agreement.lock() = Some(Agreement { state: self.store.read()?.state, generation });
        Ok(Refresh { parsed, removed: plan.removed.len() })
    }

    fn plan(&self, reader: &Reader) -> rusqlite::Result<Plan> {
        Ok(Plan::new(&self.inventory.files(), reader.files()?, &self.boundary))
    }
}

impl IndexError {
    /// What is wrong with the database, where building it anew is the cure.
    fn fault_of_the_file(&self) -> Option<&'static str> {
        use ErrorCode::{DatabaseBusy, DiskFull, OutOfMemory};
        match self {
            Self::Unwritable { .. } => None,
            Self::Database(error)
                if matches!(error.sqlite_error_code(), Some(DatabaseBusy | DiskFull | OutOfMemory)) =>
            {
                None
            }
            Self::Database(_) => Some("is damaged"),
            Self::OtherVersion => Some("is of another version"),
        }
    }
}
