//! Whether CMake has described the mirror's build just as it did the user's.

use std::path::{Path, PathBuf};

use super::generated::code_in;
use crate::files::read_source;
use crate::judges::Stage;
use crate::toolchains::cpp::command::FileKind;

/// They hold every command, for Ninja and for Make.
const DESCRIPTIONS: [&str; 5] = ["build.ninja", "rules.ninja", "build.make", "flags.make", "link.txt"];

/// By their commands, and by the code that configuring wrote.
pub fn is_described_alike(stage: &Stage<'_>, ours: &Path, users: &Path) -> bool {
    let spelt = |path: &Path| plain(&stage.launcher().to_guest(path));
    let [tree, top, our_name, users_name] = [&stage.mirror.tree, &stage.mirror.top, ours, users].map(spelt);
    let is_probe = |below: &Path| below.iter().any(|name| name.to_string_lossy().starts_with("CompilerId"));
    let entries = ignore::WalkBuilder::new(ours).standard_filters(false).build().flatten();
    let mut files = entries.filter_map(|entry| Some(entry.path().strip_prefix(ours).ok()?.to_owned())).peekable();
    let is_alike = |below: &Path| {
        let is_description = DESCRIPTIONS.iter().any(|name| below.ends_with(name));
        if !is_description && (FileKind::of(below).is_none() || is_probe(below)) {
            return true;
        }
        let [own, theirs] = [ours, users].map(|folder| {
            let text = read_source(&folder.join(below)).ok()?.text().to_owned();
            Some(if is_description { commands_in(&text) } else { text })
        });
        own.is_some_and(|own| Some(own.replace(&our_name, &users_name).replace(&tree, &top)) == theirs)
    };
    let is_still_made = |theirs: &PathBuf| theirs.strip_prefix(users).is_ok_and(|below| ours.join(below).exists());
    files.peek().is_some() && files.all(|below| is_alike(&below)) && code_in(users).iter().all(is_still_made)
}

/// Without comments, the lists of the files that configuring reads, and the names of debug files, which differ between
/// a first run and a later one.
fn commands_in(description: &str) -> String {
    let is_idle = |line: &&str| {
        line.starts_with('#')
            || line.contains("_PDB = ")
            || (line.starts_with("build ") && line.contains("CMakeCache.txt"))
    };
    plain(&Vec::from_iter(description.lines().filter(|line| !is_idle(line))).join("\n"))
}

/// Paths are quoted only where they need it, and so may be in one build alone.
fn plain(text: &str) -> String {
    text.replace("$ ", " ").replace("$:", ":").replace("\\ ", " ").replace('"', "")
}
