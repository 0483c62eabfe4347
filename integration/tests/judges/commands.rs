//! `[[judge]]`.

use std::fs;
use std::time::Instant;

use serde_json::json;

use super::{TRUST, Trial, declared, shell};
use crate::client::{Dryfit, PATIENCE, Process, Project, create, delete, text};
use crate::transport::move_away;

const PRICE: &str = "class Price {\r\n\tstatic int gross(int net) {\r\n\t\treturn net;\r\n\t}\r\n}";
const APP: &str = "class App {\n    int total = Price.gross(3);\n}\n";

/// A judge of `a.txt` that runs this script. `$0` is a folder beside the workspace.
fn scripted(script: &str) -> Project {
    let project = Project::new(&[("a.txt", "good\n")]);
    let beside = project.outside("");
    project.write("dryfit.toml", declared("check", "*.txt", &["sh", "-c", script, beside.to_str().unwrap()]));
    project
}

/// The processes whose ids the script has written down.
fn started(project: &Project) -> Vec<Process> {
    let ids = fs::read_to_string(project.outside("ids")).unwrap_or_default();
    ids.lines().map(|id| Process(id.parse().unwrap())).collect()
}

#[test]
fn javac_judges_java_and_its_old_errors_do_not_block() {
    let judge = declared("javac", "**/*.java", &["sh", "-c", "javac -d out *.java"]);
    let project = Project::new(&[("dryfit.toml", &judge), ("Price.java", PRICE), ("App.java", APP)]);
    let mut trial = Trial::new(project, TRUST, "javac *.java");
    trial.builds([text("Price.java", "return net", "return -net")]).says("(javac, 2 files)");
    trial.breaks([text("Price.java", "int net", "int net, int tax")]).says("App.java:2").says("[in App]");
    trial.breaks([delete("Price.java")]).says("App.java:2");

    trial.project.write("Old.java", "class Old {\n    int a = absent;\n}\n");
    trial.preview([text("Old.java", "class", "\n\nclass")]).says("preview: clean");
    trial.preview([text("App.java", "(3)", "(absent)")]).says("1 new error").omits("\nOld.java");
    trial.project.write("Old.java", "class Old {\n    int a = 1\n}\n");
    trial.preview([text("App.java", "(3)", "(absent)")]).says("cannot see past").says("Old.java:2").omits("clean");
}

#[test]
fn tests_judge_an_edit_of_the_same_size_through_an_editable_install() {
    let judge = declared("tests", "src", &["python", "tests/check.py"]);
    let project = Project::new(&[
        ("dryfit.toml", &judge),
        ("pyproject.toml", "[project]\nname = 'shop'\n"),
        ("src/shop/__init__.py", "def two() -> int:\n    return 1 + 1\n"),
        ("tests/check.py", "import shop\n\nassert shop.two() == 2, 'not two'\n"),
    ]);
    shell(
        &project,
        "python3 -m venv --without-pip .venv && echo \"$PWD/src\" > \"$(echo .venv/lib/*/site-packages)/shop.pth\"",
    );
    let mut trial = Trial::new(project, TRUST, "PYTHONPATH=src python3 tests/check.py");
    let file = "src/shop/__init__.py";
    trial.builds([text(file, "1 + 1", "2 * 1")]).says("pyright, tests");
    trial
        .breaks([text(file, "1 + 1", "1 + 2")])
        .says("tests/check.py:3:1: error: AssertionError: not two")
        .omits("mirrors");
    trial.builds([text(file, "1 + 1", "2 + 0")]);
}

#[test]
fn a_later_failure_is_excused_only_if_the_edit_mends_the_one_that_hid_it() {
    let project = Project::new(&[
        ("dryfit.toml", &declared("tests", "*.py", &["python3", "check.py"])),
        ("a.py", "def one():\n    return 1\ndef two():\n    return 0\ndef three():\n    return -1\n"),
        (
            "check.py",
            "import a\nassert a.one() == 1, 'first'\nassert a.two() == 2, 'second'\nassert a.three() == 3, 'third'\n",
        ),
    ]);
    let mut dryfit = project.start(TRUST);
    dryfit.edit([text("a.py", "return 1", "return 9")]).is("rejected").says("first");
    dryfit.edit([text("a.py", "return 0", "return 2")]).is("applied").says("1 error to mend").says("third");
}

