//! Who may do what with a file or folder, and handing that on to the one that takes its place.

#[cfg(windows)]
mod distro;
mod rights;
#[cfg(unix)]
mod unix;
#[cfg(windows)]
mod windows;

use std::collections::BTreeMap;
use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
#[cfg(unix)]
use unix as system;
#[cfg(windows)]
use windows as system;

pub use self::system::create_private_folder;
pub(super) use self::system::{is_as_private, is_sticky_against, link_count, make_private, may_write};
#[cfg(windows)]
pub use self::windows::{private_descriptor, token_of};

/// The journal stores it. What is `None` is not known, and is left as the system makes it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Access {
    mode: Option<u32>,
    user: Option<u32>,
    group: Option<u32>,
    /// By name: extended attributes and ACLs; on Windows, the security descriptor's parts, attributes and streams.
    extended: BTreeMap<String, Vec<u8>>,
}

/// Only an administrator can give a file to someone else.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Owner {
    Kept,
    Lost,
}

/// The access of a file, and of the folders that it lies in.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Protection {
    #[serde(flatten)]
    pub(super) file: Access,
    /// Innermost first. The last is the workspace's own.
    #[serde(default)]
    folders: Vec<(PathBuf, Access)>,
}

impl Access {
    pub(super) fn of(path: &Path) -> io::Result<Self> {
        system::read(path)
    }

    /// For what no one but this user may read.
    pub(super) fn private() -> Self {
        Self { mode: Some(0o600).filter(|_| cfg!(unix)), ..Self::default() }
    }

    /// For a new folder that stands in for several.
    pub(super) fn strictest(all: impl Iterator<Item = Self>) -> Option<Self> {
        all.min_by_key(|access| access.mode.map(|mode| (mode & 0o077).count_ones()))
    }

    /// A new file that lets nobody in whom this access would keep out. Never follows a link that stands at `path`.
    pub(super) fn create_file(&self, path: &Path) -> io::Result<File> {
        system::create_file(self, path)
    }

    /// Fails where anything but the owner would differ. A write may undo it, by clearing a set-user-ID bit.
    pub(super) fn give_to(&self, path: &Path) -> io::Result<Owner> {
        // A new file has these already, as far as its file system knows modes.
        if [Self::default(), Self::private()].contains(self) { Ok(Owner::Kept) } else { system::give(self, path) }
    }
}

impl Protection {
    /// Of a file that stays where it is.
    pub(super) fn of_file(path: &Path) -> io::Result<Self> {
        Ok(Self { file: Access::of(path)?, folders: Vec::new() })
    }

    /// Of a file that leaves its folders, the outermost of which is `top`.
    pub(super) fn with_folders(path: &Path, top: &Path) -> io::Result<Self> {
        let folders = path.ancestors().skip(1).take_while(|folder| folder.starts_with(top));
        let folders = folders.map(|folder| Ok((folder.to_owned(), Access::of(folder)?))).collect::<io::Result<_>>()?;
        Ok(Self { file: Access::of(path)?, folders })
    }

    /// Of the folders that a file leaves, the inner ones to which nobody has given an access of their own.
    pub(super) fn plain_folders(&self) -> impl Iterator<Item = &Path> {
        let is_plain =
            |own: &Access, around: &Access| own == around || *own == Access { mode: Some(0o755), ..around.clone() };
        self.folders.windows(2).take_while(move |pair| is_plain(&pair[0].1, &pair[1].1)).map(|pair| pair[0].0.as_path())
    }

    /// The folders that must be made for the file to arrive at `path`, each with the access of the one that it
    /// stands in for. The outermost stands in for all that are left over.
    pub(super) fn new_folders<'a>(&self, path: &'a Path) -> Vec<(&'a Path, Option<Access>)> {
        let is_left = |(folder, _): &&(PathBuf, Access)| !(path.starts_with(folder) && folder.exists());
        let (left, kept) = self.folders.split_at(self.folders.iter().take_while(is_left).count());
        // What everyone may write to, as they may to /tmp, is no pattern for the folders in it.
        let around = kept.first().filter(|(_, access)| access.mode.is_some_and(|mode| mode & 0o002 == 0));
        // The access of someone else's folder would shut this user out of the new one.
        let is_usable = |(folder, _): &&(PathBuf, Access)| !folder.exists() || may_write(folder);
        let missing: Vec<_> = path.ancestors().skip(1).take_while(|folder| !folder.exists()).collect();
        let access = |index: usize| {
            let count = if index + 1 == missing.len() { left.len() } else { 1 };
            let models = left.iter().skip(index).take(count).chain(around.filter(|_| index >= left.len()));
            Access::strictest(models.filter(is_usable).map(|(_, access)| access.clone()))
        };
        missing.iter().enumerate().map(|(index, folder)| (*folder, access(index))).collect()
    }

    /// A folder that keeps others from the file, and that nothing on the way to `path` would make up for.
    pub(super) fn lost_guard(&self, path: &Path) -> Option<&Path> {
        let made = self.new_folders(path).into_iter().filter_map(|(_, access)| access);
        let kept: Vec<_> = path.ancestors().skip(1).filter_map(|folder| Access::of(folder).ok()).chain(made).collect();
        let lost = self.folders.iter().find(|(_, folder)| rights::is_needed_guard(folder, &self.file, &kept));
        lost.map(|(folder, _)| folder.as_path())
    }
}

fn not_kept(what: &str, cause: impl std::fmt::Display) -> io::Error {
    io::Error::other(format!("its {what} cannot be kept ({cause}), which would change who may use it"))
}
