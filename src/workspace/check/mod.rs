//! From a draft to a verdict: the syntax gate, then the servers on the edited files and on their dependents.

mod compare;
mod fixes;
mod gate;
mod go_build;
mod headers;
mod round;

use std::time::Duration;

pub(super) use gate::syntax_errors;
use headers::Includers;
use round::{Role, Round};
use tokio::time::Instant;

use super::draft::FileChange;
use super::{CheckLevel, Error, Finding, Servers, Transaction, Verdict, dependents};
use crate::files::WorkspacePath;

/// The first dependents are judged together with the edited files, and later ones in rounds that double.
const FIRST_ROUND: usize = 8;
/// Once an edit is known to be rejected, further errors are only a courtesy.
const GRACE: Duration = Duration::from_secs(3);

pub(super) async fn check(transaction: &mut Transaction<'_>) -> Result<Verdict, Error> {
    let mut verdict = Verdict::default();
    let draft = &transaction.draft;
    if transaction.policy.check == CheckLevel::Off {
        draft.paths().for_each(|path| verdict.gap(path, "check is off"));
        return Ok(verdict);
    }
    let mut gate = gate::Gate::run(draft, &mut verdict);
    match dependents::dangling_imports(transaction.workspace, draft, transaction.budget).await {
        Ok(dangling) => verdict.introduced.extend(dangling),
        Err(error) => verdict.unfinished = Some(error.to_string()),
    }
    if transaction.policy.check == CheckLevel::Syntax {
        draft.paths().for_each(|path| verdict.gap(path, "check is syntax"));
    } else {
        ask_servers(transaction, gate.has_errors(), &mut verdict).await?;
        gate.yield_to_servers(&transaction.draft, &verdict);
        if verdict.introduced.is_empty() && verdict.checked.keys().any(|path| go_build::is_go(path)) {
            verdict.introduced = go_build::errors(transaction.workspace, &transaction.draft);
        }
    }
    verdict.introduced.extend(gate.into_errors());
    if verdict.introduced.iter().any(|finding| !finding.is_echo) {
        verdict.introduced.retain(|finding| !finding.is_echo);
    }
    Ok(verdict)
}

async fn ask_servers(transaction: &mut Transaction<'_>, gate_failed: bool, verdict: &mut Verdict) -> Result<(), Error> {
    let (workspace, draft) = (transaction.workspace, &transaction.draft);
    let (mut served, mut fragments) = (Vec::new(), Vec::new());
    for path in draft.paths() {
        match workspace.project(path) {
            Ok(_) => served.push(path.clone()),
            Err(Error::NoProfile(_)) if dependents::is_header(path) => fragments.push(path.clone()),
            Err(error) => verdict.gap(path, error.to_string()),
        }
    }
    if served.is_empty() && fragments.is_empty() {
        return Ok(());
    }
    let servers = transaction.servers().await;
    let served = with_running_server(&servers, served, verdict).await;
    let changed = [served.as_slice(), &fragments].concat();
    let dependents = dependents::find(&servers, draft, &changed, verdict).await.unwrap_or_else(|error| {
        verdict.unfinished = Some(error.to_string());
        Vec::new()
    });
    verdict.stays_local &= changed.len() == draft.files.len();
    let edited = served.into_iter().filter(|path| draft.files[path].after.is_some()).map(|path| (path, Role::Edited));
    let others = dependents.iter().filter(|file| !draft.files.contains_key(&file.path));
    let files: Vec<_> = edited.chain(others.map(|file| (file.path.clone(), Role::of(file)))).collect();
    let includers = Includers::among(&dependents);

    let phase = workspace.activity.begin("checking the edit", files.len());
    workspace.revalidate(&mut transaction.draft.evidence);
    let mut round = Round::new(servers, transaction.writer.as_ref(), &mut transaction.draft, &phase);
    let count = |role| files.iter().filter(|(_, its)| *its == role).count();
    let nearest = if gate_failed { 0 } else { count(Role::Required).min(FIRST_ROUND) };
    let (mut now, mut waiting) = files.split_at(count(Role::Edited) + nearest);
    loop {
        round.run(now, verdict).await?;
        if transaction.policy.check != CheckLevel::Warn && !verdict.introduced.is_empty() {
            if gate_failed || verdict.introduced.iter().any(Finding::is_lasting) {
                // Text that does not parse, or an import cycle, would only echo through every dependent.
                waiting = &[];
            } else if !verdict.introduced.iter().all(|error| includers.may_excuse(error)) {
                round.stop_by(Instant::now() + GRACE);
            }
        }
        if waiting.is_empty() || round.is_out_of_time() {
            break;
        }
        (now, waiting) = waiting.split_at((now.len() * 2).max(FIRST_ROUND).min(waiting.len()));
    }
    round.finish(waiting, verdict).await;
    includers.excuse_headers(&transaction.draft, verdict);
    fragments.iter().for_each(|fragment| includers.book_fragment(fragment, verdict));
    let is_unjudged = |(path, change): (_, &FileChange)| change.after.is_some() && !verdict.checked.contains_key(path);
    verdict.only_dependents = transaction.draft.files.iter().all(is_unjudged);
    let mut notes = workspace.cpp_notes(&transaction.draft);
    notes.retain(|note| !transaction.draft.notes.contains(note));
    transaction.draft.notes.extend(notes);
    Ok(())
}

async fn with_running_server(
    servers: &Servers<'_>,
    paths: Vec<WorkspacePath>,
    verdict: &mut Verdict,
) -> Vec<WorkspacePath> {
    let mut served = Vec::new();
    for path in paths {
        match servers.server(&path).await {
            Ok(_) => served.push(path),
            Err(error) if error.is_no_server() => verdict.gap(&path, error.to_string()),
            Err(error) => verdict.unfinished = Some(error.to_string()),
        }
    }
    served
}
