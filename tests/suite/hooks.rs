//! The guard's events and answers, where the syntax gate or a scripted server is judge enough.

use serde_json::{Value, json};

use crate::client::{Agent, Project, Ran, Reply, run, text};
use crate::scripted::{Scripted, eventually};

const GOOD: &str = "def f():\n    return 1\n";

fn project() -> Project {
    Project::new(&[("a.py", GOOD), ("b.py", GOOD), ("old.py", "x = 1\ny = )\n")])
}

fn answer(ran: &Ran) -> Value {
    serde_json::from_str(&ran.exits(0).output).unwrap()
}

#[test]
fn each_error_is_given_once_and_holds_the_agent_until_it_is_mended() {
    let project = project();
    let agent = Agent::without_servers(&project).started();
    agent.edit("old.py", "x = 1", "x = 2").is_silent();
    agent.edit("a.py", "1", ")").exits(2).remarks("a.py:2:");
    agent.edit("a.py", "def", "# Moved down.\ndef").is_silent();
    agent.after("ls").is_silent();
    let second = agent.edit("b.py", "1", "]");
    assert!(!second.exits(2).remarks("b.py:2:").remarks("1 error that was reported earlier").remarks.contains("a.py"));
    agent.stop().exits(2).remarks("a.py:3:").remarks("b.py:2:");
    agent.event("Stop", json!({"stop_hook_active": true})).is_silent();
    agent.edit("a.py", "return )", "return 1").is_silent();
    agent.edit("b.py", "]", "1").is_silent();
    agent.stop().is_silent();
    agent.edit("b.py", "1", "]").exits(2).remarks("b.py:2:");
}

#[test]
fn an_old_error_that_is_mended_and_comes_back_stays_old() {
    let project = project();
    let agent = Agent::without_servers(&project).started();
    agent.edit("old.py", ")", "2").is_silent();
    agent.edit("old.py", "y = 2", "y = )").is_silent();
    std::fs::remove_file(project.path("old.py")).unwrap();
    project.write("moved.py", "w = 0\nx = 1\ny = )\n");
    agent.after("mv and sed").is_silent();
    agent.stop().is_silent();
}

#[test]
fn the_baseline_belongs_to_one_session_and_outlasts_its_process() {
    let project = project();
    let first = Agent::without_servers(&project).started();
    project.replace("a.py", "1", ")");
    let second = Agent { session: "second", ..first.clone() }.started();
    run(&mut project.command(), &["stop"], "").exits(0);
    first.event("SessionStart", json!({"source": "compact"})).is_silent();
    first.stop().exits(2).remarks("a.py:2:");
    second.stop().is_silent();
    let alone = |project: &Project| {
        let mut command = project.command_without_servers();
        command.env("DRYFIT_ALONE", "1");
        command
    };
    Agent { command: alone, ..first.clone() }.stop().exits(2).remarks("a.py:2:");
    Agent { command: alone, ..second }.edit("b.py", "1", ")").exits(2).remarks("b.py:2:");
}

#[test]
fn two_agents_in_one_tree_answer_each_for_its_own_errors() {
    let project = project();
    let first = Agent::without_servers(&project).started();
    let second = Agent { session: "second", ..first.clone() }.started();
    first.edit("a.py", "1", ")").exits(2);
    second.edit("a.py", "def", "# Moved down.\ndef").is_silent();
    assert!(!second.edit("b.py", "1", ")").exits(2).remarks("b.py:2:").remarks.contains("a.py"));
    first.after("ls").is_silent();
    assert!(!first.stop().exits(2).remarks("a.py:3:").remarks.contains("b.py"));

    project.write("c.py", ")");
    for agent in [second, first] {
        agent.after("a command that may have been the one").exits(2).remarks("c.py:1:");
    }
}

#[test]
fn what_the_user_breaks_between_two_turns_is_not_the_agent_s() {
    let project = project();
    let agent = Agent::without_servers(&project).started();
    agent.edit("a.py", "1", ")").exits(2);
    agent.event("Stop", json!({"stop_hook_active": true})).is_silent();
    project.replace("b.py", "1", ")");
    project.replace("a.py", "def", "x = ]\n\n\ndef");
    agent.event("UserPromptSubmit", json!({"prompt": "go on"})).is_silent();
    agent.stop().exits(2).remarks("leave 1 new error").remarks("a.py:5:");
}

