//! The project's own judges, each the real program.

mod cmake;
mod commands;
mod gcc;
mod go;
mod python;
mod rust;
mod script;

use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::{Value, json};

use crate::client::{Dryfit, Project, Reply};

const TRUST: &[&str] = &["--trust", "--time-limit", "300"];
const NO_TRUST: &[&str] = &["--time-limit", "300"];

/// A project with a warm dryfit, and the command by which its own toolchain judges a copy of it.
struct Trial {
    dryfit: Dryfit,
    project: Project,
    judge: String,
}

impl Trial {
    fn new(project: Project, flags: &[&str], judge: &str) -> Self {
        Self { dryfit: project.start(flags), project, judge: judge.to_owned() }
    }

    /// Holds the verdict against the toolchain, and sees that nothing but the edit is written. That is taken back.
    #[track_caller]
    fn tried(&mut self, steps: Vec<Value>, passes: bool) -> Reply {
        let before = self.project.snapshot();
        let reply = self.dryfit.edit(steps.clone());
        if reply.status() != "applied" {
            self.dryfit.call("edit", json!({"edits": steps, "check": "off"})).is("applied");
        }
        let script = format!("rm -rf ../twin && cp -a . ../twin && cd ../twin && {}", self.judge);
        let ended = Command::new("sh").args(["-c", &script]).current_dir(&self.project.root).output().unwrap();
        assert_eq!(ended.status.success(), passes, "the toolchain disagrees with the test: {ended:?}\n{}", reply.text);
        self.dryfit.call("undo", json!({"check": "off"})).is("applied");
        let after = self.project.snapshot();
        assert!(after == before, "{:?}", Vec::from_iter(after.keys().filter(|it| before.get(*it) != after.get(*it))));
        reply
    }

    #[track_caller]
    fn breaks(&mut self, steps: impl IntoIterator<Item = Value>) -> Reply {
        let reply = self.tried(Vec::from_iter(steps), false);
        reply.is("rejected");
        reply
    }

    #[track_caller]
    fn builds(&mut self, steps: impl IntoIterator<Item = Value>) -> Reply {
        let reply = self.tried(Vec::from_iter(steps), true);
        reply.says("applied: clean");
        reply
    }

    /// For an edit that is not written.
    fn preview(&mut self, steps: impl IntoIterator<Item = Value>) -> Reply {
        self.dryfit.call("edit", json!({"edits": Vec::from_iter(steps), "dry_run": true}))
    }
}

#[track_caller]
fn shell(project: &Project, command: &str) {
    let ended = Command::new("sh").args(["-c", command]).current_dir(&project.root).output().unwrap();
    assert!(ended.status.success(), "{ended:?}");
}

/// What `integration/install` has put in place.
fn installed(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(".tools").join(name)
}

fn declared(name: &str, files: &str, command: &[&str]) -> String {
    format!("[[judge]]\nname = '{name}'\nfiles = ['{files}']\ncommand = {}\n", json!(command))
}