#[test]
fn what_make_builds_from_its_own_folder_s_name_stays_in_the_mirror() {
    let judge = declared("make", "*.txt", &["make"]);
    let project =
        Project::new(&[("dryfit.toml", &judge), ("a.txt", "0"), ("Makefile", "all:\n\ttouch '$(PWD)/made'\n")]);
    let mut command = project.command();
    command.args(TRUST).env("PWD", &project.root);
    Dryfit::spawn(command).edit([text("a.txt", "0", "1")]).says("applied: clean");
    assert!(!project.path("made").exists());
}

#[test]
fn what_the_server_rejects_starts_no_command() {
    let project = Project::new(&[("a.py", "n: int = 1\n")]);
    let mark = project.outside("ran");
    project.write("dryfit.toml", declared("mark", "*.py", &["touch", mark.to_str().unwrap()]));
    let mut dryfit = project.start(TRUST);
    dryfit.edit([text("a.py", "1", "absent")]).is("rejected");
    assert!(!mark.exists());
    dryfit.edit([text("a.py", "1", "2")]).says("applied: clean");
    assert!(mark.exists());
}

#[test]
fn the_baseline_is_run_only_to_excuse_and_a_preview_is_not_run_again() {
    let project = scripted("cat a.txt >> \"$0/seen\"; ! grep bad a.txt");
    let mut dryfit = project.start(TRUST);
    let preview = dryfit.call("edit", json!({"edits": [text("a.txt", "good", "fine")], "dry_run": true}));
    dryfit.call("edit", json!({"draft": preview.draft()})).says("applied: clean (check, 1 file)");
    dryfit.edit([text("a.txt", "fine", "bad")]).is("rejected").says("passed before the edit").says("\n    bad");
    assert_eq!(fs::read_to_string(project.outside("seen")).unwrap(), "fine\nbad\n");
}

#[test]
fn a_judge_that_is_missing_dies_floods_or_always_fails_is_never_a_pass() {
    let edit = || [text("a.txt", "good", "bad")];
    for (script, status, words) in [
        ("echo sorry; exit 3", "applied", "fails with and without the edit, and names no place (sorry"),
        ("grep -q bad a.txt && kill -SEGV $$; true", "rejected", "SIGSEGV"),
        ("kill -KILL $$", "unverified", "was killed"),
        ("yes", "unverified", "printed more than 32 MiB"),
    ] {
        scripted(script).start(TRUST).edit(edit()).is(status).says(words).omits("clean");
    }
    let project = Project::new(&[("a.txt", "good\n"), ("dryfit.toml", &declared("check", "*", &["absent-program"]))]);
    project.start(TRUST).edit(edit()).says("absent-program was not found").omits("clean");
}

#[test]
fn all_that_a_judge_started_ends_with_it_and_it_gets_no_input() {
    let project = scripted("sleep 999 & echo $! >> \"$0/ids\"; setsid sleep 999 & echo $! >> \"$0/ids\"; cat");
    let mut dryfit = project.start(TRUST);
    dryfit.edit([text("a.txt", "good", "fine")]).says("applied: clean");
    assert_eq!(started(&project).len(), 2);
    started(&project).into_iter().for_each(Process::wait_for_the_end);
}

#[test]
fn a_judge_that_outlasts_the_call_is_ended_and_its_draft_goes_on_from_what_it_built() {
    let project = scripted("[ -e half ] && exit; touch half; setsid sleep 999 & echo $! >> \"$0/ids\"; wait");
    let mut dryfit = project.start(&["--trust", "--time-limit", "5"]);
    let late = dryfit.edit([text("a.txt", "good", "fine")]);
    late.is("unverified").says("check was stopped at the time limit");
    assert_eq!(started(&project).len(), 1);
    started(&project).into_iter().for_each(Process::wait_for_the_end);
    dryfit.call("edit", json!({"draft": late.draft()})).says("applied: clean");
}

