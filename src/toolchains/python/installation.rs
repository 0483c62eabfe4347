//! Where a project's checker and its interpreter lie.

use std::path::PathBuf;

use super::environment;
use crate::judges::find_program;
use crate::process::Launcher;

pub struct Installation {
    pub root: PathBuf,
    pub environment: Option<PathBuf>,
    pub name: &'static str,
    pub is_trusted: bool,
}

impl Installation {
    pub async fn program(&self, launcher: &Launcher) -> Result<PathBuf, String> {
        let own = self.environment.iter().filter(|_| self.is_trusted).flat_map(|it| environment::program_folders(it));
        find_program(launcher, &Vec::from_iter(own), self.name, "install it in the project's environment").await
    }

    /// As programs must be given it.
    pub fn interpreter(&self, launcher: &Launcher) -> Option<String> {
        let folders = environment::program_folders(self.environment.as_ref()?);
        Some(launcher.to_guest(&folders.iter().find_map(|folder| launcher.program_at(&folder.join("python")))?))
    }
}
