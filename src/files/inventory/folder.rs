//! One folder: listing it, and checking what was listed.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use super::witness::{Comparison, Witness};
use super::{Change, Generation, Scope, ignores};
use crate::files::gitignore::{Consulted, DOT_GIT, GITIGNORE, Reading, Rules, rules_above};
use crate::files::{Overlays, Stamp, canonical, is_linked_worktree};

/// The moment at which a scan began, and the generation of whatever it finds.
#[derive(Clone, Copy)]
pub(super) struct Round {
    pub now: SystemTime,
    pub generation: Generation,
}

pub(super) struct File {
    pub path: Arc<Path>,
    pub witness: Witness,
    pub ignored: bool,
    pub created: Generation,
    pub modified: Generation,
    /// The scan that found it changed before that.
    pub earlier: Generation,
    /// Of its text between the two, where somebody has told.
    pub earlier_digest: Option<Box<blake3::Hash>>,
}

/// What a folder's parent says of it.
#[derive(Clone)]
pub(super) enum Inheritance {
    Root,
    Included(Rules),
    Ignored,
}

pub(super) struct Folder {
    pub path: Arc<Path>,
    pub standing: Inheritance,
    /// `None` where the listing cannot be trusted to match any stamp, and must be made again.
    stamp: Option<Stamp>,
    /// For its entries. `None` where all of them are ignored.
    pub rules: Option<Rules>,
    /// Where its own part of those rules came from.
    pub consulted: Consulted,
    /// Whether it held a `.git` and a `.gitignore` when those were read.
    rule_files: Option<[bool; 2]>,
    /// Whether the next listing must judge every subfolder again.
    rules_changed: bool,
    /// Sorted by path.
    pub files: Vec<File>,
    pub children: Vec<Arc<Path>>,
    pub skipped: Vec<(PathBuf, String)>,
    /// Each with the real path that it leads to.
    pub links: Vec<(PathBuf, PathBuf)>,
    pub is_worktree: bool,
}

/// What listing a folder again has shown.
#[derive(Default)]
pub(super) struct Relisting {
    /// The subfolders to list next: new ones, and those whose standing may have changed.
    pub children: Vec<(Arc<Path>, Inheritance)>,
    pub lost_children: Vec<Arc<Path>>,
    pub lost_files: Vec<File>,
    pub relinked: Vec<(PathBuf, Change)>,
    pub differs: bool,
}

impl Folder {
    pub fn new(path: Arc<Path>, standing: Inheritance) -> Self {
        Self {
            path,
            standing,
            stamp: None,
            rules: None,
            consulted: Consulted::default(),
            rule_files: None,
            rules_changed: false,
            files: vec![],
            children: vec![],
            skipped: vec![],
            links: vec![],
            is_worktree: false,
        }
    }

    pub fn is_ignored(&self) -> bool {
        matches!(self.standing, Inheritance::Ignored)
    }

    pub fn is_checkout(&self) -> bool {
        self.rule_files.is_some_and(|[has_dot_git, _]| has_dot_git)
    }

    pub fn needs_listing(&self) -> bool {
        self.stamp.is_none()
    }

    /// Compares what is known with the disk, and says whether a file was modified.
    pub fn check(&mut self, round: Round) -> bool {
        let mut modified = false;
        let mut outdated = Stamp::at(&self.path) != self.stamp || self.consulted.may_have_changed();
        for file in &mut self.files {
            match file.witness.renew(&file.path, round.now) {
                Comparison::Same => {}
                Comparison::Different => {
                    (file.earlier, file.earlier_digest) = (file.modified, None);
                    (file.modified, modified) = (round.generation, true);
                }
                Comparison::Gone => outdated = true,
            }
        }
        if outdated {
            self.stamp = None;
        }
        modified
    }

    /// Takes a new standing, which the next listing hands down.
    pub fn restand(&mut self, standing: Inheritance) {
        self.standing = standing;
        self.rules_changed = true;
    }

    /// Whether the folder counts as empty, whatever it holds.
    pub fn is_closed(&self) -> bool {
        !matches!(self.standing, Inheritance::Root) && ignores::holds_no_sources(&self.path)
    }

    pub fn list(&mut self, scope: &Scope, round: Round) -> Relisting {
        self.stamp = Stamp::at(&self.path).filter(|stamp| stamp.settled(round.now));
        let mut found = if self.is_closed() { Entries::unread() } else { Entries::read(&self.path, scope) };
        let rules = self.read_rules(&found, scope);
        self.rules_changed |= rules != self.rules;
        let ignored = |path: &Path, is_folder| rules.as_ref().is_none_or(|rules| rules.ignore(path, is_folder));
        found.skipped.retain(|(path, _)| !ignored(path, false));

        let mut listing = Relisting { differs: found.skipped != self.skipped, ..Relisting::default() };
        self.skipped = found.skipped;
        self.is_worktree = found.has_dot_git && is_linked_worktree(&self.path);
        self.take_links(found.links, &mut listing);
        self.take_files(found.files, |path| ignored(path, false), round, &mut listing);

        let known = std::mem::replace(&mut self.children, found.folders);
        listing.lost_children = known.iter().filter(|old| self.children.binary_search(old).is_err()).cloned().collect();
        let all = std::mem::take(&mut self.rules_changed);
        for child in self.children.iter().filter(|child| all || known.binary_search(child).is_err()) {
            let standing = match &rules {
                Some(rules) if !rules.ignore(child, true) => Inheritance::Included(rules.clone()),
                _ => Inheritance::Ignored,
            };
            listing.children.push((child.clone(), standing));
        }
        listing.differs |= known != self.children || all;
        self.rules = rules;
        listing
    }

