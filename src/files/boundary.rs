//! The folders that dryfit may read and edit, and paths proven to lie inside them.

use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::io;
use std::ops::Deref;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use super::Home;
use super::checkout::is_gits_own;
use super::journal::MARKER;
use super::spelling::{canonical, identity, misreading, on_share_of};

/// Linux's own bound on links followed in one path.
const MAX_LINKS: usize = 40;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Boundary {
    root: PathBuf,
    allowed: Vec<PathBuf>,
    /// dryfit's own folders, which are no part of any workspace.
    own: Vec<PathBuf>,
    /// The folders of the workspaces that were open before this one.
    earlier: Vec<PathBuf>,
}

/// An absolute path inside the workspace, with every link resolved. The file need not exist.
/// It is displayed as replies show it.
#[derive(Clone, Debug)]
pub struct WorkspacePath {
    identity: Arc<Path>,
    absolute: Arc<Path>,
    shown: Arc<str>,
}

#[derive(Debug, thiserror::Error)]
pub enum PathError {
    #[error(
        "{} lies outside the workspace {}; name a file inside it, or start dryfit with --allow for that folder",
        .path.display(), .root.display()
    )]
    Outside { path: PathBuf, root: PathBuf },
    #[error("{} is not a folder; name the folder of a project", .0.display())]
    NotAFolder(PathBuf),
    #[error("{} lies in dryfit's own folder, which no tool reads or writes; the user edits its profiles", .0.display())]
    Own(PathBuf),
    #[error("{0} is part of git's own files, which dryfit never writes; use git for that")]
    Gits(String),
    #[error("{0} is a name that dryfit needs for itself while it writes; choose another")]
    Reserved(String),
    #[error("{given} is not taken for a path, since {reason}; send one that is absolute or relative to the root")]
    Misspelt { given: String, reason: &'static str },
    #[error("{0} names a folder; name a file in it")]
    NotAFile(String),
    #[error("the workspace's folder {} was moved or deleted; put it back, or start dryfit where it is now", .0.display())]
    Gone(PathBuf),
    #[error("{}: {cause}", .path.display())]
    Unreachable { path: PathBuf, cause: io::Error },
}

impl Boundary {
    pub fn new(root: &Path, allowed: &[PathBuf]) -> Result<Self, PathError> {
        let folder = |path: &Path| {
            let real = canonical(path).ok().filter(|real| real.is_dir());
            real.ok_or_else(|| PathError::NotAFolder(path.to_owned()))
        };
        let (root, allowed) = (folder(root)?, allowed.iter().map(|path| folder(path)).collect::<Result<_, _>>()?);
        Ok(Self { root, allowed, own: Vec::new(), earlier: Vec::new() })
    }

    /// The same without dryfit's own folders, wherever those lie.
    pub fn without(self, home: &Home) -> Result<Self, PathError> {
        let real = |folder: &Path| real_path(folder, MAX_LINKS).unwrap_or_else(|_| folder.to_owned());
        let homes =
            [home, &Home::of_platform()].map(|home| home.own_folders(|folder| self.root.starts_with(real(folder))));
        let boundary = Self { own: homes.iter().flatten().map(|folder| real(folder)).collect(), ..self };
        if boundary.is_own(&boundary.root) { Err(PathError::Own(boundary.root)) } else { Ok(boundary) }
    }

    /// The same, opened by a caller who could write to these folders before.
    pub fn after(self, earlier: Vec<PathBuf>) -> Self {
        Self { earlier, ..self }
    }

    /// Whether a caller or a cloned repository could have put a program at this path.
    pub fn could_supply(&self, path: &Path) -> bool {
        let holds =
            |path: &Path| self.folders().chain(self.earlier.iter().map(AsRef::as_ref)).any(|it| path.starts_with(it));
        holds(path) || self.real(path).is_ok_and(|real| holds(&real))
    }

