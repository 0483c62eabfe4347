//! What gopls does not look at, and what it must not do for a cloned repository.

use serde_json::json;

use crate::client::{body, create, text};
use crate::shops::go;

#[test]
fn a_file_behind_a_build_tag_is_not_called_clean() {
    let project = go();
    project.write("price/extra.go", "//go:build extra\n\npackage price\n\nfunc Extra() int {\n\treturn 1\n}\n");
    let reply = project.start(&[]).edit([body("price/extra.go", "Extra", "return \"x\"")]);
    reply.is("applied").says("syntax only").says("build tag");
    project.start(&[]).edit([text("price/extra.go", "Extra", "More")]).is("applied").says("syntax only");
}

#[test]
fn a_file_for_another_system_is_judged_as_that_system_s() {
    let project = go();
    project.write("price/tax_plan9.go", "package price\n\nfunc Tax() int {\n\treturn 1\n}\n");
    project.start(&[]).edit([body("price/tax_plan9.go", "Tax", "return \"x\"")]).is("rejected").says("tax_plan9.go:4");
}

#[test]
fn a_deleted_file_leaves_its_package_and_comes_back_after_the_rejection() {
    let project = go();
    project.write("price/rate.go", "package price\n\nconst Rate = 3\n");
    project.write("price/tax.go", "package price\n\nconst Tax = Rate\n");
    let mut dryfit = project.start(&[]);
    dryfit.call("delete_file", json!({"file": "price/rate.go"})).is("rejected").says("tax.go:3");
    dryfit.edit([body("price/price.go", "Gross", "return net * Rate")]).is("applied").says("clean");
}

#[test]
fn a_new_file_can_be_embedded_in_its_batch() {
    let embedding =
        create("price/motto.go", "package price\n\nimport _ \"embed\"\n\n//go:embed motto.txt\nvar Motto string\n");
    let project = go();
    let mut dryfit = project.start(&[]);
    dryfit.edit([embedding.clone()]).is("rejected");
    dryfit.edit([embedding, create("price/motto.txt", "cheap")]).is("applied");
}

#[test]
fn an_old_syntax_error_hides_type_errors_so_nothing_is_clean() {
    let project = go();
    project.write("price/price.go", project.read("price/price.go") + "\nfunc Broken( {\n");
    project.start(&[]).edit([text("price/price.go", "net * 2", "\"x\"")]).is("applied").says("syntax only");
}

#[test]
fn each_module_has_a_server_of_its_own() {
    let project = go();
    project.write("tool/go.mod", "module example.test/tool\n\ngo 1.22\n");
    project.write("tool/tool.go", "package tool\n\nfunc Run() int {\n\treturn 1\n}\n");
    let mut dryfit = project.start(&[]);
    dryfit.edit([body("tool/tool.go", "Run", "return \"x\"")]).is("rejected");
    dryfit.edit([body("price/price.go", "Gross", "return \"x\"")]).is("rejected");
    assert_eq!(dryfit.data("workspace_status", json!({}))["servers"].as_array().unwrap().len(), 2);
}

#[cfg(unix)]
#[test]
fn the_toolchain_that_go_mod_names_is_not_run() {
    use std::os::unix::fs::PermissionsExt;

    let project = go();
    project.write("go.mod", "module example.test/shop\n\ngo 1.22\n\ntoolchain go1.999.0\n");
    // Go looks for a named toolchain on PATH before it would download one.
    let (bin, witness) = (project.outside("bin"), project.outside("ran"));
    project.write(bin.join("go1.999.0"), format!("#!/bin/sh\n: > '{}'\n", witness.display()));
    std::fs::set_permissions(bin.join("go1.999.0"), PermissionsExt::from_mode(0o755)).unwrap();
    let mut command = project.command();
    command.env("GOTOOLCHAIN", "path").env("PATH", format!("{}:{}", bin.display(), std::env::var("PATH").unwrap()));
    crate::client::Dryfit::spawn(command).edit([body("price/price.go", "Gross", "return \"x\"")]).is("rejected");
    assert!(!witness.exists());
}

