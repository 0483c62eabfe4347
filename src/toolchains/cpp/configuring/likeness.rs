//! Whether CMake has described the mirror's build just as it did the user's.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::generated::code_in;
use crate::files::read_source;
use crate::judges::Stage;
use crate::toolchains::cpp::command::FileKind;

/// They hold every command, for Ninja and for Make.
const DESCRIPTIONS: [&str; 5] = ["build.ninja", "rules.ninja", "build.make", "flags.make", "link.txt"];

/// By their commands, and by what configuring wrote for those to read: code, and any text that a command names.
pub fn is_described_alike(stage: &Stage<'_>, ours: &Path, users: &Path) -> bool {
    let spelt = |path: &Path| plain(&stage.launcher().to_guest(path));
    let [tree, top, our_name, users_name] = [&stage.mirror.tree, &stage.mirror.top, ours, users].map(spelt);
    let is_probe = |below: &Path| below.iter().any(|name| name.to_string_lossy().starts_with("CompilerId"));
    let is_description = |below: &Path| DESCRIPTIONS.iter().any(|name| below.ends_with(name));
    let text_in = |folder: &Path, below: &Path| {
        let source = read_source(&folder.join(below)).ok().filter(|source| !source.is_binary())?;
        Some(if is_description(below) { commands_in(source.text()) } else { source.text().to_owned() })
    };
    let entries = ignore::WalkBuilder::new(ours).standard_filters(false).build().flatten();
    let files = Vec::from_iter(entries.filter_map(|entry| Some(entry.path().strip_prefix(ours).ok()?.to_owned())));
    let commands = String::from_iter(files.iter().filter(|it| is_description(it)).filter_map(|it| text_in(ours, it)));
    let named = HashSet::<_>::from_iter(commands.split(|it: char| it.is_whitespace() || "/\\=,@".contains(it)));
    let is_alike = |below: &PathBuf| {
        let is_needed = is_description(below) || (FileKind::of(below).is_some() && !is_probe(below));
        let is_named = below.file_name().is_some_and(|name| named.contains(&*name.to_string_lossy()));
        let own = (is_needed || is_named).then(|| text_in(ours, below)).flatten();
        let respelt = |own: String| own.replace(&our_name, &users_name).replace(&tree, &top);
        own.map_or(!is_needed, |own| Some(respelt(own)) == text_in(users, below))
    };
    let is_still_made = |theirs: &PathBuf| theirs.strip_prefix(users).is_ok_and(|below| ours.join(below).exists());
    !files.is_empty() && files.iter().all(is_alike) && code_in(users).iter().all(is_still_made)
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
