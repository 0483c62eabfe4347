//! Where a project lives and where its programs run.

use std::path::{Path, PathBuf};

use crate::files::{Boundary, canonical};
use crate::process::Launcher;

/// What every part needs to start a program, or to tell the user's files from the system's.
#[derive(Clone, Debug)]
pub struct Site {
    pub boundary: Boundary,
    pub launcher: Launcher,
}

impl Site {
    /// The file that a program means when it runs in `directory`.
    pub fn locate(&self, directory: &Path, named: &str) -> PathBuf {
        directory.join(self.launcher.to_host(named))
    }

    /// The one spelling of a path. An overlay is only seen under the name that it was given.
    pub fn real(&self, path: &Path) -> PathBuf {
        match self.boundary.resolve(path) {
            Ok(inside) => inside.to_path_buf(),
            Err(_) => canonical(path).unwrap_or_else(|_| path.to_owned()),
        }
    }

    /// The empty file, where programs run.
    pub fn nothing(&self) -> &'static str {
        if cfg!(windows) && self.launcher.place().is_none() { "NUL" } else { "/dev/null" }
    }

    pub fn holds(&self, real: &Path) -> bool {
        self.boundary.folder_of(real).is_some()
    }
}

#[cfg(test)]
impl Site {
    /// A workspace of its own that holds `files`.
    pub fn with_files(files: &[(&str, &str)]) -> (tempfile::TempDir, Self) {
        let scratch = tempfile::tempdir().unwrap();
        let boundary = Boundary::new(scratch.path(), &[]).unwrap();
        for (name, text) in files {
            let path = boundary.root().join(name);
            std::fs::create_dir_all(path.parent().unwrap()).unwrap();
            std::fs::write(path, text).unwrap();
        }
        (scratch, Self { launcher: Launcher::native(&boundary), boundary })
    }
}
