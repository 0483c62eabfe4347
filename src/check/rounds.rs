//! Asking a judge about files, nearest first, and for a baseline only where there is something to excuse.

use std::collections::{HashMap, HashSet};
use std::time::Duration;

use tokio::time::Instant;

use super::account::Account;
use super::compare::Lines;
use super::finding::Finding;
use super::judge::{Answer, Hearing, Judge, Side};
use super::ledger::Ledger;
use super::own::OwnJudge;
use super::reach::Stake;
use super::toolchain::Soundness;
use super::weigh::{Due, Scales};
use crate::error::Error;
use crate::files::WorkspacePath;

/// The first dependents are judged together with the edited files, and later ones in rounds that double.
const FIRST_ROUND: usize = 8;
/// So many includers show whether an edited header's own errors are real.
const PROBING_ROUND: usize = 2;
const LARGEST_ROUND: usize = 64;
/// Once an edit is known to be rejected, further errors are only a courtesy.
const GRACE: Duration = Duration::from_secs(3);
/// Turning from the draft to the disk and back voids a server's caches, so baselines are gathered this long.
const PATIENCE: Duration = Duration::from_secs(3);

pub struct Rounds<'a> {
    pub judge: &'a dyn Judge,
    pub own: &'a [OwnJudge<'a>],
    pub hearing: Hearing<'a>,
    pub ledger: &'a mut Ledger,
    /// Why a file has no judgement, by its path in the draft.
    pub failures: HashMap<WorkspacePath, Answer>,
    /// The baselines that were not merely remembered.
    pub fresh: HashSet<WorkspacePath>,
    /// The files that their build has compiled as they are on disk. They need a baseline only for warnings.
    pub compiled: HashSet<WorkspacePath>,
}

/// How far to go once there is an error.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Thoroughness {
    /// The text does not parse, which would only echo through every dependent.
    EditedFirst,
    UntilRejected,
    All,
}

