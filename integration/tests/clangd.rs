//! The ways in which clangd, asked naively, gives a wrong verdict or none.

use serde_json::json;

use crate::client::{Dryfit, Project, body, create, text};
use crate::shops::{cpp, cpp_with};

/// A profile that tunes what clangd reports has clangd judge, and not its compiler.
fn by_clangd(project: &Project) -> Dryfit {
    project.write(project.home().join("lsp-profiles/clangd.toml"), "version = 1\n[diagnostics]\nignored = []\n");
    project.start(&[])
}

#[test]
fn a_removed_include_is_caught_also_after_a_request_has_built_a_preamble() {
    let project = cpp_with(&[("a.cpp", "#include <stdio.h>\nint greet() {\n    return puts(\"hi\");\n}\n")]);
    let mut dryfit = by_clangd(&project);
    for _ in 0..3 {
        dryfit.call("definition", json!({"file": "a.cpp", "needle": "puts"})).says("stdio.h");
        dryfit.edit([text("a.cpp", "#include <stdio.h>\n", "")]).is("rejected").says("puts");
    }
}

#[test]
fn an_error_in_a_header_s_template_is_caught() {
    let project = cpp_with(&[
        ("twice.hpp", "#pragma once\ntemplate <class T>\nT twice(T value) {\n    return value * 2;\n}\n"),
        ("a.cpp", "// A comment first.\n#include \"twice.hpp\"\nstruct Box {};\nvoid run() {\n    twice(1);\n}\n"),
    ]);
    by_clangd(&project).edit([body("a.cpp", "run", "twice(Box{});")]).is("rejected").says("Box");
}

#[test]
fn two_hundred_alternating_edits_get_no_wrong_verdict() {
    let project = cpp();
    let mut dryfit = by_clangd(&project);
    let mut header = "int label(int net);".to_owned();
    for turn in 0..25 {
        let declared = format!("int label(int net); inline int extra{turn}() {{ return 1; }}");
        let widened = || text("price.hpp", "gross(int net)", "gross(int net, int tax)");
        dryfit.edit([body("price.cpp", "gross", "return nett;")]).is("rejected").says("nett");
        dryfit.edit([body("price.cpp", "gross", &format!("return net + {turn};"))]).is("applied").says("clean");
        dryfit.edit([widened()]).is("rejected").says("main.cpp:3");
        dryfit.edit([body("main.cpp", "main", &format!("return gross({turn});"))]).is("applied").says("clean");
        dryfit.edit([text("main.cpp", "#include \"shop.hpp\"\n", "")]).is("rejected").says("gross");
        let user = body("price.cpp", "gross", &format!("return extra{turn}();"));
        dryfit.edit([text("price.hpp", &header, &declared), user]).is("applied").says("clean");
        dryfit.edit([widened(), body("price.cpp", "gross", "return net;")]).is("rejected").says("main.cpp:3");
        dryfit.edit([body("price.cpp", "gross", "return net;")]).is("applied").says("clean");
        header = declared;
    }
    assert_eq!(dryfit.data("workspace_status", json!({}))["servers"][0]["restarts"], 0);
}

#[test]
fn columns_on_the_marked_line_are_the_file_s_own() {
    let project = cpp_with(&[("a.cpp", "/* 🧾 */ #include <stddef.h>\r\nint a;\r\n")]);
    by_clangd(&project).edit([text("a.cpp", "stddef", "absent")]).is("rejected").says("a.cpp:1:19:");
}

#[test]
fn overlays_see_each_other_whatever_their_order() {
    let project = cpp_with(&[("m.cpp", "int m;\n")]);
    let steps = |value| {
        [
            create("a.hpp", "#pragma once\n#include \"z.hpp\"\nconstexpr int a = z;\n"),
            text("m.cpp", "int m;", "#include \"a.hpp\"\nstatic_assert(a == 1);"),
            create("z.hpp", &format!("#pragma once\nconstexpr int z = {value};\n")),
        ]
    };
    let mut dryfit = by_clangd(&project);
    dryfit.edit(steps(2)).is("rejected").says("m.cpp:2");
    dryfit.edit(steps(1)).is("applied").says("clean");
}

fn compiled_with(flags: &[&str], files: &[(&str, &str)]) -> Project {
    let project = cpp_with(files);
    project.write(".clangd", json!({"CompileFlags": {"Add": flags}}).to_string());
    project
}

