//! A server as data. `docs/configuration.md` describes every key.

mod load;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::{Deserialize, Deserializer};
use serde_json::Value;

pub use load::{BrokenProfile, Profiles};

use super::{Transport, Version};
use crate::files::{is_linked_worktree, read_source};
use crate::process::Command;

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Profile {
    /// The file's name, without `.toml`.
    #[serde(skip)]
    pub name: String,
    /// The user's profile changes what the built-in one has the server report.
    #[serde(skip)]
    pub is_retuned: bool,
    /// Each extension that the server judges, with its LSP language id.
    pub extensions: BTreeMap<String, String>,
    /// How to get the server.
    #[serde(default = "default_install")]
    pub install: String,
    placeholders: Option<Placeholders>,
    /// Why the server's verdicts are never complete.
    pub partial: Option<String>,
    pub(super) commands: Vec<String>,
    /// A program beside the server's, and its arguments, for a server that has no `--version`.
    #[serde(default)]
    pub(super) version_command: Vec<String>,
    /// An older server is named in every verdict, and makes none clean.
    pub(super) minimum_version: Option<Version>,
    /// The characters beside a line feed at which the server starts a new line.
    #[serde(default)]
    pub(super) line_ends: Vec<char>,
    /// A UTF-8 byte order mark takes a column in the files that the server reads itself.
    #[serde(default)]
    pub(super) counts_bom: bool,
    /// Arguments with which a command must succeed to count as installed.
    pub(super) probe: Option<Vec<String>>,
    /// Further paths that the server needs, each of which becomes a variable.
    #[serde(default)]
    pub(super) needs: BTreeMap<String, Need>,
    #[serde(default)]
    pub(super) args: Vec<String>,
    #[serde(default)]
    pub(super) env: BTreeMap<String, String>,
    pub(super) transport: Option<Transport>,
    /// Extensions and file names that the server can be shown but is not asked to judge, with their language ids.
    #[serde(default)]
    companions: BTreeMap<String, String>,
    /// The server is also shown new files of any other kind, which code may embed.
    #[serde(default)]
    pub(super) sees_new_files: bool,
    /// Further extensions and file names whose changes on disk the server is told.
    #[serde(default)]
    watch: Vec<String>,
    #[serde(default)]
    pub(super) restart_on: Vec<String>,
    /// The server cannot be relied on to read a changed file when told, so the file is also opened and closed.
    #[serde(default)]
    pub(super) touch_changed_files: bool,
    /// Words of a refusal that the server would go on giving until it is restarted.
    pub(super) lasting_refusal: Option<String>,
    /// An LSP command that makes the server look at the disk afresh, for when files come or go.
    pub(super) rescan: Option<Value>,
    /// The LSP commands that a code action may run: those that only propose edits. Others write to the disk themselves.
    #[serde(default)]
    edit_commands: Vec<String>,
    /// Files in a project's root that would make the server run the project's code.
    #[serde(default)]
    pub(super) distrusted: Vec<String>,
    /// Shown in place of a file that an edit deletes.
    #[serde(default)]
    pub(super) deleted_text: String,
    #[serde(default)]
    root: Root,
    #[serde(default)]
    pub(super) initialization_options: Value,
    #[serde(default)]
    pub(super) settings: Value,
    pub(super) ready: Option<Ready>,
    /// Words that the server logs once it has listed its project's files. Until then, it searches only some.
    pub(super) listed: Option<String>,
    pub diagnostics: Recipe,
    #[serde(default)]
    pub(super) limits: Limits,
}

/// Which new modules the server resolves only once a file, even an empty one, is on disk.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Placeholders {
    Always,
    InNewFolders,
}

