//! The files that describe a build.

use std::path::Path;

use super::command::Commands;
use crate::files::{Snapshot, Stamp, Texts};
use crate::syntax::is_cmake;

const SETTINGS: [&str; 4] = ["compile_commands.json", "compile_flags.txt", "CMakePresets.json", ".clangd"];
const MAKEFILES: [&str; 3] = ["GNUmakefile", "makefile", "Makefile"];

pub fn is_setting(path: &Path) -> bool {
    is_build_file(path) || SETTINGS.iter().any(|name| path.ends_with(name))
}

pub fn is_build_file(path: &Path) -> bool {
    is_cmake(path) || path.ends_with("meson.build")
}

pub fn is_makefile(path: &Path) -> bool {
    MAKEFILES.iter().any(|name| path.ends_with(name)) || path.extension().is_some_and(|extension| extension == "mk")
}

/// Whether the draft changes a build file, or one has changed since the database was written.
pub fn is_outdated(texts: Texts<'_>, commands: &Commands) -> bool {
    let is_outdated =
        |database| texts.overlays.keys().any(|path| is_build_file(path)) || has_changed_since(texts.snapshot, database);
    commands.found.path().is_some_and(is_outdated)
}

/// Whether some build file is newer than a database.
pub fn has_changed_since(snapshot: &Snapshot, database: &Path) -> bool {
    let Some((folder, written)) = database.parent().zip(Stamp::at(database)) else { return false };
    // The build writes some of its own.
    let is_own = |path: &Path| path.starts_with(folder) && !folder.join("CMakeLists.txt").exists();
    let mut files = snapshot.listing().files.values().filter(|it| is_build_file(&it.path) && !it.ignored);
    files.any(|file| file.stamp.modified > written.modified && !is_own(&file.path))
}

/// Whether the build lists a source, or will once it is configured again.
pub fn is_listed(texts: Texts<'_>, commands: &Commands, source: &Path) -> bool {
    let name = source.file_name().unwrap_or_default().to_string_lossy();
    let names = |file: &Path| texts.source(file).is_ok_and(|build_file| build_file.text().contains(&*name));
    commands.own(source).next().is_some()
        || (is_outdated(texts, commands) && texts.files(is_build_file).iter().any(|file| names(file)))
}
