//! Large files, many drafts, and calls that wait for a stuck server.

use serde_json::json;

use crate::client::{Project, Reply, body, create, text};
use crate::scripted::{Scripted, eventually};

#[test]
fn a_file_too_large_to_parse_has_no_symbols_and_is_written_only_when_asked_to() {
    let comments = "# filler\n".repeat(1_200_000);
    let project = Project::new(&[("long.py", &format!("def f():\n    return 1\n{comments}"))]);
    project.write("dense.json", format!("{{\"a\": 1, \"b\": [{}0]}}", "0,".repeat(200_000)));
    let mut dryfit = project.start_without_servers(&[]);
    dryfit.edit([body("long.py", "f", "return 2")]).fails().says("limit for parsing (10 MiB");
    dryfit.call("list_symbols", json!({"file": "dense.json"})).fails().says("200000 symbols, keys and list items");
    let refused = dryfit.edit([text("dense.json", "\"a\": 1", "\"a\": 2")]);
    refused.is("rejected").says("syntax cannot be checked");
    dryfit.call("edit", json!({"draft": refused.draft(), "check": "warn"})).is("applied");
    assert!(project.read("dense.json").starts_with("{\"a\": 2"));
}

#[test]
fn drafts_are_dropped_by_number_and_by_size_and_say_so() {
    for (bytes, drafts) in [(1, 17), (7 << 20, 5)] {
        let project = Project::new(&[("a.txt", &format!("first {}", "x".repeat(bytes)))]);
        let mut dryfit = project.start_without_servers(&[]);
        let mut preview =
            |n| dryfit.call("edit", json!({"edits": [text("a.txt", "first", &format!("{n}"))], "dry_run": true}));
        let previews: Vec<_> = (0..drafts).map(&mut preview).collect();
        dryfit.call("edit", json!({"draft": previews[0].draft()})).fails().says("was dropped");
        dryfit.call("edit", json!({"draft": "d1"})).fails().says("there is no draft d1");
        dryfit.call("edit", json!({"draft": previews[1].draft()})).is("applied");
        assert!(project.read("a.txt").starts_with("1 x"));
    }
}

#[test]
fn a_stuck_server_holds_up_only_the_calls_that_need_it() {
    let mut scripted = Scripted::start(&["pull"], "", &["--time-limit", "170"]);
    scripted.project.write("b.py", "other = 0\n");
    let stuck = scripted.dryfit.begin_call("edit", json!({"edits": [text("a.py", "0", "1  # LATE")]}));
    eventually(|| scripted.count("pull") > 0);

    let mut second = scripted.project.start_without_servers(&[]);
    for (turn, dryfit) in [&mut scripted.dryfit, &mut second].into_iter().enumerate() {
        let step = text("b.py", &turn.to_string(), &(turn + 1).to_string());
        dryfit.call("edit", json!({"edits": [step], "check": "syntax"})).is("applied");
        dryfit
            .edit([create(&format!("{turn}.json"), "{}"), create(&format!("{turn}.go"), "package a\n")])
            .is("applied");
        dryfit.call("references", json!({"file": format!("{turn}.go"), "needle": "a\n"})).succeeds();
    }

    let behind = json!({"edits": [text("a.py", "1  # LATE", "2")], "check": "syntax"});
    let behind = scripted.dryfit.begin_call("edit", behind);
    scripted.release();
    let responses = [(); 2].map(|()| scripted.dryfit.next_response());
    for id in [stuck, behind] {
        Reply::of(responses.iter().find(|response| response["id"] == id).unwrap()).is("applied");
    }
    assert_eq!([scripted.project.read("a.py"), scripted.project.read("b.py")], ["value = 2\n", "other = 2\n"]);
}
