//! The TypeScript that a project has installed for itself.

use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::files::{Boundary, read_bytes};

#[derive(Clone, Debug)]
pub struct TypeScript {
    /// The package.
    pub folder: PathBuf,
    pub version: String,
    pub major: u32,
}

impl TypeScript {
    pub fn at(folder: &Path) -> Option<Self> {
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