#[test]
fn a_function_needs_a_body_unless_its_package_has_assembly() {
    let project = go();
    let mut dryfit = project.start(&[]);
    let bodiless = text("price/price.go", "int {\n\treturn net * 2\n}", "int");
    dryfit.edit([bodiless.clone()]).is("rejected").says("price.go:3:6: error: missing function body");
    dryfit.edit([bodiless, create("price/price.s", "")]).is("applied");
}

#[test]
fn main_may_move_but_not_leave_its_package() {
    let project = go();
    let mut dryfit = project.start(&[]);
    let renamed = text("main.go", "func main", "func run");
    dryfit.edit([renamed.clone()]).is("rejected").says("no function main");
    dryfit.edit([renamed, create("start.go", "package main\n\nfunc main() { run() }\n")]).is("applied");
    dryfit.call("delete_file", json!({"file": "start.go"})).is("rejected").says("no function main");
}

#[test]
fn a_new_program_needs_its_main_unless_no_build_takes_it() {
    let project = go();
    let mut dryfit = project.start(&[]);
    let helper = |path| create(path, "package main\n\nfunc Help() {}\n");
    dryfit.edit([helper("tool/help.go")]).is("rejected").says("no function main");
    dryfit.edit([helper("tool/help.go"), create("tool/main.go", "package main\n\nfunc main() {}\n")]).is("applied");
    dryfit.edit([helper("testdata/help.go")]).is("applied");
    dryfit.edit([create("pins/pins.go", "//go:build tools\n\npackage main\n")]).is("applied");
    project.write("plugin/old.go", "package main\n");
    dryfit.edit([helper("plugin/help.go")]).is("applied");
}

#[test]
fn what_go_test_calls_keeps_its_signature() {
    let project = go();
    let mut dryfit = project.start(&[]);
    let source = |code: &str| format!("package price\n\nimport \"testing\"\n\nvar _ testing.TB\n\nfunc {code} {{}}\n");
    let test = |code: &str| create("price/new_test.go", &source(code));
    for wrong in ["TestA()", "Test(n int, t *testing.T)", "Test_a(a, b *testing.T)", "TestA[X any](t *testing.T)"] {
        dryfit.edit([test(wrong)]).is("rejected").says("(*testing.T)");
    }
    dryfit.edit([test("BenchmarkA(t *testing.T)")]).is("rejected").says("BenchmarkA(*testing.B)");
    dryfit.edit([test("FuzzA(f testing.F)")]).is("rejected").says("FuzzA(*testing.F)");
    dryfit.edit([test("TestMain()")]).is("rejected").says("TestMain(*testing.M)");
    let good = "TestMain(m *testing.M) {}\nfunc TestA(*testing.T) {}\nfunc Testify() {}\ntype s int\nfunc (s) TestB()";
    dryfit.edit([test(good), create("price/plain.go", &source("TestC()"))]).says("applied: clean");
    let outer = source("TestMain(m *testing.M)").replace("package price", "package price_test");
    dryfit.edit([create("price/outer_test.go", &outer)]).is("rejected").says("new_test.go has a TestMain too");
    dryfit.call("move_file", json!({"file": "price/plain.go", "to": "price/plain_test.go"})).is("rejected");
    project.write("price/old_test.go", source("TestOld()"));
    dryfit.edit([body("price/old_test.go", "TestOld", "println()")]).is("applied");
}

#[test]
fn a_directive_must_stand_above_what_it_is_for() {
    let project = go();
    project.write("price/motto.txt", "cheap");
    let mut dryfit = project.start(&[]);
    let file = |code: &str| create("price/new.go", &format!("package price\n\nimport _ \"embed\"\n\n{code}\n"));
    for (wrong, message) in [
        ("//go:noinline\nvar V int", "above a function"),
        ("//go:build linux\n\nvar V int", "above the package clause"),
        ("//go:embed motto.txt\nfunc F() {}", "above a variable of the package"),
        ("func F() string {\n\t//go:embed motto.txt\n\tvar s string\n\treturn s\n}", "above a variable of the package"),
        ("//go:embed motto.txt\nvar V int", "must be of type string"),
    ] {
        dryfit.edit([file(wrong)]).is("rejected").says(message);
    }
    let good = "var (\n\t//go:embed motto.txt\n\tA string\n\tN int\n\t//go:embed motto.txt\n\tB []byte\n)\n\n\
                //go:noinline\n\n// F is slow.\nfunc F() string { return `\n//go:nosplit\n` }";
    dryfit.edit([file(good)]).says("applied: clean");
}

