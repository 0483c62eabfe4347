//! What only Windows does.

use std::fs::File;
use std::os::windows::fs::{MetadataExt, OpenOptionsExt};

use serde_json::json;

use crate::client::{Dryfit, Project, create, delete, relocate, text};
use crate::scripted::{eventually, program};

/// Lets others read and write, but not replace the file.
fn hold(project: &Project, name: &str) -> File {
    File::options().read(true).share_mode(0b11).open(project.path(name)).unwrap()
}

#[test]
fn a_file_that_stays_open_elsewhere_fails_the_batch_and_leaves_all_as_it_was() {
    let project = Project::new(&[("a.txt", "one\r\n"), ("b.txt", "one\r\n")]);
    let before = project.snapshot();
    let _held = hold(&project, "b.txt");
    let edits = ["a.txt", "b.txt"].map(|name| text(name, "one", "two"));
    project.start_without_servers(&[]).edit(edits).fails().says("b.txt").says("have the file open");
    assert_eq!(project.snapshot(), before);
}

#[test]
fn a_file_that_is_open_for_a_moment_is_written_afterwards() {
    let project = Project::new(&[("a.txt", "one\r\n"), ("b.txt", "one\r\n")]);
    let mut dryfit = project.start_without_servers(&[]);
    let held = hold(&project, "b.txt");
    dryfit.begin_call("edit", json!({"edits": [text("a.txt", "one", "two"), text("b.txt", "one", "two")]}));
    eventually(|| std::fs::read(project.path("a.txt")).is_ok_and(|bytes| bytes == b"two\r\n"));
    drop(held);
    crate::client::Reply::of(&dryfit.next_response()).is("applied");
    assert_eq!(project.read("b.txt"), "two\r\n");
}

#[test]
fn a_file_stays_hidden_through_a_write_a_move_and_an_undo() {
    const HIDDEN: u32 = 2;
    let project = Project::new(&[]);
    File::options().write(true).create_new(true).attributes(HIDDEN).open(project.path("a.txt")).unwrap();
    let is_hidden = |name| project.path(name).metadata().unwrap().file_attributes() & HIDDEN != 0;
    let mut dryfit = project.start_without_servers(&[]);
    dryfit.edit([delete("a.txt"), create("a.txt", "one")]).is("applied");
    dryfit.edit([relocate("a.txt", "b.txt")]).is("applied");
    assert!(is_hidden("b.txt"));
    dryfit.call("undo", json!({})).is("applied");
    assert!(is_hidden("a.txt"));
}

#[test]
fn steps_that_spell_a_file_in_different_cases_edit_one_file() {
    let project = Project::new(&[("Old.txt", "one")]);
    let steps = [
        text("old.txt", "one", "two"),
        text("OLD.TXT", "two", "three"),
        create("New.txt", "one"),
        text("NEW.txt", "one", "two"),
    ];
    project.start_without_servers(&[]).edit(steps).is("applied");
    let names: Vec<_> = project.snapshot().into_keys().skip(1).collect();
    assert_eq!(names, [project.path("New.txt"), project.path("Old.txt")]);
    assert_eq!([project.read("Old.txt"), project.read("New.txt")], ["three", "two"]);
}

#[test]
fn a_server_that_is_a_cmd_file_starts_without_pathext() {
    let project = Project::new(&[("a.py", "value = 0\n")]);
    let bin = project.outside("npm");
    project.write(bin.join("scripted"), "#!/bin/sh\n");
    project.write(bin.join("scripted.cmd"), format!("@\"{}\" \"{}\" %*\r\n", program().display(), bin.display()));
    let profile =
        "version = 1\ncommands = ['scripted']\nargs = ['pull']\nextensions.py = 'python'\ndiagnostics.method = 'pull'";
    project.write(project.home().join("lsp-profiles/scripted.toml"), profile);
    let mut command = project.command();
    command.env("PATH", bin).env_remove("PATHEXT");
    Dryfit::spawn(command).edit([text("a.py", "0", "0  # BAD")]).is("rejected").says("that is bad");
}
