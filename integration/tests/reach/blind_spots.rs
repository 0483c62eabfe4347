//! Where nobody could judge, the verdict is not clean, and names the place.

use serde_json::json;

use super::{GROSS, PORT, compile, cpp, edit, go, script, taxed, widened};
use crate::client::{Project, body, create, delete, text};

#[test]
fn the_locals_of_a_callback_are_no_changed_names() {
    let test = "import { port } from './a';\n[1].forEach(() => {\n  const options = { port };\n});\n";
    let web = script(json!({}), &[("a.ts", PORT), ("a.test.ts", test), ("B.vue", "<script>options</script>")]);
    edit(&web, [text("a.test.ts", "{ port };", "{ port, more: 1 };")]).is("applied").says("clean");
}

#[test]
fn code_that_no_judge_reads_counts_if_it_spells_a_changed_name() {
    let web = script(
        json!({}),
        &[
            ("a.ts", PORT),
            ("B.vue", "<script setup>port()</script>"),
            ("C.vue", ""),
            ("d.js", "import { port } from './a';\n"),
        ],
    );
    edit(&web, [widened("a.ts")]).is("applied").says("partial").says("B.vue").says("d.js").omits("C.vue");
    let tools = Project::new(&[
        ("a.py", GROSS),
        ("run", "#!/usr/bin/env python3\ngross(1)\n"),
        ("n.ipynb", "\"gross(1)\""),
        ("NOTES", "gross"),
    ]);
    edit(&tools, [taxed("a.py")]).is("applied").says("partial").says("(n.ipynb, run)");
}

#[test]
fn a_dependent_that_cannot_be_read_is_named() {
    let project = Project::new(&[("a.py", GROSS), ("b.py", "from a import gross\0")]);
    edit(&project, [taxed("a.py")]).is("applied").says("partial").says("b.py");
}

#[test]
fn switched_off_code_counts_if_it_spells_a_changed_name() {
    let user = "import sys\nfrom a import gross\n\nif sys.platform == 'plan9':\n    gross(1)\n";
    let python = Project::new(&[("a.py", &format!("{GROSS}RATE = 1\n")), ("b.py", &format!("{user}# RATE\n"))]);
    let mut dryfit = python.start(&[]);
    dryfit.edit([text("a.py", "RATE = 1", "RATE = 2")]).is("applied").says("clean");
    dryfit.edit([taxed("a.py")]).is("applied").says("partial").says("switched off").says("b.py");
    // A namesake in a file that the switched-off code cannot see, or in a type that nothing names yet.
    dryfit.edit([create("c.py", "def gross() -> None: ...\n")]).is("applied").says("clean");
    dryfit.edit([text("a.py", "RATE = 2", "RATE = 2\nclass New:\n    def gross(self) -> None: ...")]).says("clean");

    let tagged =
        go(&[("a.go", "package m\n\nfunc F() {}\n"), ("b.go", "//go:build extra\n\npackage m\n\nfunc G() { F() }\n")]);
    edit(&tagged, [text("a.go", "F()", "F(a int)")]).is("applied").says("partial").says("b.go");

    let headers = cpp(
        &["clang++-22 -DNDEBUG -c u.cpp"],
        &[
            ("a.h", "#pragma once\nint f(int a);\nint g(int a);\n"),
            ("b.h", "#include \"a.h\"\n#ifdef _WIN32\ninline int w() { return f(1); }\n#endif\n"),
            ("u.cpp", "#include <assert.h>\n#include \"b.h\"\nvoid run() {\n    assert(g(1));\n}\n"),
        ],
    );
    let mut dryfit = headers.start(&[]);
    dryfit.edit([text("a.h", "f(int a)", "f()")]).is("applied").says("partial").says("(b.h)");
    dryfit.edit([text("a.h", "g(int a)", "g()")]).is("applied").says("partial").says("(u.cpp)");
}

#[test]
fn a_build_with_assertions_leads_and_the_others_judge_too() {
    let source =
        "#include <assert.h>\nint f(int a) {\n    assert(a);\n#ifdef FAST\n    a++;\n#endif\n    return a;\n}\n";
    let project = Project::new(&[("a.cpp", source)]);
    compile(&project, "build/debug", &["clang++-22 -c a.cpp"]);
    compile(&project, "build/release", &["clang++-22 -DNDEBUG -DFAST -c a.cpp"]);
    let mut dryfit = project.start(&[]);
    dryfit.edit([text("a.cpp", "assert(a)", "assert(b)")]).is("rejected");
    dryfit.edit([text("a.cpp", "a++", "b++")]).is("rejected");
    dryfit.edit([text("a.cpp", "a++", "a--")]).is("applied").says("clean").omits("note");
    std::fs::remove_dir_all(project.path("build/debug")).unwrap();
    dryfit.edit([text("a.cpp", "a--", "a++")]).is("applied").says("build/release/compile_commands.json now");
}

