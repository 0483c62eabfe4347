//! The commands, on a machine that has no language server.

use serde_json::{Value, json};

use crate::client::{Dryfit, Project, Ran, binary, create, run};

fn dryfit(project: &Project, words: &[&str], input: &str) -> Ran {
    run(&mut project.command_without_servers(), words, input)
}

#[test]
fn call_prints_the_reply_and_tells_failure_from_a_wrong_call() {
    let project = Project::new(&[("a.py", "def f(): ...\n")]);
    let listed = Ran { code: 0, output: "function f (line 1)\n".to_owned(), remarks: String::new() };
    assert_eq!(dryfit(&project, &["call", "list_symbols", r#"{"file": "a.py"}"#], ""), listed);
    assert_eq!(dryfit(&project, &["call", "list_symbols"], "\u{feff}{\"file\": \"a.py\"}\r\n"), listed);
    dryfit(&project, &["call", "list_symbols", r#"{"file": "b.py"}"#], "").exits(1);
    for [tool, json] in [["list_symbol", "{}"], ["list_symbols", "{}"], ["list_symbols", "{"], ["list_symbols", "[]"]] {
        dryfit(&project, &["call", tool, json], "").exits(2);
    }
}

#[test]
fn call_prints_all_pages_of_a_reply() {
    let preview = json!({"edits": [create("a.txt", &("line\n".repeat(3_000) + "last\n"))], "dry_run": true});
    let ran = dryfit(&Project::new(&[]), &["call", "edit"], &preview.to_string());
    ran.exits(0).prints("+last");
}

#[test]
fn check_prints_one_line_for_each_error() {
    let project = Project::new(&[("good.py", "x = 1\n"), ("lib/bad.py", "x = 1\ny = )\n")]);
    assert_eq!(dryfit(&project, &["check", "good.py"], "").exits(0).remarks("syntax only").output, "");
    dryfit(&project, &["check", "lib/bad.py", "good.py"], "").exits(1).prints("lib/bad.py:2:").prints(": error: ");
    dryfit(&project, &["check", "absent.py"], "").exits(1).remarks("no such file");

    let mut below = project.command_without_servers();
    below.current_dir(project.path("lib")).env("WORKSPACE_ROOT", &project.root);
    run(&mut below, &["check", "bad.py"], "").exits(1).prints("lib/bad.py:2:");
}

#[test]
fn the_hook_tells_the_agent_of_errors_and_is_otherwise_silent() {
    let project = Project::new(&[("good.py", "x = 1\n"), ("bad.py", "y = )\n"), ("lib/notes.md", ")\n")]);
    project.write("../plan.py", "y = )\n");
    let hook = |tool_input: Value| {
        let event = json!({"hook_event_name": "PostToolUse", "cwd": project.path("lib"), "tool_input": tool_input});
        let mut command = project.command_without_servers();
        command.current_dir(project.path("lib")).env("CLAUDE_PROJECT_DIR", &project.root);
        run(&mut command, &["check", "--hook"], &event.to_string())
    };
    assert_eq!(hook(json!({"file_path": project.path("bad.py")})).exits(2).remarks("bad.py:1:").output, "");
    hook(json!({"file_path": "../bad.py"})).exits(2);

    let silence = Ran { code: 0, output: String::new(), remarks: String::new() };
    for file in ["good.py", "lib/notes.md", "deleted.py", "../plan.py"] {
        assert_eq!(hook(json!({"file_path": project.path(file)})), silence, "{file}");
    }
    assert_eq!(hook(json!({"command": "ls"})), silence);
    dryfit(&project, &["check", "--hook"], "bad.py").exits(1).remarks("tool_input");
}

#[test]
fn doctor_names_the_command_that_installs_each_missing_server() {
    let project = Project::new(&[("a.py", ""), ("b.go", "package b\n"), ("c.rb", "")]);
    let report = dryfit(&project, &["doctor"], "");
    report.exits(1).prints("npm install").prints("go install").prints("ruby").prints("2 things to mend");
    assert!(!report.output.contains("clangd"), "{}", report.output);
}

#[test]
fn doctor_passes_where_no_server_is_needed_unless_a_profile_is_broken() {
    dryfit(&Project::new(&[]), &["doctor"], "").exits(0).prints("No source file");
    let project = Project::new(&[("a.rb", "")]);
    dryfit(&project, &["doctor"], "").exits(0).prints("Nothing to mend");
    project.write(project.home().join("lsp-profiles/gopls.toml"), "comands = []\n");
    dryfit(&project, &["doctor"], "").exits(1).prints("comands");
}

/// The server's entry in what `setup` prints.
fn entry(project: &Project, client: &str, flags: &[&str]) -> Value {
    let ran = dryfit(project, &[&["setup", client], flags].concat(), "");
    let printed = &ran.exits(0).output;
    match client {
        "codex" => toml::from_str::<Value>(printed).unwrap()["mcp_servers"]["dryfit"].take(),
        "vscode" => serde_json::from_str::<Value>(printed).unwrap()["servers"]["dryfit"].take(),
        _ => serde_json::from_str::<Value>(printed).unwrap()["mcpServers"]["dryfit"].take(),
    }
}

#[test]
fn setup_gives_each_client_the_root_in_the_way_that_it_needs() {
    let project = Project::new(&[]);
    let before = project.snapshot();
    for (client, kind, args) in [
        ("claude-code", json!("stdio"), json!([])),
        ("claude-desktop", Value::Null, json!(["--workspace-root", project.root])),
        ("codex", Value::Null, json!([])),
        ("cursor", json!("stdio"), json!(["--workspace-root", "${workspaceFolder}"])),
        ("vscode", json!("stdio"), json!(["--workspace-root", "${workspaceFolder}"])),
        ("gemini", Value::Null, json!([])),
    ] {
        let entry = entry(&project, client, &[]);
        assert_eq!((&entry["type"], &entry["args"]), (&kind, &args), "{client}");
        assert_eq!(dunce::canonicalize(entry["command"].as_str().unwrap()).ok(), dunce::canonicalize(binary()).ok());
    }
    assert_eq!(project.snapshot(), before);
    assert_eq!(entry(&project, "codex", &["--time-limit", "100"])["tool_timeout_sec"], 115);
    dryfit(&project, &["setup", "ed"], "").exits(2).remarks("claude-code");
}

#[test]
fn what_setup_prints_starts_a_server_with_the_settings_that_it_was_given() {
    let project = Project::new(&[("lib/a.py", "x = 1\n")]);
    let entry = entry(&project, "cursor", &["--workspace-root", "lib", "--read-only", "--tools", "edit,index"]);
    let mut command = project.command_without_servers();
    command.current_dir(project.outside("")).args(entry["args"].as_array().unwrap().iter().filter_map(Value::as_str));
    let mut server = Dryfit::spawn(command);
    server.call("list_symbols", json!({"file": "a.py"})).says("variable x");
    server.edit([create("b.txt", "")]).fails().says("--read-only");
    let listed = server.request("tools/list", json!({})).to_string();
    assert!(listed.contains("\"add_key\"") && listed.contains("\"run_query\"") && !listed.contains("\"undo\""));
}

#[test]
fn completions_know_the_commands_and_the_tools() {
    let project = Project::new(&[]);
    for shell in ["bash", "zsh", "fish", "powershell", "elvish"] {
        dryfit(&project, &["completions", shell], "").exits(0).prints("doctor").prints("read-only");
    }
    for shell in ["bash", "zsh"] {
        dryfit(&project, &["completions", shell], "").prints("replace_function_body");
    }
}

#[test]
fn a_pipe_gets_no_colour_unless_it_is_forced() {
    let project = Project::new(&[("bad.py", "y = )\n")]);
    let rejected = json!({"file": "new.py", "content": "("}).to_string();
    for words in [&["doctor"][..], &["check", "bad.py"], &["call", "create_file", &rejected], &["--help"]] {
        let has_colour = |forced: &str| {
            let mut command = project.command_without_servers();
            let ran = run(command.env_remove("NO_COLOR").env("CLICOLOR_FORCE", forced), words, "");
            (ran.output + &ran.remarks).contains('\u{1b}')
        };
        assert_eq!([has_colour(""), has_colour("1")], [false, true], "{words:?}");
    }
}

#[test]
fn the_page_on_tools_is_what_the_catalogue_prints() {
    let project = Project::new(&[]);
    let printed = dryfit(&project, &["tools", "--tools", "all"], "").output;
    let is_current = printed == include_str!("../../docs/tools.md");
    assert!(is_current, "run: cargo run -- tools --tools all > docs/tools.md");
    assert!(printed.contains(&dryfit(&project, &["tools", "rename"], "").prints("new_name").output));
    dryfit(&project, &["tools", "renam"], "").exits(1).remarks("`rename`");
}

#[test]
fn a_closed_pipe_ends_a_command_quietly() {
    let project = Project::new(&[("a.py", "x = )\n")]);
    for (words, code) in [(&["check", "a.py"][..], 1), (&["doctor"], 1), (&["setup", "codex"], 0), (&["tools"], 0)] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let mut command = project.command_without_servers();
        command.args(words).env("CLICOLOR_FORCE", "1").stdout(writer.try_clone().unwrap()).stderr(writer);
        assert_eq!(command.status().unwrap().code(), Some(code), "{words:?}");
    }
}
