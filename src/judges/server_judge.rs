//! Language servers as a judge.

use std::cell::RefCell;
use std::sync::Arc;

use async_trait::async_trait;
use futures::StreamExt;

use super::placeholders::{self, Placed};
use super::servers::{Servers, parallelism};
use crate::check::{Answer, Finding, Hearing, Judge, Side};
use crate::error::Error;
use crate::files::{Draft, WorkspacePath, Writer};

/// Nothing of it is left on disk once it is dropped.
pub struct ServerJudge<'a> {
    /// They see the disk.
    servers: &'a Servers<'a>,
    /// For placeholders. `None` in a dry run.
    writer: Option<&'a Writer>,
    placed: RefCell<Option<Placed<'a>>>,
}

impl<'a> ServerJudge<'a> {
    pub fn new(servers: &'a Servers<'a>, writer: Option<&'a Writer>) -> Self {
        Self { servers, writer, placed: RefCell::default() }
    }

    /// Whether the check needs a writer. That holds up every other edit, so the servers first show that they answer.
    pub async fn will_place_files(servers: &Servers<'_>, draft: &Draft) -> bool {
        let wanted = Placed::wanted(servers, draft);
        for path in &wanted {
            // A fault of the server's is the check's to report.
            if let Ok(server) = servers.server(path).await {
                server.ping(servers.deadline).await;
            }
        }
        !wanted.is_empty()
    }

    /// Placeholders stand only while the draft is shown: one that shadows a module would falsify a baseline.
    fn turn_to(&self, hearing: &Hearing<'_>, side: Side) -> Result<Servers<'a>, Error> {
        let (wanted, mut placed) = (Placed::wanted(self.servers, hearing.draft), self.placed.borrow_mut());
        match (side, self.writer) {
            (Side::Before, _) => *placed = None,
            (Side::After, Some(writer)) if placed.is_none() && !wanted.is_empty() => {
                *placed = Some(Placed::new(self.servers, writer, wanted)?);
            }
            (Side::After, _) => {}
        }
        let mut servers =
            self.servers.showing(if side == Side::After { hearing.overlays.clone() } else { hearing.draft.way_back() });
        servers.deadline = hearing.deadline;
        Ok(servers)
    }
}

#[async_trait(?Send)]
impl Judge for ServerJudge<'_> {
    async fn obstacle(&self, path: &WorkspacePath) -> Option<Answer> {
        self.servers.server(path).await.err().map(Answer::from)
    }

    async fn judge(&self, hearing: &Hearing<'_>, side: Side, files: &[WorkspacePath]) -> Result<Vec<Answer>, Error> {
        let (servers, draft) = (self.turn_to(hearing, side)?, hearing.draft);
        let is_unplaced = side == Side::After && self.writer.is_none();
        let unplaced = if is_unplaced { Placed::wanted(&servers, draft) } else { Vec::new() };
        for path in files.iter().filter(|path| side == Side::Before && draft.candidate(path).is_some()) {
            if let Some((setup, project)) = servers.setup_of(path).zip(servers.project(path).ok()) {
                setup.anticipate(&project, path, hearing.overlays).await;
            }
        }
        let judge = async |path: &WorkspacePath| {
            let shown = if side == Side::After { draft.candidate(path) } else { draft.original(path) };
            let judged = servers.judge(path, shown, hearing.graphs.iter().copied().find(|graph| graph.has(path))).await;
            hearing.phase.advance(usize::from(side == Side::After));
            judged.map_or_else(Answer::from, |mut judgement| {
                if !unplaced.is_empty() {
                    placeholders::excuse_imports(&servers, hearing, (path, &mut judgement), &unplaced);
                }
                Answer::Judged(Arc::new(judgement))
            })
        };
        Ok(futures::stream::iter(files).map(judge).buffered(parallelism()).collect().await)
    }

    async fn explain(&self, hearing: &Hearing<'_>, errors: &mut [Finding]) {
        let is_safe = Placed::wanted(self.servers, hearing.draft).is_empty() && !errors.iter().any(Finding::is_lasting);
        if is_safe && !errors.is_empty() {
            super::fixes::name_quick_fixes(self.servers.showing(hearing.overlays.clone()), errors).await;
        }
    }

    fn is_provisional(&self, draft: &Draft) -> bool {
        self.writer.is_none() && !Placed::wanted(self.servers, draft).is_empty()
    }
}
