//! Where dryfit keeps its own files, all outside the workspace.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::access::{create_private_folder, make_private};

const PROFILES: &str = "lsp-profiles";
const GRAMMARS: &str = "grammars";

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Home {
    config: PathBuf,
    cache: PathBuf,
    state: PathBuf,
}

#[derive(Debug, thiserror::Error)]
#[error("{} is open to other users, and cannot be closed ({cause}); set DRYFIT_HOME to a folder of your own", .folder.display())]
pub struct NotPrivate {
    folder: PathBuf,
    cause: io::Error,
}

impl Home {
    /// `DRYFIT_HOME`, as it holds in any folder.
    pub fn named() -> Option<PathBuf> {
        let folder = std::env::var_os("DRYFIT_HOME").filter(|folder| !folder.is_empty())?;
        Some(std::path::absolute(&folder).unwrap_or_else(|_| folder.into()))
    }

    /// `DRYFIT_HOME`, or else the platform's folders.
    pub fn from_environment() -> Self {
        if let Some(folder) = Self::named() {
            return Self::at(&folder);
        }
        Self::of_platform()
    }

    pub(super) fn of_platform() -> Self {
        let ours = |folder: Option<PathBuf>| folder.unwrap_or_else(std::env::temp_dir).join("dryfit");
        Self {
            config: ours(dirs::config_dir()),
            cache: ours(dirs::cache_dir()),
            state: ours(dirs::state_dir().or_else(dirs::data_local_dir)),
        }
    }

    pub fn at(folder: &Path) -> Self {
        Self { config: folder.to_owned(), cache: folder.join("cache"), state: folder.join("state") }
    }

    /// Keeps other users out of all that dryfit stores, and has stored.
    pub fn make_private(&self) -> Result<(), NotPrivate> {
        for folder in [&self.cache, &self.state] {
            // Where that fails, whatever needs the folder reports it.
            drop(create_private_folder(folder));
        }
        for folder in self.own_folders(|config| self.holds_other_things(config)) {
            match make_private(&folder) {
                // An administrator may provide the profiles, which hold nothing of the workspace.
                Err(cause) if cause.kind() == io::ErrorKind::PermissionDenied && self.stores_code_in(&folder) => {
                    return Err(NotPrivate { folder, cause });
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// `DRYFIT_HOME` may name a folder that `is_shared` with other things. Then only its parts are dryfit's.
    pub(super) fn own_folders(&self, is_shared: impl Fn(&Path) -> bool) -> Vec<PathBuf> {
        let whole = Some(self.config.clone()).filter(|config| !is_shared(config));
        whole.into_iter().chain(self.parts()).collect()
    }

    fn parts(&self) -> [PathBuf; 4] {
        [self.profiles(), self.config.join(GRAMMARS), self.cache.clone(), self.state.clone()]
    }

    fn holds_other_things(&self, folder: &Path) -> bool {
        let parts = self.parts();
        folder.read_dir().into_iter().flatten().flatten().any(|entry| !parts.contains(&entry.path()))
    }

    fn stores_code_in(&self, folder: &Path) -> bool {
        folder == self.cache || folder == self.state
    }

    /// The user's server profiles.
    pub fn profiles(&self) -> PathBuf {
        self.config.join(PROFILES)
    }

    /// The folders whose files a process reads only once.
    pub fn read_at_start(&self) -> [PathBuf; 2] {
        [self.profiles(), self.config.join(GRAMMARS)]
    }

    /// The libraries of the grammars that the user added.
    #[cfg(feature = "language-pack")]
    pub fn grammars(&self) -> PathBuf {
        self.config.join(GRAMMARS)
    }

    #[cfg(feature = "language-pack")]
    pub fn downloads(&self) -> PathBuf {
        self.cache.join("downloads")
    }

    /// The parent of every workspace's cache.
    pub fn caches(&self) -> PathBuf {
        self.cache.join("workspaces")
    }

    /// What can be rebuilt for one workspace: the index, derived databases, BMIs, mirrors.
    pub fn cache_of(&self, root: &Path) -> PathBuf {
        self.caches().join(folder_name(root))
    }

    /// Where it is written down that the user trusts a workspace.
    pub fn trust_of(&self, root: &Path) -> PathBuf {
        self.state.join("trust").join(format!("{}.json", folder_name(root)))
    }

    /// Where the shared processes announce themselves.
    pub fn hosts(&self) -> PathBuf {
        self.state.join("hosts")
    }

    /// Where each front that writes through a shared process shows that it still runs.
    pub fn runs(&self) -> PathBuf {
        self.state.join("runs")
    }

    /// For each session of an agent, the workspaces that it has worked in.
    pub fn sessions(&self) -> PathBuf {
        self.state.join("sessions")
    }

    /// The drafts of the edits that a hook has denied.
    pub fn denied_drafts(&self) -> PathBuf {
        self.state.join("denied")
    }

    pub fn last_draft_number(&self) -> PathBuf {
        self.state.join("last-draft")
    }

    pub fn journal_of(&self, root: &Path) -> PathBuf {
        self.state.join("journals").join(folder_name(root))
    }
}

/// For a file of dryfit's own. Another process sees the old content or the new, never a part.
pub fn replace_file(path: &Path, content: &[u8]) -> io::Result<()> {
    let folder = path.parent().unwrap_or(path);
    create_private_folder(folder)?;
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    file.write_all(content)?;
    file.persist(path)?;
    Ok(())
}

/// ASCII only, since these paths end up in compiler flags and response files.
fn folder_name(root: &Path) -> String {
    let name = root.file_name().unwrap_or_default().to_string_lossy();
    let readable: String = name.chars().filter(char::is_ascii_alphanumeric).take(24).collect();
    format!("{readable}-{}", &blake3::hash(root.as_os_str().as_encoded_bytes()).to_hex()[..16])
}
