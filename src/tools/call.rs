//! Running one tool: arguments, time limit, cancellation, panics and paging.

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::queue::Queue;
use super::{Arguments, Effect, Reply, Tool, ToolError, catalogue};
use crate::budget::Budget;
use crate::error::Error;
use crate::workspace::{Client, Workspace};

/// Room in one call for the largest file that dryfit edits, before and after, with its characters escaped.
pub const MAX_CALL_BYTES: usize = 256 << 20;

/// What a running tool has to work with.
pub struct Call {
    pub arguments: Arguments,
    pub client: Arc<Client>,
    pub budget: Budget,
}

impl Call {
    pub fn workspace(&self) -> Result<Arc<Workspace>, ToolError> {
        Ok(self.client.workspace()?)
    }

    pub fn wants_json(&self) -> bool {
        self.arguments.text("output") == Some("json")
    }

    /// The same facts in the form that the caller asked for.
    pub fn reply(&self, text: impl FnOnce() -> String, json: impl FnOnce() -> Value) -> Reply {
        if self.wants_json() { Reply::json(json()) } else { Reply::text(text()) }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Ending {
    Success,
    Failure,
    WrongCall,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Answer {
    pub text: String,
    pub ending: Ending,
}

impl Answer {
    pub fn failure(message: String, wants_json: bool) -> Self {
        let text = if wants_json { json!({"error": message}).to_string() } else { shortened(message) };
        Self { text, ending: Ending::Failure }
    }
}

/// Read from the arguments as they were given, since those may be wrong.
pub fn wants_json(given: &Map<String, Value>) -> bool {
    given.get("output").and_then(Value::as_str).is_some_and(|form| form.eq_ignore_ascii_case("json"))
}

/// The catalogue, bound to a client. Every front calls tools through it.
pub struct Toolbox {
    pub client: Arc<Client>,
    /// The last of each writing tool, with its call: such a tool must not run again for its reply's next page.
    long_replies: Mutex<HashMap<&'static str, (Arguments, Reply)>>,
    queue: Queue,
}

impl Toolbox {
    pub fn new(client: Client) -> Arc<Self> {
        Arc::new(Self { client: Arc::new(client), long_replies: Mutex::default(), queue: Queue::default() })
    }

    pub async fn call(self: &Arc<Self>, name: &str, given: Map<String, Value>, budget: Budget) -> Answer {
        let wants_json = wants_json(&given);
        self.run_in_turn(name, given, budget).await.unwrap_or_else(|ToolError { message, is_wrong_call }| Answer {
            ending: if is_wrong_call { Ending::WrongCall } else { Ending::Failure },
            ..Answer::failure(message, wants_json)
        })
    }

    async fn run_in_turn(
        self: &Arc<Self>,
        name: &str,
        given: Map<String, Value>,
        budget: Budget,
    ) -> Result<Answer, ToolError> {
        let tool = find(name)?;
        let _turn = budget.run(self.queue.turn(tool, &given)).await?;
        let toolbox = self.clone();
        match budget.run_apart(async move |budget| toolbox.run(tool, given, budget).await).await {
            Err(panic @ Error::Panic(_)) => Err(ToolError::new(format!("{panic}; please report it with this call"))),
            ended => ended?,
        }
    }

    async fn run(&self, tool: &'static Tool, given: Map<String, Value>, budget: Budget) -> Result<Answer, ToolError> {
        let name = tool.name;
        let arguments = Arguments::read(name, &tool.all_params(), given)?;
        let offset = arguments.integer("offset").unwrap_or(0);
        let call = Call { arguments: arguments.without("offset"), client: self.client.clone(), budget };
        let reply = if tool.effect == Effect::Writes && offset > 0 {
            self.long_reply_to(name, &call.arguments)?
        } else {
            (tool.run)(&call).await?
        };
        let text = reply.page(offset, call.wants_json())?;
        let ending = if reply.is_error { Ending::Failure } else { Ending::Success };
        if tool.effect == Effect::Writes && offset == 0 && reply.long_text().is_some() {
            self.long_replies.lock().insert(tool.name, (call.arguments, reply));
        }
        Ok(Answer { text, ending })
    }

    /// Another call must not get an "applied" that was not meant for it.
    fn long_reply_to(&self, tool: &str, arguments: &Arguments) -> Result<Reply, ToolError> {
        match self.long_replies.lock().get(tool) {
            Some((first, reply)) if arguments.is_empty() || arguments == first => Ok(reply.clone()),
            _ => Err(ToolError::wrong_call(format!(
                "{tool} has no long reply to a call with these arguments, and nothing was done; omit `offset` to run it"
            ))),
        }
    }

    /// All pages of a writing tool's last long reply.
    pub fn unabridged(&self, tool: &str) -> Option<String> {
        self.long_replies.lock().get(tool)?.1.long_text().map(str::to_owned)
    }
}

pub fn find(name: &str) -> Result<&'static Tool, ToolError> {
    catalogue().iter().find(|tool| tool.name == name).ok_or_else(|| {
        let nearest = nearest(name, catalogue().iter().map(|tool| tool.name));
        ToolError::wrong_call(format!("unknown tool `{name}`; the nearest is `{nearest}`"))
    })
}

pub(super) fn nearest(name: &str, known: impl Iterator<Item = &'static str>) -> &'static str {
    let name = &name[..name.floor_char_boundary(100)];
    known.min_by_key(|candidate| strsim::levenshtein(name, candidate)).unwrap_or_default()
}

/// An error that quotes a huge input keeps its start and its end, where the remedy stands.
fn shortened(message: String) -> String {
    const KEPT: usize = 3_800;
    if message.len() <= 2 * KEPT {
        return message;
    }
    let (head, tail) = (message.floor_char_boundary(KEPT), message.ceil_char_boundary(message.len() - KEPT));
    format!("{}\n[{} bytes left out]\n{}", &message[..head], tail - head, &message[tail..])
}
