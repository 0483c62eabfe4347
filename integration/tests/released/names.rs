//! The names by which programs use dryfit: tools, arguments, JSON fields, commands and flags.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::process::Command;

use regex::Regex;
use serde_json::{Value, json};

use super::recorded;
use crate::client::samples::{self, Tree};
use crate::client::{Dryfit, Project, run, text};
use crate::shops;

/// What each holder has. In a record, a line for each.
type Names = BTreeMap<String, BTreeSet<String>>;
type Program<'a> = &'a dyn Fn(&Project) -> Command;

/// Such a holder may lose names, and not gain any.
const NEEDS: &str = " needs";

#[test]
fn every_tool_is_in_its_sets_and_takes_its_arguments() {
    hold("arguments.txt", |program| {
        let (project, mut names) = (Project::new(&[]), Names::new());
        for set in ["core", "edit", "modules", "index", "all"] {
            let mut command = program(&project);
            command.args(["--tools", set]);
            for tool in Dryfit::spawn(command).request("tools/list", json!({}))["result"]["tools"].as_array().unwrap() {
                let name = tool["name"].as_str().unwrap();
                note(&mut names, &format!("--tools={set}"), name);
                note_schema(&mut names, name, &tool["inputSchema"]);
            }
        }
        names
    });
}

#[test]
fn every_command_takes_its_flags_and_their_values() {
    hold("flags.txt", |program| {
        let (project, mut names) = (Project::new(&[]), Names::new());
        let offer =
            Regex::new(r"(?m)^ +(?:-\w, )?(--[a-z-]+)|^ +- ([a-z-]+):|\[env: (\w+)|possible values: (.*)\]").unwrap();
        for command in ["doctor", "setup", "check", "call", "tools", "completions"] {
            let help = run(&mut program(&project), &[command, "--help"], "").output;
            let offers = offer.captures_iter(&help).flat_map(|found| found.iter().skip(1).flatten().last());
            offers.flat_map(|it| it.as_str().split(", ")).for_each(|it| note(&mut names, command, it));
        }
        names
    });
}

#[test]
fn every_reply_has_its_json_fields() {
    hold("fields.txt", |program| {
        let geo: Tree = samples::read(&Path::new(env!("CARGO_MANIFEST_DIR")).join("integration/samples/geo"));
        let mut names = Names::new();
        for (project, calls) in [(shops::python(), calls_in_python()), (samples::lay_out(&geo), calls_in_modules())] {
            let mut dryfit = Dryfit::spawn(program(&project));
            for call in calls.as_array().unwrap() {
                let tool = call[0].as_str().unwrap();
                note_fields(&mut names, tool, &dryfit.data(tool, call[1].clone()));
            }
        }
        names
    });
}

fn calls_in_python() -> Value {
    let (file, gross) = (json!({"file": "app.py"}), json!({"file": "shop/price.py", "target": "gross"}));
    let (place, name) = (json!({"file": "app.py", "line": 4, "character": 12}), json!({"name": "gross"}));
    json!([
        ["list_symbols", file], ["read_symbol", gross], ["read_interface", gross], ["get_signature", gross],
        ["read_imports", file], ["summarize_file", file], ["get_ast_tree", {"file": "app.py", "includeText": true}],
        ["run_query", {"file": "app.py", "query": "(identifier) @name"}],
        ["index_workspace", {"includeStaleReasons": true}], ["get_index_status", {}],
        ["search_symbols", {"query": "gross", "includePreview": true, "contextAfter": 1}],
        ["find_definition", name], ["find_references", name],
        ["find_indexed_definition", name], ["find_indexed_references", name],
        ["lsp_document_symbols", file], ["lsp_definition", place], ["lsp_references", place], ["lsp_hover", place],
        ["lsp_completion", place], ["lsp_signature_help", {"file": "app.py", "line": 4, "character": 17}],
        ["lsp_workspace_symbols", {"query": "gross"}], ["build_context", {"paths": ["app.py"], "detail": "full"}],
        ["definition", {"file": "app.py", "needle": "gross(3)"}], ["references", gross],
        ["edit", {"edits": [text("shop/price.py", "gross(net: int", "gross(tax: int, net: int")]}],
        ["edit", {"edits": [text("app.py", "3", "4")], "dry_run": true}],
        ["edit", {"edits": [text("app.py", "3", "'3'")], "check": "warn"}], ["diagnostics", file], ["undo", {}],
        ["rename", {"file": "shop/price.py", "target": "gross", "new_name": "total"}],
        ["edit", {"edits": [text("app.py", "3", "3 +")], "check": "off"}], ["lsp_diagnostics", file],
        ["workspace_status", {}], ["clear_index", {}],
    ])
}

