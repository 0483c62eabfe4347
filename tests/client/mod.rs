//! A blocking MCP client for the real binary, and scratch projects to point it at.
//! The test suites and the benchmark share it.

mod agent;
mod command;
pub mod marked;
mod process;
mod project;
pub mod samples;

use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, ChildStdin, Command, ExitStatus, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

pub use agent::Agent;
pub use command::{Ran, run};
pub use process::Process;
pub use project::Project;
use serde_json::{Value, json};

/// Turns a hang into a failure. No test passes or fails by being near it.
pub const PATIENCE: Duration = Duration::from_secs(180);

pub struct Dryfit {
    child: Child,
    input: Option<ChildStdin>,
    messages: Receiver<Value>,
    last_id: u64,
    pub notifications: Vec<Value>,
}

#[derive(Clone, Debug)]
pub struct Reply {
    pub is_error: bool,
    pub text: String,
}

impl Dryfit {
    /// Starts `command` and opens an MCP session with it.
    pub fn spawn(command: Command) -> Self {
        let mut dryfit = Self::spawn_unopened(command);
        let client = json!({"name": "tests", "version": "1"});
        dryfit
            .request("initialize", json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client}));
        dryfit.notify("notifications/initialized", json!({}));
        dryfit
    }

    pub fn spawn_unopened(mut command: Command) -> Self {
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().expect("dryfit starts");
        let (input, output) = (child.stdin.take(), BufReader::new(child.stdout.take().unwrap()));
        let (sender, messages) = channel();
        std::thread::spawn(move || {
            let parse = |line: String| serde_json::from_str(&line).expect("stdout carries only JSON");
            output.lines().map_while(Result::ok).try_for_each(|line| sender.send(parse(line)))
        });
        Self { child, input, messages, last_id: 0, notifications: Vec::new() }
    }

    pub fn pid(&self) -> u32 {
        self.child.id()
    }

    /// The process that carries out its calls.
    pub fn worker(&mut self) -> Process {
        Process(self.data("workspace_status", json!({}))["pid"].as_u64().unwrap() as u32)
    }

    pub fn notify(&mut self, method: &str, params: Value) {
        self.send(&json!({"jsonrpc": "2.0", "method": method, "params": params}));
    }

    /// Sends a request without waiting, and gives its id.
    pub fn begin(&mut self, method: &str, params: Value) -> u64 {
        self.last_id += 1;
        self.send(&json!({"jsonrpc": "2.0", "id": self.last_id, "method": method, "params": params}));
        self.last_id
    }

    pub fn begin_call(&mut self, tool: &str, arguments: Value) -> u64 {
        self.begin("tools/call", json!({"name": tool, "arguments": arguments}))
    }

    /// The next message, be it a response or a notification.
    pub fn next_message(&mut self) -> Value {
        self.messages.recv_timeout(PATIENCE).expect("dryfit answers")
    }

    /// The next response, whichever request it answers.
    pub fn next_response(&mut self) -> Value {
        loop {
            match self.next_message() {
                notification if notification.get("method").is_some() => self.notifications.push(notification),
                response => return response,
            }
        }
    }

    /// Passes over responses to earlier requests.
    pub fn request(&mut self, method: &str, params: Value) -> Value {
        let id = self.begin(method, params);
        std::iter::repeat_with(|| self.next_response()).find(|response| response["id"] == id).unwrap()
    }

    pub fn call(&mut self, tool: &str, arguments: Value) -> Reply {
        Reply::of(&self.request("tools/call", json!({"name": tool, "arguments": arguments})))
    }

    /// Calls a tool with `output: "json"`.
    pub fn data(&mut self, tool: &str, mut arguments: Value) -> Value {
        arguments["output"] = "json".into();
        self.call(tool, arguments).json()
    }

    pub fn edit(&mut self, steps: impl IntoIterator<Item = Value>) -> Reply {
        self.call("edit", json!({"edits": steps.into_iter().collect::<Vec<_>>()}))
    }

    /// Closes standard input, as a client that quits does, and waits for the exit.
    pub fn close(&mut self) -> ExitStatus {
        self.input = None;
        self.wait()
    }

    pub fn kill(&mut self) {
        self.child.kill().unwrap();
        self.wait();
    }

    pub fn wait(&mut self) -> ExitStatus {
        self.child.wait().unwrap()
    }

    pub fn send(&mut self, message: &Value) {
        self.input.as_mut().unwrap().write_all(format!("{message}\n").as_bytes()).expect("dryfit reads");
    }
}

impl Drop for Dryfit {
    fn drop(&mut self) {
        self.close();
    }
}

impl Reply {
    pub fn of(response: &Value) -> Self {
        let result = &response["result"];
        let text = result["content"][0]["text"].as_str().unwrap_or_else(|| panic!("no text in {response}"));
        Self { is_error: result["isError"] == true, text: text.to_owned() }
    }

    /// The first word: applied, rejected, unverified, preview or unchanged.
    pub fn status(&self) -> &str {
        self.text.split([':', ' ', ',', '\n']).next().unwrap_or_default()
    }

    pub fn json(&self) -> Value {
        serde_json::from_str(&self.text).unwrap_or_else(|_| panic!("not JSON: {}", self.text))
    }

    /// The id of the draft that the reply names.
    #[track_caller]
    pub fn draft(&self) -> &str {
        let (_, rest) = self
            .text
            .split_once("; draft ")
            .or(self.text.split_once("as draft "))
            .unwrap_or_else(|| panic!("no draft in: {}", self.text));
        rest.split([' ', ':', '\n']).next().unwrap()
    }

    #[track_caller]
    pub fn is(&self, status: &str) -> &Self {
        assert_eq!(self.status(), status, "{}", self.text);
        assert_eq!(self.is_error, matches!(status, "rejected" | "unverified"), "{}", self.text);
        self
    }

    #[track_caller]
    pub fn succeeds(&self) -> &Self {
        assert!(!self.is_error, "{}", self.text);
        self
    }

    #[track_caller]
    pub fn fails(&self) -> &Self {
        assert!(self.is_error, "{}", self.text);
        self
    }

    #[track_caller]
    pub fn says(&self, words: &str) -> &Self {
        assert!(self.text.contains(words), "{words:?} is not in: {}", self.text);
        self
    }

    #[track_caller]
    pub fn omits(&self, words: &str) -> &Self {
        assert!(!self.text.contains(words), "{words:?} is in: {}", self.text);
        self
    }
}

pub fn binary() -> &'static Path {
    Path::new(env!("CARGO_BIN_EXE_dryfit"))
}

/// A `replace_function_body` step.
pub fn body(file: &str, target: &str, content: &str) -> Value {
    json!({"op": "replace_function_body", "file": file, "target": target, "content": content})
}

/// A `replace_text` step.
pub fn text(file: &str, old: &str, new: &str) -> Value {
    json!({"op": "replace_text", "file": file, "match": old, "content": new})
}

/// A `create_file` step.
pub fn create(file: &str, content: &str) -> Value {
    json!({"op": "create_file", "file": file, "content": content})
}

pub fn delete(file: &str) -> Value {
    json!({"op": "delete_file", "file": file})
}

pub fn relocate(file: &str, target: &str) -> Value {
    json!({"op": "move_file", "file": file, "target": target})
}

/// How far a seeded run goes: `quick`, unless the variable says otherwise.
pub fn setting(variable: &str, quick: u64) -> u64 {
    std::env::var(variable).map_or(quick, |number| number.parse().expect("a whole number"))
}
