//! What has been read from the disk, kept for as long as its stamp says that it is current.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant, SystemTime};

use parking_lot::{Mutex, RwLock};
use rayon::prelude::*;

use crate::files::{Stamp, read_bytes};
use crate::syntax::{DirectiveKind, scan_cxx};
use crate::text::{Position, Source};

/// The standard library is a thousand files that change with an upgrade, and are slow to reach across WSL.
const TOOLCHAIN_RECHECK: Duration = Duration::from_secs(30);

/// All that matters of a file's text.
#[derive(Debug)]
pub struct Text {
    pub digest: blake3::Hash,
    pub directives: Vec<Line>,
}

#[derive(Debug)]
pub struct Line {
    pub kind: DirectiveKind,
    pub position: Position,
    pub conditional: bool,
}

impl Text {
    pub fn of(source: &Source) -> Self {
        let line = |directive: crate::syntax::Directive| Line {
            position: source.position(directive.range.start),
            kind: directive.kind,
            conditional: directive.conditional,
        };
        Self { digest: source.digest(), directives: scan_cxx(source.text()).into_iter().map(line).collect() }
    }

    fn read(path: &Path) -> Option<Self> {
        let bytes = read_bytes(path).ok()?;
        let source = if is_toolchain(path) { None } else { Source::decode(&bytes).ok() };
        Some(source.map_or_else(|| Self { digest: blake3::hash(&bytes), directives: Vec::new() }, |it| Self::of(&it)))
    }
}

#[derive(Clone, Debug)]
struct Seen {
    stamp: Stamp,
    settled: bool,
    text: Arc<Text>,
}

impl Seen {
    fn read(path: &Path) -> Option<Self> {
        let stamp = Stamp::at(path)?;
        Some(Self { stamp, settled: stamp.settled(SystemTime::now()), text: Arc::new(Text::read(path)?) })
    }
}

#[derive(Debug)]
pub struct Disk {
    files: RwLock<HashMap<PathBuf, Option<Seen>>>,
    toolchain_checked: Mutex<Instant>,
}

impl Disk {
    pub fn new() -> Self {
        Self { files: RwLock::default(), toolchain_checked: Mutex::new(Instant::now()) }
    }

    /// The file as of the last [`Self::revalidate`], or as of now if it was never read.
    pub fn text(&self, path: &Path) -> Option<Arc<Text>> {
        self.seen(path).map(|seen| seen.text)
    }

    fn seen(&self, path: &Path) -> Option<Seen> {
        if let Some(known) = self.files.read().get(path) {
            return known.clone();
        }
        let seen = Seen::read(path);
        self.files.write().entry(path.to_owned()).or_insert(seen).clone()
    }

    /// Whether [`Self::text`] is what a program read that started at `started` and has now ended.
    pub fn held_still(&self, path: &Path, started: SystemTime) -> bool {
        let Some(seen) = self.seen(path) else { return true };
        let changed = SystemTime::UNIX_EPOCH + Duration::from_nanos(seen.stamp.changed.unsigned_abs());
        Stamp::at(path) == Some(seen.stamp) && !(started..=SystemTime::now()).contains(&changed)
    }

    /// Rereads the files whose stamps have changed, and tells whether any was touched.
    ///
    /// Files that were absent are left alone: an include path makes far too many of them.
    pub fn revalidate(&self, thorough: bool) -> bool {
        let mut checked = self.toolchain_checked.lock();
        let thorough = thorough || checked.elapsed() > TOOLCHAIN_RECHECK;
        if thorough {
            *checked = Instant::now();
        }
        let doubtful = |(path, seen): (&PathBuf, &Option<Seen>)| {
            let seen = seen.as_ref().filter(|_| thorough || !is_toolchain(path))?;
            (!seen.settled || Stamp::at(path) != Some(seen.stamp)).then(|| (path.clone(), seen.clone()))
        };
        let doubtful: Vec<_> = self.files.read().iter().filter_map(doubtful).collect();
        let mut touched = false;
        for (path, old) in doubtful {
            let new = Seen::read(&path);
            touched |= new.as_ref().is_none_or(|new| new.stamp != old.stamp || new.text.digest != old.text.digest);
            self.files.write().insert(path, new);
        }
        touched
    }

    pub fn was_absent(&self, path: &Path) -> bool {
        self.files.read().get(path).is_some_and(Option::is_none)
    }

    pub fn forget_absent(&self) {
        self.files.write().retain(|_, seen| seen.is_some());
    }

    /// Reads the files that are not known yet, on every core.
    pub fn read_ahead<'a>(&self, paths: impl Iterator<Item = &'a Path>) {
        let unread: Vec<&Path> = paths.filter(|path| !self.files.read().contains_key(*path)).collect();
        unread.into_par_iter().for_each(|path| drop(self.seen(path)));
    }
}

fn is_toolchain(path: &Path) -> bool {
    let path = path.to_string_lossy().replace('\\', "/");
    ["/usr/include/", "/include/c++/", "/lib/clang/"].iter().any(|folder| path.contains(folder))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::toolchains::cpp::site::Site;

    #[test]
    fn a_write_of_the_same_size_in_the_same_tick_is_seen() {
        let (_scratch, site) = Site::with_files(&[("a.hpp", "int a;")]);
        let (disk, path) = (Disk::new(), site.boundary.root().join("a.hpp"));
        let before = disk.text(&path).unwrap().digest;
        assert!(!disk.revalidate(false));
        std::fs::write(&path, "int b;").unwrap();
        assert!(disk.revalidate(false));
        assert_ne!(disk.text(&path).unwrap().digest, before);
    }
}
