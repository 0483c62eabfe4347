//! C and C++ edits that only the whole build can judge. Each verdict is held against that build.

mod databases;
mod links;
mod pruning;
mod scope;
mod uses;

use std::process::Command;

use serde_json::{Value, json};

use crate::client::{Dryfit, Project, Reply};

const HEAD: &str = "cmake_minimum_required(VERSION 3.28)\nproject(shop C CXX)\nset(CMAKE_CXX_STANDARD 20)\n";
const CONFIGURE: &str = "cmake -B build -G Ninja -DCMAKE_EXPORT_COMPILE_COMMANDS=ON \
                         -DCMAKE_CXX_COMPILER=clang++-22 -DCMAKE_C_COMPILER=clang-22";

type Files<'a> = &'a [(&'a str, &'a str)];

/// A project with a warm dryfit, and the command that builds it.
struct Site {
    dryfit: Dryfit,
    project: Project,
    build: &'static str,
}

impl Site {
    fn new(files: Files, set_up: &str, build: &'static str) -> Self {
        let project = Project::new(files);
        let (has_passed, printed) = shell(&project, set_up);
        assert!(has_passed, "{printed}");
        Self { dryfit: project.start(&["--time-limit", "300"]), project, build }
    }

    /// Configured, and not built. `more` follows CMake's arguments.
    fn cmake_with(targets: &str, files: Files, more: &str) -> Self {
        let lists = format!("{HEAD}{targets}\n");
        Self::new(
            &[files, &[("CMakeLists.txt", &lists)]].concat(),
            &format!("{CONFIGURE} {more}"),
            "cmake --build build",
        )
    }

    fn cmake(targets: &str, files: Files) -> Self {
        Self::cmake_with(targets, files, "")
    }

    #[track_caller]
    fn built(self) -> Self {
        self.run(self.build);
        self
    }

    #[track_caller]
    fn run(&self, command: &str) {
        let (has_passed, printed) = shell(&self.project, command);
        assert!(has_passed, "{printed}");
    }

    /// Builds a copy of the result, so that the project's own build stays as it is. The edit is taken back.
    #[track_caller]
    fn tried(&mut self, steps: Vec<Value>, does_build: bool) -> Reply {
        let reply = self.dryfit.edit(steps.clone());
        if reply.status() != "applied" {
            self.dryfit.call("edit", json!({"edits": steps, "check": "off"})).is("applied");
        }
        let command =
            format!("cp -a build ../kept; {}; built=$?; rm -r build; mv ../kept build; exit $built", self.build);
        let (has_passed, printed) = shell(&self.project, &command);
        assert_eq!(has_passed, does_build, "the build disagrees with the test: {printed}\n{}", reply.text);
        self.dryfit.call("undo", json!({"check": "off"})).is("applied");
        reply
    }

    #[track_caller]
    fn breaks(&mut self, steps: impl IntoIterator<Item = Value>) -> Reply {
        let reply = self.tried(Vec::from_iter(steps), false);
        reply.is("rejected");
        reply
    }

    #[track_caller]
    fn builds(&mut self, steps: impl IntoIterator<Item = Value>) -> Reply {
        let reply = self.tried(Vec::from_iter(steps), true);
        reply.says("applied: clean");
        reply
    }

    /// For an edit that is written, with a word on what could not be checked.
    #[track_caller]
    fn doubts(&mut self, steps: impl IntoIterator<Item = Value>, does_build: bool) -> Reply {
        let reply = self.tried(Vec::from_iter(steps), does_build);
        reply.says("applied: partial");
        reply
    }

    /// The files that are judged for a clean edit, which is not written.
    #[track_caller]
    fn checked(&mut self, step: Value) -> String {
        let reply = self.dryfit.data("edit", json!({"edits": [step], "dry_run": true}));
        assert_eq!(reply["verdict"], "clean", "{reply}");
        Vec::from_iter(reply["checked"].as_array().unwrap().iter().map(|file| file.as_str().unwrap())).join(" ")
    }
}

/// Whether the command passed, and what it printed.
fn shell(project: &Project, command: &str) -> (bool, String) {
    let output = Command::new("sh").args(["-c", command]).current_dir(&project.root).output().unwrap();
    (output.status.success(), String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned())
}
