//! Letting servers add to a transaction's draft.

use super::transaction::Transaction;
use crate::error::Error;
use crate::files::CommitError;
use crate::judges::Placed;
use crate::refactor::Drafting;

impl Transaction<'_> {
    /// Lets servers, which see the draft so far, add to it.
    pub async fn refactor<T>(&mut self, work: impl AsyncFnOnce(Drafting<'_>) -> Result<T, Error>) -> Result<T, Error> {
        self.ask_servers(false, work).await
    }

    /// The same for a change that must find every use of a name: imports have followed the moved files by then, and
    /// lead to the new ones.
    pub async fn refactor_uses<T>(
        &mut self,
        work: impl AsyncFnOnce(Drafting<'_>) -> Result<T, Error>,
    ) -> Result<T, Error> {
        if !self.draft.unsettled.moves.is_empty() {
            self.refactor(async |mut drafting| drafting.follow_moves().await).await?;
        }
        self.ask_servers(true, work).await
    }

    async fn ask_servers<T>(
        &mut self,
        places_files: bool,
        work: impl AsyncFnOnce(Drafting<'_>) -> Result<T, Error>,
    ) -> Result<T, Error> {
        self.writer = None;
        let navigator =
            self.workspace.navigator_holding(&self.servers, self.budget).await.showing(self.draft.overlays());
        let (movers, may_ask) = (&self.workspace.movers[..], !self.servers.is_empty());
        let new = if places_files { Placed::wanted(&navigator, &self.draft) } else { Vec::new() };
        let writer = if new.is_empty() { None } else { self.new_writer().await? };
        let placed = writer.as_ref().map(|writer| Placed::new(&navigator, writer, new.clone())).transpose()?;
        let unseen = if placed.is_none() { &new[..] } else { &[] };
        let result = work(Drafting { draft: &mut self.draft, navigator: &navigator, movers, may_ask, unseen }).await;
        drop(placed);
        self.writer = if writer.is_some() { writer } else { self.new_writer().await? };
        let result = result?;
        // The servers' places are those of the texts that they saw.
        let changes = self.workspace.snapshot().changes_since(navigator.snapshot.revision).unwrap_or_default();
        match self.draft.paths().find(|path| !new.contains(path) && changes.iter().any(|(it, _)| **it == ***path)) {
            Some(path) => Err(CommitError::Conflict(path.to_string()).into()),
            None => Ok(result),
        }
    }
}
