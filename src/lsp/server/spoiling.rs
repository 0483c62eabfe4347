//! Errors from which a server does not recover. It is replaced, but its successor may be shown the same cause.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use tokio::time::Instant;

use super::{Manner, Server};
use crate::lsp::LspError;
use crate::lsp::wire::Ending;

#[derive(Debug, Default)]
pub struct Spoiling {
    /// It has reported such an error, so it can be shown nothing else.
    is_spoilt: bool,
    /// The files that have had one, with the epoch in which this server was last asked about each.
    witnesses: BTreeMap<PathBuf, Option<u64>>,
}

impl Server {
    pub fn succeed(&self, predecessor: &Self) {
        let witnesses = predecessor.spoiling.lock().witnesses.keys().map(|path| (path.clone(), None)).collect();
        self.spoiling.lock().witnesses = witnesses;
    }

    pub(super) fn note_lasting_error(&self, path: &Path) {
        let mut spoiling = self.spoiling.lock();
        spoiling.is_spoilt = true;
        spoiling.witnesses.entry(path.to_owned()).or_default();
    }

    /// Only they would tell that what the server sees now has spoilt it.
    pub(super) async fn hear_witnesses(&self, deadline: Instant) {
        let epoch = Some(self.documents.lock().epoch());
        let unheard = |spoiling: &Spoiling| {
            let mut witnesses = spoiling.witnesses.iter().filter(|_| !spoiling.is_spoilt);
            witnesses.find(|(_, heard)| **heard < epoch).map(|(path, _)| path.clone())
        };
        while let Some(path) = { unheard(&self.spoiling.lock()) } {
            if let Err(LspError::Timeout { .. }) = self.diagnose_alone(&path, Manner::default(), deadline).await {
                return;
            }
            self.spoiling.lock().witnesses.insert(path, epoch);
        }
    }

    pub(super) fn end_if_spoilt(&self) -> Result<(), LspError> {
        if !self.spoiling.lock().is_spoilt {
            return Ok(());
        }
        let ending = Ending::Stopped("it does not recover from an error that it had reported");
        self.connection.health.end(ending.clone());
        Err(self.connection.error_for(ending))
    }
}
