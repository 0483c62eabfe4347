//! Who may let a project's code run. The judge is the system's shell.

use std::fs;

use serde_json::json;

use crate::client::{Dryfit, Project, Reply, create, run, text};

/// Its judge builds `made`, and refuses a `bad.txt`.
fn project() -> Project {
    let command = match std::env::var("ComSpec") {
        Ok(shell) => json!([shell, "/c", "echo > made& if exist bad.txt (echo %CD%\\bad.txt:2: error: no& exit 1)"]),
        Err(_) => {
            json!(["/bin/sh", "-c", "echo > made; [ ! -e bad.txt ] || { echo \"$PWD/bad.txt:2: error: no\"; exit 1; }"])
        }
    };
    let settings = format!("\u{feff}[[judge]]\r\nname = 'own'\r\nfiles = ['*.txt']\r\ncommand = {command}\r\n");
    Project::new(&[("a.txt", "0\n"), ("dryfit.toml", &settings)])
}

fn touch(dryfit: &mut Dryfit) -> Reply {
    dryfit.call("edit", json!({"edits": [text("a.txt", "0", "1")], "dry_run": true}))
}

fn has_mirror(project: &Project) -> bool {
    let caches = fs::read_dir(project.home().join("cache/workspaces")).unwrap();
    caches.flatten().any(|cache| cache.path().join("mirrors").exists())
}

fn start(project: &Project, flags: &[&str]) -> Dryfit {
    project.start_without_servers(flags)
}

#[test]
fn trust_is_given_and_taken_back_at_once_and_only_by_the_user() {
    let project = project();
    let mut dryfit = start(&project, &[]);
    touch(&mut dryfit).says("own was not run").says("dryfit trust").omits("clean");
    dryfit.call("workspace_open", json!({"trust": true})).fails();
    run(&mut project.command(), &["doctor"], "").prints("own").prints("may not run");
    assert!(!has_mirror(&project));

    run(&mut project.command(), &["trust"], "").exits(0).prints("agent").prints("echo > made");
    touch(&mut dryfit).says("clean (own, 1 file)");
    run(&mut project.command(), &["doctor"], "").prints("may run");
    touch(&mut start(&project, &["--read-only", "--trust"])).says("--read-only").omits("clean");
    run(&mut project.command(), &["trust", "--revoke"], "").exits(0).prints("no longer");
    touch(&mut dryfit).says("dryfit trust").omits("clean");
    run(&mut project.command(), &["setup", "codex", "--trust"], "").exits(1).remarks("dryfit trust");
}

#[test]
fn a_judge_s_places_are_the_workspace_s_own_and_its_products_are_not() {
    let project = project();
    let mut dryfit = start(&project, &["--trust"]);
    dryfit
        .edit([create("bad.txt", "one\ntwo\n")])
        .is("rejected")
        .says("\nbad.txt:2:1: error: no\n    two")
        .omits("mirrors");
    dryfit.edit([text("a.txt", "0", "1")]).says("applied: clean");
    assert!(!project.path("made").exists());
}

#[test]
fn changed_settings_do_not_run_until_they_are_trusted_again() {
    for flags in [&[][..], &["--trust"]] {
        let project = project();
        if flags.is_empty() {
            run(&mut project.command(), &["trust"], "").exits(0);
        }
        let mut dryfit = start(&project, flags);
        let steps = [text("dryfit.toml", "*.txt", "*.md"), create("b.txt", "")];
        dryfit.edit(steps).says("applied: partial").says("own").says("dryfit trust");
        touch(&mut dryfit).says("has changed since it was trusted").omits("clean");
        dryfit.edit([create("b.md", "")]).says("has changed since it was trusted");
        run(&mut project.command(), &["trust"], "").exits(0);
        dryfit.edit([create("c.md", "")]).says("applied: clean (own");
    }
}

#[test]
fn a_mistake_in_the_settings_is_named_with_its_line() {
    let project = project();
    let mut dryfit = start(&project, &["--trust"]);
    dryfit.edit([text("dryfit.toml", "files", "flies")]).is("rejected").says("dryfit.toml:3:1").says("flies");
    project.write("dryfit.toml", project.read("dryfit.toml").replace("files", "flies"));
    dryfit.edit([create("A.java", "class A {}\n")]).says("dryfit.toml:3").omits("clean");
    dryfit.edit([create("notes.md", "")]).says("dryfit.toml:3");
    run(&mut project.command(), &["trust"], "").exits(1).remarks("dryfit.toml:3");
    run(&mut project.command(), &["doctor"], "").exits(1).prints("dryfit.toml:3");
}

#[test]
fn a_record_of_version_1_holds_and_one_of_a_later_version_is_named() {
    let project = project();
    run(&mut project.command(), &["trust"], "").exits(0);
    let record = fs::read_dir(project.home().join("state/trust")).unwrap().next().unwrap().unwrap().path();
    let settings = project.read("dryfit.toml").replace('\u{feff}', "").replace("\r\n", "\n");
    let mut dryfit = start(&project, &[]);
    for (version, words) in [(1, "clean"), (2, "has version 2")] {
        fs::write(&record, json!({"version": version, "root": project.root, "settings": settings}).to_string())
            .unwrap();
        touch(&mut dryfit).says(words);
    }
}

#[cfg(unix)]
#[test]
fn trust_covers_the_repository_s_worktrees_and_no_folder_that_only_claims_to_be_one() {
    let project = project();
    let script = "git init -q && git add -A && git -c user.name=t -c user.email=t@example.test commit -qm start && \
        git worktree add -q ../twin && cp -r ../twin ../claimant";
    let shell = std::process::Command::new("sh");
    run(project.with_own_git_user(shell).current_dir(&project.root), &["-c", script], "").exits(0);
    run(&mut project.command(), &["trust"], "").exits(0);
    let at = |name| touch(&mut start(&project, &["--workspace-root", project.outside(name).to_str().unwrap()]));
    at("twin").says("clean (own");
    at("claimant").says("dryfit trust");
}
