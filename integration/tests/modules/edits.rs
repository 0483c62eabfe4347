//! Edits to modules, judged by their importers.

use serde_json::json;

use super::{CLANG, bank, bmis, build, configure, configured, described, diagnostics, status};
use crate::client::{body, create, text};

#[test]
fn an_interface_edit_is_judged_by_an_importer_two_modules_away_without_a_build() {
    let project = configured();
    let (before, mut dryfit) = (project.snapshot(), project.start(&[]));
    let rejected = dryfit.edit([text("money.cppm", "interest(int amount)", "interest(int amount, int years)")]);
    rejected.is("rejected").says("main.cpp:6");
    assert!(project.snapshot() == before, "something was written");
    diagnostics(&mut dryfit, "main.cpp").says("clean");
    let repairs = [text("money.cpp", "(int amount)", "(int amount, int)"), text("main.cpp", "(1)))", "(1)), 2)")];
    dryfit.call("edit", json!({"draft": rejected.draft(), "edits": repairs})).is("applied").says("clean");
    build(&project);
}

#[test]
fn a_header_in_a_global_fragment_reaches_the_importers() {
    let project = bank();
    let mut dryfit = project.start(&[]);
    dryfit.edit([text("include/scale.hpp", "100", "10")]).is("rejected").says("main.cpp:3");
    project.write("include/scale.hpp", "constexpr int scale = 101;\n");
    diagnostics(&mut dryfit, "main.cpp").says("main.cpp:3");
    project.write("scale.hpp", "constexpr int scale = 100;\n");
    diagnostics(&mut dryfit, "main.cpp").says("clean");
}

#[test]
fn a_template_that_fails_only_where_it_is_used_is_caught() {
    let project = bank();
    project.start(&[]).edit([body("money.cppm", "twice", "return value.doubled();")]).is("rejected").says("main.cpp:6");
}

#[test]
fn only_what_importers_can_see_builds_a_bmi_and_an_accepted_one_is_kept() {
    let project = bank();
    let mut dryfit = project.start(&[]);
    diagnostics(&mut dryfit, "main.cpp").says("clean");
    for edit in [body("money.cpp", "interest", "return amount;"), body("main.cpp", "main", "return fee(1);")] {
        dryfit.edit([edit]).is("applied").says("clean (clangd, 1 file)");
    }
    dryfit.edit([body("ledger.cppm", "balance", "return -amount;")]).is("applied").says("clean (clangd, 1 file)");
    assert_eq!(bmis(&mut dryfit), (3, 0));
    dryfit.edit([text("money.cppm", "export int fee", "export long fee")]).is("applied").says("clean");
    let after_edit = bmis(&mut dryfit);
    diagnostics(&mut dryfit, "main.cpp").says("clean");
    assert_eq!(bmis(&mut dryfit), after_edit);

    dryfit.close();
    let mut another = project.start(&[]);
    diagnostics(&mut another, "main.cpp").says("clean");
    assert_eq!(bmis(&mut another), (0, 0));
}

#[test]
fn a_member_defined_in_its_class_is_hidden_unless_the_class_is_a_template() {
    let shapes = "export module shapes;\nexport struct Dot {\n    int size() { return 1; }\n};\n\
                  export template <class T>\nstruct Box {\n    int size() { return 1; }\n};\n";
    let files =
        [("shapes.cppm", shapes), ("main.cpp", "import shapes;\nint all = Dot{}.size() + Box<int>{}.size();\n")];
    let project = described(&files, &[CLANG, "-std=c++20", "-c"]);
    let mut dryfit = project.start(&[]);
    dryfit.edit([body("shapes.cppm", "Dot.size", "return 2;")]).is("applied").says("clean (clangd, 1 file)");
    assert_eq!(bmis(&mut dryfit), (0, 0));
    dryfit.edit([body("shapes.cppm", "Box.size", "return T::size;")]).is("rejected").says("main.cpp:2");
}

#[test]
fn a_module_that_a_batch_creates_can_be_imported_by_it() {
    let project = bank();
    let mut dryfit = project.start(&[]);
    let tax = "module;\n#include \"rate.hpp\"\nexport module tax;\nimport money;\nexport int tax(int n) { return fee(n) * rate; }\n";
    let batch = |call: &str| {
        let import = text("main.cpp", "import ledger;", &format!("import ledger;\nimport tax;\nint due = {call};"));
        [create("new/tax.cppm", tax), create("new/rate.hpp", "constexpr int rate = 2;\n"), import]
    };
    dryfit.edit(batch("tax()")).is("rejected").says("main.cpp:3");
    dryfit.edit(batch("tax(1)")).says("applied: partial").says("new/tax.cppm, which the build lacks");
    dryfit.call("definition", json!({"file": "main.cpp", "needle": "tax(1)"})).says("new/tax.cppm:5");
    diagnostics(&mut project.start(&[]), "main.cpp").says("clean");
}

