//! What `dryfit setup` puts into a client's files.

use serde_json::{Value, json};

use crate::client::{Project, Ran, run};

fn setup(project: &Project, words: &[&str]) -> Ran {
    run(&mut project.command_without_servers(), &[&["setup"], words].concat(), "")
}

fn read(project: &Project, file: &str) -> Value {
    let text = project.read(file);
    match file.ends_with(".toml") {
        true => toml::from_str(&text).unwrap(),
        false => jsonc_parser::parse_to_serde_value(text.trim_start_matches('\u{FEFF}'), &Default::default()).unwrap(),
    }
}

#[test]
fn what_is_written_is_what_is_printed_and_can_be_written_again() {
    for (client, files, before_edit) in [
        ("claude-code", [".mcp.json", ".claude/settings.json"], "PreToolUse"),
        ("codex", [".codex/config.toml"; 2], "PreToolUse"),
        ("cursor", [".cursor/mcp.json", ".cursor/hooks.json"], "preToolUse"),
        ("gemini", [".gemini/settings.json"; 2], "BeforeTool"),
    ] {
        let project = Project::new(&[]);
        let written =
            || Value::from_iter(files.iter().flat_map(|file| read(&project, file).as_object().unwrap().clone()));
        for flags in [&["--hooks"][..], &["--hooks", "--block"], &["--hooks"]] {
            let printed = setup(&project, &[&[client], flags].concat()).exits(0).output.clone();
            let printed: Value = toml::from_str(&printed).or_else(|_| serde_json::from_str(&printed)).unwrap();
            assert_eq!(printed["hooks"][before_edit].to_string().contains("--block"), flags.contains(&"--block"));
            setup(&project, &[&[client, "--write"], flags].concat()).exits(0).prints("Wrote");
            assert_eq!(written(), printed, "{client}");
            let before = project.snapshot();
            setup(&project, &[&[client, "--write"], flags].concat()).exits(0).prints("Already set up");
            assert_eq!(project.snapshot(), before);
        }
    }
    setup(&Project::new(&[]), &["vscode", "--hooks"]).exits(1).remarks("leave --hooks out");
}

#[test]
fn comments_other_entries_and_line_ends_stay() {
    let json = "\u{FEFF}{\n\t// Mine.\n\t\"theme\": \"dark\", /* too */\n\t\"mcpServers\": {\"other\": {\"command\": \"x\"}, \
        \"dryfit\": {\"command\": \"old\", \"args\": [\"--tools\", \"all\"], \"env\": {\"A\": \"1\"}}},\n\t\"hooks\": {\"AfterTool\": [\n\t\t\
        {\"hooks\": [{\"command\": \"fmt\"}, {\"command\": \"dryfit check --hook\"}]},\n\t]}\n}";
    let toml = "# Mine.\nmodel = \"m\" # too\n\n[mcp_servers.dryfit]\ncommand = \"old\" # kept\ntool_timeout_sec = 900\nenv_vars = [\"OWN\"]\n\n\
        [[hooks.Stop]]\n[[hooks.Stop.hooks]]\ntype = \"command\"\ncommand = \"fmt\"\n\n[tui]\nalone = true\n";
    let project = Project::new(&[
        (".gemini/settings.json", &json.replace('\n', "\r\n")),
        (".codex/config.toml", &toml.replace('\n', "\r\n")),
    ]);
    for (client, file, kept) in [
        ("gemini", ".gemini/settings.json", ["\u{FEFF}{\r\n\t// Mine.", "/* too */"]),
        ("codex", ".codex/config.toml", ["# Mine.\r\nmodel = \"m\" # too", "# kept"]),
    ] {
        setup(&project, &[client, "--hooks", "--write"]).exits(0);
        let text = project.read(file);
        assert!(kept.iter().all(|it| text.contains(it)) && !text.replace("\r\n", "").contains('\n'), "{text}");
    }
    let (gemini, codex) = (read(&project, ".gemini/settings.json"), read(&project, ".codex/config.toml"));
    let (servers, after) = (&gemini["mcpServers"], &gemini["hooks"]["AfterTool"]);
    assert_eq!(
        [&servers["other"]["command"], &servers["dryfit"]["args"][1], &servers["dryfit"]["env"]["A"]],
        ["x", "all", "1"]
    );
    assert_eq!((&after[0], after.as_array().unwrap().len()), (&json!({"hooks": [{"command": "fmt"}]}), 2));
    let (variables, stop) = (codex["mcp_servers"]["dryfit"]["env_vars"].to_string(), &codex["hooks"]["Stop"]);
    assert!(["OWN", "GOPATH", "GOFLAGS", "CARGO_HOME", "RUSTUP_HOME"].iter().all(|name| variables.contains(name)));
    assert_eq!((&stop[0]["hooks"][0]["command"], &codex["tui"]), (&json!("fmt"), &json!({"alone": true})));
    assert_eq!(codex["mcp_servers"]["dryfit"]["tool_timeout_sec"], 900);
    assert!(stop[1]["hooks"][0]["command"].as_str().unwrap().contains("check --hook"));
}

