//! dryfit.exe with its toolchain in WSL. `integration/windows` runs this under Wine; on Windows it needs a default
//! distro named Debian with clangd-22, clang++-22, CMake, Ninja, pyright and mypy.

#[path = "../../tests/client/mod.rs"]
pub mod client;

use std::path::Path;
use std::process::{Command, Output};
use std::time::{Duration, Instant};

use client::{Dryfit, Project, body, text};
use serde_json::json;

const CMAKE_LISTS: &str = "\
cmake_minimum_required(VERSION 3.28)
project(geo CXX)
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
add_library(geo STATIC src/app.cpp)
target_sources(geo PUBLIC FILE_SET CXX_MODULES FILES src/geo.cppm src/report.cppm)
";

fn in_distro(command: &[&str]) -> Output {
    Command::new("wsl.exe").arg("--exec").args(command).output().unwrap()
}

fn linux_path(path: &Path) -> String {
    let (drive, rest) = path.to_str().unwrap().split_once(':').unwrap();
    format!("/mnt/{}{}", drive.to_lowercase(), rest.replace('\\', "/"))
}

/// With CRLF files, configured inside the distro.
fn modules_project() -> Project {
    let project = Project::new(&[("CMakeLists.txt", CMAKE_LISTS)]);
    for (name, code) in [
        ("src/geo.cppm", "export module geo;\n\nexport int area(int side) {\n    return side * side;\n}\n"),
        ("src/report.cppm", "export module report;\nexport import geo;\n"),
        ("src/app.cpp", "#include <stdio.h>\nimport report;\n\nint run() {\n    return area(puts(\"año\"));\n}\n"),
    ] {
        project.write(name, code.replace('\n', "\r\n"));
    }
    let (root, build) = (linux_path(&project.root), linux_path(&project.path("build")));
    let cmake = in_distro(&["cmake", "-S", &root, "-B", &build, "-G", "Ninja", "-DCMAKE_CXX_COMPILER=clang++-22"]);
    assert!(cmake.status.success(), "{cmake:?}");
    project
}

/// The command lines that name the project's cache, as clangd's and clang's do.
fn running_in_distro(project: &Project) -> String {
    // The brackets keep the pattern from finding the wsl.exe that carries it.
    let found = in_distro(&["pgrep", "-af", &linux_path(&project.home()).replacen('/', "[/]", 1)]);
    String::from_utf8_lossy(&found.stdout).into_owned()
}

fn check_nothing_is_left(project: &Project, mut dryfit: Dryfit, end: fn(&mut Dryfit)) {
    assert!(running_in_distro(project).contains("clangd"));
    end(&mut dryfit);
    let give_up = Instant::now() + Duration::from_secs(30);
    while let left = running_in_distro(project)
        && !left.is_empty()
    {
        assert!(Instant::now() < give_up, "outlived dryfit:\n{left}");
    }
}

#[test]
fn a_database_with_linux_paths_leads_into_wsl_where_modules_work() {
    let project = modules_project();
    let mut dryfit = project.start(&[]);
    let shouted = project.path("src/app.cpp").to_str().unwrap().to_uppercase();
    dryfit.call("definition", json!({"file": shouted, "needle": "area"})).says("src/geo.cppm:3:12").omits("/mnt/");
    dryfit
        .call("definition", json!({"file": r"src\app.cpp", "needle": "puts"}))
        .says(r"\\wsl.localhost\Debian\usr\include\stdio.h");

    let before = project.snapshot();
    dryfit.edit([text("src/geo.cppm", "int side", "int side, int other")]).is("rejected").says("src/app.cpp:5:12");
    dryfit
        .edit([body("src/app.cpp", "run", "return [] {};")])
        .is("rejected")
        .says(project.root.to_str().unwrap())
        .omits("/mnt/");
    assert_eq!(project.snapshot(), before);

    dryfit.edit([text("src/geo.cppm", "int side", "int side,\n    int other = 1")]).is("applied").says("clean (clangd");
    dryfit.call("rename", json!({"file": "src/geo.cppm", "target": "area", "new_name": "surface"})).is("applied");
    assert!(project.read("src/geo.cppm").contains("surface(int side,\r\n    int other = 1) {\r\n"));
    assert!(project.read("src/app.cpp").contains("surface(puts"));
    check_nothing_is_left(&project, dryfit, |dryfit| assert!(dryfit.close().success()));
}

#[test]
fn a_build_s_own_products_are_understood_and_a_killed_dryfit_leaves_nothing() {
    let project = modules_project();
    assert!(in_distro(&["ninja", "-C", &linux_path(&project.path("build"))]).status.success());
    let mut dryfit = project.start(&["--transport", "wsl"]);
    dryfit.edit([body("src/app.cpp", "run", "return area();")]).is("rejected").says("src/app.cpp:5:12");
    assert_eq!(dryfit.data("workspace_status", json!({}))["staleModules"], json!([]));
    check_nothing_is_left(&project, dryfit, Dryfit::kill);
}

#[test]
fn pyright_works_in_the_distro() {
    let project =
        Project::new(&[("a.py", "def one() -> int:\r\n    return 1\r\n"), ("b.py", "from a import one\r\none()\r\n")]);
    let mut dryfit = project.start(&[]);
    dryfit.call("workspace_open", json!({"transport": "wsl"})).succeeds();
    dryfit.edit([text("a.py", "one()", "one(a: int)")]).is("rejected").says("b.py:2:1");
    dryfit.edit([body("a.py", "one", "return 2")]).is("applied").says("clean (pyright");
}

#[test]
fn mypy_judges_a_mirror_from_the_distro() {
    let project =
        Project::new(&[("mypy.ini", "[mypy]\r\nstrict = True\r\n"), ("a.py", "def one() -> int:\r\n    return 1\r\n")]);
    let mut dryfit = project.start(&["--trust", "--transport", "wsl", "--time-limit", "150"]);
    dryfit.edit([text("a.py", " -> int", "")]).is("rejected").says("a.py:1:1").says("mypy").omits("/mnt/");
    dryfit.edit([body("a.py", "one", "return 2")]).says("applied: clean (mypy, pyright");
    assert!(!project.path(".mypy_cache").exists());
}

#[test]
fn an_unknown_distro_or_a_server_missing_in_it_is_named_with_the_remedy() {
    let project = Project::new(&[("a.cpp", "int a = 1;\r\n")]);
    let reply = project.start(&["--wsl-distro", "Absent"]).edit([text("a.cpp", "1", "2")]);
    reply.says("Absent").says("Distribution").says("wsl --list").omits("\0").omits("clean");

    let mut dryfit = project.start(&[]);
    dryfit.call("workspace_open", json!({"transport": "wsl", "clangdPath": "/opt/absent/clangd"})).succeeds();
    dryfit.edit([text("a.cpp", "int", "long")]).is("applied").says("not found in WSL distro").says("install");
}
