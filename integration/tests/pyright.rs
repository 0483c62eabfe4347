//! pyright's silences, its configuration, and virtual environments.

use serde_json::json;

use crate::client::{Project, body, create, samples, text};
use crate::shops::python;

const SITE: &str = ".venv/lib/python3.12/site-packages";

fn with_environment() -> Project {
    let project = python();
    project.write(".venv/pyvenv.cfg", "home = /usr/bin\n");
    project.write(format!("{SITE}/rates/__init__.py"), "def rate() -> int: ...\n");
    project
}

#[test]
fn an_ignored_file_is_not_called_clean() {
    for (file, content) in [
        ("pyrightconfig.json", "{\"ignore\": [\"app.py\"]}"),
        ("pyproject.toml", "[tool.pyright]\nignore = ['app.py']\n"),
        ("app.py", "# type: ignore\ndef main() -> int:\n    return 1\n"),
    ] {
        let project = python();
        project.write(file, content);
        project
            .start(&[])
            .edit([body("app.py", "main", "return 'x'")])
            .is("applied")
            .says("syntax only")
            .says("ignore");
    }
}

#[test]
fn an_excluded_file_is_judged_all_the_same() {
    let project = python();
    project.write("pyrightconfig.json", "{\"exclude\": [\"app.py\"]}");
    let mut dryfit = project.start(&[]);
    dryfit.edit([body("app.py", "main", "return absent")]).is("rejected");
    dryfit.edit([body("app.py", "main", "return 'x'")]).is("applied").says("warning");
}

#[test]
fn a_changed_configuration_counts_at_once() {
    let project = python();
    let mut dryfit = project.start(&[]);
    dryfit.edit([body("app.py", "main", "return 'x'")]).is("rejected");
    project.write("pyrightconfig.json", "{\"reportReturnType\": false}");
    dryfit.edit([body("app.py", "main", "return 'x'")]).is("applied");
}

#[test]
fn changes_outside_include_are_seen() {
    let project = python();
    project.write("pyrightconfig.json", "{\"include\": [\"shop\"]}");
    project.write("limits.py", "LOW = 1\n");
    let mut dryfit = project.start(&[]);
    let uses =
        |module: &str, name: &str| body("app.py", "main", &format!("from {module} import {name}\nreturn {name}"));
    dryfit.edit([uses("limits", "HIGH")]).is("rejected");
    project.write("limits.py", "HIGH = 9\n");
    dryfit.edit([uses("limits", "HIGH")]).is("applied");
    dryfit.edit([uses("extra", "MORE")]).is("rejected");
    dryfit.edit([create("extra.py", "MORE = 1\n"), uses("extra", "MORE")]).is("applied").says("clean");
}

#[test]
fn the_canary_shows_in_no_reply_and_hides_no_error() {
    let project = Project::new(&[("a.py", "a = 1")]);
    let mut dryfit = project.start(&[]);
    for broken in ["a = (1", "a = '''1", "if a:", "a = 1 + \\"] {
        dryfit.edit([text("a.py", "a = 1", broken)]).is("rejected").says("a.py:1:").omits("anary");
    }
    dryfit.edit([text("a.py", "a = 1", "raise SystemExit")]).is("applied").says("clean");
}

#[test]
fn the_environment_s_packages_resolve_with_or_without_a_configuration() {
    for configuration in [None, Some("{}"), Some("{\"extraPaths\": [\"shop\"]}")] {
        let project = with_environment();
        configuration.into_iter().for_each(|text| project.write("pyrightconfig.json", text));
        let mut dryfit = project.start(&[]);
        dryfit.edit([body("app.py", "main", "import rates\nreturn rates.rate(1)")]).is("rejected").says("app.py:6");
        dryfit.edit([body("app.py", "main", "import rates\nreturn rates.rate()")]).is("applied").says("clean");
    }
}

#[test]
fn the_environment_s_python_version_counts() {
    let project = python();
    project.write("env/pyvenv.cfg", "");
    project.write("env/lib/python3.9/site-packages/README", "");
    let reply = project.start(&[]).edit([body("app.py", "main", "match 1:\n    case _:\n        return 1")]);
    reply.is("rejected").says("3.10");
}

#[test]
fn a_package_installed_meanwhile_is_seen_by_the_next_call() {
    let project = with_environment();
    let mut dryfit = project.start(&[]);
    let uses = |package: &str| body("app.py", "main", &format!("import {package}\nreturn {package}.ONE"));
    dryfit.edit([uses("late")]).is("rejected");
    project.write(format!("{SITE}/late/__init__.py"), "ONE = 1\n");
    dryfit.edit([uses("late")]).is("applied").says("clean");
    project.write(project.outside("checkout/editable.py"), "ONE = 1\n");
    project.write(format!("{SITE}/editable.pth"), format!("{}\n", project.outside("checkout").display()));
    dryfit.edit([uses("editable")]).is("applied").says("clean");
}

#[cfg(unix)]
#[test]
fn nothing_of_the_environment_is_run_even_when_it_is_active() {
    use std::os::unix::fs::PermissionsExt;

    let project = with_environment();
    let witness = project.outside("ran");
    for name in [".venv/bin/python", ".venv/bin/python3", ".venv/bin/node"] {
        project.write(name, format!("#!/bin/sh\n: > '{}'\n", witness.display()));
        std::fs::set_permissions(project.path(name), PermissionsExt::from_mode(0o755)).unwrap();
    }
    let code = format!("import os; open({}, 'w')\n", json!(witness));
    for name in [format!("{SITE}/hook.pth"), format!("{SITE}/sitecustomize.py"), "json.py".to_owned()] {
        project.write(name, &code);
    }
    let mut command = project.command();
    command.env("PATH", format!("{}:{}", project.path(".venv/bin").display(), std::env::var("PATH").unwrap()));
    command.env("VIRTUAL_ENV", project.path(".venv"));
    crate::client::Dryfit::spawn(command).edit([body("app.py", "main", "return 'x'")]).is("rejected");
    assert!(!witness.exists());
}

#[test]
fn a_deleted_file_s_importers_see_what_takes_its_place() {
    let project = python();
    project.write("shop/price.pyi", "def gross(net: int) -> int: ...\n");
    let mut dryfit = project.start(&[]);
    let delete = |file: &str| json!({"op": "delete_file", "file": file});
    dryfit.edit([delete("shop/__init__.py")]).is("rejected").says("app.py:1");
    dryfit.edit([delete("shop/price.pyi"), text("shop/price.py", "gross(net", "gross(a, net")]).is("rejected");
    dryfit.edit([delete("shop/price.pyi")]).is("applied").says("clean");
}

#[test]
fn an_error_of_one_draft_is_not_held_against_the_next() {
    let project = samples::lay_out(&samples::wide_python());
    let mut dryfit = project.start(&["--time-limit", "150"]);
    // pyright meets this error in main.py again while it checks that file's users.
    dryfit.edit([text("markdown_it/renderer.py", "(self, parser: Any = None)", "(self, it: int)")]).is("rejected");
    dryfit
        .edit([text(
            "markdown_it/common/utils.py",
            "def isValidEntityCode(c: int",
            "def isValidEntityCode(c: int, d=0",
        )])
        .is("applied");
}
