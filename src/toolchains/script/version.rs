//! The TypeScript that a project has installed for itself, and the one that its server runs.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde_json::Value;

use super::programs::NAMES;
use crate::files::{Boundary, Derived, Snapshot, read_bytes};
use crate::judges::Trust;
use crate::lsp::Supervisor;

#[derive(Clone, Debug)]
pub struct TypeScript {
    /// The package.
    pub folder: PathBuf,
    pub version: String,
    pub major: u32,
}

/// Installing, and a change of trust, move the snapshot's named inputs, which voids what is known here.
pub struct Versions {
    supervisor: Arc<Supervisor>,
    pub trust: Arc<Trust>,
    /// By the folder of a file, or of the server's package.
    found: Derived<PathBuf, Option<TypeScript>>,
    /// By a project's root.
    served: Derived<PathBuf, Option<TypeScript>>,
}

impl Versions {
    pub fn new(supervisor: Arc<Supervisor>, trust: Arc<Trust>) -> Self {
        Self { supervisor, trust, found: Derived::default(), served: Derived::default() }
    }

    pub fn own(&self, snapshot: &Snapshot, file: &Path) -> Option<TypeScript> {
        let folder = file.parent()?;
        let find = || TypeScript::of(folder, snapshot.boundary());
        Option::clone(&self.found.get(snapshot, folder.to_owned(), |_| false, find))
    }

    /// The project's own that its server runs: that of the root, or else of its first program.
    pub fn served(&self, snapshot: &Snapshot, root: &Path) -> Option<TypeScript> {
        let is_program = |path: &Path| NAMES.iter().any(|name| path.ends_with(name)) && path.starts_with(root);
        let find = || {
            self.trust.holds(&snapshot.top_of(root)).then_some(())?;
            let files = || snapshot.listing().files.keys().filter(|path| is_program(path));
            let below = || BTreeSet::from_iter(files()).into_iter().find_map(|path| self.own(snapshot, path));
            let own = self.own(snapshot, &root.join("any")).or_else(below);
            own.filter(|own| own.is_native() || own.tsserver().is_some())
        };
        Option::clone(&self.served.get(snapshot, root.to_owned(), is_program, find))
    }

    /// A file's own TypeScript and its server's, if their major versions differ.
    pub fn mismatch(&self, snapshot: &Snapshot, file: &Path) -> Option<(TypeScript, TypeScript)> {
        let (own, project) = (self.own(snapshot, file)?, self.supervisor.project(file)?);
        let installed = || {
            let package = self.supervisor.need(&project.profile, "tsserver")?.ancestors().nth(2)?.to_owned();
            Option::clone(&self.found.get(snapshot, package.clone(), |_| false, || TypeScript::at(&package)))
        };
        let used = self.served(snapshot, &project.root).or_else(installed)?;
        (own.major != used.major).then_some((own, used))
    }
}

impl TypeScript {
    fn at(folder: &Path) -> Option<Self> {
        let manifest: Value = serde_json::from_slice(&read_bytes(&folder.join("package.json")).ok()?).ok()?;
        let version = manifest["version"].as_str()?.to_owned();
        Some(Self { folder: folder.to_owned(), major: version.split('.').next()?.parse().ok()?, version })
    }

    /// The one that code in this folder would import.
    pub fn of(folder: &Path, boundary: &Boundary) -> Option<Self> {
        package_folders(folder, boundary).find_map(|packages| Self::at(&packages.join("typescript")))
    }

    /// It is its own language server.
    pub fn is_native(&self) -> bool {
        self.major >= 7
    }

    /// From version 7 on there is none.
    pub fn tsserver(&self) -> Option<PathBuf> {
        Some(self.folder.join("lib").join("tsserver.js")).filter(|path| path.is_file())
    }
}

/// The nearest first. They need not exist.
pub fn package_folders(folder: &Path, boundary: &Boundary) -> impl Iterator<Item = PathBuf> {
    folder.ancestors().take_while(|above| boundary.folder_of(above).is_some()).map(|above| above.join("node_modules"))
}