#[test]
fn with_only_the_event_after_an_edit_that_event_gives_the_baseline() {
    let project = project();
    let agent = Agent::without_servers(&project);
    agent.edit("old.py", "x = 1", "x = 2").is_silent();
    project.replace("b.py", "1", ")");
    assert!(!agent.edit("a.py", "return 1", "return ]").exits(2).remarks("a.py:2:").remarks.contains("b.py"));

    let write = |session, response: Value| {
        let input = json!({"file_path": project.path("old.py"), "content": project.read("old.py")});
        Agent { session, ..agent.clone() }
            .event("PostToolUse", json!({"tool_name": "Write", "tool_input": input, "tool_response": response}))
    };
    write("told", json!({"type": "update", "originalFile": "y = )\n"})).is_silent();
    assert!(!write("new", json!({"type": "create", "originalFile": null})).exits(2).remarks.contains("may be old"));
    write("untold", json!({"type": "update", "originalFile": null}))
        .exits(2)
        .remarks("old.py:2:")
        .remarks("may be old");

    let patch = "*** Begin Patch\n*** Update File: old.py\n@@\n-x = 1\n+x = 2\n*** End Patch";
    Agent { session: "patched", ..agent }
        .event("PostToolUse", json!({"tool_name": "apply_patch", "tool_input": {"command": patch}}))
        .is_silent();
}

#[test]
fn a_file_as_windows_saves_it_gives_the_same_answers() {
    let saved = |text: &str| format!("\u{FEFF}{}", text.replace('\n', "\r\n"));
    let project = Project::new(&[("a.py", &saved("x = 1\nw = 1\ny = )\n"))]);
    let agent = Agent::without_servers(&project);
    agent
        .event_with(&["--block"], "PreToolUse", agent.replacing("a.py", "x = 1\nw = 1", "x = 1\nw = ]"))
        .exits(2)
        .remarks("a.py:2:");
    project.write("a.py", saved("x = 2\nw = 2\ny = )\n"));
    Agent { session: "other", ..agent.clone() }
        .event("PostToolUse", agent.replacing("a.py", "x = 1\nw = 1", "x = 2\nw = 2"))
        .is_silent();
}

#[test]
fn each_client_is_answered_so_that_its_model_hears_it() {
    let project = project();
    let (file, roots) = (project.path("a.py"), json!([project.root]));
    let broken = |session| {
        project.write("a.py", GOOD);
        let agent = Agent { session, ..Agent::without_servers(&project) }.started();
        project.replace("a.py", "1", ")");
        agent
    };
    let says = |text: &Value| assert!(text.as_str().is_some_and(|text| text.contains("a.py:2:")), "{text}");

    let codex = broken("codex");
    let after = answer(
        &codex.event("PostToolUse", json!({"turn_id": "1", "tool_name": "Bash", "tool_input": {"command": "sed"}})),
    );
    says(&after["hookSpecificOutput"]["additionalContext"]);
    let stop = codex.event("Stop", json!({"turn_id": "1", "stop_hook_active": false}));
    says(&if cfg!(windows) { answer(&stop)["reason"].clone() } else { stop.exits(2).remarks.clone().into() });

    let gemini = broken("gemini");
    let after = answer(
        &gemini
            .event("AfterTool", json!({"tool_name": "write_file", "tool_input": {"file_path": "a.py", "content": ""}})),
    );
    assert_eq!(after["hookSpecificOutput"]["hookEventName"], "AfterTool");
    says(&after["hookSpecificOutput"]["additionalContext"]);
    gemini.event("AfterAgent", json!({})).exits(2).remarks("a.py:2:");

    broken("failing")
        .event("PostToolUseFailure", json!({"tool_name": "Bash", "tool_input": {"command": "sed; false"}}))
        .exits(2);

    broken("cursor");
    let cursor = |name: &str, mut fields: Value| {
        (fields["conversation_id"], fields["hook_event_name"], fields["workspace_roots"]) =
            ("cursor".into(), name.into(), roots.clone());
        let mut command = project.command_without_servers();
        answer(&run(
            command.current_dir(project.outside("")),
            &["check", "--hook", "--block"],
            &format!("\u{FEFF}\u{FEFF}{fields}"),
        ))
    };
    says(
        &cursor("postToolUse", json!({"tool_name": "Shell", "tool_input": {"command": "sed"}, "cwd": ""}))["additional_context"],
    );
    says(&cursor("stop", json!({"status": "completed", "loop_count": 0}))["followup_message"]);
    cursor("postToolUse", json!({"tool_name": "Shell", "tool_input": {"command": "ls"}}));
    assert_eq!(cursor("stop", json!({"status": "completed", "loop_count": 1})), json!({}));
    assert_eq!(cursor("stop", json!({"status": "aborted", "loop_count": 0})), json!({}));
    project.write("a.py", GOOD);
    let write = |content: &str| {
        cursor("preToolUse", json!({"tool_name": "Write", "tool_input": {"file_path": file, "content": content}}))
    };
    let denial = write("def f():\n    return )\n");
    assert_eq!((&denial["permission"], &denial["user_message"]), (&json!("deny"), &denial["agent_message"]));
    says(&denial["agent_message"]);
    assert_eq!(write("x = 1\n"), json!({}));
}