fn default_install() -> String {
    "install it, or correct `commands` in its profile".to_owned()
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Root {
    /// Groups of files that mark a project's root. A later group counts only where no earlier one is found.
    markers: Vec<Vec<RootMarker>>,
    outermost: bool,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(untagged, expecting = "a file's name, or a table with `file` and `holds`")]
enum RootMarker {
    Named(String),
    Holding { file: String, holds: String },
}

impl RootMarker {
    fn is_in(&self, folder: &Path) -> bool {
        match self {
            Self::Named(name) => folder.join(name).exists(),
            Self::Holding { file, holds } => read_source(&folder.join(file)).is_ok_and(|it| it.text().contains(holds)),
        }
    }
}

#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Need {
    /// The first of these that exists, from the folder of the server's program.
    Beside(Vec<String>),
    /// What this command prints.
    PrintedBy(Vec<String>),
}

/// A notification that says whether the server has loaded the project. Until it has, its answers are empty.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Ready {
    pub notification: String,
    pub field: String,
    /// Words in its `message` which say that the project was loaded without its libraries.
    pub lacks_libraries: Option<String>,
}

/// How fresh diagnostics are obtained, and what they mean.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Recipe {
    pub method: Method,
    /// A pull works on a file that is not open.
    #[serde(default)]
    pub closed_files: bool,
    /// A pull may give errors that were found in an earlier state, unless the file was changed since.
    #[serde(default)]
    pub carries_over: bool,
    /// Extensions of files that no flag forces into another file's parse. Edited together, they are parsed in parallel.
    #[serde(default)]
    units: Vec<String>,
    pub marker: Option<Marker>,
    pub canary: Option<Canary>,
    /// Endings to take off messages, because they come and go while the error stays the same.
    #[serde(default)]
    pub trim: Vec<String>,
    #[serde(default)]
    pub unjudged: Vec<Excuse>,
    #[serde(default)]
    pub fatal: Vec<Rule>,
    /// Errors that go on falsifying the server's answers after their cause is gone.
    #[serde(default)]
    pub lasting: Vec<Rule>,
    /// Imports that the server could not follow, so that it knows nothing of what they bring.
    #[serde(default)]
    pub unresolved: Vec<Rule>,
    #[serde(default)]
    pub ignored: Vec<Rule>,
    /// Hints that mark code which the server does not check.
    #[serde(default)]
    pub skipped: Vec<Rule>,
    /// The server reports that code by clangd's `textDocument/inactiveRegions`.
    #[serde(default)]
    pub inactive_regions: bool,
    #[serde(default)]
    pub tolerated_after_add_import: Vec<Rule>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Method {
    Pull,
    Push,
    Tsserver,
}

/// Text put directly before a file's first token, if that starts with one of `before`.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Marker {
    pub text: String,
    pub before: Vec<String>,
    /// How each kind of comment opens and closes.
    pub comments: Vec<[String; 2]>,
}

/// A last line that the server objects to, with `message`, in every file that it really checks.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Canary {
    pub text: String,
    pub message: String,
    pub reason: String,
    /// Errors that can run to the end of the file, and so take the canary along.
    #[serde(default)]
    pub swallowed_by: Vec<Rule>,
}

/// A refusal or a diagnostic that means that the server does not check the file.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Excuse {
    pub message: String,
    pub reason: String,
}

/// Matches a diagnostic that has all of the parts given.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Rule {
    /// The whole code, or its beginning and `*`.
    code: Option<String>,
    source: Option<String>,
    /// A part of the message.
    message: Option<String>,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Limits {
    pub open_documents: usize,
    /// A server that owes an answer, and sends nothing at all for this long, is hung.
    #[serde(rename = "silence_seconds", deserialize_with = "seconds")]
    pub silence: Duration,
    /// So is one that owes one answer for this long.
    #[serde(rename = "answer_seconds", deserialize_with = "seconds")]
    pub answer: Duration,
    #[serde(rename = "idle_seconds", deserialize_with = "seconds")]
    pub idle: Duration,
}

impl Default for Limits {
    fn default() -> Self {
        let [silence, answer, idle] = [60, 180, 900].map(Duration::from_secs);
        Self { open_documents: 64, silence, answer, idle }
    }
}