#[test]
fn what_only_the_build_would_refuse_is_not_called_clean() {
    let project = bank();
    let tool = "add_library(tool STATIC tool.cpp)\nadd_library(client STATIC client.cpp)\n\
                target_link_libraries(client PRIVATE bank)\n";
    project.write("CMakeLists.txt", project.read("CMakeLists.txt") + tool);
    ["tool.cpp", "client.cpp"].iter().for_each(|name| project.write(name, "int number;\n"));
    configure(&project);
    let mut dryfit = project.start(&[]);
    let import = |file| [text(file, "int", "import money;\nint")];
    dryfit.edit(import("client.cpp")).is("applied").says("clean");
    dryfit.edit(import("tool.cpp")).is("applied").says("partial").says("target bank, which tool does not link");
    dryfit.edit([create("more.cppm", "export module ledger;\n")]).says("partial").says("ledger.cppm declares");
}

#[test]
fn a_cycle_and_a_module_that_is_gone_are_errors() {
    let project = bank();
    let mut dryfit = project.start(&[]);
    let cycle = dryfit.edit([text("money.cppm", "import :cents;", "import :cents;\nimport ledger;")]);
    cycle.is("rejected").says("money.cppm:3").says("import cycle: ledger -> money -> ledger");
    dryfit
        .edit([text("ledger.cppm", "module ledger", "module books")])
        .is("rejected")
        .says("main.cpp:1")
        .says("'ledger'");
    dryfit.call("delete_file", json!({"file": "ledger.cppm"})).is("rejected").says("main.cpp:1");
    dryfit.call("move_file", json!({"file": "ledger.cppm", "target": "books/ledger.cppm"})).is("applied");
}

#[test]
fn a_module_that_does_not_compile_is_named_and_nothing_over_it_is_clean() {
    let project = bank();
    project.write("ledger.cppm", project.read("ledger.cppm").replace("return amount", "return amont"));
    let mut dryfit = project.start(&[]);
    diagnostics(&mut dryfit, "main.cpp").omits("clean").says("module ledger does not compile").says("ledger.cppm:5");
    dryfit.edit([body("main.cpp", "main", "return 0;")]).is("applied").omits("clean").says("ledger");
    dryfit.edit([body("ledger.cppm", "balance", "return amount;")]).is("applied");
    diagnostics(&mut dryfit, "main.cpp").says("clean");
}

#[test]
fn building_goes_on_after_the_time_limit_and_the_draft_takes_it_up() {
    let files = [
        ("slow.cppm", "module;\n#include <regex>\nexport module slow;\nexport int one();\n"),
        ("main.cpp", "import slow;\nint main() {\n    return one();\n}\n"),
    ];
    let project = described(&files, &[CLANG, "-std=c++20", "-c"]);
    let mut dryfit = project.start(&["--time-limit", "2"]);
    let mut reply = dryfit.edit([body("main.cpp", "main", "return one(1);")]);
    for _ in 0..60 {
        if reply.status() == "unverified" {
            reply = dryfit.call("edit", json!({"draft": reply.draft()}));
        }
    }
    reply.is("rejected").says("main.cpp:3");
    assert_eq!(bmis(&mut dryfit), (1, 0));
}

#[test]
fn import_std_works_with_libcxx() {
    let files = [
        ("names.cppm", "export module names;\nimport std;\nexport std::string first() { return \"a\"; }\n"),
        ("main.cpp", "import std;\nimport names;\nint main() {\n    return std::vector{first()}[0].size();\n}\n"),
    ];
    let project = described(&files, &[CLANG, "-std=c++23", "-stdlib=libc++", "-c"]);
    let mut dryfit = project.start(&["--time-limit", "170"]);
    diagnostics(&mut dryfit, "main.cpp").says("clean");
    dryfit.edit([text("names.cppm", "std::string first", "const char* first")]).is("rejected").says("main.cpp:4");
    dryfit.edit([body("main.cpp", "main", "std::println(\"{}\", first());")]).is("applied").says("clean");
}

