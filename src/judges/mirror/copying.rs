//! Writing one file of a mirror, so that every build tool notices it and no write passes through a link.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use super::manifest::Manifest;
use crate::files::Stamp;
use crate::process::Launcher;

#[derive(Clone, Copy)]
pub enum Content<'a> {
    /// That of the user's file, with its stamp if any later write must change that.
    File {
        stamp: Option<Stamp>,
        is_ignored: bool,
    },
    Text(&'a [u8]),
    Link(&'a Path),
}

pub struct Copier {
    tree: PathBuf,
    /// The size and the second of each copy whose time is not past yet.
    recent: HashSet<(PathBuf, u64, u64)>,
}

impl Content<'_> {
    pub fn digest(&self, path: &Path) -> io::Result<u128> {
        let mut hasher = blake3::Hasher::new();
        hasher.update(path.as_os_str().as_encoded_bytes());
        match self {
            Self::File { .. } => hasher.update(&[0, is_program(path).into()]).update_reader(File::open(path)?)?,
            Self::Text(bytes) => hasher.update(&[0, is_program(path).into()]).update(bytes),
            Self::Link(target) => hasher.update(&[0, 2]).update(target.as_os_str().as_encoded_bytes()),
        };
        let mut digest = [0; 16];
        hasher.finalize_xof().fill(&mut digest);
        Ok(u128::from_le_bytes(digest))
    }

    pub fn original(&self) -> Option<Stamp> {
        if let Self::File { stamp, .. } = self { *stamp } else { None }
    }

    pub fn is_ignored(&self) -> bool {
        matches!(self, Self::File { is_ignored: true, .. })
    }
}

impl Copier {
    pub fn new(tree: &Path, manifest: &Manifest) -> Self {
        let marks = manifest.history.iter().map(|(below, stamp)| {
            (tree.join(below), stamp.size, Duration::from_nanos(stamp.modified.unsigned_abs()).as_secs())
        });
        let now = second_of(SystemTime::now());
        Self { tree: tree.to_owned(), recent: marks.filter(|(.., second)| *second >= now).collect() }
    }

    /// Of the copy at this path from the top.
    pub fn stamp(&self, below: &Path) -> Option<Stamp> {
        self.tree.join(below).symlink_metadata().ok().as_ref().map(Stamp::of)
    }

    /// Unless it keeps its file's time, a copy is newer than what was built from the last.
    pub fn write(
        &mut self,
        path: &Path,
        copy: &Path,
        content: Content<'_>,
        (launcher, keeps_time): (&Launcher, bool),
    ) -> io::Result<Stamp> {
        self.make_folder(copy.parent().unwrap_or(&self.tree))?;
        clear(copy)?;
        let create = || {
            let mut options = File::options();
            #[cfg(unix)]
            std::os::unix::fs::OpenOptionsExt::mode(&mut options, if is_program(path) { 0o755 } else { 0o644 });
            options.write(true).create_new(true).open(copy)
        };
        match content {
            Content::Link(target) => link(path, target, copy, launcher)?,
            Content::Text(bytes) => {
                let mut file = create()?;
                file.write_all(bytes)?;
                file.set_modified(self.unused_time(copy, bytes.len() as u64, SystemTime::now()))?;
            }
            Content::File { .. } => {
                let (mut original, mut file) = (File::open(path)?, create()?);
                let size = io::copy(&mut original, &mut file)?;
                let time = if keeps_time { original.metadata()?.modified()? } else { SystemTime::now() };
                file.set_modified(self.unused_time(copy, size, time))?;
            }
        }
        Ok(Stamp::of(&copy.symlink_metadata()?))
    }

    /// With the folders that this empties, as in a commit.
    pub fn remove(&self, copy: &Path) -> io::Result<()> {
        let folders = Vec::from_iter(copy.ancestors().skip(1).take_while(|folder| *folder != self.tree));
        if folders.iter().all(|folder| is_real_folder(folder)) {
            clear(copy)?;
            drop(folders.iter().try_for_each(fs::remove_dir));
        }
        Ok(())
    }

    /// mypy and Python take a file for unchanged while its size and the whole second of its time are.
    fn unused_time(&mut self, copy: &Path, size: u64, mut time: SystemTime) -> SystemTime {
        let now = second_of(SystemTime::now());
        if self.recent.len().is_power_of_two() {
            self.recent.retain(|(.., second)| *second >= now);
        }
        while second_of(time) + 1 >= now && !self.recent.insert((copy.to_owned(), size, second_of(time))) {
            time = UNIX_EPOCH + Duration::from_secs(second_of(time) + 1);
        }
        time
    }

    /// A judge may have left a file or a link in a folder's place.
    pub fn make_folder(&self, folder: &Path) -> io::Result<()> {
        let folders = Vec::from_iter(folder.ancestors().take_while(|folder| folder.starts_with(&self.tree)));
        for folder in folders.into_iter().rev().filter(|folder| !is_real_folder(folder)) {
            clear(folder)?;
            fs::create_dir_all(folder)?;
        }
        Ok(())
    }
}

fn second_of(time: SystemTime) -> u64 {
    time.duration_since(UNIX_EPOCH).unwrap_or_default().as_secs()
}

fn is_real_folder(path: &Path) -> bool {
    path.symlink_metadata().is_ok_and(|metadata| metadata.is_dir())
}

/// Follows no link.
fn clear(path: &Path) -> io::Result<()> {
    match fs::remove_file(path) {
        Err(error) if error.kind() != io::ErrorKind::NotFound => fs::remove_dir_all(path),
        _ => Ok(()),
    }
}

#[cfg(unix)]
fn is_program(path: &Path) -> bool {
    path.metadata().is_ok_and(|metadata| std::os::unix::fs::MetadataExt::mode(&metadata) & 0o111 != 0)
}

#[cfg(windows)]
fn is_program(_: &Path) -> bool {
    false
}

#[cfg(unix)]
fn link(_: &Path, target: &Path, copy: &Path, launcher: &Launcher) -> io::Result<()> {
    std::os::unix::fs::symlink(launcher.to_guest(target), copy)
}

/// A junction needs no privilege, and WSL follows it too.
#[cfg(windows)]
fn link(path: &Path, target: &Path, copy: &Path, _: &Launcher) -> io::Result<()> {
    if path.is_dir() { junction::create(target, copy) } else { std::os::windows::fs::symlink_file(target, copy) }
}
