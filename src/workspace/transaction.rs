//! One edit from its first read to its commit: fill a draft, check it, then write it or keep it.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::denied;
use super::reservations::{Files, ServerNames, in_time};
use super::shared::Workspace;
use super::shelf::Shelved;
use super::sightings::Sightings;
use super::step::Batch;
use crate::budget::Budget;
use crate::check::{Case, CheckLevel, Ledger, Status, Verdict, is_inert};
use crate::error::Error;
use crate::files::{
    Change, CommitError, Draft, FileWrite, Intention, Journal, Purpose, Turn, Wait, WorkspacePath, Writer,
    ensure_writable,
};
use crate::judges::{Convened, ServerJudge};
use crate::locks::Exclusive;
use crate::ops::File;
use crate::process::Variables;
use crate::syntax::is_cmake;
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

/// What a transaction sets out to do, by which it reserves files and servers.
pub enum Intent<'a> {
    /// Steps, which may go on from a kept draft.
    Edit {
        batch: &'a Batch,
        draft: Option<&'a str>,
    },
    /// A change that this file's server works out.
    Refactor {
        file: WorkspacePath,
        draft: Option<&'a str>,
    },
    Undo,
    /// The check of what another program has done to these files.
    Review(Vec<WorkspacePath>),
}

/// Holds its files against other edits, and its servers against all other calls. Dropping it writes nothing.
pub struct Transaction<'a> {
    pub(super) workspace: &'a Workspace,
    pub(super) sightings: &'a Sightings,
    pub(super) budget: &'a Budget,
    pub(super) policy: Policy,
    pub(super) draft: Draft,
    /// `None` in a dry run. It is also given up while servers are asked, since every other edit waits for it.
    pub(super) writer: Option<Writer>,
    journal: Arc<Journal>,
    variables: &'a Variables,
    pub(super) ledger: Ledger,
    resumed: Option<String>,
    pub(super) servers: ServerNames,
    _held: (Option<Turn>, Vec<Exclusive>, Files<'a>),
}

impl<'a> Transaction<'a> {
    pub(super) async fn begin(
        workspace: &'a Workspace,
        (journal, sightings, variables): (Arc<Journal>, &'a Sightings, &'a Variables),
        intent: Intent<'_>,
        policy: Policy,
        budget: &'a Budget,
    ) -> Result<Self, Error> {
        let (named, id) = match &intent {
            Intent::Edit { batch, draft } => (batch.files.as_slice(), *draft),
            Intent::Refactor { file, draft } => (std::slice::from_ref(file), *draft),
            Intent::Undo => (&[][..], None),
            Intent::Review(files) => (files.as_slice(), None),
        };
        let denied = |id| denied::load(&workspace.denied_drafts, id, &workspace.boundary);
        let shelved =
            id.map(|id| workspace.shelf.lock().get(id).or_else(|missing| denied(id).ok_or(missing))).transpose()?;
        let mut paths =
            BTreeSet::from_iter(named.iter().chain(shelved.iter().flat_map(|it| it.draft.paths())).cloned());
        let files = if matches!(intent, Intent::Undo) {
            let every_file = in_time(budget, workspace.reservations.every_file()).await?;
            paths.extend(journal.last_edit().into_iter().flat_map(|last| last.writes).map(|write| write.path));
            every_file
        } else {
            in_time(budget, workspace.reservations.files(&paths)).await?
        };
        let asks_servers = match intent {
            Intent::Edit { batch, .. } => policy.check.asks_servers() || batch.asks_servers(),
            Intent::Refactor { .. } => true,
            Intent::Undo | Intent::Review(_) => policy.check.asks_servers(),
        };
        workspace.cpp.look_up(paths.iter().filter(|path| asks_servers && !is_inert(path))).await;
        let servers = workspace.servers_for(paths.iter().filter(|_| asks_servers));
        let alone = in_time(budget, workspace.reservations.servers_alone(&servers)).await?;
        let (shared, paths, names) = (journal.clone(), Vec::from_iter(paths), Vec::from_iter(servers.clone()));
        let take_turn = move |wait| shared.turn(&paths, &names, wait);
        let turn = if policy.dry_run { None } else { Some(after_other_dryfits(workspace, budget, take_turn).await?) };
        let ((draft, writer, ledger, resumed), _held) = (Default::default(), (turn, alone, files));
        let mut begun = Self {
            workspace,
            sightings,
            budget,
            policy,
            draft,
            writer,
            journal,
            variables,
            ledger,
            resumed,
            servers,
            _held,
        };
        begun.writer = begun.new_writer().await?;
        shelved.map_or(Ok(()), |shelved| begun.resume(shelved))?;
        if let Intent::Refactor { file, .. } = intent {
            begun.draft.named.insert(file);
            begun.draft.lacks_steps = false;
        }
        Ok(begun)
    }

