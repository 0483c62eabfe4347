//! A change that is already written gets the verdict that `edit` would have given it.

use super::shell;
use crate::client::{Agent, Project};
use crate::shops;

fn script() -> Project {
    shops::script_with(&[
        ("price.ts", "export function gross(net: number): number {\n  return net * 2;\n}\n"),
        ("main.ts", "import { gross } from './price';\n\ngross(3);\n"),
    ])
}

/// A project, its defining file, a change there that breaks the caller, the caller's place, and a file with an old error.
type Case = (Project, &'static str, [&'static str; 2], &'static str, [&'static str; 2]);

fn cases() -> [Case; 4] {
    [
        (
            shops::python(),
            "shop/price.py",
            ["gross(net: int)", "gross(net: int, tax: int)"],
            "app.py:5:",
            ["old.py", "from shop import gross\n\nx: str = gross(1) or gross\n"],
        ),
        (
            shops::go(),
            "price/price.go",
            ["net int", "net, tax int"],
            "main.go:6:",
            ["old/old.go", "package old\n\nimport _ \"example.test/shop/price\"\n\nvar X string = 1\n"],
        ),
        (
            script(),
            "price.ts",
            ["net: number", "net: number, tax: number"],
            "main.ts:3:",
            ["old.ts", "import * as all from './price';\n\nexport const x: string = all;\n"],
        ),
        (
            shops::cpp(),
            "price.hpp",
            ["gross(int net)", "gross(int net, int tax)"],
            "main.cpp:3:",
            ["old.hpp", "#pragma once\ninline int x = \"old\";\n"],
        ),
    ]
}

#[test]
fn a_broken_caller_is_reported_and_an_old_error_is_not() {
    for (project, file, [old, new], place, [other, text]) in cases() {
        project.write(other, text);
        let agent = Agent::new(&project).started();
        shell(&agent, &format!("sed -i '1a\\\\' {other} {file}")).is_silent();
        agent.edit(file, old, new).exits(2).remarks(place);
        agent.stop().exits(2).remarks(place);
        agent.edit(file, new, old).is_silent();
        let renamed = other.replace("old.", "renamed.");
        shell(&agent, &format!("mv {other} {renamed}")).is_silent();
        agent.stop().is_silent();
    }
}

#[test]
fn a_deleted_file_is_missed_by_those_that_import_it() {
    for ((project, file, ..), importer) in
        cases().into_iter().zip(["shop/__init__.py:1:", "main.go:3:", "main.ts:1:", "shop.hpp:2:"])
    {
        let (agent, text) = (Agent::new(&project).started(), project.read(file));
        let said = shell(&agent, &format!("rm {file}"));
        assert_eq!(said.exits(2).remarks.matches(importer).count(), 1, "{}", said.remarks);
        project.write(file, text);
        agent.after("restore").is_silent();
        agent.stop().is_silent();
    }
}

#[test]
fn a_new_file_that_hides_a_module_is_blamed_for_what_that_breaks() {
    let (python, script) = (shops::python(), script());
    let package = "mkdir shop/price; echo 'x = 1' > shop/price/__init__.py";
    shell(&Agent::new(&python).started(), package).exits(2).remarks("shop/__init__.py:1:");
    let agent = Agent::new(&script).started();
    shell(&agent, "mkdir price; mv price.ts price/index.ts").is_silent();
    shell(&agent, "echo 'export const x = 1;' > price.ts").exits(2).remarks("main.ts:1:");
}

#[test]
fn a_new_module_and_its_first_use_are_clean_together() {
    let project = shops::python();
    let agent = Agent::new(&project).started();
    shell(&agent, "echo 'RATE = 1' > shop/tax.py; echo 'from .tax import RATE as RATE' >> shop/__init__.py")
        .is_silent();
    shell(&agent, "echo 'from .tax import FEE as FEE' >> shop/__init__.py").exits(2).remarks("shop/__init__.py:3:");
}

#[test]
fn a_caller_s_old_error_that_comes_back_stays_old() {
    let project = shops::python();
    project.replace("app.py", "gross(3)", "gross(3, 1)");
    let agent = Agent::new(&project).started();
    agent.edit("shop/price.py", "gross(net: int)", "gross(net: int, tax: int)").is_silent();
    agent.edit("shop/price.py", "gross(net: int, tax: int)", "gross(net: int)  ").is_silent();
    agent.stop().is_silent();
}

#[test]
fn an_error_that_the_agent_wrote_behind_an_old_one_is_reported_once_that_is_mended() {
    let project = shops::cpp();
    project.write("shop.hpp", "#pragma once\n#include \"absent.hpp\"\n#include \"price.hpp\"\n");
    let agent = Agent::new(&project).started();
    agent.edit("main.cpp", "gross(3)", "gross(3, 4)").is_silent();
    agent.edit("shop.hpp", "#include \"absent.hpp\"\n", "").exits(2).remarks("main.cpp:3:");
}

#[test]
fn the_link_is_checked_also_after_the_agent_has_run_the_build() {
    let build = "cmake_minimum_required(VERSION 3.28)\nproject(shop CXX)\nset(CMAKE_EXPORT_COMPILE_COMMANDS ON)\nadd_executable(shop main.cpp price.cpp)\n";
    let project = shops::cpp();
    project.write("CMakeLists.txt", build);
    project.write(".gitignore", "build/\n");
    assert!(super::sh(&project, "CXX=clang++-22 cmake -G Ninja -B build; ninja -C build"));
    let agent = Agent::new(&project).started();
    shell(&agent, "sed -i 's/int gross/int net_of/' price.cpp; ! ninja -C build").exits(2).remarks("gross");
    shell(&agent, "sed -i 's/int net_of/int gross/; s/2/3/' price.cpp; ninja -C build").is_silent();
    shell(&agent, "echo '# A comment.' >> CMakeLists.txt; ninja -C build").is_silent();
    agent.edit("price.cpp", "int gross", "int net_of").exits(2).remarks("gross");
    agent.edit("price.cpp", "int net_of", "int gross").is_silent();
    crate::client::run(&mut project.command(), &["trust"], "").exits(0);
    shell(&agent, "sed -i 's/ price.cpp//' CMakeLists.txt; ! ninja -C build").exits(2).remarks("gross");
}

#[test]
fn the_project_s_own_judge_gets_the_variables_of_the_client_that_called() {
    let judge = "[[judge]]\nname = 'words'\nfiles = ['*.sql']\ncommand = ['sh', '-c', '! grep \"$FORBIDDEN\" a.sql']\n";
    let project = Project::new(&[("dryfit.toml", judge), ("a.sql", "select 1\n")]);
    crate::client::run(&mut project.command(), &["trust"], "").exits(0);
    let forbidding = |project: &Project| {
        let mut command = project.command();
        command.env("FORBIDDEN", "drop");
        command
    };
    let starter = Agent::new(&project).started();
    let agent = Agent { command: forbidding, ..starter };
    agent.edit("a.sql", "select 1", "select 2").is_silent();
    agent.edit("a.sql", "select 2", "drop table").exits(2).remarks("words");
}
