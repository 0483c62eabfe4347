//! The `CompileFlags` of a `.clangd` file. clangd itself is told to ignore that file, which can silence it.

use std::path::{Path, PathBuf};

use regex::Regex;
use yaml_rust2::{Yaml, YamlLoader};

use super::flags::takes_value;
use crate::files::{FileError, read_source};

pub const CONFIG: &str = ".clangd";

#[derive(Debug, Default)]
pub struct Config {
    folder: PathBuf,
    fragments: Vec<Fragment>,
    /// The folder that `CompilationDatabase` names.
    pub database: Option<PathBuf>,
}

#[derive(Debug)]
struct Fragment {
    matching: Vec<Regex>,
    excluding: Vec<Regex>,
    add: Vec<String>,
    remove: Vec<String>,
    compiler: Option<String>,
}

impl Config {
    /// A folder without the file has an empty configuration.
    pub fn read(folder: &Path) -> Result<Self, String> {
        match read_source(&folder.join(CONFIG)) {
            Ok(source) => Self::parse(folder, source.text()),
            Err(FileError::Missing | FileError::NotAFile) => Ok(Self::default()),
            Err(error) => Err(error.to_string()),
        }
    }

    fn parse(folder: &Path, text: &str) -> Result<Self, String> {
        let mut config = Self { folder: folder.to_owned(), ..Self::default() };
        for document in YamlLoader::load_from_str(text).map_err(|error| error.to_string())? {
            let (condition, flags) = (&document["If"], &document["CompileFlags"]);
            let named = flags["CompilationDatabase"].as_str().filter(|name| !matches!(*name, "Ancestors" | "None"));
            if named.is_some() && (condition.is_badvalue() || config.database.is_none()) {
                config.database = named.map(|name| folder.join(name));
            }
            config.fragments.push(Fragment {
                matching: patterns(&condition["PathMatch"])?,
                excluding: patterns(&condition["PathExclude"])?,
                add: strings(&flags["Add"]),
                remove: strings(&flags["Remove"]),
                compiler: flags["Compiler"].as_str().map(String::from),
            });
        }
        Ok(config)
    }

    pub fn apply(&self, file: &Path, driver: &mut String, arguments: &mut Vec<String>) {
        let relative = file.strip_prefix(&self.folder).unwrap_or(file).to_string_lossy().replace('\\', "/");
        let any = |patterns: &[Regex]| patterns.iter().any(|pattern| pattern.is_match(&relative));
        for fragment in &self.fragments {
            if (fragment.matching.is_empty() || any(&fragment.matching)) && !any(&fragment.excluding) {
                fragment.remove.iter().for_each(|pattern| remove(arguments, pattern));
                let end = arguments.iter().position(|argument| argument == "--").unwrap_or(arguments.len());
                arguments.splice(end..end, fragment.add.iter().cloned());
                if let Some(compiler) = &fragment.compiler {
                    driver.clone_from(compiler);
                }
            }
        }
    }
}

/// A pattern is a flag, which goes with its value in either spelling, or a prefix with `*`.
fn remove(arguments: &mut Vec<String>, pattern: &str) {
    let prefix = pattern.strip_suffix('*').or((takes_value(pattern) || pattern.ends_with('=')).then_some(pattern));
    let mut value_follows = false;
    arguments.retain(|argument| {
        let is_value = std::mem::take(&mut value_follows);
        let matches = !is_value && prefix.map_or(argument == pattern, |prefix| argument.starts_with(prefix));
        value_follows = matches && takes_value(argument);
        !is_value && !matches
    });
}

fn strings(value: &Yaml) -> Vec<String> {
    let items = value.as_vec().map_or(std::slice::from_ref(value), Vec::as_slice);
    items.iter().filter_map(Yaml::as_str).map(String::from).collect()
}

fn patterns(value: &Yaml) -> Result<Vec<Regex>, String> {
    let whole = |pattern: &String| Regex::new(&format!("^(?:{pattern})$")).or(Err(format!("bad pattern {pattern}")));
    strings(value).iter().map(whole).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn applied(config: &str, file: &str, arguments: &str) -> String {
        let mut arguments = arguments.split(' ').map(String::from).collect();
        let config = Config::parse(Path::new("root"), config).unwrap();
        config.apply(&Path::new("root").join(file), &mut String::new(), &mut arguments);
        arguments.join(" ")
    }

    #[test]
    fn flags_are_removed_with_their_values_and_then_added() {
        let config = "CompileFlags:\n  Add: [-DA, -Wall]\n  Remove: [-W*, -I, -mabi]\n";
        assert_eq!(applied(config, "a.cpp", "-Wextra -I a -Ib -mabi -O2 -- a.cpp"), "-O2 -DA -Wall -- a.cpp");
    }

    #[test]
    fn a_fragment_applies_to_the_paths_that_it_matches() {
        let config = "If:\n  PathMatch: src/.*\n  PathExclude: [.*\\.c]\nCompileFlags:\n  Add: -DA\n---\nIndex: {}\n";
        let results = ["src/a.cpp", "src/a.c", "lib/src/a.cpp"].map(|file| applied(config, file, "-O2"));
        assert_eq!(results, ["-O2 -DA", "-O2", "-O2"]);
    }
}