#[test]
fn a_rejected_import_cycle_leaves_no_trace() {
    let project = go();
    project.write("till/till.go", "package till\n\nimport \"example.test/shop/price\"\n\nvar Sum = price.Gross(1)\n");
    let mut dryfit = project.start(&[]);
    let cycle = text("price/price.go", "package price\n", "package price\n\nimport _ \"example.test/shop/till\"\n");
    dryfit.edit([cycle]).is("rejected").says("import cycle");
    dryfit.call("diagnostics", json!({"file": "till/till.go"})).says("clean");
    dryfit.edit([text("till/till.go", "Gross(1)", "Gross()")]).is("rejected");
    assert_eq!(dryfit.data("workspace_status", json!({}))["servers"][0]["restarts"], 1);
}

/// The check takes several rounds, so the server that replaces the spoilt one sees the cycle too.
#[test]
fn a_written_import_cycle_leaves_no_trace_once_it_is_mended() {
    let project = go();
    for number in 0..45 {
        let till = "package till\n\nimport \"example.test/shop/price\"\n\nvar Sum = price.Gross(1)\n";
        project.write(format!("a{number:02}/till.go"), till);
    }
    let mut dryfit = project.start(&[]);
    let (plain, cyclic) = ("package price\n", "package price\n\nimport _ \"example.test/shop/a00\"\n");
    let steps = [text("price/price.go", plain, cyclic), text("price/price.go", "net int", "net int, more ...int")];
    dryfit.call("edit", json!({"edits": steps, "check": "warn"})).says("import cycle");
    let steps = [text("price/price.go", cyclic, plain), text("price/price.go", ", more ...int", "")];
    dryfit.edit(steps).says("applied: clean");
    dryfit.edit([text("a00/till.go", "Gross(1)", "Gross()")]).is("rejected");
}

#[test]
fn the_errors_of_a_skipped_file_are_not_remembered_past_the_edit_that_mends_them() {
    let project = go();
    project.write("till/till.go", "package till\n\nimport \"example.test/shop/price\"\n\nvar Sum = price.Gross(1)\n");
    let mut dryfit = project.start(&[]);
    let (plain, cyclic) = ("package price\n", "package price\n\nimport _ \"example.test/shop/till\"\n");
    dryfit
        .call("edit", json!({"edits": [text("price/price.go", plain, cyclic)], "check": "warn"}))
        .says("import cycle");
    dryfit.edit([text("price/price.go", cyclic, plain)]).is("applied");
    let reply = dryfit.data("edit", json!({"edits": [text("till/till.go", "Gross(1)", "Gross(2)")]}));
    assert_eq!((&reply["verdict"], &reply["fixed"]), (&json!("clean"), &json!(0)), "{reply}");
}

/// `git status` also locks the index, and so would fail the user's own `git commit`.
#[cfg(unix)]
#[test]
fn opening_a_repository_runs_no_git() {
    let (project, trace) = (go(), "git has run");
    project.write("tool/main.go", "package main\n\nfunc main() {}\n");
    let monitor = format!("touch '{}' #", project.outside(trace).display());
    for words in [&["init", "-q"][..], &["add", "."], &["config", "core.fsmonitor", &monitor]] {
        assert!(std::process::Command::new("git").args(words).current_dir(&project.root).status().unwrap().success());
    }
    project.start(&[]).edit([body("tool/main.go", "main", "println()")]).says("applied: clean");
    assert!(!project.outside(trace).exists());
}
