//! Checking a change that another program has written.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::client::Client;
use super::shared::Workspace;
use super::transaction::{Intent, Policy};
use crate::budget::Budget;
use crate::check::{CheckLevel, Ledger, Verdict};
use crate::error::Error;
use crate::files::{Draft, Overlays};

impl Client {
    /// The draft holds what the files were, and what they are. `level` holds unless this client asks no servers.
    pub async fn review(
        &self,
        workspace: &Workspace,
        mut draft: Draft,
        (level, ledger): (CheckLevel, &mut Ledger),
        budget: &Budget,
    ) -> Result<Verdict, Error> {
        draft.is_written = true;
        if draft.focus.is_none() {
            draft.drop_unchanged();
        }
        if draft.files.is_empty() {
            return Ok(Verdict::unchanged());
        }
        draft.recognise_moves();
        draft.recognise_edited_moves();
        let check = if self.settings.check.asks_servers() { level } else { self.settings.check };
        let intent = Intent::Review(draft.paths().cloned().collect());
        let mut transaction = self.begin(workspace, intent, Policy { check, dry_run: true }, budget).await?;
        (transaction.draft, transaction.ledger) = (draft, std::mem::take(ledger));
        let verdict = transaction.check().await;
        *ledger = transaction.ledger;
        verdict
    }
}

impl Workspace {
    /// Whether a change to such a file can bring an error that some check finds with no own judge.
    /// Of what git ignores, which may be secret, only code counts.
    pub fn is_checked(&self, path: &Path, is_ignored: bool) -> bool {
        self.checker.has_toolchain(path) || (!is_ignored && (self.checker.may_be_read(path) || self.is_source(path)))
    }

    pub fn may_have_own_judge(&self, path: &Path) -> bool {
        self.panel.may_judge(&self.boundary, path)
    }

    /// Those of the files that code imports which git does not ignore.
    pub async fn imported_among(&self, files: Vec<PathBuf>) -> HashSet<PathBuf> {
        let (snapshot, mut imported) = (std::cell::LazyCell::new(|| self.snapshot()), HashSet::new());
        for file in files {
            let Ok(Some(graph)) = self.checker.graph(&snapshot, &Overlays::new(), &file).await else { continue };
            let is_own = |path: &Path| snapshot.listing().files.get(path).is_none_or(|entry| !entry.ignored);
            let is_imported = graph.links_to(&file).any(|(from, _)| is_own(from));
            imported.extend(is_imported.then_some(file));
        }
        imported
    }
}
