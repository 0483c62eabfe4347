//! Asking an own judge again, in a configuration that has on what its first had switched off.
//!
//! Nobody knows that the project is meant to build in that one. So a pass is evidence, and a failure rejects nothing.

use std::sync::Arc;

use super::account::{Account, Coverage};
use super::judge::{Answer, Hearing, Judgement, Side};
use super::own::{OwnJudge, Reserve};
use crate::error::Error;
use crate::files::WorkspacePath;

/// A file of which the first run skipped something that the edit bears on.
pub struct Skipped {
    pub path: WorkspacePath,
    pub seen: Arc<Judgement>,
    /// As the account has it.
    pub reason: String,
}

/// Why a judgement leaves a file open.
pub type Gap<'a> = &'a dyn Fn(&WorkspacePath, &Judgement) -> Option<String>;

/// Whether the reserve is likely to close the gap.
pub fn may_settle(Skipped { path, seen, .. }: &Skipped, gap: Gap<'_>) -> bool {
    seen.off_in_reserve.clone().is_some_and(|switched_off| {
        gap(path, &both(seen, &Judgement { switched_off, ..Judgement::empty(&seen.judge) })).is_none()
    })
}

pub async fn hear(
    own: &OwnJudge<'_>,
    hearing: &Hearing<'_>,
    (skipped, gap): (&[Skipped], Gap<'_>),
    account: &mut Account,
) -> Result<(), Error> {
    let Some(Reserve { name, judge }) = own.reserve.as_ref().filter(|_| !skipped.is_empty()) else { return Ok(()) };
    let asked = Vec::from_iter([&own.subject].into_iter().chain(skipped.iter().map(|it| &it.path)).cloned());
    let answers = judge.judge(hearing, Side::After, &asked).await?;
    if let Some(failure) = answers.first().and_then(|answer| failure(name, answer)) {
        account.unread.extend(skipped.iter().map(|it| (failure.clone(), it.path.to_string())));
        return Ok(());
    }
    for (Skipped { path, seen, reason }, answer) in skipped.iter().zip(answers.iter().skip(1)) {
        let is_settled = matches!(answer, Answer::Judged(again) if gap(path, &both(seen, again)).is_none());
        if is_settled && !account.is_owed(path) {
            account.unread.retain(|(its, place)| (its, place) != (reason, &path.to_string()));
            account.cover(hearing.draft, path, Coverage::Judged(name.clone()));
            account.own_files.insert(path.clone());
        }
    }
    Ok(())
}

fn both(first: &Judgement, second: &Judgement) -> Judgement {
    if first.declined.is_some() { second.clone() } else { first.clone().joined(second.clone()) }
}

fn failure(name: &str, answer: &Answer) -> Option<String> {
    match answer {
        Answer::Judged(run) => {
            let placed = run.errors().next().map(|error| {
                let message = error.message.lines().next().unwrap_or_default();
                format!("{}:{}: {message}", error.path, error.range.start.line + 1)
            });
            let cause = placed.or_else(|| Some(run.failure.as_ref()?.lines().next().unwrap_or_default().to_owned()))?;
            Some(format!("{name} has that code on, and fails ({cause})"))
        }
        Answer::Blind(reason) => Some(format!("{name} has that code on, but {reason}")),
        Answer::Unfinished(cause) => Some(cause.reason.clone()),
    }
}
