//! Moves after which everything would still compile, and mean something else.

use serde_json::json;

use super::{FLAGS, changes, modules_with, moving, writes_nothing};
use crate::client::{Project, relocate};
use crate::shops::{cpp_with, go_with};

#[test]
fn a_cpp_name_keeps_its_meaning() {
    let header = "#pragma once\ninline int pick(long) { return 1; }\ninline int first() { return pick(0); }\n";
    let source = "#include \"a.h\"\nstatic int pick(int) { return 2; }\nint second() { return pick(1); }\n";
    let user = "#include \"a.h\"\nint third() { return pick(1); }\n";
    let files =
        [("a.h", header), ("a.cpp", source), ("b.cpp", user), ("c.cpp", "int pick(int) { return 3; }\nint b;\n")];
    writes_nothing(cpp_with, &files, moving("a.h", "first", "a.cpp"))
        .says("`pick` at a.h:3 would then mean something else");
    let files = [files[0], files[2], ("c.cpp", "static int pick(int) { return 3; }\n")];
    writes_nothing(cpp_with, &files, moving("c.cpp", "pick", "b.cpp")).says("`pick` at b.cpp:2 would then mean");
}

#[test]
fn a_struct_keeps_its_packing() {
    let header = "#pragma once\n#pragma pack(push, 1)\nstruct Packed { char c; int i; };\n#pragma pack(pop)\n";
    let files = [("p.h", header), ("main.cpp", "#include \"p.h\"\nint main() { return sizeof(Packed); }\n")];
    writes_nothing(cpp_with, &files, moving("p.h", "Packed", "q.h")).says("`#pragma pack(push, 1)` holds in only one");
}

#[test]
fn a_builtin_is_neither_captured_nor_hidden() {
    let files = [
        ("a/a.go", "package a\n\nfunc Most() int { return max(1, 2) }\n"),
        ("b/b.go", "package b\n\nfunc max(a, b int) int { return a }\n"),
    ];
    writes_nothing(go_with, &files, moving("a/a.go", "Most", "b/most.go"))
        .says("`max` means something else at b/b.go:3");
    writes_nothing(go_with, &files, moving("b/b.go", "max", "a/max.go")).says("`max` means something else at a/a.go:3");
    let files = [("a.py", "def open(it):\n    return it\n"), ("b.py", "open(\"b.py\")\n")];
    writes_nothing(Project::new, &files, moving("a.py", "open", "b.py")).says("`open` means something else at b.py:1");
}

#[test]
fn a_go_function_stays_in_its_builds() {
    let files = [("a.go", "package a\n\nfunc One() int { return 1 }\n"), ("os_linux.go", "package a\n")];
    writes_nothing(go_with, &files, moving("a.go", "One", "os_linux.go")).says("would change, from all to linux");
}

const LIMITS: [(&str, &str); 2] = [("lib/limit.h", "constexpr int most = 1;\n"), ("other/limit.h", "int least;\n")];
const MAIN: &str = "#include \"«limit.h¦../lib/limit.h»\"\nint main() { return most; }\n";

#[test]
fn an_include_keeps_its_header_beside_a_namesake() {
    let moved = [("other/limit.h", "«int least;\n¦»"), ("src/limit.h", "«¦int least;\n»")];
    let files = [LIMITS[0], moved[0], moved[1], ("src/main.cpp", MAIN)];
    changes(modules_with, &files, &[relocate("other/limit.h", "src/limit.h")]);
}

#[test]
fn an_import_that_would_find_the_moved_file_is_named() {
    let files = [LIMITS[0], LIMITS[1], ("main.cpp", "#include <limit.h>\nint main() {}\n")];
    writes_nothing(modules_with, &files, relocate("other/limit.h", "inc/limit.h"))
        .says("main.cpp:1")
        .says("it would find inc/limit.h in place of another");
    let files = [("shop/__init__.py", ""), ("shop/json.py", "ONE = 1\n"), ("app.py", "import json\n\nprint(json)\n")];
    writes_nothing(Project::new, &files, relocate("shop/json.py", "json.py")).says("it would find json.py in place");
}

#[test]
fn a_deleted_header_uncovers_the_one_behind_it() {
    let main = ("main.cpp", "#include <limit.h>\nint main() { return most; }\n");
    let project = modules_with(&[LIMITS[0], ("inc/limit.h", "constexpr int most = 2;\n"), main]);
    project.start(FLAGS).edit([json!({"op": "delete_file", "file": "inc/limit.h"})]).is("applied");
    project.start(FLAGS).call("diagnostics", json!({"file": "main.cpp"})).omits("error:");
}

#[test]
fn a_macro_keeps_its_expansion() {
    let log = ("log.h", "#include <cassert>\n#define LOG() (TAG)\nint first();\nint second(int);\n");
    let second = "int second(int it) {\n    assert(it);\n    return it;\n}\n";
    let source = |rest: &str| format!("#define TAG 1\n#include \"log.h\"\nint first() {{ return LOG(); }}\n{rest}");
    let files = [log, ("a.cpp", &source(second)), ("b.cpp", "#define TAG 2\n#include \"log.h\"\n")];
    writes_nothing(cpp_with, &files, moving("a.cpp", "first", "b.cpp")).says("`LOG` at a.cpp:3 would then mean");
    let quiet = [log, files[1], ("b.cpp", "#define NDEBUG\n#include \"log.h\"\n")];
    writes_nothing(cpp_with, &quiet, moving("a.cpp", "second", "b.cpp")).says("`assert` at a.cpp:5 would then mean");
    let files =
        [log, ("a.cpp", &source(&format!("«{second}¦»"))), ("b.cpp", &format!("#include \"log.h\"\n«¦\n{second}»"))];
    changes(cpp_with, &files, &[moving("a.cpp", "second", "b.cpp")]).says("clean");
}

#[test]
fn a_declaration_keeps_its_c_linkage() {
    let header =
        "#pragma once\n#ifdef __cplusplus\nextern \"C\" {\n#endif\nint one(int);\n#ifdef __cplusplus\n}\n#endif\n";
    let files = [("a.h", header), ("main.cpp", "#include \"a.h\"\nint main() {}\n")];
    writes_nothing(cpp_with, &files, moving("a.h", "one", "b.h")).says("`extern \"C\"` holds in only one");
}

#[test]
fn a_test_for_a_header_follows_it() {
    let main = "#if __has_include(\"«¦x/»opt.h\")\n#include \"«¦x/»opt.h\"\n#endif\nint main() {}\n";
    let files = [("main.cpp", main), ("opt.h", "«int opt();\n¦»"), ("x/opt.h", "«¦int opt();\n»")];
    changes(cpp_with, &files, &[relocate("opt.h", "x/opt.h")]);
}

#[test]
fn go_code_is_held_by_its_private_interface_and_by_an_import_for_its_effect() {
    let kinds = "package a\n\ntype T struct{}\n\nfunc (T) kind() {}\n\nfunc Is(v any) bool {\n\t_, ok := v.(interface{ kind() })\n\treturn ok\n}\n";
    for target in ["T", "Is"] {
        writes_nothing(go_with, &[("a/a.go", kinds)], moving("a/a.go", target, "b/b.go")).says("would no longer match");
    }
    let files = [
        ("a/a.go", "package a\n\nimport _ \"image/png\"\n\nfunc One() int { return 1 }\n"),
        ("main.go", "package main\n\nimport \"example.test/m/a\"\n\nfunc main() { a.One() }\n"),
    ];
    writes_nothing(go_with, &files, moving("a/a.go", "One", "b/b.go")).says("main.go would no longer load this");
}
