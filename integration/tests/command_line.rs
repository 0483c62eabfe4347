//! `dryfit doctor`, `dryfit check` and its hook, with the real servers.

use serde_json::json;

use crate::client::{Project, Ran, run};
use crate::shops;

fn doctor(project: &Project) -> Ran {
    let before = project.snapshot();
    let report = run(&mut project.command(), &["doctor"], "");
    assert_eq!(project.snapshot(), before);
    report
}

#[test]
fn doctor_sees_each_server_catch_a_mistake() {
    for (project, fact) in
        [(shops::python(), "interpreter"), (shops::go(), "for gopls"), (shops::cpp(), "build/compile_commands.json")]
    {
        doctor(&project).exits(0).prints(fact).prints("version").prints("caught a mistake").prints("Nothing to mend");
    }
}

#[test]
fn doctor_says_how_to_get_a_compile_database() {
    let project = Project::new(&[("main.cpp", "int main() {}\n")]);
    doctor(&project).exits(1).prints("CMAKE_EXPORT_COMPILE_COMMANDS");
}

#[test]
fn doctor_notices_a_server_that_is_told_to_look_away() {
    let project = shops::python();
    project.write("pyrightconfig.json", r#"{"ignore": ["**"]}"#);
    doctor(&project).exits(1).prints("1 thing to mend");
}

#[test]
fn check_and_the_hook_report_a_type_error() {
    let project = shops::python();
    run(&mut project.command(), &["check", "app.py"], "").exits(0).remarks("clean (pyright)");
    project.write("app.py", project.read("app.py").replace("gross(3)", "gross('3')"));
    run(&mut project.command(), &["check", "app.py"], "").exits(1).prints("app.py:5:18: error: ");

    let event = json!({"tool_input": {"file_path": project.path("app.py")}}).to_string();
    let mut hook = project.command();
    run(hook.env("CLAUDE_PROJECT_DIR", &project.root), &["check", "--hook"], &event).exits(2).remarks("app.py:5:18");
}

#[test]
fn an_old_error_does_not_alarm_the_doctor() {
    let project = shops::go_with(&[("a.go", "package m\n\nvar A int = \"x\"\n")]);
    doctor(&project).exits(0).prints("old errors");
    let unparsed = shops::go_with(&[("a.go", "package m\n\nfunc F( {}\n")]);
    doctor(&unparsed).exits(0).prints("syntax error at a.go:3");
    doctor(&Project::new(&[("a.py", "text = '''open\n")])).exits(0);
}
