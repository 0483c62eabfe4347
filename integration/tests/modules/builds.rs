//! The PCMs of the user's build: reused when fresh, never trusted when stale.

use serde_json::json;

use super::{CLANG, bmis, build, built, configured, described, diagnostics, run, status, status_when};
use crate::client::{body, text};

#[test]
fn a_fresh_build_needs_no_compiler_and_hides_no_error() {
    let project = built();
    let mut dryfit = project.start(&[]);
    diagnostics(&mut dryfit, "main.cpp").says("clean");
    // These errors have notes in files that clangd has open, or that are newer than their PCM.
    project.write("money.cppm", project.read("money.cppm"));
    for file in ["include/scale.hpp", "cents.cppm", "money.cppm", "ledger.cppm"] {
        diagnostics(&mut dryfit, file).says("clean");
    }
    for wrong in ["return cents();", "return interest();", "return twice(nullptr);", "return balance();"] {
        dryfit.edit([body("main.cpp", "main", wrong)]).is("rejected").says("main.cpp:6").omits("modified");
    }
    assert_eq!(bmis(&mut dryfit), (0, 3));
    dryfit.edit([text("ledger.cppm", "int balance", "long balance")]).is("applied").says("clean");
    assert_eq!(bmis(&mut dryfit), (1, 3));
}

#[test]
fn a_stale_pcm_hides_nothing_even_if_its_source_keeps_its_size_and_time() {
    let project = built();
    let header = std::fs::File::options().write(true).open(project.path("include/scale.hpp")).unwrap();
    let modified = header.metadata().unwrap().modified().unwrap();
    project.write("include/scale.hpp", project.read("include/scale.hpp").replace("100", "200"));
    header.set_modified(modified).unwrap();
    diagnostics(&mut project.start(&[]), "main.cpp").says("main.cpp:3");
}

#[test]
fn a_pcm_that_was_built_with_other_flags_is_not_reused() {
    let project = built();
    run(&project, "cmake", &["build", "-DCMAKE_CXX_FLAGS=-Dbalance=saldo"]);
    let mut dryfit = project.start(&[]);
    diagnostics(&mut dryfit, "main.cpp").says("clean");
    assert_eq!(bmis(&mut dryfit), (3, 0));
}

#[test]
fn the_status_follows_sources_and_builds_by_itself() {
    let project = configured();
    let mut dryfit = project.start(&[]);
    dryfit.call("workspace_open", json!({})).says("modules");
    build(&project);
    let after_build = status_when(&mut dryfit, |status| status["refreshes"] != 0);
    assert_eq!((&after_build["staleModules"], &after_build["sourceChanges"]), (&json!([]), &json!(0)));
    project.write("ledger.cppm", project.read("ledger.cppm") + "\n");
    let after_edit = status(&mut dryfit);
    assert_eq!((&after_edit["staleModules"], &after_edit["sourceChanges"]), (&json!(["ledger"]), &json!(1)));
    dryfit.call("module_search", json!({"query": "ledger"})).says("stale");
}

#[test]
fn a_librarys_pcm_without_a_source_is_used_as_it_is() {
    let files = [("main.cpp", "import vendor;\nint main() {\n    return answer();\n}\n")];
    let project = described(&files, &[CLANG, "-std=c++20", "-fprebuilt-module-path=..", "-c"]);
    project.write(project.outside("vendor.cppm"), "export module vendor;\nexport int answer();\n");
    run(&project, CLANG, &["-std=c++20", "--precompile", "../vendor.cppm", "-o", "../vendor.pcm"]);
    let mut dryfit = project.start(&[]);
    diagnostics(&mut dryfit, "main.cpp").says("clean");
    dryfit.edit([body("main.cpp", "main", "return answer(1);")]).is("rejected");
}

#[cfg(unix)]
mod without_a_matching_clang {
    use std::os::unix::fs::PermissionsExt;

    use super::*;
    use crate::client::{Dryfit, Project};

    /// The real clangd is all that is on PATH, and the compiler that the database names is gone.
    fn start(project: &Project) -> Dryfit {
        let database = project.read("build/compile_commands.json");
        project.write("build/compile_commands.json", database.replace(CLANG, "gone/clang++"));
        let wrapper = project.outside("bin/clangd");
        project.write(&wrapper, format!("#!/bin/sh\nexec {} \"$@\"\n", which::which("clangd-22").unwrap().display()));
        std::fs::set_permissions(&wrapper, std::fs::Permissions::from_mode(0o755)).unwrap();
        let mut command = project.command();
        command.env("PATH", project.outside("bin"));
        Dryfit::spawn(command)
    }

    #[test]
    fn the_builds_pcms_serve_and_a_stale_one_warns_until_it_is_rebuilt() {
        let project = built();
        let mut dryfit = start(&project);
        dryfit.edit([body("main.cpp", "main", "return balance();")]).is("rejected");
        dryfit.edit([body("main.cpp", "main", "return balance(2);")]).says("applied: partial").says("link was not");
        dryfit.edit([text("ledger.cppm", "int balance", "long balance")]).is("applied").says("partial").says("stale");
        diagnostics(&mut dryfit, "main.cpp").omits("clean").says("stale");
        for tool in ["definition", "references"] {
            dryfit.call(tool, json!({"file": "main.cpp", "needle": "cents"})).says("stale");
        }
        dryfit.call("ast", json!({"file": "main.cpp"})).says("stale");
        build(&project);
        diagnostics(&mut dryfit, "main.cpp").says("clean");
    }

    #[test]
    fn an_unbuilt_project_names_the_remedy() {
        let project = configured();
        let reply = start(&project).edit([body("main.cpp", "main", "return 0;")]);
        reply.is("applied").says("syntax only").says("install clang++ 22");
    }
}
