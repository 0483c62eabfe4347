//! The real toolchains, on copies that dryfit has never seen. What they say is remembered by content under `target`.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;
use std::time::{Duration, SystemTime};

use regex::Regex;
use serde_json::{Value, json};

use super::objection::Objection;
use crate::client::Project;
use crate::client::samples::{self, Tree};

const TYPESCRIPT_SCRIPT: &str = include_str!("typescript.cjs");

/// A file and a message, as gcc writes them. Go leaves out the word `error`.
static PLACED: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?m)^\s*(?:vet: )?(?:\./)?(?:([^:\n]+\.go):[\d:]+ |([^:\n]+):[\d:]+ (?:- |fatal )?error\S*: )(.*)$")
        .unwrap()
});

#[derive(Clone, Copy)]
pub enum Judge {
    Pyright,
    Mypy,
    Go,
    Tsc,
    Cargo,
    Ninja,
}

pub struct Court {
    judge: Judge,
    project: Project,
    /// Named after the judge's version, and the code that reads its output.
    memory: PathBuf,
    runs: u64,
}

impl Judge {
    pub fn on(self, original: &Tree) -> Court {
        let project = samples::lay_out(original);
        let (program, flag) = match self {
            Self::Pyright => ("pyright", "--version"),
            Self::Mypy => ("mypy", "--version"),
            Self::Go => ("go", "version"),
            Self::Tsc => ("tsc", "--version"),
            Self::Cargo => ("cargo", "--version"),
            Self::Ninja => ("clang++-22", "--version"),
        };
        let identity = [&run(&project, program, &[flag]).1, include_str!("judge.rs"), TYPESCRIPT_SCRIPT].concat();
        let memory = Path::new(env!("CARGO_TARGET_TMPDIR")).join("verdicts").join(hash(identity.as_bytes()));
        fs::create_dir_all(&memory).unwrap();
        Court { judge: self, project, memory, runs: 0 }
    }
}

impl Court {
    /// For each tree, all that the toolchain objects to.
    pub fn objections(&mut self, trees: &[&Tree]) -> Vec<Vec<Objection>> {
        let memory = self.memory.clone();
        let record = |tree: &Tree| memory.join(hash(&serde_json::to_vec(tree).unwrap()));
        let unknown: Vec<&Tree> = trees.iter().copied().filter(|tree| !record(tree).exists()).collect();
        let found = match self.judge {
            _ if unknown.is_empty() => Vec::new(),
            Judge::Pyright => pyright(&unknown),
            Judge::Tsc => tsc(&unknown),
            _ => unknown.iter().map(|tree| self.build(tree)).collect(),
        };
        for (tree, objections) in unknown.iter().zip(found) {
            fs::write(record(tree), serde_json::to_vec(&objections).unwrap()).unwrap();
        }
        trees.iter().map(|tree| serde_json::from_slice(&fs::read(record(tree)).unwrap()).unwrap()).collect()
    }

    fn build(&mut self, tree: &Tree) -> Vec<Objection> {
        // An incremental build does not notice a new file that takes an import away from an old one.
        let has_other_files =
            !samples::read(&self.project.root).keys().filter(|it| *it != "Cargo.lock").eq(tree.keys());
        samples::reset(&self.project, tree);
        if has_other_files {
            self.redate(tree, SystemTime::now());
        }
        let commands: &[&str] = match self.judge {
            Judge::Mypy => {
                // mypy takes a file for unchanged if it has its old size and the same second.
                self.runs += 1;
                self.redate(tree, SystemTime::UNIX_EPOCH + Duration::from_secs(self.runs));
                &["mypy --cache-dir=build"]
            }
            // With a single analyser that has nothing to look at, `go vet` only type-checks, tests included.
            Judge::Go => &["go build -gcflags=-e ./...", "go vet -asmdecl ./..."],
            Judge::Cargo => &[
                "cargo check --offline --keep-going --workspace --all-targets --message-format=short --target-dir=build",
            ],
            _ => &["ninja -Cbuild -k0"],
        };
        let mut runs = commands.iter().map(|command| {
            let words = Vec::from_iter(command.split(' '));
            run(&self.project, words[0], &words[1..])
        });
        let Some((_, printed)) = runs.find(|(passed, _)| !passed) else { return Vec::new() };
        let printed = printed.replace(&format!("{}/", self.project.root.display()), "");
        let placed = Vec::from_iter(printed.split("FAILED: ").flat_map(objections_in));
        if placed.is_empty() { vec![Objection { files: Vec::new(), message: printed }] } else { placed }
    }

