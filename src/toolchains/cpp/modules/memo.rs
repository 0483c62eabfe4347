//! Work that is done once for each key, in a task of its own, and so goes on when a caller stops waiting.

use std::collections::HashMap;
use std::hash::Hash;

use futures::FutureExt;
use futures::future::{BoxFuture, Shared};
use parking_lot::Mutex;

use crate::toolchains::cpp::Unprepared;

pub type Pending<V> = Shared<BoxFuture<'static, Result<V, Unprepared>>>;

pub struct Memo<K, V>(Mutex<HashMap<K, Pending<V>>>);

impl<K, V> Default for Memo<K, V> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<K: Clone + Eq + Hash, V: Clone + Send + Sync + 'static> Memo<K, V> {
    pub fn get(&self, key: &K, work: impl FnOnce(K) -> BoxFuture<'static, Result<V, Unprepared>>) -> Pending<V> {
        let mut known = self.0.lock();
        if let Some(pending) = known.get(key) {
            return pending.clone();
        }
        let task = tokio::spawn(work(key.clone()));
        let pending = async move { task.await? }.boxed().shared();
        known.insert(key.clone(), pending.clone());
        pending
    }
}
