//! The one pipeline: plan, check, decide, then commit or keep as a draft.

use tokio::sync::RwLockWriteGuard;

use super::{Budget, CheckLevel, Draft, Error, Servers, Verdict, Workspace, check};
use crate::files::{Purpose, Writer, ensure_writable};
use crate::ops::File;
use crate::text::Source;

#[derive(Clone, Copy, Debug)]
pub struct Policy {
    pub check: CheckLevel,
    pub dry_run: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Applied,
    Rejected,
    Unverified,
    Preview,
    Unchanged,
}

pub struct Outcome {
    pub status: Status,
    pub verdict: Verdict,
    pub draft: Draft,
    /// Set where the draft was kept.
    pub draft_id: Option<String>,
}

/// Holds the workspace against every other edit and query. Dropping it writes nothing.
pub struct Transaction<'a> {
    pub(super) workspace: &'a Workspace,
    pub(super) budget: &'a Budget,
    pub(super) policy: Policy,
    pub(super) draft: Draft,
    /// `None` in a dry run.
    pub(super) writer: Option<Writer>,
    resumed: Option<String>,
    _exclusive: RwLockWriteGuard<'a, ()>,
}

impl Workspace {
    pub async fn begin<'a>(&'a self, policy: Policy, budget: &'a Budget) -> Result<Transaction<'a>, Error> {
        if self.read_only && !policy.dry_run {
            return Err(Error::ReadOnly);
        }
        let exclusive = tokio::time::timeout_at(budget.deadline, self.lock.write()).await.or(Err(Error::Busy))?;
        let writer = if policy.dry_run { None } else { Some(self.writer(budget).await?) };
        let draft = Draft::default();
        Ok(Transaction { workspace: self, budget, policy, draft, writer, resumed: None, _exclusive: exclusive })
    }

    /// Held for the whole transaction, so that two processes never each pass an edit that breaks the other's.
    async fn writer(&self, budget: &Budget) -> Result<Writer, Error> {
        if let Some(writer) = self.journal.try_writer()? {
            return Ok(writer);
        }
        let _phase = self.activity.begin("waiting for another dryfit's edit", 0);
        let journal = self.journal.clone();
        let waiting = tokio::task::spawn_blocking(move || journal.writer());
        Ok(tokio::time::timeout_at(budget.deadline, waiting).await.or(Err(Error::Busy))???)
    }
}

impl<'a> Transaction<'a> {
    /// Goes on from a kept draft.
    pub fn resume(&mut self, id: &str) -> Result<(), Error> {
        self.draft = self.workspace.drafts.lock().get(id)?;
        self.resumed = Some(id.to_owned());
        self.draft.ensure_current(self.workspace)
    }

    /// Fills the draft with the reversal of the last applied edit. One that this run of dryfit made is checked at
    /// `if_own`, since going back may well bring back the errors that it mended. Others may have been built on.
    pub fn undo(&mut self, if_own: CheckLevel) -> Result<(), Error> {
        let reversal = self.workspace.journal.last_edit()?;
        if reversal.is_fresh {
            self.policy.check = if_own;
        }
        for write in reversal.writes {
            let original = write.after.as_deref().map(Source::decode).transpose();
            let original =
                original.map_err(|cause| Error::File { path: write.path.to_string(), cause: cause.into() })?;
            let change = self.draft.open(self.workspace, &write.path)?;
            change.after = original.map(|source| File::new(&write.path, source));
            (change.origin, change.restored, change.is_vacated) = (write.origin, write.restored, write.is_vacated);
        }
        self.draft.notes.push(format!("undoes {}", reversal.summary));
        self.draft.notes.extend(reversal.notes);
        self.draft.steps.push(format!("undo of {}", reversal.summary));
        self.draft.undoing = Some(reversal.purpose);
        Ok(())
    }

    /// The servers, told of every change on disk.
    pub(super) async fn servers(&self) -> Servers<'a> {
        Servers::synchronised(self.workspace, self.budget, None).await
    }

    pub async fn finish(mut self) -> Result<Outcome, Error> {
        self.draft.drop_unchanged();
        if self.draft.files.is_empty() {
            return Ok(Outcome {
                status: Status::Unchanged,
                verdict: Verdict::default(),
                draft: self.draft,
                draft_id: None,
            });
        }
        if self.writer.is_some() {
            self.draft.paths().try_for_each(|path| ensure_writable(&self.workspace.boundary, path))?;
        }
        self.draft.ensure_no_exposure(&self.workspace.boundary)?;
        self.draft.recognise_moves();
        let took_no_step = self.resumed.as_ref().is_some_and(|id| self.is_same_draft(id));
        let verdict = check::check(&mut self).await?;
        let status = if self.policy.dry_run { Status::Preview } else { verdict.status_under(self.policy.check) };
        let mut draft_id = None;
        if status == Status::Applied {
            self.commit(&verdict)?;
        } else {
            let mut shelf = self.workspace.drafts.lock();
            if let Some(id) = self.resumed.as_ref().filter(|_| took_no_step) {
                shelf.update_evidence(id, &self.draft.evidence);
            }
            draft_id = Some(shelf.put(self.draft.clone()));
        }
        Ok(Outcome { status, verdict, draft: self.draft, draft_id })
    }

    fn is_same_draft(&self, id: &str) -> bool {
        self.workspace.drafts.lock().get(id).is_ok_and(|kept| kept.steps == self.draft.steps)
    }

    /// Never awaits, so a cancelled call stops before it or not at all.
    fn commit(&mut self, verdict: &Verdict) -> Result<(), Error> {
        self.budget.ensure_wanted()?;
        let purpose = self.draft.undoing.take().unwrap_or_else(|| Purpose::Edit { summary: self.draft.summary() });
        let writer = self.writer.as_ref().ok_or(Error::ReadOnly)?;
        let notes = writer.commit(&self.draft.writes(), purpose, self.budget.deadline.into_std())?;
        self.draft.notes.extend(notes);
        for (path, file) in self.draft.candidates() {
            self.workspace.sources.keep(path, file.clone());
        }
        self.workspace.sightings.follow(&self.draft);
        self.workspace.note_commit(&self.draft, verdict.stays_local);
        Ok(())
    }
}
