//! Whole changes in one call.

mod batches;
mod captures;
pub mod draws;
mod moves;
mod packages;
mod seeded;
mod signatures;
mod units;

use serde_json::{Value, json};

use crate::client::marked::{self, Files};
use crate::client::{Project, Reply};

const FLAGS: &[&str] = &["--time-limit", "150"];

fn signature(file: &str, target: &str, content: &str, arguments: &[&str]) -> Value {
    json!({"op": "change_signature", "file": file, "target": target, "content": content, "arguments": arguments})
}

fn moving(file: &str, target: &str, to: &str) -> Value {
    json!({"op": "move_symbol", "file": file, "target": target, "to": to})
}

/// Each unit is in the compile database, and searches `inc` and then `lib` for headers.
fn modules_with(files: Files<'_>) -> Project {
    let project = Project::new(files);
    let arguments = |name| json!(["clang++-22", "-std=c++20", "-Iinc", "-Ilib", "-c", name]);
    let units = files.iter().map(|(name, _)| name).filter(|name| !name.ends_with(".h"));
    let entries = units.map(|name| json!({"directory": project.root, "file": name, "arguments": arguments(name)}));
    project.write("build/compile_commands.json", Value::from_iter(entries).to_string());
    project
}

#[track_caller]
fn changes(make: fn(Files<'_>) -> Project, files: Files<'_>, steps: &[Value]) -> Reply {
    let project = marked::before(make, files);
    marked::ensure_changes(&mut project.start(FLAGS), &project, files, steps)
}

#[track_caller]
fn writes_nothing(make: fn(Files<'_>) -> Project, files: Files<'_>, step: Value) -> Reply {
    let project = make(files);
    let before = project.snapshot();
    let reply = project.start(FLAGS).edit([step]);
    reply.fails();
    assert_eq!(project.snapshot(), before);
    reply
}
