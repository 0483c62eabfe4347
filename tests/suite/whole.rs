//! The whole changes that need no server: globs, patches, moved folders, and what is left of a batch that fails.

use serde_json::{Value, json};

use crate::client::marked::{self, Files};
use crate::client::{Project, Reply, create, relocate, text};

#[track_caller]
fn changes(files: Files<'_>, step: Value) -> Reply {
    let project = marked::before(Project::new, files);
    marked::ensure_changes(&mut project.start_without_servers(&[]), &project, files, &[step])
}

fn patch(content: &str) -> Value {
    json!({"op": "apply_patch", "content": content})
}

#[test]
fn a_glob_takes_every_match_but_in_ignored_files() {
    let files = [
        ("src/a.py", "«old¦new» = «old¦new»_too = 1\n"),
        ("src/été deep/b.py", "x = '«old¦new»'\n"),
        ("src/made.py", "old = 1\n"),
        ("src/c.txt", "old\n"),
        (".gitignore", "# Made by the build.\nmade.py\n"),
    ];
    let step = json!({"op": "replace_text", "file": "src/**/*.py", "match": "old", "content": "new", "all": true});
    changes(&files, step).says("3 matches in 2 files").says("src/été deep/b.py");
}

#[test]
fn a_pattern_rewrites_code_alone() {
    let files = [
        ("a.py", "# log(1)\n«log(1, 'log(2)')¦logger.info(1, 'log(2)')»\n"),
        ("b.py", "def f():\n    «log¦logger.info»(3)\n"),
    ];
    let step = json!({"op": "rewrite", "file": "*.py", "match": "log($$$ALL)", "content": "logger.info($$$ALL)"});
    changes(&files, step).says("2 matches in 2 files");
}

fn rewrite(file: &str, pattern: &str, content: &str) -> Value {
    json!({"op": "rewrite", "file": file, "match": pattern, "content": content})
}

#[test]
fn a_rewritten_body_stays_the_body() {
    for (file, text, pattern, content) in [
        ("a.ts", "if (v)«\n  log(1);¦ {}»\nrun();\n", "log($X);", ""),
        ("a.c", "void f() {\n    if (v) g(); else« log(1);¦ {}»\n    run();\n}\n", "log($X)", ""),
        (
            "a.c",
            "void f() {\n    while (v)« log(1);¦ {\n        put(1);\n        flush();\n    }»\n}\n",
            "log($X)",
            "put($X);\nflush()",
        ),
        ("a.py", "def f():\n    if v:« log(1)¦\n        put(1)\n        flush()»\n", "log($X)", "put($X)\nflush()"),
        ("a.py", "if v: «log(1)¦pass»\nrun()\n", "log($X)", ""),
        ("a.cpp", "void f() {\n    if (v) [[unlikely]]« log(1);¦ {}»\n    run();\n}\n", "log($X);", ""),
        ("a.js", "if (v) «log¦put»(1)\n", "log($X)", "put($X)"),
    ] {
        changes(&[(file, text)], rewrite(file, pattern, content));
    }
}

#[test]
fn a_rewrite_that_would_take_a_statement_apart_is_refused() {
    for (file, text, content, words) in [
        ("a.ts", "const f = () => old(1)\n", "pre(); old($X)", "several statements"),
        ("a.py", "def f():\n    return old(1)\n", "pre()\nold($X)", "several statements"),
        ("a.ts", "const n = old(1) + 10\n", "old($X) // checked", "the rest of line 1"),
    ] {
        let project = Project::new(&[(file, text)]);
        project.start_without_servers(&[]).edit([rewrite(file, "old($X)", content)]).fails().says(words);
        assert_eq!(project.read(file), text);
    }
    changes(&[("a.ts", "const n = old(1)«¦ +\n  2 // more»\n")], rewrite("a.ts", "old($X)", "old($X) +\n  2 // more"));
}

#[test]
fn rewritten_javascript_becomes_no_block_and_joins_no_line() {
    let text = "const f = () => «id¦»({ a: 1 })\nlet z = rows\n«id([0])¦;[0]».forEach(f)\nif (z)\n  «id([1])¦[1]».forEach(f)\n";
    changes(&[("a.js", text)], rewrite("a.js", "id($X)", "$X"));
}

#[test]
fn a_captured_list_keeps_its_lines_its_comments_and_one_comma() {
    let whole = "«old¦new»(\n    1,\n    2,  # two\n)\n";
    changes(&[("a.py", whole)], rewrite("a.py", "old($$$A)", "new($$$A)"));
    let longer = "«old(1, 2,)¦new(1, 2, z=1)»\n«old(1,  # one\n)¦new(1,  # one\n z=1)»\n";
    changes(&[("a.py", longer)], rewrite("a.py", "old($$$A)", "new($$$A, z=1)"));
}

#[test]
fn two_steps_take_one_glob() {
    let files = [("s/a.py", "x = «abs¦float»(1)\ny = «int¦float»(2)\n")];
    let steps = ["abs($X)", "int($X)"].map(|pattern| rewrite("s/*.py", pattern, "float($X)"));
    let project = marked::before(Project::new, &files);
    marked::ensure_changes(&mut project.start_without_servers(&[]), &project, &files, &steps);
}

