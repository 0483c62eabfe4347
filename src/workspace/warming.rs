//! Doing ahead what the first check would have to wait for.

use std::collections::HashSet;
use std::time::Duration;

use tokio::time::{Instant, timeout};

use super::shared::Workspace;
use crate::budget::Budget;
use crate::files::{Overlays, WorkspacePath};

/// A language with so small a share of the files may well not be touched, and its server costs memory.
const SMALLEST_SHARE: usize = 20;
/// An edit waits for a file that is being judged.
const SAMPLE_TIME: Duration = Duration::from_secs(3);

impl Workspace {
    /// Starts the server of each language's largest project. What fails here, the check will report.
    pub async fn warm(&self, budget: &Budget) {
        let projects = self.files_by_project().into_iter().filter_map(|(project, files)| Some((project?, files)));
        let (projects, mut profiles) = (Vec::from_iter(projects), HashSet::new());
        let all: usize = projects.iter().map(|(_, files)| files.len()).sum();
        for (project, files) in &projects {
            if files.len() * SMALLEST_SHARE >= all && profiles.insert(&project.profile.name) {
                self.warm_for(&files[files.len() / 2], budget).await;
            }
        }
    }

    async fn warm_for(&self, sample: &WorkspacePath, budget: &Budget) {
        let servers = self.pool.servers(|| self.snapshot(), budget.deadline).await.judging();
        if servers.server(sample).await.is_err() {
            return;
        }
        drop(self.checker.graph(&servers.snapshot, &Overlays::new(), sample).await);
        let mut brief = budget.clone();
        brief.deadline = Instant::now() + SAMPLE_TIME;
        drop(timeout(SAMPLE_TIME, self.diagnose(std::slice::from_ref(sample), &brief)).await);
    }
}
