//! A lock for each key, which exists only while it is held or awaited.

use std::collections::HashMap;
use std::hash::Hash;
use std::sync::{Arc, Weak};

use parking_lot::Mutex;
use tokio::sync::{OwnedRwLockReadGuard, OwnedRwLockWriteGuard, RwLock};

pub type Shared = OwnedRwLockReadGuard<()>;
pub type Exclusive = OwnedRwLockWriteGuard<()>;

/// Each is granted in the order of arrival.
#[derive(Debug)]
pub struct Locks<K>(Mutex<HashMap<K, Weak<RwLock<()>>>>);

impl<K> Default for Locks<K> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<K: Hash + Eq> Locks<K> {
    pub async fn shared(&self, key: K) -> Shared {
        self.lock(key).read_owned().await
    }

    pub async fn exclusive(&self, key: K) -> Exclusive {
        self.lock(key).write_owned().await
    }

    pub fn is_in_use(&self, key: &K) -> bool {
        self.0.lock().get(key).is_some_and(|lock| lock.strong_count() > 0)
    }

    fn lock(&self, key: K) -> Arc<RwLock<()>> {
        let mut locks = self.0.lock();
        locks.retain(|_, lock| lock.strong_count() > 0);
        let lock = locks.get(&key).and_then(Weak::upgrade).unwrap_or_default();
        locks.insert(key, Arc::downgrade(&lock));
        lock
    }
}