    /// `None` in a dry run.
    pub(super) async fn new_writer(&self) -> Result<Option<Writer>, Error> {
        if self.policy.dry_run {
            return Ok(None);
        }
        let journal = self.journal.clone();
        after_other_dryfits(self.workspace, self.budget, move |wait| journal.writer(wait)).await.map(Some)
    }

    fn resume(&mut self, Shelved { id, draft, ledger }: Shelved) -> Result<(), Error> {
        (self.draft, self.ledger, self.resumed) = (draft.reopened(self.workspace.reader())?, ledger, Some(id));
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

    /// Fills the draft with the reversal of the last applied edit. One that this run of dryfit made is checked at
    /// `if_own`, since going back may well bring back the errors that it mended. Others may have been built on.
    pub fn undo(&mut self, if_own: CheckLevel) -> Result<(), Error> {
        let reversal = self.journal.last_edit()?;
        if reversal.is_fresh {
            self.policy.check = if_own;
        }
        for write in reversal.writes {
            let original = write.after.as_deref().map(Source::of_any);
            let change = self.draft.open(self.workspace.reader(), &write.path)?;
            change.after = original.map(|source| File::new(&write.path, source));
            (change.origin, change.restored, change.is_vacated) = (write.origin, write.restored, write.is_vacated);
        }
        self.draft.notes.push(format!("undoes {}", reversal.summary));
        self.draft.notes.extend(reversal.notes);
        self.draft.steps.push(format!("undo of {}", reversal.summary));
        self.draft.undoing = Some(reversal.purpose);
        self.draft.named = self.draft.paths().cloned().collect();
        Ok(())
    }

    /// Keeps the draft for a call that adds to it. `None` for one that changes nothing.
    pub(super) fn shelve_unfinished(&mut self) -> Option<String> {
        self.draft.drop_unchanged();
        self.draft.lacks_steps = true;
        (!self.draft.files.is_empty()).then(|| self.workspace.shelf.lock().put(&self.draft, Ledger::default()))
    }

    /// For steps that stand for another program's, which mends no import of a file that it moves.
    pub fn with_nothing_following(mut self) -> Self {
        self.draft.unsettled = Default::default();
        self
    }

    /// What is left for after the last step, since a later one may have seen to it.
    async fn settle(&mut self) -> Result<(), Error> {
        if let Some(id) = self.resumed.as_ref().filter(|_| self.draft.lacks_steps) {
            return Err(Error::Refused(format!(
                "draft {id} is only a part of an edit, and nothing was written; send it with the steps that it lacks"
            )));
        }
        if self.draft.unsettled.is_empty() {
            return Ok(());
        }
        let before = self.draft.clone();
        let Err(cause) = self.refactor(async |mut drafting| drafting.settle().await).await else { return Ok(()) };
        self.draft = before;
        match matches!(cause, Error::Refused(_)).then(|| self.shelve_unfinished()).flatten() {
            Some(draft) => Err(Error::Unsettled { cause: cause.into(), draft }),
            None => Err(cause),
        }
    }

    pub async fn finish(mut self) -> Result<Outcome, Error> {
        self.settle().await?;
        self.draft.drop_unchanged();
        if self.draft.files.is_empty() {
            let verdict = Verdict::unchanged();
            return Ok(Outcome { status: verdict.status(), verdict, draft: self.draft, draft_id: None });
        }
        let boundary = &self.workspace.boundary;
        if !self.policy.dry_run {
            self.draft.paths().try_for_each(|path| ensure_writable(boundary, path))?;
        }
        self.draft.ensure_no_exposure(boundary)?;
        self.draft.recognise_moves();
        let verdict = self.check().await?;
        let status = if self.policy.dry_run { Status::Preview } else { verdict.status() };
        let mut draft_id = None;
        if status == Status::Applied {
            let writes = self.draft.writes();
            self.budget.commit(|| Intention::new(verdict.grade().as_str(), &writes)).await?;
            self.commit(&writes)?;
            if self.policy.check.asks_servers() {
                self.workspace.commits.note(writes, &verdict);
            }
        } else {
            let mut shelf = self.workspace.shelf.lock();
            self.resumed.iter().for_each(|id| shelf.renew(id, &self.draft, &self.ledger));
            draft_id = Some(shelf.put(&self.draft, self.ledger));
        }
        Ok(Outcome { status, verdict, draft: self.draft, draft_id })
    }

    /// Until a snapshot after the check agrees with the one before it. The ledger spares all that has not moved.
    /// The writer is held from that snapshot on, so that no other dryfit's commit comes between.
    pub(super) async fn check(&mut self) -> Result<Verdict, Error> {
        let (workspace, draft, level) = (self.workspace, &self.draft, self.policy.check);
        let has_deletion = draft.files.values().any(|change| change.after.is_none());
        let (checker, panel) = (&workspace.checker, &workspace.panel);
        let has_code = level.asks_servers() && draft.paths().any(|path| checker.has_toolchain(path));
        let needs_others = has_code || (has_deletion && level != CheckLevel::Off);
        let may_be_judged =
            |path: &WorkspacePath| checker.may_be_read(path) || panel.may_judge(&workspace.boundary, path);
        let alone = |notes| {
            let reason = |path: &WorkspacePath| match is_cmake(path) {
                true => Some("what it does to the build was not checked".to_owned()),
                false => workspace.pool.profile(path).err().map(|error| error.to_string()),
            };
            checker.check_alone(draft, level, reason).with_notes(notes)
        };
        if !(needs_others || (level.asks_servers() && draft.paths().any(may_be_judged))) {
            return Ok(alone(Vec::new()));
        }
        loop {
            self.writer = None;
            let servers = workspace.navigator_holding(&self.servers, self.budget).await.servers.judging();
            let snapshot = &*servers.snapshot;
            let Convened { judges, notes } = if level.asks_servers() {
                panel.convene(snapshot, checker, draft, self.variables).await
            } else {
                Convened::default()
            };
            if !needs_others && judges.is_empty() {
                self.writer = self.new_writer().await?;
                return Ok(alone(notes));
            }
            if level.asks_servers() && ServerJudge::will_place_files(&servers, draft).await {
                self.writer = self.new_writer().await?;
            }
            let judge = panel.reviewed(ServerJudge::new(&servers, self.writer.as_ref()), snapshot);
            let case = Case { snapshot, draft, level, judge: &*judge, own: &judges, deadline: self.budget.deadline };
            let verdict = checker.check(&case, &mut self.ledger).await?.with_notes(notes);
            drop(judge);
            let is_about_to_be_written = verdict.status() == Status::Applied && !self.policy.dry_run;
            if is_about_to_be_written && self.writer.is_none() {
                self.writer = self.new_writer().await?;
            }
            let rests_on_others = has_deletion || !verdict.judges.is_empty();
            let may_be_outdated = is_about_to_be_written && rests_on_others && verdict.unfinished.is_none();
            if !may_be_outdated || !checker.is_outdated(&self.ledger, (draft, &judges), &workspace.snapshot()) {
                return Ok(verdict);
            }
        }
    }

    /// Never awaits, so a cancelled call stops before it or not at all.
    fn commit(&mut self, writes: &[FileWrite]) -> Result<(), Error> {
        let purpose = self.draft.undoing.take().unwrap_or_else(|| Purpose::Edit { summary: self.draft.summary() });
        let writer = self.writer.as_ref().ok_or(Error::ReadOnly)?;
        let notes = writer.commit(writes, purpose, self.budget.deadline.into_std())?;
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

/// Takes a lock that processes share.
async fn after_other_dryfits<T: Send + 'static>(
    workspace: &Workspace,
    budget: &Budget,
    take: impl Fn(Wait) -> Result<Option<T>, CommitError> + Send + 'static,
) -> Result<T, Error> {
    if let Some(held) = take(Wait::Never)? {
        return Ok(held);
    }
    let _phase = workspace.search.activity.begin("waiting for another dryfit's edit", 0);
    in_time(budget, tokio::task::spawn_blocking(move || take(Wait::UntilFree))).await???.ok_or(Error::Busy)
}