impl Rounds<'_> {
    pub async fn run(&mut self, files: &[Due<'_>], thoroughness: Thoroughness) -> Result<Account, Error> {
        let edited = files.iter().take_while(|due| due.stake == Stake::Edited).count();
        // Their old errors are wanted in any case, to count those that the edit fixes.
        self.ask(Side::Before, self.with_soundness(Soundness::Unknown, &files[..edited])).await?;
        // An error in an included file would only come again from each file that includes it.
        let is_included = |due: &Due<'_>| due.reach.includers.contains_key(&due.path);
        let is_edited_first = thoroughness == Thoroughness::EditedFirst || files[..edited].iter().any(is_included);
        let built = files.iter().take_while(|due| due.stake != Stake::Unbuilt).count();
        let (mut asked, mut size) = (0, (edited + if is_edited_first { 0 } else { FIRST_ROUND }).max(1));
        let (started, mut settled) = (Instant::now(), None::<Instant>);
        loop {
            let round = &files[asked..if asked < built { built } else { files.len() }.min(asked + size)];
            self.ask(Side::After, round.iter().map(|due| &due.path)).await?;
            (asked, size) = (asked + round.len(), (size * 2).clamp(FIRST_ROUND, LARGEST_ROUND));
            let is_last = asked == files.len() || Instant::now() >= self.hearing.deadline;
            let is_due = asked == built || settled.is_none_or(|last| last.elapsed() > PATIENCE.max(last - started));
            let is_worth_a_look = is_due && self.may_have_errors(&files[..asked]);
            if !is_last && !is_worth_a_look {
                continue;
            }
            let account = self.settle(files).await?;
            settled = Some(Instant::now());
            if is_last {
                return Ok(account);
            }
            let may_be_excused =
                |error: &Finding| files.iter().any(|due| due.reach.includers.contains_key(&error.path));
            let (own, others): (Vec<_>, Vec<_>) = account.introduced.iter().partition(|error| may_be_excused(error));
            if thoroughness == Thoroughness::All || account.introduced.is_empty() {
                continue;
            } else if thoroughness == Thoroughness::EditedFirst || account.introduced.iter().any(Finding::is_lasting) {
                return Ok(account);
            } else if others.is_empty() {
                (size, settled) = if asked == edited { (PROBING_ROUND, None) } else { (size, settled) };
            } else if asked >= built || others.iter().all(|error| own.iter().any(|it| error.repeats(it))) {
                return Ok(account);
            } else {
                self.hearing.deadline = self.hearing.deadline.min(Instant::now() + GRACE);
            }
        }
    }

    fn scales(&self) -> Scales<'_> {
        Scales {
            draft: self.hearing.draft,
            ledger: self.ledger,
            own: self.own,
            failures: &self.failures,
            compiled: &self.compiled,
        }
    }

    fn with_soundness<'d>(
        &self,
        wanted: Soundness,
        files: impl IntoIterator<Item = &'d Due<'d>>,
    ) -> Vec<&'d WorkspacePath> {
        let Hearing { draft, deadline, .. } = self.hearing;
        let originals = draft.originals();
        let soundness = |Due { path, reach, .. }: &Due<'_>| {
            let edit = reach.edit(draft, &originals, deadline).filter(|_| draft.earlier_path(path) == Some(path));
            edit.map_or(Soundness::Unknown, |edit| reach.toolchain.soundness(&edit, path))
        };
        files.into_iter().filter(|due| soundness(due) == wanted).map(|due| &due.path).collect()
    }

    fn may_have_errors(&self, files: &[Due<'_>]) -> bool {
        let scales = self.scales();
        files.iter().filter_map(|due| scales.candidate(&due.path)).any(|seen| seen.errors().next().is_some())
    }

    async fn settle(&mut self, files: &[Due<'_>]) -> Result<Account, Error> {
        let built = self.with_soundness(Soundness::Built, files.iter().filter(|due| self.scales().lacks_baseline(due)));
        self.compiled.extend(built.into_iter().cloned());
        let doubtful: Vec<_> =
            files.iter().filter(|due| self.scales().lacks_baseline(due)).map(|due| &due.path).collect();
        self.ask(Side::Before, doubtful).await?;
        let account = self.scales().account(files);

        // An error on a line that the edit never touched may come from something that no snapshot sees, such as a
        // system header. A remembered baseline is not enough to blame the edit for it.
        let (draft, mut lines) = (self.hearing.draft, Lines::new(self.hearing.draft));
        let suspects = account.introduced.iter().filter(|error| !lines.is_new(error)).map(|error| &error.path);
        let is_remembered = |path: &&WorkspacePath| {
            draft.earlier_path(path).is_some() && !self.fresh.contains(*path) && !self.compiled.contains(*path)
        };
        let suspects: HashSet<_> = suspects.filter(is_remembered).collect();
        if suspects.is_empty() {
            return Ok(account);
        }
        let earlier = suspects.iter().filter_map(|path| draft.earlier_path(path));
        let remembered: Vec<_> = earlier.filter_map(|path| self.ledger.before.by_file.remove_entry(path)).collect();
        self.ask(Side::Before, suspects.iter().copied()).await?;
        self.failures.retain(|path, _| !suspects.contains(path));
        for (path, old) in remembered {
            self.ledger.before.by_file.entry(path).or_insert(old);
        }
        Ok(self.scales().account(files))
    }

    /// Asks about those of the files that have neither an answer nor a failure.
    async fn ask<'p>(&mut self, side: Side, files: impl IntoIterator<Item = &'p WorkspacePath>) -> Result<(), Error> {
        let (draft, known) = (self.hearing.draft, &mut self.ledger.side(side).by_file);
        let (mut named, mut asked) = (Vec::new(), Vec::new());
        for path in files {
            let on_this_side = if side == Side::Before { draft.earlier_path(path) } else { Some(path) };
            match on_this_side.filter(|it| !known.contains_key(*it) && !self.failures.contains_key(path)) {
                Some(subject) => {
                    named.push(path);
                    asked.push(subject.clone());
                }
                None if side == Side::After => self.hearing.phase.advance(1),
                None => {}
            }
        }
        if asked.is_empty() {
            return Ok(());
        }
        let answers = self.judge.judge(&self.hearing, side, &asked).await?;
        for ((path, subject), answer) in named.into_iter().zip(asked).zip(answers) {
            match answer {
                Answer::Judged(judgement) => {
                    self.fresh.extend((side == Side::Before).then(|| path.clone()));
                    known.insert(subject, judgement);
                }
                failure => drop(self.failures.insert(path.clone(), failure)),
            }
        }
        Ok(())
    }
}
