//! The embedded profiles, with the user's laid over them. Nothing is ever read from the workspace.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use toml::{Table, Value};

use super::{Profile, keys_of};
use crate::files::{Home, read_source};
use crate::process::Transport;

const VERSION: i64 = 1;

const EMBEDDED: &[(&str, &str)] = &[
    ("clangd", include_str!("../../../lsp-profiles/clangd.toml")),
    ("gopls", include_str!("../../../lsp-profiles/gopls.toml")),
    ("pyright", include_str!("../../../lsp-profiles/pyright.toml")),
    ("rust-analyzer", include_str!("../../../lsp-profiles/rust-analyzer.toml")),
    ("typescript-language-server", include_str!("../../../lsp-profiles/typescript-language-server.toml")),
    ("typescript-7", include_str!("../../../lsp-profiles/typescript-7.toml")),
];

#[derive(Clone, Debug, Default)]
pub struct Profiles {
    /// The user's own servers come first, so that they can take over an extension.
    working: Vec<Arc<Profile>>,
    broken: Vec<BrokenProfile>,
    /// The one that the user chose for all programs.
    pub transport: Option<Transport>,
}

/// Its languages have no server until it is mended.
#[derive(Clone, Debug, thiserror::Error)]
#[error("the profile {} is broken: {cause}; mend or remove it, then restart dryfit", .path.display())]
pub struct BrokenProfile {
    path: PathBuf,
    cause: String,
    extensions: Vec<String>,
}

impl Profiles {
    pub fn load(home: &Home) -> Self {
        let files = home.profiles().read_dir().into_iter().flatten().filter_map(|entry| Some(entry.ok()?.path()));
        let mut users: BTreeMap<String, PathBuf> = files
            .filter(|path| path.extension().is_some_and(|extension| extension == "toml"))
            .filter_map(|path| Some((path.file_stem()?.to_str()?.to_owned(), path)))
            .collect();
        let embedded: Vec<_> =
            EMBEDDED.iter().map(|&(name, text)| (name.to_owned(), text, users.remove(name))).collect();
        let mut profiles = Self::default();
        for (name, base, user) in users.into_iter().map(|(name, path)| (name, "", Some(path))).chain(embedded) {
            let mut table = Table::new();
            match build(&name, base, user.as_deref(), &mut table) {
                Ok(profile) => profiles.working.extend(profile.map(Arc::new)),
                Err(cause) => {
                    let listed = table.get("extensions").and_then(Value::as_table);
                    let extensions = listed.into_iter().flat_map(Table::keys).cloned().collect();
                    profiles.broken.push(BrokenProfile { path: user.unwrap_or(name.into()), cause, extensions });
                }
            }
        }
        profiles
    }

    pub fn working(&self) -> &[Arc<Profile>] {
        &self.working
    }

    pub fn for_file(&self, path: &Path) -> Option<&Arc<Profile>> {
        self.working.iter().find(|profile| profile.judges(path)).filter(|_| self.broken_for(path).is_none())
    }

    pub fn named(&self, name: &str) -> Option<&Arc<Profile>> {
        self.working.iter().find(|profile| profile.name == name)
    }

    /// Why [`Self::for_file`] finds nothing for a file that should have a server.
    pub fn broken_for(&self, path: &Path) -> Option<&BrokenProfile> {
        self.broken.iter().find(|broken| keys_of(path).any(|key| broken.extensions.iter().any(|listed| listed == key)))
    }

    pub fn watches(&self, path: &Path) -> bool {
        self.working.iter().any(|profile| profile.watches(path))
    }

    pub fn broken(&self) -> &[BrokenProfile] {
        &self.broken
    }

    /// Makes the profile `name` run this program, a path as the server's side sees it, and no other.
    pub fn set_program(&mut self, name: &str, program: &str) {
        for profile in self.working.iter_mut().filter(|profile| profile.name == name) {
            Arc::make_mut(profile).commands = vec![program.to_owned()];
        }
    }

    /// For the profile `name`, unless it has a transport already.
    pub fn suggest_transport(&mut self, name: &str, transport: &Transport) {
        for profile in self.working.iter_mut().filter(|profile| profile.name == name && profile.transport.is_none()) {
            Arc::make_mut(profile).transport = Some(transport.clone());
        }
    }

    /// Overrules every profile's own transport.
    pub fn set_transport(&mut self, transport: &Transport) {
        self.transport = Some(transport.clone());
        for profile in &mut self.working {
            Arc::make_mut(profile).transport = Some(transport.clone());
        }
    }
}

/// `None` for a profile that is switched off. `table` keeps what could be read, also after an error.
fn build(name: &str, base: &str, user: Option<&Path>, table: &mut Table) -> Result<Option<Profile>, String> {
    overlay(table, base)?;
    let tuning = |table: &Table| ["args", "diagnostics"].map(|key| table.get(key).cloned());
    let built_in = tuning(table);
    if let Some(path) = user {
        overlay(table, read_source(path).map_err(|error| error.to_string())?.text())?;
    }
    let mut keys = table.clone();
    match keys.remove("version") {
        Some(Value::Integer(VERSION)) => {}
        Some(other) => return Err(format!("it has version {other}, and this dryfit reads version {VERSION}")),
        None => return Err(format!("it must start with `version = {VERSION}`")),
    }
    match keys.remove("enabled") {
        None | Some(Value::Boolean(true)) => {}
        Some(Value::Boolean(false)) => return Ok(None),
        Some(other) => return Err(format!("`enabled` is {other}, not true or false")),
    }
    let profile: Profile = keys.try_into().map_err(|error| error.to_string().trim().replace('\n', " "))?;
    Ok(Some(Profile { name: name.to_owned(), is_retuned: tuning(table) != built_in, ..profile }))
}

