//! What the guard does at each moment of a session.

use std::collections::VecDeque;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use tokio_util::sync::CancellationToken;

use super::baseline::{Author, Clues};
use super::native::NativeEdit;
use super::occasion::{Moment, Occasion, Repeat};
use super::session::{Memory, Phase, Session, essence};
use super::store::hash;
use super::word;
use crate::budget::Budget;
use crate::check::{Grade, Verdict};
use crate::error::Error;
use crate::files::WorkspacePath;
use crate::workspace::{Basis, Batch, Client, Intent, Policy, Workspace, store_denied};

const SESSIONS_REMEMBERED: usize = 16;
/// How long the agent's start waits for its baseline. A model takes longer than that over its first edit.
const AT_ONCE: Duration = Duration::from_secs(1);
const BACKGROUND_LIMIT: Duration = Duration::from_secs(600);

type Remembered = Arc<tokio::sync::Mutex<Memory>>;

/// The default is that of a process which ends with its one event.
#[derive(Default)]
pub struct Guard {
    /// The newest first.
    sessions: Mutex<VecDeque<(String, Remembered)>>,
    /// Set where work may go on after its event.
    background: Option<CancellationToken>,
}

impl Guard {
    pub fn lasting() -> Self {
        Self { background: Some(CancellationToken::new()), ..Self::default() }
    }

    pub fn stop(&self) {
        self.background.iter().for_each(CancellationToken::cancel);
    }

    /// Gives what the agent must be told, if anything.
    pub async fn attend(
        &self,
        client: Arc<Client>,
        occasion: Occasion,
        budget: Budget,
    ) -> Result<Option<String>, Error> {
        let (workspace, memory) = (client.workspace()?, self.memory_of(occasion.session.as_deref()));
        let background = self.background.as_ref().filter(|_| matches!(occasion.moment, Moment::Start | Moment::Prompt));
        let (budget, is_in_background) =
            background.map_or((budget, false), |it| (Budget::new(BACKGROUND_LIMIT, it.clone()), true));
        let (noted, is_noted) = tokio::sync::oneshot::channel::<()>();
        let attending = tokio::spawn(budget.run_apart(async move |budget| {
            let folder = client.settings.home.cache_of(workspace.boundary.root()).join("guard");
            let mut memory = memory.lock().await;
            let place = occasion.session.as_deref().map(|name| (&*folder, name));
            let mut session = Session::open(&workspace, place, &mut memory).await?;
            let word = session.attend(&client, &occasion, &budget).await;
            session.close()?;
            let is_of_use = is_in_background && !occasion.has_left && client.settings.check.asks_servers();
            if is_of_use && !std::mem::replace(&mut memory.is_warm, true) {
                drop((memory, noted));
                workspace.warm(&budget).await;
            }
            word
        }));
        if is_in_background {
            drop(tokio::time::timeout(AT_ONCE, is_noted).await);
            return Ok(None);
        }
        attending.await??
    }

    fn memory_of(&self, session: Option<&str>) -> Remembered {
        let (Some(name), mut sessions) = (session, self.sessions.lock()) else { return Remembered::default() };
        let known = sessions.iter().position(|(known, _)| known == name).and_then(|place| sessions.remove(place));
        sessions.truncate(SESSIONS_REMEMBERED - 1);
        sessions.push_front(known.unwrap_or_else(|| (name.to_owned(), Remembered::default())));
        sessions[0].1.clone()
    }
}

