//! Edits that break a file which a guess at imports would miss.

use serde_json::json;

use super::{GROSS, PORT, cpp, edit, go, script, taxed, widened};
use crate::client::{Project, body, create, delete, text};

#[test]
fn every_form_of_typescript_import_makes_a_dependent() {
    let users = [
        ("alias.ts", "import { port } from '@config';\nport();\n"),
        ("barrel.ts", "import { port } from './lib';\nport();\n"),
        ("renamed.ts", "import { harbour } from './lib';\nharbour();\n"),
        ("subpath.ts", "import { port } from '#config';\nport();\n"),
        ("own_name.ts", "import { port } from 'shop/config';\nport();\n"),
        ("dynamic.ts", "export const p = import('./lib/config.js').then((it) => it.port());\n"),
        ("typeof.ts", "export declare const p: typeof import('./lib/config')['port'];\np();\n"),
        ("namespace.ts", "import { all } from './lib';\nObject.values(all).map((f) => f());\n"),
        ("checked.js", "// @ts-check\nimport { port } from './lib/config';\nport();\n"),
    ];
    let index =
        "export * from './config';\nexport { port as harbour } from './config';\nexport * as all from './config';\n";
    let manifest =
        r##"{"name": "shop", "imports": {"#config": "./lib/config.ts"}, "exports": {"./config": "./lib/config.ts"}}"##;
    let library = [("lib/config.ts", PORT), ("lib/index.ts", index), ("package.json", manifest)];
    let options = json!({"allowJs": true, "noEmit": true, "paths": {"@config": ["./lib/config.ts"]}});
    let project = script(options, &[&library[..], &users].concat());
    let reply = project.start(&[]).call("edit", json!({"edits": [widened("lib/config.ts")], "check": "warn"}));
    users.iter().for_each(|(user, _)| _ = reply.says(&format!("{user}:")));
}

#[test]
fn globals_reach_a_whole_program() {
    let project = script(
        json!({"lib": ["es2022"]}),
        &[
            (
                "a.ts",
                "/// <reference lib=\"dom\" />\nexport interface Options {}\nexport function run(it: Options): void {}\n",
            ),
            ("more.ts", "export {};\ndeclare module './a' {\n  interface Options { port?: number }\n}\n"),
            ("global.ts", "// export\nfunction port(): number {\n  return 1;\n}\n"),
            ("app.ts", "import { run } from './a';\nrun({});\nexport const t = document.title + port();\n"),
        ],
    );
    let mut dryfit = project.start(&[]);
    dryfit.edit([text("more.ts", "port?", "port")]).is("rejected").says("app.ts:2");
    dryfit.edit([text("a.ts", "/// <reference lib=\"dom\" />\n", "")]).is("rejected").says("app.ts:3");
    dryfit.edit([widened("global.ts")]).is("rejected").says("app.ts:3");
    dryfit.edit([text("global.ts", "// export", "export {};")]).is("rejected").says("app.ts:3");
}

#[test]
fn a_new_file_that_shadows_another_reaches_the_old_one_s_importers() {
    let typescript =
        script(json!({}), &[("util/index.ts", PORT), ("app.ts", "import { port } from './util';\nport();\n")]);
    edit(&typescript, [create("util.ts", "export {};\n")]).is("rejected").says("app.ts:1");
    let python = Project::new(&[("a.py", GROSS), ("app.py", "from a import gross\n")]);
    edit(&python, [create("a/__init__.py", "")]).is("rejected").says("app.py:1");
    let files =
        [("inc/util.h", "int one();\n"), ("src/main.cpp", "#include \"util.h\"\nint run() { return one(); }\n")];
    let headers = cpp(&["clang++-22 -Iinc -c src/main.cpp"], &files);
    let mut dryfit = headers.start(&[]);
    dryfit.edit([create("src/util.h", "int two();\n")]).is("rejected").says("main.cpp:2");
    dryfit.edit([create("src/util.h", "int one();\n")]).is("applied").says("clean");
    dryfit.edit([delete("src/util.h")]).is("applied").says("clean");
}