    fn read_rules(&mut self, found: &Entries, scope: &Scope) -> Option<Rules> {
        // Every write makes its folder's listing outdated, and hardly ever the rules.
        let rule_files = Some([found.has_dot_git, found.has_gitignore]);
        let has_same_files = std::mem::replace(&mut self.rule_files, rule_files) == rule_files;
        if has_same_files && !self.rules_changed && !self.consulted.may_have_changed() {
            return self.rules.clone();
        }
        let disk = Overlays::new();
        let mut reading = Reading::new(&scope.git, &disk);
        let mut rules = match &self.standing {
            Inheritance::Root => Some(rules_above(&self.path, &mut reading)),
            Inheritance::Included(rules) => Some(rules.clone()),
            Inheritance::Ignored => None,
        };
        if found.has_dot_git {
            rules = rules.map(|rules| rules.with_repository_at(&self.path, &mut reading));
        }
        // The root's is looked for even while there is none, so that no search waits for the watcher to tell of it.
        if found.has_gitignore || matches!(self.standing, Inheritance::Root) {
            rules = rules.map(|rules| rules.with_gitignore_of(&self.path, &mut reading));
        }
        self.consulted = reading.consulted;
        rules
    }

    fn take_links(&mut self, links: Vec<(PathBuf, PathBuf)>, listing: &mut Relisting) {
        let lost = self.links.iter().filter(|link| !links.contains(link)).map(|it| (it.0.clone(), Change::Deleted));
        let made = links.iter().filter(|link| !self.links.contains(link)).map(|it| (it.0.clone(), Change::Created));
        listing.relinked = lost.chain(made).collect();
        listing.differs |= !listing.relinked.is_empty();
        self.links = links;
    }

    fn take_files(
        &mut self,
        paths: Vec<PathBuf>,
        ignored: impl Fn(&Path) -> bool,
        round: Round,
        listing: &mut Relisting,
    ) {
        let mut known = std::mem::take(&mut self.files).into_iter().peekable();
        for path in paths {
            listing.lost_files.extend(std::iter::from_fn(|| known.next_if(|file| *file.path < *path)));
            let ignored = ignored(&path);
            if let Some(file) = known.next_if(|file| *file.path == *path) {
                listing.differs |= file.ignored != ignored;
                self.files.push(File { ignored, ..file });
            } else if let Some(witness) = Witness::take(&path, round.now) {
                listing.differs = true;
                let [created, modified, earlier] = [round.generation; 3];
                self.files.push(File {
                    path: path.into(),
                    witness,
                    ignored,
                    created,
                    modified,
                    earlier,
                    earlier_digest: None,
                });
            }
        }
        listing.lost_files.extend(known);
        listing.differs |= !listing.lost_files.is_empty();
    }
}

/// The entries of a folder that matter, each kind sorted.
#[derive(Default)]
struct Entries {
    files: Vec<PathBuf>,
    folders: Vec<Arc<Path>>,
    skipped: Vec<(PathBuf, String)>,
    links: Vec<(PathBuf, PathBuf)>,
    has_gitignore: bool,
    has_dot_git: bool,
}

impl Entries {
    /// Tools put a `.gitignore` into the folders that they own, and it still bears on what a server finds there.
    fn unread() -> Self {
        Self { has_gitignore: true, ..Self::default() }
    }

    fn read(folder: &Path, scope: &Scope) -> Self {
        let mut found = Self::default();
        let mut entries: Vec<_> = match folder.read_dir() {
            Ok(entries) => entries.flatten().collect(),
            Err(error) if error.kind() == io::ErrorKind::NotFound => return found,
            Err(error) => return Self { skipped: vec![(folder.to_owned(), error.to_string())], ..found },
        };
        entries.sort_by_cached_key(|entry| entry.file_name());
        for entry in entries {
            let (name, path) = (entry.file_name(), entry.path());
            match entry.file_type() {
                _ if ignores::is_never_entered(&name) => found.has_dot_git |= name == DOT_GIT,
                Ok(kind) if kind.is_file() => {
                    found.has_gitignore |= name == GITIGNORE;
                    found.files.extend((scope.tracked)(&path).then_some(path));
                }
                // One of the workspace's own folders is listed as a root, under its own rules.
                Ok(kind) if kind.is_dir() && scope.boundary.folders().all(|root| root != path) => {
                    found.folders.push(path.into());
                }
                Ok(kind) if kind.is_symlink() => {
                    found.skipped.extend(fault_of_link(&path, scope).map(|fault| (path.clone(), fault.to_owned())));
                    let is_of_use =
                        |real: &PathBuf| !path.starts_with(real) && (real.is_dir() || (scope.tracked)(&path));
                    found.links.extend(canonical(&path).ok().filter(is_of_use).map(|real| (path, real)));
                }
                _ => {}
            }
        }
        found
    }
}

/// No link is followed: what a sound one leads to is listed under its real path.
fn fault_of_link(link: &Path, scope: &Scope) -> Option<&'static str> {
    match canonical(link) {
        Ok(real) if real.is_file() && !(scope.tracked)(link) => None,
        Ok(real) if scope.boundary.folder_of(&real).is_none() => Some("it is a link that leaves the workspace"),
        Ok(real) => link.starts_with(real).then_some("it is a link that loops"),
        Err(error) if error.kind() == io::ErrorKind::NotFound => Some("it is a link to nothing"),
        Err(_) => Some("it is a link that loops"),
    }
}
