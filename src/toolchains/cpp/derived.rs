//! The compile database that clangd reads. It lives in the cache, so that clangd's index does too.

use std::io;
use std::path::{Path, PathBuf};

use serde_json::json;

use super::CompileCommand;
use crate::files::replace_file;

/// What the last writing of the derived database did.
#[derive(Clone, Copy, Debug, Default)]
pub struct Preparation {
    pub entries: usize,
    /// Importers whose BMIs do not exist yet.
    pub waiting: usize,
    pub disk_writes: usize,
    pub cache_files_reused: usize,
}

/// One folder for each project root and build folder.
pub fn folder(cache: &Path, root: &Path, database: Option<&Path>) -> PathBuf {
    let key = format!("{}\0{}", root.display(), database.and_then(Path::parent).unwrap_or(root).display());
    cache.join("clangd").join(&blake3::hash(key.as_bytes()).to_hex()[..16])
}

/// Identical content is not written again, since clangd would reload it.
pub fn write(path: &Path, commands: &[CompileCommand], waiting: usize) -> io::Result<Preparation> {
    let entry = |command: &CompileCommand| {
        let arguments = &command.compilation_command;
        json!({"directory": command.working_directory, "file": arguments.last(), "arguments": arguments})
    };
    let content = serde_json::to_vec(&commands.iter().map(entry).collect::<Vec<_>>())?;
    let reused = std::fs::read(path).is_ok_and(|present| present == content);
    if !reused {
        replace_file(path, &content)?;
    }
    Ok(Preparation {
        entries: commands.len(),
        waiting,
        disk_writes: usize::from(!reused),
        cache_files_reused: usize::from(reused),
    })
}
