//! What git does to the files is not the agent's doing, and hides nothing that is.

use serde_json::json;

use super::{BREAK, SIGNATURE, committed_shop, sh, shell};
use crate::client::{Agent, Project};

/// The branch `broken` has a signature that its caller does not fit, and a new file with an error.
fn with_branch() -> Project {
    let project = committed_shop();
    let change = format!("{BREAK}; echo 'x: str = 1' > more.py");
    assert!(sh(
        &project,
        &format!("git checkout -b broken; {change}; git add .; git commit -m broken; git checkout main")
    ));
    project
}

#[test]
fn a_checkout_a_pull_or_a_clone_is_not_blamed() {
    let project = with_branch();
    let agent = Agent::new(&project).started();
    for script in [
        "git checkout broken",
        "git checkout main",
        "git pull . broken",
        "git reset --hard HEAD^",
        "git clone -b broken . vendored",
    ] {
        shell(&agent, script).is_silent();
    }
    agent.stop().is_silent();
    let said = shell(&agent, "git checkout broken; sed -i 's/str(net)/net/' shop/price.py");
    assert!(!said.exits(2).remarks("shop/price.py:6:").remarks.contains("app.py"));
}

#[test]
fn a_checkout_that_no_event_followed_is_not_blamed_on_the_next_edit() {
    let project = with_branch();
    let agent = Agent::new(&project).started();
    assert!(sh(&project, "git checkout broken"));
    agent.edit("shop/price.py", "net * 2", "net * 3").is_silent();
    agent.edit("shop/price.py", "str(net)", "net").exits(2).remarks("1 new error");
}

#[test]
fn a_merge_that_stops_at_a_conflict_is_not_blamed() {
    let project = with_branch();
    assert!(sh(&project, "sed -i 's/gross(net: int)/gross(net: int = 0)/' shop/price.py; git commit -am default"));
    let agent = Agent::new(&project).started();
    shell(&agent, "! git merge broken").is_silent();
    agent.stop().is_silent();
}

#[test]
fn a_stash_of_the_user_s_is_not_blamed() {
    for way in ["pop", "apply"] {
        let project = committed_shop();
        assert!(sh(&project, &format!("{BREAK}; echo 'x: str = 1' > more.py; git stash -u")));
        let agent = Agent::new(&project).started();
        shell(&agent, &format!("git stash {way}")).is_silent();
        shell(&agent, "git stash -u").is_silent();
        shell(&agent, "git stash pop").is_silent();
        agent.stop().is_silent();
    }
}

#[test]
fn the_agent_s_own_error_survives_all_that_git_does() {
    for (away, back) in [
        ("git stash", "git stash pop"),
        ("git checkout -b own; git commit -am own; git checkout main", "git checkout own"),
    ] {
        let project = committed_shop();
        let agent = Agent::new(&project).started();
        agent.edit("shop/price.py", SIGNATURE[0], SIGNATURE[1]).exits(2);
        shell(&agent, away).is_silent();
        agent.stop().is_silent();
        shell(&agent, back);
        agent.stop().exits(2).remarks("app.py:5:");
    }
    for after in [
        "git commit -am own",
        "git stash; git stash pop",
        "git commit -am own; git checkout -b other",
        "git commit -am own; git reset --soft HEAD~",
    ] {
        let project = committed_shop();
        shell(&Agent::new(&project).started(), &format!("{BREAK}; {after}")).exits(2).remarks("app.py:5:");
    }
    let project = committed_shop();
    let agent = Agent::new(&project).started();
    shell(&agent, "git checkout -b own; echo '# Mine.' >> shop/price.py").is_silent();
    shell(&agent, &format!("git commit -am own; git checkout main; {BREAK}")).exits(2).remarks("app.py:5:");
    shell(&agent, "git checkout .").is_silent();
    shell(&agent, &format!("{BREAK}; git stash")).is_silent();
    shell(&agent, "git stash pop").exits(2).remarks("app.py:5:");
}

