//! Taking edits back.

use serde_json::json;

use crate::client::{Project, create, delete, relocate, text};

#[test]
fn undo_goes_back_edit_by_edit_and_across_a_restart() {
    let project = Project::new(&[("a.py", "\u{feff}x = 1\r\n"), ("b.py", "y = 1")]);
    let start = project.snapshot();
    let mut first = project.start_without_servers(&[]);
    first
        .edit([text("a.py", "1", "2"), create("new/c.py", "z = 1\n"), json!({"op": "delete_file", "file": "b.py"})])
        .is("applied");
    let middle = project.snapshot();
    first.edit([json!({"op": "move_file", "file": "a.py", "target": "d.py"})]).is("applied");
    let preview = first.call("undo", json!({"dry_run": true}));
    first.call("edit", json!({"draft": preview.is("preview").draft()})).is("applied").says("move_file a.py to d.py");
    assert_eq!(project.snapshot(), middle);

    let mut second = project.start_without_servers(&[]);
    second.call("undo", json!({})).fails().says("still runs");
    first.kill();
    second.call("undo", json!({})).is("applied").says("replace_text a.py");
    assert_eq!(project.snapshot(), start);
    second.call("undo", json!({})).fails().says("nothing to undo");
}

#[test]
fn undo_spares_later_work() {
    let project = Project::new(&[("a.txt", "1"), ("b.txt", "1")]);
    let mut dryfit = project.start_without_servers(&[]);
    dryfit.edit([text("a.txt", "1", "2"), text("b.txt", "1", "2")]).is("applied");
    project.write("b.txt", "mine");
    dryfit.call("undo", json!({})).fails().says("b.txt has changed since").says("1.entry");
    assert_eq!([project.read("a.txt"), project.read("b.txt")], ["2", "mine"]);
}

#[test]
fn undo_may_bring_an_error_back() {
    let project = Project::new(&[("a.py", "x = (\n")]);
    let mut dryfit = project.start_without_servers(&[]);
    dryfit.edit([text("a.py", "(", "1")]).is("applied");
    dryfit.call("undo", json!({"check": "full"})).is("rejected");
    dryfit.call("undo", json!({})).is("applied").says("a.py:1:");
}

#[test]
fn the_undo_of_an_earlier_run_s_edit_is_checked_like_any_edit() {
    let project = Project::new(&[("a.py", "")]);
    project.start_without_servers(&[]).edit([create("helper.py", "x = 1\n")]).is("applied");
    project.write("a.py", "from helper import x\n");
    let mut later = project.start_without_servers(&[]);
    later.call("undo", json!({})).is("rejected").says("a.py:1:");
    assert!(project.path("helper.py").exists());
    later.call("undo", json!({"check": "warn"})).is("applied");
}

#[test]
fn the_only_copy_of_large_files_outlasts_the_next_edit() {
    let names = ["a.csv", "b.csv", "c.csv"];
    let project = Project::new(&[("small.csv", "1")]);
    names.iter().for_each(|name| project.write(name, name.repeat(5 << 20)));
    let before = project.snapshot();
    let mut dryfit = project.start_without_servers(&[]);
    dryfit.edit(names.map(delete).into_iter().chain([relocate("small.csv", "a.csv")])).is("applied");
    dryfit.edit([create("n.txt", "x")]).is("applied");
    for _ in 0..2 {
        dryfit.call("undo", json!({})).is("applied");
    }
    assert!(project.snapshot() == before);
}
