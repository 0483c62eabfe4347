//! The `modules` tool set.

use serde_json::json;

use super::{bank, bmis, diagnostics, status_when};
use crate::client::text;

#[test]
fn the_graph_gives_indirect_imports_and_importers_only_on_request() {
    let project = bank();
    let mut dryfit = project.start_without_servers(&[]);
    let direct = dryfit.call("module_graph", json!({"name": "money"}));
    direct.says("money.cpp (implementation)").says("money:cents (exported)").says("ledger.cppm").omits("main.cpp");
    dryfit.call("module_graph", json!({"name": "money", "transitive": true})).says("main.cpp (indirect)");
    dryfit.call("module_graph", json!({"name": "ledger", "transitive": true})).says("money:cents (indirect)");
    dryfit.call("module_graph", json!({"name": "leger"})).fails().says("the nearest are ledger");
    dryfit.call("module_search", json!({"query": "CENT"})).says("money:cents (partition) cents.cppm").omits("ledger");
}

#[test]
fn a_unit_that_git_ignores_is_built_and_in_the_graph_but_in_no_search() {
    let project = bank();
    project.write(".gitignore", "ledger.cppm\n");
    let mut dryfit = project.start(&[]);
    diagnostics(&mut dryfit, "main.cpp").says("clean");
    diagnostics(&mut dryfit, "ledger.cppm").says("clean");
    dryfit.call("module_graph", json!({})).says("ledger.cppm");
    dryfit.call("module_search", json!({})).says("money.cppm").omits("ledger");
    dryfit.call("workspace_symbols", json!({"query": "l"})).says("scale.hpp").omits("ledger");
    dryfit.call("workspace_symbols", json!({"query": "balance"})).says("no symbol");
}

#[test]
fn warming_builds_every_interface_in_the_background() {
    let project = bank();
    let mut dryfit = project.start(&[]);
    dryfit.call("workspace_warm", json!({})).says("3 files");
    status_when(&mut dryfit, |status| status["state"] == "ready");
    assert_eq!(bmis(&mut dryfit), (3, 0));
    diagnostics(&mut dryfit, "main.cpp").says("clean");
    assert_eq!(bmis(&mut dryfit), (3, 0));
}

#[test]
fn quality_names_logic_in_interfaces_and_modules_without_an_implementation() {
    let project = bank();
    let mut dryfit = project.start(&[]);
    let mut issues = |arguments| -> Vec<String> {
        let report = dryfit.data("module_quality", arguments);
        let issues = report["issues"].as_array().unwrap().iter();
        issues.map(|issue| format!("{} {}", issue["rule"].as_str().unwrap(), issue["name"].as_str().unwrap())).collect()
    };
    let (branching, missing) = ("business-logic-in-interface fee", "missing-implementation-unit ledger");
    assert_eq!(issues(json!({"minBodyLines": 99, "minStatements": 99})), [missing, branching]);
    assert_eq!(issues(json!({"minStatements": 1})), [missing, "business-logic-in-interface balance", branching]);
    assert_eq!(issues(json!({"file": "money.cppm"})), [branching]);
}

#[test]
fn the_ast_and_the_symbols_of_a_module_unit() {
    let project = bank();
    let mut dryfit = project.start(&[]);
    let ast = dryfit.call("ast", json!({"file": "ledger.cppm", "startLine": 5, "startCharacter": 5})).json();
    assert_eq!((&ast["clangdAst"]["kind"], &ast["moduleContext"]["imports"]), (&json!("Return"), &json!(["money"])));
    dryfit.call("ast", json!({"file": "money.cppm"})).says("twice");
    dryfit.call("document_symbols", json!({"file": "money.cppm"})).says("function fee: int (int) (line 11)");
    dryfit.edit([text("ledger.cppm", "int balance", "int balanced")]).is("rejected");
    dryfit.call("workspace_symbols", json!({"query": "balance"})).says("ledger.cppm:4:12").omits("balanced");
    dryfit.call("workspace_symbols", json!({"query": "cents"})).says("module money:cents").says("function cents");
}
