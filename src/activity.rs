//! What a workspace is busy with, for `workspace_status` and for progress notifications.

use std::collections::VecDeque;
use std::time::{Instant, SystemTime};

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
    pub name: String,
    pub completed: usize,
    pub total: usize,
    pub started: Instant,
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
            board.phases.push(Phase { id, name: name.into(), completed: 0, total, started: Instant::now() });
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
}

impl PhaseGuard {
    pub fn advance(&self, parts: usize) {
        self.activity.0.send_modify(|board| {
            if let Some(phase) = board.phases.iter_mut().find(|phase| phase.id == self.id) {
                phase.completed += parts;
            }
        });
    }
}

impl Drop for PhaseGuard {
    fn drop(&mut self) {
        self.activity.0.send_modify(|board| board.phases.retain(|phase| phase.id != self.id));
    }
}

impl std::fmt::Display for Phase {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.total {
            0 => formatter.write_str(&self.name),
            total => write!(formatter, "{} ({}/{total})", self.name, self.completed),
        }
    }
}
