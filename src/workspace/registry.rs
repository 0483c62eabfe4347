//! The workspaces that one process has open, each for as long as a client uses it.

use std::sync::Arc;

use parking_lot::Mutex;

use super::shared::{Choices, Workspace};
use crate::activity::Activity;
use crate::files::Boundary;
use crate::judges::Grant;
use crate::process::Transport;

/// The default is that of a process with one client.
#[derive(Default)]
pub struct Registry {
    pub activity: Activity,
    pub(super) is_shared: bool,
    open: Mutex<Vec<Entry>>,
}

/// All that clients must agree on to share a workspace.
#[derive(Clone, PartialEq, Eq)]
pub(super) struct Terms {
    pub boundary: Boundary,
    pub choices: Choices,
    pub transport: Option<Transport>,
    pub grant: Option<Grant>,
    /// None of the project's code runs in it, whatever is trusted.
    pub is_restrained: bool,
}

struct Entry {
    terms: Terms,
    workspace: Arc<Workspace>,
    clients: usize,
    stays: bool,
}

impl Registry {
    pub fn shared() -> Self {
        Self { is_shared: true, ..Self::default() }
    }

    /// Each call needs one of [`Self::leave`].
    pub(super) fn enter(&self, terms: &Terms, open: impl FnOnce() -> Workspace) -> Arc<Workspace> {
        let mut entries = self.open.lock();
        let place = entries.iter().position(|entry| entry.terms == *terms).unwrap_or_else(|| {
            entries.push(Entry { terms: terms.clone(), workspace: Arc::new(open()), clients: 0, stays: false });
            entries.len() - 1
        });
        entries[place].clients += 1;
        entries[place].workspace.clone()
    }

    /// The last to leave closes it, unless some client has said that it `stays` for the next.
    pub(super) async fn leave(&self, terms: &Terms, stays: bool) {
        let unused = {
            let mut entries = self.open.lock();
            for entry in entries.iter_mut().filter(|entry| entry.terms == *terms) {
                (entry.clients, entry.stays) = (entry.clients - 1, entry.stays || stays);
            }
            entries.extract_if(.., |entry| entry.clients == 0 && !entry.stays).next()
        };
        if let Some(entry) = unused {
            entry.workspace.close().await;
        }
    }

    pub async fn close(&self) {
        let entries = std::mem::take(&mut *self.open.lock());
        futures::future::join_all(entries.iter().map(|entry| entry.workspace.close())).await;
    }
}
