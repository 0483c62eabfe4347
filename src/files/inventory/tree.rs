//! Every known folder, and the scan that brings them up to date.

use std::collections::{BTreeMap, HashMap, VecDeque};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use rayon::prelude::*;

use super::folder::{File, Folder, Inheritance, Round};
use super::{Change, Generation, Scope};

/// A file that exists carries its own history, so only deletions need a bound.
const DELETIONS_KEPT: usize = 50_000;

/// Flat, and listed level by level, so that no depth of folders can overflow the stack.
#[derive(Default)]
pub(super) struct Tree {
    folders: HashMap<Arc<Path>, Folder>,
    generation: Generation,
    /// The files that have left the inventory and the links that have changed, oldest first.
    departures: VecDeque<(Generation, Arc<Path>, Change)>,
    /// The latest generation of which a departure has been forgotten.
    forgotten: Generation,
}

impl Tree {
    pub fn generation(&self) -> Generation {
        self.generation
    }

    pub fn folders(&self) -> impl Iterator<Item = &Folder> {
        self.folders.values()
    }

    pub fn folder(&self, path: &Path) -> Option<&Folder> {
        self.folders.get(path)
    }

    /// A file that has been written once since that generation.
    pub fn rewritten_since(&mut self, path: &Path, then: Generation) -> Option<&mut File> {
        let files = &mut self.folders.get_mut(path.parent()?)?.files;
        let place = files.binary_search_by(|file| (*file.path).cmp(path)).ok()?;
        Some(&mut files[place]).filter(|file| (file.earlier..file.modified).contains(&then))
    }

    /// The innermost known folder that holds a path.
    pub fn folder_around(&self, path: &Path) -> Option<&Folder> {
        path.ancestors().skip(1).find_map(|folder| self.folders.get(folder))
    }

    pub fn scan(&mut self, scope: &Scope) {
        let round = Round { now: SystemTime::now(), generation: Generation(self.generation.0 + 1) };
        let mut differs = self.folders.is_empty();
        if self.folders.is_empty() {
            let roots = scope.boundary.folders().map(Arc::<Path>::from);
            self.folders.extend(roots.map(|root| (root.clone(), Folder::new(root, Inheritance::Root))));
        }
        differs |= self.folders.par_iter_mut().map(|(_, folder)| folder.check(round)).reduce(|| false, |a, b| a | b);

        // Parents go first, since they decide whether a folder is still there, and whether it is ignored.
        let mut levels: BTreeMap<usize, Vec<Arc<Path>>> = BTreeMap::new();
        for folder in self.folders.values().filter(|folder| folder.needs_listing()) {
            levels.entry(depth(&folder.path)).or_default().push(folder.path.clone());
        }
        while let Some((depth, paths)) = levels.pop_first() {
            let mut level: Vec<Folder> = paths.iter().filter_map(|path| self.folders.remove(path)).collect();
            let listings: Vec<_> = level.par_iter_mut().map(|folder| folder.list(scope, round)).collect();
            self.folders.extend(level.into_iter().map(|folder| (folder.path.clone(), folder)));
            for listing in listings {
                differs |= listing.differs;
                self.depart(listing.lost_files, round);
                let relinked =
                    listing.relinked.into_iter().map(|(link, change)| (round.generation, link.into(), change));
                self.departures.extend(relinked);
                self.drop_folders(listing.lost_children, round);
                for (path, standing) in listing.children {
                    levels.entry(depth + 1).or_default().push(path.clone());
                    let new = || Folder::new(path.clone(), standing.clone());
                    self.folders.entry(path.clone()).or_insert_with(new).restand(standing);
                }
            }
        }
        if differs {
            self.generation = round.generation;
        }
    }

    fn drop_folders(&mut self, mut paths: Vec<Arc<Path>>, round: Round) {
        while let Some(path) = paths.pop() {
            if let Some(folder) = self.folders.remove(&path) {
                self.depart(folder.files, round);
                paths.extend(folder.children);
            }
        }
    }

    fn depart(&mut self, files: Vec<File>, round: Round) {
        for File { path, .. } in files {
            // A file of a folder that is no longer entered, or one that became a link, is still there to be read.
            let change = if path.is_file() { Change::Modified } else { Change::Deleted };
            self.departures.push_back((round.generation, path, change));
        }
        let excess = self.departures.len().saturating_sub(DELETIONS_KEPT);
        if let Some((generation, ..)) = self.departures.drain(..excess).next_back() {
            self.forgotten = generation;
        }
    }

    pub fn remembers(&self, since: Generation) -> bool {
        since >= self.forgotten
    }

    pub fn changes_since(&self, since: Generation) -> Vec<(PathBuf, Change)> {
        if since >= self.generation {
            return Vec::new();
        }
        let first = self.departures.partition_point(|(generation, ..)| *generation <= since);
        let departed = self.departures.range(first..).map(|(_, path, change)| (path, *change));
        let present = self.folders().flat_map(|folder| &folder.files).filter(|file| file.modified > since);
        let present =
            present.map(|file| (&file.path, if file.created > since { Change::Created } else { Change::Modified }));
        let mut latest = BTreeMap::new();
        latest.extend(departed.chain(present));
        latest.into_iter().map(|(path, change)| (path.to_path_buf(), change)).collect()
    }
}

fn depth(path: &Path) -> usize {
    path.components().count()
}
