//! What of a worktree its mirror holds.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::packages::Packages;
use crate::error::Error;
use crate::files::{Boundary, Entry, Inventory, MAX_FILE_BYTES, Stamp};
use crate::syntax::{Language, is_cmake};

/// What tells a build tool that there is nothing to do, or where the user's own sources lie.
const BUILD_RECORDS: [&str; 4] = ["o", "lo", "gch", "tsbuildinfo"];
/// Of the files that git ignores, these are never generated code.
const BULK: &str = "a lib obj pcm pch gcm class jar pdb log zip gz tgz xz zst tar whl png jpg jpeg gif webp mp3 mp4 wav \
    npy npz parquet pt ckpt safetensors db sqlite sqlite3";

const BUILD_FILES: &str = "GNUmakefile makefile Makefile meson.build package.json pom.xml dryfit.toml";
const BUILD_EXTENSIONS: [&str; 6] = ["mk", "am", "gradle", "kts", "csproj", "ninja"];

const MAX_IGNORED_BYTES: u64 = 256 << 20;
const BLOCK_BYTES: u64 = 4 << 10;

pub enum Original {
    File {
        stamp: Stamp,
        is_ignored: bool,
    },
    /// To this path of the host.
    Link(PathBuf),
}

pub struct Selection {
    top: PathBuf,
    /// Of every file, where the workspace's own holds only code.
    inventory: Inventory,
    packages: Packages,
    /// As of the last look, the folders that may have no file to copy. A build may still need them.
    pub bare_folders: Vec<Arc<Path>>,
}

impl Selection {
    pub fn new(workspace: &Boundary, top: &Path) -> Result<Self, Error> {
        let workspace = workspace.clone();
        let is_tracked = move |path: &Path| {
            let name = path.file_name().unwrap_or_default().as_encoded_bytes();
            !name.starts_with(b".dryfit-") && !has_extension(path, BUILD_RECORDS) && !workspace.is_own(path)
        };
        let inventory = Inventory::new(Boundary::new(top, &[])?, is_tracked);
        Ok(Self { top: top.to_owned(), inventory, packages: Packages::default(), bare_folders: Vec::new() })
    }

    /// Each by the user's path. `tree` is the copy of the top.
    pub fn look(&mut self, tree: &Path) -> Vec<(Arc<Path>, Original)> {
        self.inventory.scan();
        let files = self.inventory.files();
        let (mut apart, mut projects) = (self.inventory.worktrees(), vec![Arc::from(&*self.top)]);
        for Entry { path, .. } in &files {
            let folder = || Arc::<Path>::from(path.parent().unwrap_or(path));
            match path.file_name().unwrap_or_default().as_encoded_bytes() {
                b"CMakeCache.txt" | b"build.ninja" if !holds_sources(&folder()) => apart.push(folder()),
                b"CMakeCache.txt" => apart.push(path.clone()),
                b"package.json" | b"pyproject.toml" | b"setup.py" => projects.push(folder()),
                _ => {}
            }
        }
        apart.retain(|folder| **folder != *self.top);
        let is_near = |path: &Path| apart.iter().all(|folder| !path.starts_with(folder));
        self.bare_folders = self.inventory.bare_folders().into_iter().filter(|folder| is_near(folder)).collect();
        let is_bulk = |entry: &Entry| entry.stamp.size > MAX_FILE_BYTES || has_extension(&entry.path, BULK.split(' '));
        let copied = files.into_iter().filter(|entry| is_near(&entry.path) && !(entry.ignored && is_bulk(entry)));
        let (mut ignored, tracked): (Vec<_>, Vec<_>) = copied.partition(|entry| entry.ignored);
        keep_within_budget(&mut ignored);
        let copied = tracked.into_iter().chain(ignored);
        let mut wanted = Vec::from_iter(
            copied.map(|entry| (entry.path, Original::File { stamp: entry.stamp, is_ignored: entry.ignored })),
        );

        projects.sort();
        projects.dedup();
        projects.retain(|folder| is_near(folder));
        let (installed, shims) = self.packages.of(&projects);
        wanted.extend(
            shims.into_iter().filter_map(|path| {
                Some((path.clone(), Original::File { stamp: Stamp::at(&path)?, is_ignored: false }))
            }),
        );
        // A link to the workspace's own code must lead to its copy.
        let led = |real: PathBuf| match real.strip_prefix(&self.top) {
            Ok(below) if is_near(&real) && self.inventory.enters(&real) => tree.join(below),
            _ => real,
        };
        let links = self.inventory.links().into_iter().map(|(link, real)| (Arc::<Path>::from(link), real));
        let links = Vec::from_iter(links.filter(|(link, _)| is_near(link) && installed.iter().all(|it| it.0 != *link)));
        wanted.extend(links.into_iter().chain(installed).map(|(link, real)| (link, Original::Link(led(real)))));
        wanted
    }
}

pub fn describes_build(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    is_cmake(path)
        || BUILD_FILES.split(' ').any(|listed| name == listed)
        || (name.starts_with("tsconfig") && name.ends_with(".json"))
        || has_extension(path, BUILD_EXTENSIONS)
}

/// Code stays first, then the smallest files.
fn keep_within_budget(ignored: &mut Vec<Entry>) {
    let room = |entry: &Entry| entry.stamp.size.max(BLOCK_BYTES);
    if ignored.iter().map(room).sum::<u64>() > MAX_IGNORED_BYTES {
        let is_code = |path: &Path| Language::for_path(path).is_some_and(|language| !language.is_data());
        ignored.sort_by_cached_key(|entry| (!is_code(&entry.path), entry.stamp.size, entry.path.clone()));
        let mut used = 0;
        ignored.retain(|entry| {
            used += room(entry);
            used <= MAX_IGNORED_BYTES
        });
    }
}

fn holds_sources(folder: &Path) -> bool {
    ["CMakeLists.txt", "meson.build"].iter().any(|name| folder.join(name).exists())
        || !["CMakeCache.txt", "meson-info"].iter().any(|name| folder.join(name).exists())
}

fn has_extension<'a>(path: &Path, among: impl IntoIterator<Item = &'a str>) -> bool {
    path.extension().is_some_and(|extension| among.into_iter().any(|listed| extension == listed))
}