    /// Whether a path whose links are resolved lies in one of dryfit's own folders.
    pub fn is_own(&self, real: &Path) -> bool {
        // In any letter case, since a folder that is not there yet has no spelling to resolve to.
        let holds = |folder: &PathBuf| {
            let mut names = real.iter();
            folder.iter().all(|own| names.next().is_some_and(|name| name.eq_ignore_ascii_case(own)))
        };
        self.own.iter().any(holds)
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    /// The root, then the folders given with `--allow`.
    pub fn folders(&self) -> impl Iterator<Item = &Path> {
        std::iter::once(&self.root).chain(&self.allowed).map(PathBuf::as_path)
    }

    /// The first of the workspace's folders that holds a path whose links are resolved.
    pub fn folder_of(&self, real: &Path) -> Option<&Path> {
        self.folders().find(|folder| real.starts_with(folder))
    }

    /// Admits a path that is absolute or relative to the root.
    pub fn resolve(&self, given: impl AsRef<Path>) -> Result<WorkspacePath, PathError> {
        let given = given.as_ref();
        let real: Arc<Path> = self.real(given)?.into();
        if self.folder_of(&real).is_none() {
            return Err(PathError::Outside { path: given.to_owned(), root: self.root.clone() });
        }
        if self.is_own(&real) {
            return Err(PathError::Own(given.to_owned()));
        }
        Ok(WorkspacePath { identity: identity(&real), shown: self.show(&real).into(), absolute: real })
    }

    /// A file of the inventory, which holds only real paths inside the workspace.
    pub fn listed(&self, real: &Arc<Path>) -> WorkspacePath {
        WorkspacePath { identity: identity(real), shown: self.show(real).into(), absolute: real.clone() }
    }

    /// Admits a file or folder as a caller spelt it.
    pub fn named(&self, given: &str) -> Result<WorkspacePath, PathError> {
        if let Some(reason) = misreading(given) {
            return Err(PathError::Misspelt { given: given.to_owned(), reason });
        }
        let path = self.resolve(given)?;
        self.ensure_standing(&path).map(|()| path)
    }

    /// The same for a file.
    pub fn named_file(&self, given: &str) -> Result<WorkspacePath, PathError> {
        match given.rsplit_once(std::path::is_separator) {
            Some((_, "" | ".")) => Err(PathError::NotAFile(given.to_owned())),
            _ => self.named(given),
        }
    }

    /// Refuses what no edit may touch, whoever asks for it.
    pub fn ensure_editable(&self, path: &WorkspacePath) -> Result<(), PathError> {
        if is_gits_own(path) {
            return Err(PathError::Gits(path.to_string()));
        }
        if path.iter().any(|name| name.eq_ignore_ascii_case(MARKER)) {
            return Err(PathError::Reserved(path.to_string()));
        }
        self.ensure_standing(path)
    }

    pub(super) fn ensure_standing(&self, path: &Path) -> Result<(), PathError> {
        let gone = self.folder_of(path).filter(|folder| !folder.is_dir());
        gone.map_or(Ok(()), |folder| Err(PathError::Gone(folder.to_owned())))
    }

    fn real(&self, given: &Path) -> Result<PathBuf, PathError> {
        let real = real_path(&self.root.join(given), MAX_LINKS);
        Ok(on_share_of(&self.root, real.map_err(|cause| PathError::Unreachable { path: given.to_owned(), cause })?))
    }

    /// Relative with forward slashes under the root, and absolute elsewhere.
    pub fn show(&self, path: &Path) -> String {
        match path.strip_prefix(&self.root) {
            Ok(relative) if relative.as_os_str().is_empty() => ".".to_owned(),
            Ok(relative) => relative.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/"),
            Err(_) => path.display().to_string(),
        }
    }
}

/// Like `canonicalize`, but the path's end may be missing, and may be a link to something missing.
fn real_path(path: &Path, links_left: usize) -> io::Result<PathBuf> {
    let missing = match canonical(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => error,
        found => return found,
    };
    let (Some(parent), Some(Component::Normal(name))) = (path.parent(), path.components().next_back()) else {
        return Err(missing);
    };
    let parent = real_path(parent, links_left)?;
    match std::fs::read_link(parent.join(name)) {
        Ok(_) if links_left == 0 => Err(io::Error::other("too many levels of symbolic links")),
        Ok(target) => real_path(&parent.join(target), links_left - 1),
        Err(_) => Ok(parent.join(name)),
    }
}

impl PartialEq for WorkspacePath {
    fn eq(&self, other: &Self) -> bool {
        self.identity == other.identity
    }
}

impl Eq for WorkspacePath {}

impl Hash for WorkspacePath {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.identity.hash(state);
    }
}

impl PartialOrd for WorkspacePath {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for WorkspacePath {
    fn cmp(&self, other: &Self) -> Ordering {
        self.identity.cmp(&other.identity)
    }
}

impl Deref for WorkspacePath {
    type Target = Path;

    fn deref(&self) -> &Path {
        &self.absolute
    }
}

impl AsRef<Path> for WorkspacePath {
    fn as_ref(&self) -> &Path {
        self
    }
}

impl fmt::Display for WorkspacePath {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.shown)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn boundary() -> (tempfile::TempDir, Boundary) {
        let scratch = tempfile::tempdir().unwrap();
        for folder in ["root", "root2", "allowed"] {
            std::fs::create_dir(scratch.path().join(folder)).unwrap();
        }
        let boundary = Boundary::new(&scratch.path().join("root"), &[scratch.path().join("allowed")]).unwrap();
        (scratch, boundary)
    }

    #[test]
    fn a_file_that_does_not_exist_yet_has_a_path() {
        let (_scratch, boundary) = boundary();
        assert_eq!(boundary.resolve("new/año 1.py").unwrap().to_string(), "new/año 1.py");
        assert!(boundary.resolve("../allowed/a.py").is_ok());
    }

    #[test]
    fn dots_do_not_leave_the_workspace() {
        let (_scratch, boundary) = boundary();
        for path in ["../root2/a.py", "../a.py", "new/../../a.py"] {
            assert!(boundary.resolve(path).is_err(), "{path}");
        }
    }

    #[cfg(windows)]
    #[test]
    fn paths_that_differ_only_in_case_are_one_file_inside_the_same_boundary() {
        let (_scratch, boundary) = boundary();
        std::fs::write(boundary.root().join("Old.py"), "").unwrap();
        let shouted = PathBuf::from(boundary.root().to_str().unwrap().to_uppercase());
        assert_eq!(boundary.resolve(shouted.join("OLD.PY")).unwrap().to_string(), "Old.py");
        assert_eq!(boundary.resolve("New/Año.py").unwrap(), boundary.resolve(shouted.join("new/AÑO.py")).unwrap());
        assert!(boundary.resolve(shouted.with_file_name("ROOT2").join("a.py")).is_err());
    }

    #[cfg(unix)]
    #[test]
    fn links_do_not_leave_the_workspace_even_when_they_dangle() {
        let (_scratch, boundary) = boundary();
        std::os::unix::fs::symlink("../root2", boundary.root().join("folder")).unwrap();
        std::os::unix::fs::symlink("../root2/absent.py", boundary.root().join("file.py")).unwrap();
        for path in ["folder/a.py", "file.py"] {
            assert!(matches!(boundary.resolve(path), Err(PathError::Outside { .. })), "{path}");
        }
    }
}
