//! Letting a flood of calls take turns. All at once, each would get too little of the machine to finish.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use parking_lot::Mutex;
use serde_json::{Map, Value};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use super::{Param, Tool};
use crate::syntax::Language;

/// How many calls of one lane run at once.
const WIDTH: usize = 16;

/// A tool and a language, so that calls which wait for one slow server hold up no others.
type Lane = (&'static str, Option<&'static str>);

#[derive(Default)]
pub(super) struct Queue(Mutex<HashMap<Lane, Arc<Semaphore>>>);

impl Queue {
    /// In the order of arrival. The turn lasts until it is dropped.
    pub async fn turn(&self, tool: &'static Tool, given: &Map<String, Value>) -> Option<OwnedSemaphorePermit> {
        let file = Param::file();
        let named = given.iter().find(|(name, _)| file.answers_to(name)).and_then(|(_, path)| path.as_str());
        let language = named.and_then(|path| Language::for_path(Path::new(path))).map(|language| language.name);
        let lane = self.0.lock().entry((tool.name, language)).or_insert_with(|| Semaphore::new(WIDTH).into()).clone();
        lane.acquire_owned().await.ok()
    }
}
