//! Running programs in a mirror, and reading what they print as if they had run in the workspace.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use regex::{NoExpand, Regex};

use super::mirror::Mirror;
use super::places::{self, Remark};
use crate::error::Error;
use crate::files::{create_private_folder, tidied};
use crate::process::{Command, LaunchError, Launcher, Transcript, Variables};

/// A mirror in one state. Callers name the workspace's paths, unless a method says otherwise.
pub struct Stage<'a> {
    pub mirror: &'a Mirror,
    pub variables: Vec<(String, String)>,
    /// Those of the caller, who may be another process. The others are set on top.
    pub inherited: Option<Variables>,
}

impl<'a> Stage<'a> {
    pub fn new(mirror: &'a Mirror) -> Self {
        // Else git would find a repository around the cache.
        let variables =
            [("GIT_CEILING_DIRECTORIES", mirror.launcher.to_guest(&mirror.folder)), ("NO_COLOR", "1".into())];
        Self { mirror, variables: variables.map(|(name, value)| (name.to_owned(), value)).into(), inherited: None }
    }

    pub fn launcher(&self) -> &Launcher {
        &self.mirror.launcher
    }

    /// The path of a file's copy, as programs must be given it.
    pub fn named(&self, path: &Path) -> String {
        self.launcher().to_guest(&self.mirror.copy_of(path))
    }

    /// Whether the mirror's state has no such file, as before the edit that creates it.
    pub fn lacks(&self, path: &Path) -> bool {
        !self.mirror.holds(path)
    }

    /// The copy, if there is one. Installed packages and the user's own build have none.
    pub fn copy_or_original(&self, path: &Path) -> PathBuf {
        Some(self.mirror.copy_of(path))
            .filter(|copy| copy.symlink_metadata().is_ok())
            .unwrap_or_else(|| path.to_owned())
    }

    /// A lasting folder outside the copy, for what a tool builds from this subject.
    pub fn products(&self, tool: &str, subject: &Path) -> PathBuf {
        let key = blake3::hash(subject.as_os_str().as_encoded_bytes()).to_hex();
        let folder = self.mirror.folder.join(format!("{tool}-{}", &key[..6]));
        // Where that fails, the tool says so.
        drop(create_private_folder(&folder));
        folder
    }

    /// To run in the copy of `folder`.
    pub fn command(&self, program: &Path, args: impl IntoIterator<Item = impl AsRef<OsStr>>, folder: &Path) -> Command {
        // A Makefile's `$(PWD)` would be dryfit's own folder, which is the workspace.
        let command =
            self.launcher().command(program, args, &self.mirror.copy_of(folder)).env("PWD", self.named(folder));
        let command = self.inherited.iter().cloned().fold(command, Command::inheriting);
        self.variables.iter().fold(command, |command, (name, value)| command.env(name, value))
    }

    pub async fn run(&self, command: Command) -> Result<Transcript, Error> {
        let program = command.program().file_name().unwrap_or_default().display().to_string();
        let transcript = command.transcript().await.map_err(|error| match error {
            LaunchError::Start { .. } => Error::Unjudgeable(error.to_string()),
            other => Error::Refused(other.to_string()),
        })?;
        let is_full = transcript.stderr.contains("No space left on device") && !transcript.status.success();
        if transcript.was_killed() || is_full {
            let cause = if is_full { "the disk is full" } else { "it was killed, perhaps for want of memory" };
            return Err(Error::Refused(format!("{program} did not finish, since {cause}")));
        }
        let [stdout, stderr] =
            [&transcript.stdout, &transcript.stderr].map(|it| self.with_own_paths(&places::without_colour(it)));
        Ok(Transcript { stdout, stderr, ..transcript })
    }

    /// A Windows program may print the copy's path in a code page, where it must still be known.
    fn with_own_paths(&self, printed: &str) -> String {
        let tree = self.launcher().to_guest(&self.mirror.tree);
        if tree.is_ascii() {
            return printed.to_owned();
        }
        let parts = tree.split(|it: char| !it.is_ascii()).map(regex::escape);
        let garbled = Regex::new(&Vec::from_iter(parts).join(r"[^[:ascii:]]{1,2}"));
        garbled
            .map_or_else(|_| printed.to_owned(), |garbled| garbled.replace_all(printed, NoExpand(&tree)).into_owned())
    }

    /// The file that a program means which ran in the copy of `folder`.
    pub fn locate(&self, named: &str, folder: &Path) -> PathBuf {
        self.mirror.original_of(&tidied(&self.mirror.copy_of(folder).join(self.launcher().to_host(named))))
    }

    /// Those in the workspace's own files, from both streams of a program that ran in the copy of `folder`.
    pub fn places(&self, transcript: &Transcript, folder: &Path) -> Vec<Remark> {
        let locate = |named: &str| Some(self.locate(named, folder)).filter(|file| self.mirror.holds(file));
        [&transcript.stdout, &transcript.stderr].into_iter().flat_map(|printed| places::read(printed, locate)).collect()
    }

    /// A text for the user, in which the copies' paths are the workspace's, from its top.
    pub fn mapped_back(&self, text: &str) -> String {
        let tree = self.launcher().to_guest(&self.mirror.tree);
        let spellings = [tree.replace('\\', "/"), tree];
        spellings.iter().fold(text.to_owned(), |text, tree| {
            text.replace(&format!("{tree}/"), "").replace(&format!("{tree}\\"), "").replace(tree, ".")
        })
    }
}
