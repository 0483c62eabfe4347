//! mypy, ty and pyrefly, and their settings.

use super::{NO_TRUST, TRUST, Trial, shell};
use crate::client::{Dryfit, Project, create, text};

const COUNT: &str = "def count(words: list[str]) -> int:\n    total = 0\n    return total\n";
const ONLY_MYPY_REFUSES: &str = "total = 0\n    total = 'x'\n    total = 1";
const ONLY_PYRIGHT_REFUSES: &str =
    "rows: object = words\n    total = 0\n    if hasattr(rows, 'size'):\n        total += rows.size";

fn project(name: &str, settings: &str) -> Project {
    Project::new(&[(name, settings), ("a.py", COUNT), ("b.py", "from a import count\n\nN: int = count([])\n")])
}

#[test]
fn mypy_decides_in_place_of_pyright_except_about_code_that_could_not_run() {
    let mut trial = Trial::new(project("mypy.ini", "[mypy]\r\nstrict = True\r\npretty = True\r\n"), TRUST, "mypy .");
    trial.breaks([text("a.py", "total = 0", ONLY_MYPY_REFUSES)]).says("a.py:3:13").says("mypy");
    trial.builds([text("a.py", "total = 0", ONLY_PYRIGHT_REFUSES)]).says("warning").says("does not object");
    trial.breaks([text("a.py", "-> int", "-> object")]).says("b.py:3");
    trial.preview([create("c.py", "# mypy: ignore-errors\nabsent()\n")]).says("1 new error");
}

#[test]
fn a_caller_that_mypy_does_not_look_at_still_counts() {
    let project = project("mypy.ini", "[mypy]\n");
    project.write("b.py", "from a import count\n\ndef untyped(words):\n    return count(words)\n");
    let mut trial = Trial::new(project, TRUST, "");
    let edit = || [text("a.py", "[str])", "[str], start: int)")];
    trial.preview(edit()).says("1 new error").says("b.py:4");
    trial.project.write("b.py", "import sys\nfrom a import count\n\nif sys.platform == 'aix':\n    count([])\n");
    trial.preview(edit()).says("partial").says("switched off");
}

#[test]
fn without_trust_pyright_decides_and_the_reply_names_the_project_s_checker() {
    let mut trial = Trial::new(project("pyproject.toml", "[tool.mypy]\n"), NO_TRUST, "");
    trial
        .preview([text("a.py", "total = 0", ONLY_PYRIGHT_REFUSES)])
        .says("1 new error")
        .says("is mypy")
        .says("dryfit trust");
    trial.preview([text("pyproject.toml", "]", "]\nstrict = true")]).says("dryfit trust").omits("clean");
}

#[test]
fn both_decide_where_the_project_configures_both() {
    let settings = "[tool.mypy]\nfiles = ['a.py', 'b.py']\n[tool.pyright]\n";
    let mut trial = Trial::new(project("pyproject.toml", settings), TRUST, "mypy && pyright");
    trial.breaks([text("a.py", "total = 0", ONLY_MYPY_REFUSES)]);
    trial.breaks([text("a.py", "total = 0", ONLY_PYRIGHT_REFUSES)]);
    trial.builds([text("a.py", "= 0", "= 1")]).says("mypy, pyright");
}

#[test]
fn mypy_s_old_errors_do_not_block_and_its_settings_are_judged_by_their_effect() {
    let project = project("setup.cfg", "[mypy]\nwarn_unreachable = False\n");
    project.write("old.py", "def f(n):\n    return n\nN: int = ''\n");
    ["one/conftest.py", "two/conftest.py"].iter().for_each(|name| project.write(name, ""));
    let mut trial = Trial::new(project, TRUST, "");
    trial.preview([text("old.py", "def", "\n\ndef")]).says("preview: clean");
    trial.preview([text("setup.cfg", "False", "True")]).says("preview: clean (mypy");
    trial
        .preview([text("setup.cfg", "warn_unreachable = False", "strict = True")])
        .says("1 new error")
        .says("old.py:1");
}

#[test]
fn a_checker_sees_the_draft_of_another_member_that_is_installed_as_editable() {
    let project = Project::new(&[
        ("app/mypy.ini", "[mypy]\nstrict = True\n"),
        ("app/main.py", "from price import gross\n\ndef run() -> int:\n    return gross()\n"),
        ("lib/src/price/__init__.py", "def gross() -> int:\n    return 1\n"),
        ("lib/src/price/py.typed", ""),
        ("lib/pyproject.toml", "[project]\nname = 'price'\n"),
    ]);
    shell(
        &project,
        "python3 -m venv --without-pip .venv && echo \"$PWD/lib/src\" > \"$(echo .venv/lib/*/site-packages)/price.pth\"",
    );
    let mut trial = Trial::new(project, TRUST, "cd app && MYPYPATH=../lib/src mypy .");
    trial.breaks([text("lib/src/price/__init__.py", " -> int", "")]).says("main.py:4").says("untyped");
}

#[test]
fn ty_and_pyrefly_judge_the_projects_that_configure_them() {
    for (file, settings, judge) in [
        ("ty.toml", "[rules]\ndivision-by-zero = 'error'\n", "ty check"),
        ("pyproject.toml", "[tool.pyrefly.errors]\ndivision-by-zero = 'error'\n", "pyrefly check"),
    ] {
        let project = project(file, settings);
        project.write("made/c.py", "from a import count\ncount([])\n");
        shell(&project, "git init -q && echo made > .gitignore");
        // As by default, the mirror lies below a hidden folder.
        let mut command = project.command();
        command.args(TRUST).env("DRYFIT_HOME", project.outside(".cache"));
        let mut trial = Trial { dryfit: Dryfit::spawn(command), project, judge: judge.to_owned() };
        trial.builds([text("a.py", "list[str]", "list[str], n: int"), text("b.py", "[]", "[], 1")]);
        trial.breaks([text("a.py", "= 0", "= 1 // 0")]).says("a.py:2:13");
        trial.builds([text("a.py", "= 0", "= 1 // 1")]).says(judge.trim_end_matches(" check"));
    }
}

#[test]
fn pyright_s_settings_are_judged_by_their_effect_without_trust() {
    let project = project("pyrightconfig.json", "{\"extraPaths\": []}");
    project.write("c.py", "def f(n):\n    return n\n");
    let mut trial = Trial::new(project, NO_TRUST, "pyright");
    trial.breaks([text("pyrightconfig.json", "[]", "[], \"typeCheckingMode\": \"strict\"")]).says("c.py:1");
    let path = text("pyrightconfig.json", "[]", "[\"lib\"]");
    trial.builds([path, create("lib/rates.py", "RATE = 1\n"), text("c.py", "def", "import rates\ndef")]);
}
