//! Where a front's requests go: to its host, to the next host if that one dies, or to a desk of its own.

use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};
use tempfile::NamedTempFile;
use tokio_util::sync::CancellationToken;

use super::desk::Desk;
use super::line::{Cut, Line};
use super::message::{Request, Stay};
use crate::activity::Activity;
use crate::files::{Fate, Intention};
use crate::guard::{Occasion, Since};
use crate::tools::{Answer, Ending, wants_json};
use crate::workspace::{Client, Registry, Settings};

/// The first may go to a host that has died unnoticed.
const TRIES: usize = 3;
const KEEPS_DYING: &str = "dryfit's shared process ended again and again during this call, and nothing was written; \
    send it again, or have the user set DRYFIT_ALONE=1";
const REPLY_LOST: &str = "dryfit's shared process ended after the write, and the rest of its reply is lost";
const FATE_UNKNOWN: &str = "dryfit's shared process ended while it wrote this edit, which is then written whole or \
    not at all; read its files before you send it again";

pub struct Backend {
    pub activity: Activity,
    settings: Settings,
    stay: Stay,
    registry: Arc<Registry>,
    way: tokio::sync::Mutex<Option<Way>>,
    /// The calls of `workspace_open` that worked. A new host must be led to the same workspace.
    openings: Mutex<Vec<Request>>,
    attendance: OnceLock<Option<NamedTempFile>>,
}

#[derive(Clone)]
enum Way {
    Alone(Arc<Desk>),
    Shared(Arc<Line>),
}

impl Backend {
    /// Starts nothing before the first request.
    pub fn new(settings: Settings, stay: Stay) -> Self {
        let (registry, (way, openings, attendance)) = (Arc::new(Registry::default()), Default::default());
        Self { activity: registry.activity.clone(), settings, stay, registry, way, openings, attendance }
    }

    pub async fn call(&self, tool: &str, arguments: Map<String, Value>, cancel: &CancellationToken) -> Answer {
        let wants_json = wants_json(&arguments);
        let request = Request::Call { tool: tool.to_owned(), arguments, is_whole: self.stay == Stay::Returning };
        for _ in 0..TRIES {
            let intention = match self.try_once::<Answer>(&request, cancel).await {
                Ok(answer) => {
                    let answer = answer.unwrap_or_else(|fault| Answer::failure(fault, wants_json));
                    self.openings
                        .lock()
                        .extend((tool == "workspace_open" && answer.ending == Ending::Success).then_some(request));
                    return answer;
                }
                Err(Cut(None)) => continue,
                Err(Cut(Some(intention))) => intention,
            };
            match self.ask(Request::Fate(intention.clone())).await {
                Ok(Fate::NotWritten) => {}
                Ok(Fate::Written) => return written(&intention, wants_json),
                Ok(Fate::Unknown) | Err(_) => return Answer::failure(FATE_UNKNOWN.to_owned(), wants_json),
            }
        }
        Answer::failure(KEEPS_DYING.to_owned(), wants_json)
    }

    /// What the agent must be told, if anything.
    pub async fn guard(&self, occasion: Occasion) -> Result<Option<String>, String> {
        self.ask(Request::Guard(occasion)).await
    }

    pub async fn since(&self, revision: String) -> Result<Since, String> {
        self.ask(Request::Since(revision)).await
    }

    pub async fn is_alone(&self) -> bool {
        matches!(*self.way.lock().await, Some(Way::Alone(_)))
    }

    pub async fn close(&self) {
        match self.way.lock().await.take() {
            Some(Way::Shared(line)) => line.close().await,
            Some(Way::Alone(desk)) => desk.close(Stay::Lasting).await,
            None => {}
        }
    }

    /// For a request that writes nothing.
    async fn ask<T: DeserializeOwned>(&self, request: Request) -> Result<T, String> {
        for _ in 0..TRIES {
            if let Ok(response) = self.try_once(&request, &CancellationToken::new()).await {
                return response;
            }
        }
        Err(KEEPS_DYING.to_owned())
    }

    async fn try_once<T: DeserializeOwned>(
        &self,
        request: &Request,
        cancel: &CancellationToken,
    ) -> Result<Result<T, String>, Cut> {
        Ok(match self.way().await? {
            Ok(way) => read(self.send(&way, request.clone(), cancel).await?),
            Err(fault) => Err(fault),
        })
    }

    async fn send(&self, way: &Way, request: Request, cancel: &CancellationToken) -> Result<Value, Cut> {
        let Settings { run, home, .. } = &self.settings;
        match way {
            Way::Shared(line) => {
                line.ask(request, cancel, || _ = self.attendance.get_or_init(|| run.attend(home).ok())).await
            }
            Way::Alone(desk) => {
                let own = desk.token();
                // It goes on if this future is dropped, so that closing the desk can wait for it.
                let mut serving = tokio::spawn(desk.serve(request, own.clone(), None));
                if let Some(answer) = cancel.run_until_cancelled(&mut serving).await {
                    return Ok(answer.unwrap_or_default());
                }
                own.cancel();
                Ok(serving.await.unwrap_or_default())
            }
        }
    }

    /// Fails for good only where the workspace that was open cannot be opened again.
    async fn way(&self) -> Result<Result<Way, String>, Cut> {
        let mut known = self.way.lock().await;
        if let Some(way) = known.as_ref().filter(|way| !matches!(way, Way::Shared(line) if line.has_ended())) {
            return Ok(Ok(way.clone()));
        }
        let (way, openings) = (self.new_way().await, self.openings.lock().clone());
        let mut outcome = Ok(known.insert(way.clone()).clone());
        for opening in openings {
            let answer = read::<Answer>(self.send(&way, opening, &CancellationToken::new()).await?);
            let refusal = answer.map_or_else(Some, |it| (it.ending != Ending::Success).then_some(it.text));
            outcome = refusal.map_or(Ok(way.clone()), Err);
        }
        Ok(outcome.map_err(|cause| {
            self.openings.lock().clear();
            format!("dryfit's shared process was replaced, and the first workspace is open again, since {cause}")
        }))
    }

    async fn new_way(&self) -> Way {
        if std::env::var_os("DRYFIT_ALONE").is_none_or(|value| value.is_empty() || value == "0") {
            match Line::open(&self.settings, self.stay, &self.activity).await {
                Ok(line) => return Way::Shared(line),
                Err(cause) => self.activity.event(format!("working alone: {cause}")),
            }
        }
        Way::Alone(Arc::new(Desk::new(Client::new(self.settings.clone(), self.registry.clone()), Arc::default())))
    }
}

fn read<T: DeserializeOwned>(response: Value) -> Result<T, String> {
    serde_json::from_value(response).unwrap_or_else(|cause| Err(format!("internal error in dryfit: {cause}")))
}

fn written(Intention { grade, files }: &Intention, wants_json: bool) -> Answer {
    let files = Vec::from_iter(files.iter().map(|(path, _)| path));
    let text = match wants_json {
        true => json!({"status": "applied", "verdict": grade, "draft": null, "files": files, "notes": [REPLY_LOST]})
            .to_string(),
        false => format!("applied: {grade}\nnote: {REPLY_LOST}"),
    };
    Answer { text, ending: Ending::Success }
}
