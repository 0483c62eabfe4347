//! Edits that an agent makes with its own tools, before the real servers and a real git.

mod history;
mod languages;
mod sandbox;
mod since;

use std::process::Command;

use crate::client::{Agent, Project, Ran};
use crate::shops;

const SIGNATURE: [&str; 2] = ["gross(net: int)", "gross(net: int, tax: int)"];
const BREAK: &str = "sed -i 's/gross(net: int)/gross(net: int, tax: int)/' shop/price.py";

/// Whether it succeeded.
fn sh(project: &Project, script: &str) -> bool {
    let mut command = project.with_own_git_user(Command::new("sh"));
    for role in ["AUTHOR", "COMMITTER"] {
        command.env(format!("GIT_{role}_NAME"), "tests").env(format!("GIT_{role}_EMAIL"), "tests@example.test");
    }
    command.args(["-ec", script]).current_dir(&project.root).output().unwrap().status.success()
}

/// The Python shop with an old error, in a repository.
fn committed_shop() -> Project {
    let project = shops::python();
    project.write("old.py", "value: int = 'old'\nother = 1\n");
    assert!(sh(&project, "git init -b main; git add .; git commit -m first"));
    project
}

#[track_caller]
fn shell(agent: &Agent<'_>, script: &str) -> Ran {
    assert!(sh(agent.project, script), "{script}");
    agent.after(script)
}