#[test]
fn a_use_of_what_never_resolved_is_not_clean() {
    let python = Project::new(&[("a.py", "import absent\n\n\ndef f() -> int:\n    return 1\n")]);
    let mut dryfit = python.start(&[]);
    dryfit.edit([body("a.py", "f", "return 2")]).is("applied").says("clean");
    dryfit.edit([body("a.py", "f", "import missing\nreturn 2")]).is("rejected");
    dryfit.edit([body("a.py", "f", "return absent.nope()")]).is("applied").says("partial").says("absent");
    let bundled = script(json!({}), &[("a.ts", PORT), ("b.ts", "import { port } from '~bundler/a';\nport();\n")]);
    edit(&bundled, [widened("a.ts")]).is("applied").says("partial").says("b.ts");
}

#[test]
fn a_header_is_clean_only_if_some_unit_really_compiles_it() {
    let one = "static inline int one(void) {\n    return 1;\n}\n";
    let main = "#include \"util.h\"\n#ifdef GPU\n#include \"../gpu.h\"\n#else\n#include \"../cpu.h\"\n#endif\n";
    let files =
        [("gpu.h", one), ("cpu.h", one), ("include/util.h", one), ("tools/util.h", ""), ("tools/main.cpp", main)];
    let project = cpp(&["clang++-22 -Iinclude -c tools/main.cpp"], &files);
    let mut dryfit = project.start(&[]);
    dryfit.edit([body("cpu.h", "one", "return 2;")]).is("applied").says("clean");
    for header in ["gpu.h", "include/util.h"] {
        dryfit.edit([body(header, "one", "return 2;")]).is("applied").says("partial").says(header);
    }
    dryfit.edit([delete("tools/main.cpp")]).is("applied").says("partial").says("still lists");
}

#[test]
fn malformed_settings_are_named_with_their_line_and_nothing_under_them_is_clean() {
    for (project, settings, broken, step) in [
        (
            script(json!({}), &[("a.ts", PORT)]),
            "tsconfig.json",
            "{\n\n \"compilerOptions\": ]",
            body("a.ts", "port", "return 2;"),
        ),
        (
            go(&[("a.go", "package m\n")]),
            "go.mod",
            "module m\n\ngo 1.24 nope\n",
            text("a.go", "m\n", "m\n\nvar A int\n"),
        ),
        (
            Project::new(&[("a.py", GROSS)]),
            "pyproject.toml",
            "[project]\n\nname = \n",
            body("a.py", "gross", "return 2"),
        ),
        (cpp(&[], &[("a.cpp", "int a;\n")]), "build/compile_commands.json", "[\n\n{]", text("a.cpp", "int a", "int b")),
    ] {
        project.write(settings, broken);
        let reply = edit(&project, [step]);
        reply.is("applied").omits("clean").says(settings);
        assert!(reply.text.contains("line 3") || reply.text.contains("go.mod:3"), "{}", reply.text);
    }
}

#[test]
fn settings_and_imported_data_beside_code_are_no_prose() {
    let project = script(
        json!({"resolveJsonModule": true}),
        &[
            ("a.ts", &format!("import rates from './rates.json';\n{PORT}")),
            ("rates.json", "{\"low\": 1}"),
            ("package.json", "{\"version\": \"1\"}"),
            ("CHANGES.md", "1\n"),
        ],
    );
    let mut dryfit = project.start(&[]);
    let code = |number| body("a.ts", "port", &format!("return {number};"));
    dryfit.edit([code(2), text("package.json", "1", "2"), text("CHANGES.md", "1", "2")]).is("applied").says("clean");
    let reader = create("b.ts", "import rates from './rates.json';\nexport const low = rates.low;\n");
    dryfit.edit([reader]).is("applied");
    dryfit.edit([code(3), text("rates.json", "low", "high")]).is("rejected").says("b.ts:2");
    dryfit.edit([code(4), text("tsconfig.json", "es2022", "es2020")]).says("applied: clean (tsc");
}

#[test]
fn a_server_older_than_its_profile_allows_is_named() {
    let project = Project::new(&[("a.py", GROSS)]);
    project.write(project.home().join("lsp-profiles/pyright.toml"), "minimum_version = '99.1'");
    let mut dryfit = project.start(&[]);
    dryfit.edit([body("a.py", "gross", "return nett")]).is("rejected");
    dryfit.edit([body("a.py", "gross", "return 2")]).is("applied").says("partial").says("older than 99.1");
}

#[test]
fn a_module_for_a_newer_go_is_named_and_nothing_in_it_is_rejected() {
    let project = go(&[("go.mod", "module m\n\ngo 1.999\n"), ("a.go", "package m\n\nfunc F() {\n}\n")]);
    edit(&project, [body("a.go", "F", "newBuiltin()")]).is("applied").omits("clean").says("1.999");
}

#[test]
fn a_module_that_shadows_the_standard_library_is_not_called_clean() {
    let project = Project::new(&[("app.py", "import json\n\njson.dumps(1)\n"), ("shop/__init__.py", "import json\n")]);
    let mut dryfit = project.start(&[]);
    dryfit.edit([create("shop/json.py", "x = 1\n")]).says("applied: clean");
    dryfit.edit([create("json.py", "x = 1\n")]).says("applied: partial").says("standard module");
}
