//! Servers start at first need, stay small, and end when they should.

use std::path::PathBuf;

use serde_json::json;

use crate::client::{Project, text};
use crate::scripted::{Scripted, eventually};

#[test]
fn a_server_starts_at_first_need_and_a_warm_edit_costs_it_one_check() {
    for (method, expected) in
        [("pull", ["open 1", "pull", "open 1", "pull"].as_slice()), ("push", &["open 1", "open 1"])]
    {
        let mut scripted = Scripted::start(&[method], "", &[]);
        scripted.dryfit.call("list_symbols", json!({"file": "a.py"})).succeeds();
        assert_eq!(scripted.log(), [""; 0]);
        scripted.write("first").is("applied");
        let before = scripted.log().len();
        scripted.write("BAD").is("rejected");
        scripted.write("second").is("applied");
        assert_eq!(scripted.log()[before..], *expected);
    }
}

#[test]
fn an_idle_server_stops_and_the_next_edit_starts_another() {
    let mut scripted = Scripted::start(&["pull"], "limits.idle_seconds = 0.5", &[]);
    scripted.write("fine").is("applied");
    eventually(|| !scripted.is_alive());
    // The end is entered only after the process is gone.
    eventually(|| scripted.dryfit.call("workspace_status", json!({})).text.contains("idle"));
    scripted.write("BAD").is("rejected");
}

fn most_open(scripted: &Scripted) -> usize {
    scripted.log().iter().filter_map(|line| line.strip_prefix("open ")?.parse().ok()).max().unwrap()
}

#[test]
fn open_documents_are_bounded_but_every_overlay_stays() {
    for method in ["pull", "push"] {
        let mut scripted = Scripted::start(&[method], "limits.open_documents = 3", &[]);
        let names: Vec<String> = (0..12).map(|number| format!("file{number}.py")).collect();
        for name in &names {
            scripted.project.write(name, "value = 0\n");
            scripted.dryfit.call("diagnostics", json!({"file": name})).succeeds();
        }
        assert!(most_open(&scripted) <= 4, "{:?}", scripted.log());
        scripted.dryfit.edit(names.iter().map(|name| text(name, "0", "0  # BAD"))).is("rejected").says("12 new errors");
        assert!(most_open(&scripted) >= 12);
    }
}

#[test]
fn an_open_document_follows_the_disk() {
    for method in ["pull", "push"] {
        let mut scripted = Scripted::start(&[method], "", &[]);
        for (content, is_bad) in [("a = 1  # 123", false), ("a = 1  # BAD", true), ("a = 1  # 456", false)] {
            scripted.project.write("a.py", content);
            let reply = scripted.dryfit.call("diagnostics", json!({"file": "a.py"}));
            assert_eq!(reply.text.contains("that is bad"), is_bad, "{}", reply.text);
        }
    }
}

/// The server ignores the end of its input, and has a child of its own.
fn check_nothing_survives(end: impl FnOnce(&mut Scripted)) {
    let mut scripted = Scripted::start(&["pull", "stubborn"], "", &[]);
    scripted.write("fine").is("applied");
    let scratch = scripted.log().iter().find_map(|line| line.strip_prefix("scratch ").map(PathBuf::from)).unwrap();
    assert!(scripted.is_alive() && scratch.exists());
    end(&mut scripted);
    eventually(|| !scripted.is_alive());
    if cfg!(unix) {
        eventually(|| !scratch.exists());
    }
}

#[test]
fn no_process_outlives_the_end_of_input() {
    check_nothing_survives(|scripted| assert!(scripted.dryfit.close().success()));
}

#[test]
fn no_process_outlives_a_kill() {
    check_nothing_survives(|scripted| scripted.dryfit.kill());
}

#[cfg(unix)]
#[test]
fn no_process_outlives_a_signal() {
    for signal in ["INT", "TERM", "HUP"] {
        check_nothing_survives(|scripted| {
            let kill = format!("kill -s {signal} {}", scripted.dryfit.pid());
            assert!(std::process::Command::new("sh").args(["-c", &kill]).status().unwrap().success());
        });
    }
}

#[test]
fn a_crashed_server_s_children_go_with_it() {
    let mut scripted = Scripted::start(&["pull", "stubborn"], "", &[]);
    scripted.write("DIE").is("unverified").says("stack overflow");
    eventually(|| !scripted.is_alive());
}

fn edit_with_profile(profile: &str) -> crate::client::Reply {
    let project = Project::new(&[("a.py", "value = 0\n")]);
    project.write(project.home().join("lsp-profiles/pyright.toml"), profile);
    project.start_without_servers(&[]).edit([text("a.py", "0", "1")])
}

#[test]
fn a_missing_server_or_a_broken_profile_is_named_with_the_remedy() {
    edit_with_profile("").is("applied").says("syntax only").says("npm install");
    edit_with_profile("comands = []").is("applied").says("syntax only").says("pyright.toml").says("`comands`");
}

#[test]
fn a_transport_that_leads_nowhere_is_named_with_the_remedy() {
    let profile = "transport = { kind = 'command', prefix = ['no-such-door'] }";
    edit_with_profile(profile).says("no-such-door").says("transport.prefix").omits("clean");
}

#[cfg(unix)]
#[test]
fn a_missing_wsl_is_named_with_the_remedy() {
    let project = Project::new(&[("a.py", "value = 0\n")]);
    let mut dryfit = project.start_without_servers(&["--wsl-distro", "Ubuntu"]);
    dryfit.edit([text("a.py", "0", "1")]).says("wsl.exe was not found").says("wsl --install").omits("clean");
}

#[cfg(unix)]
#[test]
fn a_server_inside_the_workspace_is_never_run() {
    use std::os::unix::fs::PermissionsExt;

    let project = Project::new(&[("a.py", "value = 0\n"), ("bin/pyright-langserver", "#!/bin/sh\n: > ran\n")]);
    std::fs::set_permissions(project.path("bin/pyright-langserver"), PermissionsExt::from_mode(0o755)).unwrap();
    let mut command = project.command();
    command.env("PATH", format!("bin:{}", project.path("bin").display()));
    crate::client::Dryfit::spawn(command).edit([text("a.py", "0", "1")]).is("applied").says("syntax only");
    assert!(!project.path("ran").exists());
}

#[test]
fn a_server_that_would_go_on_refusing_is_replaced() {
    let mut scripted = Scripted::start(&["pull", "stuck"], "lasting_refusal = 'for good'", &[]);
    scripted.dryfit.call("document_symbols", json!({"file": "a.py"})).omits("stuck");
    assert_eq!(scripted.count("start"), 2);
}
