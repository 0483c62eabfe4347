//! Asking the project's own judges, and weighing their word against the baseline and against the server's.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use super::account::{Account, Coverage};
use super::compare::{Lines, compare};
use super::finding::Finding;
use super::judge::{Answer, Hearing, Judgement, Side};
use super::own::{OwnJudge, Rank};
use super::reach::{Reach, Stake};
use super::reserve::{self, Skipped};
use super::switched_off;
use crate::error::Error;
use crate::files::{Draft, Reader, WorkspacePath};
use crate::ops::File;
use crate::text::{Source, Word, Words, words_in};

/// One own judge's part of a check.
struct Sitting<'a> {
    own: &'a OwnJudge<'a>,
    hearing: &'a Hearing<'a>,
    reader: &'a Reader,
    reaches: &'a [Reach<'a>],
}

/// Why each own judge that cannot judge is blind, by its index.
pub type Blindness = BTreeMap<usize, String>;

/// Asks those that are not blind, one after the other, until the edit is rejected or time is up.
pub async fn hear(
    (judges, blind): (&[OwnJudge<'_>], &mut Blindness),
    (hearing, reader, reaches): (&Hearing<'_>, &Reader, &[Reach<'_>]),
    goes_past_errors: bool,
    account: &mut Account,
) -> Result<(), Error> {
    let is_over = |account: &Account| (!account.introduced.is_empty() && !goes_past_errors) || account.is_late();
    let mut held = Vec::new();
    for (index, own) in judges.iter().enumerate() {
        if is_over(account) || blind.contains_key(&index) {
            continue;
        }
        let (sitting, mut skipped) = (Sitting { own, hearing, reader, reaches }, Vec::new());
        match sitting.enter(account, &mut skipped).await? {
            Some(Answer::Blind(reason)) => drop(blind.insert(index, reason)),
            Some(Answer::Unfinished(cause)) => account.cover(hearing.draft, &own.subject, Coverage::Owed(Some(cause))),
            _ => held.push((sitting, skipped)),
        }
    }
    // Last, so that they take no time from a judge that must answer.
    for (sitting, mut skipped) in held {
        let gap = |path: &WorkspacePath, seen: &Judgement| sitting.gap(path, seen);
        skipped.retain(|it| !is_over(account) && reserve::may_settle(it, &gap));
        reserve::hear(sitting.own, hearing, (&skipped, &gap), account).await?;
    }
    // Nobody has overruled these, and nobody will.
    if account.introduced.is_empty() && account.entries.keys().all(|path| !account.is_owed(path)) {
        account.introduced.append(&mut account.disputed);
    }
    Ok(())
}

/// Why judges cannot vouch for the edit.
pub fn enter_blindness(judges: &[OwnJudge<'_>], blind: &Blindness, draft: &Draft, account: &mut Account) {
    for (own, reason) in blind.iter().map(|(index, reason)| (&judges[*index], reason)) {
        let edited = Vec::from_iter(draft.paths().filter(|path| (own.covers)(path)));
        let places = if edited.is_empty() { vec![&own.subject] } else { edited };
        account.unread.extend(places.into_iter().map(|path| (reason.clone(), path.to_string())));
    }
}

impl Sitting<'_> {
    /// Gives the answer of a judge that could not judge.
    async fn enter(&self, account: &mut Account, skipped: &mut Vec<Skipped>) -> Result<Option<Answer>, Error> {
        let (Self { own, hearing, .. }, stakes) = (self, self.stakes());
        let asked = Vec::from_iter([own.subject.clone()].into_iter().chain(stakes.iter().cloned()));
        let mut answers = own.judge.judge(hearing, Side::After, &asked).await?.into_iter();
        let after = match answers.next() {
            Some(Answer::Judged(after)) => after,
            failure => return Ok(failure),
        };
        let mut blocker = None;
        if after.has_failed() {
            let before = match own.judge.judge(hearing, Side::Before, &asked[..1]).await?.pop() {
                Some(Answer::Judged(before)) => before,
                failure => return Ok(failure),
            };
            match self.weigh(&before, &after, account) {
                Some(reason) if after.went_on => blocker = Some(reason),
                Some(reason) => return Ok(Some(Answer::Blind(reason))),
                None => {}
            }
        } else {
            // A run for the baseline is too dear for warnings alone.
            let mut lines = Lines::new(hearing.draft);
            account.warnings.extend(after.findings.iter().filter(|warning| lines.is_new(warning)).cloned());
        }
        account.own_judges.insert(own.name.clone());
        let is_settled = |path: &&WorkspacePath| stakes.binary_search(path).is_err() && !self.is_deleted(path);
        let others = account.entries.keys().filter(|path| (own.covers)(path)).chain(&own.files).filter(is_settled);
        let mut judged = Vec::from_iter(others.chain(account.introduced.iter().map(|error| &error.path)).cloned());
        judged.extend(hearing.draft.candidate(&own.subject).map(|_| own.subject.clone()));
        let mut gaps = Vec::from_iter(after.caveats.iter().map(|caveat| (&own.subject, caveat.clone())));
        for (path, answer) in stakes.iter().zip(answers) {
            let Answer::Judged(seen) = answer else { continue };
            if seen.declined.is_some() && self.spells_only_namesakes(path) {
                judged.push(path.clone());
                continue;
            }
            match &seen.declined {
                Some(_) if after.went_on => {
                    gaps.extend(blocker.clone().map(|reason| (path, reason)));
                    judged.push(path.clone());
                }
                Some(reason) if matches!(own.rank, Rank::Instead) && !account.own_files.contains(path) => {
                    account.cover(hearing.draft, path, Coverage::Blind(reason.clone()))
                }
                Some(_) => {}
                None => judged.push(path.clone()),
            }
            let unread = self.unread(path, &seen);
            gaps.extend(seen.caveats.iter().chain(&unread).map(|reason| (path, reason.clone())));
            if seen.off_in_reserve.is_some() && !after.has_failed() {
                let reason = seen.declined.clone().or(unread);
                skipped.extend(reason.map(|reason| Skipped { path: path.clone(), seen, reason }));
            }
        }
        self.speak_for(judged, account);
        account.unread.extend(gaps.into_iter().map(|(path, reason)| (reason, path.to_string())));
        Ok(None)
    }

    /// The files that it covers, and that are edited or spell a changed name. In order.
    fn stakes(&self) -> Vec<WorkspacePath> {
        let dependents = self.reaches.iter().flat_map(|reach| &reach.dependents);
        let named = dependents.filter(|(_, stake)| *stake != Stake::InSight).map(|(path, _)| path);
        let all = self.hearing.draft.candidates().map(|(path, _)| path).chain(named);
        let covered = all.filter(|path| (self.own.covers)(path) && **path != self.own.subject);
        BTreeSet::from_iter(covered).into_iter().cloned().collect()
    }

    /// Whether all the changed names in a dependent are those of files that it cannot see.
    fn spells_only_namesakes(&self, path: &WorkspacePath) -> bool {
        let (draft, reach) = (self.hearing.draft, self.reaches.iter().find(|reach| reach.covers(path)));
        let file = draft.read(self.reader, path).ok().filter(|_| !draft.files.contains_key(path));
        let sees = |(reach, file): (_, File)| switched_off::sees_any(reach, path, &Words::of([file.source().text()]));
        reach.zip(file).is_some_and(|it| !sees(it))
    }

    fn is_deleted(&self, path: &WorkspacePath) -> bool {
        self.hearing.draft.files.get(path).is_some_and(|change| change.after.is_none())
    }

    /// Enters the new findings of a run that failed. Gives the reason if that says nothing of the rest.
    fn weigh(&self, before: &Judgement, after: &Judgement, account: &mut Account) -> Option<String> {
        let (name, draft) = (&self.own.name, self.hearing.draft);
        let output = after.failure.as_deref().unwrap_or_default();
        let is_placeless = |run: &Judgement| run.has_failed() && run.errors().next().is_none();
        if is_placeless(before) && !is_placeless(after) && self.own.relieves_server() {
            return Some(format!("{name} failed before the edit, and named no place, so its errors may be old"));
        }
        let old = before.findings.iter().map(|it| Finding { path: later_path(draft, &it.path).clone(), ..it.clone() });
        let mut lines = Lines::new(draft);
        let comparison = compare(old.collect(), after.findings.clone(), &mut lines);
        let were_hidden = comparison.gone.iter().any(|old| old.fatal && may_mend(draft, old, &mut lines));
        if is_placeless(after) && (is_placeless(before) || were_hidden) {
            let last = Vec::from_iter(output.lines().rev().take(3).map(str::trim));
            let last = Vec::from_iter(last.into_iter().rev()).join("; ");
            return Some(format!(
                "{name} fails with and without the edit, and names no place ({last}); mend that first"
            ));
        }
        if is_placeless(after) || (!before.has_failed() && !output.is_empty()) {
            let message = match before.has_failed() {
                true => format!("{name} fails in a new way after the edit"),
                false => format!("{name} passed before the edit, and fails after it"),
            };
            account.notes.push(format!("the end of what {name} printed:\n    {}", output.replace('\n', "\n    ")));
            account.introduced.extend(is_placeless(after).then(|| self.first_change(message)));
        }
        let new = HashSet::<_>::from_iter(comparison.introduced.iter().map(|it| (&it.path, &it.range, &it.message)));
        let is_old = |error: &&Finding| !new.contains(&(&error.path, &error.range, &error.message));
        let blocker = after.errors().filter(is_old).find(|error| error.fatal).map(|error| {
            let message = error.message.lines().next().unwrap_or_default();
            let line = error.range.start.line + 1;
            format!("{name} cannot see past an earlier error ({}:{line}: {message}); mend that first", error.path)
        });
        let may_have_stopped = is_placeless(after) || after.errors().any(|error| error.fatal);
        if were_hidden || !may_have_stopped {
            account.fixed = account.fixed.max(comparison.gone.len());
        }
        account.old.extend(comparison.old);
        for finding in comparison.introduced {
            match () {
                () if !finding.is_error() => account.warnings.push(finding),
                () if were_hidden && !lines.is_new(&finding) => {
                    account.excused.push((finding, "an earlier error that is now mended hid them"))
                }
                () => account.introduced.push(finding),
            }
        }
        blocker.filter(|_| account.introduced.is_empty())
    }

    /// An error at the first line that the draft writes in a covered file.
    fn first_change(&self, message: String) -> Finding {
        let (draft, subject) = (self.hearing.draft, &self.own.subject);
        let Some((path, file)) = draft.candidates().min_by_key(|(path, _)| !(self.own.covers)(path)) else {
            let file = draft.read(self.reader, subject).unwrap_or_else(|_| File::new(subject, Source::new("")));
            return Finding::error(subject, &file, 0..0, message);
        };
        let at = Lines::new(draft).written(path).first().map_or(0, |line| file.source().line_range(*line).start);
        Finding::error(path, file, at..at, message)
    }

    fn gap(&self, path: &WorkspacePath, seen: &Judgement) -> Option<String> {
        seen.declined.clone().or_else(|| self.unread(path, seen))
    }

    fn unread(&self, path: &WorkspacePath, seen: &Judgement) -> Option<String> {
        let reach = self.reaches.iter().find(|reach| reach.covers(path)).filter(|_| !seen.switched_off.is_empty())?;
        let (draft, file) = (self.hearing.draft, self.hearing.draft.read(self.reader, path).ok()?);
        switched_off::gap(reach, (path, &file), &seen.switched_off, &Lines::new(draft).written(path)).map(str::to_owned)
    }

    /// Lets its word stand in place of the server's, as far as its rank goes.
    fn speak_for(&self, judged: Vec<WorkspacePath>, account: &mut Account) {
        let OwnJudge { name, rank, covers, .. } = self.own;
        let is_above = matches!(rank, Rank::Above { .. } | Rank::Instead);
        let deleted = Vec::from_iter(self.hearing.draft.paths().filter(|path| self.is_deleted(path) && covers(path)));
        let mut settled = HashSet::<String>::from_iter(deleted.iter().filter(|_| is_above).map(ToString::to_string));
        deleted.into_iter().for_each(|path| account.cover(self.hearing.draft, path, Coverage::Gone));
        for path in judged {
            let is_open = match account.entries.get(&path).map(|entry| &entry.coverage) {
                Some(Coverage::Owed(_)) => continue,
                Some(Coverage::Judged(_)) => false,
                Some(Coverage::Blind(_) | Coverage::Read(_)) => {
                    !matches!(rank, Rank::Beside) || path == self.own.subject
                }
                _ => true,
            };
            if is_open {
                account.cover(self.hearing.draft, &path, Coverage::Judged(name.clone()));
            }
            settled.extend((is_open || is_above).then(|| path.to_string()));
            account.own_files.insert(path);
        }
        account.gaps.retain(|(_, place)| !settled.contains(place));
        let overruled = Vec::from_iter(account.disputed.extract_if(.., |error| self.own.may_overrule(error)));
        let is_new = |error: &Finding| {
            account.introduced.iter().all(|it| (&it.path, it.range.start.line) != (&error.path, error.range.start.line))
        };
        let reason = format!("{name} judges this project, and does not object");
        account.warnings.extend(overruled.into_iter().filter(is_new).map(|error| error.lightened(&reason)));
    }
}

/// An old error also goes when a new one stops the judge sooner. To have mended it, the edit must have rewritten its
/// line, or worked on something that it names.
fn may_mend(draft: &Draft, old: &Finding, lines: &mut Lines<'_>) -> bool {
    let is_rewritten = |file: &Option<File>| file.as_ref().is_none_or(|file| !file.source().text().contains(&old.line));
    let named = Words::of([&old.message, &old.line].into_iter().chain(&old.symbol).map(String::as_str));
    let works_on_named = |(path, file): (&WorkspacePath, &File)| {
        lines.written(path).into_iter().any(|line| {
            let end = file.source().line_range(line).end;
            let around = file.parsed().and_then(|parsed| parsed.outline().enclosing(end.saturating_sub(1)));
            let words = around.map_or(file.source().line(line), |symbol| &symbol.name);
            words_in(words).any(|word| named.has(Word::of(word)))
        })
    };
    draft.files.get(&old.path).is_some_and(|change| is_rewritten(&change.after))
        || draft.candidates().any(works_on_named)
}

fn later_path<'a>(draft: &'a Draft, path: &'a WorkspacePath) -> &'a WorkspacePath {
    draft.files.iter().find(|(_, change)| change.origin.as_ref() == Some(path)).map_or(path, |(later, _)| later)
}
