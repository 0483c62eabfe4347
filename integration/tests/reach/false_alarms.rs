//! Good edits that a judge's own opinions would refuse.

use serde_json::json;

use super::{GROSS, PORT, cpp, edit, go, script, taxed, widened};
use crate::client::{Project, body, create, text};

#[test]
fn a_file_that_the_project_s_checker_leaves_out_rejects_only_what_could_not_run() {
    for settings in ["[tool.pyright]\ninclude = ['shop']", "[tool.mypy]\nfiles = ['shop']"] {
        let test = "tests/test_a.py";
        let project = Project::new(&[
            ("pyproject.toml", settings),
            ("shop/__init__.py", GROSS),
            (test, "from shop import gross\n\ngross(3)\n"),
        ]);
        let mut dryfit = project.start(&[]);
        let adding = |line: &str| text(test, "gross(3)\n", &format!("gross(3)\n{line}\n"));
        for cannot_run in ["gross()", "gros(1)", "import absent", "from shop import absent", "gross(1"] {
            dryfit.edit([adding(cannot_run)]).is("rejected");
        }
        dryfit.edit([taxed("shop/__init__.py")]).is("rejected").says("test_a.py:3");
        dryfit.edit([adding("gross(object())")]).is("applied").says("clean").says("warning");
        dryfit
            .call("rename", json!({"file": "shop/__init__.py", "target": "gross", "new_name": "total"}))
            .is("applied");
        assert!(!project.read(test).contains("gross"));
    }
}

#[test]
fn with_no_checker_an_attribute_that_the_code_assigns_is_a_warning() {
    let project = Project::new(&[(
        "a.py",
        "def run(error: OSError):\n    error.seen = 1\n\n\ndef show(error: OSError):\n    return 0\n",
    )]);
    let mut dryfit = project.start(&[]);
    dryfit.edit([body("a.py", "show", "return error.sean")]).is("rejected");
    dryfit.edit([body("a.py", "show", "return error.seen")]).is("applied").says("warning");
}

#[test]
fn a_new_typescript_file_belongs_to_its_project_at_once() {
    let project =
        script(json!({"composite": true, "outDir": "out", "paths": {"lib/*": ["./src/*.ts"]}}), &[("src/a.ts", PORT)]);
    let mut dryfit = project.start(&[]);
    let batch =
        [create("src/b.ts", "export const b = 1;\n"), text("src/a.ts", "export", "export { b } from './b';\nexport")];
    dryfit.call("edit", json!({"edits": batch, "dry_run": true})).is("preview").says("partial");
    dryfit.edit(batch).is("applied").says("clean");
    dryfit.edit([create("tests/bad.ts", "import { port } from 'lib/a';\nport(1);\n")]).is("rejected").says("bad.ts:2");
    dryfit.edit([create("tests/new.ts", "import { port } from 'lib/a';\nport();\n")]).is("applied").says("clean");
}