#[test]
fn a_run_sends_progress_and_ends_when_it_is_cancelled() {
    let project = scripted("echo $$ >> \"$0/ids\"; exec sleep 999");
    let mut dryfit = project.start(TRUST);
    let arguments = json!({"edits": [text("a.txt", "good", "fine")]});
    let id = dryfit.begin("tools/call", json!({"name": "edit", "arguments": arguments, "_meta": {"progressToken": 1}}));
    while !dryfit.next_message()["params"]["message"].as_str().unwrap().contains("running check") {}
    let since = Instant::now();
    while started(&project).is_empty() {
        assert!(since.elapsed() < PATIENCE);
    }
    dryfit.notify("notifications/cancelled", json!({"requestId": id}));
    started(&project).into_iter().for_each(Process::wait_for_the_end);
    assert_eq!(project.read("a.txt"), "good\n");
}

#[test]
fn a_full_disk_holds_the_edit_and_the_next_call_mends_the_mirror() {
    let project = scripted("cmp big small/big && grep -q fine a.txt");
    ["big", "small/big"].iter().for_each(|name| project.write(name, vec![b'x'; 2 << 20]));
    let edit = json!({"edits": [text("a.txt", "good", "fine")]}).to_string();
    let script = "mkdir -p \"$DRYFIT_HOME/cache\" && mount -t tmpfs -o size=3m,mode=700 small \"$DRYFIT_HOME/cache\" && \
        { \"$0\" --trust call edit \"$1\"; mount -o remount,size=30m \"$DRYFIT_HOME/cache\" && \"$0\" --trust call edit \"$1\"; }";
    let mut command = std::process::Command::new("unshare");
    command.args(["--map-root-user", "--mount", "sh", "-c", script]).arg(crate::client::binary()).arg(edit);
    let ended = command.env("DRYFIT_HOME", project.home()).current_dir(&project.root).output().unwrap();
    let printed = String::from_utf8_lossy(&ended.stdout);
    assert!(
        printed.starts_with("unverified") && printed.contains("has room") && printed.contains("applied: clean"),
        "{ended:?}"
    );
}

#[test]
fn a_judge_runs_behind_the_transport_of_its_files_server() {
    let project = Project::new(&[
        ("a.py", "N = 1\n"),
        ("check.py", "import a, lib.b\nassert a.N == lib.b.N\n"),
        ("real/b.py", "N = 1\n"),
    ]);
    project.write("dryfit.toml", declared("tests", "**/*.py", &["python3", "check.py"]));
    std::os::unix::fs::symlink("real", project.path("lib")).unwrap();
    let (_guest, _) = move_away(&project, "pyright", &[""]);
    let mut dryfit = project.start(TRUST);
    dryfit.edit([text("real/b.py", "1", "2")]).is("rejected").says("check.py:2").omits("elsewhere");
    dryfit.edit([text("real/b.py", "1", "2"), text("a.py", "1", "2"), create("c.py", "")]).says("applied: clean");
}

#[test]
fn what_make_built_before_passes_no_broken_rule() {
    let project = Project::new(&[
        ("dryfit.toml", &declared("make", "*", &["make"])),
        ("Makefile", "out/all: a.txt b.txt\n\tcat $^ > $@\n\tgrep -q b $@\n"),
        ("a.txt", "a\n"),
        ("b.txt", "b\n"),
    ]);
    shell(&project, "mkdir out");
    let mut trial = Trial::new(project, TRUST, "make");
    trial.builds([text("a.txt", "a", "c")]);
    trial.builds([create("c.txt", "")]);
    trial.breaks([text("Makefile", " b.txt", "")]);
}

#[test]
fn an_old_failure_excuses_neither_one_in_the_same_helper_nor_a_run_that_ends_sooner() {
    let tests = "import unittest\nimport a\nclass T(unittest.TestCase):\n    def same(self, x):\n        self.assertTrue(x == 1, 'no')\n    \
        def test_one(self):\n        self.same(a.ONE)\n    def test_two(self):\n        self.same(2)\n";
    let project = Project::new(&[
        ("dryfit.toml", &declared("tests", "*.py", &["python3", "-m", "unittest"])),
        ("a.py", "import os\nONE = 1\n"),
        ("test_a.py", tests),
    ]);
    let mut dryfit = project.start(TRUST);
    dryfit.edit([text("a.py", "= 1", "= 3")]).is("rejected").says("test_one");
    dryfit.edit([text("a.py", "= 1", "= 1 if os.sep == '' else os._exit(3)")]).is("rejected").says("in a new way");
}
