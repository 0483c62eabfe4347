//! The user's `CMakeCache.txt`, made over for a build of the mirror.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::Regex;

use crate::files::read_source;
use crate::judges::Stage;

pub const NAME: &str = "CMakeCache.txt";

/// With the results of CMake's checks, so that those are not made again. `None` where `users` holds no cache.
pub fn carried_over(stage: &Stage<'_>, users: &Path, ours: &Path) -> Option<String> {
    let (cache, launcher) = (read_source(&users.join(NAME)).ok()?, stage.launcher());
    let entries =
        cache.text().lines().filter(|line| !line.starts_with(['#', '/'])).filter_map(|line| line.split_once('='));
    let entries = Vec::from_iter(entries);
    let value_of = |name: &str| Some(entries.iter().find(|(key, _)| key.split(':').next() == Some(name))?.1);
    let spelt = |path: &Path| launcher.to_guest(path).replace('\\', "/");
    let (build, sources) = (value_of("CMAKE_CACHEFILE_DIR")?, value_of("CMAKE_HOME_DIRECTORY")?);
    let (top, is_in_source) = (spelt(&stage.mirror.top), build == sources);
    let entry = |(key, value): &(&str, &str)| {
        let (name, path) = (key.split(':').next().unwrap_or(key), launcher.to_host(value));
        let is_built = name == "CMAKE_CACHEFILE_DIR"
            || (is_below(value, build) && (!is_in_source || name.ends_with("BINARY_DIR")));
        let fetched = name.strip_prefix("FETCHCONTENT_SOURCE_DIR_").filter(|_| value.is_empty()).map(|package| {
            let base = value_of("FETCHCONTENT_BASE_DIR").unwrap_or_default();
            launcher.to_host(base).join(format!("{}-src", package.to_lowercase()))
        });
        let value = match fetched.filter(|folder| folder.is_dir()) {
            Some(folder) => spelt(&folder),
            None if is_built && !is_input(name, &path) => value.replacen(build, &spelt(ours), 1),
            None if path.is_absolute() && path.exists() && stage.copy_or_original(&path) == path => (*value).to_owned(),
            None => value.replace(&top, &spelt(&stage.mirror.tree)),
        };
        format!("{key}={value}\n")
    };
    Some(entries.iter().map(entry).collect())
}

/// The entries of the cache in `users` that a CMake file defines in a new way. CMake goes by the cache.
pub fn overridden(users: &Path, [old, new]: [&str; 2]) -> Vec<String> {
    static DEFINITION: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?im)^[ \t]*(\w*option|set|check_\w+|try_\w+|find_(?:file|library|path|program))\s*\(((?:\x22[^\x22]*\x22|[^)\x22])*)\)")
            .expect("a valid pattern")
    });
    let definitions = |text: &str| {
        let of = |found: regex::Captures| {
            let (command, words) = (found[1].to_lowercase(), Vec::from_iter(found[2].split_whitespace()));
            let is_lasting = command != "set" || (words.contains(&"CACHE") && !words.contains(&"FORCE"));
            let name = if command.starts_with("check_") { words.last() } else { words.first() };
            Some((name.filter(|_| is_lasting)?.to_string(), words.join(" ")))
        };
        BTreeSet::from_iter(DEFINITION.captures_iter(text).filter_map(of))
    };
    let (old, new) = (definitions(old), definitions(new));
    let Ok(cache) = read_source(&users.join(NAME)) else { return Vec::new() };
    let is_cached = |name: &String| old.iter().any(|it| it.0 == *name) && cache.text().contains(&format!("\n{name}:"));
    new.difference(&old).map(|(name, _)| name.clone()).filter(is_cached).collect()
}

fn is_below(path: &str, folder: &str) -> bool {
    path.strip_prefix(folder).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

/// A package manager puts what the build reads into its folder.
fn is_input(name: &str, path: &Path) -> bool {
    let describes_package = |file: PathBuf| file.to_string_lossy().to_lowercase().ends_with("config.cmake");
    let is_package = || path.read_dir().into_iter().flatten().flatten().any(|entry| describes_package(entry.path()));
    let is_written =
        ["BINARY_DIR", "CACHEFILE_DIR", "REDIRECTS_DIR", "OUTPUT", "INSTALL"].iter().any(|it| name.contains(it));
    !is_written && (path.is_file() || name.ends_with("_PATH") || is_package())
}