fn calls_in_modules() -> Value {
    let file = json!({"file": "src/plots.cppm"});
    json!([
        ["workspace_open", {}], ["module_graph", {"name": "plots", "transitive": true}], ["module_search", {"query": "s"}],
        ["workspace_warm", {"files": ["src/plots.cppm"]}], ["workspace_status", {}], ["ast", file],
        ["module_quality", {"minBodyLines": 1, "minStatements": 1}], ["document_symbols", file],
        ["workspace_symbols", {"query": "garden"}], ["format", file], ["workspace_refresh", {}],
        ["code_action", {"file": "src/survey.cpp", "needle": "garden()"}],
    ])
}

fn hold(record: &str, observe: impl Fn(Program<'_>) -> Names) {
    let line = |(holder, names): (String, BTreeSet<String>)| format!("{holder}: {}\n", Vec::from_iter(names).join(" "));
    let released = recorded(record, |release| observe(release).into_iter().map(line).collect());
    let (present, mut lost) = (observe(&Project::command), Vec::new());
    for (holder, names) in released.lines().map(|line| line.split_once(": ").unwrap()) {
        let then = BTreeSet::from_iter(names.split(' ').map(str::to_owned));
        let now = present.get(holder).cloned().unwrap_or_default();
        let breaking = if holder.ends_with(NEEDS) { &now - &then } else { &then - &now };
        lost.extend(breaking.into_iter().map(|name| format!("{holder}: {name}")));
    }
    assert!(released.lines().count() > 5 && lost.is_empty(), "{lost:#?}");
}

fn note(names: &mut Names, holder: &str, name: &str) {
    names.entry(holder.to_owned()).or_default().insert(name.to_owned());
}

/// Each argument with its type, and which of them a call needs.
fn note_schema(names: &mut Names, at: &str, schema: &Value) {
    let required = Vec::from_iter(schema["required"].as_array().into_iter().flatten().filter_map(Value::as_str));
    for (name, part) in schema["properties"].as_object().into_iter().flatten() {
        note(names, at, &format!("{name}:{}", part["type"].as_str().unwrap()));
        note_schema(names, &format!("{at}.{name}"), part);
    }
    if schema["properties"].is_object() {
        required.into_iter().chain(["-"]).for_each(|name| note(names, &format!("{at}{NEEDS}"), name));
    }
    schema["enum"].as_array().into_iter().flatten().for_each(|choice| note(names, at, choice.as_str().unwrap()));
    schema.get("items").into_iter().for_each(|items| note_schema(names, at, items));
}

/// Each field, with its type unless it is null. Those of nested nodes count once.
fn note_fields(names: &mut Names, at: &str, value: &Value) {
    value.as_array().into_iter().flatten().for_each(|item| note_fields(names, at, item));
    for (name, part) in value.as_object().into_iter().flatten() {
        let kind = match part {
            Value::Null => "",
            Value::Bool(_) => ":boolean",
            Value::Number(_) => ":number",
            Value::String(_) => ":string",
            Value::Array(_) => ":array",
            Value::Object(_) => ":object",
        };
        note(names, at, &format!("{name}{kind}"));
        note_fields(names, &format!("{}.{name}", at.trim_end_matches(&format!(".{name}"))), part);
    }
}
