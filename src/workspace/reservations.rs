//! Who waits for whom in one process. A call reserves its files and then its servers, each in order, so that no two
//! wait for each other, and none waits for a server that it has no use for.

use std::collections::BTreeSet;

use tokio::sync::{RwLock, RwLockReadGuard, RwLockWriteGuard};

use crate::budget::Budget;
use crate::error::Error;
use crate::files::WorkspacePath;
use crate::locks::{Exclusive, Locks, Shared};

/// Servers, by the names of their profiles.
pub type ServerNames = BTreeSet<String>;

#[derive(Default)]
pub struct Reservations {
    every_file: RwLock<()>,
    files: Locks<WorkspacePath>,
    servers: Locks<String>,
}

/// No other edit of these files is under way while it lives.
pub enum Files<'a> {
    Every { _all: RwLockWriteGuard<'a, ()> },
    Some { _all: RwLockReadGuard<'a, ()>, _each: Vec<Exclusive> },
}

impl Reservations {
    pub async fn every_file(&self) -> Files<'_> {
        Files::Every { _all: self.every_file.write().await }
    }

    pub async fn files(&self, paths: &BTreeSet<WorkspacePath>) -> Files<'_> {
        let _all = self.every_file.read().await;
        Files::Some { _all, _each: in_order(paths, |path| self.files.exclusive(path)).await }
    }

    /// Only the holder may show them a draft.
    pub async fn servers_alone(&self, names: &ServerNames) -> Vec<Exclusive> {
        in_order(names, |name| self.servers.exclusive(name)).await
    }

    /// For queries, which then see no draft.
    pub async fn servers_shared(&self, names: &ServerNames) -> Vec<Shared> {
        in_order(names, |name| self.servers.shared(name)).await
    }
}

pub async fn in_time<T>(budget: &Budget, waiting: impl Future<Output = T>) -> Result<T, Error> {
    tokio::time::timeout_at(budget.deadline, waiting).await.or(Err(Error::Busy))
}

async fn in_order<K: Clone, F: Future>(keys: &BTreeSet<K>, take: impl Fn(K) -> F) -> Vec<F::Output> {
    let mut held = Vec::new();
    for key in keys {
        held.push(take(key.clone()).await);
    }
    held
}
