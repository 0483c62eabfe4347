//! The patterns that bear on one folder, in git's order of precedence.

use std::path::Path;
use std::sync::Arc;

use ignore::Match;
use ignore::gitignore::{Gitignore, GitignoreBuilder};

use super::repository::Repository;
use super::settings::Settings;
use super::{GITIGNORE, Reading};

/// Git has these within brackets, and the `ignore` crate has not.
const NAMED_CLASSES: [(&str, &str); 8] = [
    ("[:alnum:]", "a-zA-Z0-9"),
    ("[:alpha:]", "a-zA-Z"),
    ("[:blank:]", " \t"),
    ("[:digit:]", "0-9"),
    ("[:lower:]", "a-z"),
    ("[:space:]", " \t\r\n"),
    ("[:upper:]", "A-Z"),
    ("[:xdigit:]", "a-fA-F0-9"),
];

#[derive(Clone, Default, PartialEq)]
pub struct Rules {
    /// A later one overrides an earlier one.
    lists: Vec<Arc<List>>,
    ignore_case: bool,
    in_repository: bool,
}

impl Rules {
    /// The rules inside a folder that these rules let in.
    pub(super) fn entering(self, folder: &Path, reading: &mut Reading) -> Self {
        self.with_repository_at(folder, reading).with_gitignore_of(folder, reading)
    }

    /// A repository within another answers to its own rules alone.
    pub fn with_repository_at(self, top: &Path, reading: &mut Reading) -> Self {
        let Some(repository) = Repository::at(top, reading) else { return self };
        let Settings { excludes_file, ignore_case } = Settings::of(&repository, reading);
        let files = excludes_file.into_iter().chain([repository.common_dir.join("info/exclude")]);
        let own = files.filter_map(|file| Some(List::parse(top, &reading.text(&file)?, ignore_case)));
        let inherited = if self.in_repository { Vec::new() } else { self.lists };
        Self { lists: inherited.into_iter().chain(own).collect(), ignore_case, in_repository: true }
    }

    pub fn with_gitignore_of(mut self, folder: &Path, reading: &mut Reading) -> Self {
        let text = reading.text_unless_linked(&folder.join(GITIGNORE));
        self.lists.extend(text.map(|text| List::parse(folder, &text, self.ignore_case)));
        self
    }

    /// Judges the path itself, not the folders on the way to it.
    pub fn ignore(&self, path: &Path, is_folder: bool) -> bool {
        self.ignoring_pattern(path, is_folder).is_some()
    }

    /// Drops the patterns that ignore this folder.
    pub(super) fn spare(&mut self, folder: &Path) {
        while let Some((list, pattern)) = self.ignoring_pattern(folder, true) {
            self.lists[list] = self.lists[list].without(pattern, self.ignore_case);
        }
    }

    /// Drops those, such as `folder/*`, that ignore whatever it holds.
    pub(super) fn spare_contents(&mut self, folder: &Path) {
        let is_sweeping = |(_, pattern): &(usize, &str)| pattern.ends_with("/*") || pattern.ends_with("/**");
        while let Some((list, pattern)) = self.ignoring_pattern(&folder.join("any name"), false).filter(is_sweeping) {
            self.lists[list] = self.lists[list].without(pattern, self.ignore_case);
        }
    }

    /// With the place of its list.
    fn ignoring_pattern(&self, path: &Path, is_folder: bool) -> Option<(usize, &str)> {
        let mut matches = self.lists.iter().map(|list| list.matcher.matched(path, is_folder)).enumerate();
        match matches.rfind(|(_, found)| !found.is_none())? {
            (list, Match::Ignore(glob)) => Some((list, glob.original())),
            _ => None,
        }
    }
}

/// The patterns of one file.
struct List {
    patterns: Vec<String>,
    matcher: Gitignore,
}

impl List {
    fn parse(folder: &Path, text: &str, ignore_case: bool) -> Arc<Self> {
        Self::new(folder, text.lines().map(in_dialect_of_matcher).collect(), ignore_case)
    }

    fn new(folder: &Path, patterns: Vec<String>, ignore_case: bool) -> Arc<Self> {
        let mut builder = GitignoreBuilder::new(folder);
        builder.case_insensitive(ignore_case).ok();
        for pattern in &patterns {
            // Like git, go on after a pattern that makes no sense.
            builder.add_line(None, pattern).ok();
        }
        Arc::new(Self { patterns, matcher: builder.build().unwrap_or_else(|_| Gitignore::empty()) })
    }

    fn without(&self, pattern: &str, ignore_case: bool) -> Arc<Self> {
        let others = self.patterns.iter().filter(|other| other.trim_end() != pattern.trim_end());
        Self::new(self.matcher.path(), others.cloned().collect(), ignore_case)
    }
}

impl PartialEq for List {
    fn eq(&self, other: &Self) -> bool {
        (self.matcher.path(), &self.patterns) == (other.matcher.path(), &other.patterns)
    }
}

/// To git a brace is a letter like any other; the `ignore` crate reads `{a,b}` as a choice.
fn in_dialect_of_matcher(line: &str) -> String {
    let (mut pattern, mut is_escaped) = (String::new(), false);
    for letter in line.chars() {
        pattern.extend((matches!(letter, '{' | '}') && !is_escaped).then_some('\\'));
        pattern.push(letter);
        is_escaped = letter == '\\' && !is_escaped;
    }
    NAMED_CLASSES.iter().fold(pattern, |pattern, (name, members)| pattern.replace(name, members))
}
