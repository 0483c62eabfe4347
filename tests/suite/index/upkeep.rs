use std::fs;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use super::{each, start};
use crate::client::{Dryfit, Project, Reply, body};

fn definitions(dryfit: &mut Dryfit, name: &str) -> String {
    each(&dryfit.data("find_indexed_definition", json!({"name": name}))["definitions"], "/path")
}

fn build(dryfit: &mut Dryfit) -> Value {
    dryfit.data("index_workspace", json!({}))
}

fn index_path(dryfit: &mut Dryfit) -> PathBuf {
    build(dryfit)["indexPath"].as_str().unwrap().into()
}

#[test]
fn only_changed_files_are_parsed_even_after_a_restart() {
    let (project, mut dryfit) = start(&[("a.py", "def one(): one()\n"), ("b.py", "two = 2\n")]);
    let before = project.snapshot();
    let first = build(&mut dryfit);
    assert_eq!(["indexedFiles", "parsedFiles", "symbols", "references"].map(|field| &first[field]), [2, 2, 2, 3]);
    assert_eq!(project.snapshot(), before);
    dryfit.close();
    project.write("b.py", "dos = 2\n");
    assert_eq!(build(&mut project.start_without_servers(&[]))["parsedFiles"], 1);
}

#[test]
fn stale_files_are_named_and_a_search_refreshes_unless_told_not_to() {
    let (project, mut first) = start(&[("a.py", "one = 1\n"), ("b.py", "two = 2\n"), ("touched.py", "")]);
    build(&mut first);
    first.close();
    project.write("a.py", "uno = 1\n");
    project.write("c.py", "");
    project.write("touched.py", "");
    fs::remove_file(project.path("b.py")).unwrap();

    let mut dryfit = project.start_without_servers(&[]);
    let status = dryfit.data("get_index_status", json!({"includeStaleReasons": true}));
    let reasons = ["/path", "/reason"].map(|field| each(&status["staleReasons"], field));
    assert_eq!(reasons, ["a.py b.py c.py", "changed missing new"]);
    let old = dryfit.data("search_symbols", json!({"query": "one", "refreshIfStale": false}));
    assert_eq!(json!([old["total"], old["isStale"], old["staleFiles"], old["refreshed"]]), json!([1, true, 3, false]));
    let new = dryfit.data("search_symbols", json!({"query": "uno", "refreshIfStale": true}));
    assert_eq!(json!([new["total"], new["isStale"], new["staleFiles"], new["refreshed"]]), json!([1, false, 0, true]));
}

#[test]
fn the_watcher_picks_up_a_created_a_changed_a_renamed_and_a_deleted_file() {
    // Wine loses events after a watch is renewed only while it has another, so that must not be left to chance.
    let (_elsewhere, mut other) = start(&[]);
    build(&mut other);
    let (project, mut dryfit) = start(&[("lib/a.py", "one = 1\n")]);
    build(&mut dryfit);
    // The status only compares, so nothing but the watcher can bring it to no stale file.
    let mut settles_at = |name: &str, expected: &str| {
        let began = Instant::now();
        while dryfit.data("get_index_status", json!({}))["staleFiles"] != 0 {
            assert!(began.elapsed() < Duration::from_secs(180), "the watcher never refreshed the index");
            std::thread::sleep(Duration::from_millis(50));
        }
        let found = dryfit.data("find_indexed_definition", json!({"name": name, "refreshIfStale": false}));
        assert_eq!(each(&found["definitions"], "/path"), expected);
    };
    project.write("lib/new/b.py", "two = 2\n");
    settles_at("two", "lib/new/b.py");
    project.write("lib/new/b.py", "dos = 2\n");
    settles_at("dos", "lib/new/b.py");
    fs::rename(project.path("lib/new/b.py"), project.path("c.py")).unwrap();
    settles_at("dos", "c.py");
    fs::remove_file(project.path("c.py")).unwrap();
    settles_at("dos", "");
    project.write(".gitignore", "lib\n");
    settles_at("one", "");
}

#[test]
fn the_next_search_sees_an_edit_by_dryfit_or_by_anyone() {
    let (project, mut dryfit) = start(&[("a.py", "def outer():\n    pass\n")]);
    assert_eq!(definitions(&mut dryfit, "inner"), "");
    dryfit.edit([body("a.py", "outer", "def inner(): ...")]).is("applied");
    assert_eq!(definitions(&mut dryfit, "inner"), "a.py");
    project.write("b.py", "inner = 1\n");
    assert_eq!(definitions(&mut dryfit, "inner"), "a.py b.py");
}