#[test]
fn a_denied_edit_is_a_draft_for_any_front() {
    let project = project();
    let (agent, before) = (Agent::without_servers(&project), project.snapshot());
    let block = |old, new| agent.event_with(&["--block"], "PreToolUse", agent.replacing("a.py", old, new));
    agent.event("PreToolUse", agent.replacing("a.py", "1", "(")).is_silent();
    block("1", "2").is_silent();
    block("absent", "(").is_silent();
    let denial = Reply { is_error: true, text: block("1", "(").exits(2).remarks.clone() };
    assert_eq!(project.snapshot(), before);
    run(&mut project.command(), &["stop"], "").exits(0);
    let rest = json!({"draft": denial.draft(), "edits": [text("a.py", "return (", "return ()")]});
    project.start_without_servers(&[]).call("edit", rest).is("applied");
    assert_eq!(project.read("a.py"), GOOD.replace('1', "()"));
}

#[test]
fn no_input_and_no_fault_stops_the_agent() {
    let project = project();
    let hook = |flags: &[&str], input: &str| {
        run(&mut project.command_without_servers(), &[&["check", "--hook"], flags].concat(), input)
    };
    for malformed in ["", "a.py", "[]", "{}", "null", &"[".repeat(100_000)] {
        hook(&["--block"], malformed).exits(1).remarks("--hook reads one event");
    }
    hook(&["--unknown-flag"], "").exits(1);
    let agent = Agent::without_servers(&project);
    agent.event("Notification", json!({})).is_silent();
    agent
        .event("PostToolUse", json!({"tool_name": 7, "tool_input": {"file_path": [], "edits": 1}, "cwd": "absent"}))
        .is_silent();
    let huge = json!({"file_path": project.path("big.py"), "content": "#".repeat(33 << 20)});
    agent.event_with(&["--block"], "PreToolUse", json!({"tool_name": "Write", "tool_input": huge})).is_silent();

    run(&mut project.command(), &["stop"], "").exits(0);
    let files = ignore::WalkBuilder::new(project.home()).build().flatten().map(ignore::DirEntry::into_path);
    let store = files.into_iter().find(|file| file.ends_with("baselines-1.sqlite")).unwrap();
    std::fs::write(store, "damaged ".repeat(1_000)).unwrap();
    agent.stop().is_silent();
    agent.edit("a.py", "return 1", "return )").exits(2);
}

#[test]
fn a_check_that_did_not_finish_is_a_fault_and_is_taken_up_at_the_stop() {
    let scripted = Scripted::start(&["pull"], "", &[]);
    let agent = Agent::without_servers(&scripted.project).started();
    scripted.project.replace("a.py", "0", "0  # BAD LATE");
    let call = agent.replacing("a.py", "0", "0  # BAD LATE");
    agent.event_with(&["--time-limit", "2"], "PostToolUse", call).exits(1);
    scripted.release();
    agent.stop().exits(2).remarks("that is bad");
}

#[test]
fn the_start_warms_the_server_and_no_edit_is_judged_twice() {
    let mut scripted = Scripted::start(&["pull"], "", &[]);
    Agent::without_servers(&scripted.project).started();
    eventually(|| scripted.count("pull") > 0);
    scripted.write("fine").is("applied");
    let known = json!({"edits": [text("a.py", "fine", "fine BAD")], "check": "warn"});
    scripted.dryfit.call("edit", known).is("applied");
    let (agent, asked) = (Agent::without_servers(&scripted.project), scripted.count("pull"));
    agent.event("PostToolUse", json!({"tool_name": "mcp__dryfit__edit", "tool_input": {}})).is_silent();
    assert_eq!(scripted.count("pull"), asked);
    agent.stop().exits(2).remarks("that is bad");

    agent.edit("a.py", " BAD", "").is_silent();
    agent.event_with(&["--block"], "PreToolUse", agent.replacing("a.py", "fine", "good")).is_silent();
    let asked = scripted.count("pull");
    agent.edit("a.py", "fine", "good").is_silent();
    agent.stop().is_silent();
    assert_eq!((scripted.count("pull"), scripted.count("start")), (asked, 1));
}