#[test]
fn go_reads_comments_embeds_files_and_finds_cycles_through_tests() {
    let project = go(&[
        ("a/a.go", "// Sums.\n\npackage a\n\nfunc One() int { return 1 }\n"),
        ("a/help.go", "package a\n\nimport _ \"embed\"\n\n//go:embed HELP.md\nvar Help string\n\nvar Two = One()\n"),
        ("a/HELP.md", "Help\n"),
        ("a/a_test.go", "package a\n\nimport \"example.test/m/dist\"\n\nvar _ = dist.Two\n"),
        ("dist/b.go", "package dist\n\nfunc Two() int { return 2 }\n"),
    ]);
    let mut dryfit = project.start(&[]);
    dryfit.edit([text("a/a.go", "// Sums.", "//go:build never")]).is("rejected").says("help.go:8");
    dryfit.edit([delete("a/HELP.md")]).is("rejected").says("help.go:5");
    dryfit.edit([body("a/a.go", "One", "return Two")]).is("rejected").says("cycle");
    dryfit.edit([text("dist/b.go", "Two", "Three")]).is("rejected").says("a_test.go:5");
    dryfit.edit([text("dist/b.go", "dist\n", "dist\n\nimport _ \"example.test/m/a\"\n")]).is("rejected").says("cycle");
}

#[test]
fn a_unit_is_judged_under_each_command_whatever_its_name_and_with_all_that_it_includes() {
    let project = cpp(
        &["clang++-22 -c u.cpp", "clang++-22 -DTEST -c u.cpp", "clang++-22 -xc++ -c odd.unit", "clang++-22 -c all.cpp"],
        &[
            ("a.h", "#pragma once\nint f(int a);\nint g(int a);\n"),
            ("u.cpp", "#include \"a.h\"\n#ifdef TEST\nint t() { return f(1); }\n#endif\n"),
            ("odd.unit", "#include \"a.h\"\nint o() { return g(1); }\n"),
            ("part.cpp", "int part() {\n    return 1;\n}\n"),
            ("all.cpp", "constexpr int base = 1;\n#include \"part.cpp\"\n"),
        ],
    );
    let mut dryfit = project.start(&[]);
    dryfit.edit([text("a.h", "f(int a)", "f()")]).is("rejected").says("u.cpp:3");
    dryfit.edit([text("a.h", "g(int a)", "g()")]).is("rejected").says("odd.unit:2");
    dryfit.edit([body("part.cpp", "part", "return base;")]).is("applied").says("clean");
    dryfit.edit([text("part.cpp", "int part", "int base;\nint part")]).is("rejected");
}

#[test]
fn a_file_is_judged_in_each_program_that_lists_it() {
    let project = Project::new(&[
        (
            "tsconfig.json",
            r#"{"files": [], "references": [{"path": "./tsconfig.app.json"}, {"path": "./tsconfig.lint.json"}]}"#,
        ),
        ("tsconfig.app.json", r#"{"compilerOptions": {"composite": true, "outDir": "out"}, "include": ["src"]}"#),
        (
            "tsconfig.lint.json",
            r#"{"compilerOptions": {"composite": true, "noUnusedLocals": true}, "include": ["src", "tests"]}"#,
        ),
        ("src/a.ts", PORT),
        ("tests/a.ts", "export {};\n"),
    ]);
    let spare = || body("src/a.ts", "port", "const spare = 1;\nreturn 1;");
    edit(&project, [spare()]).is("rejected").says("spare");
    std::fs::remove_dir_all(project.path("tests")).unwrap();
    edit(&project, [spare()]).is("applied").says("partial").says("tsconfig.lint.json");
}

#[cfg(unix)]
#[test]
fn a_module_is_seen_under_the_name_of_a_link() {
    let project = Project::new(&[
        ("real/a.py", GROSS),
        ("one.py", "from b import gross\n\ngross(1)\n"),
        ("two.py", "from linked.a import gross\n\ngross(1)\n"),
    ]);
    std::os::unix::fs::symlink("real/a.py", project.path("b.py")).unwrap();
    std::os::unix::fs::symlink("real", project.path("linked")).unwrap();
    edit(&project, [taxed("real/a.py")]).is("rejected").says("one.py:3").says("two.py:3");
}
