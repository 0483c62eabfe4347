//! What a build links, and the reading of a linker's flags. Pure.

use std::collections::{BTreeSet, HashSet};
use std::path::PathBuf;
use std::sync::Arc;

use crate::toolchains::cpp::command::Command;

/// One entry of the compile database.
#[derive(Clone, Debug)]
pub struct Object {
    pub source: Arc<std::path::Path>,
    pub command: Arc<Command>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Kind {
    Archive,
    Shared,
    #[default]
    Program,
}

/// Objects and targets go by their places in the build's lists.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Input {
    Object(usize),
    Target(usize),
    /// An archive of which every member is taken.
    Whole(usize),
}

/// Something that the build does not make from sources that it lists.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Foreign {
    /// What follows `-l`.
    Named(String),
    File(String),
    Script(String),
}

#[derive(Clone, Debug, Default)]
pub struct Target {
    pub name: String,
    pub kind: Kind,
    pub inputs: Vec<Input>,
    pub foreign: Vec<Foreign>,
    /// Where its linker runs.
    pub directory: PathBuf,
    pub folders: Vec<String>,
    /// The compiler that calls the linker, and the flags by which it chooses the libraries that it adds.
    pub driver: Vec<String>,
    pub rules: Rules,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Rules {
    /// Even a shared library may leave nothing undefined.
    pub must_resolve: bool,
    /// It searches an archive also for what later inputs need.
    pub searches_back: bool,
    /// Unused code is dropped first, with what it needs.
    pub drops_unused: bool,
    pub allows_undefined: bool,
    pub allows_duplicates: bool,
    /// No build describes it, so its libraries are unknown.
    pub is_guessed: bool,
}

/// The starts of the driver's flags that choose its own libraries. None runs or loads anything.
#[rustfmt::skip]
const CHOOSING: &[&str] = &[
    "-stdlib=", "-rtlib=", "-pthread", "-static", "-nostdlib", "-nodefaultlibs", "-nolibc", "-m32", "-m64", "-mcpu=",
    "-march=", "-mthumb", "-mfloat-abi=", "-mfpu=", "-mabi=", "-fopenmp", "-fsanitize=", "--sysroot=",
];
/// Flags whose value is the next word, and is no input.
#[rustfmt::skip]
const VALUED: &[&str] = &[
    "-o", "-rpath", "-rpath-link", "-soname", "-h", "-m", "-plugin", "-dynamic-linker", "--out-implib", "-Map", "-u",
    "--version-script", "--dependency-file", "-install_name", "-target", "-isysroot", "-arch", "-e", "--entry", "-include",
];
const LIBRARIES: [&str; 9] = ["o", "obj", "a", "lib", "so", "dylib", "tbd", "dll", "ld"];

impl Target {
    pub fn objects(&self) -> impl Iterator<Item = usize> {
        self.inputs.iter().filter_map(|input| if let Input::Object(object) = input { Some(*object) } else { None })
    }

