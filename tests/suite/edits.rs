//! One edit on a machine without language servers: statuses, check levels, drafts and bad input.

use serde_json::{Value, json};

use crate::client::{Project, body, text};

const TILL: &str = "class Till:\n    def total(self):\n        return 1\n\n\ndef run():\n    return 2\n";

fn project() -> Project {
    Project::new(&[("a.py", TILL), ("a.txt", "one\n"), ("a.json", "{\"n\": 1}\n")])
}

fn with(step: Value, option: &str, value: impl Into<Value>) -> Value {
    json!({"edits": [step], option: value.into()})
}

#[test]
fn without_a_server_an_edit_is_written_and_says_what_is_missing() {
    let project = project();
    let reply = project.start_without_servers(&[]).edit([body("a.py", "total", "return 5")]);
    reply.is("applied").says("syntax only").says("npm install").omits("clean");
    assert_eq!(project.read("a.py"), TILL.replace('1', "5"));
}

#[test]
fn has_body_says_where_statements_can_go() {
    let project = Project::new(&[("a.py", "f = lambda x: x\n"), ("a.js", "const f = (x) => x;\n")]);
    let mut dryfit = project.start_without_servers(&[]);
    for (file, has_body) in [("a.py", false), ("a.js", true)] {
        assert_eq!(dryfit.data("list_symbols", json!({"file": file}))["symbols"][0]["hasBody"], has_body);
        let reply = dryfit.call("prepend_to_body", json!({"file": file, "target": "f", "content": "g(x)"}));
        assert_eq!(reply.is_error, !has_body);
    }
}

#[test]
fn a_file_without_a_grammar_is_unchecked() {
    project().start_without_servers(&[]).edit([text("a.txt", "one", "two")]).is("applied").says("unchecked");
}

#[test]
fn content_that_does_not_parse_is_rejected_unless_the_level_lets_it_through() {
    let broken = || body("a.py", "run", "return (1 +");
    for (level, status, words) in [
        ("full", "rejected", "a.py:"),
        ("strict", "rejected", "a.py:"),
        ("syntax", "rejected", "a.py:"),
        ("warn", "applied", "a.py:"),
        ("off", "applied", "unchecked"),
    ] {
        let project = project();
        project.start_without_servers(&[]).call("edit", with(broken(), "check", level)).is(status).says(words);
        assert_eq!(project.read("a.py") == TILL, status == "rejected", "{level}");
    }
}

#[test]
fn strict_refuses_what_no_server_judged_but_takes_data() {
    let project = project();
    let mut dryfit = project.start_without_servers(&["--check", "strict"]);
    let refused = dryfit.edit([body("a.py", "run", "return 3")]);
    refused.is("unverified").says("check=\"full\"");
    dryfit.edit([text("a.json", "1", "2")]).is("applied");
    dryfit.call("edit", json!({"draft": refused.draft(), "check": "full"})).is("applied");
}

#[test]
fn an_edit_that_swallows_a_neighbour_is_rejected() {
    let project = Project::new(&[("a.c", "int a(void) { return 1; }\nint b(void) { return 2; }\n/* end */\n")]);
    let step =
        json!({"op": "replace_function", "file": "a.c", "target": "a", "content": "int a(void) { return 1; } /*"});
    let before = project.snapshot();
    project.start_without_servers(&[]).edit([step]).fails().says("b");
    assert_eq!(project.snapshot(), before);
}

#[test]
fn a_preview_shows_the_diff_and_can_be_applied_by_its_id() {
    let project = project();
    let mut dryfit = project.start_without_servers(&[]);
    let preview = dryfit.call("edit", with(body("a.py", "run", "return 3"), "dry_run", "true"));
    preview.is("preview").says("-    return 2\n+    return 3");
    assert_eq!(project.read("a.py"), TILL);
    dryfit.call("edit", json!({"draft": preview.draft()})).is("applied");
    assert_eq!(project.read("a.py"), TILL.replace('2', "3"));
}

#[test]
fn a_draft_is_repaired_forced_or_refused_once_its_file_has_changed() {
    let project = project();
    let mut dryfit = project.start_without_servers(&[]);
    let rejected = dryfit.edit([body("a.py", "run", "return (1 +")]);
    let draft = rejected.is("rejected").draft();
    dryfit.call("edit", json!({"draft": draft, "edits": [text("a.py", "(1 +", "(1 + 1)")]})).is("applied");
    dryfit.call("edit", json!({"draft": draft, "check": "warn"})).fails().says("a.py changed on disk");
    project.write("a.py", TILL);
    dryfit.call("edit", json!({"draft": draft, "check": "warn"})).is("applied").says("1 new error");
    dryfit.call("edit", json!({"draft": "d99"})).fails().says("no draft d99");
}

#[test]
fn an_edit_that_changes_nothing_says_why() {
    let project = Project::new(&[("a.py", "import os\n")]);
    let mut dryfit = project.start_without_servers(&[]);
    dryfit
        .call("add_import", json!({"file_path": "a.py", "import_text": "import os"}))
        .is("unchanged")
        .says("already imported");
    dryfit.edit([text("a.py", "os", "sys"), text("a.py", "sys", "os")]).is("unchanged");
}

#[test]
fn json_output_carries_the_verdict() {
    let project = project();
    let reply = project.start_without_servers(&[]).data("edit", json!({"edits": [text("a.json", "1", "1, \"n\": 2")]}));
    assert_eq!((&reply["status"], &reply["verdict"]), (&json!("rejected"), &json!("errors")));
    assert!(reply["draft"].as_str().unwrap().starts_with('d'));
    assert_eq!((&reply["files"], &reply["checked"], &reply["fixed"]), (&json!(["a.json"]), &json!([]), &json!(0)));
    assert_eq!(reply["introduced"][0]["line"], 1);
}