fn seconds<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Duration, D::Error> {
    let duration = Duration::try_from_secs_f64(f64::deserialize(deserializer)?).ok();
    duration.filter(|duration| !duration.is_zero()).ok_or_else(|| serde::de::Error::custom("expected seconds above 0"))
}

impl Rule {
    pub fn matches(&self, code: Option<&str>, source: Option<&str>, message: &str) -> bool {
        let same_code = |pattern: &String| match pattern.strip_suffix('*') {
            Some(start) => code.is_some_and(|code| code.starts_with(start)),
            None => code == Some(pattern),
        };
        self.code.as_ref().is_none_or(same_code)
            && self.source.as_deref().is_none_or(|wanted| source == Some(wanted))
            && self.message.as_deref().is_none_or(|part| message.contains(part))
    }
}

/// What a profile may call a file by: its name, and its extension.
fn keys_of(path: &Path) -> impl Iterator<Item = &str> {
    [path.file_name(), path.extension()].into_iter().filter_map(|key| key?.to_str())
}

impl Profile {
    /// Whether the server has loaded its whole project before it answers.
    pub fn knows_closed_files(&self) -> bool {
        self.diagnostics.closed_files
    }

    pub fn needs_placeholder(&self, new_file: &Path) -> bool {
        self.placeholders.is_some_and(|rule| match rule {
            Placeholders::Always => true,
            Placeholders::InNewFolders => !new_file.parent().is_some_and(Path::is_dir),
        })
    }

    /// For a program of the server's toolchain, which must be kept as harmless as the server.
    pub fn with_environment(&self, command: Command) -> Command {
        self.env.iter().fold(command, |command, (name, value)| command.env(name, value))
    }

    /// Unless it has a transport of its own.
    pub fn behind_transport_of(&self, other: &Self) -> Self {
        Self { transport: self.transport.clone().or_else(|| other.transport.clone()), ..self.clone() }
    }

    pub fn only_proposes(&self, command: &str) -> bool {
        self.edit_commands.iter().any(|listed| listed == command)
    }

    pub fn judges(&self, path: &Path) -> bool {
        keys_of(path).any(|key| self.extensions.contains_key(key))
    }

    /// Whether a change to this file can change what the server says.
    pub fn watches(&self, path: &Path) -> bool {
        let listed = |key: &str| self.watch.iter().chain(&self.restart_on).any(|watched| watched == key);
        self.language_of(path).is_some() || keys_of(path).any(listed)
    }

    pub fn mentions(&self, variable: &str) -> bool {
        let options = [&self.settings, &self.initialization_options].map(Value::to_string);
        self.args.iter().chain(self.env.values()).chain(&options).any(|text| text.contains(variable))
    }

    pub(super) fn is_unit(&self, path: &Path) -> bool {
        keys_of(path).any(|key| self.diagnostics.units.iter().any(|unit| unit == key))
    }

    /// `None` for a file that the server cannot be shown.
    pub(super) fn language_of(&self, path: &Path) -> Option<&str> {
        keys_of(path).find_map(|key| self.extensions.get(key).or(self.companions.get(key))).map(String::as_str)
    }

    /// The root of the project that holds `file`: the workspace's `folder`, a worktree in it, or a marked folder.
    pub(super) fn root_of(&self, file: &Path, folder: &Path) -> PathBuf {
        let mut ancestors: Vec<&Path> = file.ancestors().skip(1).take_while(|path| path.starts_with(folder)).collect();
        if let Some(top) = ancestors.iter().position(|ancestor| is_linked_worktree(ancestor)) {
            ancestors.truncate(top + 1);
        }
        let top = ancestors.last().copied().unwrap_or(folder);
        if self.root.outermost {
            ancestors.reverse();
        }
        let marked = |group: &Vec<RootMarker>| {
            ancestors.iter().copied().find(|ancestor| group.iter().any(|marker| marker.is_in(ancestor)))
        };
        self.root.markers.iter().find_map(marked).unwrap_or(top).to_owned()
    }
}
