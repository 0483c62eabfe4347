//! Many steps, many files, and many callers at once.

use serde_json::json;

use crate::client::{Dryfit, Project, Reply, body, create, delete, relocate, text};

#[test]
fn each_step_sees_the_ones_before_it() {
    let project = Project::new(&[("old.py", "x = 1\n"), ("gone.txt", "bye\n")]);
    let steps = [
        create("deep/new.py", "def f():\n    return 1\n"),
        body("deep/new.py", "f", "return 2"),
        relocate("old.py", "deep/moved.py"),
        text("deep/moved.py", "1", "3"),
        delete("gone.txt"),
        create("empty.py", ""),
    ];
    project.start_without_servers(&[]).edit(steps).is("applied");
    assert_eq!(
        ["deep/new.py", "deep/moved.py", "empty.py"].map(|name| project.read(name)),
        ["def f():\n    return 2\n", "x = 3\n", ""]
    );
    assert!(!project.path("old.py").exists() && !project.path("gone.txt").exists());
}

#[test]
fn one_bad_step_names_its_number_and_stops_the_batch() {
    let project = Project::new(&[("a.py", "x = 1\n"), ("b.py", "y = 1\n")]);
    let before = project.snapshot();
    let mut dryfit = project.start_without_servers(&[]);
    for (bad, words) in [
        (text("b.py", "z", "w"), "b.py"),
        (create("b.py", ""), "never overwritten"),
        (relocate("a.py", "b.py"), "already exists"),
    ] {
        dryfit.edit([text("a.py", "1", "2"), create("c/d.py", ""), bad]).fails().says("step 3 of 3").says(words);
    }
    assert_eq!(project.snapshot(), before);
}

#[test]
fn an_import_of_a_deleted_file_is_found_and_that_of_a_moved_one_mended_without_a_server() {
    for (file, importer, import) in [
        ("pkg/side.py", "app.py", "import pkg.side\n"),
        ("pkg/side.py", "pkg/app.py", "from . import side\n"),
        ("pkg/side.py", "pkg/sub/app.py", "from ..side import x\n"),
        ("lib/side/__init__.py", "tests/app.py", "import lib.side\n"),
        ("src/side.py", "tests/app.py", "import side\n"),
        ("inc/side.h", "src/app.c", "#include <side.h>\n"),
        ("lib/side.ts", "app.ts", "import './lib/side.js';\n"),
        ("side/side.go", "app.go", "package app; import _ \"example.test/m/side\"\n"),
    ] {
        let project = Project::new(&[
            (file, ""),
            (importer, import),
            ("pkg/__init__.py", ""),
            ("go.mod", "module example.test/m\n"),
        ]);
        let mut dryfit = project.start_without_servers(&[]);
        dryfit.edit([delete(file)]).is("rejected").says(&format!("{importer}:1:"));
        dryfit.edit([relocate(file, &file.replace("side", "other"))]).is("applied").says(importer);
        assert!(project.read(importer).contains("other"), "{}", project.read(importer));
        dryfit.call("undo", json!({})).is("applied");
        dryfit.edit([delete(file), delete(importer)]).is("applied");
    }
}

#[test]
fn an_import_that_still_resolves_does_not_block_a_deletion() {
    let project = Project::new(&[
        ("app.py", "import json\nimport side\n"),
        ("side.py", ""),
        ("pkg/__init__.py", ""),
        ("pkg/json.py", ""),
        ("scripts/json.py", ""),
        ("a/util.h", ""),
        ("b/util.h", ""),
        ("b/main.c", "#include \"util.h\"\n"),
    ]);
    let steps =
        [relocate("side.py", "side/__init__.py"), delete("pkg/json.py"), delete("scripts/json.py"), delete("a/util.h")];
    project.start_without_servers(&[]).edit(steps).is("applied");
}

#[test]
fn parallel_calls_in_two_processes_lose_no_edit() {
    const EACH: usize = 15;
    let functions: String = (0..2 * EACH).map(|number| format!("def f{number}():\n    return 0\n")).collect();
    let project = Project::new(&[("many.py", &functions)]);
    let mut other = project.command_without_servers();
    if cfg!(unix) {
        other.env("DRYFIT_HOME", project.outside("another home"));
    }
    let mut processes = [project.start_without_servers(&[]), Dryfit::spawn(other)];
    for number in 0..2 * EACH {
        processes[number % 2]
            .begin_call("edit", json!({"edits": [body("many.py", &format!("f{number}"), "return 7")]}));
    }
    for number in 0..2 * EACH {
        Reply::of(&processes[number % 2].next_response()).is("applied");
    }
    assert_eq!(project.read("many.py"), functions.replace("return 0", "return 7"));
}

#[test]
fn a_read_only_file_stops_the_batch_and_is_named() {
    let project = Project::new(&[("a.txt", "1"), ("locked/b.txt", "1")]);
    let before = project.snapshot();
    let mut dryfit = project.start_without_servers(&[]);
    let places = if cfg!(unix) { &["locked/b.txt", "locked"][..] } else { &["locked/b.txt"] };
    for place in places.iter().map(|place| project.path(place)) {
        let writable = place.metadata().unwrap().permissions();
        let mut locked = writable.clone();
        locked.set_readonly(true);
        std::fs::set_permissions(&place, locked).unwrap();
        dryfit
            .edit([text("a.txt", "1", "2"), text("locked/b.txt", "1", "2")])
            .fails()
            .says("locked/b.txt is read-only");
        std::fs::set_permissions(&place, writable).unwrap();
    }
    assert_eq!(project.snapshot(), before);
}
