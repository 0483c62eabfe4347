use serde_json::{Value, json};

use super::{each, start};
use crate::client::Project;

const API: &str = "import os\n\n__all__ = ['Gate']\n\n\nclass Gate:\n    def send(self): ...\n";

#[test]
fn a_summary_has_imports_exports_and_symbols() {
    let (_project, mut dryfit) = start(&[("api.py", API)]);
    let summary = dryfit.data("summarize_file", json!({"file": "api.py"}));
    assert_eq!((&summary["language"], &summary["lineCount"]), (&json!("python"), &json!(7)));
    assert_eq!((&summary["imports"], &summary["exports"]), (&json!(["import os"]), &json!(["Gate"])));
    assert_eq!(each(&summary["symbols"], "/target"), "__all__ Gate Gate.send");
    assert_eq!(summary["sources"], json!({"symbols": "ast", "imports": "ast", "exports": "ast"}));
    dryfit.call("summarize_file", json!({"file": "api.py"})).says("method Gate.send (line 7)");
}

#[test]
fn a_query_gives_its_captures() {
    let (_project, mut dryfit) = start(&[("api.py", API)]);
    let mut run = |query| dryfit.call("run_query", json!({"file": "api.py", "query": query}));
    let found = run("((identifier) @id (#match? @id \"^s\"))").json();
    assert_eq!(each(&found["matches"], "/captures/0/text"), "send self");
    assert_eq!(found["matches"][0]["captures"][0]["range"]["start"], json!({"row": 6, "column": 8}));
    run("(lambda) @f").succeeds().says("nothing in the file");
    run("(module\n  (klass))").fails().says("2:4").says("klass");
    run("(module").fails().says("1:8");
    run("((identifier) @id (#like? @id \"s\"))").fails().says("#like?");
    run(&"(".repeat(10_000)).fails().says("limit");
}

#[test]
fn a_runaway_query_is_stopped() {
    let project = Project::new(&[("a.py", &"x = 1\n".repeat(2_000))]);
    let mut dryfit = project.start_without_servers(&["--time-limit", "2"]);
    let runaway = json!({"file": "a.py", "query": "(module (_) @a (_) @b (_) @c (_) @d)"});
    let reply = dryfit.call("run_query", runaway);
    assert!(reply.text.contains("time limit") || reply.json()["truncated"] == true, "{}", reply.text);
    assert!(reply.text.len() < 8_000);
}

#[test]
fn a_long_tree_is_paged_by_its_top_level_nodes() {
    let (_project, mut dryfit) = start(&[("a.py", &"x = 1\n".repeat(100))]);
    let mut page = |offset: &Value| dryfit.call("get_ast_tree", json!({"file": "a.py", "offset": offset})).json();
    let next = page(&json!(0))["nextOffset"].clone();
    let first = &page(&next)["tree"]["root"]["children"][0];
    assert_eq!(first["range"]["start"]["row"], next);
    assert_eq!(each(&first["children"][0]["children"], "/type"), "identifier integer");
}

#[test]
fn a_tree_ends_at_the_depth_asked_for() {
    let (_project, mut dryfit) = start(&[("api.py", API)]);
    let mut root = |arguments| dryfit.call("get_ast_tree", arguments).json()["tree"]["root"].clone();
    let top = root(json!({"file": "api.py", "maxDepth": 0}));
    assert_eq!((&top["type"], &top["childCount"], &top["children"]), (&json!("module"), &json!(3), &json!([])));
    let class = &root(json!({"file": "api.py", "maxDepth": 2, "includeText": true}))["children"][2];
    assert_eq!(each(&class["children"], "/field"), "name body");
    assert_eq!((&class["children"][0]["text"], &class["children"][1]["children"]), (&json!("Gate"), &json!([])));
}

#[test]
fn deep_and_wide_files_give_valid_replies_that_say_what_was_cut() {
    let nested =
        |open: &str, core: &str, close: &str, depth| format!("{}{core}{}\n", open.repeat(depth), close.repeat(depth));
    let (_project, mut dryfit) = start(&[
        ("lists.json", &nested("[", "", "]", 50_000)),
        ("keys.json", &nested("{\"a\":", "1", "}", 10_000)),
        ("calls.py", &nested("f(", "1", ")", 20_000)),
        ("functions.js", &nested("function f() {", "", "}", 2_000)),
        ("stairs.yaml", &(0..600).map(|level| " ".repeat(level) + "a:\n").chain(["]".to_owned()]).collect::<String>()),
        ("wide.py", &"x = 1; ".repeat(1_000)),
    ]);
    for file in ["lists.json", "keys.json", "calls.py", "functions.js", "wide.py"] {
        let tree = dryfit.call("get_ast_tree", json!({"file": file, "maxDepth": 1_000_000, "includeText": true}));
        assert!(tree.text.len() < 8_000 && tree.json()["truncated"] == true, "{file}: {}", tree.text);
        assert!(dryfit.data("get_ast_tree", json!({"file": file, "maxDepth": 1_000_000}))["tree"].is_object());
        assert!(dryfit.data("lsp_document_symbols", json!({"file": file}))["symbols"].is_array());
        dryfit.call("summarize_file", json!({"file": file})).succeeds();
    }
    dryfit.call("lsp_diagnostics", json!({"file": "stairs.yaml"})).says("\"severity\":1");
    dryfit.call("search_symbols", json!({"query": "f"})).says("functions.js:1:10");
    dryfit.call("lsp_signature_help", json!({"file": "calls.py", "line": 0, "character": 40_000})).succeeds();
}
