//! GCC, which needs no trust.

use serde_json::json;

use super::{NO_TRUST, Trial, shell};
use crate::client::{Project, text};

const CODE: &str = "#include \"inc/a.h\"\nint f(int n) {\n\treturn n;\n}\n";

fn trial(flags: &str) -> Trial {
    let project =
        Project::new(&[("a.cpp", CODE), ("inc/a.h", "#pragma once\ninline int g(int n) {\n    return n;\n}\n")]);
    let command = format!("g++ {flags} -c a.cpp");
    project.write(
        "compile_commands.json",
        json!([{"directory": project.root, "file": "a.cpp", "command": command}]).to_string(),
    );
    Trial::new(project, NO_TRUST, &command)
}

#[test]
fn under_werror_gcc_s_warnings_reject_and_clang_s_do_not() {
    let mut trial = trial("-O2 -Wall -Werror");
    trial.breaks([text("a.cpp", "return n", "return n < sizeof n * n")]).says("a.cpp:3").says("(gcc");
    trial.breaks([text("inc/a.h", "return n", "return n < sizeof n * n")]).says("inc/a.h:3");
    // Only the optimiser finds it.
    trial.breaks([text("a.cpp", "return n", "int a[2] = {n, n}, *p = a;\n\treturn p[5]")]).says("a.cpp:4");
    trial.builds([text("a.cpp", "int f", "class Box { int spare = 0; };\nint f")]);
    trial.builds([text("inc/a.h", "return n", "return -n")]);
}

#[test]
fn an_error_of_clang_s_rejects_only_if_gcc_confirms_it() {
    let mut trial = trial("");
    trial.breaks([text("a.cpp", "return n", "return absent")]).says("undeclared identifier");
    trial
        .tried(vec![text("a.cpp", "return n", "int a[n] = {1};\n\treturn a[0]")], true)
        .is("applied")
        .says("does not object");
}

#[test]
fn where_gcc_failed_before_the_edit_clang_decides() {
    let mut trial = trial("-Wall -Werror");
    trial.project.write("a.cpp", format!("{CODE}#ifndef __clang__\n#error old\n#endif\n"));
    trial.preview([text("a.cpp", "return n", "return -n")]).omits("new error");
    trial.preview([text("a.cpp", "return n", "return absent")]).says("1 new error");
}

#[test]
fn no_flag_and_no_precompiled_header_of_the_workspace_reaches_gcc() {
    let mut trial = trial("-Wall -Werror -wrapper ./cc1plus -B. -specs=my.specs -fopt-info-all=../notes");
    let mark = trial.project.outside("ran");
    trial.project.write("cc1plus", format!("#!/bin/sh\ntouch {mark:?}\n"));
    trial.project.write("my.specs", "*cc1plus:\n-fplugin=./absent.so\n");
    shell(&trial.project, "chmod +x cc1plus && g++ -Wall -x c++-header inc/a.h -w");
    trial.preview([text("inc/a.h", "return n", "return n < sizeof n * n")]).says("inc/a.h:3");
    assert!(!mark.exists() && !trial.project.outside("notes").exists());
}
