//! What git ignores is in no search.

use serde_json::{Value, json};

use crate::client::{Dryfit, Project};

const RULE_FILES: [&str; 4] = [".gitignore", "../.gitignore", "../.git/info/exclude", "../user/.config/git/ignore"];

/// The workspace is a subfolder of a repository.
fn checkout() -> Project {
    Project::new(&[
        ("../.git/HEAD", "ref: refs/heads/main\n"),
        ("open.py", "def key(): ...\n"),
        ("user.py", "key(1)\n"),
        ("hidden.py", "def key(hidden): ...\ndef key_hidden(): key()\n"),
        ("hidden.yaml", "key: hidden\n"),
        ("hidden_blob.py", "\0"),
    ])
}

fn start(project: &Project) -> Dryfit {
    Dryfit::spawn(project.with_own_git_user(project.command_without_servers()))
}

fn searches() -> Vec<(&'static str, Value)> {
    let position = json!({"file": "user.py", "line": 0, "character": 2});
    vec![
        ("search_symbols", json!({"query": "key"})),
        ("find_definition", json!({"name": "key", "paths": ["."]})),
        ("find_references", json!({"name": "key"})),
        ("find_indexed_definition", json!({"name": "key"})),
        ("find_indexed_references", json!({"name": "key"})),
        ("lsp_workspace_symbols", json!({"query": "key"})),
        ("workspace_symbols", json!({"query": "key"})),
        ("build_context", json!({"paths": ["."]})),
        ("build_context", json!({"indexedSearch": {"query": "key"}})),
        ("definition", json!({"file": "user.py", "needle": "key"})),
        ("references", json!({"file": "user.py", "needle": "key"})),
        ("lsp_definition", position.clone()),
        ("lsp_references", position.clone()),
        ("lsp_hover", position.clone()),
        ("lsp_completion", position),
        ("lsp_signature_help", json!({"file": "user.py", "line": 0, "character": 4})),
    ]
}

#[test]
fn every_search_follows_a_change_to_any_file_of_rules() {
    let project = checkout();
    let mut dryfit = start(&project);
    for ((tool, arguments), file) in searches().into_iter().zip(RULE_FILES.into_iter().cycle()) {
        dryfit.call(tool, arguments.clone()).says("hidden");
        project.write(file, "hidden*\n");
        dryfit.call(tool, arguments).succeeds().says("key").omits("hidden");
        project.write(file, "");
    }
}

#[test]
fn an_index_that_is_behind_tells_nothing_of_what_has_become_ignored() {
    let project = checkout();
    start(&project).call("index_workspace", json!({})).says("hidden_blob.py");
    project.write("../.git/info/exclude", "hidden*\n");
    let mut dryfit = start(&project);
    dryfit.call("get_index_status", json!({"includeStaleReasons": true})).says("stale: 3").omits("hidden");
    for (tool, field) in [("search_symbols", "query"), ("find_indexed_references", "name")] {
        dryfit.call(tool, json!({field: "key", "refreshIfStale": false})).says("open.py").omits("hidden");
    }
}

#[test]
fn a_workspace_too_large_to_scan_for_each_search_follows_rules_that_no_watch_reaches() {
    let project = checkout();
    (0..1_001).for_each(|number| project.write(format!("many/{number}.py"), ""));
    let mut dryfit = start(&project);
    for file in RULE_FILES {
        dryfit.call("search_symbols", json!({"query": "key", "refreshIfStale": true})).says("hidden");
        project.write(file, "hidden*\n");
        dryfit.call("search_symbols", json!({"query": "key"})).says("open.py").omits("hidden");
        project.write(file, "");
    }
}
