//! Which folders a caller may open as the workspace.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::checkout::{top_of, worktrees};
use super::{Boundary, canonical};

/// What makes a folder a project.
const MARKERS: &[&str] = &[
    ".git",
    ".hg",
    ".jj",
    ".svn",
    "BUILD.bazel",
    "CMakeLists.txt",
    "Cargo.toml",
    "GNUmakefile",
    "Gemfile",
    "MODULE.bazel",
    "Makefile",
    "WORKSPACE.bazel",
    "build.gradle",
    "build.gradle.kts",
    "build.ninja",
    "build/compile_commands.json",
    "compile_commands.json",
    "compile_flags.txt",
    "go.mod",
    "go.work",
    "jsconfig.json",
    "meson.build",
    "package.json",
    "pom.xml",
    "pyproject.toml",
    "pyrightconfig.json",
    "requirements.txt",
    "setup.cfg",
    "setup.py",
    "tsconfig.json",
    "xmake.lua",
];

/// Settled when dryfit starts: a caller must not widen it by deleting a build file.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Admission {
    start: Start,
    allowed: Vec<PathBuf>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
enum Start {
    /// By flag or variable.
    Chosen(PathBuf),
    InProject(PathBuf),
    Elsewhere(PathBuf),
    /// Some clients start their servers in `/` or the home folder, which nobody means as a project.
    Nowhere,
}

#[derive(Debug, thiserror::Error)]
pub enum NotAdmitted {
    #[error(
        "{} lies outside the workspace {} that dryfit was started in, and is no git worktree of it; \
         the user can start dryfit with --allow for that folder",
        .folder.display(), .first.display()
    )]
    Outside { folder: PathBuf, first: PathBuf },
    #[error(
        "{} is no project, since it has no .git or build file; name the project's folder, \
         or have the user start dryfit with --workspace-root",
        .0.display()
    )]
    NoProject(PathBuf),
    #[error(
        "no workspace is open, since dryfit was started in the home folder or the file system's root; \
         call workspace_open with the project's folder as `root`, or start dryfit with --workspace-root"
    )]
    NoneOpen,
}

impl Admission {
    pub fn new(chosen: Option<&Path>, allowed: &[PathBuf]) -> Self {
        let start = match (chosen, canonical(Path::new("."))) {
            (Some(root), _) => Start::Chosen(canonical(root).unwrap_or_else(|_| root.to_owned())),
            (None, Ok(folder)) if is_everything(&folder) => Start::Nowhere,
            (None, Ok(folder)) if folder.ancestors().any(is_marked) => Start::InProject(folder),
            (None, Ok(folder)) => Start::Elsewhere(folder),
            (None, Err(_)) => Start::Nowhere,
        };
        Self { start, allowed: allowed.to_owned() }
    }

    pub fn is_chosen(&self) -> bool {
        matches!(self.start, Start::Chosen(_))
    }

    /// The same for a client that has named its folders. The one that dryfit was started in opens by itself, or else
    /// the first.
    pub fn among(mut self, named: &[PathBuf]) -> Self {
        let folders = named.iter().filter_map(|folder| canonical(folder).ok());
        let folders = Vec::from_iter(folders.filter(|folder| folder.is_dir() && !is_everything(folder)));
        let around = folders.iter().filter(|folder| self.first_root().is_ok_and(|start| start.starts_with(folder)));
        if let Some(root) = around.max().or(folders.first()) {
            self.start = Start::InProject(root.clone());
            self.allowed.extend(folders);
        }
        self
    }

    /// The root of the workspace that opens by itself.
    pub fn first_root(&self) -> Result<&Path, NotAdmitted> {
        match &self.start {
            Start::Chosen(root) | Start::InProject(root) | Start::Elsewhere(root) => Ok(root),
            Start::Nowhere => Err(NotAdmitted::NoneOpen),
        }
    }

    /// `folder` has its links resolved.
    pub fn admit(&self, folder: &Path) -> Result<(), NotAdmitted> {
        let mut granted = self.allowed.iter().cloned().chain(self.first_root().map(Path::to_owned)).chain(self.twins());
        match &self.start {
            _ if granted.any(|top| holds(&top, folder)) => Ok(()),
            Start::Chosen(first) | Start::InProject(first) => {
                Err(NotAdmitted::Outside { folder: folder.to_owned(), first: first.clone() })
            }
            _ if project_around(folder).is_some() => Ok(()),
            _ => Err(NotAdmitted::NoProject(folder.to_owned())),
        }
    }

    /// Whether a folder that was opened may hold code of others. One that a client merely starts its servers in, such
    /// as Windows' `System32`, holds the programs that dryfit needs.
    pub fn is_project(&self, root: &Path) -> bool {
        !matches!(&self.start, Start::Elsewhere(first) if first == root)
    }

    /// Whether the path lies in the project that dryfit was started in, or in a worktree of it.
    pub fn is_in_first_project(&self, path: &Path) -> bool {
        let first = self.first_root().ok().filter(|first| self.is_project(first));
        first.map(Path::to_owned).into_iter().chain(self.twins()).any(|top| holds(&top, path))
    }

    /// The repository's worktrees. Where the user chose a part of one, that part of each.
    fn twins(&self) -> Vec<PathBuf> {
        let (Start::Chosen(first) | Start::InProject(first)) = &self.start else { return Vec::new() };
        let Some(top) = top_of(first) else { return Vec::new() };
        let part = first.strip_prefix(top).ok().filter(|_| self.is_chosen());
        let twins = worktrees(top).into_iter().map(|tree| part.map_or(tree.clone(), |part| tree.join(part)));
        twins.filter(|twin| !is_everything(twin)).collect()
    }
}

/// The innermost folder, at or above this one, that is a project's.
pub fn project_around(folder: &Path) -> Option<&Path> {
    folder.ancestors().take_while(|folder| !is_everything(folder)).find(|folder| is_marked(folder))
}

fn holds(top: &Path, path: &Path) -> bool {
    Boundary::new(top, &[]).is_ok_and(|boundary| boundary.resolve(path).is_ok())
}

fn is_marked(folder: &Path) -> bool {
    let is_solution =
        |path: PathBuf| path.extension().is_some_and(|extension| extension == "sln" || extension == "slnx");
    MARKERS.iter().any(|marker| folder.join(marker).exists())
        || folder.read_dir().into_iter().flatten().flatten().any(|entry| is_solution(entry.path()))
}

/// The file system's root or the home folder. A repository of dotfiles makes neither a project.
pub fn is_everything(folder: &Path) -> bool {
    let home = std::env::home_dir().and_then(|home| canonical(&home).ok());
    folder.parent().is_none() || home.is_some_and(|home| home == folder)
}