#[test]
fn an_example_that_no_tsconfig_lists_is_judged_as_a_caller() {
    let project = Project::new(&[
        ("tsconfig.json", r#"{"files": [], "references": [{"path": "./src"}]}"#),
        ("src/tsconfig.json", r#"{"compilerOptions": {"composite": true}}"#),
        ("src/a.ts", PORT),
        ("examples/e.ts", "import { port } from '../src/a';\nport();\n"),
    ]);
    let mut dryfit = project.start(&[]);
    dryfit.edit([widened("src/a.ts")]).is("rejected").says("e.ts:2");
    dryfit.edit([text("examples/e.ts", "port();", "port().trim();")]).is("applied").says("warning");
    dryfit.call("rename", json!({"file": "src/a.ts", "target": "port", "new_name": "gate"})).is("applied");
}

#[test]
fn c_errors_that_the_build_would_not_have_reject_nothing() {
    let class = "class Box {\n    int size() { return 1; }\n};\nint f() {\n    return 1;\n}\n";
    let project =
        cpp(&["g++ -Wall -Werror -c a.cpp"], &[("a.cpp", class), ("win.cpp", "HANDLE open() {\n    return 0;\n}\n")]);
    let mut dryfit = project.start(&[]);
    dryfit.edit([body("a.cpp", "f", "int spare;\nreturn 1;")]).is("rejected");
    dryfit.edit([text("a.cpp", "    int size", "    int spare_;\n    int size")]).is("applied").says("only clang");
    dryfit.edit([body("win.cpp", "open", "return (1;")]).is("rejected");
    dryfit.edit([body("win.cpp", "open", "return CreateFile();")]).is("applied").says("partial").says("win.cpp");
    let guessed = Project::new(&[("a.cpp", "int a;\n")]);
    edit(&guessed, [text("a.cpp", "int", "#include <vendor.h>\nint")]).is("applied").omits("clean").says("vendor.h");
}

#[test]
fn mending_a_fatal_error_excuses_only_what_it_hid() {
    let project = go(&[("a.go", "package m\n\nfunc F() int {\n\treturn (1\n}\n\nvar old = hidden\n")]);
    let mut dryfit = project.start(&[]);
    dryfit.edit([text("a.go", "(1", "absent")]).is("rejected").says("absent");
    dryfit.edit([text("a.go", "(1", "1")]).is("applied").says("hidden");
}

#[test]
fn errors_with_one_message_stand_once_with_their_places() {
    let caller = "from a import gross\n\ngross(1)\n";
    let reply = edit(&Project::new(&[("a.py", GROSS), ("b.py", caller), ("c.py", caller)]), [taxed("a.py")]);
    assert_eq!(reply.is("rejected").says("b.py:3:").says("c.py:3:").text.matches("Argument missing").count(), 1);
}

#[test]
fn a_dependency_that_is_not_installed_is_not_taken_for_its_namesake_in_the_project() {
    let user = "import { start } from 'other-router'\nimport { port } from './router'\nstart()\nport()\n";
    let manifest = r#"{"dependencies": {"other-router": "1"}}"#;
    let project = script(json!({}), &[("router.ts", PORT), ("user.ts", user), ("package.json", manifest)]);
    edit(&project, [text("router.ts", "port()", "port(scheme = '')")]).is("applied").says("clean").says("2 files");
}

#[test]
fn an_implicit_any_breaks_no_file_that_the_project_leaves_out() {
    let test = "const cases = {\n  a: 1,\n}\nfor (const name in cases) cases[name as string]\nexport {}\n";
    let project =
        Project::new(&[("tsconfig.json", r#"{"include": ["src"]}"#), ("src/a.ts", PORT), ("test/a.ts", test)]);
    edit(&project, [text("test/a.ts", "a: 1,", "a: 1,\n  b: 2,")]).is("applied").says("clean").says("warning");
}

#[test]
fn an_import_that_may_fail_is_refused_only_by_a_project_s_own_pyright() {
    let optional = |import: &str| {
        let code = format!("try:\n    {import}\nexcept (OSError, ImportError):\n    from os import older\nx = 2");
        text("a.py", "x = 1", &code)
    };
    for (settings, verdict) in
        [("", "applied: clean"), ("[tool.mypy]", "applied: partial"), ("[tool.pyright]", "rejected")]
    {
        let project = Project::new(&[("pyproject.toml", settings), ("a.py", "x = 1\n"), ("price.py", GROSS)]);
        let mut dryfit = project.start(&[]);
        dryfit.edit([optional("from price import gros")]).is("rejected");
        dryfit.edit([optional("import faster")]).says(verdict);
    }
}

#[test]
fn a_new_test_case_is_no_news_to_those_that_are_switched_off() {
    let cases = "#define CASE(suite, name) void suite##_##name()\nCASE(Sums, first) {}\n\
                 #ifdef _WIN32\nCASE(Sums, paths) { first(); }\n#endif\n";
    let project = cpp(&["clang++-22 -c a.cpp"], &[("a.cpp", cases)]);
    let mut dryfit = project.start(&[]);
    dryfit.edit([text("a.cpp", "#ifdef", "CASE(Sums, second) {}\n#ifdef")]).says("applied: clean");
    dryfit.edit([text("a.cpp", "CASE(Sums, first) {}\n", "")]).says("applied: partial");
}