#[test]
fn a_patch_of_either_form_edits_creates_deletes_and_moves() {
    let files = [
        ("a.py", "import «b¦c»\n\nx = «1¦2»\n"),
        ("b.py", "«y = 1\n¦»"),
        ("c.py", "«¦y = 3\n»"),
        ("gone.txt", "«bye\n¦»"),
    ];
    let unified = "--- a/a.py\n+++ b/a.py\n@@ -40,2 +40,2 @@\n \n-x = 1\n+x = 2\n\
                   diff --git a/b.py b/c.py\nrename from b.py\nrename to c.py\n--- a/b.py\n+++ b/c.py\n@@ -1 +1 @@\n-y = 1\n+y = 3\n\
                   --- a/gone.txt\n+++ /dev/null\n@@ -1 +0,0 @@\n-bye\n";
    let codex = "*** Begin Patch\n*** Update File: a.py\n@@\n-x = 1\n+x = 2\n*** Update File: b.py\n*** Move to: c.py\n\
                 @@\n-y = 1\n+y = 3\n*** Delete File: gone.txt\n*** End Patch\n";
    for content in [unified, codex, &codex.replace('\n', "\r\n")] {
        changes(&files, patch(content));
    }
    let project = Project::new(&[]);
    project
        .start_without_servers(&[])
        .edit([patch("--- /dev/null\n+++ b/new.txt\n@@ -0,0 +1 @@\n+hi\n")])
        .is("applied");
    assert_eq!(project.read("new.txt"), "hi\n");
}

#[test]
fn what_fits_nowhere_or_twice_writes_nothing() {
    let project = Project::new(&[("a.py", "x = 1\ny = 2\nx = 1\n")]);
    let (before, mut dryfit) = (project.snapshot(), project.start_without_servers(&[]));
    let rewrite = |pattern| json!({"op": "rewrite", "file": "*.py", "match": pattern, "content": "z"});
    for (step, words) in [
        (patch("--- a/a.py\n+++ b/a.py\n@@\n-x = 1\n+x = 2\n"), "fits"),
        (patch("--- a/a.py\n+++ b/a.py\n@@\n-x = 5\n+x = 2\n"), "fits"),
        (patch("--- a/../a.py\n+++ b/../a.py\n@@\n-y = 2\n+y = 3\n"), "outside"),
        (patch("x = 2\n"), "patch"),
        (rewrite("log($X)"), "matches nothing"),
        (rewrite("x = = $X"), "pattern"),
        (text("*.py", "y", "z"), "all=true"),
    ] {
        dryfit.edit([step]).fails().says(words);
    }
    assert_eq!(project.snapshot(), before);
}

#[test]
fn every_failed_step_is_named_and_the_rest_waits_for_them() {
    let project = Project::new(&[("a.py", "x = 1\ny = 2\n")]);
    let mut dryfit = project.start_without_servers(&[]);
    let steps =
        [text("a.py", "x = 5", "x = 6"), create("b.py", "z = 3\n"), json!({"op": "replace_txt", "file": "a.py"})];
    let reply = dryfit.edit(steps);
    let draft = reply.fails().says("step 1 of 3").says("step 3 of 3").omits("step 2 of 3").draft();
    dryfit.call("edit", json!({"draft": draft})).fails().says("only a part");
    assert!(!project.path("b.py").exists());
    dryfit.call("edit", json!({"draft": draft, "edits": [text("a.py", "x = 1", "x = 6")]})).is("applied");
    assert_eq!([project.read("a.py"), project.read("b.py")], ["x = 6\ny = 2\n", "z = 3\n"]);
}

#[test]
fn a_folder_moves_whole_and_its_preview_shows_a_move() {
    let project =
        Project::new(&[("ui/app.ts", "import '../lib';\n\nexport const a = 1;\n\n\n\nexport const far = 2;\n")]);
    project.write("lib.ts", "export {};\n");
    project.write("ui/logo.png", b"\x89PNG\0\xff");
    let (before, mut dryfit) = (project.snapshot(), project.start_without_servers(&[]));
    let preview = dryfit.call("edit", json!({"edits": [relocate("ui", "src/ui")], "dry_run": true}));
    preview.is("preview").says("rename to src/ui/logo.png").says("+import '../../lib';").omits("far");
    dryfit.call("edit", json!({"draft": preview.draft()})).is("applied");
    assert_eq!(std::fs::read(project.path("src/ui/logo.png")).unwrap(), b"\x89PNG\0\xff");
    assert!(!project.path("ui").exists());
    dryfit.edit([relocate("src", "src/ui/deeper")]).fails().says("into itself");
    dryfit.call("undo", json!({})).is("applied");
    assert_eq!(project.snapshot(), before);
}

#[test]
fn a_file_is_overwritten_only_when_asked() {
    changes(
        &[("a.py", "x = «1¦2»\n")],
        json!({"op": "create_file", "file": "a.py", "content": "x = 2\n", "overwrite": true}),
    );
}

#[test]
fn lines_of_any_file_and_a_symbol_without_its_file_are_read() {
    let test = "describe('fees', () => {\n  it('adds up', () => {\n    check(1);\n  });\n});\n";
    let code = "def gross():\n    return 1\n\n\ndef twice(): ...\n";
    let project = Project::new(&[
        ("notes.txt", "a\r\nb\r\nc"),
        ("a.py", code),
        ("b.py", "def twice(): ...\n"),
        ("a.test.ts", test),
    ]);
    let mut dryfit = project.start_without_servers(&[]);
    let mut read = |arguments| dryfit.call("read_symbol", arguments);
    read(json!({"file": "notes.txt", "lines": "2-9"})).succeeds().says("b").says("c").omits("a\r");
    read(json!({"file": "notes.txt", "lines": "4-5"})).fails().says("3 lines");
    read(json!({"target": "gross"})).succeeds().says("a.py:1").says("return 1");
    read(json!({"target": "twice"})).fails().says("a.py: twice").says("b.py: twice");
    read(json!({"file": "a.test.ts", "target": "fees.\"adds up\""})).succeeds().says("check(1)");
}
