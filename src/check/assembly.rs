//! The last step of a check: putting together the files that each passed on its own.

use tokio::time::Instant;

use super::account::{Account, Coverage};
use super::judge::Answer;
use super::reach::Reach;
use crate::files::Draft;

pub async fn enter(reach: &Reach<'_>, draft: &Draft, deadline: Instant, account: &mut Account) {
    let is_owed = account.entries.values().any(|entry| matches!(entry.coverage, Coverage::Owed(_)));
    if is_owed || !account.introduced.is_empty() {
        return;
    }
    let originals = draft.originals();
    let Some(edit) = reach.edit(draft, &originals, deadline) else { return };
    let judged = Vec::from_iter(account.entries.keys().filter(|path| reach.covers(path)));
    match reach.toolchain.assemble(&edit, &judged).await {
        Ok(assembly) => {
            for finding in assembly.findings {
                if finding.is_error() { &mut account.introduced } else { &mut account.warnings }.push(finding);
            }
            let boundary = reach.texts.snapshot.boundary();
            account.gaps.extend(assembly.gaps.into_iter().map(|(reason, file)| (reason, boundary.show(&file))));
        }
        Err(error) => {
            let Some(edited) = draft.paths().find(|path| reach.covers(path)) else { return };
            match (Answer::from(error), account.entries.get_mut(edited)) {
                (Answer::Unfinished(cause), Some(entry)) => entry.coverage = Coverage::Owed(Some(cause)),
                (Answer::Blind(reason), _) => account.gap(edited, reason),
                _ => {}
            }
        }
    }
}
