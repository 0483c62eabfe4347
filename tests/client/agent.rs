//! An agent that edits with its own tools, and a client that runs dryfit's hook around them as Claude Code does.

use std::process::Command;

use serde_json::{Value, json};

use super::{Project, Ran, run};

#[derive(Clone)]
pub struct Agent<'a> {
    pub project: &'a Project,
    pub session: &'a str,
    /// Gives dryfit with its variables and its folder.
    pub command: fn(&Project) -> Command,
}

impl<'a> Agent<'a> {
    /// Its session has not started yet.
    pub fn new(project: &'a Project) -> Self {
        Self { project, session: "first", command: Project::command }
    }

    pub fn without_servers(project: &'a Project) -> Self {
        Self { command: Project::command_without_servers, ..Self::new(project) }
    }

    #[track_caller]
    pub fn started(self) -> Self {
        self.event("SessionStart", json!({"source": "startup"})).is_silent();
        // The start does not wait long for its baseline, and this does.
        self.event("PreToolUse", json!({"tool_name": "Bash", "tool_input": {"command": "true"}})).is_silent();
        self
    }

    pub fn event(&self, name: &str, fields: Value) -> Ran {
        self.event_with(&[], name, fields)
    }

    pub fn event_with(&self, flags: &[&str], name: &str, mut fields: Value) -> Ran {
        for (field, value) in
            [("session_id", json!(self.session)), ("cwd", json!(self.project.root)), ("hook_event_name", json!(name))]
        {
            fields.as_object_mut().unwrap().entry(field).or_insert(value);
        }
        run(&mut (self.command)(self.project), &[&["check", "--hook"], flags].concat(), &fields.to_string())
    }

    /// The fields of a call of the Edit tool.
    pub fn replacing(&self, file: &str, old: &str, new: &str) -> Value {
        json!({"tool_name": "Edit", "tool_input": {"file_path": self.project.path(file), "old_string": old, "new_string": new}})
    }

    #[track_caller]
    pub fn edit(&self, file: &str, old: &str, new: &str) -> Ran {
        self.project.replace(file, old, new);
        self.event("PostToolUse", self.replacing(file, old, new))
    }

    /// The event after a shell has run this command.
    pub fn after(&self, command: &str) -> Ran {
        self.event("PostToolUse", json!({"tool_name": "Bash", "tool_input": {"command": command}}))
    }

    pub fn stop(&self) -> Ran {
        self.event("Stop", json!({"stop_hook_active": false}))
    }
}