    /// `find` tells an object or a target of the build by its name.
    pub fn read_flags(&mut self, words: &[String], find: impl Fn(&str) -> Option<Input>) {
        let passed = words.iter().filter(|word| *word != "-Xlinker").flat_map(|word| match word.strip_prefix("-Wl,") {
            Some(list) => list.split(',').collect(),
            None => vec![word.as_str()],
        });
        let (mut words, mut is_whole) = (passed.filter(|word| !word.is_empty()), false);
        while let Some(word) = words.next() {
            let mut value = |flag: &str| {
                Some(&word[flag.len()..])
                    .filter(|it| !it.is_empty())
                    .or_else(|| words.next())
                    .unwrap_or_default()
                    .to_owned()
            };
            let (rules, lowered) = (&mut self.rules, word.to_lowercase());
            match word {
                "--whole-archive" | "-all_load" => is_whole = true,
                "--no-whole-archive" => is_whole = false,
                "--start-group" | "-(" | "-fuse-ld=lld" | "-fuse-ld=mold" => rules.searches_back = true,
                "--no-undefined" | "-zdefs" | "defs" => rules.must_resolve = true,
                "--gc-sections" | "-gc-sections" | "-dead_strip" => rules.drops_unused = true,
                "--allow-multiple-definition" | "muldefs" => rules.allows_duplicates = true,
                "dynamic_lookup" | "--warn-unresolved-symbols" | "--allow-shlib-undefined" => {
                    rules.allows_undefined = true
                }
                "-framework" => self.foreign.push(Foreign::File(value("-framework"))),
                _ if VALUED.contains(&word) => drop(words.next()),
                _ if word.starts_with("-flto") => rules.drops_unused = true,
                _ if word.starts_with("--unresolved-symbols") => rules.allows_undefined = true,
                _ if word.starts_with("--defsym") || lowered.starts_with("/force") => rules.allows_undefined = true,
                _ if CHOOSING.iter().any(|start| word.starts_with(start)) => self.driver.push(word.to_owned()),
                _ if lowered.get(1..9) == Some("libpath:") => self.folders.push(word[9..].to_owned()),
                _ if word.starts_with("-L") => self.folders.push(value("-L")),
                _ if word.starts_with("-T") => self.foreign.push(Foreign::Script(value("-T"))),
                _ if word.starts_with("--script=") => self.foreign.push(Foreign::Script(value("--script="))),
                _ if word.starts_with("-l") => {
                    let name = value("-l");
                    let files =
                        self.folders.iter().flat_map(|it| ["so", "a"].map(|end| format!("{it}/lib{name}.{end}")));
                    let found = files.into_iter().find_map(|file| find(&file));
                    self.add(found, Foreign::Named(name), is_whole);
                }
                _ if word.starts_with('-') || (word.starts_with('/') && word.contains(':')) => {}
                _ => match find(word) {
                    None if !lowered.split('.').skip(1).any(|part| LIBRARIES.contains(&part)) => {}
                    found => self.add(found, Foreign::File(word.to_owned()), is_whole),
                },
            }
        }
    }

    fn add(&mut self, found: Option<Input>, otherwise: Foreign, is_whole: bool) {
        match found {
            Some(Input::Target(target)) if is_whole => self.inputs.push(Input::Whole(target)),
            Some(input) => self.inputs.push(input),
            None => self.foreign.push(otherwise),
        }
    }
}

/// For each target, the objects that it may take.
pub fn reaches(targets: &[Target]) -> Vec<HashSet<usize>> {
    let reach = |target| linked_by(targets, target).into_iter().flat_map(|it| targets[it].objects()).collect();
    (0..targets.len()).map(reach).collect()
}

/// A target with all the targets that it links, directly or not.
pub fn linked_by(targets: &[Target], target: usize) -> BTreeSet<usize> {
    let (mut seen, mut pending) = (BTreeSet::from([target]), vec![target]);
    while let Some(next) = pending.pop() {
        for input in &targets[next].inputs {
            if let Input::Target(other) | Input::Whole(other) = input {
                pending.extend(seen.insert(*other).then_some(*other));
            }
        }
    }
    seen
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_link_line_gives_inputs_libraries_and_rules() {
        let line = "-O2 -pthread a.o -o app.so -Wl,-rpath,lib.so,--whole-archive libx.a -Wl,--no-whole-archive -L out -lx \
                    -lm /usr/lib/libz.so.1 -Wl,-z,defs -Xlinker --gc-sections -Tboard.ld /implib:a.lib";
        let find = |name: &str| match name {
            "a.o" => Some(Input::Object(0)),
            _ => name.ends_with("libx.a").then_some(Input::Target(1)),
        };
        let mut target = Target::default();
        target.read_flags(&Vec::from_iter(line.split(' ').map(String::from)), find);
        assert_eq!(target.inputs, [Input::Object(0), Input::Whole(1), Input::Target(1)]);
        let foreign = [
            Foreign::Named("m".into()),
            Foreign::File("/usr/lib/libz.so.1".into()),
            Foreign::Script("board.ld".into()),
        ];
        assert_eq!((&target.foreign[..], &target.driver[..]), (&foreign[..], &["-pthread".to_owned()][..]));
        assert!(target.rules.must_resolve && target.rules.drops_unused && !target.rules.searches_back);
    }
}