impl Session<'_> {
    async fn attend(&mut self, client: &Client, occasion: &Occasion, budget: &Budget) -> Result<Option<String>, Error> {
        let Occasion { began, at, moment, has_left, .. } = occasion;
        let (is_new, phase) = (!self.state.is_noted, self.state.phase);
        if is_new && self.is_stored() {
            self.note(moment.precedes_writing().then_some(*at), budget).await?;
        }
        self.state.phase = Phase::Working;
        match moment {
            Moment::Start | Moment::Prompt => {
                let is_prompt = matches!(moment, Moment::Prompt);
                if !is_new && (phase == Phase::Stopped || (phase == Phase::Started && is_prompt)) {
                    self.look(Clues::none(Author::User)).await?;
                }
                self.state.phase = if is_prompt { Phase::Working } else { phase };
                Ok(None)
            }
            Moment::Before(edits) => self.foresee(client, edits, budget).await,
            Moment::After { edits, mentions_stash } => {
                let named = checked_files(self.workspace, edits);
                let paths = Vec::from_iter(named.iter().map(|(_, path)| path.to_path_buf()));
                let author = if began.is_some() || edits.is_empty() { Author::Agent } else { Author::AgentWhereNamed };
                if is_new && (edits.is_empty() || began.is_some()) {
                    self.assume_commit(*began).await?;
                }
                if is_new || began.is_none() {
                    self.rewind(edits, &named, is_new)?;
                }
                if !is_new {
                    self.look(Clues { author, named: &paths, mentions_stash: *mentions_stash }).await?;
                }
                let unknown = self.complete(edits, &named).await?;
                let said = [self.report(client, budget).await?, all_errors(self.workspace, &unknown, budget).await?];
                Ok(said.into_iter().flatten().reduce(|one, other| format!("{one}\n{other}")))
            }
            Moment::Stop(repeat) => {
                if !is_new {
                    self.look(Clues::none(if *has_left { Author::User } else { Author::Agent })).await?;
                } else if began.is_some() && !has_left {
                    self.assume_commit(*began).await?;
                }
                self.state.phase = Phase::Stopped;
                let was_held = std::mem::take(&mut self.state.was_held);
                if *repeat == Repeat::Yes || (*repeat == Repeat::IfLastWasHeld && was_held) {
                    return Ok(None);
                }
                self.hold(client, budget).await
            }
        }
    }

    /// The errors that the agent has not been given yet.
    async fn report(&mut self, client: &Client, budget: &Budget) -> Result<Option<String>, Error> {
        if !self.state.is_due {
            return Ok(None);
        }
        let verdict = self.review(client, budget).await?;
        let (mut earlier, mut new) = (std::mem::take(&mut self.state.told), Vec::new());
        for error in &verdict.introduced {
            match earlier.iter().position(|known| *known == essence(error)) {
                Some(place) => self.state.told.push(earlier.swap_remove(place)),
                None => new.push(error),
            }
        }
        let known = self.state.told.len();
        self.state.told.extend(new.iter().take(word::ERRORS_SHOWN).map(|error| essence(error)));
        // A check that was cut short may not have come to them.
        self.state.told.extend(earlier.into_iter().filter(|_| verdict.unfinished.is_some()));
        if new.is_empty() { ensure_finished(&verdict) } else { Ok(Some(word::after_tool(&new, known, &verdict))) }
    }

    async fn hold(&mut self, client: &Client, budget: &Budget) -> Result<Option<String>, Error> {
        self.complete(&[], &[]).await?;
        let verdict = self.review(client, budget).await?;
        if verdict.introduced.is_empty() {
            return ensure_finished(&verdict);
        }
        self.state.told = verdict.introduced.iter().map(essence).collect();
        (self.state.phase, self.state.was_held) = (Phase::Working, true);
        Ok(Some(word::at_stop(&verdict)))
    }

    /// Checks edits that are not written yet. Where they cannot be taken as dryfit's own, it has nothing to say.
    async fn foresee(
        &mut self,
        client: &Client,
        edits: &[NativeEdit],
        budget: &Budget,
    ) -> Result<Option<String>, Error> {
        self.memory.foreseen.clear();
        if checked_files(self.workspace, edits).is_empty() {
            return Ok(None);
        }
        let batch = Batch::new(self.workspace, edits.iter().filter_map(NativeEdit::step).collect());
        let (intent, policy) =
            (Intent::Edit { batch: &batch, draft: None }, Policy { check: client.settings.check, dry_run: true });
        let mut transaction = client.begin(self.workspace, intent, policy, budget).await?;
        if transaction.take_steps(&batch).await.is_err() {
            return Ok(None);
        }
        let outcome = match transaction.with_nothing_following().finish().await {
            Err(Error::Draft(_)) => return Ok(None),
            finished => finished?,
        };
        if let Some(id) = outcome.draft_id.as_ref().filter(|_| !outcome.verdict.introduced.is_empty()) {
            // The process that checked it holds it in any case.
            drop(store_denied(&client.settings.home.denied_drafts(), id, &outcome.draft));
            return Ok(Some(word::denial(&outcome.verdict, id, self.workspace.boundary.root())));
        }
        outcome.draft_id.iter().for_each(|id| self.workspace.discard(id));
        if outcome.verdict.grade() == Grade::Clean {
            let texts = outcome
                .draft
                .writes()
                .into_iter()
                .map(|it| (it.path.to_path_buf(), [it.before, it.after].map(|it| hash(it.as_deref()))));
            self.memory.foreseen = texts.collect();
        }
        ensure_finished(&outcome.verdict)
    }
}

/// Each as the event gives it, and as the workspace knows it. An agent also writes notes and plans, here and elsewhere.
fn checked_files<'e>(workspace: &Workspace, edits: &'e [NativeEdit]) -> Vec<(&'e Path, WorkspacePath)> {
    let files = edits.iter().filter_map(|edit| Some((&*edit.file, workspace.boundary.resolve(&edit.file).ok()?)));
    files.filter(|(_, path)| workspace.is_checked(path, false) || workspace.may_have_own_judge(path)).collect()
}

async fn all_errors(workspace: &Workspace, files: &[WorkspacePath], budget: &Budget) -> Result<Option<String>, Error> {
    let files = Vec::from_iter(files.iter().filter(|file| file.is_file() && workspace.is_source(file)).cloned());
    if files.is_empty() {
        return Ok(None);
    }
    let diagnoses = workspace.diagnose(&files, budget).await?;
    if let Some(Basis::Unverified { reason }) =
        diagnoses.iter().map(|it| &it.basis).find(|it| matches!(it, Basis::Unverified { .. }))
    {
        return Err(unfinished(reason));
    }
    let errors = Vec::from_iter(diagnoses.iter().flat_map(|it| &it.findings).filter(|finding| finding.is_error()));
    Ok((!errors.is_empty()).then(|| word::without_baseline(&errors)))
}

/// Silence would read as clean.
fn ensure_finished(verdict: &Verdict) -> Result<Option<String>, Error> {
    verdict.unfinished.as_ref().map_or(Ok(None), |reason| Err(unfinished(reason)))
}

fn unfinished(reason: &str) -> Error {
    Error::Refused(word::unfinished(reason))
}