#[test]
fn the_preprocessor_decides_imports_under_if_and_in_headers() {
    let files = [
        ("a.cppm", "export module a;\n#if LEVEL > 2\nimport b;\n#endif\nexport int one() { return 1; }\n"),
        ("b.cppm", "export module b;\n#ifdef _WIN32\nimport windows;\n#else\nexport import a;\n#endif\n"),
        ("prelude.hpp", "import b;\n"),
        ("main.cpp", "#include \"prelude.hpp\"\n// import c;\nint main() {\n    return one();\n}\n"),
    ];
    let project = described(&files, &[CLANG, "-std=c++20", "-DLEVEL=2", "-c"]);
    let mut dryfit = project.start(&[]);
    diagnostics(&mut dryfit, "main.cpp").says("clean");
    dryfit.call("module_graph", json!({})).says("main.cpp").omits("windows").omits("cycle");
    dryfit.edit([text("a.cppm", "one()", "one(int)")]).is("rejected").says("main.cpp:4");
    dryfit.edit([text("a.cppm", "> 2", "> 1")]).is("rejected").says("import cycle");
    dryfit.call("rename", json!({"file": "main.cpp", "needle": "one", "new_name": "unit"})).is("applied");
    assert_eq!(status(&mut dryfit)["servers"][0]["restarts"], 0);
}

#[test]
fn header_units_are_built_from_the_candidate_text() {
    let files = [
        ("limits.hpp", "#pragma once\n#define MOST 9\ninline int least() { return 1; }\n"),
        ("main.cpp", "import \"limits.hpp\";\nimport <cstddef>;\nstd::size_t range = MOST - least();\n"),
    ];
    let project = described(&files, &[CLANG, "-std=c++20", "-c"]);
    let mut dryfit = project.start(&[]);
    diagnostics(&mut dryfit, "main.cpp").says("clean");
    dryfit.edit([text("limits.hpp", "least()", "least(int)")]).is("rejected").says("No matching function");
    dryfit.edit([text("limits.hpp", "MOST 9", "MOST 88")]).is("applied").says("clean");
    diagnostics(&mut dryfit, "limits.hpp").says("clean");
    diagnostics(&mut dryfit, "main.cpp").says("clean");
    assert_eq!(status(&mut dryfit)["servers"][0]["restarts"], 0);
}

#[test]
fn files_with_a_bom_and_crlf_are_judged_alike() {
    let project = bank();
    for name in ["cents.cppm", "money.cppm", "ledger.cppm", "main.cpp"] {
        project.write(name, format!("\u{feff}{}", project.read(name).replace('\n', "\r\n")));
    }
    let mut dryfit = project.start(&[]);
    dryfit.edit([text("cents.cppm", "whole * scale", "whole")]).is("rejected").says("main.cpp:3");
    dryfit.edit([text("cents.cppm", "whole * scale", "scale * whole")]).is("applied").says("clean");
}

#[cfg(unix)]
#[test]
fn a_compiler_that_cannot_start_or_dies_gives_no_verdict_and_the_draft_goes_on() {
    use std::os::unix::fs::PermissionsExt;

    let project = bank();
    let compiler = project.outside("bin/clang++");
    let install = |script: &str, mode| {
        project.write(&compiler, format!("#!/bin/sh\n{script}\n"));
        std::fs::set_permissions(&compiler, PermissionsExt::from_mode(mode)).unwrap();
    };
    let working = format!("exec {CLANG} \"$@\"");
    install(&working, 0o755);
    let database = project.read("build/compile_commands.json");
    project.write("build/compile_commands.json", database.replace(CLANG, compiler.to_str().unwrap()));
    let mut dryfit = project.start(&[]);
    diagnostics(&mut dryfit, "main.cpp").says("clean");

    for (script, mode, cause, step, verdict) in [
        (&*working, 0o644, "could not be started", text("ledger.cppm", "int balance", "long balance"), "applied"),
        ("kill -s KILL $$", 0o755, "clang ended with", text("ledger.cppm", "balance", "saldo"), "rejected"),
    ] {
        let before = project.snapshot();
        install(script, mode);
        let reply = dryfit.edit([step]);
        reply.is("unverified").says(cause);
        assert_eq!(project.snapshot(), before);
        install(&working, 0o755);
        dryfit.call("edit", json!({"draft": reply.draft()})).is(verdict);
    }
}