#[test]
fn two_processes_share_one_index() {
    let project = Project::new(&[]);
    (0..200).for_each(|number| project.write(format!("f{number}.py"), format!("def f{number}(): ...\n")));
    let mut both = [(); 2].map(|()| project.start_without_servers(&[]));
    for dryfit in &mut both {
        dryfit.begin_call("index_workspace", json!({"output": "json"}));
    }
    let built = both.each_mut().map(|dryfit| Reply::of(&dryfit.next_response()).json());
    assert_eq!(built.each_ref().map(|status| &status["indexedFiles"]), [200, 200]);
    assert_eq!(built.iter().map(|status| status["parsedFiles"].as_u64().unwrap()).sum::<u64>(), 200);

    let [first, second] = &mut both;
    first.call("search_symbols", json!({"query": "199"})).says("f199.py");
    project.write("f0.py", "def fresh(): ...\n");
    assert_eq!(second.data("clear_index", json!({}))["deleted"], true);
    second.call("search_symbols", json!({"query": "fres"})).says("f0.py");
    first.call("search_symbols", json!({"query": "fres"})).says("f0.py");
}

#[test]
fn a_cleared_index_is_gone_until_it_is_needed() {
    let (_project, mut dryfit) = start(&[("a.py", "one = 1\n")]);
    let path = index_path(&mut dryfit);
    dryfit.call("clear_index", json!({})).says("deleted");
    let status = dryfit.data("get_index_status", json!({}));
    assert_eq!((path.exists(), &status["indexedFiles"], &status["staleFiles"]), (false, &json!(0), &json!(1)));
    assert_eq!(dryfit.data("clear_index", json!({}))["deleted"], false);
    assert_eq!(definitions(&mut dryfit, "one"), "a.py");
}

#[test]
fn a_damaged_index_or_one_of_another_version_is_rebuilt() {
    let (_project, mut dryfit) = start(&[("a.py", "one = 1\n")]);
    let path = index_path(&mut dryfit);
    let sound = fs::read(&path).unwrap();
    for damaged in [&b"not a database".repeat(999)[..], &sound[..sound.len() / 3], &[]] {
        fs::write(&path, damaged).unwrap();
        assert_eq!(definitions(&mut dryfit, "one"), "a.py");
    }
    for other_version in ["PRAGMA user_version = 999", "UPDATE state SET program = '0.0.0'"] {
        rusqlite::Connection::open(&path).unwrap().execute_batch(other_version).unwrap();
        assert_eq!(build(&mut dryfit)["parsedFiles"], 1);
    }
    dryfit.call("workspace_status", json!({})).says("is damaged").says("is of another version");
}

#[test]
fn files_that_cannot_be_read_are_skipped_and_counted() {
    let (project, mut dryfit) =
        start(&[("a.py", "one = 1\n"), ("blob.py", "\0\u{1}"), ("lock.json", &" ".repeat(300_000))]);
    project.write("latin.py", b"# caf\xE9\none = 1\n");
    fs::File::create(project.path("huge.py")).unwrap().set_len(33 << 20).unwrap();
    let status = build(&mut dryfit);
    assert_eq!(["indexedFiles", "skippedFiles", "staleFiles"].map(|field| &status[field]), [2, 3, 0]);
    dryfit.call("get_index_status", json!({})).says("blob.py: it is a binary file").says("limit of 32 MiB");
    project.write("blob.py", "one = 1\n");
    assert_eq!(definitions(&mut dryfit, "one").split(' ').count(), 3);
}

#[cfg(unix)]
#[test]
fn links_and_pipes_neither_hang_nor_lead_outside() {
    let (project, mut dryfit) = start(&[("lib/a.py", "one = 1\n"), ("../secret/b.py", "one = 2\n")]);
    for (link, target) in [("lib/up", ".."), ("loop.py", "loop.py"), ("out", "../secret"), ("out.py", "../secret/b.py")]
    {
        std::os::unix::fs::symlink(target, project.path(link)).unwrap();
    }
    assert!(std::process::Command::new("mkfifo").arg(project.path("pipe.py")).status().unwrap().success());
    assert_eq!(each(&build(&mut dryfit)["skipped"], "/path"), "lib/up loop.py out out.py");
    assert_eq!(definitions(&mut dryfit, "one"), "lib/a.py");
}

#[test]
fn a_home_that_cannot_be_written_is_named() {
    let project = Project::new(&[("a.py", "one = 1\n")]);
    project.write(project.home().join("cache"), "a file");
    let mut dryfit = project.start_without_servers(&[]);
    dryfit.call("search_symbols", json!({"query": "one"})).fails().says("DRYFIT_HOME");
}