fn overlay(table: &mut Table, text: &str) -> Result<(), String> {
    let over = text.parse().map_err(|error: toml::de::Error| {
        let before = error.span().and_then(|span| text.get(..span.start)).unwrap_or_default();
        format!("line {}: {}", before.matches('\n').count() + 1, error.message())
    })?;
    merge(table, over);
    Ok(())
}

/// Tables merge key by key; any other value replaces the old one.
fn merge(table: &mut Table, over: Table) {
    for (key, value) in over {
        match (table.get_mut(&key), value) {
            (Some(Value::Table(inner)), Value::Table(over)) => merge(inner, over),
            (_, value) => drop(table.insert(key, value)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn with(name: &str, text: &str) -> Profiles {
        let folder = tempfile::tempdir().unwrap();
        let home = Home::at(folder.path());
        std::fs::create_dir(home.profiles()).unwrap();
        std::fs::write(home.profiles().join(name), text).unwrap();
        Profiles::load(&home)
    }

    fn server_for<'a>(profiles: &'a Profiles, file: &str) -> Option<&'a str> {
        profiles.for_file(Path::new(file)).map(|profile| profile.name.as_str())
    }

    #[test]
    fn every_embedded_profile_loads() {
        let profiles = with("notes.txt", "not a profile");
        assert_eq!(profiles.working.len(), EMBEDDED.len(), "{:?}", profiles.broken());
        assert!(profiles.watches(Path::new("a/go.mod")) && !profiles.watches(Path::new("README.md")));
    }

    #[test]
    fn a_user_changes_only_the_keys_that_they_name() {
        let profiles = with("gopls.toml", "\u{FEFF}commands = ['/opt/gopls']\r\n[env]\r\nGOPROXY = 'direct'\r\n");
        let gopls = profiles.for_file(Path::new("a.go")).unwrap();
        assert_eq!(gopls.commands, ["/opt/gopls"]);
        assert_eq!((gopls.env["GOPROXY"].as_str(), gopls.env["GOTOOLCHAIN"].as_str()), ("direct", "local"));
    }

    #[test]
    fn a_new_file_adds_a_server_that_wins_its_extensions() {
        let profiles =
            with("ty.toml", "version = 1\ncommands = ['ty']\nextensions.py = 'python'\ndiagnostics.method = 'pull'");
        assert_eq!([server_for(&profiles, "a.py"), server_for(&profiles, "a.pyi")], [Some("ty"), Some("pyright")]);
    }

    #[test]
    fn a_server_can_be_switched_off() {
        let profiles = with("pyright.toml", "enabled = false");
        assert!(server_for(&profiles, "a.py").is_none() && profiles.broken().is_empty());
    }

    #[test]
    fn a_broken_profile_is_an_error_for_its_languages_only() {
        for (text, cause) in [
            ("comands = []", "unknown field `comands`"),
            ("\n\nargs = [", "line 3"),
            ("version = 2", "version 2"),
            ("limits.idle_seconds = -1", "limits.idle_seconds"),
        ] {
            let profiles = with("pyright.toml", text);
            let error = profiles.broken_for(Path::new("a.py")).unwrap().to_string();
            assert!(error.contains(cause) && error.contains("pyright.toml"), "{error}");
            assert_eq!([server_for(&profiles, "a.py"), server_for(&profiles, "a.go")], [None, Some("gopls")]);
        }
    }

    #[test]
    fn a_root_is_marked_and_never_above_the_workspace() {
        let scratch = tempfile::tempdir().unwrap();
        let folder = scratch.path().join("workspace");
        std::fs::create_dir_all(folder.join("a/b")).unwrap();
        for marker in ["../go.work", "a/go.mod", "a/b/go.mod", "a/pyproject.toml", "a/b/pyproject.toml"] {
            std::fs::write(folder.join(marker), "").unwrap();
        }
        let profiles = with("notes.txt", "");
        let root = |file: &str| profiles.for_file(Path::new(file)).unwrap().root_of(&folder.join(file), &folder);
        assert_eq!(root("a/b/c/x.go"), folder.join("a/b"));
        assert_eq!(root("a/b/c/x.py"), folder.join("a/b"));
        std::fs::write(folder.join("a/pyproject.toml"), "[tool.pyright]").unwrap();
        assert_eq!(root("a/b/c/x.py"), folder.join("a"));
        std::fs::write(folder.join("a/b/.git"), "gitdir: /repository/.git/worktrees/b\n").unwrap();
        assert_eq!(root("a/b/c/x.py"), folder.join("a/b"));
        assert_eq!(root("x.go"), folder);
    }
}
