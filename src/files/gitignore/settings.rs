//! A repository's configuration, from all of its files and what those include.

use std::path::{Path, PathBuf};

use globset::GlobBuilder;

use super::Reading;
use super::config::{Setting, is_true, parse};
use super::repository::Repository;
use crate::files::canonical;

/// Files that include each other must come to an end.
const MAX_INCLUDES: usize = 100;

pub(super) struct Settings {
    pub excludes_file: Option<PathBuf>,
    pub ignore_case: bool,
}

impl Settings {
    pub fn of(repository: &Repository, reading: &mut Reading) -> Self {
        let (environment, own_file) = (reading.environment, repository.common_dir.join("config"));
        let own = parse(&reading.text(&own_file).unwrap_or_default());
        let has_worktree_file = last(&own, "extensions.worktreeconfig").is_some_and(is_true);
        let worktree_file = has_worktree_file.then(|| repository.git_dir.join("config.worktree"));
        let mut gathering = Gathering { repository, own: &own, all: Vec::new(), includes: 0 };
        for file in environment.config_files.iter().chain([&own_file]).chain(&worktree_file) {
            gathering.add(file, reading);
        }
        let all = [gathering.all.as_slice(), &environment.overrides].concat();
        let excludes_file = match last(&all, "core.excludesfile") {
            Some(written) => environment.resolve(written, &repository.top),
            None => environment.excludes_file.clone(),
        };
        Self { excludes_file, ignore_case: last(&all, "core.ignorecase").is_some_and(is_true) }
    }
}

fn last<'a>(settings: &'a [Setting], name: &str) -> Option<&'a str> {
    settings.iter().rfind(|setting| setting.name == name).map(|setting| setting.value.as_str())
}

struct Gathering<'a> {
    repository: &'a Repository,
    /// Those of the repository's own file, which name its remotes.
    own: &'a [Setting],
    all: Vec<Setting>,
    includes: usize,
}

impl Gathering<'_> {
    fn add(&mut self, file: &Path, reading: &mut Reading) {
        let (Some(text), Some(folder)) = (reading.text(file), file.parent()) else { return };
        for setting in parse(&text) {
            let condition = setting.name.strip_prefix("includeif.").and_then(|rest| rest.strip_suffix(".path"));
            let includes = setting.name == "include.path" || condition.is_some_and(|it| self.holds(it, file, reading));
            if !includes {
                self.all.push(setting);
            } else if self.includes < MAX_INCLUDES {
                self.includes += 1;
                reading.environment.resolve(&setting.value, folder).inspect(|included| self.add(included, reading));
            }
        }
    }

    fn holds(&self, condition: &str, file: &Path, reading: &Reading) -> bool {
        match condition.split_once(':') {
            Some((kind @ ("gitdir" | "gitdir/i"), written)) => folder_pattern(written, file, reading)
                .is_some_and(|pattern| matches(&pattern, &self.repository.git_dir, kind == "gitdir/i")),
            Some(("onbranch", written)) => {
                self.repository.branch.as_ref().is_some_and(|branch| matches(&with_contents(written), branch, false))
            }
            Some(("hasconfig", rest)) => rest.strip_prefix("remote.*.url:").is_some_and(|pattern| {
                let is_url = |setting: &&Setting| setting.name.starts_with("remote.") && setting.name.ends_with(".url");
                self.own.iter().filter(is_url).any(|url| matches(pattern, &url.value, false))
            }),
            _ => false,
        }
    }
}

/// The glob that a `gitdir:` condition in `file` stands for.
fn folder_pattern(written: &str, file: &Path, reading: &Reading) -> Option<String> {
    let literal = |folder: &Path| globset::escape(&folder.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/"));
    let pattern = match written.split_once('/') {
        Some(("~", rest)) => format!("{}/{rest}", literal(&canonical(reading.environment.home.as_ref()?).ok()?)),
        Some((".", rest)) => format!("{}/{rest}", literal(canonical(file).ok()?.parent()?)),
        _ if Path::new(written).has_root() => written.to_owned(),
        _ => format!("**/{written}"),
    };
    Some(with_contents(&pattern))
}

fn with_contents(pattern: &str) -> String {
    if pattern.ends_with('/') { format!("{pattern}**") } else { pattern.to_owned() }
}

fn matches(pattern: &str, subject: impl AsRef<Path>, ignore_case: bool) -> bool {
    let glob = GlobBuilder::new(pattern).literal_separator(true).case_insensitive(ignore_case).build();
    glob.is_ok_and(|glob| glob.compile_matcher().is_match(subject))
}
