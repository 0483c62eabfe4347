//! Where the user's and the system's git configuration lie.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::config::{Setting, is_true};

/// The default has no configuration at all.
#[derive(Default)]
pub struct Environment {
    pub(super) home: Option<PathBuf>,
    /// A later one overrides an earlier one.
    pub(super) config_files: Vec<PathBuf>,
    /// From `GIT_CONFIG_COUNT`. These override every file.
    pub(super) overrides: Vec<Setting>,
    /// It holds unless `core.excludesFile` is set.
    pub(super) excludes_file: Option<PathBuf>,
}

impl Environment {
    pub fn of_process() -> Self {
        Self::of(|name| std::env::var_os(name).or_else(|| (name == "HOME").then(dirs::home_dir)?.map(OsString::from)))
    }

    pub(super) fn of(variable: impl Fn(&str) -> Option<OsString>) -> Self {
        let path = |name: &str| variable(name).filter(|value| !value.is_empty()).map(PathBuf::from);
        let text = |name: &str| variable(name)?.into_string().ok();
        let home = path("HOME");
        let xdg = path("XDG_CONFIG_HOME").or_else(|| Some(home.as_ref()?.join(".config")));
        let system = match variable("GIT_CONFIG_SYSTEM") {
            _ if text("GIT_CONFIG_NOSYSTEM").is_some_and(|value| is_true(&value)) => None,
            Some(file) => Some(file.into()),
            None if cfg!(windows) => path("ProgramFiles").map(|programs| programs.join(r"Git\etc\gitconfig")),
            None => Some("/etc/gitconfig".into()),
        };
        let within = |folder: &Option<PathBuf>, name: &str| folder.as_ref().map(|folder| folder.join(name));
        let global = match variable("GIT_CONFIG_GLOBAL") {
            Some(file) => [None, Some(file.into())],
            None => [within(&xdg, "git/config"), within(&home, ".gitconfig")],
        };
        let count = text("GIT_CONFIG_COUNT").and_then(|count| count.parse().ok()).unwrap_or(0_usize);
        let overrides = (0..count).map_while(|number| {
            let name = text(&format!("GIT_CONFIG_KEY_{number}"))?.to_lowercase();
            Some(Setting { name, value: text(&format!("GIT_CONFIG_VALUE_{number}"))? })
        });
        let config_files = system.into_iter().chain(global.into_iter().flatten()).collect();
        Self { config_files, overrides: overrides.collect(), excludes_file: within(&xdg, "git/ignore"), home }
    }

    /// A path as a configuration writes it: absolute, after `~/`, or relative to `base`.
    pub(super) fn resolve(&self, written: &str, base: &Path) -> Option<PathBuf> {
        match written.strip_prefix("~/") {
            Some(rest) => Some(self.home.as_ref()?.join(rest)),
            None => Some(base.join(written)),
        }
    }
}