    fn redate(&self, tree: &Tree, time: SystemTime) {
        tree.keys().for_each(|path| fs::File::open(self.project.path(path)).unwrap().set_modified(time).unwrap());
    }
}

/// Ninja names the unit of a failed command first.
fn objections_in(printed: &str) -> Vec<Objection> {
    let object = printed.lines().next().and_then(|line| line.split_once(".dir/")).map(|(_, object)| object);
    let unit = object.and_then(|object| object.split_once(".o")).map(|(unit, _)| unit);
    let objection = |found: regex::Captures<'_>| {
        let file = found.get(1).or(found.get(2)).unwrap().as_str();
        Objection { files: unit.into_iter().chain([file]).map(str::to_owned).collect(), message: found[3].to_owned() }
    };
    PLACED.captures_iter(printed).map(objection).collect()
}

/// These checkers take seconds to start, so one run judges many copies.
fn copies_of(trees: &[&Tree]) -> Project {
    let copies = Project::new(&[]);
    for (number, tree) in trees.iter().enumerate() {
        tree.iter().for_each(|(path, text)| copies.write(format!("copy{number}/{path}"), text));
    }
    copies
}

fn by_copy(copies: &Project, printed: &str, count: usize) -> Vec<Vec<Objection>> {
    let of_copy = |number| {
        let folder = format!("{}/", copies.path(&format!("copy{number}")).display());
        let lines = printed.lines().filter(|line| line.trim_start().starts_with(&folder));
        lines.flat_map(|line| objections_in(&line.replace(&folder, ""))).collect()
    };
    (0..count).map(of_copy).collect()
}

/// One run for each distinct pyrightconfig.json.
fn pyright(trees: &[&Tree]) -> Vec<Vec<Objection>> {
    let copies = copies_of(trees);
    let mut groups = BTreeMap::<&str, Vec<String>>::new();
    for (number, tree) in trees.iter().enumerate() {
        groups.entry(&tree["pyrightconfig.json"]).or_default().push(format!("copy{number}"));
    }
    let of_group = |(settings, roots): (&str, Vec<String>)| {
        let mut settings: Value = serde_json::from_str(settings).unwrap();
        settings["executionEnvironments"] = roots.iter().map(|root| json!({"root": root})).collect();
        settings["include"] = roots.into();
        copies.write("pyrightconfig.json", settings.to_string());
        let printed = run(&copies, "pyright", &["--level", "error"]).1;
        assert!(printed.contains(" informations"), "pyright did not finish: {printed}");
        printed
    };
    by_copy(&copies, &groups.into_iter().map(of_group).collect::<String>(), trees.len())
}

fn tsc(trees: &[&Tree]) -> Vec<Vec<Objection>> {
    let copies = copies_of(trees);
    copies.write("judge.cjs", TYPESCRIPT_SCRIPT);
    let compiler = which::which("tsc").unwrap().canonicalize().unwrap().join("../../lib/typescript.js");
    let mut arguments = vec!["judge.cjs".to_owned(), compiler.display().to_string()];
    for (number, tree) in trees.iter().enumerate() {
        let settings = tree.keys().filter(|path| path.ends_with("tsconfig.json"));
        arguments.extend(settings.map(|path| format!("copy{number}/{path}")));
    }
    let (passed, printed) = run(&copies, "node", &Vec::from_iter(arguments.iter().map(String::as_str)));
    assert!(passed, "{printed}");
    by_copy(&copies, &printed, trees.len())
}

fn hash(bytes: &[u8]) -> String {
    blake3::hash(bytes).to_string()
}

/// Whether the program succeeded, and what it printed.
fn run(project: &Project, program: &str, arguments: &[&str]) -> (bool, String) {
    let output = Command::new(program).args(arguments).current_dir(&project.root).output().unwrap();
    assert!(output.status.code().is_some(), "{program} was killed");
    (output.status.success(), String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned())
}
