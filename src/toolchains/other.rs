//! A language that only a user's profile knows. Nothing is known of its imports, so each of its files sees all others.

use std::path::Path;
use std::sync::Arc;

use async_trait::async_trait;

use crate::check::{Graph, Link, Toolchain, Way};
use crate::error::Error;
use crate::files::Texts;
use crate::lsp::Supervisor;
use crate::text::Source;

pub struct Other {
    supervisor: Arc<Supervisor>,
}

impl Other {
    pub fn new(supervisor: Arc<Supervisor>) -> Self {
        Self { supervisor }
    }
}

#[async_trait(?Send)]
impl Toolchain for Other {
    fn owns(&self, path: &Path) -> bool {
        self.supervisor.profiles().for_file(path).is_some()
    }

    async fn graph(&self, texts: Texts<'_>) -> Result<Graph, Error> {
        let mut graph = Graph::default();
        for file in texts.files(|path| self.owns(path)) {
            let Some(profile) = self.supervisor.profiles().for_file(&file) else { continue };
            let all: Arc<Path> = texts.snapshot.boundary().root().join(format!("*.{}", profile.name)).into();
            graph.add_group(&all, [Link::implied(file.clone(), Way::Import)]);
            graph.add(&file, [Link::implied(all, Way::Import)]);
        }
        Ok(graph)
    }

    fn links_alike(&self, _: &Path, _: &Source, _: &Source) -> bool {
        true
    }
}
