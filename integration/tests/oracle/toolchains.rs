//! Each language's own checker, in a process of its own, on copies that dryfit has never seen.

use std::collections::BTreeSet;
use std::path::Path;
use std::process::Command;

use regex::Regex;
use serde_json::{Value, json};

use crate::client::Project;
use crate::client::samples::{self, Tree};

#[derive(Clone, Copy)]
pub enum Toolchain {
    Pyright,
    /// `go build` stops at the first broken package, and would say nothing of its importers.
    Gopls,
    Tsc,
    Clang,
    /// For modules, which must be built in order.
    Ninja,
}

pub struct Examined<'a> {
    pub tree: &'a Tree,
    pub files: BTreeSet<String>,
}

/// Each file with a message.
pub type Errors = BTreeSet<(String, String)>;

impl Toolchain {
    pub fn judges(self, file: &str) -> bool {
        match self {
            Self::Pyright => file.ends_with(".py"),
            Self::Gopls => file.ends_with(".go"),
            Self::Tsc => file.ends_with(".ts"),
            Self::Clang => file.ends_with(".cc"),
            Self::Ninja => file.ends_with(".cpp") || file.ends_with(".cppm"),
        }
    }

    pub fn errors(self, examined: &[Examined]) -> Vec<Errors> {
        let copies = Project::new(&[]);
        let mut files: Vec<Vec<String>> = Vec::new();
        for (number, Examined { tree, files: own }) in examined.iter().enumerate() {
            tree.iter().for_each(|(path, text)| copies.write(format!("copy{number}/{path}"), text));
            files.push(own.iter().map(|file| format!("copy{number}/{file}")).collect());
        }
        let printed = match self {
            _ if files.iter().all(Vec::is_empty) => String::new(),
            Self::Pyright => {
                let roots =
                    Value::from_iter((0..examined.len()).map(|number| json!({"root": format!("copy{number}")})));
                copies.write(
                    "pyrightconfig.json",
                    json!({"include": files.concat(), "executionEnvironments": roots}).to_string(),
                );
                run(&copies.root, "pyright", &[]).replace(" - error: ", ": error: ")
            }
            Self::Tsc => {
                let script = Path::new(env!("CARGO_MANIFEST_DIR")).join("integration/tests/oracle/typescript.cjs");
                let compiler = which::which("tsc").unwrap().canonicalize().unwrap().join("../../lib/typescript.js");
                run(
                    &copies.root,
                    "node",
                    &[script.display().to_string(), compiler.display().to_string(), json!(files).to_string()],
                )
            }
            Self::Gopls => {
                let of_copy = |(number, files): (usize, &Vec<String>)| {
                    let words = ["check".to_owned(), "-severity=error".to_owned()].into_iter();
                    let paths = files.iter().map(|file| copies.path(file).display().to_string());
                    run(&copies.path(&format!("copy{number}")), "gopls", &words.chain(paths).collect::<Vec<_>>())
                };
                let printed: String =
                    files.iter().enumerate().filter(|(_, files)| !files.is_empty()).map(of_copy).collect();
                Regex::new(r"(?m)(\.go:[\d:-]+) ").unwrap().replace_all(&printed, "$1 error: ").into_owned()
            }
            Self::Clang => {
                let of_unit = |unit: &String| {
                    let printed = run(&copies.root, "clang++-22", &["-fsyntax-only".to_owned(), unit.clone()]);
                    let errors = printed.lines().filter_map(|line| line.split_once("error: "));
                    errors.map(|(_, message)| format!("{unit}:1: error: {message}\n")).collect::<String>()
                };
                files.concat().iter().map(of_unit).collect()
            }
            Self::Ninja => {
                let (project, mut printed) = (samples::lay_out(examined[0].tree), String::new());
                let failure = Regex::new(r"\.dir/(\S+)\.(?:o|o\.ddi)\b").unwrap();
                for (number, Examined { tree, .. }) in examined.iter().enumerate() {
                    samples::reset(&project, tree);
                    let built = run(&project.root, "ninja", &["-Cbuild".to_owned(), "-k0".to_owned()]);
                    for (unit, said) in built
                        .split("FAILED: ")
                        .skip(1)
                        .filter_map(|it| Some((failure.captures(it.lines().next()?)?, it)))
                    {
                        let errors = said.lines().filter_map(|line| line.split_once("error: "));
                        printed.extend(
                            errors.map(|(_, message)| format!("copy{number}/{}:1: error: {message}\n", &unit[1])),
                        );
                    }
                }
                printed
            }
        };
        let mut errors = vec![Errors::new(); examined.len()];
        let copy = Regex::new(r"copy\d+").unwrap();
        for found in Regex::new(r"(?m)copy(\d+)/([^:\n]+):[\d:-]+ error: (.*)$").unwrap().captures_iter(&printed) {
            let (number, file) = (found[1].parse::<usize>().unwrap(), found[2].to_owned());
            if examined[number].files.contains(&file) {
                errors[number].insert((file, copy.replace_all(&found[3], "copy").into_owned()));
            }
        }
        errors
    }
}

fn run(folder: &Path, program: &str, arguments: &[String]) -> String {
    let output = Command::new(program).args(arguments).current_dir(folder).output().unwrap();
    let printed = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    let may_find_errors = ["pyright", "ninja"].contains(&program) || program.starts_with("clang");
    assert!(output.status.success() || (may_find_errors && output.status.code() == Some(1)), "{program}: {printed}");
    printed
}
