//! Which files of a mirror are copies, as opposed to what judges have built.
//!
//! It is a log of JSON lines, in which the last about a path holds. A path is announced before it is written, so a
//! write that was cut short leaves an entry that matches nothing.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::files::{Stamp, create_private_folder};

const NAME: &str = "manifest";
const HEADING: &str = "dryfit mirror 1";
/// A log may have this many outdated lines, beyond one for each entry.
const SLACK: usize = 1_000;

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Copy {
    /// Of its path and content.
    pub digest: u128,
    pub stamp: Stamp,
    /// The stamp of the user's file, where that proves it to have this content.
    pub original: Option<Stamp>,
    /// Git ignores the user's file, so a judge that writes to the copy has built it anew.
    pub may_be_built: bool,
}

pub struct Manifest {
    top: PathBuf,
    /// By the user's path: the path from the top, and the copy once it is whole.
    entries: foldhash::HashMap<Arc<Path>, (PathBuf, Option<Copy>)>,
    /// Every copy that the log named when it was opened, by its path from the top.
    pub history: Vec<(PathBuf, Stamp)>,
    log: File,
}

impl Manifest {
    /// Empties the folder unless it holds a manifest of this version.
    pub fn open(folder: &Path, top: &Path) -> io::Result<Self> {
        let path = folder.join(NAME);
        let text = String::from_utf8_lossy(&fs::read(&path).unwrap_or_default()).into_owned();
        let is_known = text.lines().next() == Some(HEADING);
        if !is_known {
            if folder.exists() {
                fs::remove_dir_all(folder)?;
            }
            create_private_folder(folder)?;
            fs::write(&path, HEADING)?;
        }
        let lines = text.lines().filter(|_| is_known).filter_map(|line| serde_json::from_str(line).ok());
        let lines: Vec<(PathBuf, Option<Copy>)> = lines.collect();
        let history = lines.iter().filter_map(|(below, copy)| Some((below.clone(), copy.as_ref()?.stamp))).collect();
        let count = lines.len();
        let entries = foldhash::HashMap::from_iter(lines.into_iter().map(|line| (top.join(&line.0).into(), line)));
        if count > 2 * entries.len() + SLACK {
            let shorter = path.with_extension("new");
            fs::write(&shorter, HEADING.to_owned() + &as_lines(entries.values()))?;
            fs::rename(shorter, &path)?;
        }
        Ok(Self { top: top.to_owned(), entries, history, log: File::options().append(true).open(path)? })
    }

    pub fn len(&self) -> usize {
        self.entries.len()
    }

    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    pub fn lists(&self, path: &Path) -> bool {
        self.entries.contains_key(path)
    }

    pub fn get(&self, path: &Path) -> Option<&Copy> {
        Some(self.placed(path)?.1)
    }

    /// With its path from the top.
    pub fn placed(&self, path: &Path) -> Option<(&Path, &Copy)> {
        let (below, copy) = self.entries.get(path)?;
        Some((below, copy.as_ref()?))
    }

    pub fn paths(&self) -> impl Iterator<Item = &Arc<Path>> {
        self.entries.keys()
    }

    pub fn digests(&self) -> impl Iterator<Item = u128> {
        self.entries.values().filter_map(|(_, copy)| Some(copy.as_ref()?.digest))
    }

    pub fn announce<'a>(&mut self, paths: impl Iterator<Item = &'a Arc<Path>>) -> io::Result<()> {
        self.append(paths.map(|path| (path.clone(), None)))
    }

    pub fn record(&mut self, copies: Vec<(Arc<Path>, Copy)>) -> io::Result<()> {
        self.append(copies.into_iter().map(|(path, copy)| (path, Some(copy))))
    }

    /// The log goes on naming it, which only has it removed once more.
    pub fn forget(&mut self, path: &Path) {
        self.entries.remove(path);
    }

    fn append(&mut self, entries: impl Iterator<Item = (Arc<Path>, Option<Copy>)>) -> io::Result<()> {
        let below = |path: &Path| path.strip_prefix(&self.top).unwrap_or(path).to_owned();
        let entries = Vec::from_iter(entries.map(|(path, copy)| (path.clone(), (below(&path), copy))));
        self.log.write_all(as_lines(entries.iter().map(|(_, line)| line)).as_bytes())?;
        self.entries.extend(entries);
        Ok(())
    }
}

/// Each starts with its line break, so that it stands apart from one that was cut short.
fn as_lines<'a>(lines: impl Iterator<Item = &'a (PathBuf, Option<Copy>)>) -> String {
    lines.filter_map(|line| serde_json::to_string(line).ok()).map(|line| format!("\n{line}")).collect()
}
