//! Installed packages, which a mirror links to and never copies.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use crate::files::{Stamp, canonical};

const ENVIRONMENTS: [&str; 3] = [".venv", "venv", "env"];

/// A path, and the real one that it stands for.
type Link = (Arc<Path>, PathBuf);

/// The listings of package folders, each with the stamp that it holds for.
#[derive(Default)]
pub struct Packages(HashMap<PathBuf, (Stamp, Listing)>);

type Listing = Vec<(Arc<Path>, Kind)>;

#[derive(Clone)]
enum Kind {
    Linked(PathBuf),
    /// Its entries are linked one by one.
    Scope,
    /// A script that finds its program from its own place.
    Shim,
}

impl Packages {
    /// The links to make in these folders, and the files to copy.
    ///
    /// `node_modules` is no link itself: tools keep their caches in it, and some of its packages are the workspace's.
    pub fn of(&mut self, projects: &[Arc<Path>]) -> (Vec<Link>, Vec<Arc<Path>>) {
        let environments = projects.iter().flat_map(|folder| ENVIRONMENTS.map(|name| folder.join(name)));
        let environments = environments.filter(|folder| folder.join("pyvenv.cfg").is_file());
        let mut links = Vec::from_iter(environments.map(|folder| (folder.as_path().into(), folder)));
        let (mut shims, mut pending) = (Vec::new(), Vec::from_iter(projects.iter().map(|it| it.join("node_modules"))));
        while let Some(folder) = pending.pop() {
            for (path, kind) in self.listing(folder) {
                match kind {
                    Kind::Linked(real) => links.push((path, real)),
                    Kind::Scope => pending.push(path.to_path_buf()),
                    Kind::Shim => shims.push(path),
                }
            }
        }
        (links, shims)
    }

    fn listing(&mut self, folder: PathBuf) -> Listing {
        let (now, Some(stamp)) = (SystemTime::now(), Stamp::at(&folder)) else { return Vec::new() };
        if let Some((_, known)) = self.0.get(&folder).filter(|(then, _)| *then == stamp) {
            return known.clone();
        }
        let entries = folder.read_dir().into_iter().flatten().flatten();
        let listing = Vec::from_iter(entries.filter_map(|entry| {
            let (name, path) = (entry.file_name().into_string().ok()?, entry.path());
            let kind = match entry.file_type().ok()? {
                kind if kind.is_file() => Kind::Shim,
                _ if name == ".bin" || name.starts_with('@') => Kind::Scope,
                // `.cache`, `.tmp` and `.vite` are written to. The others hold packages.
                _ if name.starts_with('.') && ![".pnpm", ".store", ".bun", ".prisma"].contains(&&*name) => return None,
                _ => Kind::Linked(canonical(&path).unwrap_or_else(|_| path.clone())),
            };
            Some((path.into(), kind))
        }));
        self.0.extend(stamp.settled(now).then(|| (folder, (stamp, listing.clone()))));
        listing
    }
}