#[test]
fn the_agent_s_own_error_survives_a_merge_into_its_file() {
    for steps in [
        &["git commit -am own", "git rebase other"][..],
        &["git commit -am own; git merge other"],
        &["git stash", "git merge other", "git stash pop"],
    ] {
        let project = committed_shop();
        assert!(sh(
            &project,
            "git checkout -b other; echo 'theirs: str = 1' >> shop/price.py; git commit -am other; git checkout main"
        ));
        let agent = Agent::new(&project).started();
        agent.edit("shop/price.py", SIGNATURE[0], SIGNATURE[1]).exits(2);
        steps.iter().for_each(|step| drop(shell(&agent, step)));
        agent.stop().exits(2).remarks("1 new error").remarks("app.py:5:");
    }
}

#[test]
fn a_worktree_is_a_workspace_of_its_own() {
    let in_checkout = |project: &Project| {
        let mut command = project.command();
        command.env("CLAUDE_PROJECT_DIR", &project.root);
        command
    };
    for tree in ["trees/inner", "../beside"] {
        let project = committed_shop();
        let agent = Agent { command: in_checkout, ..Agent::new(&project) }.started();
        shell(&agent, &format!("git worktree add {tree}")).is_silent();
        agent.edit(&format!("{tree}/old.py"), "other = 1", "other = 2").is_silent();
        assert!(sh(&project, &format!("cd {tree}; {BREAK}")));
        let call =
            json!({"tool_name": "Bash", "tool_input": {"command": BREAK}, "cwd": project.path(tree).join("shop")});
        agent.event("PostToolUse", call).exits(2).remarks("1 new error").remarks("\napp.py:5:");
        project.replace("app.py", "gross(3)", "the_user_s_own");
        let in_tree = json!({"tool_name": "Bash", "tool_input": {"command": "ls"}, "cwd": project.path(tree)});
        agent.event("PostToolUse", in_tree).is_silent();
        assert!(!agent.event("Stop", json!({"cwd": project.path(tree)})).exits(2).remarks.contains("the_user_s_own"));
        agent.stop().exits(2).remarks("1 new error").remarks(tree.rsplit('/').next().unwrap());
    }
    let project = committed_shop();
    let agent = Agent { command: in_checkout, ..Agent::new(&project) }.started();
    shell(&agent, &format!("git worktree add ../beside; cd ../beside; {BREAK}")).exits(2).remarks("app.py:5:");
}

#[test]
fn with_no_baseline_and_no_word_of_the_event_git_s_text_serves() {
    let project = committed_shop();
    project.replace("old.py", "other = 1", "other = 2");
    project.write("old.py", project.read("old.py").replace('\n', "\r\n"));
    let write = |session, file| {
        let input = json!({"file_path": project.path(file), "content": project.read(file)});
        Agent { session, ..Agent::new(&project) }
            .event("PostToolUse", json!({"tool_name": "Write", "tool_input": input}))
    };
    write("first", "old.py").is_silent();
    project.replace("shop/price.py", SIGNATURE[0], SIGNATURE[1]);
    write("second", "shop/price.py").exits(2).remarks("app.py:5:");
    let said = Agent { session: "third", ..Agent::new(&project) }.after("sed");
    assert!(!said.exits(2).remarks("app.py:5:").remarks.contains("old.py"));
}

#[test]
fn what_git_ignores_counts_where_the_project_imports_it() {
    let project = committed_shop();
    for (file, text) in [
        (".gitignore", "made/\n"),
        ("made/api.py", "def call(): ...\n"),
        ("user.py", "from made.api import call\n\ncall()\n"),
    ] {
        project.write(file, text);
    }
    let agent = Agent::new(&project).started();
    shell(&agent, "echo 'x: str = 1' > made/output.py").is_silent();
    shell(&agent, "echo 'x: str = 2' > made/output.py").is_silent();
    shell(&agent, "echo 'def call(a): ...' > made/api.py").exits(2).remarks("user.py:3:");
}
