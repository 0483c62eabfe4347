//! Telling a slow server from a hung or an idle one, and remembering how it ended.

use std::collections::VecDeque;
use std::sync::{Arc, Weak};
use std::time::Duration;

use parking_lot::Mutex;
use tokio::sync::watch;
use tokio::time::Instant;

use crate::lsp::profile::Limits;

const LINES_KEPT: usize = 6;
const LINE_LENGTH: usize = 200;

/// An answer that the server owes, until this is dropped. It outlives a caller who stops waiting.
#[derive(Debug)]
pub struct Expectation {
    _since: Arc<Instant>,
}

#[derive(Clone, Debug)]
pub enum Ending {
    /// dryfit's own doing.
    Stopped(&'static str),
    Failed(String),
}

#[derive(Debug)]
pub struct Health {
    signs: Mutex<Signs>,
    pub ending: watch::Sender<Option<Ending>>,
}

#[derive(Debug)]
struct Signs {
    debts: Vec<Weak<Instant>>,
    heard: Instant,
    used: Instant,
    last_lines: VecDeque<String>,
}

pub enum Condition {
    Well,
    /// Worth a ping.
    Quiet,
    Ended(Ending),
}

impl Health {
    pub fn new() -> Self {
        let now = Instant::now();
        let signs = Signs { debts: Vec::new(), heard: now, used: now, last_lines: VecDeque::new() };
        Self { signs: Mutex::new(signs), ending: watch::Sender::new(None) }
    }

    pub fn owe(&self) -> Expectation {
        let since = Arc::new(Instant::now());
        self.signs.lock().debts.push(Arc::downgrade(&since));
        Expectation { _since: since }
    }

    pub fn heard(&self) {
        self.signs.lock().heard = Instant::now();
    }

    pub fn used(&self) {
        self.signs.lock().used = Instant::now();
    }

    pub fn is_busy(&self) -> bool {
        self.signs.lock().debts.iter().any(|expectation| expectation.strong_count() > 0)
    }

    pub fn examine(&self, limits: &Limits) -> Condition {
        let mut signs = self.signs.lock();
        signs.debts.retain(|expectation| expectation.strong_count() > 0);
        let Some(oldest) = signs.debts.iter().find_map(Weak::upgrade) else {
            let idle = signs.used.elapsed() > limits.idle;
            return if idle { Condition::Ended(Ending::Stopped("it was idle")) } else { Condition::Well };
        };
        signs.used = Instant::now();
        let hung = |limit: Duration| {
            Condition::Ended(Ending::Failed(format!("hung for {} s and was killed", limit.as_secs_f64())))
        };
        match signs.heard.max(*oldest).elapsed() {
            _ if oldest.elapsed() > limits.answer => hung(limits.answer),
            silence if silence > limits.silence => hung(limits.silence),
            silence if silence > limits.silence / 4 => Condition::Quiet,
            _ => Condition::Well,
        }
    }

    /// The first ending counts.
    pub fn end(&self, ending: Ending) {
        self.ending.send_modify(|known| *known = known.take().or(Some(ending)));
    }

    pub async fn ended(&self) -> Ending {
        let ending = self.ending.subscribe().wait_for(Option::is_some).await.ok().and_then(|ending| ending.clone());
        ending.unwrap_or(Ending::Stopped("dryfit is ending"))
    }

    /// Keeps a line that the server printed outside the protocol.
    pub fn said(&self, line: &str) {
        let line: String = line.trim().chars().filter(|&character| character != '\0').take(LINE_LENGTH).collect();
        if !line.is_empty() {
            tracing::debug!("server: {line}");
            let lines = &mut self.signs.lock().last_lines;
            lines.push_back(line);
            lines.drain(..lines.len().saturating_sub(LINES_KEPT));
        }
    }

    pub fn last_words(&self) -> String {
        self.signs.lock().last_lines.make_contiguous().join(" | ")
    }
}
