//! What a workspace is busy with, for `workspace_status` and for progress notifications.

use std::collections::VecDeque;
use std::time::{Instant, SystemTime};

use serde::{Deserialize, Serialize};
use tokio::sync::watch;

const EVENTS_KEPT: usize = 20;

/// A cheap handle, usable from any thread.
#[derive(Clone, Debug, Default)]
pub struct Activity(watch::Sender<Board>);

#[derive(Clone, Debug, Default)]
pub struct Board {
    /// The phases under way, oldest first.
    pub phases: Vec<Phase>,
    pub events: VecDeque<(SystemTime, String)>,
    phases_begun: u64,
}

#[derive(Clone, Debug)]
pub struct Phase {
    id: u64,
    pub progress: Progress,
    pub started: Instant,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Progress {
    pub name: String,
    pub completed: usize,
    pub total: usize,
}

/// Ends its phase when dropped. The default is announced nowhere.
#[derive(Debug, Default)]
pub struct PhaseGuard {
    activity: Activity,
    id: u64,
}

impl Activity {
    /// Announces slow work of `total` parts, or of an unknown number where that is 0.
    pub fn begin(&self, name: impl Into<String>, total: usize) -> PhaseGuard {
        let mut id = 0;
        self.0.send_modify(|board| {
            board.phases_begun += 1;
            id = board.phases_begun;
            let progress = Progress { name: name.into(), completed: 0, total };
            board.phases.push(Phase { id, progress, started: Instant::now() });
        });
        PhaseGuard { activity: self.clone(), id }
    }

    /// Records something that a user who wonders about the workspace would want to know.
    pub fn event(&self, text: impl Into<String>) {
        let text = text.into();
        tracing::info!("{text}");
        self.0.send_modify(|board| {
            if board.events.len() == EVENTS_KEPT {
                board.events.pop_front();
            }
            board.events.push_back((SystemTime::now(), text));
        });
    }

    pub fn subscribe(&self) -> watch::Receiver<Board> {
        self.0.subscribe()
    }

    /// That of the newest phase.
    pub fn progress(&self) -> Option<Progress> {
        self.0.borrow().phases.last().map(|phase| phase.progress.clone())
    }

    /// Shows what another process is busy with, in place of all phases.
    pub fn relay(&self, progress: Option<Progress>) {
        let phase = progress.map(|progress| Phase { id: 0, progress, started: Instant::now() });
        self.0.send_modify(|board| board.phases = Vec::from_iter(phase));
    }
}

impl PhaseGuard {
    pub fn advance(&self, parts: usize) {
        self.activity.0.send_modify(|board| {
            if let Some(phase) = board.phases.iter_mut().find(|phase| phase.id == self.id) {
                phase.progress.completed += parts;
            }
        });
    }
}

impl Drop for PhaseGuard {
    fn drop(&mut self) {
        self.activity.0.send_modify(|board| board.phases.retain(|phase| phase.id != self.id));
    }
}

impl std::fmt::Display for Progress {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.total {
            0 => formatter.write_str(&self.name),
            total => write!(formatter, "{} ({}/{total})", self.name, self.completed),
        }
    }
}
