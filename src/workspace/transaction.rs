//! One edit from its first read to its commit: fill a draft, check it, then write it or keep it.

use std::collections::BTreeMap;
use std::sync::Arc;

use tokio::sync::RwLockWriteGuard;

use super::shared::Workspace;
use super::sightings::Sightings;
use crate::budget::Budget;
use crate::check::{Case, CheckLevel, Ledger, Status, Verdict};
use crate::error::Error;
use crate::files::{BadFile, Change, Draft, FileWrite, Journal, Purpose, WorkspacePath, Writer, ensure_writable};
use crate::judges::ServerJudge;
use crate::ops::File;
use crate::refactor::Drafting;
use crate::text::Source;

#[derive(Clone, Copy, Debug)]
pub struct Policy {
    pub check: CheckLevel,
    pub dry_run: bool,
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
    pub(super) sightings: &'a Sightings,
    pub(super) budget: &'a Budget,
    pub(super) policy: Policy,
    pub(super) draft: Draft,
    /// `None` in a dry run.
    pub(super) writer: Option<Writer>,
    journal: Arc<Journal>,
    ledger: Ledger,
    resumed: Option<String>,
    _exclusive: RwLockWriteGuard<'a, ()>,
}

impl<'a> Transaction<'a> {
    pub(super) async fn begin(
        workspace: &'a Workspace,
        (journal, sightings): (Arc<Journal>, &'a Sightings),
        policy: Policy,
        budget: &'a Budget,
    ) -> Result<Self, Error> {
        let _exclusive = workspace.exclusive(budget).await?;
        let writer = if policy.dry_run { None } else { Some(writer(workspace, &journal, budget).await?) };
        let (draft, ledger, resumed) = Default::default();
        Ok(Self { workspace, sightings, budget, policy, draft, writer, journal, ledger, resumed, _exclusive })
    }

    /// Goes on from a kept draft.
    pub fn resume(&mut self, id: &str) -> Result<(), Error> {
        (self.draft, self.ledger) = self.workspace.shelf.lock().get(id)?;
        self.resumed = Some(id.to_owned());
        self.draft.ensure_current(self.workspace.reader())?;
        // The preview of an undo is an edit like any other once the history has gone on.
        let results =
            |writes: Vec<FileWrite>| writes.into_iter().map(|it| (it.path, it.after)).collect::<BTreeMap<_, _>>();
        let is_last = |purpose: &Purpose| {
            let last = self.journal.last_edit();
            last.is_ok_and(|last| last.purpose == *purpose && results(last.writes) == results(self.draft.writes()))
        };
        self.draft.undoing = self.draft.undoing.clone().filter(is_last);
        Ok(())
    }

    /// The file as the draft has it so far.
    pub fn read(&self, path: &WorkspacePath) -> Result<File, Error> {
        Ok(self.draft.read(self.workspace.reader(), path)?)
    }

    /// Lets servers, which see the draft so far, add to it.
    pub async fn refactor<T>(&mut self, work: impl AsyncFnOnce(Drafting<'_>) -> Result<T, Error>) -> Result<T, Error> {
        let navigator = self.workspace.navigator_under(None, self.budget).await.showing(self.draft.overlays());
        work(Drafting { draft: &mut self.draft, navigator: &navigator }).await
    }

    /// Fills the draft with the reversal of the last applied edit. One that this run of dryfit made is checked at
    /// `if_own`, since going back may well bring back the errors that it mended. Others may have been built on.
    pub fn undo(&mut self, if_own: CheckLevel) -> Result<(), Error> {
        let reversal = self.journal.last_edit()?;
        if reversal.is_fresh {
            self.policy.check = if_own;
        }
        for write in reversal.writes {
            let original = write.after.as_deref().map(Source::decode).transpose();
            let original = original.map_err(|cause| BadFile::new(&write.path, cause))?;
            let change = self.draft.open(self.workspace.reader(), &write.path)?;
            change.after = original.map(|source| File::new(&write.path, source));
            (change.origin, change.restored, change.is_vacated) = (write.origin, write.restored, write.is_vacated);
        }
        self.draft.notes.push(format!("undoes {}", reversal.summary));
        self.draft.notes.extend(reversal.notes);
        self.draft.steps.push(format!("undo of {}", reversal.summary));
        self.draft.undoing = Some(reversal.purpose);
        Ok(())
    }

    pub async fn finish(mut self) -> Result<Outcome, Error> {
        self.draft.drop_unchanged();
        if self.draft.files.is_empty() {
            let verdict = Verdict::unchanged();
            return Ok(Outcome { status: verdict.status(), verdict, draft: self.draft, draft_id: None });
        }
        let boundary = &self.workspace.boundary;
        if self.writer.is_some() {
            self.draft.paths().try_for_each(|path| ensure_writable(boundary, path))?;
        }
        self.draft.ensure_no_exposure(boundary)?;
        self.draft.recognise_moves();
        let verdict = self.check().await?;
        let status = if self.policy.dry_run { Status::Preview } else { verdict.status() };
        let mut draft_id = None;
        if status == Status::Applied {
            self.commit()?;
        } else {
            let mut shelf = self.workspace.shelf.lock();
            self.resumed.iter().for_each(|id| shelf.renew(id, &self.draft, &self.ledger));
            draft_id = Some(shelf.put(self.draft.clone(), self.ledger));
        }
        Ok(Outcome { status, verdict, draft: self.draft, draft_id })
    }

    /// Until a snapshot after the check agrees with the one before it. The ledger spares all that has not moved.
    async fn check(&mut self) -> Result<Verdict, Error> {
        let (workspace, draft, level) = (self.workspace, &self.draft, self.policy.check);
        let has_deletion = draft.files.values().any(|change| change.after.is_none());
        let has_judge = level.asks_servers() && draft.paths().any(|path| workspace.checker.has_toolchain(path));
        if !has_judge && (level == CheckLevel::Off || !has_deletion) {
            let reason = |path: &WorkspacePath| workspace.pool.profile(path).err().map(|error| error.to_string());
            return Ok(workspace.checker.check_alone(draft, level, reason));
        }
        loop {
            let servers = workspace.navigator_under(None, self.budget).await.servers;
            let judge = ServerJudge::new(&servers, self.writer.as_ref());
            let case =
                Case { snapshot: &servers.snapshot, draft, level, judge: &judge, deadline: self.budget.deadline };
            let verdict = workspace.checker.check(&case, &mut self.ledger).await?;
            drop(judge);
            let is_about_to_be_written = verdict.status() == Status::Applied && self.writer.is_some();
            let rests_on_others = has_deletion || !verdict.checked.is_empty();
            let may_be_outdated = is_about_to_be_written && rests_on_others && verdict.unfinished.is_none();
            if !may_be_outdated || !workspace.checker.is_outdated(&self.ledger, draft, &workspace.snapshot()) {
                return Ok(verdict);
            }
        }
    }

    /// Never awaits, so a cancelled call stops before it or not at all.
    fn commit(&mut self) -> Result<(), Error> {
        self.budget.ensure_wanted()?;
        let purpose = self.draft.undoing.take().unwrap_or_else(|| Purpose::Edit { summary: self.draft.summary() });
        let writer = self.writer.as_ref().ok_or(Error::ReadOnly)?;
        let notes = writer.commit(&self.draft.writes(), purpose, self.budget.deadline.into_std())?;
        self.draft.notes.extend(notes);
        for (path, file) in self.draft.candidates() {
            self.workspace.reader().keep(path, file.clone());
        }
        self.sightings.follow(&self.draft);
        // The file may lie where no snapshot looks, as among installed packages.
        let changes = self
            .draft
            .files
            .iter()
            .map(|(path, it)| (path.to_path_buf(), Change::between(it.before.is_some(), it.after.is_some())));
        self.workspace.pool.tell(&Vec::from_iter(changes));
        self.workspace.search.index.mark_stale();
        Ok(())
    }
}

/// Held for the whole transaction, so that two processes never each pass an edit that breaks the other's.
async fn writer(workspace: &Workspace, journal: &Arc<Journal>, budget: &Budget) -> Result<Writer, Error> {
    if let Some(writer) = journal.try_writer()? {
        return Ok(writer);
    }
    let _phase = workspace.search.activity.begin("waiting for another dryfit's edit", 0);
    let journal = journal.clone();
    let waiting = tokio::task::spawn_blocking(move || journal.writer());
    Ok(tokio::time::timeout_at(budget.deadline, waiting).await.or(Err(Error::Busy))???)
}