#[test]
fn a_refusal_names_its_line_whatever_ends_the_lines() {
    let project =
        Project::new(&[("package.json", "{\r\"a\": \"1\u{a0}kg\"\r}\r"), ("a.rs", "fn f() {\r    a();\r}\r")]);
    let mut dryfit = project.start_without_servers(&[]);
    dryfit.edit([text("package.json", "kg\"", "kg\",")]).fails().says("package.json:2:12").says("trailing comma");
    dryfit.edit([text("package.json", "1 kg", "2")]).fails().says("package.json:2:8").says("U+00A0");
    dryfit.edit([body("a.rs", "f", "b();\nc();")]).is("applied").says("lone carriage returns");
    assert_eq!(project.read("a.rs"), "fn f() {\r    b();\r    c();\r}\r");
}

#[test]
fn bad_input_gets_the_next_step_and_changes_nothing() {
    let project = project();
    project.write("blob.py", b"\0\x01");
    project.write("broken.py", "x = 1\n)\n");
    project.write("twins.py", "class A:\n    def f(self): ...\nclass B:\n    def f(self): ...\n");
    let before = project.snapshot();
    std::fs::File::create(project.path("huge.py")).unwrap().set_len(40 << 20).unwrap();
    let mut dryfit = project.start_without_servers(&[]);
    for (step, words) in [
        (body("absent.py", "run", "pass"), "absent.py: no such file"),
        (body(".", "run", "pass"), "folder"),
        (body("a.py", "totl", "pass"), "Till.total"),
        (body("broken.py", "run", "pass"), "parse errors from line 2"),
        (body("twins.py", "f", "pass"), "B.f"),
        (body("a.py", "run", ""), "content"),
        (body("a.txt", "run", "pass"), "replace_text"),
        (body("blob.py", "run", "pass"), "binary"),
        (body("huge.py", "run", "pass"), "limit of 32 MiB"),
        (json!({"op": "replace_body", "file": "a.py"}), "unknown op"),
        (json!({"op": "delete_file", "file": "a.py", "target": "run"}), "unknown argument `target`"),
    ] {
        dryfit.edit([step]).fails().says(words);
    }
    dryfit.edit(vec![text("a.txt", "one", "one"); 1_001]).fails().says("limit of 1000");
    std::fs::remove_file(project.path("huge.py")).unwrap();
    assert_eq!(project.snapshot(), before);
}

#[test]
fn both_spellings_work_in_both_places() {
    let project = project();
    let mut dryfit = project.start_without_servers(&[]);
    dryfit
        .call("replace_in_body", json!({"path": "a.py", "target": "run", "match": "2", "content": "3"}))
        .is("applied");
    let step = json!({"op": "replace_in_body", "file_path": "a.py", "target": "run", "old_snippet": "3", "new_snippet": "4", "key": ""});
    dryfit.edit([step]).is("applied");
    dryfit
        .call("insert_in_body", json!({"file": "a.py", "target": "run", "new_snippet": "go()", "before": "return 4"}))
        .is("applied");
    dryfit
        .call("insert_in_body", json!({"file": "a.py", "target": "run", "content": "x", "at": "top", "after": "go()"}))
        .fails();
    dryfit
        .call("edit_leading_comment", json!({"file": "a.py", "target": "run", "op": "add", "comment": "# Runs."}))
        .is("applied");
    assert!(project.read("a.py").ends_with("# Runs.\ndef run():\n    go()\n    return 4\n"));
}

#[test]
fn files_keep_their_encoding() {
    let utf16 =
        |text: &str| [0xFEFF].into_iter().chain(text.encode_utf16()).flat_map(u16::to_le_bytes).collect::<Vec<_>>();
    let project = project();
    project.write("wide.py", utf16("def f():\r\n    return 1\r\n"));
    project.write("latin.py", b"# caf\xe9\ndef f():\n    return 1\n");
    let mut dryfit = project.start_without_servers(&[]);
    dryfit.edit([body("wide.py", "f", "x = 'é'\nreturn x")]).is("applied");
    dryfit.edit([body("latin.py", "f", "return 'é'")]).fails().says("legacy encoding");
    dryfit.edit([body("latin.py", "f", "return 2")]).is("applied");
    assert_eq!(std::fs::read(project.path("wide.py")).unwrap(), utf16("def f():\r\n    x = 'é'\r\n    return x\r\n"));
    assert_eq!(std::fs::read(project.path("latin.py")).unwrap(), b"# caf\xe9\ndef f():\n    return 2\n");
}

#[test]
fn a_message_names_an_argument_as_the_caller_spelt_it() {
    let project = Project::new(&[("a.py", "def f(): ...\n")]);
    let mut dryfit = project.start_without_servers(&[]);
    for (spelt, other) in [("content", "new_signature"), ("new_signature", "content")] {
        for blank in ["", " "] {
            let mut step = json!({"file": "a.py", "target": "f", spelt: blank});
            dryfit.call("replace_signature", step.clone()).fails().says(&format!("`{spelt}`")).omits(other);
            step["op"] = "replace_signature".into();
            dryfit.edit([step]).fails().says(&format!("`{spelt}`")).omits(other);
        }
    }
    dryfit.edit([json!({"op": "replace_signature", "file": "a.py", "target": "f"})]).fails().says("needs `content`");
}
