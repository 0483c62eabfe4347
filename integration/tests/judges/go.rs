//! `go`, for module settings and for cgo.

use super::{NO_TRUST, TRUST, Trial};
use crate::client::{Dryfit, Project, create, delete, text};

const MODULE: &str = "module example.test/m\n\ngo 1.24\n";

#[test]
fn module_settings_are_judged_by_their_effect_without_trust() {
    let project = Project::new(&[
        ("go.mod", MODULE),
        ("lib/a.go", "package lib\n\nconst N = 3\n"),
        ("app/a.go", "package app\n\nimport \"example.test/m/lib\"\n\nconst N = lib.N\n"),
        ("app/a_test.go", "package app\n\nfunc init() {\n\tfor range N {\n\t}\n}\n"),
    ]);
    let mut trial = Trial::new(project, NO_TRUST, "go vet ./...");
    trial.breaks([text("go.mod", "1.24", "1.21")]).says("app/a_test.go:4");
    trial.breaks([text("go.mod", "/m", "/n")]);
    trial.breaks([create("lib/go.mod", MODULE.replace("/m", "/lib").as_str())]).says("app/a.go:3");
    trial.builds([text("go.mod", "/m", "/n"), text("app/a.go", "/m/", "/n/")]).says("go build");
    let absent = [
        text("go.mod", "go 1", "require example.test/x v1.0.0\ngo 1"),
        create("b.go", "package m\n\nimport _ \"example.test/x\"\n"),
    ];
    trial.preview(absent).says("go mod tidy").omits("clean");
}

#[test]
fn the_c_compiler_judges_new_c_names_and_c_files_only_with_trust() {
    let code = "package main\n\n// #include <stdlib.h>\n// #include \"a.h\"\nimport \"C\"\n\nfunc main() {\n\tC.abs(C.one())\n}\n";
    let start = |flags| {
        let files = [
            ("go.mod", MODULE),
            ("a.go", code),
            ("a.h", "int one(void);\nint two(void);\n"),
            ("a.c", "int one(void) { return 1; }\n"),
        ];
        let project = Project::new(&files);
        let mut command = project.command();
        command.args(flags).env("CGO_ENABLED", "1").env("CC", "gcc");
        Trial { dryfit: Dryfit::spawn(command), project, judge: "CGO_ENABLED=1 CC=gcc go build".to_owned() }
    };
    let mut trial = start(TRUST);
    trial.builds([text("a.go", "C.abs(C.one())", "C.labs(1)")]);
    trial.breaks([text("a.go", "C.abs", "C.absent")]).says("a.go:8");
    trial.breaks([text("a.go", "C.one", "C.two")]).says("two");
    trial.breaks([text("a.h", "int one(void)", "int one(int)")]).says("a.go:8");
    start(NO_TRUST).preview([text("a.go", "C.abs(C.one())", "C.labs(1)")]).says("partial").says("dryfit trust");
}

#[test]
fn a_module_outside_go_work_is_built_alone_and_a_library_s_c_is_linked() {
    let project = Project::new(&[
        ("go.work", "go 1.24\n\nuse ./a\nuse ./b\n"),
        ("a/go.mod", MODULE),
        ("a/a.go", "package a\n\n// int one(void);\nimport \"C\"\n\nvar One = C.one()\n"),
        ("a/one.c", "int one(void) { return 1; }\n"),
        ("b/go.mod", &MODULE.replace("/m", "/b")),
        ("b/b.go", "package b\n"),
    ]);
    let mut command = project.command();
    command.args(TRUST).env("CGO_ENABLED", "1").env("CC", "gcc");
    let judge = "echo package a > a/a_test.go && CGO_ENABLED=1 CC=gcc go test ./a".to_owned();
    let mut trial = Trial { dryfit: Dryfit::spawn(command), project, judge };
    trial.builds([text("go.work", "use ./b\n", "")]);
    trial.breaks([delete("a/one.c")]).says("one");
}

#[test]
fn a_test_that_shadows_a_builtin_is_compiled_with_its_package() {
    let project = Project::new(&[
        ("go.mod", MODULE),
        ("a.go", "package m\n\nvar Least = min(1.5, 2)\n"),
        ("a_test.go", "package m\n\nfunc max(a, b int) int { return a }\n"),
    ]);
    let mut trial = Trial::new(project, NO_TRUST, "go vet ./...");
    trial.breaks([text("a_test.go", "func max", "func min")]).says("a.go:3");
    trial.breaks([text("a.go", "min", "max")]).says("a.go:3");
    trial.builds([text("a.go", "Least", "Lowest")]).says("clean (gopls");
}
