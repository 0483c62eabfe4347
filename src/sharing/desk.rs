//! Carrying out one client's requests, in a host or in a front that works alone.

use std::sync::Arc;
use std::time::Duration;

use serde::Serialize;
use serde_json::Value;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use super::message::{Request, Stay};
use crate::budget::{Budget, Consent};
use crate::error::Error;
use crate::guard::{self, Guard};
use crate::tools::{Answer, Toolbox};
use crate::workspace::Client;

/// For a cancelled call to notice. A commit is waited for in any case, when its workspace closes.
const NOTICE: Duration = Duration::from_secs(2);

pub struct Desk {
    toolbox: Arc<Toolbox>,
    guard: Arc<Guard>,
    closing: CancellationToken,
    requests: TaskTracker,
}

impl Desk {
    pub fn new(client: Client, guard: Arc<Guard>) -> Self {
        Self { toolbox: Toolbox::new(client), guard, closing: CancellationToken::new(), requests: TaskTracker::new() }
    }

    /// It also fires when the desk closes.
    pub fn token(&self) -> CancellationToken {
        self.closing.child_token()
    }

    /// `cancel` is one of [`Self::token`].
    pub fn serve(
        &self,
        request: Request,
        cancel: CancellationToken,
        consent: Option<Consent>,
    ) -> impl Future<Output = Value> + use<> {
        let (toolbox, guard) = (self.toolbox.clone(), self.guard.clone());
        let budget = Budget::new(toolbox.client.settings.time_limit, cancel).with_consent(consent);
        self.requests.track_future(async move {
            let client = toolbox.client.clone();
            match request {
                Request::Call { tool, arguments, is_whole } => {
                    let answer = toolbox.call(&tool, arguments, budget).await;
                    let whole = toolbox.unabridged(&tool).filter(|_| is_whole);
                    sendable(Ok(Answer { text: whole.unwrap_or(answer.text), ..answer }))
                }
                Request::Fate(intention) => {
                    sendable(budget.run_apart(async move |_| client.fate_of(&intention)).await.flatten())
                }
                Request::Guard(occasion) => sendable(guard.attend(client, occasion, budget).await),
                Request::Since(revision) => {
                    let check = async move |budget| guard::since(&client, &revision, &budget).await;
                    sendable(budget.run_apart(check).await.flatten())
                }
            }
        })
    }

    /// Cancels the requests under way, and leaves the workspace.
    pub async fn close(&self, stay: Stay) {
        self.closing.cancel();
        self.requests.close();
        drop(tokio::time::timeout(NOTICE, self.requests.wait()).await);
        self.toolbox.client.close(stay == Stay::Returning).await;
    }
}

fn sendable(response: Result<impl Serialize, Error>) -> Value {
    serde_json::to_value(response.map_err(|error| error.to_string())).unwrap_or_default()
}
