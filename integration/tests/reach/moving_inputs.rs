//! What was learnt holds only while its inputs stay as they were.

use serde_json::json;

use super::{GROSS, go, taxed};
use crate::client::{Project, text};

const TARIFF: &str = ".venv/lib/python3.12/site-packages/tariff/__init__.py";

#[test]
fn a_draft_is_judged_anew_after_an_install_and_after_an_uninstall() {
    let project = Project::new(&[
        (".venv/pyvenv.cfg", ""),
        (".venv/lib/python3.12/site-packages/other.py", ""),
        ("a.py", "x = 1\n"),
    ]);
    let mut dryfit = project.start(&[]);
    let rejected = dryfit.edit([text("a.py", "x = 1", "import tariff\n\nx = tariff.gross(1)")]);
    project.write(TARIFF, GROSS);
    let preview = dryfit.call("edit", json!({"draft": rejected.is("rejected").draft(), "dry_run": true}));
    std::fs::remove_dir_all(project.path(TARIFF).parent().unwrap()).unwrap();
    dryfit.call("edit", json!({"draft": preview.says("clean").draft()})).is("rejected");
}

#[test]
fn a_caller_that_appears_after_a_preview_counts() {
    let project = Project::new(&[("a.py", GROSS)]);
    let mut dryfit = project.start(&[]);
    let preview = dryfit.call("edit", json!({"edits": [taxed("a.py")], "dry_run": true}));
    project.write("late.py", "import a\n\na.gross(1)\n");
    dryfit.call("edit", json!({"draft": preview.says("clean").draft()})).is("rejected").says("late.py:3");
}

#[test]
fn a_rename_goes_on_from_a_draft() {
    let project = Project::new(&[("a.py", GROSS), ("b.py", "x = 1\n")]);
    let mut dryfit = project.start(&[]);
    let rejected = dryfit.edit([text("b.py", "x = 1", "from a import gross, total\n\nx = gross(1)")]);
    let mended =
        json!({"draft": rejected.is("rejected").draft(), "edits": [text("b.py", ", total", "")], "dry_run": true});
    let preview = dryfit.call("edit", mended);
    let rename = json!({"draft": preview.draft(), "file": "b.py", "needle": "gross(1)", "new_name": "total"});
    dryfit.call("rename", rename).is("applied").says("clean");
    assert_eq!(project.read("b.py"), "from a import total\n\nx = total(1)\n");
}

#[test]
fn a_write_that_keeps_size_and_time_is_seen() {
    let project = go(&[
        ("lib/a.go", "package lib\n\nfunc X() {}\n"),
        ("main.go", "package main\n\nimport _ \"example.test/m/lib\"\n\nfunc main() {}\n"),
    ]);
    let backdate = || {
        let file = std::fs::File::options().write(true).open(project.path("lib/a.go")).unwrap();
        file.set_modified(std::time::UNIX_EPOCH + std::time::Duration::from_secs(1_600_000_000)).unwrap();
    };
    backdate();
    let mut dryfit = project.start(&[]);
    dryfit.call("diagnostics", json!({"file": "main.go"})).says("clean");
    project.write("lib/a.go", "package lib\n\nfunc Y() {}\n");
    backdate();
    dryfit.edit([text("main.go", "_ ", ""), text("main.go", "{}", "{ lib.X() }")]).is("rejected").says("main.go:5");
}
