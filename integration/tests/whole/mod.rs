//! Whole changes in one call.

mod draws;
mod moves;
mod packages;
mod seeded;
mod signatures;

use serde_json::Value;

use crate::client::marked::{self, Files};
use crate::client::{Project, Reply};

const FLAGS: &[&str] = &["--time-limit", "150"];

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
