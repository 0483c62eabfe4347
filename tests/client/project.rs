//! A scratch workspace, with a dryfit home of its own beside it.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::{Dryfit, binary};

pub struct Project {
    scratch: tempfile::TempDir,
    /// Its name has a space and an accent, so that every test covers such paths.
    pub root: PathBuf,
}

impl Project {
    pub fn new(files: &[(&str, &str)]) -> Self {
        let scratch = tempfile::Builder::new().prefix("dryfit-test").tempdir().unwrap();
        let root = dunce::canonicalize(scratch.path()).unwrap().join("mi año");
        fs::create_dir(&root).unwrap();
        let project = Self { scratch, root };
        files.iter().for_each(|(name, text)| project.write(name, text));
        project
    }

    /// A path beside the workspace, not in it.
    pub fn outside(&self, name: &str) -> PathBuf {
        self.scratch.path().join(name)
    }

    pub fn home(&self) -> PathBuf {
        self.outside("home")
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.root.join(name)
    }

    pub fn write(&self, name: impl AsRef<Path>, content: impl AsRef<[u8]>) {
        let path = self.root.join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    #[track_caller]
    pub fn replace(&self, name: &str, old: &str, new: &str) {
        let text = self.read(name);
        assert_eq!(text.matches(old).count(), 1, "{old:?} in {text}");
        self.write(name, text.replace(old, new));
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// Every file with its content, and every folder with none.
    pub fn snapshot(&self) -> BTreeMap<PathBuf, Option<Vec<u8>>> {
        let entries = ignore::WalkBuilder::new(&self.root).standard_filters(false).build();
        entries.map(|entry| entry.unwrap().into_path()).map(|path| (path.clone(), fs::read(path).ok())).collect()
    }

    /// dryfit on this workspace, with whatever servers are on PATH.
    pub fn command(&self) -> Command {
        let mut command = Command::new(binary());
        command.current_dir(&self.root).env("DRYFIT_HOME", self.home());
        for variable in ["WORKSPACE_ROOT", "CLAUDE_PROJECT_DIR"] {
            command.env_remove(variable);
        }
        command
    }

    /// The same on a machine that has no language server.
    pub fn command_without_servers(&self) -> Command {
        let mut command = self.command();
        command.env("PATH", self.outside("no programs"));
        command
    }

    /// Has a command take git's configuration from `user`, beside the workspace, and from nowhere else.
    pub fn with_own_git_user(&self, mut command: Command) -> Command {
        for (name, _) in std::env::vars_os().filter(|(name, _)| name.as_encoded_bytes().starts_with(b"GIT_")) {
            command.env_remove(name);
        }
        command.env("HOME", self.outside("user")).env_remove("XDG_CONFIG_HOME").env("GIT_CONFIG_NOSYSTEM", "1");
        command
    }

    pub fn start(&self, flags: &[&str]) -> Dryfit {
        Self::spawn(self.command(), flags)
    }

    pub fn start_without_servers(&self, flags: &[&str]) -> Dryfit {
        Self::spawn(self.command_without_servers(), flags)
    }

    fn spawn(mut command: Command, flags: &[&str]) -> Dryfit {
        command.args(flags);
        Dryfit::spawn(command)
    }
}

impl Drop for Project {
    /// What a hook or a shell has left warm would keep Windows from removing the folder.
    fn drop(&mut self) {
        if self.home().join("state/hosts").read_dir().is_ok_and(|mut hosts| hosts.next().is_some()) {
            drop(self.command().current_dir(self.scratch.path()).arg("stop").output());
        }
    }
}