#[test]
fn a_header_forced_in_by_a_flag_reaches_its_sources_and_is_never_stale() {
    let files = [
        ("all.hpp", "#include \"z.hpp\"\n"),
        ("z.hpp", "constexpr int z = 1;\n"),
        ("a.cpp", "static_assert(z == 1);\n"),
    ];
    let project = compiled_with(&["-include", "all.hpp"], &files);
    let mut dryfit = by_clangd(&project);
    dryfit.call("diagnostics", json!({"file": "z.hpp"})).says("clean");
    dryfit.edit([text("z.hpp", "1", "2")]).is("rejected").says("a.cpp:1");
    dryfit.edit([text("z.hpp", "1", "2"), text("a.cpp", "1", "2")]).is("applied").says("clean");
}

#[test]
fn a_warning_in_a_header_rejects_under_werror() {
    let files = [("a.hpp", "inline int one() {\n    return 1;\n}\n"), ("a.cpp", "#include \"a.hpp\"\n")];
    let project = compiled_with(&["-Wall", "-Werror"], &files);
    by_clangd(&project).edit([body("a.hpp", "one", "int spare;\nreturn 1;")]).is("rejected").says("spare");
}

#[test]
fn static_namesakes_in_files_of_one_name_stay_apart() {
    let code = "static int local() { return 1; }\n";
    let project = cpp_with(&[("a/util.cpp", code), ("b/util.cpp", code)]);
    by_clangd(&project)
        .call("rename", json!({"file": "a/util.cpp", "target": "local", "new_name": "own"}))
        .is("applied");
    assert_eq!(project.read("b/util.cpp"), code);
}

#[test]
fn a_project_s_configuration_cannot_suppress_errors_and_nothing_is_written_beside_it() {
    let project = cpp();
    project.write(".clangd", "Diagnostics:\n  Suppress: '*'\n");
    let before = project.snapshot();
    by_clangd(&project).edit([body("price.cpp", "gross", "return nett;")]).is("rejected");
    assert_eq!(project.snapshot(), before);
}

#[test]
fn an_unused_include_is_no_news() {
    cpp()
        .start(&[])
        .edit([text("main.cpp", "int main", "#include <stdio.h>\nint main")])
        .is("applied")
        .omits("warning");
}

#[test]
fn a_new_error_shows_behind_thirty_old_ones() {
    let old: String = (0..30).map(|number| format!("int old{number} = missing{number};\n")).collect();
    let project = cpp_with(&[("a.cpp", &format!("{old}int last() {{\n    return 0;\n}}\n"))]);
    by_clangd(&project).edit([body("a.cpp", "last", "return fresh;")]).is("rejected").says("fresh");
}

#[test]
fn text_that_overwhelms_clangd_is_not_written_and_the_next_edit_is_checked() {
    let project = cpp();
    let mut dryfit = by_clangd(&project);
    let nested = format!("return {}nett{};", "(".repeat(5_000), ")".repeat(5_000));
    dryfit.edit([body("price.cpp", "gross", &nested)]).fails();
    dryfit.edit([body("price.cpp", "gross", "return net;")]).is("applied").says("clean");
}

#[test]
fn a_rejected_symbol_does_not_stay_in_the_index() {
    let project = cpp();
    let mut dryfit = by_clangd(&project);
    dryfit.edit([text("price.cpp", "int gross", "int phantom() { return nett; }\nint gross")]).is("rejected");
    dryfit.edit([create("new.cpp", "int phantom2() { return nett; }\n")]).is("rejected");
    dryfit.call("workspace_symbols", json!({"query": "phant"})).omits("phantom");
}

#[cfg(target_os = "linux")]
#[test]
fn memory_stays_bounded_however_many_files_are_checked() {
    let names: Vec<String> = (0..30).map(|number| format!("unit{number}.cpp")).collect();
    let project = cpp_with(&names.iter().map(|name| (name.as_str(), "#include <string>\n")).collect::<Vec<_>>());
    let mut dryfit = by_clangd(&project);
    for name in &names {
        dryfit.call("diagnostics", json!({"file": name})).succeeds();
    }
    let server = &dryfit.data("workspace_status", json!({}))["servers"][0];
    assert_eq!(server["openDocuments"], 8);
    let status = std::fs::read_to_string(format!("/proc/{}/status", server["pid"])).unwrap();
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.strip_suffix("kB")).unwrap();
    assert!(peak.trim().parse::<u64>().unwrap() < 600 << 10, "{peak} kB");
}

#[test]
fn a_header_is_checked_where_a_macro_includes_it() {
    let project = cpp_with(&[
        ("price.hpp", "int gross(int net);\n"),
        ("config.hpp", "#define PRICES \"price.hpp\"\n#include PRICES\n"),
        ("a.cpp", "#include \"config.hpp\"\nint total = gross(3);\n"),
    ]);
    by_clangd(&project).edit([text("price.hpp", "int net", "")]).is("rejected").says("a.cpp:2");
}