#[test]
fn a_file_that_its_client_would_refuse_is_merged_and_named() {
    let project = Project::new(&[(".claude/settings.json", "// Mine.\n{}")]);
    setup(&project, &["claude-code", "--hooks", "--write"]).exits(0).remarks("will not read that file");
    assert!(project.read(".claude/settings.json").starts_with("// Mine."));
}

#[test]
fn a_file_that_cannot_be_read_is_named_and_all_are_left_alone() {
    for content in [
        "{\"a\": ",
        "[]",
        "{\"hooks\": []}",
        "{\"hooks\": {\"Stop\": {}}}",
        "{\"a\": 1 \"b\": 2}",
        "{\"hooks\": {}, \"hooks\": {}}",
        "\0",
    ] {
        let project = Project::new(&[(".claude/settings.json", content), (".codex/config.toml", content)]);
        let before = project.snapshot();
        setup(&project, &["claude-code", "--hooks", "--write"])
            .exits(1)
            .remarks("settings.json")
            .remarks("nothing was written");
        setup(&project, &["codex", "--write"]).exits(1).remarks("config.toml");
        assert_eq!(project.snapshot(), before);
    }
}

#[cfg(unix)]
#[test]
fn a_link_stays_a_link_and_the_hook_runs_in_a_shell() {
    use std::os::unix::fs::PermissionsExt;

    let project = Project::new(&[("../dotfiles/settings.json", "{}"), (".claude/notes", ""), ("a.py", "x = )\n")]);
    let real = project.outside("dotfiles/settings.json");
    std::fs::set_permissions(&real, PermissionsExt::from_mode(0o600)).unwrap();
    std::os::unix::fs::symlink(&real, project.path(".claude/settings.json")).unwrap();
    setup(&project, &["claude-code", "--hooks", "--write", "--workspace-root", "."]).exits(0);
    assert!(
        project.path(".claude/settings.json").is_symlink()
            && real.metadata().unwrap().permissions().mode() & 0o777 == 0o600
    );

    let settings = read(&project, ".claude/settings.json");
    let line = settings["hooks"]["PostToolUse"][0]["hooks"][0]["command"].as_str().unwrap();
    let event = json!({"tool_input": {"file_path": project.path("a.py")}}).to_string();
    run(std::process::Command::new("/bin/sh").env("PATH", ""), &["-c", line], &event).exits(2).remarks("a.py:1:");
}

#[test]
fn the_published_files_give_the_crate_s_version() {
    let [plugin, server] = [".claude-plugin/plugin.json", "server.json"].map(|file| {
        let path = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join(file);
        serde_json::from_slice::<Value>(&std::fs::read(path).unwrap()).unwrap()
    });
    assert_eq!(
        [&plugin["version"], &server["version"], &server["packages"][0]["version"]],
        [env!("CARGO_PKG_VERSION"); 3]
    );
    assert!(server["description"].as_str().unwrap().len() <= 100);
}
