//! Whether the user lets a workspace's own code run, and under which `dryfit.toml`.

use std::io;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::files::{FileError, Home, counterparts, read_bytes, read_source, replace_file};

pub const SETTINGS: &str = "dryfit.toml";
const VERSION: u32 = 1;

/// What the user trusted.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Grant {
    version: u32,
    root: PathBuf,
    /// The text of `dryfit.toml` at that time.
    pub settings: Option<String>,
}

#[derive(Clone, Debug)]
pub struct Trust {
    home: Home,
    /// By `--trust`, as things stood when the process started.
    of_process: Option<Grant>,
    is_read_only: bool,
}

impl Grant {
    pub fn as_of_now(root: &Path) -> Self {
        Self { version: VERSION, root: root.to_owned(), settings: settings_in(root).ok().flatten() }
    }
}

impl Trust {
    pub fn new(home: &Home, of_process: Option<Grant>, is_read_only: bool) -> Self {
        Self { home: home.clone(), of_process, is_read_only }
    }

    /// Those that hold for a folder of the workspace, or a worktree in it. Else why there is none, with the remedy.
    /// They are read each time, so that a revocation holds at once.
    pub fn grants(&self, top: &Path) -> Result<Vec<Grant>, String> {
        if self.is_read_only {
            return Err("dryfit was started with --read-only".to_owned());
        }
        let roots = same_project(top);
        let mut grants = Vec::from_iter(self.of_process.clone().filter(|grant| roots.contains(&grant.root)));
        let mut fault = None;
        for root in &roots {
            match self.stored(root) {
                Ok(grant) => grants.extend(grant),
                Err(cause) => fault = Some(format!("{} {cause}; ", self.home.trust_of(root).display())),
            }
        }
        match grants.is_empty() {
            true => Err(format!("{}the user can allow that with `dryfit trust`", fault.unwrap_or_default())),
            false => Ok(grants),
        }
    }

    pub fn holds(&self, top: &Path) -> bool {
        self.grants(top).is_ok()
    }

    /// The files that could hold a grant for this root.
    pub fn records_of(&self, root: &Path) -> Vec<PathBuf> {
        same_project(root).iter().map(|root| self.home.trust_of(root)).collect()
    }

    pub fn store(&self, grant: &Grant) -> io::Result<()> {
        replace_file(&self.home.trust_of(&grant.root), &serde_json::to_vec_pretty(grant)?)
    }

    /// For all worktrees. Tells whether there was anything to take back.
    pub fn revoke(&self, root: &Path) -> io::Result<bool> {
        let stored = self.records_of(root).into_iter().filter(|path| path.exists());
        Ok(!stored.map(std::fs::remove_file).collect::<io::Result<Vec<()>>>()?.is_empty())
    }

    fn stored(&self, root: &Path) -> Result<Option<Grant>, String> {
        let bytes = match read_bytes(&self.home.trust_of(root)) {
            Err(FileError::Missing) => return Ok(None),
            read => read.map_err(|cause| format!("cannot be read ({cause})"))?,
        };
        let malformed = |cause| format!("is malformed ({cause})");
        let record: serde_json::Value = serde_json::from_slice(&bytes).map_err(malformed)?;
        if record["version"] != VERSION {
            return Err(format!("has version {}, and this dryfit reads version {VERSION}", record["version"]));
        }
        Ok(Some(Grant::deserialize(record).map_err(malformed)?).filter(|grant| grant.root == root))
    }
}

/// With line feeds, since a checkout may change its line ends. `None` where there is no such file.
pub fn settings_in(top: &Path) -> Result<Option<String>, FileError> {
    match read_source(&top.join(SETTINGS)) {
        Err(FileError::Missing) => Ok(None),
        read => Ok(Some(read?.text().replace("\r\n", "\n"))),
    }
}

fn same_project(top: &Path) -> Vec<PathBuf> {
    Some(counterparts(top)).filter(|roots| !roots.is_empty()).unwrap_or_else(|| vec![top.to_owned()])
}
